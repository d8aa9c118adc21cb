"""The one path for every write: lock, read again, check, apply the rule, replace the file, release."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from guildboard.core.actions import hand_over
from guildboard.core.actions.action import Action, Step
from guildboard.core.actions.context import Result, WriteContext
from guildboard.core.actions.fields import Values
from guildboard.core.actions.gate import NEWEST, Gate
from guildboard.core.actions.receipts import Receipt, entries_by, receipt_for
from guildboard.core.base import errors
from guildboard.core.base.errors import ConflictError, GuildboardError, RefusedError, UsageError
from guildboard.core.base.programs import uninterrupted
from guildboard.core.base.text import as_name, printable
from guildboard.core.base.times import Clock, stamp, utc_now
from guildboard.core.kinds import REQUESTS
from guildboard.core.store.parsing import Parsed, parse_file
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root, ambient_actor
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.write.change import Change, RacedError
from guildboard.core.write.documents import full_id
from guildboard.core.write.locking import holding_lock

_TRIES = 10

Touched = Callable[[Path], None]


class Progress(NamedTuple):
    """How the caller of `perform` follows the write."""

    touched: Touched = lambda _: None
    """Hears of each file that was changed, even if the action then fails."""
    about_to_write: Callable[[Receipt], None] = lambda _: None
    step_done: Callable[[str, str], None] = lambda step, id: None
    impatient: Callable[[], bool] = lambda: False
    """Ends the wait for a busy lock."""


_QUIET = Progress()


class Intent(NamedTuple):
    action: Action[Any]
    actor: str | None
    target: str | None = None
    answers: Values = {}
    seen: Parsed | None = None
    """The record that the user was looking at. If the file differs from it now, that is a conflict."""
    parts: tuple[str, ...] = ()
    """The messages or the entry that the user was looking at."""
    done: Mapping[str, str] = {}
    """The steps that an earlier try wrote, each with its id. They are left out."""


class Outcome(NamedTuple):
    results: list[Result]
    content_root: Path

    @property
    def summary(self) -> str:
        return "; ".join(result.summary for result in self.results if result.summary)

    @property
    def notices(self) -> list[str]:
        return [notice for result in self.results for notice in result.notices]

    @property
    def changes(self) -> list[Change]:
        return [result.change for result in self.results if result.change]

    @property
    def written(self) -> list[Path]:
        by_gate = [path for result in self.results for path in result.written]
        return [*(change.path for change in self.changes), *by_gate]

    @property
    def removed(self) -> list[Path]:
        return [path for change in self.changes for path in change.removed]

    @property
    def diff(self) -> str:
        return "".join(change.diff(self.content_root) for change in self.changes)


def rehearse(root: Root, intent: Intent, clock: Clock = utc_now, *, gate: Gate | None = None) -> Outcome:
    """What `perform` would do, or the error that it would raise. Nothing is locked or written."""
    guild = _read_for(root, intent, clock)
    with _disk_errors():
        context = _context(intent, guild, clock, set())
        if gate := _needed_gate(intent.action, context, gate):
            version = gate.version(root)
            command = hand_over.command_for(intent.action, context.situation, context.values, gate, version)
            would = Result(f"would run {command}", context.target or None)
            return Outcome([would], context.config.content_root)
        return _outcome(_decide(context, intent), intent, context)


def perform(
    root: Root, intent: Intent, clock: Clock = utc_now, progress: Progress = _QUIET, gate: Gate | None = None
) -> Outcome:
    """Take an action, or raise a `GuildboardError`."""
    action = intent.action
    guild = _read_for(root, intent, clock)
    unrelated: set[Path] = set()
    with _disk_errors():
        # First outside the lock: while we hold it an agent's write fails, so a refusal must not.
        context = _context(intent, guild, clock, unrelated)
        if gate := _needed_gate(action, context, gate):
            gate.version(root)  # while ctrl+c still ends us at once
            entries = entries_by(context.actor, context.record) if context.target else 0
            progress.about_to_write(Receipt(REQUESTS.source_id, context.target, True, entries_before=entries))
            with uninterrupted():
                results = [hand_over.run_through(gate, action, context, progress.touched)]
            return _outcome(results, intent, context)
        _decide(context, intent)
        content_root = guild.config.content_root
        lock = holding_lock(content_root, context.actor, action.program, action.verb, progress.impatient)
        with uninterrupted(), lock if action.takes_lock else nullcontext() as reclaimed:
            context = _context(intent, guild, clock, unrelated)
            _needed_gate(action, context, None)
            results = _carry_out(context, intent, progress)
    if reclaimed:
        notice = f"reclaimed the stale lock of {reclaimed.who} ({reclaimed.rule})"
        results.append(Result("", notices=(notice,)))
    return _outcome(results, intent, context)


def step_names(root: Root, intent: Intent) -> list[str]:
    """Every step of an action, in order. None if it can no longer be taken."""
    with suppress(GuildboardError, OSError):
        return list(intent.action.steps(_context(intent, _read_for(root, intent, utc_now), utc_now, set())))
    return []


def target_record(root: Root, intent: Intent, clock: Clock) -> Any:
    """Read the target's record from its file. Raises as `perform` does if the action is refused."""
    with _disk_errors():
        return _context(intent, _read_for(root, intent, clock), clock, set()).record


