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

    def doubts(self, place: Place) -> Iterator[str]:
        yield from super().doubts(place)
        report = self.envelope if isinstance(self.envelope, dict) else {}
        if report.get("v") != 1 or not all(isinstance(report.get(block), dict) for block in _BLOCKS):
            yield f"`envelope` needs `v: 1` and {', '.join(_BLOCKS)}; guild-cli would not read it"
