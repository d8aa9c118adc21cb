"""The user's writes, for the whole app: stored when confirmed, and made one at a time on their own thread."""

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, partial
from pathlib import Path

from guildboard.core.actions.gate import Gate
from guildboard.core.actions.perform import Intent, Outcome, Progress, each_in_turn, perform, rehearse
from guildboard.core.actions.receipts import Receipt, Trace, is_gone, traces
from guildboard.core.base.errors import GuildboardError, LockBusyError
from guildboard.core.base.programs import uninterrupted
from guildboard.core.base.text import count, dotted
from guildboard.core.base.times import stamp
from guildboard.core.live.recovery import ENDED_MIDWAY, catch_up
from guildboard.core.rows.row import Row
from guildboard.core.session import Session
from guildboard.core.store.root import Root
from guildboard.core.user.unsent import Confirmed, OutboxFiles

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
    entries: dict[object, Confirmed] = field(default_factory=dict)
    """What is stored of each intent that has not been written."""
    held: bool = False
    due: datetime | None = None
    """When one that is held will be written. None until the user can take it back."""
    stopped: bool = False
    """Set to leave out the rows that have not been written yet."""

    @property
    def name(self) -> str:
        first = self.intents[0]
        what = count(len(self.intents), "row") if len(self.intents) > 1 else first.target or ""
        return f"{first.action.doing} {what}".strip()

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


@dataclass(eq=False)
class _RecentWrite:
    root: Root
    entry: Confirmed
    outcome: Outcome
    until: datetime
    missed: bool = False
    """A write counts as lost only when it is missed twice, since an editor takes a file away for a moment."""

    @cached_property
    def traces(self) -> list[Trace]:
        return traces(self.outcome.changes)


