"""Needs me: one queue across all stores."""

import math
from bisect import insort
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from guildboard.core.base.text import dotted, headline
from guildboard.core.base.times import DAY, epoch, stamp_of
from guildboard.core.facets import AFTER, AWAITS, MAY_NEED_SOMEONE
from guildboard.core.kinds import KINDS, REQUESTS, TROUBLES
from guildboard.core.prose.ids import ids_in
from guildboard.core.rows.layout import Rank, by_name, oldest_first
from guildboard.core.rows.row import TROUBLE_SECONDS, Cause, Cell, Order, Row, new_row
from guildboard.core.store.contents import Problem
from guildboard.core.tasks.rounds import holdup
from guildboard.core.tasks.tables import Tables, by_order
from guildboard.core.user.runs import Run
from guildboard.core.views import reasons
from guildboard.core.views.reasons import REASONS, has_passed, is_for
from guildboard.core.views.signs import Question, all_questions, open_questions, questions, signs_of_life
from guildboard.core.work.judge import JUDGED_REASONS, Stage
from guildboard.core.work.tables import WorkTables


class Need(NamedTuple):
    order: Order
    subject: Row
    cause: Cause
    since: float
    critical: bool
    asks: str | None = None
    """For a question: the id of its request, which is empty if it names none."""
    stage: Stage | None = None
    has_failed: bool = False
    """Whether its change fails once it is merged, or its last merge did."""

    @classmethod
    def of(cls, row: Row, cause: Cause) -> "Need":
        since = epoch(cause.since)
        critical = cause.reason in ("triage", "finding") and "severity:critical" in row.facets
        rank = reasons.CRITICAL_RANK if critical else REASONS[cause.reason].rank + cause.rank
        return cls((rank, since, *row.order[2:]), row, cause, since, critical)

    @property
    def reason(self) -> str:
        return self.cause.reason

    @property
    def is_question(self) -> bool:
        return self.asks is not None

    @property
    def conflicts(self) -> bool:
        return self.stage is Stage.CONFLICTS

    @property
    def label(self) -> str:
        word = "unread" if self.reason == "read" else self.reason
        return "asks" if self.is_question else "rebase" if self.conflicts else word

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
        is_urgent = self.critical or self.is_question or self.conflicts
        return [Cell(self.label, "bad" if is_urgent else REASONS[self.reason].role, 8), *self.subject.brief]

    @property
    def rings(self) -> bool:
        if trouble := TROUBLES.get(self.subject.kind):
            return trouble.rings
        return self.critical or self.is_question or REASONS[self.reason].rings

    @property
    def remedies(self) -> Mapping[str, str]:
        if trouble := TROUBLES.get(self.subject.kind):
            return reasons.NOTICE_REMEDIES.get(self.subject.state, trouble.remedies)
        if self.has_failed and self.stage is Stage.TO_MERGE:
            return reasons.SEND_FAILURE
        usual = reasons.REBASE if self.conflicts else REASONS[self.reason].remedies
        return reasons.ANSWER if self.is_question else usual

    def summary(self) -> dict[str, Any]:
        why = {"note": self.cause.note} if self.cause.note else {}
        why |= {"asks": self.asks} if self.asks else {}
        return {**self.subject.summary(), "at": self.at, "reason": self.reason, **why}


class Queue(NamedTuple):
    needs: list[Need]
    snoozed: list[Need]
    waiting: list[Need]
    """The pending requests that wait for other work."""
    changes_at: float
    """When a stall begins, or a snooze or a wait ends, with no file changing."""


def queue(tables: WorkTables) -> Queue:
    return tables.once("queue", lambda: _queue(tables))


def set_aside(tables: WorkTables, view: str) -> dict[str, int]:
    """How many rows a list leaves out, by the reason."""
    found = queue(tables) if view == "needs-me" else None
    return {"snoozed": len(found.snoozed), "waiting": len(found.waiting)} if found else {}


