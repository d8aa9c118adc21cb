"""Needs me: one queue across all stores."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from guildboard.core.facets import ANSWERS, AWAITS, MAY_NEED_SOMEONE, SUPERSEDES
from guildboard.core.kinds import KINDS
from guildboard.core.rows.row import Cause, Cell, Order, Row
from guildboard.core.spans import Role
from guildboard.core.times import DAY, epoch
from guildboard.core.views.directory import problem_row
from guildboard.core.views.tables import Tables

REASONS: dict[str, Role] = {
    "fix": "bad",
    "failed": "bad",
    "stalled": "bad",
    "rejected": "bad",
    "decide": "warn",
    "review": "accent",
    "finish": "accent",
    "start": "accent",
    "respond": "warn",
    "read": "link",
    "finding": "bad",
    "resume": "accent",
    "triage": "good",
}
_RANKS = {reason: rank * 10 for rank, reason in enumerate(REASONS)}
_CRITICAL_RANK = _RANKS["fix"] + 1
_CONCERN_DAYS = 30
_TROUBLE_SECONDS = 7 * DAY


class Need(NamedTuple):
    order: Order
    subject: Row
    cause: Cause
    since: float
    critical: bool

    @classmethod
    def of(cls, row: Row, cause: Cause) -> "Need":
        since = epoch(cause.since)
        critical = cause.reason in ("triage", "finding") and "severity:critical" in row.facets
        rank = _CRITICAL_RANK if critical else _RANKS[cause.reason] + cause.rank
        return cls((rank, since, *row.tiebreak), row, cause, since, critical)

    @property
    def reason(self) -> str:
        return self.cause.reason

    @property
    def id(self) -> str:
        return self.subject.id

    @property
    def title(self) -> str:
        return self.subject.title

    @property
    def state(self) -> str:
        return self.subject.state

    @property
    def at(self) -> str | None:
        """Since when it has been waiting."""
        return self.cause.since

    @property
    def cells(self) -> list[Cell]:
        return [Cell(self.reason, "bad" if self.critical else REASONS[self.reason], 8), *self.subject.brief]

    def summary(self) -> dict[str, Any]:
        why = {"note": self.cause.note} if self.cause.note else {}
        return {**self.subject.summary(), "at": self.at, "reason": self.reason, **why}


class Queue(NamedTuple):
    needs: list[Need]
    snoozed: list[Need]
    changes_at: float
    """When a stall begins or a snooze ends, with no file changing."""


def queue(tables: Tables) -> Queue:
    return tables.once("queue", lambda: _queue(tables))


def _queue(tables: Tables) -> Queue:
    now, viewer = tables.now.timestamp(), tables.viewer
    errors = (problem for problem in tables.snapshot.problems if problem.severity == "error")
    found = sorted(Need.of(problem_row(problem), Cause("fix", None)) for problem in errors)
    changes_at = math.inf
    for need in _candidates(tables):
        reason = need.cause.reason
        if reason == "stalled" and now < need.since + viewer.stall_seconds:
            changes_at = min(changes_at, need.since + viewer.stall_seconds)
        elif reason in ("failed", "rejected"):
            if _unaddressed(need, tables):
                found.append(need)
        elif reason != "respond" or unanswered(need.subject, need.cause, tables):
            found.append(need)
    if not viewer.snoozes:
        return Queue(found, [], changes_at)
    awake, snoozed = [], []
    for need in found:
        snooze = viewer.snoozes.get(need.subject.id)
        if snooze and snooze.holds(need.subject, now):
            snoozed.append(need)
            changes_at = min(changes_at, snooze.until or math.inf)
        else:
            awake.append(need)
    return Queue(awake, snoozed, changes_at)


def _candidates(tables: Tables) -> list[Need]:
    """What each row can tell by itself. Closed work is unpacked only if it is recent or awaits the actor."""
    actor = tables.actor
    host = actor in tables.snapshot.config.host_names
    horizon = (tables.now.timestamp() // DAY - _CONCERN_DAYS - 1) * DAY
    awaited = f"{AWAITS}:{actor}"

    def pick(rows: list[Row]) -> list[Need]:
        asking = [row for row in rows if MAY_NEED_SOMEONE in row.facets]
        possible = [row for row in asking if not row.done or row.latest >= horizon or awaited in row.facets]
        return [need for row in possible for need in _needs_of(row, actor, host)]

    return tables.derived(("needs", actor, host, horizon), KINDS, pick)


def _needs_of(row: Row, actor: str | None, host: bool) -> Iterator[Need]:
    """One for each reason: the row puts its most pressing cause of a reason first."""
    taken = set()
    for cause in row.causes:
        if cause.reason not in taken and _is_for(cause, actor, host):
            taken.add(cause.reason)
            yield Need.of(row, cause)


def _is_for(cause: Cause, actor: str | None, host: bool) -> bool:
    steering = host or actor is None
    match cause.reason:
        case "decide":
            return host or actor not in cause.names
        case "failed" | "stalled":
            return (steering or actor in cause.names) and cause.by != actor
        case "rejected":
            return steering
        case "finding" | "resume" | "triage":
            return True
    return actor in cause.names


def _unaddressed(need: Need, tables: Tables) -> bool:
    """Whether a failure or a rejection is recent, and no request has taken it up since."""
    request = need.subject
    happened = request.work.closed if need.reason == "rejected" else need.since
    if tables.now.timestamp() - happened > _TROUBLE_SECONDS:
        return False
    others = (mention.source for mention in tables.mentions(request) if mention.source.kind == "request")
    return not any(
        other.work.created >= need.since or f"{SUPERSEDES}:{request.id}" in other.facets for other in others
    )


def unanswered(request: Row, concern: Cause, tables: Tables) -> bool:
    """guild-cli's rule: a concern is answered by a later request or issue of an author that names it."""
    raised = epoch(concern.since)
    if (tables.now.timestamp() - raised) // DAY > _CONCERN_DAYS:
        return False
    for mention in tables.mentions(request):
        other = mention.source
        if f"{ANSWERS}:{request.id}" in other.facets:
            filing = other.events[0]
            if filing.by in concern.names and epoch(filing.at) > raised:
                return False
    return True
