"""Requests that follow each other are the rounds of one task."""

from guildboard.core.facets import FOLLOWS
from guildboard.core.kinds import REQUESTS
from guildboard.core.rows.row import Row
from guildboard.core.views.tables import Tables


def earlier_rounds(tables: Tables, request: Row) -> list[Row]:
    """The latest first."""
    found = {request.id: request}
    while (
        (ids := request.values(FOLLOWS)) and ids[0] not in found and (before := tables.row(REQUESTS, ids[0]))
    ):
        found[before.id] = request = before
    return list(found.values())[1:]


def next_rounds(tables: Tables, request: Row) -> list[Row]:
    """The requests that follow this one, the oldest first. One that was denied does not count."""
    facet = f"{FOLLOWS}:{request.id}"
    others = (each.source for each in tables.mentions(request))
    return [row for row in others if facet in row.facets and row.state != "denied"]


def all_rounds(tables: Tables, request: Row) -> list[Row]:
    """Every round of its task, the first one first."""
    found = [[request, *earlier_rounds(tables, request)][-1]]
    for each in found:  # it grows as we go
        found += [later for later in next_rounds(tables, each) if later not in found]
    return found
