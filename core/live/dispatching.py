"""Keeps the rules running: beside an open workbench for its root, or with no screen for every root."""

import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from guildboard.core.base.errors import GuildboardError
from guildboard.core.commands.dispatcher import Dispatched, Dispatcher
from guildboard.core.commands.rules import check_filters, registered, rules_of
from guildboard.core.live.repeating import REST_PER_SECOND_OF_WORK, Repeating
from guildboard.core.session import Session
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root
from guildboard.core.user.runs import Run, read_run
from guildboard.core.views.board import Board
from guildboard.core.work.survey import Surveyor

_LOOK_SECONDS = 1.0
_ONCE_LOOK_SECONDS = 0.1
_LONGEST_REST_SECONDS = 30


class RuleMonitor(Repeating):
    def __init__(self, session: Session, board: Callable[[], Board | None]) -> None:
        """`board` gives None while reading is paused."""
        super().__init__("rules")
        self._dispatcher = Dispatcher(session)
        self._board = board
        self.trouble = ""

    def _work(self) -> None:
        try:
            if board := self._board():
                self._dispatcher.step(board)
            self.trouble = ""
        except GuildboardError as error:
            self.trouble = str(error)
        except Exception as error:
            self.trouble = f"rules failed: {error!r}"


def dispatch_all(
    session: Session, complain: Callable[[str], None], *, once: bool, existing: bool, dry_run: bool
) -> Iterator[tuple[str, str, Run]]:
    """Yields each root's name, what happened, and to which run. With `once`, it ends when ours have."""
    roots: dict[Path, tuple[Reader, Surveyor, Dispatcher]] = {}
    ours: list[tuple[str, Run]] = []
    complain_once = cache(complain)
    settings_trouble = ""

    def step(name: str, path: Path) -> list[Dispatched]:
        try:
            if path not in roots:
                dispatcher = Dispatcher(session, existing=existing, dry_run=dry_run)
                roots[path] = session.reader(Root.at(path)), Surveyor(session), dispatcher
            reader, surveyor, dispatcher = roots[path]
            for problem in reader.read().content_root.problems:
                raise GuildboardError(problem.message)
            board = Board(reader.snapshot, session.viewer(reader.snapshot.root), session.clock())
            surveyor.inform(board)
            if board.code.trouble:
                complain_once(f"{name}: checks cannot run: {board.code.trouble}")
            return dispatcher.step(board)
        except (GuildboardError, OSError) as error:  # one root must not stop the others
            complain_once(f"{name}: {error}")
            return []

    while True:
        started = time.monotonic()
        session.take_up_settings(check_filters)
        if session.settings_trouble != settings_trouble and (settings_trouble := session.settings_trouble):
            complain(settings_trouble)
        for name, run in list(ours):
            now = read_run(run.path)
            if now is None or now.state != "running":
                ours.remove((name, run))
                yield name, now.state if now and now.state != "passed" else "finished", now or run
        for name, path in registered().items():
            for what, run in step(name, path) if path in roots or rules_of(session.settings, path) else ():
                if what == "started":
                    ours.append((name, run))
                yield name, what, run
        if dry_run or (once and not ours):
            return
        rest = min(REST_PER_SECOND_OF_WORK * (time.monotonic() - started), _LONGEST_REST_SECONDS)
        _rest(max(rest, _ONCE_LOOK_SECONDS if once else _LOOK_SECONDS), [run for _, run in ours])


def _rest(seconds: float, runs: list[Run]) -> None:
    """Sleep, but only until one of these runs ends, since the next may be waiting for that."""
    deadline, paths = time.monotonic() + seconds, [run.path for run in runs]
    while time.monotonic() < deadline and all(run and run.state == "running" for run in map(read_run, paths)):
        time.sleep(_ONCE_LOOK_SECONDS if runs else seconds)
