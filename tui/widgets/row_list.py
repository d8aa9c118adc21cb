"""A list of any length that draws only the rows in sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import events
from textual.cache import LRUCache
from textual.filter import LineFilter
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from guildboard.core.spans import Line, Span
from guildboard.tui.cells import wrapped
from guildboard.tui.span_styles import SpanStyles

MOVEMENTS = ("down", "up", "page_down", "page_up", "top", "bottom")
_FAR = 2**31


def distance(movement: str, height: int) -> int:
    """How many lines one of the moving commands goes."""
    page = max(1, height // 2)
    return {"down": 1, "up": -1, "page_down": page, "page_up": -page, "top": -_FAR, "bottom": _FAR}[movement]


@dataclass
class Cursor:
    """The selected row, and the first one in sight."""

    index: int = 0
    top: int = 0


class RowList(Widget):
    @dataclass
    class Clicked(Message):
        """`index` is None beside the rows. The wheel counts as no click on the next row."""

        row_list: "RowList"
        index: int | None
        clicks: int

    def __init__(self, span_styles: SpanStyles, ground: str = "background") -> None:
        super().__init__()
        self.span_styles = span_styles
        self._ground = ground
        self._draw: Callable[[int, int], Sequence[Span]] = lambda index, width: ()
        self._empty: Sequence[Line] = ()
        self._drawn: LRUCache[tuple[int, int, bool], Strip] = LRUCache(256)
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
        wanted = self.cursor.index + distance(command, self.size.height)
        self.cursor.index = max(0, min(self.count - 1, wanted))
        self.refresh()

    @property
    def _top(self) -> int:
        if not self.active:
            return 0
        cursor, height = self.cursor, self.size.height
        cursor.top = max(0, cursor.index - height + 1, min(cursor.top, cursor.index, self.count - height))
        return cursor.top

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Our colours are exact already, and a filter copies every line."""
        return super().get_line_filters() if self.app.no_color else ()

    def render_line(self, y: int) -> Strip:
        width, index = self.size.width, self._top + y
        if not self.count:
            lines = list(wrapped(self._empty, width - 2))
            spans: list[Span] = [(" ", ""), *lines[y].spans] if y < len(lines) else []
            return self.span_styles.strip(spans, width, self._ground)
        selected = self.active and index == self.cursor.index
        key = (index, width, selected)
        if key not in self._drawn:
            spans = []
            if index < self.count:
                spans = [("▌" if selected else " ", "accent"), *self._draw(index, width - 1)]
            self._drawn[key] = self.span_styles.strip(spans, width, "selection" if selected else self._ground)
        return self._drawn[key]

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        index = self.count if offset is None else self._top + offset.y
        self.post_message(self.Clicked(self, index if index < self.count else None, event.chain))

    def on_mouse_scroll_down(self) -> None:
        self._wheel(1)

    def on_mouse_scroll_up(self) -> None:
        self._wheel(-1)

    def _wheel(self, step: int) -> None:
        if self.active and 0 <= self.cursor.index + step < self.count:
            self.post_message(self.Clicked(self, self.cursor.index + step, 0))