def each_in_turn(
    wanted: Sequence[Intent], take: Callable[[Intent], Outcome], *, writing: bool
) -> Iterator[tuple[Intent, Outcome | GuildboardError]]:
    """A row that fails does not stop the rest. The lock is released between rows."""
    ours: dict[bytes, Parsed] = {}
    for intent in wanted:
        seen = intent.seen
        try:
            outcome = take(intent._replace(seen=ours.get(seen.digest, seen)) if seen else intent)
        except GuildboardError as error:
            yield intent, error
            continue
        # Two findings share a file, and our own first write is no conflict for the second.
        if writing and seen and intent.action.part_field and outcome.changes:
            ours[seen.digest] = parse_file(seen.kind, seen.name, outcome.changes[-1].data)
        yield intent, outcome


def _read_for(root: Root, intent: Intent, clock: Clock) -> Snapshot:
    action = intent.action
    if action.needs_actor and not intent.actor:
        raise RefusedError("there is no actor; pass --actor NAME or set GUILD_ACTOR")
    if bool(intent.target) != (action.target is not None):
        raise UsageError(f"{action.id} {'needs a' if action.target else 'takes no'} TARGET")
    if root.as_of:
        raise RefusedError("the past is read-only")
    if root.repointed:
        raise ConflictError("--root leads to another folder than when this was read, so nothing was written")
    return Reader(root, clock).read(action.reads)


def _context(intent: Intent, guild: Snapshot, clock: Clock, unrelated: set[Path]) -> WriteContext[Any]:
    """Checks the action and its answers against the record as it is now."""
    action, actor = intent.action, intent.actor or ""
    target, parts = named_target(intent, guild)
    ambient = ambient_actor()
    context: WriteContext[Any] = WriteContext(
        guild=guild,
        kind=action.target,
        target=target,
        parts=parts,
        actor=actor,
        invoked_by=ambient if ambient != actor else None,
        now=stamp(clock()),
        seen=intent.seen,
        may_change=action.on_messages,
        unrelated=unrelated,
        done=dict(intent.done),
    )
    situation = context.situation
    if reason := action.why_not(situation):
        raise RefusedError(f"cannot {action.label} {target}".strip() + f": {reason}")
    named_part = {action.part_field: parts[0]} if action.part_field and parts else {}
    context.values = action.clean({**named_part, **intent.answers}, situation)
    return context


def _needed_gate(action: Action[Any], context: WriteContext[Any], gate: Gate | None) -> Gate | None:
    """None if we can take the action ourselves."""
    reason = action.hand_over(context.situation)
    if reason and gate is None:
        command = hand_over.command_for(action, context.situation, context.values, None, NEWEST)
        raise errors.HandOverError(f"{reason}. Set `gate` in your settings to have it run from here", command)
    return gate if reason else None


def _outcome(results: list[Result], intent: Intent, context: WriteContext[Any]) -> Outcome:
    if cautions := intent.action.cautions(context.values):
        results.append(Result("", notices=tuple(cautions)))
    return Outcome(results, context.config.content_root)


def named_target(intent: Intent, guild: Snapshot) -> tuple[str, tuple[str, ...]]:
    """The target's id and its parts, from an id in any form that a list gives."""
    kind, target = intent.action.target, (intent.target or "").partition("#")[0]
    if kind is None:
        return "", ()
    part = ""
    if intent.action.on_messages or intent.action.part_field:
        target, _, part = target.partition("/")
    target = as_name(target) if intent.action.on_messages else full_id(guild.config, kind, target)
    return target, (part,) if part else intent.parts


def _decide(context: WriteContext[Any], intent: Intent) -> list[Result]:
    decided, failures = _run_steps(context, intent, lambda _, step, last: step(context))
    if failures and not (decided and intent.action.independent_steps):
        raise failures[0]
    return [*decided, *(Result(f"would fail: {_cause(failure)}") for failure in failures)]


def _carry_out(context: WriteContext[Any], intent: Intent, progress: Progress) -> list[Result]:
    done, failures = _run_steps(context, intent, partial(_apply, context, progress))
    if not failures:
        return done
    if not done:
        raise failures[0]
    lines = [f"{intent.action.id} was only partly done:"]
    lines += [f"done: {result.summary}" for result in done]
    lines += [f"failed: {_cause(failure)}" for failure in failures]
    raise errors.PartialError("\n  ".join(lines))


def _run_steps(
    context: WriteContext[Any], intent: Intent, take: Callable[[str, Step[Any], bool], Result]
) -> tuple[list[Result], list[Exception]]:
    results: list[Result] = []
    failures: list[Exception] = []
    steps = [each for each in intent.action.steps(context).items() if each[0] not in intent.done]
    if not steps:
        raise RefusedError("all of that is written already")
    for number, (name, step) in enumerate(steps, 1):
        try:
            results.append(take(name, step, number == len(steps) and not failures))
            context.done[name] = results[-1].id or ""
        except (GuildboardError, OSError) as error:
            failures.append(error)
            if not intent.action.independent_steps:
                break
    return results, failures


def _apply(context: WriteContext[Any], progress: Progress, name: str, step: Step[Any], last: bool) -> Result:
    for _ in range(_TRIES):
        result = step(context)
        if result.act:
            result.act()
        if result.change is None:
            return result
        if receipt := receipt_for(result.change, context.now, name, last=last):
            progress.about_to_write(receipt)
        try:
            result.change.apply()
            progress.step_done(name, result.id or "")
            return result
        except RacedError:
            context.forget()
        finally:
            for path in (result.change.path, *result.change.removed):
                progress.touched(path)
    raise ConflictError("a writer that ignores the lock kept changing the file, so nothing was written")


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GuildboardError(f"{_cause(error)}. Nothing was changed") from error


def _cause(error: Exception) -> str:
    if not isinstance(error, OSError):
        return str(error)
    where = f" in {printable(Path(error.filename).parent)}" if error.filename else ""
    return f"cannot write{where}: {error.strerror}"
