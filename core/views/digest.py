"""How the work went in a span of time. It describes requests, and counts nothing for any person."""

import math
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from guildboard.core.rows.row import Row
from guildboard.core.views.tables import Tables

OUTCOMES = ("completed", "failed", "denied")


class Wait(NamedTuple):
    number: int
    median_seconds: float | None
    p90_seconds: float | None


class Day(NamedTuple):
    date: date
    opened: int
    closed: int


class Digest(NamedTuple):
    since: float
    until: float
    requests: dict[str, list[Row]]
    """`created`, each outcome and `unchecked`, the oldest first."""
    waits: dict[str, Wait]
    """Those that ended in the span."""
    days: list[Day]
    """Local days."""


def digest(tables: Tables, since: float, until: float) -> Digest:
    timed: dict[str, list[tuple[float, str, Row]]] = {name: [] for name in ("created", *OUTCOMES)}
    waits: dict[str, list[float]] = {"decide": [], "start": [], "finish": []}

    def within(moment: float) -> bool:
        return moment > 0 and since <= moment <= until

    for row in (row for row in tables.active_since(since) if row.kind == "request"):
        work = row.work
        if within(work.created):
            timed["created"].append((work.created, row.id, row))
        if within(work.closed) and row.state in OUTCOMES:
            timed[row.state].append((work.closed, row.id, row))
        steps = (work.created, work.decided, work.started, work.closed)
        for seconds, start, end in zip(waits.values(), steps, steps[1:], strict=False):
            if start and within(end):
                seconds.append(max(0.0, end - start))
    requests = {name: [row for _, _, row in sorted(rows)] for name, rows in timed.items()}
    requests["unchecked"] = [row for row in requests["completed"] if "is:unchecked" in row.facets]
    opened = Counter(_day_of(at) for at, _, _ in timed["created"])
    closed = Counter(_day_of(at) for name in OUTCOMES for at, _, _ in timed[name])
    summed = {name: _wait(seconds) for name, seconds in waits.items()}
    return Digest(since, until, requests, summed, _days(opened, closed))


def _day_of(at: float) -> date:
    return datetime.fromtimestamp(at, UTC).astimezone().date()


def _wait(seconds: list[float]) -> Wait:
    if not seconds:
        return Wait(0, None, None)
    seconds.sort()
    size = len(seconds)
    median = (seconds[size // 2] + seconds[(size - 1) // 2]) / 2
    return Wait(size, round(median, 3), round(seconds[math.ceil(size * 0.9) - 1], 3))


def _days(opened: Counter[date], closed: Counter[date]) -> list[Day]:
    """From the first on which something happened to the last."""
    if not (busy := {*opened, *closed}):
        return []
    days = (min(busy) + timedelta(days=n) for n in range((max(busy) - min(busy)).days + 1))
    return [Day(day, opened[day], closed[day]) for day in days]
