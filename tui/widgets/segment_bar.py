"""A line of short things to read or click: the header, the pane strip, the bar, the footer, choices."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from textual.geometry import Offset, Size
from textual.strip import Strip
from textual.widget import Widget

from guildboard.core.base.doc import Span
from guildboard.tui.cells import width_of
from guildboard.tui.inputs import HintClicked, Input
from guildboard.tui.span_styles import SpanStyles


class BarItem(NamedTuple):
    spans: Sequence[Span]
    target: str | None = None


def spread(left: Sequence[BarItem], right: Sequence[BarItem], width: int) -> list[BarItem]:
    """As many of `left` as leave room for `right` at the far end, and always the first."""
    room = width - sum(width_of(item.spans) for item in right)
    kept: list[BarItem] = []
    for item in left:
        if kept and width_of(item.spans) > room:
            break
        kept.append(item)
        room -= width_of(item.spans)
    return [*kept, BarItem([(" " * room, "")]), *right] if room >= 0 else kept


def hint(key: str, label: str, target: str | None = None) -> BarItem:
    return BarItem([(f" {key}", "heading"), (f" {label} ", "faint")] if key else [], target)


class SegmentBar(Widget):
    def __init__(self, span_styles: SpanStyles, ground: str = "background", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._span_styles = span_styles
        self._ground = ground
        self._make: Callable[[int], Sequence[BarItem]] = lambda width: ()
        self._made: tuple[int, list[list[BarItem]]] = (0, [])

    def show(self, make: Callable[[int], Sequence[BarItem]]) -> None:
        """`make` is given the width, and is asked again when that changes."""
        before = self._made
        self._make = make
        self._made = (0, [])
        if (self.size.width, self._lines(self.size.width)) != before:
            self.refresh(layout=len(self._made[1]) != len(before[1]) and self.styles.is_auto_height)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render_line(self, y: int) -> Strip:
        lines = self._lines(self.size.width)
        spans = [span for item in lines[y] for span in item.spans] if y < len(lines) else []
        return Strip(self._span_styles.segments(spans, self.size.width, self._ground))

    def meaning_of(self, event: events.MouseEvent, place: Offset) -> Input | None:
        x, y = place
        lines = self._lines(self.size.width)[y : y + 1] if isinstance(event, events.Click) else []
        for item in (item for line in lines for item in line):
            x -= width_of(item.spans)
            if x < 0:
                return self.click_on(item.target) if item.target else None
        return None

    def click_on(self, target: str) -> Input:
        return HintClicked(target)

    def _lines(self, width: int) -> list[list[BarItem]]:
        """With an automatic height, the items flow onto further lines."""
        if width and width != self._made[0]:
            lines: list[list[BarItem]] = [[]]
            used = 0
            for item in self._make(width):
                size = width_of(item.spans)
                if used and used + size > width and self.styles.is_auto_height:
                    lines.append([])
                    used = 0
                lines[-1].append(item)
                used += size
            self._made = (width, lines)
        return self._made[1]
