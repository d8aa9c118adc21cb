"""A record's thread: a short tree, then what was said. Its answer is where to go, or a pane's command."""

from collections.abc import Sequence
from typing import NamedTuple

from guildboard.core.base.doc import Span
from guildboard.core.base.text import count
from guildboard.core.details.conversation import conversation
from guildboard.core.prose.ids import short_id
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import shown_title
from guildboard.core.views.board import Board
from guildboard.core.views.links import Branch, Thread
from guildboard.tui.dialogs.dialog import ReadingDialog
from guildboard.tui.launch import Shared
from guildboard.tui.spans import titled, wrapped
from guildboard.tui.widgets.row_list import MOVEMENTS, RowList
from guildboard.tui.widgets.segment_bar import BarItem

_WIDTH = 106
_MOST_BRANCHES = 12


class Destination(NamedTuple):
    row: Row
    line: str = ""
    """What the detail should show."""


class _ThreadLine(NamedTuple):
    spans: Sequence[Span]
    leads_to: Destination | None = None
    starts_entry: bool = False


class ThreadDialog(ReadingDialog[Destination | str]):
    closers = ("leave", "quit", "thread")
    DEFAULT_CSS = f"""
    ThreadDialog {{ width: {_WIDTH}; }}
    ThreadDialog RowList {{ max-height: 100%; }}
    """

    def __init__(self, shared: Shared, thread: Thread, board: Board, screen_width: int) -> None:
        shown = len(thread.branches)
        size = count(shown, "record") if shown == thread.size else f"{shown:,} of {thread.size:,}"
        super().__init__(shared, f"Thread of {thread.branches[0].row.id} · {size}")
        width = min(_WIDTH, screen_width) - 5
        self._lines = [_branch_line(each, board, width) for each in thread.branches[:_MOST_BRANCHES]]
        if shown > _MOST_BRANCHES:
            more = f"and {shown - _MOST_BRANCHES:,} more, whose words are below"
            self._lines.append(_ThreadLine([(more, "faint")]))
        for said in conversation(board, thread):
            place = Destination(said.row, (said.event.text or "").strip().partition("\n")[0])
            self._lines.append(_ThreadLine(()))
            rows = enumerate(wrapped(said.lines(board), width))
            self._lines += [_ThreadLine(row.spans, place, number == 0) for number, row in rows]
        self._rows = RowList(shared.span_styles, "surface")
        self._rows.active = True
        self.parts = [self._rows]
        self._rows.styles.height = len(self._lines)
        self._rows.show_rows(len(self._lines), lambda index, _: self._lines[index].spans)

    def hints(self) -> Sequence[BarItem]:
        legend = BarItem([("  → named by the one above  ← names it", "faint")])
        own = self.hints_for({"open": "go there", "previous_entry next_entry": "entry"})
        return [*own, *super().hints(), legend]

    def take_command(self, command: str) -> bool:
        if command == "open" and (place := self._lines[self._rows.cursor.index].leads_to):
            self.finish(place)
        elif command in MOVEMENTS:
            self._rows.action_move(command)
        elif command in ("next_entry", "previous_entry"):
            stops = [n for n, line in enumerate(self._lines) if line.starts_entry or not n]
            self._rows.go_to_stop(stops, back=command == "previous_entry")
        elif command.startswith("pane_") or command.endswith("_pane"):
            self.finish(command)
        return command not in (*self.closers, "escape")


def _branch_line(branch: Branch, board: Board, width: int) -> _ThreadLine:
    row, arrow, _, drawing = branch
    tree: Span = (f"{drawing}{arrow} " if arrow else "", "faint")
    id: Span = (f"{short_id(row.label)} ", "link")
    word = board.work(row).stage.word if row.kind == "request" else row.state
    state: Span = (f" {word}", "faint" if row.done else "warn")
    title: Span = (shown_title(board, row), "faint" if row.done else "")
    return _ThreadLine(titled([tree, id], title, [state], width, spare=[state, id]), Destination(row))
