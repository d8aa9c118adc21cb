"""A record's change, over the panes. Its answer is a command that it leaves to its caller."""

from collections.abc import Mapping, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container

from guildboard.core.code.diff import DiffFile
from guildboard.core.code.evidence import FileCount
from guildboard.core.details.code import size_spans
from guildboard.core.spans import Line, Span
from guildboard.core.store.files import printable
from guildboard.core.text import count, dotted, fold
from guildboard.tui.cells import width_of
from guildboard.tui.dialogs.dialog import ReadingDialog
from guildboard.tui.dialogs.diff_sheet import DiffSheet, SheetRow
from guildboard.tui.launch import Shared
from guildboard.tui.widgets.row_list import MOVEMENTS, RowList
from guildboard.tui.widgets.segment_bar import BarItem
from guildboard.tui.widgets.text_view import TextView

_FILES_BESIDE_FROM = 120
_FILES_WIDTH = 34
_MOST_FILES_ABOVE = 3


class DiffDialog(ReadingDialog[str]):
    closers = ("leave", "quit", "diff")
    DEFAULT_CSS = """
    DiffDialog { width: 100%; height: 100%; background: $background; padding: 0; }
    DiffDialog > TextView { max-height: 25%; padding: 0 1; }
    DiffDialog > Container { height: 1fr; }
    DiffDialog RowList { width: 1fr; height: 1fr; }
    """

    def __init__(self, shared: Shared, title: str, claim: Sequence[Line], offers: Mapping[str, str]) -> None:
        """`offers` are the commands for the footer, each with its label."""
        super().__init__(shared, title)
        self.offers = dict(offers)
        self.remarked: set[tuple[DiffFile | None, int]] = set()
        self.sheet = DiffSheet((), ())
        self._claim = TextView(shared.span_styles, "surface")
        self._claim.show(claim)
        self._files = RowList(shared.span_styles, "surface")
        self._lines = RowList(shared.span_styles)
        self._files.active = self._lines.active = True
        self._files.aim = lambda index: partial(self.go_to, self.sheet.files[index])
        self._both = Container(self._files, self._lines)
        self._screen_width = 0

    @property
    def row(self) -> SheetRow:
        return self.sheet.rows[self._lines.cursor.index]

    def compose(self) -> ComposeResult:
        yield self._claim
        yield self._both

    def show(self, sheet: DiffSheet, screen_width: int) -> None:
        self.sheet = sheet
        self._lines.cursor.index = 0
        self._lay_out(screen_width)

    def on_resize(self) -> None:
        if self.app.size.width != self._screen_width:
            self.lay_out_again()

    def lay_out_again(self) -> None:
        row = self.row
        self._lay_out(self.app.size.width)
        self.go_to(row.file, row.place, to_top=False)

    def hints(self) -> Sequence[BarItem]:
        moves = {
            "previous_entry next_entry": "hit" if self.sheet.search else "hunk",
            "previous_pane next_pane": "file",
        }
        rest = {"open": "fold", "filter": "search", "pager": "pager"}
        return [*self.hints_for(self.offers | moves), *super().hints(), *self.hints_for(rest)]

    def take_command(self, command: str) -> bool:
        if command == "leave" and self.sheet.search:
            self.find("")
        elif command in (*self.closers, "escape"):
            return False
        elif command in MOVEMENTS:
            self._lines.action_move(command)
        elif command in ("next_entry", "previous_entry"):
            self.jump("down" if command == "next_entry" else "up")
        elif command in ("next_pane", "previous_pane"):
            headings = [n for n, row in enumerate(self.sheet.rows) if row.file and row.place < 0]
            self._lines.go_to_stop(headings, back=command == "previous_pane")
        else:
            self.finish(command)
        return True

    def text_changed(self) -> None:
        files, file = self.sheet.files, self.row.file
        self._files.point(files.index(file) if file else self._files.cursor.index)
        hits = count(len(self.sheet.stops()), "hit") if self.sheet.search else None
        folded = f"{len(self.sheet.folded):,} folded" if self.sheet.folded else None
        self.border_subtitle = dotted([hits, count(len(files), "file"), folded])

    def find(self, text: str) -> None:
        self.sheet.search = fold(text)
        self.redraw()
        if text:
            stops = self.sheet.stops()
            for stop in [each for each in stops if each >= self._lines.cursor.index][:1] or stops[:1]:
                self._lines.point(stop, to_top=True)

    def jump(self, direction: str) -> None:
        self._lines.go_to_stop(self.sheet.stops(), back=direction == "up")
        self.text_changed()

    def go_to(self, file: DiffFile | None, index: int = -1, *, to_top: bool = True) -> None:
        """To the line at this index, or the last before it that is not folded."""
        rows = enumerate(self.sheet.rows)
        place = max(
            (n for n, row in rows if row.file is file and row.place <= index and not row.part), default=0
        )
        self._lines.point(place if file else 0, to_top=to_top)
        self.text_changed()

    def redraw(self) -> None:
        self._lines.show_rows(len(self.sheet.rows), self._draw_line)
        self._files.show_rows(len(self.sheet.files), self._draw_file)
        self.text_changed()

    def _lay_out(self, screen_width: int) -> None:
        self._screen_width = screen_width
        several, beside = len(self.sheet.files) > 1, screen_width >= _FILES_BESIDE_FROM
        self._both.styles.layout = "horizontal" if beside else "vertical"
        self._files.display = several
        self._files.styles.width = _FILES_WIDTH if beside else "100%"
        self._files.styles.height = "100%" if beside else min(len(self.sheet.files), _MOST_FILES_ABOVE)
        self.sheet.lay_out(screen_width - 3 - (_FILES_WIDTH if several and beside else 0))
        self._lines.cursor.index = min(self._lines.cursor.index, len(self.sheet.rows) - 1)
        self.redraw()

    def _draw_line(self, index: int, width: int) -> list[Span]:
        row = self.sheet.rows[index]
        return self.sheet.spans(row, (row.file, row.place) in self.remarked)

    def _draw_file(self, index: int, width: int) -> list[Span]:
        file = self.sheet.files[index]
        size, path = size_spans([FileCount(file.path, *file.counts)]), printable(file.path)
        room = width - width_of(size)
        name = path if len(path) <= room else f"…{path[1 - room :]}"
        return [(name, "faint" if file in self.sheet.folded else ""), *size]
