"""Wiring: the first frame, then a desk that takes the keys in the order they were typed."""

import asyncio
import gc
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING

from textual import events
from textual.app import App
from textual.message import Message

from guildboard.core.store.root import Root
from guildboard.core.text import literal
from guildboard.core.times import Clock, utc_now
from guildboard.core.user.settings import Settings
from guildboard.tui.keys import Keymap
from guildboard.tui.look import Look
from guildboard.tui.shell import Shell
from guildboard.tui.widgets.pieces import Pieces
from guildboard.tui.widgets.rows import Rows

if TYPE_CHECKING:
    from guildboard.tui.desk import Desk


@dataclass(frozen=True)
class Launch:
    root: Root | None
    """None for the overview of all roots."""
    actor: str | None
    settings: Settings = field(default_factory=Settings)
    theme: str | None = None
    read_only: bool = False
    paused: bool = False
    poll: bool = False
    clock: Clock = utc_now


class Changed(Message):
    """Another thread has something new to show."""

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Changed)


class GuildboardApp(App[None], inherit_bindings=False):
    CSS_PATH = "app.tcss"
    TITLE = "guildboard"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, launch: Launch) -> None:
        """Raises `GuildboardError` for a theme or a key binding that cannot be used."""
        super().__init__()
        self.launch, self.keymap = launch, Keymap(launch.settings.keys)
        self.look = Look(launch.theme or launch.settings.theme, monochrome=self.no_color)
        self.shell = Shell(self.look)
        self.desk: Desk | None = None
        self.last_opened: str | None = None
        """The root that the overview returns to."""
        self.animation_level = "none"
        self._wear_look()

    def get_default_screen(self) -> Shell:
        return self.shell

    def on_mount(self) -> None:
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            with suppress(
                AttributeError, NotImplementedError, RuntimeError
            ):  # not on Windows, nor off the main thread
                asyncio.get_running_loop().add_signal_handler(getattr(signal, name), self.exit)

    def on_ready(self) -> None:
        # Records and their models are imported only now, behind the first frame.
        import_module("guildboard.tui.workbench.workbench")
        gc.freeze()
        gc.enable()  # before the reader starts, which pauses the collector for itself
        self.sit_at(self.launch.root)
        self.set_interval(1, lambda: self.desk.tick() if self.desk else None)

    def on_unmount(self) -> None:
        if self.desk:
            self.desk.close()

    def sit_at(self, root: Root | None) -> None:
        """Show one root's workbench, or the overview."""
        if self.desk:
            self.desk.close()
            gc.unfreeze()  # or a large root would stay in memory after it is left
        if root is None:
            from guildboard.tui.overview import Overview

            self.desk = Overview(self)
        else:
            from guildboard.tui.workbench.workbench import Workbench

            self.desk = Workbench(self, root)
        self.desk.absorb()

    def wear(self, theme: str) -> None:
        self.look.use(theme)
        self._wear_look()
        for widget in self.shell.query("*"):
            widget.refresh()

    def announce(self, text: str) -> None:
        """Ring, or raise a desktop notification, as the settings say."""
        if self.launch.settings.notify == "bell":
            self.bell()
        elif self.launch.settings.notify == "terminal" and self._driver:
            self._driver.write(f"\x1b]9;guildboard: {literal(text)}\x07")

    @property
    def changed(self) -> Callable[[], None]:
        """Safe to call from any thread."""

        def post() -> None:
            with suppress(RuntimeError):  # the loop has closed
                self.post_message(Changed())

        return post

    def on_changed(self) -> None:
        if self.desk:
            self.desk.absorb()

    async def on_event(self, event: events.Event) -> None:
        """Keys are taken one by one, so that those typed ahead reach the dialog that is opening."""
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self._typing_caught_up()
            if isinstance(event, events.Key) and await self._take_key(event):
                return
        await super().on_event(event)

    async def on_pieces_pressed(self, message: Pieces.Pressed) -> None:
        if self.shell.dialogs:
            await self._take_key(events.Key(message.target, None))
        elif self.desk:
            await self.desk.run(message.target)

    async def on_rows_pointed(self, message: Rows.Pointed) -> None:
        if self.desk and not self.shell.dialogs:
            await self.desk.point(self.shell.panes.index(message.rows), message.index, message.clicks)

    async def on_click(self, event: events.Click) -> None:
        if (
            event.widget is self.shell.detail
            and self.desk
            and not (self.shell.dialogs or self.shell.in_detail)
        ):
            await self.desk.run("detail")

    async def _take_key(self, event: events.Key) -> bool:
        self.shell.flash("")
        if event.key == "ctrl+c":
            self.exit()
        elif self.shell.dialogs:
            if self.focused is None:  # a click beside the dialog took it away
                self.shell.dialogs[-1].opened()
            return await self.shell.dialogs[-1].take_key(event)
        elif self.desk and (command := self.keymap.command(event.key, event.character)):
            await self.desk.run(command)
        return True

    async def _typing_caught_up(self) -> None:
        done = asyncio.Event()
        if self.focused and self.focused.call_later(done.set):
            with suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), 2)

    def _wear_look(self) -> None:
        theme = self.look.textual_theme()
        self.register_theme(theme)
        self.theme = theme.name
