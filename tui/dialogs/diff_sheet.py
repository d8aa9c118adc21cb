"""The rows of a diff on screen: links, files, hunks and lines, with folds and wrapping."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

from guildboard.core.code.diff import DiffFile, DiffLine
from guildboard.core.code.evidence import CodeLink, FileCount
from guildboard.core.details.code import size_spans
from guildboard.core.spans import Role, Span
from guildboard.core.store.files import printable
from guildboard.core.text import TAB_SIZE, dotted, fold
from guildboard.tui.cells import showable
from guildboard.tui.dialogs.code_spans import code_spans

Change = tuple[CodeLink, list[DiffFile]]

_GUTTER = 12
_SIGNS: dict[str, Role] = {"+": "good", "-": "bad"}


class SheetRow(NamedTuple):
    link: CodeLink
    file: DiffFile | None = None
    """None for a link's heading."""
    place: int = -1
    """Among the file's lines. -1 for its heading."""
    part: int = 0
    """Of a line that is wrapped."""

    @property
    def line(self) -> DiffLine | None:
        return self.file.lines[self.place] if self.file and self.place >= 0 else None


class DiffSheet:
    def __init__(self, changes: Sequence[Change], own: tuple[str, ...]) -> None:
        self.changes = changes
        self.files = [file for _, files in changes for file in files]
        self.folded = {file: why for file in self.files if (why := file.why_folded(own))}
        self.search = ""
        """Folded."""
        self.rows: list[SheetRow] = []
        self._room = 0
        """The cells that a line's text has."""

    def lay_out(self, width: int) -> None:
        self._room = max(8, width - _GUTTER)
        self.rows = rows = []
        for link, files in self.changes:
            rows += [SheetRow(link), SheetRow(link, part=1)]
            for file in files:
                rows.append(SheetRow(link, file))
                for index, line in enumerate(() if file in self.folded else file.lines):
                    for part in range(self._height_of(line)):
                        rows.append(SheetRow(link, file, index, part))

    def _height_of(self, line: DiffLine) -> int:
        text = _drawn(line.text)
        fits = line.sign == "@" or (len(text) if text.isascii() else cell_len(text)) <= self._room
        return 1 if fits else len(_cut([(line.text, "")], self._room))

    def stops(self) -> list[int]:
        """The hits of a search, or else the hunks."""
        lines = ((n, row.line) for n, row in enumerate(self.rows) if not row.part)
        search = self.search
        return [
            n for n, line in lines if line and (search in fold(line.text) if search else line.sign == "@")
        ]

    def spans(self, row: SheetRow, remarked: bool) -> list[Span]:
        link, file, line = row.link, row.file, row.line
        if file is None:
            about: Span = (dotted([link.why, link.note]), "faint")
            return [about] if row.part else [(f"{link.label} ", "heading"), (link.subject, "title")]
        if line is None:
            return self.heading(file)
        if line.sign in "@\\":
            return [(" " * _GUTTER + line.text, "link" if line.sign == "@" else "faint")]
        old = line.old if line.sign != "+" and link.base else ""
        new = line.new if line.sign != "-" else ""
        role = _SIGNS.get(line.sign, "faint")
        numbers = " " * (_GUTTER - 2) if row.part else f"{old:>4} {new:>4}{'✎' if remarked else ' '}"
        parts = _cut(code_spans(file, row.place, self.search), self._room)
        return [(f"{numbers}{line.sign} ", role), *(parts[row.part] if row.part < len(parts) else ())]

    def heading(self, file: DiffFile) -> list[Span]:
        why = self.folded.get(file)
        about = dotted([file.about, why and f"{why}, folded"])
        name: Span = (f"{'▸' if file in self.folded else '▾'} {printable(file.path)}", "title")
        return [
            name,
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
