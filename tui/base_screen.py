"""What every screen has: a header, the envelope bar, a footer, dialogs, and commands taken in order."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from inspect import isawaitable

from textual import actions, events
from textual.app import ComposeResult
from textual.containers import Container
from textual.errors import NoWidget
from textual.geometry import Offset
from textual.screen import Screen
from textual.widget import Widget

from guildboard.core.base import collector
from guildboard.core.base.errors import GuildboardError
from guildboard.core.base.text import headline
from guildboard.tui.dialogs.help import HelpDialog
from guildboard.tui.dialogs.stack import DialogStack, Flash
from guildboard.tui.inputs import Changed, HintClicked, Input, RowClicked
from guildboard.tui.internals.painting import compose_whole_frames, paint_now
from guildboard.tui.internals.widgets import take_mouse_first
from guildboard.tui.keys import Keymap
from guildboard.tui.launch import Shared, check_settings
from guildboard.tui.outside import Announcer, copy_text
from guildboard.tui.widgets.envelope_bar import EnvelopeBar
from guildboard.tui.widgets.row_list import RowList
from guildboard.tui.widgets.segment_bar import BarItem, SegmentBar, hint, spread
from guildboard.tui.widgets.text_view import TextView

_UNMOUNTING_SECONDS = 0.2
"""Textual's tasks let go of a screen a moment after it is popped."""


class BaseScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    above_body: Sequence[Widget] = ()
    in_body: Sequence[Widget] = ()
    above_bar: Sequence[Widget] = ()

    def __init__(self, shared: Shared) -> None:
        super().__init__()
        compose_whole_frames(self)
        take_mouse_first(self, self._take_mouse)
        self.shared = shared
        self.session = shared.launch.session
        self.span_styles = shared.span_styles
        self.header = SegmentBar(shared.span_styles, "surface", id="header")
        self.body = Container(id="body")
        self.bar = EnvelopeBar(shared.span_styles)
        self._flash = Flash(shared.span_styles, id="flash")
        self._footer = SegmentBar(shared.span_styles, id="footer")
        self.dialogs = DialogStack(shared, self.body, self._flash, self.redraw)
        self.header.show(lambda width: [BarItem([(" guildboard", "heading")])])
        self.announcer = Announcer(self, self.session)
        self._started = False
        self._leaving = False

    def compose(self) -> ComposeResult:
        yield from (self.header, *self.above_body)
        with self.body:
            yield from self.in_body
        yield from (self.dialogs.dropped, self._flash, *self.above_bar, self.bar, self._footer)

    def start(self) -> None:
        """Begin to read. This comes after the first frame, so it may import what is slow."""

    def stop(self) -> None:
        """End what `start` began."""

    def apply_update(self) -> None:
        """Take whatever the reading thread has found."""

    def show_state(self) -> None:
        """Hand the state down to the widgets. Each draws again only if what it shows has changed."""

    def hints(self, width: int) -> Sequence[BarItem]:
        return ()

    def command_targets(self) -> Sequence[object]:
        """Where a command's action is looked for, in order."""
        return [self]

    def in_use(self) -> Widget | None:
        """The list or the text that the keys move in, while no dialog is open."""
        return None

    def caret(self) -> Offset | None:
        """Where the terminal's own cursor goes, for screen readers and input methods."""
        dialogs = [each for each in self.dialogs.open if each.is_attached]
        widget = dialogs[-1].in_use if dialogs else self.in_use()
        if widget is None or not widget.region:
            return None
        return getattr(widget, "caret", widget.content_region.offset)

    def hint(self, command: str, label: str) -> BarItem:
        return hint(self.shared.keymap.key(command), label, command)

    def target_of(self, command: str) -> object:
        name = self.shared.keymap.bindings[command].action.partition("(")[0]
        return next((node for node in self.command_targets() if hasattr(node, f"action_{name}")), None)

    def post_change(self) -> None:
        """Safe to call from any thread."""
        with suppress(RuntimeError):  # the loop has closed
            self.post_message(Changed())

    def on_changed(self, message: Changed) -> None:
        message.stop()
        self.tick()

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles &= self._started  # a new screen's widgets have only just got theirs
        self.tick()

    def on_text_view_selected(self, message: TextView.Selected) -> None:
        self.copy(message.text, headline(message.text, 60))

    def on_unmount(self) -> None:
        if self._started:
            self._started = False
            self.stop()

    def copy(self, text: str, what: str) -> None:
        copy_text(self.app, text)
        self.dialogs.flash(f"copied {what}", "good")

    def tick(self) -> None:
        if self._started:
            self._take_up_settings()
            self.apply_update()
            for dialog in self.dialogs.open:
                dialog.tick()
            self.redraw()

    def redraw(self) -> None:
        if not (self._started and self.is_current):
            return
        self.show_state()
        hints = self.dialogs.open[-1].hints() if self.dialogs.open else None
        self._footer.show(self.hints if hints is None else partial(spread, hints, []))
        paint_now(self)

    async def take_keys(self) -> None:
        """Until the user leaves this screen."""
        self.start()
        self._started = True
        self.set_interval(1, self.tick)
        self.tick()
        await self.run()

    async def run(self) -> None:
        collector.long_run()
        while not self._leaving:
            item = await self.shared.inputs.next()
            self.dialogs.clear()
            command = self._command_for(item)
            if command and self.target_of(command) is not None:
                await self.run_command(command)
            elif isinstance(item, events.Key) and (own := self.active_bindings.get(item.key)):
                await self.attempt(partial(self.app.run_action, own.binding.action, own.node))
            self.redraw()

    async def visit(self, screen: "BaseScreen") -> None:
        """Show another screen until the user leaves it."""
        await self.shared.before_pause()
        await self.app.push_screen(screen)
        await screen.take_keys()
        await self.app.pop_screen()
        self.set_timer(_UNMOUNTING_SECONDS, collector.release_rows)

    async def run_command(self, command: str) -> None:
        _, name, arguments = actions.parse(self.shared.keymap.bindings[command].action)
        method = getattr(self.target_of(command), f"action_{name}")

        async def run() -> None:
            if isawaitable(result := method(*arguments)):
                await result

        await self.attempt(run, acting=self.shared.keymap.acts(command))

    async def attempt(self, command: Callable[[], Awaitable[object]], *, acting: bool = False) -> None:
        """A command refuses by raising, and the user is told why. No error of a command ends the app."""
        try:
            await command()
        except GuildboardError as error:
            if acting:
                await self.dialogs.tell("Nothing was done", str(error))
            else:
                self.dialogs.flash(str(error), "warn")
                await self.dialogs.surprise()
        except Exception as error:
            self.shared.faults.append(error)
            await self.dialogs.tell("That command failed", f"{error!r}\nWhat you typed in a form is kept.")

    async def action_help(self) -> None:
        from guildboard.tui.dialogs.picker import FilterLine  # the first frame has no use for an editor

        keys = HelpDialog(self.shared, self.keys_here(), [*filter(self.offers, self.shared.keymap.bindings)])
        async with self.dialogs.showing(keys):
            while await self.dialogs.answer(keys):
                line = FilterLine(self.span_styles, "", "words", keys.find, keys.take_command)
                await self.dialogs.ask(line)

    def keys_here(self) -> Mapping[str, str]:
        """The commands that help starts with, each with what it does here if that is not the usual."""
        return {}

    def offers(self, command: str) -> bool:
        """Whether help lists it."""
        return self.target_of(command) is not None

    async def action_suspend(self) -> None:
        await self.shared.before_pause()
        self.app.action_suspend_process()

    def action_redraw(self) -> None:
        self.shared.redraw_all()

    async def action_quit(self) -> None:
        self._leaving = True

    def clicked(self, click: RowClicked) -> None:
        click.select()

    def _take_up_settings(self) -> None:
        before = self.session.settings
        if self.session.take_up_settings(check_settings):
            now = self.session.settings
            self.shared.keymap.take_over(Keymap(now.keys, now.commands))
            if now.theme and now.theme != before.theme:
                self.shared.set_theme(now.theme)

    def _take_mouse(self, event: events.MouseEvent) -> bool:
        if not isinstance(event, events.Click | events.MouseScrollUp | events.MouseScrollDown):
            return False
        with suppress(NoWidget):
            widget, _ = self.get_widget_at(int(event.x), int(event.y))
            if isinstance(widget, RowList | SegmentBar):
                if item := widget.meaning_of(event, event.offset - widget.content_region.offset):
                    item.time = event.time
                    self.shared.inputs.put(item)
                return True
        return False

    def _command_for(self, item: Input) -> str | None:
        """A paste is only ever text, and there is no field here."""
        if isinstance(item, events.Key):
            return self.shared.keymap.command(item)
        if isinstance(item, HintClicked):
            return item.target if item.target in self.shared.keymap.bindings else None
        if isinstance(item, RowClicked) and item.widget.is_attached:
            self.clicked(item)
            return "open" if item.opens else None
        return None
