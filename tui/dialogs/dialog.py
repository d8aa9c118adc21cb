"""A box over the panes. It is no screen of its own, so the envelope bar and the footer stay in sight."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widget import Widget

from guildboard.core.base.doc import Line
from guildboard.tui.spans import SpanStyles
from guildboard.tui.widgets.row_list import MOVEMENTS, RowList
from guildboard.tui.widgets.segment_bar import BarItem, hint
from guildboard.tui.widgets.text_view import TextView

if TYPE_CHECKING:
    from guildboard.tui.launch import Shared
    from guildboard.tui.widgets.editor import Editor

T = TypeVar("T")


class Dialog(VerticalGroup, Generic[T]):
    """Takes every key until it has an answer. A `GuildboardError` from a key is shown, and it stays open."""

    DEFAULT_CSS = """
    Dialog {
        layer: dialogs;
        width: 96;
        max-width: 100%;
        max-height: 100%;
        padding: 0 1;
        background: $surface;
        border: round $primary;
        border-subtitle-color: $text-muted;
    }
    Dialog TextView, Dialog Chips { height: auto; }
    Dialog #text, Dialog VerticalScroll { height: auto; max-height: 100%; }
    Dialog VerticalScroll { scrollbar-size-vertical: 1; }
    Dialog .label { height: 1; }
    Dialog.-inline { layer: default; layout: horizontal; width: 100%; height: 1; padding: 0; border: none; }
    Dialog.-inline SegmentBar { max-width: 50%; height: 1; }
    """

    covers_panes = False

    def __init__(self, span_styles: SpanStyles, title: str) -> None:
        super().__init__()
        self.span_styles = span_styles
        self.border_title = span_styles.content([(title, "heading")])
        self.answered = False
        self.refused = False
        """Set by a key that it did not accept, where the dialog itself says why."""
        self.answer: T | None = None
        """None if the user backed out."""
        self.parts: list[Widget] = []

    def compose(self) -> ComposeResult:
        yield from self.parts

    @property
    def editor(self) -> "Editor | None":
        """Where typed and pasted text goes."""
        return None

    @property
    def in_use(self) -> Widget:
        """The part that has the terminal's cursor: the field being typed in, or else the list."""
        return self.screen.focused or next(reversed(self.query(RowList)), self)

    def finish(self, answer: T | None) -> None:
        self.answered = True
        self.answer = answer

    def hints(self) -> Sequence[BarItem]:
        """For the footer. A hint's target is the key that a click on it stands for."""
        return [hint("esc", "close", "escape")]

    def take_focus(self) -> None:
        self.screen.set_focus(self.editor)

    def tick(self) -> None:
        """Time passed, or something was read."""

    def text_changed(self) -> None:
        """Also after a click."""

    async def take_key(self, event: events.Key) -> None:
        if event.key == "escape":
            self.finish(None)
        elif self.editor:
            await self.editor.take_key(event)
            self.text_changed()

    def take_paste(self, text: str) -> None:
        if self.editor:
            self.editor.take_paste(text)
            self.text_changed()


class ReadingDialog(Dialog[T]):
    """One that is read and not typed in, so its keys are the workbench's commands."""

    closers: tuple[str, ...] = ("leave", "quit")

    def __init__(self, shared: "Shared", title: str) -> None:
        super().__init__(shared.span_styles, title)
        self.keymap = shared.keymap

    def hints_for(self, labels: Mapping[str, str]) -> list[BarItem]:
        """By command. Two that go together are separated by a space."""
        return [
            hint(" ".join(map(self.keymap.key, names.split())), label, None if " " in names else names)
            for names, label in labels.items()
        ]

    async def take_key(self, event: events.Key) -> None:
        command = self.keymap.command(event) or event.key  # a click on a hint sends its command
        if self.take_command(command):
            self.text_changed()
        elif event.key == "escape" or command in self.closers:
            self.finish(None)

    def take_command(self, command: str) -> bool:
        """False for one that means nothing here."""
        raise NotImplementedError


class TextDialog(ReadingDialog[str]):
    def __init__(
        self,
        shared: "Shared",
        title: str,
        lines: Callable[[], Sequence[Line]],
        offers: Mapping[str, str] = {},
        opener: str | None = None,
        *,
        follows: bool = False,
    ) -> None:
        """Its answer is one of `offers`: commands, each with its label. The `opener` closes it too.

        One that `follows` stays at its end as the text grows, until the user scrolls up.
        """
        super().__init__(shared, title)
        self.closers += ("open", opener or "open")
        self._lines, self._offers, self._follows = lines, offers, follows
        self._text = TextView(shared.span_styles, "surface", id="text")
        self._text.bordered = self
        self.parts = [self._text]
        self.tick()

    def hints(self) -> Sequence[BarItem]:
        return [*super().hints(), *self.hints_for({"down up": "scroll", **self._offers})]

    def tick(self) -> None:
        self._text.show(self._lines())
        if self._follows:
            self._text.go_to(sys.maxsize // 2)

    def take_command(self, command: str) -> bool:
        if command in self._offers:
            self.finish(command)
        elif command in MOVEMENTS:
            self._follows &= command in ("down", "page_down", "bottom")
            self._text.action_move(command)
        return command in (*self._offers, *MOVEMENTS)
