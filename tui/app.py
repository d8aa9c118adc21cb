"""Wiring: the terminal, the first screen, the order of keys, and how the app ends."""

import asyncio
import os
import signal
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from rich.console import COLOR_SYSTEMS
from textual import events
from textual.app import App, ScreenStackError

from guildboard.core.base.errors import GuildboardError
from guildboard.core.store.root import Root
from guildboard.themes import fitting_theme
from guildboard.tui.base_screen import BaseScreen
from guildboard.tui.inputs import BackgroundReported, HintClicked, InputQueue, typed_text
from guildboard.tui.internals.driver import DRIVER, ask_for_background
from guildboard.tui.internals.painting import paint_only_changes
from guildboard.tui.keys import Keymap
from guildboard.tui.launch import Launch, Shared
from guildboard.tui.painter import Painter
from guildboard.tui.spans import SpanStyles
from guildboard.tui.workbench.screen import WorkbenchScreen

if TYPE_CHECKING:
    from guildboard.core.live.outbox import Outbox

_CTRL_C_PATIENCE_SECONDS = 0.3


class GuildboardApp(App[None], inherit_bindings=False):
    CSS_PATH = "app.tcss"
    TITLE = "guildboard"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, launch: Launch) -> None:
        """Raises `GuildboardError` for a theme or a key binding that cannot be used."""
        monochrome = bool(os.environ.get("NO_COLOR"))
        if not monochrome:
            os.environ.pop("NO_COLOR", None)  # Textual takes an empty one for set
        super().__init__(driver_class=DRIVER, ansi_color=monochrome or None)
        self.painter = Painter(COLOR_SYSTEMS[self.console.color_system or "truecolor"])
        paint_only_changes(self, self.painter, lambda: cast(BaseScreen, self.screen).caret())
        launch.session.remembers = True
        settings = launch.session.settings
        self._outbox: Outbox | None = None
        self._chosen_theme = launch.theme or settings.theme
        self._light_terminal = False
        self.shared = Shared(
            launch=launch,
            keymap=Keymap(settings.keys, settings.commands),
            span_styles=SpanStyles(self._fitting_theme(), monochrome=monochrome),
            inputs=InputQueue(self._take_global_key, launch.session.clock),
            outbox=self._the_outbox,
            set_theme=self.set_theme,
            redraw_all=self.redraw_all,
            before_pause=self._write_waiting,
        )
        self.animation_level = "none"
        self._register_span_theme()
        self.stylesheet.set_variables(self.get_css_variables())
        self._is_drawn = False
        self._first_screen = _first_screen(self.shared)

    def get_default_screen(self) -> BaseScreen:
        return self._first_screen

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()
        with suppress(RuntimeError, ValueError, AttributeError):  # off the main thread, or on Windows
            for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
                loop.add_signal_handler(number, self._interrupt)
            if not self.is_headless:  # not through the loop, which would replay one that an editor got
                signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(self._interrupt))

    def on_resize(self) -> None:
        """A terminal moves or drops text as it is resized, even if it ends at the size that it had."""
        self.redraw_all()

    def redraw_all(self) -> None:
        self.painter.forget()
        self.refresh()

    def get_css_variables(self) -> dict[str, str]:
        """Textual first asks for those of its own theme, which is never shown."""
        return super().get_css_variables() if hasattr(self, "shared") else {}

    def refresh_css(self, animate: bool = True) -> None:
        """The first theme is in the stylesheet already, which Textual would parse a second time."""
        if self._is_drawn:
            super().refresh_css(animate)

    def on_ready(self) -> None:
        self._is_drawn = True
        if self._chosen_theme in ("", "terminal") and not self.no_color:
            ask_for_background(self)
        self.run_worker(self._run_screens(), name="keys")

    def on_unmount(self) -> None:
        if self._outbox:
            self._outbox.close()

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste):
            await super().on_event(event)
            return
        self.shared.inputs.put(event)
        if isinstance(event, events.Key) and event.key == "ctrl+c":  # even if it has to wait behind a write
            self._hurry()
            self.set_timer(_CTRL_C_PATIENCE_SECONDS, self._leave)

    def on_hint_clicked(self, message: HintClicked) -> None:
        self.shared.inputs.put(message)

    def on_background_reported(self, message: BackgroundReported) -> None:
        self._light_terminal = message.light
        if self._fitting_theme() != self.shared.span_styles.name:
            with suppress(GuildboardError):  # the user's own file of that name is broken
                self.set_theme(self._chosen_theme)

    def on_wide_symbols_reported(self) -> None:
        self.painter.narrow_symbols = True
        self.redraw_all()

    def set_theme(self, name: str) -> None:
        self.shared.span_styles.use(self._fitting_theme(name))
        self._chosen_theme = name
        self._register_span_theme()
        for widget in self.screen.query("*"):
            widget.refresh()
        self._tell_screen()

    def finish(self) -> list[str]:
        """After the terminal is restored: make the writes that wait. Returns what the user must be told."""
        told = [each.text for each in self._outbox.close()] if self._outbox else []
        crashed = self.return_code not in (0, None)
        if crashed and (rescued := self.shared.drafts.after_a_crash()):
            told.append(rescued)
        return told

    async def _run_screens(self) -> None:
        await self._first_screen.take_keys()
        self.exit()

    async def _take_global_key(self, event: events.Key) -> bool:
        if event.key == "ctrl+c":
            self._leave()
            return True
        command = None if typed_text(event) else self.shared.keymap.command(event)
        if command in ("redraw", "suspend"):
            await cast(BaseScreen, self.screen).run_command(command)
        return command in ("redraw", "suspend")

    async def _write_waiting(self) -> None:
        if self._outbox:
            await asyncio.shield(asyncio.wrap_future(self._outbox.leave()))

    def _the_outbox(self) -> "Outbox":
        from guildboard.core.live.outbox import Outbox

        self._outbox = self._outbox or Outbox(self.shared.launch.session, self._tell_screen)
        return self._outbox

    def _tell_screen(self) -> None:
        with suppress(ScreenStackError):  # the app has ended
            cast(BaseScreen, self.screen).post_change()

    def _hurry(self) -> None:
        if self._outbox and self._outbox.leaving:
            self._outbox.hurry()

    def _interrupt(self) -> None:
        self._hurry()
        self._leave()

    def _leave(self) -> None:
        """What waits is written as the app unmounts, when the terminal is already the user's again."""
        self.shared.inputs.close()
        self.exit()

    def _fitting_theme(self, name: str | None = None) -> str:
        sixteen = self.console.color_system in ("standard", "windows")
        chosen = self._chosen_theme if name is None else name
        return fitting_theme(chosen, sixteen_colours=sixteen, light=self._light_terminal)

    def _register_span_theme(self) -> None:
        theme = self.shared.span_styles.textual_theme()
        self.register_theme(theme)
        self.theme = theme.name


def _first_screen(shared: Shared) -> BaseScreen:
    root = shared.launch.root
    if isinstance(root, Root):
        return WorkbenchScreen(shared, root)
    if root is None:
        from guildboard.tui.screens.overview import OverviewScreen

        return OverviewScreen(shared)
    from guildboard.tui.screens.welcome import WelcomeScreen

    return WelcomeScreen(shared, root)
