"""A session event as a row and a timeline."""

from collections.abc import Iterator

from guildboard.core.base.text import headline
from guildboard.core.records.base import texts
from guildboard.core.records.notes import SessionEvent
from guildboard.core.rows.row import Rank, Row, directory_cells, new_row, newest_first
from guildboard.core.rows.timeline import FullEvent, events_of, references_in

MODEL = SessionEvent
_WORDS = {"rest": "went to rest", "wake": "woke", "farewell": "ended the session"}


def rows(event: SessionEvent) -> Iterator[Row]:
    yield new_row(
        "session",
        event.id,
        event.kind,
        title=headline(event.note or f"{event.by} {_WORDS[event.kind]}"),
        at=event.at,
        order=newest_first(Rank.SESSION, event.at, event.id),
        cells=directory_cells(event.kind, "faint", event.by),
        fields={"from": event.by},
        facets={"from": [event.by]},
        events=events_of(full_events(event)),
        references=references_in(event.note),
        texts=texts(event),
    )


def full_events(event: SessionEvent) -> Iterator[FullEvent]:
    yield FullEvent(
        0, event.at, event.by, "●" if event.kind == "wake" else "‖", "faint", event.kind, event.note
    )
