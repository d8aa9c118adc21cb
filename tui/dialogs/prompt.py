"""Asking for one line of text."""

from collections.abc import Callable, Sequence

from textual import events
from textual.app import ComposeResult

from guildboard.tui.dialogs.dialog import Dialog, T
from guildboard.tui.span_styles import SpanStyles
from guildboard.tui.widgets.editor import Editor
from guildboard.tui.widgets.segment_bar import BarItem, hint


class LineDialog(Dialog[T]):
    """One in which a single line is typed."""

    def __init__(self, span_styles: SpanStyles, title: str, text: str = "", hint: str = "") -> None:
        super().__init__(span_styles, title)
        self._text = Editor(text, hint, one_line=True)

    @property
    def editor(self) -> Editor:
        return self._text


class Prompt(LineDialog[T]):
    def __init__(self, span_styles: SpanStyles, title: str, text: str, accept: Callable[[str], T]) -> None:
        """`accept` gives the answer. If it raises `GuildboardError`, the prompt stays open."""
        super().__init__(span_styles, title, text)
        self._accept = accept

    def compose(self) -> ComposeResult:
        yield self._text

    def hints(self) -> Sequence[BarItem]:
        return [hint("enter", "save", "enter"), *super().hints()]

    async def take_key(self, event: events.Key) -> None:
        if event.key == "enter":
            self.finish(self._accept(self._text.value.strip()))
        else:
            await super().take_key(event)
