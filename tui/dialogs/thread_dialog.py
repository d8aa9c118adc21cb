"""A record's thread as a tree. Its answer is the record to go to."""

from collections.abc import Sequence
from datetime import datetime

from textual import events
from textual.app import ComposeResult

from guildboard.core.rows.row import Row
from guildboard.core.spans import Span
from guildboard.core.text import count
from guildboard.core.times import age
from guildboard.core.views.thread import Thread
from guildboard.tui.cells import fit, width_of
from guildboard.tui.dialogs.dialog import Dialog
from guildboard.tui.launch import Shared
from guildboard.tui.widgets.row_list import MOVEMENTS, RowList
from guildboard.tui.widgets.segment_bar import BarItem, hint


class ThreadDialog(Dialog[Row]):
    DEFAULT_CSS = """
    ThreadDialog { width: 140; }
    ThreadDialog RowList { max-height: 100%; }
    """

    def __init__(self, shared: Shared, thread: Thread, now: datetime) -> None:
        shown = len(thread.branches)
        size = count(shown, "record") if shown == thread.size else f"{shown:,} of {thread.size:,}"
        super().__init__(shared.span_styles, f"Thread of {thread.branches[0].row.id} · {size}")
        self._keymap = shared.keymap
        self._branches = thread.branches
        self._now = now
        self._rows = RowList(shared.span_styles, "surface")
        self._rows.active = True
        self._rows.styles.height = shown
        self._rows.show_rows(shown, self._draw)

    def compose(self) -> ComposeResult:
        yield self._rows

    def hints(self) -> Sequence[BarItem]:
        legend = BarItem([("  → is named by the one above it  ← names it", "faint")])
        return [hint("enter", "go there", "enter"), *super().hints(), legend]

    async def take_key(self, event: events.Key) -> None:
        command = self._keymap.command(event)
        if event.key == "enter":
            self.finish(self._branches[self._rows.cursor.index].row)
        elif event.key == "escape" or command in ("quit", "thread"):
            self.finish(None)
        elif command in MOVEMENTS:
            self._rows.action_move(command)

    def _draw(self, index: int, width: int) -> list[Span]:
        row, arrow, _, drawing = self._branches[index]
        left: list[Span] = [(f"{drawing}{arrow} " if arrow else "", "faint"), (f"{row.label} ", "link")]
        right: list[Span] = [(f" {row.state:>11}", "faint" if row.done else "warn")]
        right.append((f" {age(row.at, self._now):>4} ", "faint"))
        return [
            *left,
            (fit(row.title, width - width_of([*left, *right])), "faint" if row.done else ""),
            *right,
        ]
