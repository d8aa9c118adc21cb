"""Needs me: one queue across all stores."""

import math
from bisect import insort
from collections.abc import Iterator
from typing import Any, NamedTuple

from guildboard.core.facets import ANSWERS, AWAITS, FINDING, MAY_NEED_SOMEONE, SUPERSEDES
from guildboard.core.kinds import KINDS, REVIEWS
from guildboard.core.rows.row import TROUBLE_SECONDS, Cause, Cell, Order, Row
from guildboard.core.spans import Role
from guildboard.core.times import DAY, epoch, stamp_of
from guildboard.core.views.directory import problem_row, run_rows
from guildboard.core.views.ordering import by_order
from guildboard.core.views.signs import Question, all_questions, questions, signs_of_life
from guildboard.core.views.tables import Tables

REASONS: dict[str, Role] = {
    "fix": "bad",
    "failed": "bad",
    "stalled": "bad",
    "rejected": "bad",
    "decide": "warn",
    "review": "accent",
    "check": "accent",
    "finish": "accent",
    "start": "accent",
    "respond": "warn",
    "read": "link",
    "finding": "bad",
    "resume": "accent",
    "triage": "good",
}
_RANKS = {reason: rank * 10 for rank, reason in enumerate(each for each in REASONS if each != "check")}
_RANKS["check"] = _RANKS["review"] + 5  # cursors store these numbers, so the others keep theirs
_CRITICAL_RANK = _RANKS["fix"] + 1
_ASKING_RANK = _CRITICAL_RANK + 1
_CONCERN_DAYS = 30
_MAY_PASS = frozenset(("failed", "rejected", "respond", "check", "finding"))


class Need(NamedTuple):
    order: Order
    subject: Row
    cause: Cause
    since: float
    critical: bool
    asks: str = ""
    """The id of the request whose executor waits for an answer to this row."""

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
    def label(self) -> str:
        return "asks" if self.asks else self.reason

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
        return [
            Cell(self.label, "bad" if self.critical or self.asks else REASONS[self.reason], 8),
            *self.subject.brief,
        ]

    def summary(self) -> dict[str, Any]:
        why = {"note": self.cause.note} if self.cause.note else {}
        why |= {"asks": self.asks} if self.asks else {}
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
    found += [Need.of(row, Cause("fix", row.at)) for row in run_rows(tables)]
    found.sort(key=by_order)
    changes_at = math.inf
    asking = {each.row.id: each for each in questions(tables) if _is_asked(each, tables)}
    waiting = {(each.name, each.request) for each in asking.values()}
    named = _named_requests(tables)
    moved: list[Need] = []
    for candidate in _candidates(tables):
        need: Need | None = candidate
        reason = candidate.cause.reason
        if reason == "stalled" and (candidate.subject.id in named or candidate.subject.latest > now):
            need = _longest_silence(candidate, tables, waiting)
        elif asking and reason in ("read", "triage") and (question := asking.get(candidate.subject.id)):
            rank = min(candidate.order[0], _ASKING_RANK)
            need = candidate._replace(order=(rank, *candidate.order[1:]), asks=question.request)
        if need is None or (reason in _MAY_PASS and _has_passed(need, tables)):
            continue
        if reason == "stalled" and now < need.since + viewer.stall_seconds:
            changes_at = min(changes_at, need.since + viewer.stall_seconds)
        else:
            (found if need is candidate else moved).append(need)
    for need in moved:
        insort(found, need, key=by_order)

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


def _is_asked(question: Question, tables: Tables) -> bool:
    return tables.actor in question.to or (tables.actor is None and question.row.kind == "issue")


def _named_requests(tables: Tables) -> set[str]:
    """Those whose own row may not tell their last sign of life."""

    def build() -> set[str]:
        return {row.id for row in tables.live_requests if row.state != "pending" and tables.mentions(row)}

    def update(old: set[str]) -> set[str]:
        """One too many costs only a closer look."""
        _, joined = tables.difference(KINDS)
        return old.union(*((row.id, *row.references) for row in joined))

    mentioned = tables.table("mentioned requests", build, update)
    return mentioned.union(each.request for each in all_questions(tables))


def _longest_silence(need: Need, tables: Tables, waiting: set[tuple[str, str]]) -> Need | None:
    """Someone who waits for the actor's answer is not silent."""
    request = need.subject
    signs = signs_of_life(tables, request)
    silences = [
        cause._replace(since=stamp_of(signs.get(cause.by or "") or max(signs.values())))
        for cause in request.causes
        if cause.reason == "stalled"
        and _is_for(cause, tables.actor, tables.steers)
        and (cause.by, request.id) not in waiting
    ]
    return min((Need.of(request, cause) for cause in silences if cause.since), key=by_order, default=None)


def _has_passed(need: Need, tables: Tables) -> bool:
    """Whether time, or another record, has dealt with it."""
    row, cause = need.subject, need.cause
    if need.reason in ("failed", "rejected"):
        return not _unaddressed(need, tables)
    if need.reason == "respond":
        return not unanswered(row, cause, tables)
    if not cause.expires:
        return False
    review = tables.row(REVIEWS, row.key) if row.kind == "finding" else None
    taken_up = review and any(f"{FINDING}:{row.id}" in each.source.facets for each in tables.mentions(review))
    return bool(taken_up) or tables.now.timestamp() > cause.expires


def _candidates(tables: Tables) -> list[Need]:
    """What each row can tell by itself. Closed work is unpacked only if it is recent or awaits the actor."""
    actor = tables.actor
    steers = tables.steers
    horizon = (tables.now.timestamp() // DAY - _CONCERN_DAYS - 1) * DAY
    awaited = f"{AWAITS}:{actor}"

    def pick(rows: list[Row]) -> list[Need]:
        caused = [row for row in rows if MAY_NEED_SOMEONE in row.facets]
        possible = [row for row in caused if not row.done or row.latest >= horizon or awaited in row.facets]
        return [need for row in possible for need in _needs_of(row, actor, steers)]

    return tables.derived(("needs", actor, steers, horizon), KINDS, pick)


def _needs_of(row: Row, actor: str | None, steers: bool) -> Iterator[Need]:
    """One for each reason: the row puts its most pressing cause of a reason first."""
    causes = row.causes
    # Whoever steers sees their own rejection as `rejected`, and need not respond to it as well.
    rejects = steers and any((cause.reason, cause.by) == ("rejected", actor) for cause in causes)
    taken = {"respond"} if rejects else set()
    for cause in causes:
        if cause.reason not in taken and _is_for(cause, actor, steers):
            taken.add(cause.reason)
            yield Need.of(row, cause)


def _is_for(cause: Cause, actor: str | None, steers: bool) -> bool:
    steering = steers or actor is None
    match cause.reason:
        case "decide":
            return steers or actor not in cause.names
        case "failed" | "stalled":
            return (steering or actor in cause.names) and cause.by != actor
        case "check":
            return steers and actor in cause.names and cause.by != actor
        case "rejected":
            return steering
        case "finding" | "resume" | "triage":
            return True
    return actor in cause.names


def _unaddressed(need: Need, tables: Tables) -> bool:
    """Whether a failure or a rejection is recent, and no request has taken it up since."""
    request = need.subject
    happened = request.work.closed if need.reason == "rejected" else need.since
    if tables.now.timestamp() - happened > TROUBLE_SECONDS:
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
