"""A line of short things to read or click: the header, the pane strip, the bar, the footer, choices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from guildboard.core.spans import Span
from guildboard.tui.cells import width_of
from guildboard.tui.look import Look


class Piece(NamedTuple):
    spans: Sequence[Span]
    target: str | None = None


def spread(left: Sequence[Piece], right: Sequence[Piece], width: int) -> list[Piece]:
    """As many of `left` as leave room for `right` at the far end, and always the first."""
    room = width - sum(width_of(piece.spans) for piece in right)
    kept: list[Piece] = []
    for piece in left:
        if kept and width_of(piece.spans) > room:
            break
        kept.append(piece)
        room -= width_of(piece.spans)
    return [*kept, Piece([(" " * room, "")]), *right] if room >= 0 else kept


def hint(key: str, label: str, target: str | None = None) -> Piece:
    return Piece([(f" {key}", "heading"), (f" {label} ", "faint")] if key else [], target)


class Pieces(Widget):
    @dataclass
    class Pressed(Message):
        target: str

    def __init__(self, look: Look, ground: str = "background", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._look, self._ground = look, ground
        self._make: Callable[[int], Sequence[Piece]] = lambda width: ()
        self._made: tuple[int, list[list[Piece]]] = (0, [])

    def show(self, make: Callable[[int], Sequence[Piece]]) -> None:
        """`make` is given the width, and is asked again when that changes."""
        before, self._make, self._made = self._made, make, (0, [])
        if (self.size.width, self._lines(self.size.width)) != before:
            self.refresh(layout=len(self._made[1]) != len(before[1]) and self.styles.is_auto_height)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render_line(self, y: int) -> Strip:
        lines = self._lines(self.size.width)
        spans = [span for piece in lines[y] for span in piece.spans] if y < len(lines) else []
        return self._look.strip(spans, self.size.width, self._ground)

    def on_click(self, event: events.Click) -> None:
        x, y = event.get_content_offset_capture(self)
        for piece in (piece for line in self._lines(self.size.width)[y : y + 1] for piece in line):
            x -= width_of(piece.spans)
            if x < 0:
                if piece.target:
                    self.post_message(self.Pressed(piece.target))
                return

    def _lines(self, width: int) -> list[list[Piece]]:
        """With an automatic height, the pieces flow onto further lines."""
        if width and width != self._made[0]:
            lines: list[list[Piece]] = [[]]
            used = 0
            for piece in self._make(width):
                size = width_of(piece.spans)
                if used and used + size > width and self.styles.is_auto_height:
                    lines.append([])
                    used = 0
                lines[-1].append(piece)
                used += size
            self._made = (width, lines)
        return self._made[1]
