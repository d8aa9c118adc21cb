"""What is likely to go wrong with a live request."""

from collections.abc import Iterator

from guildboard.core.base.text import listed
from guildboard.core.base.times import DAY, duration
from guildboard.core.facets import SESSION
from guildboard.core.kinds import REQUESTS
from guildboard.core.rows.row import Cell, Row
from guildboard.core.views.board import Listed
from guildboard.core.views.needs import Need
from guildboard.core.views.signs import open_questions, signs_of_life
from guildboard.core.work.judge import Stage
from guildboard.core.work.tables import WorkTables

_MOST_RIVALS = 5


def early_warnings(tables: WorkTables, row: Row) -> Iterator[str]:
    if row.kind != "request":
        return
    yield from question_warnings(tables, row)
    work, origin = tables.work(row), tables.code.origin
    yield from work.warnings()
    is_unseen = origin and origin.ahead and any(each.is_from_a_clone for each in work.changes)
    if origin and is_unseen and work.is_open and (work.conflict or work.failure):
        yield f"its agent works from {origin.name}, and cannot see your {tables.code.trunk}; push first"
    if row.done:
        return
    if rivals := tables.rivals(row):
        yield f"also live on this target: {listed(rivals, _MOST_RIVALS)}"
        yield from _attribution_risks(tables, row, rivals)
    last_sign = max(signs_of_life(tables, row).values(), default=0) if row.state == "executing" else 0
    if last_sign and (silence := tables.now.timestamp() - last_sign) >= DAY:
        yield f"executing with no sign of life for {duration(silence)}"
    yield from row.milestones.warnings


def question_warnings(tables: WorkTables, request: Row) -> list[str]:
    return [f"{each.name} asks: {each.row.title}" for each in open_questions(tables, request)]


def _attribution_risks(tables: WorkTables, row: Row, rivals: list[str]) -> Iterator[str]:
    author = row.fields["from"]
    others = filter(None, (tables.row(REQUESTS, id) for id in rivals)) if row.values(SESSION) else ()
    sessions = {each for other in others if other.fields["from"] == author for each in other.values(SESSION)}
    if len(sessions := sessions.union(row.values(SESSION))) > 1:
        yield f"attribution risk: {author} works on this target from {len(sessions)} sessions"


def flagged_cells(tables: WorkTables, row: Listed) -> list[Cell]:
    """A row's cells, the first of them with a `▲` for a warning or a `?` for an open question."""
    first, *rest = _staged_cells(tables, row) if isinstance(row, Row) and row.kind == "request" else row.cells
    if isinstance(row, Need | Row) and any(early_warnings(tables, row.subject)):
        sign = "?" if open_questions(tables, row.subject) else "▲"
        if isinstance(row, Need):
            first = first._replace(text=first.text + sign)
        else:
            first = first._replace(text=f"{sign} {first.text[2:]}", role="bad")
    if isinstance(row, Row) and row.state == "superseded":
        first = first._replace(text="old ctx", role="faint")
    return [first, *rest]


def _staged_cells(tables: WorkTables, request: Row) -> list[Cell]:
    """A request's cells, with its stage and who has it now."""
    (first, id, who), stage = request.cells, tables.work(request).stage
    if stage in (Stage.TO_CHECK, Stage.REJECTED, Stage.TO_MERGE, Stage.CONFLICTS):
        steerer = tables.actor if tables.steers else next(iter(tables.steerers), request.fields["from"])
        reviewer = stage is Stage.TO_CHECK and request.milestones.reviewer
        who = who._replace(text=f"with {reviewer or steerer}")
    return [Cell(f"{stage.mark} {stage.word}", stage.role, first.width), id, who]
