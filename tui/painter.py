"""Writes to the terminal only what it does not show already, however wide it takes a character to be."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.color import Color, ColorSystem
from rich.segment import Segment
from rich.style import Style

_STAND_INS = {".": "·▁▂", "-": "–—─▃▄", "=": "‖━▅▆", "|": "│┃↕▍▎▏", "+": "└├╭╮╯╰┏┓┗┛◆", "#": "■▇█▉▊▋"}
_STAND_INS |= {"*": "•●♥", "o": "○□◇", ">": "→▶▌", "<": "←", "^": "↑", "v": "↓", "~": "…↔", "!": "▲"}
NARROW_SYMBOLS = {ord(symbol): plain for plain, symbols in _STAND_INS.items() for symbol in symbols}
"""For a terminal that gives these symbols two cells, as many Japanese ones do."""

ASK_FOR_WIDTH = "\x1b[2;1H·●─▲\x1b[6n\x1b[2K"
"""On the second line, since a position on the first looks like a function key."""
_POSITION = re.compile(r"\x1b\[2;(\d{1,2})R")
_COLUMN_IF_NARROW = 5

_SYMBOLS = "".join(_STAND_INS.values()) + "»‹›↳↺↻░▸▾✎✓✗"
_ALWAYS_WIDE = "\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fa5\uac00-\ud7a3\uff01-\uff5e"
_UNSURE = re.compile(f"[^ -~{_SYMBOLS}{_ALWAYS_WIDE}]")
_ATTRIBUTES = {"bold": "1", "dim": "2", "italic": "3", "underline": "4", "reverse": "7", "strike": "9"}
_SEEN_ON_A_BLANK = ("4", "7", "9")
_MOST_STYLES = 2000
_HIDE_CURSOR, _SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"


def symbols_are_wide(sequence: str) -> bool | None:
    """None unless the sequence is the answer to `ASK_FOR_WIDTH`."""
    found = _POSITION.fullmatch(sequence)
    return int(found[1]) > _COLUMN_IF_NARROW if found else None


def has_unsure_width(text: str) -> bool:
    return not text.isascii() and _UNSURE.search(text) is not None


class _Pen(NamedTuple):
    """A style, as the terminal's own codes."""

    attributes: tuple[str, ...] = ()
    colour: str = "39"
    ground: str = "49"
    link: str = ""


class _Stretch(NamedTuple):
    text: str
    pen: _Pen
    end: int
    """The column after it."""
    unsure: bool
    """Whether the terminal may give it another width than we do."""


