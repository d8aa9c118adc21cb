"""Asking for one line of text."""

from collections.abc import Callable, Sequence

from textual import events
from textual.app import ComposeResult

from guildboard.core.errors import GuildboardError
from guildboard.tui.dialogs.dialog import Dialog
from guildboard.tui.look import Look
from guildboard.tui.widgets.editor import Editor
from guildboard.tui.widgets.pieces import Piece, hint


class Prompt(Dialog):
    def __init__(self, look: Look, title: str, text: str, accept: Callable[[str], str]) -> None:
        """`accept` returns what it did. If it raises `GuildboardError`, the prompt stays open."""
        super().__init__(look, title)
        self._text, self._accept = Editor(text, one_line=True), accept

    def compose(self) -> ComposeResult:
        yield self._text

    def hints(self) -> Sequence[Piece]:
        return [hint("enter", "save", "enter"), *super().hints()]

    def opened(self) -> None:
        self.screen.set_focus(self._text)

    async def take_key(self, event: events.Key) -> bool:
        if event.key != "enter":
            return await super().take_key(event)
        shell = self.shell
        try:
            done = self._accept(self._text.value.strip())
        except GuildboardError as error:
            shell.flash(str(error), "bad")
        else:
            await shell.close(self)
            shell.flash(done, "good")
        return True