def _queue(tables: WorkTables) -> Queue:
    now, viewer = tables.now.timestamp(), tables.viewer
    found = sorted((Need.of(row, Cause("fix", row.at)) for row in trouble_rows(tables)), key=by_order)
    changes_at = math.inf
    asking = {each.row.id: each for each in questions(tables) if _is_asked(each, tables)}
    waiting = []
    named = _named_requests(tables)
    moved = [*_needs_of_work(tables), *_early_starts(tables)]
    for candidate in _candidates(tables):
        need: Need | None = candidate
        reason = candidate.cause.reason
        if reason in JUDGED_REASONS and candidate.subject.id in tables.code.in_git:
            continue
        if reason == "stalled" and candidate.state == "approved" and tables.work(candidate.subject).why_early:
            continue
        if reason == "stalled" and (candidate.subject.id in named or candidate.subject.latest > now):
            need = _longest_silence(candidate, tables)
        elif reason in ("decide", "start") and (held := tables.hold(candidate.subject)):
            need = candidate._replace(cause=candidate.cause._replace(note=held.why))
            if held.until:
                waiting.append(need)
                changes_at = min(changes_at, held.until)
                continue
        elif asking and reason in ("read", "triage") and (question := asking.get(candidate.subject.id)):
            rank = min(candidate.order[0], reasons.ASKING_RANK)
            need = candidate._replace(order=(rank, *candidate.order[1:]), asks=question.request)
        if need is None or has_passed(need.subject, need.cause, tables):
            continue
        if reason == "stalled" and now < need.since + viewer.stall_seconds:
            changes_at = min(changes_at, need.since + viewer.stall_seconds)
        else:
            (found if need is candidate else moved).append(need)
    for need in moved:
        insort(found, need, key=by_order)

    if not viewer.snoozes:
        return Queue(found, [], waiting, changes_at)
    awake, snoozed = [], []
    for need in found:
        snooze = viewer.snoozes.get(need.subject.id)
        if snooze and snooze.holds(need.subject, now):
            snoozed.append(need)
            changes_at = min(changes_at, snooze.until or math.inf)
        else:
            awake.append(need)
    return Queue(awake, snoozed, waiting, changes_at)


def _is_asked(question: Question, tables: WorkTables) -> bool:
    return tables.actor in question.to or (tables.actor is None and question.row.kind == "issue")


def _needs_of_work(tables: WorkTables) -> Iterator[Need]:
    """Those of the requests that git has been asked about."""
    for row in filter(None, (tables.row(REQUESTS, id) for id in tables.code.in_git)):
        work = tables.work(row)
        for cause in (each for each in work.causes if is_for(each, tables.actor, tables.steers)):
            if tables.code.origin and cause.note and cause.reason == "check" and work.may_be_elsewhere:
                cause = cause._replace(note=f"{cause.note}; a fetch may bring it")
            if not has_passed(row, cause, tables):
                yield Need.of(row, cause)._replace(stage=work.stage, has_failed=bool(work.failure))


def _early_starts(tables: WorkTables) -> Iterator[Need]:
    """The work that should still wait, and that someone who does not steer has approved."""
    for row in tables.live_requests if tables.steers else ():
        approvals = [each for each in row.events if each.verb == "approved"] if row.values(AFTER) else []
        if approvals and approvals[-1].by not in (tables.actor, *tables.steerers):
            held = holdup(tables, row, row.values(AFTER), lambda last: tables.work(last).ending)
            if held and held.until:
                note = f"{approvals[-1].by} approved it, though {held.why}"
                yield Need.of(row, Cause("early", approvals[-1].at, note=note))


def _named_requests(tables: WorkTables) -> set[str]:
    """The live requests that other records mention, or that may have a branch."""

    def build() -> set[str]:
        return {row.id for row in tables.live_requests if row.state != "pending" and tables.mentions(row)}

    def update(old: set[str]) -> set[str]:
        """Extra ids are harmless, since each is checked again."""
        _, joined = tables.difference(KINDS)
        return old.union(*((row.id, *row.references) for row in joined))

    mentioned = tables.table("mentioned requests", build, update)
    return mentioned.union((each.request for each in all_questions(tables)), tables.code.in_git)


