"""Widgets whose lines are ours, such as a list of any length that draws only the rows in sight."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from rich.segment import Segment
from textual import events
from textual.cache import LRUCache
from textual.filter import LineFilter
from textual.geometry import Offset, Region, Size
from textual.strip import Strip
from textual.widget import Widget

from guildboard.core.base.doc import Line, Span
from guildboard.tui.inputs import RowClicked
from guildboard.tui.spans import SpanStyles, wrapped

MOVEMENTS = ("down", "up", "page_down", "page_up", "top", "bottom")
_Draw = Callable[[int, int], Sequence[Span]]
_FAR = 2**31
_MARGIN: Span = (" ", "")


class LineWidget(Widget):
    """Textual works out the same border anew for each line, which was half the time of a key."""

    def content_lines(self, wanted: range, size: Size) -> list[list[Segment]]:
        """Each exactly as wide as `size`."""
        raise NotImplementedError

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Our colours are exact already, and a filter copies every line."""
        return super().get_line_filters() if self.app.no_color else ()

    def render_line(self, y: int) -> Strip:
        return Strip(self.content_lines(range(y, y + 1), self.size)[0])

    def render_lines(self, crop: Region) -> list[Strip]:
        size, gutter = self.size, self.styles.gutter
        x, top, width, height = crop
        start, end = max(top, gutter.top), min(top + height, gutter.top + size.height)
        if end - start < 2 or not size.width or self.app.no_color:
            return super().render_lines(crop)
        whole = size.width + gutter.width
        *above, model = super().render_lines(Region(0, top, whole, start + 1 - top))
        below = super().render_lines(Region(0, end, whole, top + height - end))
        left, right = model.crop(0, gutter.left), model.crop(whole - gutter.right, whole)
        lines = self.content_lines(range(start + 1 - gutter.top, end - gutter.top), size)
        strips = [*above, model, *(Strip([*left, *line, *right], whole) for line in lines), *below]
        return strips if width == whole else [strip.crop(x, x + width) for strip in strips]


def distance(movement: str, height: int) -> int:
    """How many lines one of the moving commands goes."""
    page = max(1, height // 2)
    return {"down": 1, "up": -1, "page_down": page, "page_up": -page, "top": -_FAR, "bottom": _FAR}[movement]


@dataclass
class Cursor:
    """The selected row, and the first one in sight."""

    index: int = 0
    top: int = 0


class RowList(LineWidget):
    def __init__(self, span_styles: SpanStyles, ground: str = "background") -> None:
        super().__init__()
        self.span_styles = span_styles
        self._ground = ground
        self._draw: _Draw = lambda index, width: ()
        self._empty: Sequence[Line] = ()
        self._drawn: LRUCache[tuple[int, int, int, bool], list[Segment]] = LRUCache(256)
        self.aim: Callable[[int], Callable[[], None]] | None = None
        """For rows that can move: returns what selects, later, the thing that is at this index now."""
        self.opening_clicks = 2
        self.draw_below: _Draw | None = None
        """Draws a row's second line."""
        self.has_second_line: Callable[[int, int], bool] = lambda index, width: True
        self.count = 0
        self.cursor = Cursor()
        self.active = False
        """An inactive list shows its top rows, and keeps its cursor for later."""

    def show_rows(self, count: int, draw: _Draw, empty: Sequence[Line] = ()) -> None:
        self.count, self._draw, self._empty = count, draw, empty
        self._drawn.clear()
        self.refresh()

    def action_move(self, command: str) -> None:
        self.point(self.cursor.index + distance(command, self.rows_in_sight))

    @property
    def rows_in_sight(self) -> int:
        return len({index for index, _ in self._places()}) or 1

    @property
    def caret(self) -> Offset:
        selected = (self.cursor.index, 0)
        y = next((y for y, place in enumerate(self._places()) if place == selected), 0)
        return self.content_region.offset + Offset(0, y)

    def _height_of(self, index: int, size: Size) -> int:
        may_have_two = self.draw_below and index < self.count
        return 2 if may_have_two and self.has_second_line(index, size.width - 1) else 1

    def _first_above(self, last: int, size: Size) -> int:
        """The first row in sight when this one is at the bottom."""
        room, first = size.height - self._height_of(last, size), last
        while first > 0 and (room := room - self._height_of(first - 1, size)) >= 0:
            first -= 1
        return first

    def _scrolled_to_cursor(self, size: Size) -> int:
        """Returns the first row in sight."""
        if not (self.active and self.count):
            return 0
        cursor = self.cursor
        highest = min(cursor.top, cursor.index, self._first_above(self.count - 1, size))
        cursor.top = max(self._first_above(cursor.index, size), highest)
        return cursor.top

    def _places(self) -> list[tuple[int, int]]:
        """For each line in sight, its row and which of that row's lines it is."""
        size = self.size
        indexes = itertools.count(self._scrolled_to_cursor(size))
        lines = ((index, line) for index in indexes for line in range(self._height_of(index, size)))
        return list(itertools.islice(lines, size.height))

    def content_lines(self, wanted: range, size: Size) -> list[list[Segment]]:
        if self.count:
            places = dict(enumerate(self._places()))
            return [self._row(*places.get(y, (self.count, 0)), size.width) for y in wanted]
        said = [[_MARGIN, *line.spans] for line in wrapped(self._empty, size.width - 2)]
        lines = [said[y] if y < len(said) else [] for y in wanted]
        return [self.span_styles.segments(spans, size.width, self._ground) for spans in lines]

    def _row(self, index: int, line: int, width: int) -> list[Segment]:
        selected = self.active and index == self.cursor.index
        key = (index, line, width, selected)
        if key not in self._drawn:
            spans: list[Span] = []
            if index < self.count:
                draw = self.draw_below if line and self.draw_below else self._draw
                spans = [("▌" if selected else " ", "accent"), *draw(index, width - 1)]
            ground = "selection" if selected else self._ground
            self._drawn[key] = self.span_styles.segments(spans, width, ground)
        return self._drawn[key]

    def point(self, index: int, *, to_top: bool = False) -> None:
        self.cursor.top = max(0, index - 3) if to_top else self.cursor.top
        self.cursor.index = max(0, min(index, self.count - 1))
        self.refresh()

    def go_to_stop(self, stops: Sequence[int], *, back: bool) -> None:
        """Select the next of these rows, or the one before, and scroll it near the top."""
        at = self.cursor.index
        ahead = [each for each in stops if (each < at if back else each > at)]
        if ahead:
            self.point(ahead[-1 if back else 0], to_top=True)

    def meaning_of(self, event: events.MouseEvent, place: Offset) -> RowClicked | None:
        """The wheel counts as a click on the next row."""
        if isinstance(event, events.Click):
            index = self._places()[place.y][0] if self.size.contains_point(place) else self.count
            opens = event.chain == self.opening_clicks
        elif self.active:
            index, opens = self.cursor.index + (1 if isinstance(event, events.MouseScrollDown) else -1), False
        else:
            return None
        if not 0 <= index < self.count:
            return RowClicked(self, lambda: None)
        return RowClicked(self, self.aim(index) if self.aim else partial(self.point, index), opens)
