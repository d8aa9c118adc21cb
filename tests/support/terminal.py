"""The real process on a pseudo-terminal, with an emulator that shows what a person would see."""

import os
import sys
import termios

import pyte

from scripts.terminal import Terminal
from tests.support.emulator import Emulator
from tests.support.guild import wait_for


class EmulatedTerminal(Terminal):
    def __init__(self, command, size=(160, 48), **options):
        super().__init__(command, size, **options)
        self.screen = Emulator(*size)
        self.screen.write_process_input = lambda answer: os.write(self.master, answer.encode())
        self.on_output = pyte.ByteStream(self.screen).feed

    @property
    def display(self):
        return self.screen.text

    def until(self, condition):
        try:
            wait_for(lambda: self.read(0.01) or condition(), patience=40)
        except AssertionError:
            raise AssertionError(f"it never happened; the screen was:\n{self.display}") from None

    def shows(self, text):
        self.until(lambda: text in self.display)


def workbench(guild, *, start=("-m", "guildboard"), **options):
    """Once it has read the root."""
    terminal = EmulatedTerminal([sys.executable, *start, "--root", guild.path, "--actor", "ada"], **options)
    terminal.until(lambda: "lock: " in terminal.display and "loading" not in terminal.display)
    return terminal


def restored(terminal):
    return b"\x1b[?1049l" in terminal.output and termios.tcgetattr(terminal.slave) == terminal.settings


def pasted(text):
    return b"\x1b[200~" + (text.encode() if isinstance(text, str) else text) + b"\x1b[201~"
