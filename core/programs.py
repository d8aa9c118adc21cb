"""Finding and ending the programs that the user names."""

import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

_DYING_SECONDS = 1


def command_line(program: Sequence[str], arguments: Sequence[str] = ()) -> list[str]:
    """With the program looked up, since Windows finds `gate.cmd` no other way. Raises `ValueError`."""
    first, *rest = map(os.path.expanduser, program)
    found = shutil.which(first)
    first = os.path.abspath(found) if found else first
    if first.lower().endswith((".cmd", ".bat")) and any(
        re.search(r'["%!^&|<>\r\n]', each) for each in arguments
    ):
        raise ValueError(f"cmd.exe would obey a part of the text; name the program that {first} starts")
    return [first, *rest, *arguments]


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
