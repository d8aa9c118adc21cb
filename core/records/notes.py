"""What members note beside their work: facts, sessions, deltas and observations."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

from guildboard.core.kinds import OBSERVATIONS, SESSIONS, Place
from guildboard.core.records import fields as f
from guildboard.core.records.base import Dated, Entry, Raw, Warn, entry

_BLOCKS = ("engine", "cost", "io", "capabilities")
TAG = r"[a-z][a-z0-9-]{0,15}:[a-z0-9][a-z0-9-]{0,47}"


class Ctx(Dated):
    id: Annotated[str, f.identifier("ctx-")]
    created_at: f.Time = None
    created_by: f.Who = "unknown"
    fact: f.Text = ""
    tags: f.Texts = ()
    supersedes: f.MaybeText = None

    @classmethod
    def lift(cls, raw: Raw, place: Place, warn: Warn) -> None:
        super().lift(raw, place, warn)
        if isinstance(raw.get("tags"), list):
            raw["tags"] = [tag for tag in raw["tags"] if isinstance(tag, str)]

    def doubts(self, place: Place) -> Iterator[str]:
        yield from super().doubts(place)
        if self.supersedes == self.id:
            yield "`supersedes` names the record itself"
        for tag in self.tags:
            if not re.fullmatch(TAG, tag):
                yield f"the tag {tag} is not prefix:value; guild-cli would not read it"


class SessionEvent(Dated):
    id: Annotated[str, f.identifier()]
    kind: Annotated[str, f.Vocabulary(SESSIONS.states)]
    by: f.Name
    at: f.Time = None
    note: f.MaybeText = None


@entry
class Delivery(Entry):
    to: f.Required
    at: f.Time = None
    by: f.Who = "unknown"
    note: f.MaybeText = None


class Delta(Dated):
    id: Annotated[str, f.identifier("delta-")]
    created_at: f.Time = None
    created_by: f.Who = "unknown"
    text: f.Text = ""
    source: f.MaybeText = None
    candidate: f.MaybeText = None
    delivered: Annotated[Delivery | None, f.one(Delivery)] = None

    @property
    def state(self) -> str:
        return "delivered" if self.delivered else "pending"


class Observation(Dated):
    id: Annotated[str, f.identifier("o-")]
    kind: Annotated[str, f.Vocabulary(OBSERVATIONS.states, open_ended=True)] = "rom"
    by: f.Name
    at: f.Time = None
    subject: f.MaybeText = None
    source: f.MaybeText = None
    envelope: Any = None
    """Shown as it is. Only its outline is checked; `gate rom verify` checks the rest."""

    @property
    def troubles(self) -> list[str]:
        report = self.envelope if isinstance(self.envelope, dict) else {}
        blocks = {key: each for key, each in report.items() if isinstance(each, dict)}
        policy, ending = blocks.get("policy", {}), blocks.get("exit", {})
        denied = policy["denied"] if isinstance(policy.get("denied"), list) else []
        names = ", ".join(str(each.get("name") if isinstance(each, dict) else each) for each in denied)
        found = [f"denied {names}"] if denied else []
        return [*found, "trapped"] if ending.get("trapped") is True else found

    def doubts(self, place: Place) -> Iterator[str]:
        yield from super().doubts(place)
        report = self.envelope if isinstance(self.envelope, dict) else {}
        if report.get("v") != 1 or not all(isinstance(report.get(block), dict) for block in _BLOCKS):
            yield f"`envelope` needs `v: 1` and {', '.join(_BLOCKS)}; guild-cli would not read it"
