"""All that reaches below Textual's public surface. Its test fails when Textual changes underneath."""

import os
import re
import select
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, cast

from rich.color import ColorSystem
from rich.console import Console, RenderableType
from textual import events, messages
from textual._compositor import ChopsUpdate, Compositor, CompositorUpdate, LayoutUpdate
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.geometry import Region
from textual.message import Message
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from guildboard.core.text import literal
from guildboard.tui.inputs import GroundReported
from guildboard.tui.painter import Painter
from guildboard.tui.terminal_input import ASK_FOR_GROUND, InputDecoder, Token, is_light

if sys.platform == "win32":  # which keeps Textual's own driver
    from textual.driver import Driver as LinuxDriver
else:
    import termios
    import tty

    from textual.drivers.linux_driver import LinuxDriver

# Textual asks for every key as an escape code, and an input method's text with it. We ask only that
# chords be told apart, each with its key on the Latin layout.
_KITTY_REQUESTED = "\x1b[>25u"
_KITTY_WANTED = "\x1b[>5u"
_MOST_UNSENT = 30
_SAVE_TITLE = "\x1b[22;0t"
_RESTORE_TITLE = "\x1b[23;0t"
_SYNCHRONIZED_OUTPUT = re.compile(r"\x1b\[\?2026;[1-9]\$y")


class _Output:
    """A closed terminal must not kill the thread that writes to it, or its queue fills and blocks."""

    def __init__(self) -> None:
        self._unsent: list[str] = []

    def write(self, text: str) -> None:
        """Each system call gives up the GIL, and a busy thread is slow to give it back."""
        self._unsent.append(text)
        if len(self._unsent) >= _MOST_UNSENT:
            self.flush()

    def flush(self) -> None:
        data = memoryview("".join(self._unsent).encode(errors="replace"))
        self._unsent.clear()
        with suppress(OSError):
            while data:
                try:
                    data = data[os.write(self.fileno(), data) :]
                except BlockingIOError:
                    select.select([], [self.fileno()], [])

    def fileno(self) -> int:
        assert sys.__stdout__
        return sys.__stdout__.fileno()


class TerminalDriver(LinuxDriver):
    """Textual's driver, with our own reading of the input."""

    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self._file = cast(Any, _Output())
        self._parser = XTermParser()
        self._wake_reader, self._wake_writer = os.pipe()
        self.title = ""
        self.painter = Painter(app.console._color_system or ColorSystem.TRUECOLOR)

    def start_application_mode(self) -> None:
        self.painter.forget()
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.write(_SAVE_TITLE)
        self.title = ""

    def stop_application_mode(self) -> None:
        self.write(_RESTORE_TITLE)
        super().stop_application_mode()

    @property
    def _running(self) -> bool:
        return self._writer_thread is not None and self._writer_thread.is_alive()

    def write(self, data: str) -> None:
        if self._running:
            super().write(_KITTY_WANTED if data == _KITTY_REQUESTED else data)

    def close(self) -> None:
        if self._running:
            super().close()

    def disable_input(self) -> None:
        if self._key_thread is not None and self._key_thread.is_alive():
            os.write(self._wake_writer, b".")
        super().disable_input()

    def run_input_thread(self) -> None:
        decoder = InputDecoder()
        while True:
            ready, _, _ = select.select([self.fileno, self._wake_reader], [], [], decoder.patience)
            if self._wake_reader in ready:
                os.read(self._wake_reader, 64)
                return
            try:
                data = os.read(self.fileno, 1 << 16) if ready else None
            except OSError:
                data = b""
            if data == b"":  # the terminal was closed
                self._loop.call_soon_threadsafe(self._app.exit)
                return
            for token in decoder.feed(data) if data else decoder.flush():
                for message in self._messages(token):
                    self.process_message(message)

    def _messages(self, token: Token) -> Iterator[Message]:
        text = token.text
        if token.form == "paste":
            yield events.Paste(text)
        elif token.form == "chord":
            yield events.Key(text, " " if text in ("space", "shift+space") else None)
        elif mouse := self._parser.parse_mouse_code(text):
            yield mouse
        elif (light := is_light(text)) is not None:
            yield GroundReported(light)
        elif _SYNCHRONIZED_OUTPUT.fullmatch(text):
            yield messages.TerminalSupportsSynchronizedOutput()
        else:
            with suppress(ValueError, OverflowError):
                yield from (
                    key for key in self._parser._sequence_to_key_events(text) if key.key != "<ignore>"
                )

    def _sigtstp_application(self, *_: Any) -> None:
        self._loop.call_soon_threadsafe(super()._sigtstp_application)

    def _sigcont_application(self, *_: Any) -> None:
        if self._auto_restart:
            self._loop.call_soon_threadsafe(self._continue)

    def _continue(self) -> None:
        """After SIGSTOP our threads are still there. A second reader would split the input with the first."""
        if not self._running:
            self.resume_application_mode()
        else:
            with suppress(termios.error):
                modes = termios.tcgetattr(self.fileno)
                modes[tty.LFLAG] = self._patch_lflag(modes[tty.LFLAG])
                modes[tty.IFLAG] = self._patch_iflag(modes[tty.IFLAG])
                termios.tcsetattr(self.fileno, termios.TCSANOW, modes)
            self.write("\x1b[?1049h\x1b[?25l")
            self._enable_bracketed_paste()
            self._enable_mouse_support()
            self._disable_line_wrap()
            self.painter.forget()
        self._app.call_later(self._app.refresh, layout=True)

    def resume_application_mode(self) -> None:
        # What was typed or pasted meanwhile came without paste markers, and was not meant for us.
        with suppress(termios.error, OSError):
            if os.tcgetpgrp(self.fileno) == os.getpgrp():
                termios.tcflush(self.fileno, termios.TCIFLUSH)
        super().resume_application_mode()


