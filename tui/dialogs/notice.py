"""A refusal. It takes every key, since the user may already be typing the answer to a form."""

from collections.abc import Callable, Sequence

from textual import events
from textual.app import ComposeResult

from guildboard.core.base.doc import Doc
from guildboard.tui.dialogs.dialog import Dialog
from guildboard.tui.inputs import Input
from guildboard.tui.span_styles import SpanStyles
from guildboard.tui.widgets.segment_bar import BarItem, hint
from guildboard.tui.widgets.text_view import TextView


class Notice(Dialog[bool]):
    """Its answer is true for enter."""

    def __init__(
        self, span_styles: SpanStyles, title: str, text: str, ignored: Callable[[Input], None]
    ) -> None:
        super().__init__(span_styles, title)
        self._ignored = ignored
        doc = Doc()
        doc.prose(text, "warn")
        self._text = TextView(span_styles, "surface")
        self._text.show(doc.lines)

    def compose(self) -> ComposeResult:
        yield self._text

    def hints(self) -> Sequence[BarItem]:
        return [hint("enter esc", "close; other keys do nothing", "escape")]

    async def take_key(self, event: events.Key) -> None:
        if event.key in ("enter", "escape"):
            self.finish(event.key == "enter")
        else:
            self._ignored(event)

    def take_paste(self, text: str) -> None:
        self._ignored(events.Paste(text))
