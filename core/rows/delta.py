"""A delta as a row and a timeline."""

from collections.abc import Iterator

from guildboard.core.base.text import headline
from guildboard.core.prose.ids import short_id
from guildboard.core.records.base import texts
from guildboard.core.records.notes import Delta
from guildboard.core.rows.row import Rank, Row, directory_cells, new_row, newest_first, oldest_first
from guildboard.core.rows.timeline import FullEvent, events_of, references_in

MODEL = Delta


def rows(delta: Delta) -> Iterator[Row]:
    steps = list(full_events(delta))
    at, sent = delta.created_at, delta.delivered
    yield new_row(
        "delta",
        delta.id,
        delta.state,
        title=headline(delta.text),
        at=at,
        order=newest_first(Rank.DELIVERED_DELTA, at, delta.id)
        if sent
        else oldest_first(Rank.PENDING_DELTA, at, delta.id),
        done=sent is not None,
        cells=directory_cells(
            "✓ delta" if sent else "● delta", "good" if sent else "warn", short_id(delta.id)
        ),
        fields={"from": delta.created_by, "to": sent.to if sent else None},
        facets={"from": [delta.created_by], "to": [sent.to.lower()] if sent else []},
        events=events_of(steps),
        references=references_in(
            delta.text, delta.source, delta.candidate, *((sent.to, sent.note) if sent else ())
        ),
        texts=texts(delta),
    )


def full_events(delta: Delta) -> Iterator[FullEvent]:
    yield FullEvent(0, delta.created_at, delta.created_by, "●", "warn", "parked")
    if sent := delta.delivered:
        yield FullEvent(1, sent.at, sent.by, "✓", "good", f"delivered to {sent.to}", sent.note, sent)
