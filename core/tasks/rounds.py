"""Requests that follow each other are the rounds of one task."""

from guildboard.core.facets import A_ROUND, ABORTED, FOLLOWS
from guildboard.core.kinds import REQUESTS
from guildboard.core.prose.ids import short_title
from guildboard.core.rows.row import Row
from guildboard.core.tasks.tables import Tables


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
