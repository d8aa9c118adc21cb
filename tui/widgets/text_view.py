"""Wrapped, scrolling text that is laid out only as far as it is read, and that the mouse can select."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from guildboard.core.base.doc import Line
from guildboard.tui.cells import WrappedLine, text_between, wrapped
from guildboard.tui.span_styles import SpanStyles
from guildboard.tui.widgets.line_widget import LineWidget
from guildboard.tui.widgets.row_list import distance

_TALLEST = 200
_SELECTED = Style(reverse=True)


class _Spot(NamedTuple):
    line: int
    cell: int


class TextView(LineWidget):
    @dataclass
    class Selected(Message):
        text: str

    def __init__(self, span_styles: SpanStyles, ground: str = "background", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.span_styles = span_styles
        self._ground = ground
        self.lines: Sequence[Line] = ()
        self._rows: list[WrappedLine] = []
        self._rest: Iterator[WrappedLine] = iter(())
        self._width = 0
        self._dragged_from: _Spot | None = None
        self._selection: list[_Spot] = []
        self.top = 0
        self.bordered: Widget | None = None
        """Whose border says that there is more above or below."""

    def show(self, lines: Sequence[Line]) -> None:
        if lines != self.lines:
            self.lines = lines
            self._width = 0
            self._selection = []
            self.refresh(layout=self.styles.is_auto_height)
        self._note_more()

    def action_move(self, command: str) -> None:
        self.go_to(self._top + distance(command, self.size.height))

    def go_to(self, top: int) -> None:
        if max(0, top) != self.top:
            self.top = max(0, top)
            self.refresh()
            self._note_more()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._laid_out(_TALLEST, width)[:_TALLEST])

    def content_lines(self, wanted: range, size: Size) -> list[list[Segment]]:
        top = self._top
        return [self._with_selection(top + y, self._segments(top + y, size.width)) for y in wanted]

    def on_resize(self) -> None:
        self._selection = []
        self._note_more()

    def on_mouse_scroll_down(self) -> None:
        self.go_to(self._top + 3)

    def on_mouse_scroll_up(self) -> None:
        self.go_to(self._top - 3)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._dragged_from = self._spot(event)
        self._selection = []
        self.capture_mouse()
        self.refresh()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._dragged_from and (self._selection or self._spot(event) != self._dragged_from):
            self._selection = sorted([self._dragged_from, self._spot(event)])
            self.refresh()

    def on_mouse_up(self) -> None:
        self.release_mouse()
        self._dragged_from = None
        if self._selection and (text := self._selected_text()):
            self.post_message(self.Selected(text))

    @property
    def _top(self) -> int:
        width, height = self.size
        return max(0, min(self.top, len(self._laid_out(self.top + height, width)) - height))

    def _laid_out(self, count: int, width: int) -> list[WrappedLine]:
        if width != self._width:
            self._width = width
            self._rows = []
            self._rest = wrapped(self.lines, width)
        if count > len(self._rows):
            self._rows += islice(self._rest, count - len(self._rows))
        return self._rows

    def _segments(self, index: int, width: int) -> list[Segment]:
        rows = self._laid_out(index + 1, width)
        if index >= len(rows):
            return self.span_styles.segments((), width, self._ground)
        return self.span_styles.segments(rows[index].spans, width, self._ground, rows[index].links)

    def _with_selection(self, index: int, segments: list[Segment]) -> list[Segment]:
        start, end = self._selected_cells(index)
        if start >= end:
            return segments
        strip = Strip(segments)
        selected = Segment.apply_style(strip.crop(start, end), post_style=_SELECTED)
        return [*strip.crop(0, start), *selected, *strip.crop(end)]

    def _spot(self, event: events.MouseEvent) -> _Spot:
        x, y = event.get_content_offset_capture(self)
        return _Spot(max(0, self._top + y), max(0, x))

    def _selected_cells(self, index: int) -> tuple[int, int]:
        if not self._selection or not self._selection[0].line <= index <= self._selection[1].line:
            return 0, 0
        first, last = self._selection
        start = first.cell if index == first.line else 0
        return start, min(last.cell + 1, self.size.width) if index == last.line else self.size.width

    def _selected_text(self) -> str:
        """As it was before wrapping, so that a URL or a command stays whole."""
        first, last = self._selection
        parts = []
        rows = self._laid_out(last.line + 1, self.size.width)
        for index, row in enumerate(rows[first.line : last.line + 1], first.line):
            start, end = self._selected_cells(index)
            margin = len(row.spans[0][0])
            parts += [row.joint, text_between(row.spans, max(start, margin), end)]
        return "".join(parts[1:]).strip()

    def _note_more(self) -> None:
        width, height = self.size
        if width and self.bordered:
            top = self._top
            above = "↑" if top else ""
            below = "↓" if len(self._laid_out(top + height + 1, width)) > top + height else ""
            note = f"{above}{below} more" if above or below else ""
            if note != (self.bordered.border_subtitle or ""):
                self.bordered.border_subtitle = note
