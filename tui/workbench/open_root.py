"""One root while it is open: its monitors, its board and its writes."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial

from guildboard.core.base.errors import RefusedError
from guildboard.core.commands.rules import required_checks
from guildboard.core.git.branches import Branches
from guildboard.core.live.dispatching import RuleMonitor
from guildboard.core.live.fetcher import Fetcher
from guildboard.core.live.git_monitor import GitMonitor, GitState
from guildboard.core.live.lander import Lander
from guildboard.core.live.lookout import Lookout
from guildboard.core.live.outbox import Batch
from guildboard.core.live.root_monitor import RootMonitor
from guildboard.core.rows.row import Row
from guildboard.core.store.lock import Lock
from guildboard.core.store.opened import Opened, open_row
from guildboard.core.store.root import Root
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.views.board import Board
from guildboard.core.views.needs import Need
from guildboard.core.work.evidence import Evidence
from guildboard.tui.launch import Shared
from guildboard.tui.panes.list_state import Frame
from guildboard.tui.workbench.chrome import frame_of, why_read_only
from guildboard.tui.workbench.sightings import Sightings

_REREAD_PATIENCE_SECONDS = 1.0


class OpenRoot:
    def __init__(
        self, shared: Shared, monitor: RootMonitor, sightings: Sightings, changed: Callable[[], None]
    ) -> None:
        """`changed` is called, on any thread, when there is something new to `poll`."""
        session = self._session = shared.launch.session
        self._shared, self._changed, self._settings = shared, changed, session.settings
        self._git: GitMonitor | None = None
        self._refresh: Future[None] | None = None
        self.monitor = monitor
        self.update = monitor.latest
        self.as_of = self.location.as_of
        self.outbox = shared.outbox()
        self.sightings = sightings
        self.code = self.monitor.code
        self.rules = RuleMonitor(session, self._live_board)
        self.lander = Lander(session, lambda: monitor.latest.board, self.code, self._ask_git_again, changed)
        self.fetcher = Fetcher(session, self.branches, partial(self._ask_git_again, ""))
        self.last_read: dict[str, Evidence] = {}
        """By a record's id, its changes as the diff last showed them."""
        self.written: deque[Batch] = deque()
        """Those that the screen has yet to tell of."""

    @property
    def board(self) -> Board:
        return self.update.board

    @property
    def location(self) -> Root:
        """Where it is now, since a config can change and a symlink be repointed."""
        return self.board.snapshot.root

    @property
    def lock(self) -> Lock:
        return self.monitor.locks.current

    @property
    def snapshot(self) -> Snapshot:
        """The board's, with the lock as it is now."""
        return replace(self.board.snapshot, lock=self.lock)

    @property
    def git(self) -> GitState | None:
        return self._git.latest if self._git else None

    @property
    def git_trouble(self) -> str:
        of_records = self._git.trouble if self._git else ""
        return of_records or self.code.trouble or self.board.code.trouble

    @property
    def refreshing(self) -> bool:
        return self._refresh is not None and not self._refresh.done()

    @property
    def read_only_because(self) -> str | None:
        return why_read_only(self._shared, self.location)

    @property
    def required_checks(self) -> list[str]:
        return required_checks(self._session.settings, self.location.config_path)

    def branches(self) -> Branches:
        """As they are now. It asks git."""
        return self.code.surveyor.branches(self.location)

    def open(self, row: Row) -> Opened:
        """The row with its record as its file has it now."""
        return open_row(self.board.snapshot, row)

    def refuse_if_read_only(self) -> None:
        if self.read_only_because:
            raise RefusedError(self.read_only_because)

    def start(self) -> None:
        self.outbox.listeners.append(self._read_again)
        if not self.read_only_because:
            self.outbox.recover(self.location)
            for thread in (self.rules, self.lander, self.fetcher):
                thread.start()

    def stop(self) -> None:
        self.outbox.listeners.remove(self._read_again)
        for thread in filter(None, (self._git, self.rules, self.lander, self.fetcher)):
            thread.stop()

    def poll(self) -> list[Need]:
        """Take what the threads have found. Returns what has entered Needs me."""
        if self._settings is not self._session.settings:
            self._settings = self._session.settings
            self.monitor.tell(Lookout.reload)
            self.code.ask_anew()
            self.fetcher.wake()
        before = self.board.snapshot
        self.update = self.monitor.latest
        self.fetcher.paused = self.update.mode == "paused"
        now = self.board.snapshot
        if now is not before:
            self.rules.wake()
        if self._git and now is not before:
            self._git.wake()
        elif not (self._git or now.loading or self.as_of):
            self._git = GitMonitor(lambda: self.board.snapshot, self._session.clock, self._changed)
            self._git.start()
        self.outbox.tick(self._shared.inputs.unanswered_since)
        self.lander.tick(self._shared.inputs.unanswered_since)
        news = self.monitor.news
        return [news.popleft() for _ in range(len(news))]

    def frame(self) -> Frame:
        return frame_of(self._shared, self.board, self.about_to_happen(), git_failed=bool(self.git_trouble))

    def about_to_happen(self) -> dict[str, str]:
        """For each row that a write or a merge waits for, what that is."""
        counting = not self._session.settings.still
        return self.outbox.labels(counting=counting) | self.lander.labels(counting=counting)

    def refresh(self) -> None:
        if not self.refreshing:
            self._refresh = self.monitor.refresh()
            self._refresh.add_done_callback(lambda _: self._changed())

    def _live_board(self) -> Board | None:
        latest = self.monitor.latest
        return None if latest.mode == "paused" else latest.board

    def _ask_git_again(self, id: str) -> None:
        """Runs on the landing or fetching thread. A row stays `landing` until it shows how that ended."""
        wait([self.code.answer_now(id)], _REREAD_PATIENCE_SECONDS)
        wait([self.monitor.reread([])], _REREAD_PATIENCE_SECONDS)

    def _read_again(self, batch: Batch) -> None:
        """Runs on the writing thread. The screen shows a write only once it has been read back from disk."""
        if batch.root.identity != self.location.identity or self.as_of:
            return
        self.sightings.wrote(change.data for outcome in batch.outcomes for change in outcome.changes)
        self.monitor.locks.look()
        wait([self.monitor.reread(batch.touched)], _REREAD_PATIENCE_SECONDS)
        self.written.append(batch)