DRIVER = None if sys.platform == "win32" else TerminalDriver


class _WideSafeCompositor(Compositor):
    """Textual cuts a line at the edges of the widgets behind it too, which blanks a wide character there."""

    _renders: Sequence[tuple[Region, Region, list[Strip]]] = ()

    _changed: Sequence[Region] = ()

    def render_partial_update(self) -> ChopsUpdate | None:
        self._changed = list(self._dirty_regions)
        try:
            return super().render_partial_update()
        finally:
            self._changed = ()

    def _get_renders(self, crop: Region | None = None) -> Sequence[tuple[Region, Region, list[Strip]]]:
        """Textual would also draw every widget that lies between two changed ones."""
        visible = self.visible_widgets
        if self._changed:
            self._visible_widgets = {
                widget: place
                for widget, place in visible.items()
                if any(map(place[0].overlaps, self._changed))
            }
        try:
            self._renders = list(super()._get_renders(crop))
        finally:
            self._visible_widgets = visible
        return self._renders

    def _render_chops(
        self, crop: Region, is_rendered_line: Callable[[int], bool]
    ) -> Sequence[Mapping[int, Strip]]:
        chops = cast(list[dict[int, Strip]], super()._render_chops(crop, is_rendered_line))
        for region, clip, strips in reversed(self._renders):
            area = region.intersection(clip)
            left, right = area.column_span
            for y, strip in zip(area.line_range, strips, strict=False):
                inner = [cut for cut in chops[y] if left < cut < right]
                if inner and is_rendered_line(y) and self._is_in_front(area, y):
                    chops[y].update({left: strip, **dict.fromkeys(inner, Strip([], 0))})
        self._renders = ()
        return chops

    def _is_in_front(self, area: Region, y: int) -> bool:
        there = (
            shown for _, shown, _ in self.layers_visible[y] if shown.x < area.right and area.x < shown.right
        )
        return next(there, None) == area


class _SparingUpdate(CompositorUpdate):
    def __init__(self, painter: Painter, update: LayoutUpdate | ChopsUpdate) -> None:
        self._painter = painter
        self._update = update

    def render_segments(self, console: Console) -> str:
        if isinstance(self._update, LayoutUpdate):  # the whole screen, as after a resize
            self._painter.forget()
        return self._painter.paint(self._pieces())

    def _pieces(self) -> Iterator[tuple[int, int, Strip]]:
        update = self._update
        if isinstance(update, LayoutUpdate):
            for y, strips in enumerate(update.strips, update.region.y):
                yield update.region.x, y, Strip.join(strips)
            return
        for y, left, right in update.spans:
            for end, (x, strip) in zip(update.chop_ends[y], update.chops[y].items(), strict=False):
                if strip and x < right and end > left:
                    yield x, y, strip if end <= right else strip.crop(0, right - x)


def paint_only_changes(app: App[Any]) -> None:
    """Textual sends every line of a widget that has changed, with all the style codes of each word."""
    display = app._display

    def display_sparingly(screen: Screen[Any], renderable: RenderableType | None) -> None:
        if isinstance(app._driver, TerminalDriver) and isinstance(renderable, LayoutUpdate | ChopsUpdate):
            renderable = cast(RenderableType, _SparingUpdate(app._driver.painter, renderable))
        display(screen, renderable)

    app._display = display_sparingly  # type: ignore[method-assign]


def ask_for_ground(app: App[Any]) -> None:
    """A terminal that answers does so with a `GroundReported`. Textual's own driver would type the answer."""
    if isinstance(app._driver, TerminalDriver):
        app._driver.write(ASK_FOR_GROUND)


def keep_wide_characters(screen: Screen[Any]) -> None:
    screen._compositor = _WideSafeCompositor()


def take_mouse_first(screen: Screen[Any], take: Callable[[events.MouseEvent], bool]) -> None:
    """A widget hears of a click several messages later, by when a key may have overtaken it."""
    forward = screen._forward_event

    def forward_unless_taken(event: events.Event) -> None:
        if not (isinstance(event, events.MouseEvent) and take(event)):
            forward(event)

    screen._forward_event = forward_unless_taken  # type: ignore[method-assign]


def write_to_terminal(app: App[Any], sequence: str) -> None:
    if app._driver:
        app._driver.write(sequence)


def set_terminal_title(app: App[Any], title: str) -> None:
    driver = app._driver
    if isinstance(driver, TerminalDriver) and driver.title != title:
        driver.title = title
        driver.write(f"\x1b]2;{literal(title)}\x07")


def stop_watching_theme(widget: Widget) -> None:
    """A removed `TextArea` would stay alive through its watcher on the app."""
    watchers = getattr(widget.app, "__watchers", {}).get("theme", [])
    watchers[:] = [(node, callback) for node, callback in watchers if node is not widget]


def has_component_styles(widget: Widget) -> bool:
    """False for a widget that is being removed, and that Textual may yet ask to draw itself."""
    return bool(widget._component_styles)


def paint_now(screen: Screen[Any]) -> None:
    """Textual would wait for its next frame, which is most of the time from a key to its effect."""
    for widget in screen.walk_children(Widget):
        if widget._repaint_required and widget.display:
            widget._repaint_required = widget._layout_required  # a typed letter need not wait for the layout
            screen._dirty_widgets.add(widget)
    if screen._dirty_widgets and not screen._layout_required:
        screen._on_timer_update()
