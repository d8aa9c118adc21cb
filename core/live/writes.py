"""The user's writes: made one at a time on a thread of their own, and final ones only after a wait."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from guildboard.core.actions.perform import Intent, Outcome, each_in_turn, gate_of, perform, rehearse
from guildboard.core.actions.survival import Trace, is_gone, traces
from guildboard.core.errors import GuildboardError
from guildboard.core.interrupts import uninterrupted
from guildboard.core.rows.row import Row
from guildboard.core.session import Session
from guildboard.core.store.root import Root
from guildboard.core.text import count, dotted
from guildboard.core.views.board import Board

_WATCHED_FOR = timedelta(minutes=1)

Results = list[tuple[Intent, Outcome | GuildboardError]]


@dataclass(eq=False)
class Batch:
    """One action on one or more rows."""

    root: Root
    intents: list[Intent]
    rows: Sequence[Row] = ()
    results: Results = field(default_factory=list)
    touched: list[Path] = field(default_factory=list)
    held: bool = False
    due: datetime | None = None
    """When one that is held will be written. None until its rehearsal is over."""
    stopped: bool = False
    """Set to leave out the rows that have not been written yet."""

    @property
    def name(self) -> str:
        first = self.intents[0]
        what = count(len(self.intents), "row") if len(self.intents) > 1 else first.target or ""
        return f"{first.action.label} {what}".strip()

    @property
    def outcomes(self) -> list[Outcome]:
        return [result for _, result in self.results if isinstance(result, Outcome)]

    @property
    def failures(self) -> list[tuple[Intent, GuildboardError]]:
        return [(intent, result) for intent, result in self.results if isinstance(result, GuildboardError)]

    @property
    def notices(self) -> list[str]:
        return [notice for outcome in self.outcomes for notice in outcome.notices]

    @property
    def summary(self) -> str:
        return dotted([*(outcome.summary for outcome in self.outcomes), *self.notices])


@dataclass(frozen=True, eq=False)
class Unwritten:
    """Something that the user submitted, and that is not in its file."""

    root: Root
    intent: Intent
    cause: str

    @property
    def headline(self) -> str:
        return f"{self.intent.action.label} {self.intent.target or ''}".strip() + f" {self.cause}"

    @property
    def text(self) -> str:
        answers = (f"{name}: {value}" for name, value in self.intent.answers.items() if value)
        return "\n".join([self.headline, *answers])

    def rows_on(self, board: Board) -> list[Row]:
        """Its targets as they are now."""
        kind, parts = self.intent.action.target, self.intent.parts
        file = board.snapshot.records(kind).get(self.intent.target or "") if kind else None
        return [row for row in file.rows if (row.part in parts if parts else not row.part)] if file else []


@dataclass(eq=False)
class _RecentWrite:
    root: Root
    intent: Intent
    outcome: Outcome
    until: datetime
    missed: bool = False
    """A write counts as lost only when it is missed twice, since an editor takes a file away for a moment."""

    @cached_property
    def traces(self) -> list[Trace]:
        return traces(self.outcome)


class WriteQueue:
    """`finished` is called on the writing thread after each batch, and `progressed` after each row."""

    def __init__(
        self, session: Session, finished: Callable[[Batch], None], progressed: Callable[[], None]
    ) -> None:
        self.gate = gate_of(session.settings)
        self._clock = session.clock
        self._finished = finished
        self._progressed = progressed
        self._thread = ThreadPoolExecutor(1, "writer")
        self._guard = threading.Lock()
        self._waiting: list[Batch] = []
        self._released: list[Batch] = []
        self._recent: list[_RecentWrite] = []
        self._checking = self._thread.submit(lambda: None)
        self.closing = False
        self.unwritten: list[Unwritten] = []
        """Until the user dismisses each."""

    @property
    def waiting(self) -> list[Batch]:
        """Those that can still be taken back, the oldest first."""
        return list(self._waiting)

    @property
    def unfinished(self) -> list[Batch]:
        """Those that wait, and those whose wait is over and that are not written yet."""
        with self._guard:
            return [*self._released, *self._waiting]

    def labels(self) -> dict[str, str]:
        """For each row that a write waits for, what is about to happen."""
        labels = {}
        for batch in self.unfinished:
            if batch.due:
                seconds = math.ceil((batch.due - self._clock()).total_seconds())
                when = f"in {seconds}s" if seconds > 0 and batch in self._waiting else "now"
                labels.update({row.id: f"will {batch.intents[0].action.label} {when}" for row in batch.rows})
        return labels

    def rehearse(self, batch: Batch) -> Future[Results]:
        """What would happen, once the writes before it are done."""
        results = each_in_turn(
            batch.intents, lambda each: rehearse(batch.root, each, self._clock, gate=self.gate), writing=False
        )
        return self._thread.submit(lambda: list(results))

    def write(self, batch: Batch) -> Future[None]:
        return self._thread.submit(self._write, batch)

    def hold(self, batch: Batch) -> None:
        batch.held = True
        self._waiting.append(batch)

    def take_back(self) -> Batch | None:
        return self._waiting.pop() if self._waiting else None

    def release(self, wanted: Callable[[Batch], bool] = lambda _: True) -> Future[None]:
        """End the wait of these. The future is done once they, and all before them, are written."""
        for batch in filter(wanted, self.waiting):
            with self._guard:
                self._waiting.remove(batch)
                self._released.append(batch)
            self.write(batch)
        return self._thread.submit(lambda: None)

    def tick(self) -> None:
        """Write what has waited long enough, and see that recent writes are still there."""
        now = self._clock()
        if self._recent and not self.closing and self._checking.done():
            self._checking = self._thread.submit(self._check_recent)
        if any(batch.due and batch.due <= now for batch in self._waiting):
            self.release(lambda batch: batch.due is not None and batch.due <= now)

    def close(self) -> list[Unwritten]:
        """Write all that waits. Returns what could not be written."""
        with uninterrupted():
            if not self.closing:
                self.closing = True
                self.release()
            self._thread.shutdown()
        return self.unwritten

    def _write(self, batch: Batch) -> None:
        batch.results = []
        for result in each_in_turn(batch.intents, lambda each: self._perform(batch, each), writing=True):
            batch.results.append(result)
            self._progressed()
            if batch.stopped:
                break
        self._recent += [
            _RecentWrite(batch.root, intent, result, self._clock() + _WATCHED_FOR)
            for intent, result in batch.results
            if isinstance(result, Outcome) and result.changes
        ]
        if batch.held or self.closing:  # no form is left to show the failure
            for intent, error in batch.failures:
                self.unwritten.append(Unwritten(batch.root, intent, f"was not written: {error}"))
        try:
            self._finished(batch)
        finally:
            with self._guard, suppress(ValueError):
                self._released.remove(batch)
            self._progressed()

    def _check_recent(self) -> None:
        now = self._clock()
        for write in list(self._recent):
            gone = any(is_gone(write.root.config, trace) for trace in write.traces)
            if gone and write.missed:
                cause = "is gone from its file: a program that ignores the lock saved over it"
                self.unwritten.append(Unwritten(write.root, write.intent, cause))
                self._progressed()
            if (gone and write.missed) or (not gone and now > write.until):
                self._recent.remove(write)
            write.missed = gone

    def _perform(self, batch: Batch, intent: Intent) -> Outcome:
        try:
            return perform(batch.root, intent, self._clock, batch.touched.append, gate=self.gate)
        except GuildboardError:
            if intent.seen:  # the list may be showing it as it no longer is
                batch.touched.append(
                    batch.root.config.directory(intent.seen.kind.directory) / intent.seen.name
                )
            raise
        except Exception as error:
            raise GuildboardError(f"it failed unexpectedly ({error!r}); look at the record") from error
