"""Picking one or several words, by arrows, first letters or the mouse."""

from collections.abc import Mapping, Sequence

from textual import events

from guildboard.core.base.doc import Span
from guildboard.core.base.text import headline
from guildboard.tui.cells import clipped
from guildboard.tui.inputs import Input, RowClicked, typed_text
from guildboard.tui.span_styles import SpanStyles
from guildboard.tui.widgets.segment_bar import BarItem, SegmentBar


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
