"""A list of any length that draws only the rows in sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from rich.segment import Segment
from textual import events
from textual.cache import LRUCache
from textual.geometry import Offset, Size

from guildboard.core.spans import Line, Span
from guildboard.tui.cells import wrapped
from guildboard.tui.inputs import RowClicked
from guildboard.tui.span_styles import SpanStyles
from guildboard.tui.widgets.line_widget import LineWidget

MOVEMENTS = ("down", "up", "page_down", "page_up", "top", "bottom")
_FAR = 2**31
_MARGIN: Span = (" ", "")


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
        self._draw: Callable[[int, int], Sequence[Span]] = lambda index, width: ()
        self._empty: Sequence[Line] = ()
        self._drawn: LRUCache[tuple[int, int, int, bool], list[Segment]] = LRUCache(256)
        self.aim: Callable[[int], Callable[[], None]] | None = None
        """For rows that can move: returns what selects, later, the thing that is at this index now."""
        self.opening_clicks = 2
        self.draw_below: Callable[[int, int], Sequence[Span]] | None = None
        """Gives each row a second line."""
        self.count = 0
        self.cursor = Cursor()
        self.active = False
        """An inactive list shows its top rows, and keeps its cursor for later."""

    def show_rows(
        self, count: int, draw: Callable[[int, int], Sequence[Span]], empty: Sequence[Line] = ()
    ) -> None:
        self.count = count
        self._draw = draw
        self._empty = empty
        self._drawn.clear()
        self.refresh()

    def action_move(self, command: str) -> None:
        wanted = self.cursor.index + distance(command, self.rows_in_sight)
        self.cursor.index = max(0, min(self.count - 1, wanted))
        self.refresh()

    @property
    def rows_in_sight(self) -> int:
        return max(1, self.size.height // self._row_height)

    @property
    def _row_height(self) -> int:
        return 2 if self.draw_below else 1

    @property
    def _top(self) -> int:
        if not self.active:
            return 0
        cursor, height = self.cursor, self.rows_in_sight
        cursor.top = max(0, cursor.index - height + 1, min(cursor.top, cursor.index, self.count - height))
        return cursor.top

    def content_lines(self, wanted: range, size: Size) -> list[list[Segment]]:
        if self.count:
            top = self._top
            places = (divmod(y, self._row_height) for y in wanted)
            return [self._row(top + row, line, size.width) for row, line in places]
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

    def point(self, index: int) -> None:
        self.cursor.index = max(0, min(index, self.count - 1))
        self.refresh()

    def meaning_of(self, event: events.MouseEvent, place: Offset) -> RowClicked | None:
        """The wheel counts as a click on the next row."""
        if isinstance(event, events.Click):
            index = self._top + place.y // self._row_height if self.size.contains_point(place) else self.count
            opens = event.chain == self.opening_clicks
        elif self.active:
            index, opens = self.cursor.index + (1 if isinstance(event, events.MouseScrollDown) else -1), False
        else:
            return None
        if not 0 <= index < self.count:
            return RowClicked(self, lambda: None)
        return RowClicked(self, self.aim(index) if self.aim else partial(self.point, index), opens)
