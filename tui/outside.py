"""What lies outside the workbench: the programs that take the terminal, the clipboard, and the bell."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import oslex
from textual.app import App, SuspendNotSupported
from textual.widget import Widget

from guildboard.core.base.errors import GuildboardError
from guildboard.core.base.programs import command_line
from guildboard.core.base.text import count, headline, literal
from guildboard.core.git.runner import Repository
from guildboard.core.session import Session
from guildboard.core.views.needs import Need
from guildboard.core.views.news import worth_telling
from guildboard.tui.internals.driver import write_to_terminal

_ONE_BURST = timedelta(seconds=5)
_AT_ONCE_SECONDS = 1.0
_UNREAD_SECONDS = 0.5
_GOTO_EDITORS = ("code", "codium", "cursor")
_LINE_AFTER_PATH = (*_GOTO_EDITORS, "subl", "zed", "hx")


class Announcer:
    """Tells the user of what has entered Needs me, once for a burst."""

    def __init__(self, screen: Widget, session: Session) -> None:
        self._screen = screen
        self._session = session
        self._told_at: datetime | None = None

    def tell(self, new: Sequence[Need]) -> None:
        notify, now = self._session.settings.notify, self._session.clock()
        told = worth_telling(new, notify)
        if not told or (self._told_at and abs(now - self._told_at) < _ONE_BURST):
            return
        self._told_at = now
        if notify == "terminal":
            said = f"{count(len(told), 'new item')}: {literal(headline(told[0].title, 80))}"
            write_to_terminal(self._screen.app, f"\x1b]9;guildboard: {said}\x07")
        if notify != "terminal" or os.environ.get("TMUX") or os.environ.get("STY"):  # those swallow OSC 9
            self._screen.app.bell()


def copy_text(app: App[Any], text: str) -> None:
    """By OSC 52, which some terminals lack, and on the user's own machine by the system's clipboard too."""
    app.copy_to_clipboard(text)
    if not (os.environ.get("SSH_CONNECTION") or os.environ.get("SSH_TTY")):
        threading.Thread(target=_copy_here, args=[text], name="clipboard", daemon=True).start()


def _copy_here(text: str) -> None:
    """In a process of its own, since the programs that pyperclip starts would write on our screen."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", "pyperclip", "--copy"]
    with suppress(OSError):
        data = text.encode(errors="replace")
        subprocess.run(command, input=data, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def page(app: App[Any], repository: Repository, patch: str) -> None:
    """In the user's own git pager. The repository's config is not asked, since agents can write it."""
    scopes = (("--global", "pager.diff"), ("--global", "core.pager"), ("--system", "core.pager"))
    settings = (repository.ask("config", scope, "--includes", key).text for scope, key in scopes)
    named = [os.environ.get("GIT_PAGER"), *settings, os.environ.get("PAGER")]
    pager = next((each for each in named if each and each not in ("true", "false", "cat")), "less")
    colours = {"+": 32, "-": 31, "@": 36, "d": 1}
    lines = (f"\x1b[{colours.get(line[0], 0)}m{line}\x1b[m\n" for line in patch.split("\n") if line)
    with tempfile.TemporaryFile() as text:
        text.write("".join(lines).encode(errors="backslashreplace"))
        text.seek(0)
        command, environment = ["sh", "-c", pager], {"LESS": "R", **os.environ}
        status = hand_terminal_to(app, "The pager", command, holding=True, stdin=text, env=environment)
    if status in (126, 127):
        raise GuildboardError(f"The pager could not be started: {pager}")


def edit_text(app: App[Any], text: str) -> str:
    """Raises `GuildboardError` if the editor gave nothing back."""
    with tempfile.TemporaryDirectory(prefix="guildboard-") as folder:
        path = Path(folder, "text.md")
        path.write_text(f"{text}\n" if text else "", encoding="utf-8", errors="replace")
        edit_file(app, path)
        return path.read_text(encoding="utf-8-sig", errors="replace").removesuffix("\n")


def edit_file(app: App[Any], path: Path, line: int | None = None) -> None:
    try:
        command = _command(str(path), line)
        before, started = _fingerprint(path), time.monotonic()
    except (OSError, ValueError) as error:
        raise GuildboardError(f"The editor could not be started: {error}") from None
    if status := hand_terminal_to(app, "The editor", command):
        ending = "was interrupted" if status in (-signal.SIGINT, 128 + signal.SIGINT) else "failed"
        raise GuildboardError(f"The editor {ending}.")
    if time.monotonic() - started < _AT_ONCE_SECONDS and _fingerprint(path) == before:
        example = f"EDITOR='{os.path.basename(command[0])} --wait'"
        raise GuildboardError(f"The editor returned at once. If it opens a window, make it wait: {example}.")


def _command(path: str, line: int | None) -> list[str]:
    editor = oslex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "") or ["vi"]
    if line is None:
        return command_line(editor, [path])
    name = Path(editor[0]).stem
    flags = ["--goto"] if name in _GOTO_EDITORS else []
    place = [*flags, f"{path}:{line}"] if name in _LINE_AFTER_PATH else [f"+{line}", path]
    return command_line(editor, place)


def _fingerprint(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def hand_terminal_to(app: App[Any], name: str, command: list[str], holding: bool = False, **how: Any) -> int:
    """Run a program in our place, and return its status. Raises `GuildboardError` if it cannot start.

    ctrl+c is meant for that program alone. `holding` leaves its output in view if it fails or ends at once.
    """
    result: int | Exception
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        with app.suspend():
            try:
                started = time.monotonic()
                result = subprocess.call(command, **how)
                if holding and (result > 0 or time.monotonic() - started < _UNREAD_SECONDS):
                    subprocess.call(["sh", "-c", "printf 'Press enter to go back. '; read -r line"])
            except (OSError, ValueError) as error:  # an exception would keep the screen from coming back
                result = error
    except SuspendNotSupported as error:
        result = error
    finally:
        signal.signal(signal.SIGINT, previous)
    if isinstance(result, Exception):
        raise GuildboardError(f"{name} could not be started: {result}")
    return result
