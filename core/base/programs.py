"""Finding, running and ending programs, and putting off the signals that would end us."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from guildboard.core.base.errors import StoppedError
from guildboard.core.base.text import Json, without_colours

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
UNATTENDED = {"GPG_TTY": "", "GIT_TERMINAL_PROMPT": "0"}
"""gpg's prompt opens the terminal by its name, and would share the keyboard with the workbench."""
_DYING_SECONDS = 1
Stop = Callable[[], bool]
"""Says whether work that is under way should be given up."""


def command_line(program: Sequence[str], arguments: Sequence[str] = ()) -> list[str]:
    """With the program looked up, since Windows finds `gate.cmd` no other way. Raises `ValueError`."""
    first, *rest = map(os.path.expanduser, program)
    found = shutil.which(first)
    first = os.path.abspath(found) if found else first
    is_a_batch_file = first.lower().endswith((".cmd", ".bat"))
    if is_a_batch_file and re.search(r'["%!^&|<>\r\n]', " ".join(arguments)):
        raise ValueError(f"cmd.exe would obey a part of the text; name the program that {first} starts")
    return [first, *rest, *arguments]


def start_unattended(
    command: Sequence[str], folder: Path | str, environment: Mapping[str, str], stdin: int, output: Any
) -> "subprocess.Popen[Any]":
    """In a session of its own, with its errors among its output."""
    how: Json = {"cwd": folder, "env": {**environment, **UNATTENDED}, "start_new_session": True}
    return subprocess.Popen(command, stdin=stdin, stdout=output, stderr=subprocess.STDOUT, **how)


def start_our_own(*arguments: str, **how: Any) -> "subprocess.Popen[Any]":
    """Python, on pipes. With -P it imports nothing from the working directory, which may be an agent's."""
    pipes: Json = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([sys.executable, "-P", *arguments], **pipes | how)


def run_unattended(
    command: Sequence[str],
    folder: Path | str,
    environment: Mapping[str, str],
    stop: Stop = lambda: False,
    given: str = "",
    most_bytes: int = 4000,
) -> tuple[int, str]:
    """Run a program with no terminal, and return its status and the end of its output.

    It outlives us, so that a kill never leaves it half done. Raises `StoppedError` once `stop` says so.
    """
    with tempfile.TemporaryFile() as output:  # gate 0.4 cuts short what it prints into a pipe
        process = start_unattended(command, folder, environment, subprocess.PIPE, output)
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin as pipe:
            pipe.write(os.fsencode(given))
        try:
            while process.poll() is None:
                if stop():
                    raise StoppedError("it was stopped")
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.02)
        except BaseException:  # ctrl+c too, which does not reach its session
            end(process)
            raise
        output.seek(max(0, output.tell() - most_bytes))
        return process.returncode, without_colours(output.read().decode(errors="replace")).strip()


def end(process: "subprocess.Popen[bytes]") -> None:
    """With whatever it started. It must lead a session of its own."""
    end_session(process.pid, lambda: process.poll() is not None)


def end_session(pid: int, has_ended: Callable[[], bool]) -> None:
    if not hasattr(os, "killpg"):  # Windows has no sessions
        import psutil

        with suppress(psutil.Error):
            for each in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
                with suppress(psutil.Error):
                    each.kill()
        return
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, number)
        deadline = time.monotonic() + _DYING_SECONDS
        while not has_ended() and time.monotonic() < deadline:
            time.sleep(0.01)


def end_all_with(name: str, value: str) -> None:
    """Kill each process that has inherited this variable, which finds those that left their session."""
    import psutil

    for each in psutil.process_iter():
        with suppress(psutil.Error):
            if each.environ().get(name) == value:
                each.kill()


@contextmanager
def uninterrupted(instead: Callable[[], None] | None = None) -> Iterator[None]:
    """Put off ctrl+c, SIGTERM and SIGHUP until the write is over, or call `instead` for each."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    previous = {
        number: signal.signal(number, lambda n, _: instead() if instead else caught.append(n))
        for number in _STOP_SIGNALS
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])
