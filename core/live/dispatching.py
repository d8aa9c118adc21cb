"""Keeps the rules running: beside an open workbench for its root, or with no screen for every root."""

import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from guildboard.core.commands.dispatcher import Dispatched, Dispatcher, registered, rules_of
from guildboard.core.errors import GuildboardError
from guildboard.core.session import Session
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.user.runs import Run, read_run

_LOOK_SECONDS = 1.0
_ONCE_LOOK_SECONDS = 0.1
_REST_PER_SECOND_OF_WORK = 10


class RuleMonitor:
    def __init__(self, session: Session, snapshot: Callable[[], Snapshot | None]) -> None:
        """`snapshot` gives None while reading is paused."""
        self._dispatcher = Dispatcher(session)
        self._snapshot = snapshot
        self._woken = threading.Event()
        self._stopped = False
        self.trouble = ""

    def start(self) -> None:
        threading.Thread(target=self._run, name="rules", daemon=True).start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped = True
        self._woken.set()

    def _run(self) -> None:
        while not self._stopped:
            self._woken.clear()
            try:
                if snapshot := self._snapshot():
                    self._dispatcher.step(snapshot)
                self.trouble = ""
            except Exception as error:  # the user must learn that no rule runs
                self.trouble = (
                    str(error) if isinstance(error, GuildboardError) else f"rules failed: {error!r}"
                )
            self._woken.wait(_LOOK_SECONDS)


def dispatch_all(
    session: Session, complain: Callable[[str], None], *, once: bool, existing: bool, dry_run: bool
) -> Iterator[tuple[str, str, Run]]:
    """Yields each root's name, what happened, and to which run. With `once`, it ends when ours have."""
    roots: dict[Path, tuple[Reader, Dispatcher]] = {}
    ours: list[tuple[str, Run]] = []
    said: set[str] = set()

    def step(name: str, path: Path) -> list[Dispatched]:
        try:
            if path not in roots:
                roots[path] = (
                    session.reader(Root.at(path)),
                    Dispatcher(session, existing=existing, dry_run=dry_run),
                )
            reader, dispatcher = roots[path]
            for problem in reader.read().content_root.problems:
                raise GuildboardError(problem.message)
            return dispatcher.step(reader.snapshot)
        except GuildboardError as error:  # one root must not stop the others
            if (text := f"{name}: {error}") not in said:
                said.add(text)
                complain(text)
            return []

    while True:
        started = time.monotonic()
        for name, run in list(ours):
            now = read_run(run.path)
            if now is None or now.state != "running":
                ours.remove((name, run))
                yield name, now.state if now else "finished", now or run
        for name, path in registered().items():
            for what, run in step(name, path) if rules_of(session, path) else ():
                ours += [(name, run)] if what == "started" else []
                yield name, what, run
        if dry_run or (once and not ours):
            return
        rest = _REST_PER_SECOND_OF_WORK * (time.monotonic() - started)
        time.sleep(_ONCE_LOOK_SECONDS if once and rest < _LOOK_SECONDS else max(_LOOK_SECONDS, min(rest, 30)))
