"""The line in which a filter or a search is typed. What it applies to follows each key."""

from collections.abc import Callable, Sequence

from textual import events

from guildboard.tui.dialogs.prompt import LineDialog
from guildboard.tui.span_styles import SpanStyles
from guildboard.tui.widgets.segment_bar import BarItem, hint


class FilterLine(LineDialog[str]):
    def __init__(
        self,
        span_styles: SpanStyles,
        query: str,
        example: str,
        apply: Callable[[str], None],
        move: Callable[[str], None],
    ) -> None:
        """`apply` raises `UsageError` for a bad term, and the last good filter stays."""
        super().__init__(span_styles, "", query, example)
        self.inline("/")
        self._apply = apply
        self._move = move
        self._applied = query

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
