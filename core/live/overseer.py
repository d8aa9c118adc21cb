"""Surveys all registered roots again and again. Polling needs no watches, however many roots there are."""

import threading
import time
from collections.abc import Callable

from guildboard.core.reports.across import summarise
from guildboard.core.reports.shapes import RootSummary
from guildboard.core.reports.survey import Survey, Surveyor
from guildboard.core.times import Clock

_LEAST_SECONDS = 1.0
_REST_FOR_EACH_SECOND_OF_WORK = 10


class Overseer:
    def __init__(
        self, actor: str | None, changed: Callable[[], None], clock: Clock, window: int, paused: bool
    ) -> None:
        self._surveyor, self._changed, self._clock, self._window = (
            Surveyor(actor, clock),
            changed,
            clock,
            window,
        )
        self._woken, self._stopping = threading.Event(), False
        self.paused = paused
        self.latest: tuple[Survey, list[RootSummary]] | None = None
        threading.Thread(target=self._run, name="overseer", daemon=True).start()

    def refresh(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()

    def _run(self) -> None:
        while not self._stopping:
            started = time.monotonic()
            survey = self._surveyor.survey()
            self.latest = survey, [summarise(each, self._clock(), self._window) for each in survey.standings]
            self._changed()
            rest = max(_LEAST_SECONDS, _REST_FOR_EACH_SECOND_OF_WORK * (time.monotonic() - started))
            while not self._woken.wait(min(rest, self._window / 2)) and self.paused:
                pass
            self._woken.clear()
