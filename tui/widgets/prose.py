"""Wrapped, scrolling text that is laid out only as far as it is read."""

from collections.abc import Iterator, Sequence
from itertools import islice

from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from guildboard.core.spans import Line, Span
from guildboard.tui.cells import wrapped
from guildboard.tui.look import Look

_TALLEST = 200


class Prose(Widget):
    def __init__(self, look: Look, ground: str = "background", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._look, self._ground = look, ground
        self._lines: Sequence[Line] = ()
        self._rows: list[list[Span]] = []
        self._rest: Iterator[list[Span]] = iter(())
        self._width = 0
        self.top = 0
        self.frame: Widget | None = None
        """Whose border says that there is more above or below."""

    def show(self, lines: Sequence[Line]) -> None:
        if lines != self._lines:
            self._lines, self._width = lines, 0
            self.refresh(layout=self.styles.is_auto_height)
        self._note_more()

    def move(self, command: str) -> bool:
        """False if the command is no movement."""
        page = max(1, self.size.height // 2)
        steps = {"down": 1, "up": -1, "page_down": page, "page_up": -page, "top": -self.top, "bottom": 2**31}
        if command in steps:
            self.go_to(self._top + steps[command])
        return command in steps

    def go_to(self, top: int) -> None:
        if max(0, top) != self.top:
            self.top = max(0, top)
            self.refresh()
            self._note_more()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._laid_out(_TALLEST, width)[:_TALLEST])

    def render_line(self, y: int) -> Strip:
        index, width = self._top + y, self.size.width
        rows = self._laid_out(index + 1, width)
        return self._look.strip(rows[index] if index < len(rows) else (), width, self._ground)

    def on_resize(self) -> None:
        self._note_more()

    def on_mouse_scroll_down(self) -> None:
        self.go_to(self._top + 3)

    def on_mouse_scroll_up(self) -> None:
        self.go_to(self._top - 3)

    @property
    def _top(self) -> int:
        width, height = self.size
        return max(0, min(self.top, len(self._laid_out(self.top + height, width)) - height))

    def _laid_out(self, count: int, width: int) -> list[list[Span]]:
        if width != self._width:
            self._width, self._rows, self._rest = width, [], wrapped(self._lines, width)
        if count > len(self._rows):
            self._rows += islice(self._rest, count - len(self._rows))
        return self._rows

    def _note_more(self) -> None:
        width, height = self.size
        if width and self.frame:
            top = self._top
            arrows = "↑" * (top > 0) + "↓" * (len(self._laid_out(top + height + 1, width)) > top + height)
            note = f"{arrows} more" if arrows else ""
            if note != (self.frame.border_subtitle or ""):
                self.frame.border_subtitle = note
