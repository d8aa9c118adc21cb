"""Text to read, kept current while it is open."""

from collections.abc import Awaitable, Callable, Mapping, Sequence

from textual import events
from textual.app import ComposeResult

from guildboard.core.spans import Line
from guildboard.tui.dialogs.dialog import Dialog
from guildboard.tui.keys import Keymap
from guildboard.tui.look import Look
from guildboard.tui.widgets.pieces import Piece, hint
from guildboard.tui.widgets.prose import Prose

Extras = Mapping[str, tuple[str, Callable[[], Awaitable[None]]]]
"""Commands that work while the sheet is open, each with its label."""


class Sheet(Dialog):
    def __init__(
        self,
        look: Look,
        keymap: Keymap,
        title: str,
        lines: Callable[[], Sequence[Line]],
        extras: Extras | None = None,
        opener: str | None = None,
    ) -> None:
        super().__init__(look, title)
        self._keymap, self._lines, self._extras, self._opener = keymap, lines, extras or {}, opener
        self._text = Prose(look, "surface", id="sheet")
        self._text.frame = self
        self.tick()

    def compose(self) -> ComposeResult:
        yield self._text

    def hints(self) -> Sequence[Piece]:
        key = self._keymap.key
        extras = (hint(key(name), label, key(name)) for name, (label, _) in self._extras.items())
        return [*super().hints(), hint(f"{key('down')} {key('up')}", "scroll"), *extras]

    def tick(self) -> None:
        self._text.show(self._lines())

    async def take_key(self, event: events.Key) -> bool:
        command = self._keymap.command(event.key, event.character) or ""
        if event.key == "escape" or command in ("open", "leave", "quit", self._opener):
            await self.shell.close(self)
        elif command in self._extras:
            await self._extras[command][1]()
        else:
            self._text.move(command)
        return True
