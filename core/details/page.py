"""A detail under construction, with what every kind's description needs."""

from collections.abc import Iterable
from typing import Any

from guildboard.core.base.doc import Doc
from guildboard.core.base.times import UNKNOWN_TIME, epoch, local_time, long_duration
from guildboard.core.kinds import BY_SOURCE
from guildboard.core.records.base import plain
from guildboard.core.rows.row import Row, plain_verb
from guildboard.core.rows.timeline import FullEvent
from guildboard.core.views.board import Board


class Page(Doc):
    def __init__(self, board: Board, row: Row, unfolded: bool) -> None:
        super().__init__()
        self.board = board
        self.row = row
        self.unfolded = unfolded

    def time(self, at: str | None) -> str:
        return local_time(at, self.board.now)

    def unknown_keys(self, keys: dict[str, Any] | None, indent: int = 0) -> None:
        self.mapping(plain(keys or {}), indent)

    def story(self, record: object) -> None:
        """The timeline of the record's own events."""
        self.gap()
        before = UNKNOWN_TIME
        for event in in_order(BY_SOURCE[self.row.source_id].code("rows").full_events(record)):
            self.step(event, epoch(event.at) - before if before else 0)
            before = epoch(event.at)

    def step(self, event: FullEvent, seconds_later: float = 0) -> None:
        invoked_by = getattr(event.entry, "invoked_by", None)
        self.start_entry(event.text)
        self.line(
            (f"{event.mark} ", event.role),
            (self.time(event.at), "faint"),
            (f"  {event.by}  ", "actor"),
            (plain_verb(event.verb), event.role),
            (f" (invoked by {invoked_by})" if invoked_by else "", "faint"),
            (f"  +{long_duration(seconds_later)}" if seconds_later >= 1 else "", "faint"),
            starts_entry=True,
        )
        self.prose(event.text, indent=2)
        for key in ("cliff", "invitation", "executing_at_cwd"):
            if (text := getattr(event.entry, key, None)) != event.text:
                self.labelled(f"{key}:", text, indent=2)
        self.unknown_keys(event.entry.unknown if event.entry else None, indent=2)


def in_order(full_events: Iterable[FullEvent]) -> list[FullEvent]:
    return sorted(full_events, key=lambda each: epoch(each.at))
