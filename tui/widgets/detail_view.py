"""The one record in view, with a search in it and jumps between its entries."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from textual import events

from guildboard.core.base.doc import Line, Span, unstyled
from guildboard.core.base.text import count, fold, places_of
from guildboard.tui.cells import wrapped
from guildboard.tui.inputs import HintClicked
from guildboard.tui.span_styles import SpanStyles
from guildboard.tui.widgets.text_view import TextView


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
        self.search = text
        self._show_matches()
        if text:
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
