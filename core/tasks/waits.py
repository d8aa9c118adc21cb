"""Pending work that waits for another task. Nothing waits for good, and nothing is approved by itself."""

from typing import NamedTuple

from guildboard.core.base.text import listed
from guildboard.core.base.times import DAY
from guildboard.core.facets import AFTER
from guildboard.core.kinds import REQUESTS
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import all_rounds
from guildboard.core.tasks.tables import Tables
from guildboard.core.views.in_git import delivery, latest_verdict

LONGEST_WAIT = 7 * DAY


class Holdup(NamedTuple):
    until: float
    """When it stops waiting at the latest. 0 if it waits no longer."""
    why: str


def hold(tables: Tables, request: Row) -> Holdup | None:
    """None for a request that names nothing to wait for."""
    ids = request.values(AFTER) if request.state == "pending" else []
    if not ids:
        return None
    endings = [_ending(tables, request, id) for id in ids]
    for gone_wrong, why in filter(None, endings):
        if gone_wrong:
            return Holdup(0, why)
    awaited = listed([id for id, ending in zip(ids, endings, strict=True) if ending is None])
    if not awaited:
        return Holdup(0, "; ".join(why for _, why in filter(None, endings)))
    until = request.work.created + LONGEST_WAIT
    if tables.now.timestamp() >= until:
        return Holdup(0, f"it has waited 7 days for {awaited}")
    return Holdup(until, f"it waits for {awaited}")


def is_waiting(tables: Tables, request: Row) -> bool:
    return bool(why_early(tables, request))


def why_early(tables: Tables, request: Row) -> list[str]:
    """The warning for whoever approves a request that still waits. Empty for any other."""
    found = hold(tables, request)
    return [found.why] if found and found.until else []


def awaited_rounds(tables: Tables, request: Row) -> list[Row]:
    """The last round of each task that it names."""
    named = filter(None, (tables.row(REQUESTS, id) for id in request.values(AFTER)))
    return [all_rounds(tables, row)[-1] for row in named]


def _ending(tables: Tables, request: Row, id: str) -> tuple[bool, str] | None:
    """Whether that task has gone wrong, and how it ended. None while it goes on."""
    first = tables.row(REQUESTS, id)
    if first is None:
        return None if tables.snapshot.loading else (True, f"{id}, which it waits for, is unknown")
    last = all_rounds(tables, first)[-1]
    if _leads_to(tables, last, request.id):
        return True, f"it waits for {id} in a circle"
    if last.state in ("failed", "denied"):
        ended = "has failed" if last.state == "failed" else "was denied"
        return True, f"{last.id}, which it waits for, {ended}"
    found, verdict = delivery(tables, last), latest_verdict(last)
    if last.state != "completed" or (found is None and tables.snapshot.code.has_repository):
        return None
    if found and found.merge not in (None, "empty"):
        return (False, f"{id} is merged") if found.merge == "merged" else None
    return None if verdict and verdict.verdict == "reject" else (False, f"{id} is completed")


def _leads_to(tables: Tables, start: Row, id: str) -> bool:
    found = {start.id: start}
    waiting = [start]
    while waiting and id not in found:
        new = {row.id: row for row in awaited_rounds(tables, waiting.pop()) if row.id not in found}
        found |= new
        waiting += new.values()
    return id in found
