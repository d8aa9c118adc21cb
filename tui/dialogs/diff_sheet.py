"""The rows of a diff on screen: links, files, hunks and lines, with folds and wrapping."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

from guildboard.core.base.doc import Line, Role, Span
from guildboard.core.base.text import TAB_SIZE, dotted, fold, printable
from guildboard.core.details.code import size_spans
from guildboard.core.git.changes import CodeLink, FileCount
from guildboard.core.git.diff import DiffFile, DiffLine
from guildboard.core.git.remarks import Remark
from guildboard.core.work.reading import Compared
from guildboard.tui.cells import showable, wrapped
from guildboard.tui.dialogs.code_spans import code_spans

_SIGNS: dict[str, Role] = {"+": "good", "-": "bad"}


PlacedRemark = tuple[Remark, DiffFile | None, int]
"""A remark with its file, if that is shown, and its line there."""


class SheetRow(NamedTuple):
    link: CodeLink
    file: DiffFile | None = None
    """None for a link's heading."""
    place: int = -1
    """Among the file's lines. -1 for its heading."""
    part: int = 0
    """Of a line that is wrapped."""
    remark: Remark | None = None
    """For a row under a line."""

    @property
    def line(self) -> DiffLine | None:
        return self.file.lines[self.place] if self.file and self.place >= 0 and not self.remark else None


class DiffSheet:
    def __init__(self, changes: Sequence[Compared], own: tuple[str, ...]) -> None:
        self.changes = changes
        self.files = [file for _, files in changes for file in files]
        self.folded = {file: why for file in self.files if (why := file.why_folded(own))}
        self.read: set[DiffFile] = set()
        self.remarks: list[PlacedRemark] = []
        self.search = ""
        """Folded."""
        self.rows: list[SheetRow] = []
        self._digits = 4
        self._room = 0
        """The cells that a line's text has."""

    @property
    def _gutter(self) -> int:
        return 2 * self._digits + 4

    def lay_out(self, width: int) -> None:
        ends = (line for file in self.files if file not in self.folded for line in file.lines[-1:])
        self._digits = max(4, len(str(max((max(line.old, line.new) for line in ends), default=0))))
        self._room = max(8, width - self._gutter)
        under: dict[tuple[DiffFile | None, int], list[Remark]] = {}
        for remark, file, number in self.remarks:
            place = file.place_of(number, remark.removed) if file and file not in self.folded else -1
            under.setdefault((file, place), []).append(remark)
        rows = self.rows = []

        def add_remarks(link: CodeLink, file: DiffFile | None, place: int) -> None:
            for remark in under.pop((file, place), ()):
                parts = range(len(self._remark_rows(remark, place)))
                rows.extend(SheetRow(link, file, place, part, remark) for part in parts)

        for link, files in self.changes:
            rows += [SheetRow(link)] if len(self.changes) > 1 or not files else []
            add_remarks(link, None, -1)
            for file in files:
                rows.append(SheetRow(link, file))
                add_remarks(link, file, -1)
                for index, line in enumerate(() if file in self.folded else file.lines):
                    rows.extend(SheetRow(link, file, index, part) for part in range(self._height_of(line)))
                    if under:
                        add_remarks(link, file, index)

    def _remark_rows(self, remark: Remark, place: int) -> list[list[Span]]:
        where = f"{remark.place} " if place < 0 else ""
        who: Span = (f"✎ {remark.by or 'not sent'}: ", "actor" if remark.by else "warn")
        said = Line((who, (where, "link"), (remark.text, "title")), hang=2)
        return [list(line.spans) for line in wrapped([said], self._room)]

    def _height_of(self, line: DiffLine) -> int:
        text = _drawn(line.text)
        fits = line.sign == "@" or (len(text) if text.isascii() else cell_len(text)) <= self._room
        return 1 if fits else len(_cut([(line.text, "")], self._room))

    def stops(self) -> list[int]:
        """The hits of a search, or else the hunks."""
        lines = ((n, row.line) for n, row in enumerate(self.rows) if not row.part)
        if self.search:
            return [n for n, line in lines if line and self.search in fold(line.text)]
        return [n for n, line in lines if line and line.sign == "@"]

    def spans(self, row: SheetRow) -> list[Span]:
        link, file, line, blank = row.link, row.file, row.line, " " * self._gutter
        if row.remark:
            return [(blank, ""), *self._remark_rows(row.remark, row.place)[row.part]]
        if file is None:
            about = dotted([None if link.files else "no file differs", link.note])
            return [(f"{link.label} ", "heading"), (link.subject, "title"), (f"  {about}", "faint")]
        if line is None:
            return self.heading(file)
        if line.sign in "@\\":
            return [(blank + line.text, "link" if line.sign == "@" else "faint")]
        old = line.old if line.sign != "+" and link.base else ""
        new = line.new if line.sign != "-" else ""
        role = _SIGNS.get(line.sign, "faint")
        numbers = blank[2:] if row.part else f"{old:>{self._digits}} {new:>{self._digits}} "
        parts = _cut(code_spans(file, row.place, self.search), self._room)
        return [(f"{numbers}{line.sign} ", role), *(parts[row.part] if row.part < len(parts) else ())]

    def heading(self, file: DiffFile) -> list[Span]:
        why = self.folded.get(file)
        about = dotted([file.about, why and f"{why}, folded"])
        name: Span = (f"{'▸' if file in self.folded else '▾'} {printable(file.path)}", "title")
        return [
            name,
            (" not committed" if file.link.kind == "uncommitted" else "", "warn"),
            (" ✓ read" if file in self.read else "", "good"),
            *size_spans([FileCount(file.path, *file.counts)]),
            (f"  {about}", "warn" if why else "faint"),
        ]


def _drawn(text: str) -> str:
    """A tab is as wide anywhere, so that a line can be measured whole and drawn span by span."""
    return showable(text.replace("\t", " " * TAB_SIZE))


def _cut(spans: Sequence[Span], room: int) -> list[list[Span]]:
    """Into rows of `room` cells. Code is cut anywhere, so that no space is lost at a break."""
    rows: list[list[Span]] = [[]]
    used = 0
    for text, role in spans:
        text = _drawn(text)
        pieces = [text] if used + len(text) * 2 <= room else text
        for piece in pieces:
            size = cell_len(piece)
            if used + size > room:
                rows.append([])
                used = 0
            if rows[-1] and rows[-1][-1][1] == role:
                rows[-1][-1] = (rows[-1][-1][0] + piece, role)
            else:
                rows[-1].append((piece, role))
            used += size
    return rows
