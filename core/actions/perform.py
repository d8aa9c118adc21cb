"""The one path for every write: lock, read again, check, apply the rule, replace the file, release."""

import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from guildboard.core.actions.action import Action, Step
from guildboard.core.actions.fields import Situation
from guildboard.core.actions.job import Job, Result
from guildboard.core.errors import (
    ConflictError,
    GuildboardError,
    HandOverError,
    PartialError,
    RefusedError,
    UsageError,
)
from guildboard.core.store.contents import Filed
from guildboard.core.store.files import printable
from guildboard.core.store.layout import INBOXES, LENSES, MEMBERS
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root, ambient_actor
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.text import as_name, literal_lines
from guildboard.core.times import Clock, stamp, utc_now
from guildboard.core.write.change import RacedError, uninterrupted
from guildboard.core.write.locking import holding_lock

_TRIES = 10


@dataclass(frozen=True)
class Intent:
    action: Action[Any]
    actor: str | None
    target: str | None = None
    answers: Mapping[str, str] = field(default_factory=dict)
    seen: Filed[Any] | None = None
    """The file that the user was looking at. If the record differs from it now, that is a conflict."""
    messages: tuple[str, ...] = ()
    """The identities of the messages that the user was looking at."""


@dataclass(frozen=True)
class Outcome:
    results: list[Result]
    content_root: Path

    @property
    def summary(self) -> str:
        return "; ".join(result.summary for result in self.results)

    @property
    def notices(self) -> list[str]:
        return [notice for result in self.results for notice in result.notices]

    @property
    def written(self) -> list[Path]:
        return [result.change.path for result in self.results if result.change]

    @property
    def removed(self) -> list[Path]:
        return [path for result in self.results if result.change for path in result.change.removed]

    @property
    def diff(self) -> str:
        return "".join(result.change.diff(self.content_root) for result in self.results if result.change)


def perform(
    root: Root,
    intent: Intent,
    clock: Clock = utc_now,
    *,
    dry_run: bool = False,
    touched: Callable[[Path], None] = lambda _: None,
) -> Outcome:
    """Take an action, or raise a `GuildboardError`. `touched` hears of each file changed, even then."""
    action = intent.action
    if action.takes_lock and not intent.actor:
        raise RefusedError("there is no actor; pass --actor NAME or set GUILD_ACTOR")
    if bool(intent.target) != (action.store is not None):
        raise UsageError(f"{action.id} {'needs a' if action.store else 'takes no'} TARGET")
    guild = Reader(root, clock).read((MEMBERS, LENSES))
    content_root = guild.config.content_root
    unrelated: set[Path] = set()
    try:
        # A rehearsal outside the lock: while we hold it an agent's write fails, so a refusal must not.
        results = _run(intent, guild, clock, unrelated, None)
        if not dry_run:
            lock = holding_lock(
                content_root, actor=intent.actor or "", passage=action.passage, verb=action.verb
            )
            with uninterrupted(), lock if action.takes_lock else nullcontext():
                results = _run(intent, guild, clock, unrelated, touched)
    except OSError as error:
        raise GuildboardError(f"{_cause(error)}. Nothing was changed") from error
    return Outcome(results, content_root)


def _run(
    intent: Intent,
    guild: Snapshot,
    clock: Clock,
    unrelated: set[Path],
    touched: Callable[[Path], None] | None,
) -> list[Result]:
    """Decide every step, and carry them out unless `touched` is None."""
    job = _job(intent, guild, clock, unrelated)
    done: list[Result] = []
    failures: list[Exception] = []
    for step in intent.action.steps(job):
        try:
            done.append(_take(step, job, touched))
        except (GuildboardError, OSError) as error:
            failures.append(error)
            if not intent.action.independent_steps:
                break
    if not failures:
        return done
    if touched is None and done and intent.action.independent_steps:
        return [*done, *(Result(f"would fail: {_cause(failure)}") for failure in failures)]
    if touched is None or not done:
        raise failures[0]
    lines = [
        *(f"done: {result.summary}" for result in done),
        *(f"failed: {_cause(each)}" for each in failures),
    ]
    raise PartialError("\n  ".join([f"{intent.action.id} was only partly done:", *lines]))


def _job(intent: Intent, guild: Snapshot, clock: Clock, unrelated: set[Path]) -> Job[Any]:
    action, actor, target, messages = intent.action, intent.actor or "", intent.target or "", intent.messages
    if action.store is INBOXES:
        owner, _, identity = target.partition("/")
        target, messages = as_name(owner), (identity,) if identity else messages
    ambient = ambient_actor()
    invoked_by = ambient if ambient != actor else None
    job = Job(
        guild, action.store, target, actor, invoked_by, stamp(clock()), intent.seen, messages, unrelated
    )
    record = job.document.record if action.store and guild.content_root.status == "read" else None
    situation: Situation[Any] = Situation(guild, actor, record, messages[0] if messages else None)
    if reason := action.why_not(situation):
        raise RefusedError(f"cannot {action.label} {target}".strip() + f": {reason}")
    job.values = action.clean(intent.answers, situation)
    if reason := action.hand_over(situation):
        flags = [word for name, value in job.values.items() if value for word in _flag(name, value)]
        raise HandOverError(
            reason, " ".join(map(_quoted, ["gate", action.verb, target, "--by", actor, *flags]))
        )
    return job


def _take(step: Step[Any], job: Job[Any], touched: Callable[[Path], None] | None) -> Result:
    for _ in range(_TRIES):
        result = step(job)
        if touched is None:
            return result
        if result.act:
            result.act()
        if result.change is None:
            return result
        try:
            result.change.apply()
            return result
        except RacedError:
            job.forget()
        finally:
            for path in (result.change.path, *result.change.removed):
                touched(path)
    raise ConflictError("a writer that ignores the lock kept changing the file, so nothing was written")


def _cause(error: Exception) -> str:
    if not isinstance(error, OSError):
        return str(error)
    where = f" in {printable(Path(error.filename).parent)}" if error.filename else ""
    return f"cannot write{where}: {error.strerror}"


def _flag(name: str, value: str) -> list[str]:
    return [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]


def _quoted(word: str) -> str:
    """For a shell, and printable, so that what is shown and what is copied are the same command."""
    if literal_lines(word) == word:
        return shlex.quote(word)
    escaped = re.sub(rb"[^ -&(-\[\]-~]", lambda byte: b"\\x%02x" % byte[0][0], word.encode())
    return f"$'{escaped.decode()}'"
