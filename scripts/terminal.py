"""A real process on a pseudo-terminal, for the benchmark, the package check and tests."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Self

_ESCAPE = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[a-zA-Z]")


def _take_the_terminal() -> None:
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Terminal:
    def __init__(
        self,
        command: Sequence[object],
        size: tuple[int, int] = (160, 48),
        env: Mapping[str, str] | None = None,
        cwd: object = None,
    ) -> None:
        self.master, self.slave = pty.openpty()
        self.resize(*size)
        self.settings = termios.tcgetattr(self.slave)
        self.output = b""
        """Everything since the last `send` or `forget`."""
        self.on_output: Callable[[bytes], None] | None = None
        environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", **(env or {})}
        for name in ("COLUMNS", "LINES"):
            environment.pop(name, None)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.slave)
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            list(map(str, command)),
            env=environment,
            cwd=cwd,
            start_new_session=True,
            preexec_fn=_take_the_terminal,
            **streams,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        for descriptor in (self.master, self.slave):
            with suppress(OSError):
                os.close(descriptor)

    @property
    def text(self) -> str:
        return _ESCAPE.sub(b"", self.output).decode(errors="replace")

    def resize(self, columns: int, rows: int) -> None:
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        if hasattr(self, "process"):
            self.process.send_signal(signal.SIGWINCH)

    def hang_up(self) -> None:
        """As when the window is closed."""
        os.close(self.master)
        self.master = -1
        self.process.send_signal(signal.SIGHUP)

    def forget(self) -> None:
        self.read(0)
        self.output = b""
        self.started = time.perf_counter()

    def send(self, keys: str | bytes) -> None:
        self.forget()
        data = keys.encode() if isinstance(keys, str) else keys
        for start in range(0, len(data), 1024):  # the app may be drawing, and a pty holds little
            os.write(self.master, data[start : start + 1024])
            self.read(0)

    def read(self, seconds: float) -> None:
        """Whatever arrives within `seconds`."""
        deadline = time.perf_counter() + seconds
        while select.select([self.master], [], [], max(0, deadline - time.perf_counter()))[0]:
            data = os.read(self.master, 1 << 16)
            self.output += data
            if self.on_output:
                self.on_output(data)

    def expect(self, pattern: str, patience: float = 60) -> float:
        """Seconds from the launch, or from the last `send` or `forget`, until the pattern is drawn."""
        deadline = time.perf_counter() + patience
        while True:
            now = time.perf_counter()
            if re.search(pattern, self.text):
                return now - self.started
            if now > deadline:
                raise TimeoutError(f"{pattern!r} was not drawn; the last output was:\n{self.text[-3000:]}")
            if select.select([self.master], [], [], 0.1)[0]:
                self.read(0)

    def finish(self, patience: float = 30) -> int:
        """The exit status."""
        deadline = time.perf_counter() + patience
        while self.process.poll() is None and time.perf_counter() < deadline:
            self.read(0.02)
        self.read(0)
        return self.process.wait(0)
