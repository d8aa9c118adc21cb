"""The rows of a diff on screen: links, files, hunks and coloured lines, with folds and wrapping."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import accumulate, groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from rich.cells import cell_len

from guildboard.core.base.doc import Line, Role, Span
from guildboard.core.base.text import TAB_SIZE, dotted, fold, places_of, printable
from guildboard.core.details.code import size_spans
from guildboard.core.git.changes import CodeLink, FileCount
from guildboard.core.git.diff import DiffFile, DiffLine
from guildboard.core.git.remarks import Remark
from guildboard.core.work.reading import Compared
from guildboard.tui.spans import showable, wrapped

_LONGEST = 500
"""A longer line is left plain, since some lexers and the comparison of words are slow on it."""
_IN_A_COMMENT = re.compile(r"\s*/\*(?!.*\*/)|\s+\*(?: |/$|$)")
"""Each line is coloured by itself, so a lexer cannot know that a block comment goes on."""
_ROLES: dict[Role, Sequence[tuple[str, ...]]] = {
    "faint": [token.Comment],
    "actor": [token.Keyword],
    "warn": [token.String],
    "link": [token.Number, token.Name.Builtin],
    "accent": [token.Name.Function, token.Name.Class, token.Name.Tag],
}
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


def lexer_for(path: str) -> Lexer | None:
    """The first of each language is slow, so call it once off the screen's thread."""
    name = PurePosixPath(path)
    return _lexer(f"a{name.suffix}" if name.suffix else name.name)


@lru_cache(maxsize=200)
def _lexer(name: str) -> Lexer | None:
    found = find_lexer_class_for_filename(name)
    return found() if found else None


def code_spans(file: DiffFile, index: int, search: str) -> list[Span]:
    line, path = file.lines[index], file.path
    text = line.text
    if len(text) > _LONGEST and not search:
        return [(text, "")]
    lexer = lexer_for(path) if len(text) <= _LONGEST else None
    roles: list[Role] = [""] * len(text)
    for start, kind, part in lexer.get_tokens_unprocessed(f"{text}\n") if lexer else ():
        _paint(roles, start, start + len(part), _role_of(kind))
    if lexer and _IN_A_COMMENT.match(text) and not path.endswith((".md", ".rst", ".txt")):
        _paint(roles, 0, len(text), "faint")
    if other := file.counterparts.get(index):
        for start, end in _changed_words(text, other.text):
            _paint(roles, start, end, "added" if line.sign == "+" else "removed")
    for start, end in places_of([search], text):
        _paint(roles, start, end, "chosen")
    runs = groupby(zip(text, roles, strict=True), key=lambda pair: pair[1])
    return [("".join(character for character, _ in run), role) for role, run in runs]


def _paint(roles: list[Role], start: int, end: int, role: Role) -> None:
    roles[start:end] = [role] * len(roles[start:end])


@cache
def _role_of(kind: tuple[str, ...]) -> Role:
    return next((role for role in _ROLES for family in _ROLES[role] if kind[: len(family)] == family), "")


def _changed_words(text: str, other: str) -> Iterator[tuple[int, int]]:
    """None, where the two lines have little in common."""
    if max(len(text), len(other)) > _LONGEST:
        return
    ours, theirs = (re.findall(r"[A-Za-z0-9_]+|\s+|.", each) for each in (text, other))
    matcher, places = SequenceMatcher(None, ours, theirs, autojunk=False), [0, *accumulate(map(len, ours))]
    for how, start, end, _, _ in matcher.get_opcodes() if matcher.ratio() >= 0.4 else ():
        if how != "equal":
            yield places[start], places[end]
