"""Asking for one line of text."""

from collections.abc import Callable, Sequence

from textual import events

from guildboard.tui.cells import width_of
from guildboard.tui.dialogs.dialog import Dialog, T
from guildboard.tui.span_styles import SpanStyles
from guildboard.tui.widgets.editor import Editor
from guildboard.tui.widgets.segment_bar import BarItem, SegmentBar, hint

_MOVES = {
    **dict.fromkeys(("down", "tab", "ctrl+n"), "down"),
    **dict.fromkeys(("up", "shift+tab", "ctrl+p"), "up"),
    "pagedown": "page_down",
    "pageup": "page_up",
}


_Use = Callable[[str], None]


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
