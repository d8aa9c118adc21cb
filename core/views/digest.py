"""How the work went in a span of time. It counts nothing for any person."""

import math
import statistics
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from typing import Literal, NamedTuple

from guildboard.core.base.doc import Role
from guildboard.core.base.text import count, dotted
from guildboard.core.base.times import epoch
from guildboard.core.facets import HANDED, UNCHECKED
from guildboard.core.kinds import BY_SOURCE, GRAVE_SEVERITIES, REQUESTS, REVIEWS
from guildboard.core.rows.row import WATCHED_SECONDS, Row
from guildboard.core.tasks.rounds import Ending
from guildboard.core.views.needs import Need, queue
from guildboard.core.work.judge import Stage
from guildboard.core.work.tables import WorkTables

OUTCOMES = ("completed", "failed", "denied", "handed_on")

Unit = Literal["day", "week", "month", "year"]

_LONGEST_SPANS: dict[Unit, int] = {"day": 45, "week": 26 * 7, "month": 3 * 365}
"""In days. A longer span is counted in the next unit, so that its table stays short."""
_MOST_EMPTY_DAYS = 3660


class Wait(NamedTuple):
    number: int
    median_seconds: float | None
    p90_seconds: float | None


class Period(NamedTuple):
    date: date
    """Its first day."""
    opened: int
    closed: int


class Digest(NamedTuple):
    since: float
    until: float
    requests: dict[str, list[Row]]
    """`created`, each outcome, `unchecked`, `merged`, `unmerged` and `reverted`, the oldest first."""
    waits: dict[str, Wait]
    """Those that ended in the span."""
    days: list[Period]
    """Local days. Over more than ten years, only those on which something happened."""
    unit: Unit
    periods: list[Period]
    """The same, in `unit`."""
    needs: list[Need]
    """What needs the actor now, whatever the span."""
    grave: list[Row]
    """The high and critical issues and findings that were raised in the span, the gravest first."""

    def label(self, period: Period) -> str:
        return period.date.isoformat()[: {"month": 7, "year": 4}.get(self.unit, 10)]


def digest(tables: WorkTables, since: float, until: float) -> Digest:
    timed: dict[str, list[tuple[float, str, Row]]] = {name: [] for name in ("created", *OUTCOMES)}
    waits: dict[str, list[float]] = {"decide": [], "start": [], "finish": []}

    def within(moment: float) -> bool:
        return moment > 0 and since <= moment <= until

    for row in (row for row in tables.active_since(since) if row.kind == "request"):
        work = row.milestones
        if within(work.created):
            timed["created"].append((work.created, row.id, row))
        if within(work.closed) and row.state in OUTCOMES:
            timed["handed_on" if HANDED in row.facets else row.state].append((work.closed, row.id, row))
        steps = (work.created, work.decided, work.started, work.closed)
        for seconds, start, end in zip(waits.values(), steps, steps[1:], strict=False):
            if start and within(end):
                seconds.append(max(0.0, end - start))
    requests = {name: [row for _, _, row in sorted(rows)] for name, rows in timed.items()}
    requests["unchecked"] = [row for row in requests["completed"] if UNCHECKED in row.facets]
    requests |= _by_merge(tables, since, until)
    opened = Counter(_day_of(at) for at, _, _ in timed["created"])
    closed = Counter(_day_of(at) for name in OUTCOMES for at, _, _ in timed[name])
    summed = {name: _wait(seconds) for name, seconds in waits.items()}
    busy = sorted({*opened, *closed})
    span = (busy[-1] - busy[0]).days + 1 if busy else 0
    dates = busy if span > _MOST_EMPTY_DAYS else [busy[0] + timedelta(days=n) for n in range(span)]
    days = [Period(day, opened[day], closed[day]) for day in dates]
    fitting: list[Unit] = [unit for unit, longest in _LONGEST_SPANS.items() if span <= longest]
    unit = fitting[0] if fitting else "year"
    needs, grave = queue(tables).needs, _grave(tables, since, until)
    return Digest(since, until, requests, summed, days, unit, _summed(days, unit), needs, grave)


def verdict_of(tables: WorkTables, request: Row) -> tuple[str, Role]:
    """What reviews and open findings say of finished work."""
    reviews = (mention.source.key for mention in tables.mentions(request) if mention.source.kind == "review")
    rows = (row for key in dict.fromkeys(reviews) for row in tables.snapshot.records(REVIEWS)[key].rows)
    findings = [row for row in rows if row.kind == "finding" and not row.done and _is_grave(row)]
    verdict = getattr(tables.work(request).verdict, "verdict", None)
    left = count(len(findings), "grave open finding") if findings else None
    role: Role = "bad" if verdict == "reject" else "warn" if findings or verdict == "concern" else "good"
    return dotted([verdict, left]) or "not reviewed", role if verdict or findings else "faint"


def _is_grave(row: Row) -> bool:
    return any(f"severity:{word}" in row.facets for word in GRAVE_SEVERITIES)


def _by_merge(tables: WorkTables, since: float, until: float) -> dict[str, list[Row]]:
    """The rounds that were merged or reverted in the span, and the last ones that still wait to be merged."""
    merged, reverted, unmerged = {}, {}, []
    followed_since = min(since, tables.now.timestamp() - WATCHED_SECONDS)
    for row in filter(None, (tables.row(REQUESTS, id) for id in sorted(tables.code.in_git))):
        work = tables.work(row)
        if work.stage is Stage.MERGED or work.ending is Ending.MERGED:
            if since <= max(change.merged_at or row.latest for change in work.changes) <= until:
                merged[work.changes[0].head] = row  # of rounds that share a change, the last
        elif work.stage is Stage.REVERTED:
            if since <= max(change.merged_at for change in work.changes) <= until:
                reverted[work.changes[0].head] = row
        elif work.is_open and row.state == "completed" and row.latest >= followed_since:
            unmerged.append(row)
    in_order = sorted(merged.values(), key=lambda row: row.id)
    return {"merged": in_order, "unmerged": unmerged, "reverted": list(reverted.values())}


def _grave(tables: WorkTables, since: float, until: float) -> list[Row]:
    records = (row for row in tables.active_since(since) if row.kind in ("issue", "review"))
    files = (tables.snapshot.records(BY_SOURCE[row.source_id])[row.key] for row in records if _is_grave(row))
    rows = (row for file in files for row in file.rows if row.kind != "review" and _is_grave(row))
    raised = [row for row in rows if since <= epoch(row.at) <= until]
    return sorted(raised, key=lambda row: (row.done, "severity:critical" not in row.facets, row.id))


def _day_of(at: float) -> date:
    try:
        return datetime.fromtimestamp(at, UTC).astimezone().date()
    except (OverflowError, ValueError):  # east of UTC, the last hours of 9999 are in no calendar
        return date.max


def _wait(seconds: list[float]) -> Wait:
    if not seconds:
        return Wait(0, None, None)
    slow = sorted(seconds)[math.ceil(len(seconds) * 0.9) - 1]
    return Wait(len(seconds), round(statistics.median(seconds), 3), round(slow, 3))


def _summed(days: list[Period], unit: Unit) -> list[Period]:
    periods: dict[date, Period] = {}
    for day, opened, closed in days:
        monday, month = day - timedelta(days=day.weekday()), day.replace(day=1)
        first = {"day": day, "week": monday, "month": month, "year": month.replace(month=1)}[unit]
        so_far = periods.get(first, Period(first, 0, 0))
        periods[first] = Period(first, so_far.opened + opened, so_far.closed + closed)
    return list(periods.values())
