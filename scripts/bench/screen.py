"""Measures of the real app on a 160x48 pty. A time ends when the expected text has been drawn."""

import re
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import psutil

from scripts.bench.generate import END, Generator
from scripts.bench.headless import GUILDBOARD
from scripts.terminal import Terminal

_EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    keys = 1
    def compose(self):
        yield Static("first frame")
    def on_key(self):
        self.keys += 1
        self.query_one(Static).update(f" {self.keys}/1 ")
Empty().run()
"""
LOADED = "fresh · complete"
_BETWEEN_KEYS = 0.04


def empty_app() -> Terminal:
    return Terminal([sys.executable, "-c", _EMPTY_APP])


def workbench(root: Path, *options: object) -> Terminal:
    return Terminal([GUILDBOARD, "--root", root, "--actor", "ada", *options])


def launch_until(terminal: Terminal, pattern: str) -> float:
    with terminal:
        return terminal.expect(pattern)


def p95(times: list[float]) -> float:
    return sorted(times)[int(len(times) * 0.95)]


class Session:
    def __init__(self, terminal: Terminal) -> None:
        self.terminal, self._row, self._edits = terminal, 1, 0
        self._process = psutil.Process(terminal.process.pid)
        self._seen = ""

    def loaded(self) -> float:
        seconds = self.terminal.expect(LOADED)
        self.terminal.send("g")  # the rows that came first may not be the first any more
        self.rest()
        return seconds

    def rest(self) -> None:
        """Until the app has nothing left to do."""
        while True:
            before = self._cpu()
            self.terminal.read(0.3)
            if self._cpu() - before < 0.03:
                return

    def key(self) -> float:
        self.terminal.send("j")
        seconds = self.terminal.expect(f" (?!{self._row:,}/)[0-9,]+/[0-9,]+ ")
        self.terminal.read(_BETWEEN_KEYS)
        self._seen = self.terminal.text
        self._row = int(re.findall(r" ([0-9,]+)/[0-9,]+ ", self._seen)[-1].replace(",", ""))
        return seconds

    def bytes_of_a_key(self) -> int:
        self.key()
        return len(self.terminal.output)

    def keys_until(self, pattern: str, done: Callable[[], bool] = lambda: True) -> list[float]:
        times = [self.key()]
        while not (re.search(pattern, self._seen) and done()):
            times.append(self.key())
        return times

    def keys_during_refreshes(self, count: int) -> list[float]:
        times: list[float] = []
        while len(times) < count:
            self.terminal.send("r")
            self.terminal.expect("reading")
            times += self.keys_until("watching")
        return times

    def refresh(self) -> float:
        self.terminal.send("r")
        return self.terminal.expect("(?s)reading.*watching")

    def change(self, path: Path) -> float:
        """`path` is the first row of the Requests pane, which is always in sight."""
        self._edits += 1
        text = re.sub("(?m)^action: .*", f"action: edit{self._edits}x", path.read_text(encoding="utf-8"))
        temporary = path.with_name(".tmp-bench")
        temporary.write_text(text, encoding="utf-8")
        self.terminal.forget()
        temporary.replace(path)
        return self.terminal.expect(f"edit{self._edits}x")

    def changes(self, path: Path, count: int, pause: float = 0.1) -> float:
        times = []
        for _ in range(count):
            times.append(self.change(path))
            self.terminal.read(pause)
        return median(times)

    def type_query(self, opening_keys: str, text: str) -> list[float]:
        """For each letter, the seconds until it is drawn. Its hits are in the same frame."""
        self.terminal.send(opening_keys)
        self.rest()
        drawn = []
        for n, letter in enumerate(text, 1):
            self.terminal.send(letter)
            if letter != " ":
                drawn.append(self.terminal.expect(re.escape(text[:n])))
            self.terminal.read(0.1)
        self.terminal.send("\x1b")
        self.terminal.expect("actions")
        self.terminal.send("g0")
        self.rest()
        return drawn

    def views(self) -> dict[str, float]:
        """The first time that each is opened."""
        times = {}
        for name, key, drawn in (
            ("Team", "8", "silent|has not started"),
            ("Digest", "9", "What needs you"),
            ("Thread", "T", "Thread"),
        ):
            self.terminal.send("1")
            self.rest()
            self.terminal.send(key)
            times[name] = self.terminal.expect(drawn)
        self.terminal.send("\x1b")
        self.rest()
        self.terminal.send("0")
        self.rest()
        return times

    def burst(self, generator: Generator) -> tuple[float, float]:
        """Half new files, half rewritten. Seconds from the last to a right count, and the slowest key."""
        written: list[float] = []

        def pull() -> None:
            for path in sorted(generator.folder.glob("issues/*"))[:1000]:
                path.write_bytes(path.read_bytes() + b"# pulled\n")
            for _ in range(1000):
                generator.request(END, "pending")
            written.append(time.perf_counter())

        expected = f"{len(generator.pending) + 1000:,} pending"
        thread = threading.Thread(target=pull)
        thread.start()
        slowest = max(self.keys_until(expected))
        ended = time.perf_counter()
        thread.join()
        for _ in range(1000):
            generator.pending.pop().unlink()
        return max(0.0, ended - written[0]), slowest

    def idle_share(self, seconds: float) -> float:
        before = self._cpu()
        self.terminal.read(seconds)
        return (self._cpu() - before) / seconds

    def megabytes(self) -> float:
        self.rest()
        return self._process.memory_info().rss / 1e6

    def _cpu(self) -> float:
        return sum(self._process.cpu_times()[:4])