class Outbox:
    def __init__(self, session: Session, changed: Callable[[], None]) -> None:
        """`changed` is called on the writing thread, after each row."""
        self._session = session
        self.listeners: list[Callable[[Batch], None]] = []
        """Each is called on the writing thread, after each batch."""
        self.trouble = ""
        """Why the last confirmed action could not be stored."""
        self.leaving = False
        self._clock = session.clock
        self._changed = changed
        self._files = OutboxFiles()
        self._thread = ThreadPoolExecutor(1, "writer")
        self._guard = threading.Lock()
        self._waiting: list[Batch] = []
        self._released: list[Batch] = []
        self._recent: list[_RecentWrite] = []
        self._own: list[Confirmed] = []
        """Confirmed in this run, and neither written nor given up."""
        self._unwritten: list[Confirmed] = []
        self._checking = self._thread.submit(lambda: None)
        self._impatient = False
        self._closed = False

    @property
    def gate(self) -> Gate | None:
        return Gate.of(self._session.settings)

    @property
    def waiting(self) -> list[Batch]:
        """Those that can still be taken back, the oldest first."""
        return list(self._waiting)

    @property
    def unfinished(self) -> list[Batch]:
        """Those that wait, and those whose wait is over and that are not written yet."""
        with self._guard:
            return [*self._released, *self._waiting]

    def unwritten(self, root: Root) -> list[Confirmed]:
        """Those of a root that no form is left to show, until the user dismisses each."""
        return [each for each in self._unwritten if each.is_of(root.identity)]

    def labels(self, *, counting: bool = True) -> dict[str, str]:
        """For each row that a write waits for, what is about to happen."""
        labels = {}
        for batch in self.unfinished:
            if batch.due:
                seconds = math.ceil((batch.due - self._clock()).total_seconds())
                soon = f"in {seconds}s" if counting else "soon"
                when = soon if seconds > 0 and batch in self._waiting else "now"
                labels.update({row.id: f"will {batch.intents[0].action.doing} {when}" for row in batch.rows})
        return labels

    def write(self, batch: Batch) -> Future[None]:
        """What fails stays stored until the caller has shown it, and calls `dismiss`."""
        self._confirm(batch)
        return self._thread.submit(self._write, batch)

    def hold(self, batch: Batch) -> Future[Results]:
        """It waits from now on, so that leaving still writes it. The future tells what would happen."""
        self._confirm(batch)
        batch.held = True
        self._waiting.append(batch)
        take = partial(rehearse, batch.root, clock=self._clock, gate=self.gate)
        results = each_in_turn(batch.intents, take, writing=False)
        return self._thread.submit(lambda: list(results))

    def keep_only(self, batch: Batch, intents: list[Intent]) -> list[Confirmed]:
        """Leave out of a held batch what its rehearsal refused. Returns that, for `dismiss`."""
        kept = set(map(_identity, intents))
        batch.intents = intents
        if not intents and batch in self._waiting:
            self._waiting.remove(batch)
        return [batch.entries.pop(key) for key in list(batch.entries) if key not in kept]

    def start_wait(self, batch: Batch) -> None:
        batch.due = self._clock() + timedelta(seconds=self._session.settings.undo_seconds)

    def take_back(self) -> Batch | None:
        if not self._waiting:
            return None
        batch = self._waiting.pop()
        self.dismiss(batch.entries.values())
        return batch

    def dismiss(self, entries: Iterable[Confirmed]) -> None:
        for entry in list(entries):
            self._files.remove(entry)
            for kept in (self._own, self._unwritten):
                with suppress(ValueError):
                    kept.remove(entry)

    def release(self, wanted: Callable[[Batch], bool] = lambda _: True) -> Future[None]:
        """End the wait of these. The future is done once they, and all before them, are written."""
        for batch in filter(wanted, self.waiting):
            with self._guard:
                self._waiting.remove(batch)
                self._released.append(batch)
            self._thread.submit(self._write, batch)
        return self._thread.submit(lambda: None)

    def tick(self, unanswered_since: datetime | None = None) -> None:
        """Write what has waited long enough, unless input from before its time may still take it back."""
        if self._recent and not self._closed and self._checking.done():
            self._checking = self._thread.submit(self._check_recent)
        now = min(self._clock(), unanswered_since or self._clock())
        if due := [batch for batch in self._waiting if batch.due and batch.due <= now]:
            self._impatient &= self.leaving
            self.release(due.__contains__)

    def leave(self) -> Future[None]:
        """Write all that waits. A busy lock is waited for once, and only until `hurry`."""
        self._impatient &= self.leaving
        self.leaving = True
        done = self.release()
        done.add_done_callback(lambda _: setattr(self, "leaving", False))
        return done

    def hurry(self) -> None:
        self._impatient = True

    def recover(self, root: Root) -> Future[None]:
        """Take over what ended workbenches left for this root. Nothing is written."""
        return self._thread.submit(self._recover, root)

    def close(self) -> list[Confirmed]:
        """Returns what was confirmed in this run and is not written. It stays stored for the next."""
        with uninterrupted(instead=self.hurry):
            if not self._closed:
                self._closed = True
                self.release()
            self._thread.shutdown()
            self._files.close()
        return self._own

    def _confirm(self, batch: Batch) -> None:
        self._impatient = False
        root, now = str(batch.root.identity), stamp(self._clock())
        for intent in batch.intents:
            action, actor, target, answers, _, parts, done = intent
            entry = Confirmed(root, action.id, action.label, actor, target, [*parts], dict(answers), now)
            entry.done = dict(done)
            entry.cause = ENDED_MIDWAY if entry.done else "was not written: the workbench ended first"
            batch.entries[_identity(intent)] = entry
            self._own.append(entry)
            self._store(entry)

    def _store(self, entry: Confirmed) -> None:
        try:
            self._files.store(entry)
            self.trouble = ""
        except OSError as error:  # a home that cannot be written must not stop the work
            cause = f"the state folder cannot be written ({error.strerror})"
            self.trouble = f"{cause}, so a crash would lose this"

    def _write(self, batch: Batch) -> None:
        for intent, result in each_in_turn(batch.intents, partial(self._perform, batch), writing=True):
            entry = batch.entries[_identity(intent)]
            if isinstance(result, Outcome):
                self.dismiss([entry])
                if result.changes:
                    self._recent.append(_RecentWrite(batch.root, entry, result, self._clock() + _WATCHED_FOR))
            else:
                self._failed(entry, f"was not written: {result}", unattended=batch.held)
            batch.results.append((intent, result))
            self._changed()
            if batch.stopped:
                break
        try:
            for listener in [] if self._closed else list(self.listeners):
                listener(batch)
        finally:
            with self._guard, suppress(ValueError):
                self._released.remove(batch)
            self._changed()

    def _perform(self, batch: Batch, intent: Intent) -> Outcome:
        entry = batch.entries[_identity(intent)]

        def note(receipt: Receipt) -> None:
            if entry.done:
                entry.cause = ENDED_MIDWAY
            entry.receipt = receipt._asdict()
            self._store(entry)

        progress = Progress(batch.touched.append, note, entry.done.__setitem__, lambda: self._impatient)
        try:
            return perform(batch.root, intent, self._clock, progress, gate=self.gate)
        except GuildboardError as error:
            self._impatient |= isinstance(error, LockBusyError)  # the other rows need not wait as well
            if seen := intent.seen:  # the list may be showing it as it no longer is
                batch.touched.append(batch.root.config.directory(seen.kind.directory) / seen.name)
            raise
        except Exception as error:
            raise GuildboardError(f"it failed unexpectedly ({error!r}); look at the record") from error

    def _failed(self, entry: Confirmed, cause: str, *, unattended: bool) -> None:
        entry.cause, entry.receipt = cause, None
        self._store(entry)
        if unattended:
            self._unwritten.append(entry)

    def _check_recent(self) -> None:
        now = self._clock()
        for write in list(self._recent):
            gone = [trace.key for trace in write.traces if is_gone(write.root.config, trace)]
            if gone and write.missed:
                write.entry.done = {step: id for step, id in write.entry.done.items() if id not in gone}
                cause = "is gone from its file: a program that ignores the lock saved over it"
                self._own.append(write.entry)
                self._failed(write.entry, cause, unattended=True)
                self._changed()
            if (gone and write.missed) or (not gone and now > write.until):
                self._recent.remove(write)
            write.missed = bool(gone)

    def _recover(self, root: Root) -> None:
        for entry in sorted(self._files.left_behind(root.identity), key=lambda entry: entry.at):
            if catch_up(root, entry):
                self._files.remove(entry)
            else:
                self._failed(entry, entry.cause, unattended=True)
                self._changed()


def _identity(intent: Intent) -> object:
    return intent.target, intent.parts