class Painter:
    def __init__(self, colours: ColorSystem) -> None:
        self._colours = colours
        self._pens: dict[Style | None, _Pen] = {}
        self._shown: dict[int, tuple[list[Segment], dict[int, _Stretch]]] = {}
        """Each line as it was given, and its runs by column."""
        self._cursor: tuple[int, int] | None = None
        self._size = 0, 0
        self.narrow_symbols = False

    def forget(self) -> None:
        """For when something else may have drawn on the terminal."""
        self._shown = {}
        self._cursor = None

    def paint(self, lines: Sequence[list[Segment]], cursor: tuple[int, int] | None = None) -> str:
        """What turns the terminal's screen into these lines, with its cursor at that column and line."""
        size = len(lines), sum(segment.cell_length for line in lines[:1] for segment in line)
        if size != self._size:  # a frame of the old size may have been sent after the terminal was resized
            self._size, self._shown = size, {}
        changes = "".join(self._line(y, segments) for y, segments in enumerate(lines))
        if not changes and cursor == self._cursor:
            return ""
        self._cursor = cursor
        return _HIDE_CURSOR + changes + (_move_to(*cursor) + _SHOW_CURSOR if cursor else "")

    def _line(self, y: int, segments: list[Segment]) -> str:
        given, old = self._shown.get(y, (None, {}))
        if segments == given:
            return ""
        runs = self._runs(segments)
        self._shown[y] = segments, runs
        # Text of an unknown width may have spilled over its neighbours, or have marks that cling to them.
        is_unsure = any(run.unsure for run in (*old.values(), *runs.values()))
        output: list[str] = []
        pen, column = _Pen(), None
        for x, run in runs.items() if is_unsure else _changed(old, runs):
            if column != x:
                output.append(_move_to(x, y))
            if not (run.text.isspace() and _blank_looks_alike(pen, run.pen)):
                output.append(_codes(pen, run.pen))
                pen = run.pen
            if run.unsure:
                output.append(f"\x1b[{run.end - x}X")  # it may not cover all its cells
            output.append(run.text)
            column = None if run.unsure else run.end
        return "".join([*output, _codes(pen, _Pen())])

    def _runs(self, segments: list[Segment]) -> dict[int, _Stretch]:
        runs: dict[int, _Stretch] = {}
        right = 0
        for text, style, _ in segments:
            shown = text.translate(NARROW_SYMBOLS) if self.narrow_symbols else text
            if width := cell_len(shown):
                pen = self._pens.get(style) or self._pen(style)
                x, last = next(reversed(runs.items()), (0, None))
                if last and last.unsure and shown.isspace() and _blank_looks_alike(last.pen, pen):
                    runs[x] = last._replace(end=right + width)  # room for it to be wider than we think
                else:
                    runs[right] = _Stretch(shown, pen, right + width, has_unsure_width(shown))
                right += width
            elif shown and runs:  # an accent belongs to the letter before it
                x, run = runs.popitem()
                runs[x] = run._replace(text=run.text + shown, unsure=True)
        return runs

    def _pen(self, style: Style | None) -> _Pen:
        if len(self._pens) > _MOST_STYLES:  # each link has one
            self._pens.clear()
        given = style or Style.null()
        self._pens[style] = pen = _Pen(
            tuple(code for name, code in _ATTRIBUTES.items() if getattr(given, name)),
            self._colour_code(given.color, foreground=True),
            self._colour_code(given.bgcolor, foreground=False),
            f"id={given.link_id};{given.link}" if given.link else "",
        )
        return pen

    def _colour_code(self, colour: Color | None, *, foreground: bool) -> str:
        return ";".join((colour or Color.default()).downgrade(self._colours).get_ansi_codes(foreground))


def _changed(old: dict[int, _Stretch], runs: dict[int, _Stretch]) -> list[tuple[int, _Stretch]]:
    """From the first run that differs to the last."""
    differing = [x for x, run in runs.items() if old.get(x) != run]
    if not differing:
        return []
    changed = [(x, run) for x, run in runs.items() if differing[0] <= x <= differing[-1]]
    x, last = changed[-1]
    if last.text.isspace():  # most of a line's padding was padding before
        for start, run in old.items():
            if run.end == last.end and run.pen == last.pen and not (run.text + last.text).strip(" "):
                changed[-1] = x, last._replace(text=" " * (start - x))
    return changed


def _move_to(x: int, y: int) -> str:
    return f"\x1b[{y + 1};{x + 1}H"


def _blank_looks_alike(one: _Pen, other: _Pen) -> bool:
    seen = any(code in _SEEN_ON_A_BLANK for code in one.attributes + other.attributes)
    return not seen and one.ground == other.ground and one.link == other.link


def _codes(old: _Pen, new: _Pen) -> str:
    if old == new:
        return ""
    link = f"\x1b]8;{new.link or ';'}\x1b\\" if old.link != new.link else ""
    codes = []
    if old.attributes and old.attributes != new.attributes:
        codes, old = ["0"], _Pen()
    if old.attributes != new.attributes:
        codes += new.attributes
    codes += [new.colour] if new.colour != old.colour else []
    codes += [new.ground] if new.ground != old.ground else []
    return f"{link}\x1b[{';'.join(codes)}m" if codes else link
