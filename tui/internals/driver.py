"""The terminal: Textual's driver with our reading of its input, and the sequences that we send it."""

import os
import re
import select
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from textual import events, messages
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.message import Message

from guildboard.core.base.text import literal
from guildboard.tui.inputs import BackgroundReported, WideSymbolsReported
from guildboard.tui.painter import ASK_FOR_WIDTH, Painter, symbols_are_wide
from guildboard.tui.terminal_input import ASK_FOR_BACKGROUND, InputDecoder, Token, is_light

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
        self._asked_for_width = False
        self.painter: Painter = cast(Any, app).painter

    def start_application_mode(self) -> None:
        self.painter.forget()
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.write(_SAVE_TITLE)
        if not self._asked_for_width:  # the first frame does not wait for the answer
            self._asked_for_width = True
            self.write(ASK_FOR_WIDTH)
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
            yield BackgroundReported(light)
        elif (wide := symbols_are_wide(text)) is not None:
            yield from [WideSymbolsReported()] if wide else []
        elif _SYNCHRONIZED_OUTPUT.fullmatch(text):
            yield messages.TerminalSupportsSynchronizedOutput()
        else:
            with suppress(ValueError, OverflowError):
                keys = self._parser._sequence_to_key_events(text)
                yield from (key for key in keys if key.key != "<ignore>")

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


def ask_for_background(app: App[Any]) -> None:
    """The answer, if any, comes as a `BackgroundReported`. Textual's own driver would take it for keys."""
    if isinstance(app._driver, TerminalDriver):
        app._driver.write(ASK_FOR_BACKGROUND)


def write_to_terminal(app: App[Any], sequence: str) -> None:
    if app._driver:
        app._driver.write(sequence)


def set_terminal_title(app: App[Any], title: str) -> None:
    driver = app._driver
    if isinstance(driver, TerminalDriver) and driver.title != title:
        driver.title = title
        driver.write(f"\x1b]2;{literal(title)}\x07")
