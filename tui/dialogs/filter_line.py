"""The line in which a filter is typed. The list follows each key."""

from collections.abc import Callable, Sequence

from textual import events
from textual.app import ComposeResult

from guildboard.core.errors import UsageError
from guildboard.tui.dialogs.dialog import Dialog
from guildboard.tui.look import Look
from guildboard.tui.widgets.editor import Editor
from guildboard.tui.widgets.pieces import Piece, Pieces, hint


class FilterLine(Dialog):
    def __init__(
        self, look: Look, query: str, apply: Callable[[str], None], move: Callable[[str], None]
    ) -> None:
        """`apply` raises `UsageError` for a bad term, and the last good filter stays."""
        super().__init__(look, "")
        self.add_class("-inline")
        self._apply, self._move, self._applied = apply, move, query
        self._text = Editor(query, "words, state:pending, -from:ada, since:2d, is:new", one_line=True)

    def compose(self) -> ComposeResult:
        slash = Pieces(self.look)
        slash.show(lambda width: [Piece([(" / ", "heading")])])
        yield slash
        yield self._text

    def hints(self) -> Sequence[Piece]:
        return [hint("enter", "keep", "enter"), hint("esc", "clear", "escape"), hint("↑ ↓", "move")]

    def opened(self) -> None:
        self.screen.set_focus(self._text)

    def on_text_area_changed(self) -> None:
        if self in self.shell.dialogs:
            self._try(self._text.value)

    async def take_key(self, event: events.Key) -> bool:
        if event.key in ("up", "down"):
            self._try(self._text.value)
            self._move(event.key)
        elif event.key not in ("enter", "escape"):
            return False
        elif self._try(self._text.value if event.key == "enter" else ""):
            await self.shell.close(self)
        return True

    def _try(self, query: str) -> bool:
        try:
            if query != self._applied:
                self._apply(query)
        except UsageError as error:
            self.shell.flash(str(error), "warn")
            return False
        self._applied = query
        self.shell.flash("")
        return True
