"""Who holds the lock now, and who held it before."""

import threading
from collections import deque
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from guildboard.core.base.times import Clock
from guildboard.core.store.lock import Lock, read_lock

_REMEMBERED = 50


class Hold(NamedTuple):
    lock: Lock
    ended: datetime

    @property
    def seconds(self) -> float | None:
        return self.lock.held_for(self.ended) if self.lock.since else None


class LockMonitor:
    """`look` is called on each event for the lock, and each second: a holder's death fires no event."""

    def __init__(self, content_root: Path, clock: Clock, changed: Callable[[Lock], None]) -> None:
        self.content_root = content_root
        self._clock, self._changed = clock, changed
        self._guard = threading.Lock()
        self._holds: deque[Hold] = deque(maxlen=_REMEMBERED)
        self._announced = True
        self.current = read_lock(content_root, clock())

    @property
    def history(self) -> list[Hold]:
        """The latest first."""
        with self._guard:
            return list(reversed(self._holds))

    def look(self, created: bool = False) -> None:
        """`created` says that a lock file just appeared."""
        with self._guard:
            before = self.current
            now = self.current = read_lock(self.content_root, self._clock())
            if not _same_hold(before, now):
                if before.state != "free":
                    self._holds.append(Hold(before, now.read_at))
                if now.state != "free":
                    self._announced = False
            missed = created and self._announced
            self._announced |= created
            if missed:
                glimpse = Lock(now.read_at, "held", "gone before it could be read")
                self._holds.append(Hold(glimpse, now.read_at))
                self._changed(glimpse)
            if missed or (before.state, before.identity) != (now.state, now.identity):
                self._changed(now)


def _same_hold(before: Lock, now: Lock) -> bool:
    if before.identity is None or now.identity is None:
        return before.identity == now.identity
    # guild-cli creates the file, then fills it.
    return before.identity == now.identity or (before.malformed and before.identity[0] == now.identity[0])
