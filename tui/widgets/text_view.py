"""Wrapped, scrolling text that is laid out only as far as it is read, such as the record in view."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from guildboard.core.base.doc import Line, Span, unstyled
from guildboard.core.base.text import count, fold, places_of
from guildboard.tui.inputs import HintClicked
from guildboard.tui.spans import SpanStyles, WrappedLine, text_between, wrapped
from guildboard.tui.widgets.row_list import LineWidget, distance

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


class DetailView(TextView):
    def __init__(self, span_styles: SpanStyles) -> None:
        super().__init__(span_styles, id="detail")
        self.bordered = self
        self.search = ""
        self.landings = 0
        self._subject: str | None = None
        self._title: Sequence[Span] = ()
        self._plain_lines: Sequence[Line] = ()
        self._returning_to: int | None = None
        self._landing = ""
        """A line of the record, to keep at the top until the user scrolls."""
        self._next_landing: tuple[str, str] | None = None

    def show_record(self, subject: str | None, title: Sequence[Span], lines: Sequence[Line]) -> None:
        """Another subject starts at its top, with no search."""
        if subject != self._subject:
            self.search = ""
            self.go_to(0)
        if self._returning_to is not None:
            self.go_to(self._returning_to)
        if self._next_landing:
            self._landing, self.search = self._next_landing
        self._next_landing = self._returning_to = None
        self._subject, self._title, self._plain_lines = subject, title, lines
        self._show_matches()
        self._land()

    def land_on(self, line: str, word: str) -> None:
        """The next record that is shown starts at the entry with this line, and with the word marked."""
        self._next_landing = line, word
        self.landings += 1

    def on_resize(self) -> None:
        self._land()

    def go_to(self, top: int) -> None:
        self._landing = ""
        super().go_to(top)

    def _land(self) -> None:
        if not (self._landing and self.size.width):
            return
        holding = [n for n, line in enumerate(self.lines) if self._landing in unstyled(line.spans)]
        number = holding[-1] if holding else 0
        above = range(number, max(-1, number - 4), -1)
        entry = next((n for n in above if self.lines[n].starts_entry), number)
        super().go_to(sum(1 for _ in wrapped(self.lines[:entry], self.size.width)))

    def return_to(self, top: int) -> None:
        """Where the next record that is shown should be scrolled to."""
        self._returning_to = top

    def find(self, text: str) -> None:
        before, self.search = self.search, text
        self._show_matches()
        if text and text != before:
            self.go_to(next(self._stops(), self.top))

    def jump(self, direction: str) -> None:
        """To the next or previous match, or entry if nothing is searched for."""
        stops = list(self._stops())
        if direction == "down":
            self.go_to(next((stop for stop in stops if stop > self.top), self.top))
        else:
            self.go_to(next((stop for stop in reversed(stops) if stop < self._top), 0))

    def on_click(self, event: events.Click) -> None:
        if not self._selection:
            self.post_message(HintClicked("open"))

    def _stops(self) -> Iterator[int]:
        for number, row in enumerate(wrapped(self.lines, self.size.width)):
            matches = any(role == "chosen" for _, role in row.spans)
            if matches if self.search else row.joint == "\n" and self.lines[row.source].starts_entry:
                yield number

    def _show_matches(self) -> None:
        lines, title = self._plain_lines, list(self._title)
        if self.search:
            lines = [line._replace(spans=tuple(_marked(line.spans, fold(self.search)))) for line in lines]
            found = sum(role == "chosen" for line in lines for _, role in line.spans)
            title += [(" · ", "faint"), (f"{count(found, 'hit')} /{self.search}", "accent")]
        self.border_title = self.span_styles.content(title)
        self.show(lines)


def _marked(spans: Sequence[Span], word: str) -> Iterator[Span]:
    """A hit may lie across spans, as when a word of it is bold."""
    whole = unstyled(spans)
    ends = list(accumulate(len(text) for text, _ in spans))

    def between(start: int, end: int) -> Iterator[Span]:
        while start < end:
            number = bisect_right(ends, start)
            yield whole[start : min(end, ends[number])], spans[number][1]
            start = ends[number]

    at = 0
    for start, end in places_of([word], whole):
        yield from between(at, start)
        yield whole[max(at, start) : end], "chosen"
        at = end
    yield from between(at, len(whole))
