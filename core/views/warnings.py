"""What is likely to go wrong with a live request."""

from collections.abc import Iterator

from guildboard.core.rows.row import Cell, Row
from guildboard.core.times import DAY, duration
from guildboard.core.views.board import Listed
from guildboard.core.views.needs import Need
from guildboard.core.views.tables import Tables

_MOST_RIVALS = 5


def early_warnings(tables: Tables, row: Row) -> Iterator[str]:
    if row.kind != "request" or row.done:
        return
    if rivals := tables.rivals(row):
        more = f" and {len(rivals) - _MOST_RIVALS:,} more" if len(rivals) > _MOST_RIVALS else ""
        yield f"also live on this target: {', '.join(rivals[:_MOST_RIVALS])}{more}"
    work = row.work
    silence = tables.now.timestamp() - work.last_sign
    if row.state == "executing" and work.last_sign and silence >= DAY:
        yield f"executing with no sign of life for {duration(silence)}"
    yield from work.warnings


def flagged_cells(tables: Tables, row: Listed) -> list[Cell]:
    """A row's cells, the first of them with a `▲` if there is a warning."""
    first, *rest = row.cells
    if isinstance(row, Need | Row) and any(early_warnings(tables, row.subject)):
        if isinstance(row, Need):
            first = first._replace(text=f"{first.text}▲"[: first.width])
        else:
            first = first._replace(text=f"▲ {row.state}", role="bad")
    if isinstance(row, Row) and row.state == "superseded":
        first = first._replace(text="old ctx", role="faint")
    return [first, *rest]
