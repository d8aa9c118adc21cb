"""Where a request's work stands on its way to the trunk. It is derived, and never stored."""

from guildboard.core.base.spans import Role
from guildboard.core.rows.row import Cell, Row
from guildboard.core.tasks.rounds import next_rounds
from guildboard.core.tasks.tables import Tables
from guildboard.core.tasks.waits import is_waiting
from guildboard.core.views.in_git import ask_about, delivery, latest_verdict, why_not_accepted

STAGES: dict[str, tuple[str, Role]] = {
    "waiting": ("‖", "faint"),
    "to start": ("◆", "accent"),
    "working": ("▶", "accent"),
    "to check": ("●", "warn"),
    "rejected": ("✗", "bad"),
    "to merge": ("→", "warn"),
    "conflicts": ("!", "bad"),
    "merged": ("✓", "good"),
    "done": ("✓", "good"),
    "followed": ("↳", "faint"),
}


def stage(tables: Tables, request: Row) -> str:
    """guild-cli's state where git has said nothing."""
    if is_waiting(tables, request):
        return "waiting"
    if request.kind != "request" or not tables.snapshot.code.has_repository:
        return request.state
    found = delivery(tables, request)
    if request.state != "completed" or found is None or found.merge == "unknown":
        return {"approved": "to start", "executing": "working"}.get(request.state, request.state)
    verdict = latest_verdict(request)
    if found.merge == "merged":
        return "merged"
    if verdict and verdict.verdict == "reject":
        return "rejected"
    if next_rounds(tables, request):
        return "followed"
    if found.is_open and why_not_accepted(request, found) == "":
        return "conflicts" if found.conflicts else "to merge"
    now = tables.now.timestamp()
    awaited = any(
        each.reason == "review" or (each.reason == "check" and now < each.expires) for each in request.causes
    )
    return "to check" if found.is_open or awaited else "done"


def staged_cells(tables: Tables, request: Row) -> list[Cell]:
    """A request's cells, with its stage and who has it now."""
    ask_about(tables, [request])
    first, id, who = request.cells
    word = stage(tables, request)
    if word in STAGES:
        first = Cell(f"{STAGES[word][0]} {word}", STAGES[word][1], first.width)
    if word in ("to check", "rejected", "to merge", "conflicts"):
        steerer = tables.actor if tables.steers else next(iter(tables.steerers), request.fields["from"])
        holder = (word == "to check" and request.work.reviewer) or steerer
        who = who._replace(text=f"with {holder}")
    return [first, id, who]
