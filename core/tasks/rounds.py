"""How requests depend on each other: as the rounds of one task, or by waiting for another task.

Nothing waits for good, and nothing is approved by itself.
"""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from guildboard.core.base.text import listed
from guildboard.core.base.times import DAY
from guildboard.core.facets import A_ROUND, ABORTED, AFTER, FOLLOWS
from guildboard.core.kinds import REQUESTS
from guildboard.core.prose.ids import short_title
from guildboard.core.rows.row import Row
from guildboard.core.tasks.tables import Tables

LONGEST_WAIT = 7 * DAY


def earlier_rounds(tables: Tables, request: Row) -> list[Row]:
    """The latest first."""
    found = {request.id: request}
    while (before := _round_before(tables, request)) and before.id not in found:
        found[before.id] = request = before
    return list(found.values())[1:]


def next_rounds(tables: Tables, request: Row) -> list[Row]:
    """The rounds that follow this one, the oldest first, passing over those that were called off."""
    found: list[Row] = []
    seen, behind = {request.id}, [request]
    for before in behind:  # it grows as we go
        for row in (each.source for each in tables.mentions(before)):
            if f"{FOLLOWS}:{before.id}" in row.facets and row.id not in seen:
                seen.add(row.id)
                (behind if is_called_off(row) else found).append(row)
    return found


def is_called_off(row: Row) -> bool:
    """Whether a request was denied or aborted. As a later round it then leaves its task as that was."""
    return row.state == "denied" or ABORTED in row.facets


def all_rounds(tables: Tables, request: Row) -> list[Row]:
    """Every round of its task, the first one first."""
    found = [[request, *earlier_rounds(tables, request)][-1]]
    for each in found:  # it grows as we go
        found += [later for later in next_rounds(tables, each) if later not in found]
    return found


def tasks(tables: Tables) -> list[Row]:
    """The requests, less the closed ones that a later round follows."""
    rows, folded = tables.records(REQUESTS), _folded(tables)
    return [row for row in rows if row.id not in folded] if folded else rows


def unfolded_tasks(tables: Tables) -> list[Row]:
    """Each task's latest round, with the earlier ones under it."""
    rows, folded = [], dict(_folded(tables))
    for row in tasks(tables):
        rows.append(row)
        earlier = earlier_rounds(tables, row) if A_ROUND in row.facets else []
        own = [each for each in earlier if folded.pop(each.id, None)]
        rows += [each._replace(order=(*row.order, number)) for number, each in enumerate(own)]
    return rows


def shown_title(tables: Tables, row: Row) -> str:
    """A request's title in a list, after its round's number if its task has several."""
    if row.kind != "request":
        return f"on {row.title}" if row.kind == "review" else row.title
    is_folded = row.id in _folded(tables)
    number = len(earlier_rounds(tables, row)) + 1 if is_folded or A_ROUND in row.facets else 0
    under = "└ " if len(row.order) > 3 else ""
    return (f"{under}round {number} · " if is_folded or number > 1 else "") + short_title(row.title)


def _round_before(tables: Tables, request: Row) -> Row | None:
    return tables.row(REQUESTS, request.values(FOLLOWS)[0]) if A_ROUND in request.facets else None


def _folded(tables: Tables) -> dict[str, Row]:
    def find() -> dict[str, Row]:
        later = tables.with_facet(REQUESTS, A_ROUND)
        pairs = ((_round_before(tables, row), row) for row in later if not is_called_off(row))
        found = {before.id: before for before, row in pairs if before and before.done and before.id < row.id}
        for row in [each for each in found.values() if is_called_off(each)]:
            found |= {each.id: each for each in earlier_rounds(tables, row) if each.done}
        return found

    return tables.once("folded rounds", find)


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
