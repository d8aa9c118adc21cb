"""Follows a root on one thread, so that an older read can never land after a newer one."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from guildboard.core.base.text import count
from guildboard.core.base.times import duration
from guildboard.core.live.code_monitor import CodeMonitor
from guildboard.core.live.lock_monitor import LockMonitor
from guildboard.core.live.lookout import Lookout
from guildboard.core.live.repeating import REST_PER_SECOND_OF_WORK, Repeating
from guildboard.core.live.watcher import EventSource, Hints, Places
from guildboard.core.session import Session
from guildboard.core.store.root import Root
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.views.board import Board
from guildboard.core.work.tables import CodeState

_SLEEP_SECONDS = 30
_SHOWN_SECONDS = 60
_TICK_SECONDS = 1.0
_GATHER_SECONDS = 0.005
_STARTING_SECONDS = 0.5
"""After the first read, the tables that are not on screen wait this long for the screen to take keys."""
_BACKUP_SECONDS = 60

Mode = Literal["watching", "polling", "paused"]


class Notices:
    def __init__(self, now: datetime) -> None:
        self._wall = now
        self._steady = time.monotonic()
        self._passing: dict[str, datetime] = {}
        self._had_files: set[str] = set()

    def add(self, text: str, now: datetime) -> None:
        self._passing[text] = now

    def clock_jump(self, now: datetime) -> timedelta:
        """How far the clock has jumped since the last call, if that is enough to matter."""
        passed, steady = (now - self._wall).total_seconds(), time.monotonic()
        jump = passed - (steady - self._steady)
        self._wall = now
        self._steady = steady
        if passed < -1:
            self.add(f"the clock stepped back {duration(-passed)}", now)
        elif jump > _SLEEP_SECONDS:
            self.add(f"asleep, or the clock jumped, for {duration(passed)}", now)
        else:
            return timedelta()
        return timedelta(seconds=jump)

    def current(self, snapshot: Snapshot, now: datetime) -> list[str]:
        recent = self._passing.items()
        self._passing = {text: at for text, at in recent if abs((now - at).total_seconds()) < _SHOWN_SECONDS}
        stores = [store.contents for store in snapshot.stores.values()]
        self._had_files |= {each.path for each in stores if each.files}
        # An absent store is an empty one, but one that was there a moment ago deserves a word.
        gone = [each.path for each in stores if each.gaps.absent and each.path in self._had_files]
        return [*(f"{path}/ is gone" for path in gone), *self._passing]


@dataclass(frozen=True)
class Update:
    board: Board
    mode: Mode
    notices: tuple[str, ...] = ()
    """What else the bar should say."""


@dataclass
class PendingWork:
    hints: Hints = field(default_factory=Hints)
    own: Hints = field(default_factory=Hints)
    """The user's own writes, which are read even while paused."""
    refresh: bool = False
    for_lookout: list[Callable[[Lookout], None]] = field(default_factory=list)
    waiting: list[Future[None]] = field(default_factory=list)


