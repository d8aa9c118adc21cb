"""What was said in all the records of a thread, in the order of time."""

from collections.abc import Iterator
from typing import NamedTuple

from guildboard.core.base.doc import Doc, Line, Span
from guildboard.core.base.times import epoch, local_time
from guildboard.core.prose.ids import short_id
from guildboard.core.rows.row import Row, plain_verb
from guildboard.core.rows.timeline import FullEvent
from guildboard.core.store.opened import open_row
from guildboard.core.views.board import Board
from guildboard.core.views.links import Thread

_OPENING_KEYS = ("action", "reason", "text", "fact")


class Said(NamedTuple):
    row: Row
    event: FullEvent

    def lines(self, board: Board) -> list[Line]:
        event, doc = self.event, Doc()
        where = f" in {short_id(self.row.id)}" if self.row.kind != "message" else ""
        when: Span = (f"  {local_time(event.at, board.now)}", "faint")
        who: list[Span] = [(f"{event.mark} ", event.role), (f"{event.by} ", "actor")]
        doc.line(*who, (plain_verb(event.verb), event.role), (where, "link"), when, starts_entry=True)
        doc.prose(event.text, indent=2)
        doc.labelled("invitation:", getattr(event.entry, "invitation", None), indent=2)
        return doc.lines


def conversation(board: Board, thread: Thread) -> list[Said]:
    said = (each for branch in thread.branches for each in _said_in(board, branch.row))
    return sorted(said, key=lambda each: epoch(each.event.at))


def _said_in(board: Board, row: Row) -> Iterator[Said]:
    opened = open_row(board.snapshot, row)
    record = opened.content
    if not (opened.parsed and record):
        yield Said(row, FullEvent(0, row.at, "", "▲", "bad", opened.absence))
        return
    if row.part:
        events = [FullEvent(*each[:-1]) for each in row.events[:1]]
    else:
        events = list(getattr(opened.parsed.kind.code("rows"), "full_events", lambda _: ())(record))
    for number, event in enumerate(events):
        if number == 0:
            opening = [getattr(record, key, None) for key in _OPENING_KEYS]
            event = event._replace(text="\n".join(filter(None, [*opening, event.text])))
        if event.text:
            yield Said(row, event)
