"""A record's change, over the panes. Its answer is a command that it leaves to its caller."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from textual.containers import Container
from textual.geometry import Size

from guildboard.core.base.doc import Line, Role, Span
from guildboard.core.base.text import count, dotted, fold, printable
from guildboard.core.details.code import size_spans
from guildboard.core.git.changes import FileCount
from guildboard.core.git.diff import DiffFile
from guildboard.tui.dialogs.dialog import ReadingDialog
from guildboard.tui.dialogs.diff_sheet import DiffSheet, SheetRow
from guildboard.tui.launch import Shared
from guildboard.tui.spans import first_rows, width_of
from guildboard.tui.widgets.row_list import MOVEMENTS, RowList
from guildboard.tui.widgets.segment_bar import BarItem, SegmentBar, spread
from guildboard.tui.widgets.text_view import TextView

_FILES_BESIDE_FROM = 120
_FILES_WIDTH = 34
_TALL_FROM = 30
"""The height below which the note and the list of files get one line each."""
_MOST_LISTED = 100


class DiffDialog(ReadingDialog[str]):
    closers = ("leave", "quit", "diff")
    covers_panes = True
    DEFAULT_CSS = """
    DiffDialog { width: 100%; height: 100%; background: $background; padding: 0; }
    DiffDialog { border: none; border-top: round $primary; }
    DiffDialog > TextView { max-height: 30%; padding: 0 1; }
    DiffDialog > SegmentBar { height: 1; }
    DiffDialog > Container { height: 1fr; layout: horizontal; }
    DiffDialog RowList { width: 1fr; height: 1fr; }
    """

    def __init__(self, shared: Shared, title: str, claim: Sequence[Line], offers: Mapping[str, str]) -> None:
        """`offers` are the commands for the footer, each with its label."""
        super().__init__(shared, title)
        self.offers = dict(offers)
        self.seen: set[DiffFile] = set()
        """The files of which a line has been drawn."""
        self.saying: Callable[[], list[Span]] = list
        """What is shown, and whether the branch has moved since."""
        self._status = SegmentBar(shared.span_styles, "surface")
        self.claim = claim
        self.sheet = DiffSheet((), ())
        self._claim = TextView(shared.span_styles, "surface")
        self._files = RowList(shared.span_styles, "surface")
        self._lines = RowList(shared.span_styles)
        self._files.styles.width = _FILES_WIDTH
        self._files.active = self._lines.active = True
        self._files.aim = lambda index: partial(self.go_to, self.sheet.files[index])
        self.parts = [self._claim, self._status, Container(self._files, self._lines)]
        self._screen_size = Size()

    @property
    def row(self) -> SheetRow:
        return self.sheet.rows[self._lines.cursor.index]

    def show(self, sheet: DiffSheet, screen_size: Size) -> None:
        self.sheet = sheet
        self._lines.cursor.index = 0
        self._lay_out(screen_size)

    def on_resize(self) -> None:
        if self.app.size != self._screen_size:
            self.lay_out_at(self.row.file, self.row.place)

    def lay_out_at(self, file: DiffFile | None, index: int) -> None:
        self._lay_out(self.app.size)
        self.go_to(file, index, to_top=False)

    def hints(self) -> Sequence[BarItem]:
        stop = "hit" if self.sheet.search else "hunk"
        moves = {"previous_entry next_entry": stop, "previous_pane next_pane": "file"}
        rest = {"help": "help", "open": "fold", "more_context": "more"}
        rest |= {"previous_commit next_commit": "commit", "white_space": "white space"}
        rest |= {"filter": "search", "pager": "pager"}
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
            rows = enumerate(self.sheet.rows)
            headings = [n for n, row in rows if row.file and row.place < 0 and not row.remark]
            self._lines.go_to_stop(headings, back=command == "previous_pane")
        else:
            self.finish(command)
        return True

    def text_changed(self) -> None:
        files, file = self.sheet.files, self.row.file
        self._files.point(files.index(file) if file else self._files.cursor.index)
        hits = count(len(self.sheet.stops()), "hit") if self.sheet.search else None
        read = f"{len(self.sheet.read):,} read" if self.sheet.read else None
        place = f"file {files.index(file) + 1:,} of {len(files):,}" if file else count(len(files), "file")
        counts = BarItem([(f" {dotted([hits, place, read])} ", "faint")])
        said = BarItem([(" ", ""), *self.saying()])
        needed = width_of([*said.spans, *counts.spans])
        self._status.show(lambda width: spread([said], [counts], width) if needed <= width else [said])

    def tick(self) -> None:
        self.text_changed()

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
        own = ((n, row) for n, row in enumerate(self.sheet.rows) if row.file is file)
        place = max((n for n, row in own if row.place <= index and not (row.part or row.remark)), default=0)
        self._lines.point(place if file else 0, to_top=to_top)
        self.text_changed()

    def redraw(self) -> None:
        self._lines.show_rows(len(self.sheet.rows), self._draw_line)
        self._files.show_rows(len(self.sheet.files), self._draw_file)
        self.text_changed()

    def _lay_out(self, screen_size: Size) -> None:
        self._screen_size = width, height = screen_size
        beside = len(self.sheet.files) > 1 and width >= _FILES_BESIDE_FROM
        self._files.display = beside
        rows = 1 if height < _TALL_FROM else height // 8
        more = f" … {self.keymap.key('whole_note')} shows all"
        parts = self.claim, _file_list(self.sheet.files)
        self._claim.show([line for part in parts for line in first_rows(part, width - 2, rows, more)])
        self.sheet.lay_out(width - 1 - (_FILES_WIDTH if beside else 0))
        self._lines.cursor.index = min(self._lines.cursor.index, len(self.sheet.rows) - 1)
        self.redraw()

    def _draw_line(self, index: int, width: int) -> list[Span]:
        row = self.sheet.rows[index]
        if row.file and ((row.line and row.line.sign != "@") or row.file.hunks == b""):
            self.seen.add(row.file)
        return self.sheet.spans(row)

    def _draw_file(self, index: int, width: int) -> list[Span]:
        file = self.sheet.files[index]
        size, path = size_spans([FileCount(file.path, *file.counts)]), printable(file.path)
        room = width - width_of(size)
        name = path if len(path) <= room else f"…{path[1 - room :]}"
        role: Role = "good" if file in self.sheet.read else "faint" if file in self.sheet.folded else ""
        return [(name, role), *size]


def _file_list(files: Sequence[DiffFile]) -> list[Line]:
    """The new files come first, since a stray one is easily merged unnoticed."""
    spans: list[Span] = [(f"{count(len(files), 'file')}:", "faint")]
    for file in sorted(files, key=lambda each: not each.is_new)[:_MOST_LISTED]:
        name = f"  {printable(file.path)}"
        spans.append((f"{name} (new)", "warn") if file.is_new else (name, ""))
    return [Line(tuple(spans))] if files else []
