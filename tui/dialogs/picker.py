"""Dialogs in which one line is typed: a prompt, a filter, and a list to choose from that the line narrows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic

from textual import events

from guildboard.core.base.doc import Line, Span
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import fold
from guildboard.tui.dialogs.dialog import Dialog, T
from guildboard.tui.spans import SpanStyles, fit, width_of
from guildboard.tui.widgets.editor import Editor
from guildboard.tui.widgets.row_list import RowList
from guildboard.tui.widgets.segment_bar import BarItem, SegmentBar, hint

_WIDEST_LABEL = 34
_MOVES = {
    **dict.fromkeys(("down", "tab", "ctrl+n"), "down"),
    **dict.fromkeys(("up", "shift+tab", "ctrl+p"), "up"),
    "pagedown": "page_down",
    "pageup": "page_up",
}

_Use = Callable[[str], object]


class LineDialog(Dialog[T]):
    """One in which a single line is typed."""

    def __init__(self, span_styles: SpanStyles, title: str, text: str = "", hint: str = "") -> None:
        super().__init__(span_styles, title)
        self._text = Editor(text, hint, one_line=True)
        self.parts = [self._text]

    def inline(self, label: str) -> None:
        """One line above the bar, which covers nothing."""
        self.add_class("-inline")
        bar = SegmentBar(self.span_styles)
        bar.styles.width = width_of([(label, "")]) + 2
        bar.show(lambda width: [BarItem([(f" {label} ", "heading")])])
        self.parts.insert(0, bar)

    @property
    def editor(self) -> Editor:
        return self._text

    async def take_key(self, event: events.Key) -> None:
        if event.key in _MOVES:
            self.move(_MOVES[event.key])
        elif event.key == "enter":
            self.submit()
        else:
            await super().take_key(event)

    def move(self, movement: str) -> None:
        """In the list that the line narrows."""

    def submit(self) -> None:
        raise NotImplementedError


class Prompt(LineDialog[T]):
    def __init__(self, span_styles: SpanStyles, title: str, text: str, accept: Callable[[str], T]) -> None:
        """`accept` gives the answer. If it raises `GuildboardError`, the prompt stays open."""
        super().__init__(span_styles, title, text)
        self._accept = accept

    def hints(self) -> Sequence[BarItem]:
        return [hint("enter", "save", "enter"), *super().hints()]

    def submit(self) -> None:
        self.finish(self._accept(self._text.value.strip()))


class FilterLine(LineDialog[str]):
    def __init__(self, styles: SpanStyles, query: str, example: str, apply: _Use, move: _Use) -> None:
        """`apply` raises `UsageError` for a bad term, and the last good filter stays."""
        apply(query)  # it replaces an earlier search, and a pane that has no filter refuses here
        super().__init__(styles, "", query, example)
        self.inline("/")
        self._apply, self._move, self._applied = apply, move, query

    def hints(self) -> Sequence[BarItem]:
        return [hint("enter", "keep", "enter"), hint("esc", "clear", "escape"), hint("↑ ↓", "move")]

    def text_changed(self) -> None:
        self._use(self._text.value)

    async def take_key(self, event: events.Key) -> None:
        if event.key in ("up", "down"):
            self._move(event.key)
        elif event.key in ("enter", "escape"):
            self._use(self._text.value if event.key == "enter" else "")
            self.finish(self._applied)
        else:
            await super().take_key(event)

    def _use(self, query: str) -> None:
        if query != self._applied:
            self._apply(query)
            self._applied = query


@dataclass(frozen=True)
class Option(Generic[T]):
    label: str
    value: T
    note: str = ""
    key: str = ""
    refusal: str | None = None
    """Why it cannot be chosen."""
    rare: bool = False
    """It is listed only once the user types."""


Options = Sequence[Option[T]] | Callable[[str], Sequence[Option[T]]]
"""A function gives those for the text that is typed."""


def matching(options: Iterable[Option[T]], text: str) -> list[Option[T]]:
    """Those with every word in their label come before those that need their note too."""
    words = fold(text).split()
    listed = (each for each in options if words or not each.rare)
    found = [each for each in listed if all(word in fold(f"{each.label} {each.note}") for word in words)]
    return sorted(found, key=lambda each: not all(word in fold(each.label) for word in words))


class Picker(LineDialog[T]):
    DEFAULT_CSS = "Picker > Editor { margin-bottom: 1; }"

    def __init__(
        self, styles: SpanStyles, title: str, options: Options[T], prompt: str = "", preselected: bool = True
    ) -> None:
        """Unless the first option is `preselected`, enter chooses nothing until the user types or moves."""
        super().__init__(styles, title, hint=prompt or "type to narrow")
        self._source = options if callable(options) else partial(matching, options)
        self._options: Sequence[Option[T]] = ()
        self._asked: str | None = None
        self._rows = RowList(styles, "surface")
        self._rows.aim = self._aim
        self.parts.append(self._rows)
        self._rows.opening_clicks = 1  # the second of a double click would submit the form that this opens
        self.text_changed()
        self._rows.active = preselected
        self._rows.styles.height = max(2, min(len(self._options), 16))

    def hints(self) -> Sequence[BarItem]:
        return [hint("enter", "choose", "enter"), hint("↑ ↓", "move"), *super().hints()]

    def move(self, movement: str) -> None:
        self._rows.action_move(movement if self._rows.active else "top")
        self._rows.active = True

    def submit(self) -> None:
        if not (self._options and self._rows.active):
            raise RefusedError("nothing is chosen")
        option = self._options[self._rows.cursor.index]
        if option.refusal:
            raise RefusedError(f"{option.label}: {option.refusal}")
        self.finish(option.value)

    def _aim(self, index: int) -> Callable[[], None]:
        option = self._options[index]

        def select() -> None:
            self._rows.active = option in self._options
            self._rows.point(self._options.index(option) if self._rows.active else 0)

        return select

    def text_changed(self) -> None:
        if self._text.value == self._asked:
            return
        self._asked = self._text.value
        self._options = self._source(self._asked)
        widest = max((width_of([(each.label, "")]) for each in self._options[:200]), default=0)
        self._column = min(_WIDEST_LABEL, widest)
        self._rows.cursor.index = 0
        self._rows.active = True
        self._rows.show_rows(len(self._options), self._draw, [Line((("Nothing matches.", "faint"),))])

    def _draw(self, index: int, width: int) -> list[Span]:
        option = self._options[index]
        key = f" {option.key}" if option.key else ""
        note = f"✗ {option.refusal}" if option.refusal else option.note
        label = fit(option.label, min(self._column, width * 2 // 3) if note else width - len(key) - 2)
        note = fit(note, width - width_of([(label + key, "")]) - 2)
        return [(f"{label}  ", "faint" if option.refusal else ""), (note, "faint"), (key, "heading")]
