"""Fetches on a thread of its own: when the user asks, and every `fetch_minutes` if they have set that."""

import math
from collections import deque
from collections.abc import Callable

from guildboard.core.base.errors import GuildboardError
from guildboard.core.base.times import MINUTE
from guildboard.core.git import origin
from guildboard.core.git.branches import Branches
from guildboard.core.live.repeating import Repeating
from guildboard.core.session import Session


class Fetcher(Repeating):
    def __init__(self, session: Session, branches: Callable[[], Branches], fetched: Callable[[], None]):
        """`fetched` is called on its thread after each try."""
        super().__init__("fetch")
        self._session, self._branches, self._fetched = session, branches, fetched
        self._tried_at = -math.inf
        self.is_asked = self.paused = False
        self.ended: deque[str] = deque()
        """For each fetch that was asked for, why it failed, or nothing."""

    def ask(self) -> None:
        self.is_asked = True
        self.wake()

    def _work(self) -> None:
        minutes, is_asked = self._session.settings.fetch_minutes, self.is_asked
        is_due = minutes and not self.paused and abs(self._now() - self._tried_at) >= minutes * MINUTE
        if not (is_asked or is_due):
            return
        try:
            branches = self._branches()
            failure = origin.fetch(branches, self._now, self._stopped.is_set) if branches.remote else ""
        except (GuildboardError, OSError) as error:
            failure = str(error)
        self._tried_at = self._now()
        self._fetched()
        if is_asked:
            self.is_asked = False
            self.ended.append(failure)

    def _wait_until_next_run(self, cooldown_seconds: float) -> None:
        self._woken.wait(0 if self.is_asked else 1 if self._session.settings.fetch_minutes else None)

    def _now(self) -> float:
        return self._session.clock().timestamp()