class RootMonitor(Repeating):
    """`changed` is called, on another thread, whenever `latest` or `locks` has something new."""

    def __init__(
        self,
        root: Root,
        session: Session,
        changed: Callable[[], None],
        *,
        paused: bool = False,
        poll: bool = False,
        marks_as_seen: bool = True,
    ) -> None:
        super().__init__("reader")
        clock = self._clock = session.clock
        self._session, self._changed, self._paused = session, changed, paused
        self._is_past = root.as_of is not None
        self._reader = session.reader(root)
        self.code = CodeMonitor(lambda: self.latest.board, session, self._take_code, changed)
        self.code.paused = paused
        unasked = self.code.surveyor.before_asking(root)
        self._lookout = Lookout(session, self._reader.snapshot, unasked, marks_as_seen=marks_as_seen)
        self.news = self._lookout.news
        self.locks = LockMonitor(root.config.content_root, clock, lambda _: changed())
        self.events = EventSource(poll or self._is_past, self._on_file_event, self.locks.look)
        self._guard = threading.Lock()
        self._pending = PendingWork()
        self._notices = Notices(clock())
        self._read_at = clock()
        self._read_cost = self._checked = self._complete_at = 0.0
        self.latest = Update(self._lookout.board, "paused" if paused else "watching")

    def start(self) -> None:
        self._thread.start()
        self.code.start()

    def stop(self) -> None:
        self.code.stop()
        super().stop()
        self._thread.join(timeout=0.5)
        self._lookout.remember_look()

    def refresh(self) -> Future[None]:
        """Read every byte again. Like the others, the future is done once `latest` shows the result."""
        self.code.ask_anew()
        return self._request_read(refresh=True)

    def reread(self, paths: Iterable[Path]) -> Future[None]:
        places, own = Places(self.latest.board.snapshot.config), Hints()
        for path in paths:
            own.update(places.hints(str(path)))
        return self._request_read(own)

    def set_paused(self, paused: bool) -> Future[None]:
        self._paused = self.code.paused = paused
        return self._request_read(refresh=not paused)

    def tell(self, change: Callable[[Lookout], None]) -> Future[None]:
        """Change the viewer, on the reading thread."""
        with self._guard:
            self._pending.for_lookout.append(change)
        return self._request_read()

    def _take_code(self, state: CodeState) -> None:
        self.tell(lambda lookout: setattr(lookout, "code", state))

    def _request_read(self, own: Hints | None = None, *, refresh: bool = False) -> Future[None]:
        future: Future[None] = Future()
        future.set_running_or_notify_cancel()
        with self._guard:
            self._pending.own.update(own or Hints())
            self._pending.refresh |= refresh
            self._pending.waiting.append(future)
        self._woken.set()
        return future

    def _on_file_event(self, hints: Hints) -> None:
        with self._guard:
            self._pending.hints.update(hints)
        self._woken.set()

    def _run(self) -> None:
        self._surviving(self._load)
        while not self._stopped.is_set():
            if self._woken.wait(_TICK_SECONDS if self._lookout.is_complete else _STARTING_SECONDS):
                time.sleep(_GATHER_SECONDS)  # a request's move is two events
            self._woken.clear()
            with self._guard:
                pending, self._pending = self._pending, PendingWork()
            if not self._stopped.is_set():
                self._surviving(self._step, pending)
            for future in pending.waiting:
                future.set_result(None)
        self.events.stop()

    def _surviving(self, work: Callable[..., None], *arguments: object) -> None:
        """A dead thread would leave a view that says `watching` for ever."""
        try:
            work(*arguments)
        except Exception as error:
            self._notices.add(f"reading failed: {error!r}", self._clock())
            self._show(self.latest.board)

    def _load(self) -> None:
        # Armed first, so that nothing slips between the read and the watch.
        self.events.arm(self._reader.snapshot.root, self._clock())
        with closing(self._reader.load()) as snapshots:
            for snapshot in snapshots:
                if self._stopped.is_set():
                    return
                if snapshot.records_key != self.latest.board.snapshot.records_key:
                    self._publish()
                self._read_changes()
        self._read_at = self._clock()
        self._complete_at = time.monotonic() + _STARTING_SECONDS
        self._publish()

    def _read_changes(self) -> None:
        """During the first read, since its first rows can be acted on long before the last are read."""
        self.locks.look()
        with self._guard:
            pending, files = self._pending, Hints()
            for hints in [pending.own] if self._paused else [pending.own, pending.hints]:
                files.update(Hints(hints.files))
                hints.files = {}
            served = []
            changes, pending.for_lookout = pending.for_lookout, []
            if not (pending.refresh or pending.own):  # those take a whole read, which has to wait
                served, pending.waiting = pending.waiting, []
        try:
            for change in changes:
                change(self._lookout)
            if files or served:
                self._reader.revisit(files.files)
                self._publish()
        finally:
            for future in served:
                future.set_result(None)

    def _step(self, pending: PendingWork) -> None:
        reader, hints, now = self._reader, pending.hints, self._clock()
        for change in pending.for_lookout:
            change(self._lookout)
        if not self._lookout.is_complete and time.monotonic() >= self._complete_at:
            self._lookout.complete()
        jump = self._notices.clock_jump(now)
        if jump < timedelta():
            reader.shift(jump)
        everything = bool(jump)
        if hints.lost:
            self.events.fail("the event queue overflowed", now)
        if hints.stores or time.monotonic() - self._checked >= _TICK_SECONDS / 2:
            self._checked = time.monotonic()
            self.locks.look()
            everything |= self.events.arm(reader.snapshot.root, now, again=bool(hints.stores))
        everything |= hints.lost or self._due(now) or reader.snapshot.root.repointed
        if pending.refresh or (everything and not self._paused):
            started = time.monotonic()
            reader.read()
            self._read_at = now
            self._read_cost = time.monotonic() - started
        else:
            if not self._paused:
                pending.own.update(hints)
            if pending.own.stores or pending.own.config:
                reader.read(pending.own.stores)
            reader.revisit(pending.own.files)
            if hints.stores:  # arming again drops the events that the old watcher had not yet delivered
                self._read_at = now - timedelta(seconds=_BACKUP_SECONDS)
        self.locks.content_root = reader.snapshot.config.content_root
        self._publish()

    def _due(self, now: datetime) -> bool:
        """Events can go missing without a trace, so a full read backs them up."""
        passed, half_window = (now - self._read_at).total_seconds(), self._session.window / 2
        if self._is_past:
            return passed >= half_window
        snapshot = self._reader.snapshot
        healthy = all(store.counted for store in snapshot.stores.values())
        interval = max(1, REST_PER_SECOND_OF_WORK * self._read_cost)
        if self.events.watching:
            interval = _BACKUP_SECONDS if healthy else max(1, 50 * self._read_cost)
        return passed >= min(interval, _BACKUP_SECONDS, half_window)

    def _publish(self) -> None:
        self._show(self._lookout.follow(self._reader.snapshot, paused=self._paused))

    def _show(self, board: Board) -> None:
        mode: Mode = "paused" if self._paused else "watching" if self.events.watching else "polling"
        self._lookout.watching = mode == "watching"
        notices = [self.events.trouble, *self._notices.current(board.snapshot, self._clock())]
        if board.code.comparing:
            notices.append(f"still comparing {count(board.code.comparing, 'change')}")
        if left_out := board.code.pairs_left_out:
            notices.append(f"{count(left_out, 'pair')} of changes not tried for conflicts")
        before, self.latest = self.latest, Update(board, mode, tuple(filter(None, notices)))
        if board is not before.board and board.snapshot.records_key != before.board.snapshot.records_key:
            self.code.wake()
        if self.latest != before:
            self._changed()
