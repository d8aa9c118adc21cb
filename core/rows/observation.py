"""An observation as a row and a timeline."""

from collections.abc import Iterator

from guildboard.core.base.doc import Role
from guildboard.core.base.text import dotted, headline
from guildboard.core.prose.ids import short_id
from guildboard.core.records.base import texts
from guildboard.core.records.notes import Observation
from guildboard.core.rows.row import Rank, Row, directory_cells, new_row, newest_first
from guildboard.core.rows.timeline import FullEvent, events_of, references_in

MODEL = Observation

_NEUTRAL: tuple[str, Role] = ("observed", "link")
_TROUBLED: tuple[str, Role] = ("▲ run", "bad")


def rows(seen: Observation) -> Iterator[Row]:
    troubles = seen.troubles
    label, role = _TROUBLED if troubles else _NEUTRAL
    yield new_row(
        "observation",
        seen.id,
        seen.kind,
        title=headline(
            dotted([*troubles, f"{seen.kind} report", seen.source, seen.subject and f"for {seen.subject}"])
        ),
        at=seen.at,
        order=newest_first(Rank.OBSERVATION, seen.at, seen.id),
        cells=directory_cells(label, role, short_id(seen.id)),
        fields={"from": seen.by, "troubles": troubles},
        facets={"from": [seen.by]},
        events=events_of(full_events(seen)),
        references=references_in(seen.subject),
        texts=texts(seen),
    )


def full_events(seen: Observation) -> Iterator[FullEvent]:
    if seen.troubles:
        yield FullEvent(0, seen.at, seen.by, "▲", "bad", "observed", dotted(seen.troubles))
    else:
        yield FullEvent(0, seen.at, seen.by, "○", "", "observed")
