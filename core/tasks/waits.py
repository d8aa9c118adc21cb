"""Pending work that waits for another task. Nothing waits for good, and nothing is approved by itself."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from guildboard.core.base.text import listed
from guildboard.core.base.times import DAY
from guildboard.core.facets import AFTER
from guildboard.core.kinds import REQUESTS
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import all_rounds
from guildboard.core.tasks.tables import Tables

LONGEST_WAIT = 7 * DAY


class Ending(Enum):
    """How a task has ended, for those that wait for it."""

    GOING_ON = ""
    MERGED = "is merged"
    COMPLETED = "is completed"
    FAILED = "has failed"
    DENIED = "was denied"
    REVERTED = "was reverted"


class Holdup(NamedTuple):
    until: float
    """When it stops waiting at the latest. 0 if it waits no longer."""
    why: str


def hold(tables: Tables, request: Row, ending_of: Callable[[Row], Ending]) -> Holdup | None:
    """Whether a request still waits, and why. None for one that names nothing to wait for."""
    return holdup(tables, request, _waits_for(tables, request, ending_of), ending_of)


def holdup(tables: Tables, request: Row, ids: list[str], ending_of: Callable[[Row], Ending]) -> Holdup | None:
    """As `hold`, for the tasks of these ids, whatever the request's state."""
    going_on, ended = [], []
    for id in ids:
        if (first := tables.row(REQUESTS, id)) is None:
            if not tables.snapshot.loading:
                return Holdup(0, f"{id}, which it waits for, is unknown")
            going_on.append(id)
        elif _leads_to(tables, last := all_rounds(tables, first)[-1], request.id):
            return Holdup(0, f"it waits for {id} in a circle")
        elif (ending := ending_of(last) if last.done else Ending.GOING_ON) in (Ending.FAILED, Ending.DENIED):
            return Holdup(0, f"{last.id}, which it waits for, {ending.value}")
        elif ending in (Ending.GOING_ON, Ending.REVERTED):
            going_on.append(id)
        else:
            ended.append(f"{id} {ending.value}")
    if not going_on:
        return Holdup(0, "; ".join(ended)) if ended else None
    until = request.milestones.created + LONGEST_WAIT
    if tables.now.timestamp() >= until:
        return Holdup(0, f"it has waited 7 days for {listed(going_on)}")
    return Holdup(until, f"it waits for {listed(going_on)}")


def _waits_for(tables: Tables, request: Row, ending_of: Callable[[Row], Ending]) -> list[str]:
    """Work that is approved, and not started, waits again only for a task that was reverted."""
    if request.state != "approved":
        return request.values(AFTER) if request.state == "pending" else []
    named = filter(None, (tables.row(REQUESTS, id) for id in request.values(AFTER)))
    closed = ((first.id, row) for first in named for row in all_rounds(tables, first) if row.done)
    return list(dict.fromkeys(id for id, row in closed if ending_of(row) is Ending.REVERTED))


def awaited_rounds(tables: Tables, request: Row) -> list[Row]:
    """The last round of each task that it names."""
    ids = request.values(AFTER) if request.state == "pending" else []
    named = filter(None, (tables.row(REQUESTS, id) for id in ids))
    return [all_rounds(tables, row)[-1] for row in named]


def _leads_to(tables: Tables, start: Row, id: str) -> bool:
    found = {start.id: start}
    waiting = [start]
    while waiting and id not in found:
        new = {row.id: row for row in awaited_rounds(tables, waiting.pop()) if row.id not in found}
        found |= new
        waiting += new.values()
    return id in found


def awaited(tables: Tables) -> set[str]:
    """The ids of the rounds that pending requests wait for."""
    rounds = (each for row in tables.live_requests for each in awaited_rounds(tables, row))
    return tables.once("awaited", lambda: {each.id for each in rounds})
