"""What the workbench and the overview share: a desk turns commands into what the shell shows."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from guildboard.core.errors import GuildboardError
from guildboard.core.spans import Line
from guildboard.tui import sheets
from guildboard.tui.dialogs.sheet import Extras, Sheet
from guildboard.tui.widgets.pieces import Piece, hint

if TYPE_CHECKING:
    from guildboard.tui.app import GuildboardApp

Command = Callable[[], Awaitable[None] | None]


class Desk:
    def __init__(self, app: "GuildboardApp") -> None:
        self.app, self.shell, self.look, self.keymap = app, app.shell, app.look, app.keymap
        self.launch, self.clock, self.window = app.launch, app.launch.clock, app.launch.settings.stale_window
        self.shell.pane, self.shell.in_detail, self.shell.zoomed = 0, False, False
        self.commands: dict[str, Command] = {
            "help": partial(self.sheet, "Help", lambda: sheets.help_lines(self.keymap), opener="help"),
            "quit": app.exit,
            "zoom": self._zoom,
            "detail": self._into_detail,
            "detail_down": lambda: self._scroll_detail("page_down"),
            "detail_up": lambda: self._scroll_detail("page_up"),
        }

    def absorb(self) -> None:
        """Show whatever the reading thread has found."""
        raise NotImplementedError

    def tick(self) -> None:
        """A second passed."""
        raise NotImplementedError

    def paint(self) -> None:
        """Show the result of a command."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def focus(self, number: int) -> None:
        self.shell.pane, self.shell.in_detail = number, False

    async def point(self, pane: int, index: int | None, clicks: int) -> None:
        self.focus(pane)
        if index is not None:
            self.shell.panes[pane].place.cursor = index
        await self.run("open" if clicks > 1 else "")

    async def run(self, command: str) -> None:
        shell = self.shell
        if not (shell.detail if shell.in_detail else shell.panes[shell.pane]).move(command):
            await self.attempt(self.commands.get(command, lambda: None))
        if self.app.desk is self:
            self.paint()

    async def attempt(self, command: Command) -> None:
        """A command refuses by raising, and the user is told why."""
        try:
            if pending := command():
                await pending
        except GuildboardError as error:
            self.shell.flash(str(error), "warn")

    async def sheet(
        self,
        title: str,
        lines: Callable[[], Sequence[Line]],
        extras: Extras | None = None,
        opener: str | None = None,
    ) -> None:
        await self.shell.open(Sheet(self.look, self.keymap, title, lines, extras, opener))

    def hint(self, command: str, label: str) -> Piece:
        return hint(self.keymap.key(command), label, command)

    def _zoom(self) -> None:
        self.shell.zoomed = not self.shell.zoomed

    def _into_detail(self) -> None:
        self.shell.in_detail = True

    def _scroll_detail(self, command: str) -> None:
        self.shell.detail.move(command)
