"""An issue: something noticed, not yet anyone's work."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from guildboard.core.kinds import ISSUES, SEVERITY_ALIASES, SEVERITY_WORDS, Place
from guildboard.core.records import fields as f
from guildboard.core.records.base import Entry, Identified, Raw, Warn, entry

STATES = f.Vocabulary(ISSUES.states, tolerated=ISSUES.tolerated)
SEVERITIES = f.Vocabulary(SEVERITY_WORDS, SEVERITY_ALIASES)


@entry
class Note(Entry):
    by: f.Name
    text: f.Required
    at: f.Time = None
    invoked_by: f.MaybeWho = None


@entry
class StateChange(Entry):
    state: Annotated[str, STATES]
    by: f.Name
    at: f.Time = None
    invoked_by: f.MaybeWho = None
    note: f.MaybeText = None


class Issue(Identified):
    id: Annotated[str, f.identifier("i-")]
    from_: f.Name = Field(alias="from")
    severity: Annotated[str, SEVERITIES]
    area: f.Text = ""
    text: f.Text = ""
    state: Annotated[str, STATES]
    created_at: f.Time = None
    invoked_by: f.MaybeWho = None
    notes: Annotated[tuple[Note, ...], f.entries(Note)] = ()
    state_log: Annotated[tuple[StateChange, ...], f.entries(StateChange)] = ()

    @classmethod
    def lift(cls, raw: Raw, place: Place, warn: Warn) -> None:
        raw["state"] = raw.get("state") or "open"

    def doubts(self, place: Place) -> Iterator[str]:
        yield from super().doubts(place)
        yield from (f"`{key}` is missing; shown empty" for key in ("area", "text") if not getattr(self, key))

    @property
    def revision(self) -> int:
        return len(self.state_log) + len(self.notes)

    @property
    def closed(self) -> bool:
        return self.state in ("resolved", "wontfix")
