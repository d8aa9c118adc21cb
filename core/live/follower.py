"""Follows a root on one thread, so that an older read can never land after a newer one."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from guildboard.core.envelope import DEFAULT_WINDOW
from guildboard.core.live.lock_monitor import LockMonitor
from guildboard.core.live.notices import Notices
from guildboard.core.live.source import EventSource
from guildboard.core.live.watcher import Hints, Places
from guildboard.core.store.reader import Reader, collector_paused
from guildboard.core.store.root import Root
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.times import Clock, utc_now
from guildboard.core.user.last_look import last_look, record_look
from guildboard.core.views.board import Board

_TICK_SECONDS = 1.0
_GATHER_SECONDS = 0.005
_BACKUP_SECONDS = 60

Mode = Literal["watching", "polling", "paused"]


@dataclass(frozen=True)
class Update:
    board: Board
    mode: Mode
    notices: tuple[str, ...] = ()
    """What else the bar should say."""


@dataclass
class _Wishes:
    hints: Hints = field(default_factory=Hints)
    own: Hints = field(default_factory=Hints)
    """The user's own writes, which are read even while paused."""
    refresh: bool = False
    waiting: list[Future[None]] = field(default_factory=list)


class Follower:
    """`changed` is called, on another thread, whenever `latest` or `locks` has something new."""

    def __init__(
        self,
        root: Root,
        actor: str | None,
        changed: Callable[[], None],
        clock: Clock = utc_now,
        *,
        paused: bool = False,
        poll: bool = False,
        window: int = DEFAULT_WINDOW,
    ) -> None:
        self._changed, self._clock, self._window = changed, clock, window
        self._actor, self._looked_at, self._paused = actor, last_look(root, actor), paused
        self._reader = Reader(root, clock)
        self.locks = LockMonitor(root.config.content_root, clock, lambda _: changed())
        self._events = EventSource(poll, self._hear, self.locks.look)
        self._guard, self._woken, self._stopping = threading.Lock(), threading.Event(), False
        self._wishes = _Wishes()
        self._notices = Notices(clock())
        self._read_at, self._read_cost, self._checked = clock(), 0.0, 0.0
        self._thread = threading.Thread(target=self._run, name="reader", daemon=True)
        self.latest = Update(
            Board(self._reader.snapshot, actor, clock()).prepare(), "paused" if paused else "watching"
        )

    @property
    def has_events(self) -> bool:
        return self._events.watching

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()
        self._thread.join(timeout=2)
        self._remember_look()

    def refresh(self) -> Future[None]:
        """Read every byte again. Like the others, the future is done once `latest` shows the result."""
        return self._wish(refresh=True)

    def reread(self, paths: Iterable[Path]) -> Future[None]:
        places, own = Places(self.latest.board.snapshot.config), Hints()
        for path in paths:
            own.update(places.hints(str(path)))
        return self._wish(own)

    def set_paused(self, paused: bool) -> Future[None]:
        self._paused = paused
        return self._wish(refresh=not paused)

    def set_actor(self, actor: str) -> Future[None]:
        self._remember_look()
        self._actor, self._looked_at = actor, last_look(self.latest.board.snapshot.root, actor)
        return self._wish()

    def mark_seen(self) -> Future[None]:
        self._looked_at = self._remember_look() or self._looked_at
        return self._wish()

    def _remember_look(self) -> datetime | None:
        """The user has seen what the oldest read saw, and no more."""
        snapshot = self.latest.board.snapshot
        times = [holding.reading.at for holding in snapshot.holdings.values()]
        if not all(times):
            return None
        live = self.latest.mode == "watching"
        moment = snapshot.observed_at if live else min(at for at in times if at)
        record_look(snapshot.root, self._actor, moment)
        return moment

    def _wish(self, own: Hints | None = None, *, refresh: bool = False) -> Future[None]:
        future: Future[None] = Future()
        future.set_running_or_notify_cancel()
        with self._guard:
            self._wishes.own.update(own or Hints())
            self._wishes.refresh |= refresh
            self._wishes.waiting.append(future)
        self._woken.set()
        return future

    def _hear(self, hints: Hints) -> None:
        with self._guard:
            self._wishes.hints.update(hints)
        self._woken.set()

    def _run(self) -> None:
        self._surviving(self._load)
        while not self._stopping:
            if self._woken.wait(_TICK_SECONDS):
                time.sleep(_GATHER_SECONDS)  # a request's move is two events
            self._woken.clear()
            with self._guard:
                wishes, self._wishes = self._wishes, _Wishes()
            if not self._stopping:
                self._surviving(self._step, wishes)
            for future in wishes.waiting:
                future.set_result(None)
        self._events.stop()

    def _surviving(self, work: Callable[..., None], *arguments: object) -> None:
        """A dead thread would leave a view that says `watching` for ever."""
        try:
            work(*arguments)
        except Exception as error:
            self._notices.add(f"reading failed: {error!r}", self._clock())
            self._show(self.latest.board)

    def _load(self) -> None:
        # Armed first, so that nothing slips between the read and the watch.
        self._events.arm(self._reader.snapshot.root, self._clock())
        with collector_paused():
            for stage, snapshot in enumerate(self._reader.load()):
                if self._stopping:
                    return
                self._publish(snapshot, lean=stage == 0 and snapshot.loading)
                self.locks.look()
                if snapshot.loading:
                    self._keep_up()
        self._read_at = self._clock()

    def _keep_up(self) -> None:
        """The first rows can be acted on long before the last are read."""
        with self._guard:
            wishes = self._wishes
            if not self._paused:
                wishes.own.update(Hints(wishes.hints.files))
            files, wishes.own.files, wishes.hints.files = wishes.own.files, {}, {}
            served, wishes.waiting = ([], wishes.waiting) if wishes.refresh else (wishes.waiting, [])
        if files or served:
            self._publish(self._reader.revisit(files))
        for future in served:
            future.set_result(None)

    def _step(self, wishes: _Wishes) -> None:
        reader, hints, now = self._reader, wishes.hints, self._clock()
        jump = self._notices.clock_jump(now)
        if jump < timedelta():
            reader.shift(jump)
        everything = bool(jump)
        if hints.lost:
            self._events.fail("the event queue overflowed", now)
        if hints.stores or time.monotonic() - self._checked >= _TICK_SECONDS / 2:
            self._checked = time.monotonic()
            self.locks.look()
            everything |= self._events.arm(reader.snapshot.root, now, again=bool(hints.stores))
        everything |= hints.lost or self._due(now)
        if wishes.refresh or (everything and not self._paused):
            started = time.monotonic()
            reader.read()
            self._read_at, self._read_cost = now, time.monotonic() - started
        else:
            if not self._paused:
                wishes.own.update(hints)
            if wishes.own.stores or wishes.own.config:
                reader.read(wishes.own.stores)
            reader.revisit(wishes.own.files)
            if hints.stores:  # arming again drops the events that the old watcher had not yet delivered
                self._read_at = now - timedelta(seconds=_BACKUP_SECONDS)
        self.locks.content_root = reader.snapshot.config.content_root
        self._publish(reader.snapshot)

    def _due(self, now: datetime) -> bool:
        """Events can go missing without a trace, so a full read backs them up."""
        snapshot = self._reader.snapshot
        healthy = all(holding.counted for holding in snapshot.holdings.values())
        interval = max(1, 10 * self._read_cost)
        if self._events.watching:
            interval = _BACKUP_SECONDS if healthy else max(1, 50 * self._read_cost)
        return (now - self._read_at).total_seconds() >= min(interval, _BACKUP_SECONDS, self._window / 2)

    def _publish(self, snapshot: Snapshot, *, lean: bool = False) -> None:
        before, actor, looked_at = self.latest.board, self._actor, self._looked_at
        if snapshot is before.snapshot and (before.actor, before.looked_at) == (actor, looked_at):
            self._show(before)
            return
        with collector_paused():
            board = Board(snapshot, actor, self._clock(), looked_at=looked_at, previous=before, lean=lean)
            self._show(board.prepare())
            board.prepare_search()

    def _show(self, board: Board) -> None:
        mode: Mode = "paused" if self._paused else "watching" if self._events.watching else "polling"
        notices = [self._events.trouble, *self._notices.current(board.snapshot, self._clock())]
        before, self.latest = self.latest, Update(board, mode, tuple(filter(None, notices)))
        if self.latest != before:
            self._changed()
