"""A line of short things to read or click: the header, the pane strip, the bar, the footer, choices."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from textual import events
from textual.geometry import Offset, Size
from textual.strip import Strip
from textual.widget import Widget

from guildboard.core.base.doc import Span
from guildboard.core.base.text import headline
from guildboard.tui.inputs import HintClicked, Input, RowClicked, typed_text
from guildboard.tui.spans import SpanStyles, clipped, width_of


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


class Chips(SegmentBar, can_focus=True):
    def __init__(
        self, span_styles: SpanStyles, words: Sequence[str], value: str, notes: Mapping[str, str], many: bool
    ) -> None:
        super().__init__(span_styles, "surface")
        self._words, self._notes, self._many = list(words), notes, many
        self.value = value

    @property
    def value(self) -> str:
        return ",".join(self._chosen)

    @value.setter
    def value(self, value: str) -> None:
        self._chosen = [word for word in value.split(",") if word in self._words]
        self._cursor = self._words.index(self._chosen[0]) if self._chosen else 0
        self._typed = ""
        self.show(self._items)

    def take_key(self, event: events.Key) -> None:
        words = self._words
        if not words:
            return
        if event.key in ("left", "right"):
            first_pick = not (self._many or self._chosen) and event.key == "right"
            self._typed = ""
            self._point(self._cursor if first_pick else self._cursor + (1 if event.key == "right" else -1))
        elif event.key in ("space", "comma"):
            self._typed = ""
            self._toggle(words[self._cursor])
        elif event.key in ("backspace", "delete"):
            self._typed = ""
            self._chosen = self._chosen[:-1]
        elif text := typed_text(event):
            self._seek(text.lower())
        else:
            return
        self.show(self._items)

    def click_on(self, target: str) -> Input:
        def pick() -> None:
            self._cursor = self._words.index(target)
            self._toggle(target)
            self.show(self._items)

        return RowClicked(self, pick)

    def watch_has_focus(self, _has_focus: bool) -> None:
        self._typed = ""
        self.show(self._items)

    def _seek(self, character: str) -> None:
        """More letters narrow the match; the same letter again goes to the next."""
        size = len(self._words)
        fresh = not (self._many or self._chosen)
        for typed, skip in ((self._typed + character, 0), (character, 0 if fresh else 1)):
            order = ((self._cursor + skip + n) % size for n in range(size))
            found = next((n for n in order if self._words[n].lower().startswith(typed)), None)
            if found is not None:
                self._typed = typed
                self._point(found)
                return

    def _point(self, index: int) -> None:
        self._cursor = index % len(self._words)
        if not self._many:
            self._chosen = [self._words[self._cursor]]

    def _toggle(self, word: str) -> None:
        others = [each for each in self._chosen if each != word and self._many]
        self._chosen = others if word in self._chosen else [*others, word]

    def _items(self, width: int) -> list[BarItem]:
        marks = ("□", "■") if self._many else ("○", "●")
        items = []
        for n, word in enumerate(self._words):
            chosen, pointed = word in self._chosen, self.has_focus and n == self._cursor
            text = f"{marks[chosen]} {word}"
            spans: list[Span] = [(text, "chosen" if pointed else "title" if chosen else "faint")]
            if word in self._notes:
                spans.append((f" {headline(self._notes[word])}", "faint"))
            items.append(BarItem([*clipped(spans, width - 2), ("  ", "")], word))
        return items or [BarItem([("nothing to choose from", "faint")])]
