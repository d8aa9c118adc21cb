"""An observation: a machine's report on a run."""

from collections.abc import Iterator
from typing import Annotated, Any

from guildboard.core.kinds import OBSERVATIONS, Place
from guildboard.core.records import fields as f
from guildboard.core.records.base import Dated

_BLOCKS = ("engine", "cost", "io", "capabilities")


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
        policy, ending = (
            block if isinstance(block := report.get(key), dict) else {} for key in ("policy", "exit")
        )
        denied = policy["denied"] if isinstance(policy.get("denied"), list) else []
        names = ", ".join(str(each.get("name") if isinstance(each, dict) else each) for each in denied)
        return [
            *([f"denied {names}"] if denied else []),
            *(["trapped"] if ending.get("trapped") is True else []),
        ]

    def doubts(self, place: Place) -> Iterator[str]:
        yield from super().doubts(place)
        report = self.envelope if isinstance(self.envelope, dict) else {}
        if report.get("v") != 1 or not all(isinstance(report.get(block), dict) for block in _BLOCKS):
            yield f"`envelope` needs `v: 1` and {', '.join(_BLOCKS)}; guild-cli would not read it"
