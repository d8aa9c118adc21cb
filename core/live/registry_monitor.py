"""Reads all registered roots again and again. Polling needs no watches, however many roots there are."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from guildboard.core.reports.across import summarise
from guildboard.core.reports.all_roots import AllRoots, RegistryReader
from guildboard.core.reports.shapes import RootSummaryJson
from guildboard.core.session import Session
from guildboard.core.views.needs import Need
from guildboard.core.views.news import new_needs

_LEAST_SECONDS = 1.0
_REST_FOR_EACH_SECOND_OF_WORK = 10


class RegistryUpdate(NamedTuple):
    roots: AllRoots | None = None
    summaries: tuple[RootSummaryJson, ...] = ()
    notices: tuple[str, ...] = ()


class RegistryMonitor:
    def __init__(self, session: Session, changed: Callable[[], None], *, paused: bool) -> None:
        self._session = session
        self._reader = RegistryReader(session)
        self._changed = changed
        self._woken = threading.Event()
        self._stopping = False
        self.paused = paused
        self.latest = RegistryUpdate()
        self.news: deque[Need] = deque(maxlen=1000)
        """What has entered Needs me in any root, unless the user was in a root meanwhile."""
        self.was_away = False

    def start(self) -> None:
        threading.Thread(target=self._run, name="registry reader", daemon=True).start()

    def refresh(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()

    def _run(self) -> None:
        while not self._stopping:
            started = time.monotonic()
            self._read()
            self._changed()
            rest = max(_LEAST_SECONDS, _REST_FOR_EACH_SECOND_OF_WORK * (time.monotonic() - started))
            while not self._woken.wait(min(rest, self._session.window / 2)) and self.paused:
                pass
            self._woken.clear()

    def _read(self) -> None:
        """A dead thread would leave a view that says `polling` for ever."""
        try:
            before, was_away, self.was_away = self.latest.roots, self.was_away, False
            roots = self._reader.read()
            known = (
                {each.config_path: each.board for each in before.statuses} if before and not was_away else {}
            )
            for each in roots.statuses:
                if each.board and (old := known.get(each.config_path)):
                    self.news += new_needs(old, each.board)
            now, window = self._session.clock(), self._session.window
            self.latest = RegistryUpdate(
                roots, tuple(summarise(each, now, window) for each in roots.statuses)
            )
        except Exception as error:
            self.latest = self.latest._replace(notices=(f"reading failed: {error!r}",))
