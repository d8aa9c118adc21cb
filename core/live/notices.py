"""What the bar should say beyond the envelope: the clock misbehaved, or a store went away."""

import time
from datetime import datetime, timedelta

from guildboard.core.base.times import duration
from guildboard.core.store.snapshot import Snapshot

_SLEEP_SECONDS = 30
_SHOWN_SECONDS = 60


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
        gone = [
            f"{each.path}/ is gone" for each in stores if each.gaps.absent and each.path in self._had_files
        ]
        return [*gone, *self._passing]