def _longest_silence(need: Need, tables: WorkTables) -> Need | None:
    """Someone who waits for an answer is not silent."""
    request = need.subject
    asking = {each.name for each in open_questions(tables, request)}
    signs = signs_of_life(tables, request)
    silences = [
        cause._replace(since=stamp_of(signs.get(cause.by or "") or max(signs.values())))
        for cause in request.causes
        if cause.reason == "stalled" and is_for(cause, tables.actor, tables.steers) and cause.by not in asking
    ]
    return min((Need.of(request, cause) for cause in silences if cause.since), key=by_order, default=None)


def _candidates(tables: WorkTables) -> list[Need]:
    """What each row can tell by itself. Closed work is unpacked only if it is recent or awaits the actor."""
    actor = tables.actor
    steers = tables.steers
    horizon = (tables.now.timestamp() // DAY - reasons.CONCERN_DAYS - 1) * DAY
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
        if cause.reason not in taken and is_for(cause, actor, steers):
            taken.add(cause.reason)
            yield Need.of(row, cause)


def trouble_rows(tables: WorkTables) -> list[Row]:
    errors = (problem for problem in tables.snapshot.problems if problem.severity == "error")
    return [*map(problem_row, errors), *_run_rows(tables), *_red_trunk(tables)]


def _run_rows(tables: Tables) -> list[Row]:
    """The commands that ended badly: for whoever steers, and for whoever pressed the key."""
    running = {run.name for run in tables.viewer.runs if run.state == "running"}
    last_check = {run.command: run for run in tables.viewer.runs if run.commit and not run.is_notice}
    return [
        _run_row(run)
        for run in tables.viewer.runs
        if run.needs_a_fix and (run.state != "held" or run.entry in running)
        if not _is_overtaken(tables, run)
        if run.state != "unable" or run is last_check[run.command]
        if tables.now.timestamp() - epoch(run.at) < TROUBLE_SECONDS
        if tables.steers or tables.actor is None or (run.actor == tables.actor and not run.rule)
    ]


def _is_overtaken(tables: Tables, run: Run) -> bool:
    """Whether an agent's request has been closed since it was started on it."""
    request = tables.row(REQUESTS, run.record) if run.worktree else None
    return request is not None and request.done and run.values.get("GUILDBOARD_STATE") != request.state


def _red_trunk(tables: WorkTables) -> Iterator[Row]:
    for check in tables.trunk_checks if tables.steers or tables.actor is None else ():
        if check.result == "failed":
            commit, first, task = tables.first_to_fail(check.run.command)
            since = dotted([f"{commit.id[:7]} {'' if task else commit.subject}".strip(), task])
            title = f"{tables.code.trunk} fails {first.command}, as far as known since {since}"
            run = replace(check.run, name=first.name, at=first.at, values={"GUILDBOARD_ID": task})
            yield _run_row(run, title, check.run.log)


def _run_row(run: Run, red_trunk: str = "", log: Path | None = None) -> Row:
    about = dotted([run.actor and f"for {run.actor}", run.record])
    fields = {name: getattr(run, name) for name in ("command", "actor", "record", "output")}
    return new_row(
        "run",
        f"run-{run.name}",
        "red" if red_trunk else run.state,
        title=headline(red_trunk or dotted([f"{run.command} {run.ending}", about])),
        at=run.at,
        order=oldest_first(Rank.PROBLEM, run.at, run.name),
        cells=[Cell("✗ command", "bad", 9)],
        fields={**fields, "log": str(log or run.log)},
        references=ids_in(run.record),
    )


def problem_row(problem: Problem) -> Row:
    where = "" if problem.source_id == "content_root" else f"{problem.path}: "
    state, cells = "unreadable" if problem.severity == "error" else "warning", [Cell("✗ error", "bad", 8)]
    title, order = where + headline(problem.message), by_name(Rank.PROBLEM, problem.path)
    return new_row("problem", problem.path, state, title=title, order=order, cells=cells)
