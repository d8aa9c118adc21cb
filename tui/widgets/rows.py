"""A list of any length that draws only the rows in sight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import events
from textual.cache import LRUCache
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from guildboard.core.spans import Line, Span
from guildboard.tui.cells import wrapped
from guildboard.tui.look import Look


@dataclass
class Place:
    """The selected row, and the first one in sight."""

    cursor: int = 0
    top: int = 0


class Rows(Widget):
    @dataclass
    class Pointed(Message):
        """The mouse chose a row. `index` is None beside the rows."""

        rows: "Rows"
        index: int | None
        clicks: int

    def __init__(self, look: Look, ground: str = "background") -> None:
        super().__init__()
        self._look, self._ground = look, ground
        self._draw: Callable[[int, int], Sequence[Span]] = lambda index, width: ()
        self._empty: Sequence[Line] = ()
        self._drawn: LRUCache[tuple[int, int, bool], Strip] = LRUCache(256)
        self.count, self.place = 0, Place()
        self.active = False
        """An inactive list shows its top rows, and keeps its place for later."""

    def show(
        self, count: int, draw: Callable[[int, int], Sequence[Span]], empty: Sequence[Line] = ()
    ) -> None:
        self.count, self._draw, self._empty = count, draw, empty
        self._drawn.clear()
        self.refresh()

    def move(self, command: str) -> bool:
        """False if the command is no movement."""
        page = max(1, self.size.height // 2)
        steps = {
            "down": 1,
            "up": -1,
            "page_down": page,
            "page_up": -page,
            "top": -self.count,
            "bottom": self.count,
        }
        if command in steps:
            self.place.cursor = max(0, min(self.count - 1, self.place.cursor + steps[command]))
            self.refresh()
        return command in steps

    @property
    def _top(self) -> int:
        if not self.active:
            return 0
        place, height = self.place, self.size.height
        place.top = max(0, place.cursor - height + 1, min(place.top, place.cursor, self.count - height))
        return place.top

    def render_line(self, y: int) -> Strip:
        width, index = self.size.width, self._top + y
        if not self.count:
            lines = list(wrapped(self._empty, width - 2))
            return self._look.strip([(" ", ""), *lines[y]] if y < len(lines) else (), width, self._ground)
        if index >= self.count:
            return self._look.strip((), width, self._ground)
        selected = self.active and index == self.place.cursor
        key = (index, width, selected)
        if key not in self._drawn:
            spans: list[Span] = [("▌" if selected else " ", "accent"), *self._draw(index, width - 1)]
            self._drawn[key] = self._look.strip(spans, width, "selection" if selected else self._ground)
        return self._drawn[key]

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        index = None if offset is None else self._top + offset.y
        self.post_message(
            self.Pointed(self, index if index is not None and index < self.count else None, event.chain)
        )

    def on_mouse_scroll_down(self) -> None:
        self._wheel(1)

    def on_mouse_scroll_up(self) -> None:
        self._wheel(-1)

    def _wheel(self, step: int) -> None:
        if self.active and 0 <= self.place.cursor + step < self.count:
            self.post_message(self.Pointed(self, self.place.cursor + step, 0))
