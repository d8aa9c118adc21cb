"""Reads all registered roots again and again. Polling needs no watches, however many roots there are."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from guildboard.core.base.text import Json
from guildboard.core.live.repeating import Repeating
from guildboard.core.reports.across import AllRoots, RegistryReader, summarise
from guildboard.core.session import Session
from guildboard.core.views.needs import Need
from guildboard.core.views.news import new_needs

_LEAST_SECONDS = 1.0


class RegistryUpdate(NamedTuple):
    roots: AllRoots | None = None
    summaries: tuple[Json, ...] = ()
    notices: tuple[str, ...] = ()


class RegistryMonitor(Repeating):
    def __init__(self, session: Session, changed: Callable[[], None], *, paused: bool) -> None:
        super().__init__("registry reader")
        self._session = session
        self._reader = RegistryReader(session)
        self._changed = changed
        self.paused = paused
        self.latest = RegistryUpdate()
        self.news: deque[Need] = deque(maxlen=1000)
        """What has entered Needs me in any root, unless the user was in a root meanwhile."""
        self.was_away = False

    def _work(self) -> None:
        try:
            self._read()
        except Exception as error:
            self.latest = self.latest._replace(notices=(f"reading failed: {error!r}",))
        self._changed()

    def _wait_until_next_run(self, cooldown_seconds: float) -> None:
        seconds = min(max(_LEAST_SECONDS, cooldown_seconds), self._session.window / 2)
        while not self._woken.wait(seconds) and self.paused:
            pass

    def _read(self) -> None:
        before = None if self.was_away else self.latest.roots
        self.was_away = False
        known = {each.config_path: each.board for each in before.statuses} if before else {}
        roots = self._reader.read()
        for each in roots.statuses:
            if each.board and (old := known.get(each.config_path)):
                self.news += new_needs(old, each.board)
        now, window = self._session.clock(), self._session.window
        self.latest = RegistryUpdate(roots, tuple(summarise(each, now, window) for each in roots.statuses))
