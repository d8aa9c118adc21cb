"""The `team` report."""

from guildboard.core.base.text import Json, listed
from guildboard.core.base.times import age
from guildboard.core.kernel import Envelope
from guildboard.core.reports import markdown
from guildboard.core.reports.report import Report, view_report
from guildboard.core.views.board import Board
from guildboard.core.views.team import Lane, lanes

_MOST_IDS = 10


def team_report(board: Board, status: Envelope) -> Report:
    found = lanes(board)
    team = {f"{role}s": [_lane(lane) for lane in found if lane.role == role] for role in ("member", "host")}

    def body() -> list[str]:
        header = ["Name", "Band", "Last seen", "Executing", "To start", "To review", "To decide", "Waits for"]
        return markdown.table(header, (_cells(board, lane) for lane in found))

    return view_report("team", f"Team of {board.snapshot.root.name}", team, body, status, len(found))


def _lane(lane: Lane) -> Json:
    return {
        "name": lane.name,
        "last_seen": lane.last_seen,
        "band": lane.band,
        "resting": lane.resting,
        **{name: [duty.id for duty in duties] for name, duties in lane.duties.items() if name != "waiting"},
        "running": [{"command": run.command, "id": run.record, "since": run.at} for run in lane.running],
        "waiting": [{"id": duty.id, "on": list(duty.on)} for duty in lane.duties["waiting"]],
    }


def _cells(board: Board, lane: Lane) -> list[str]:
    resting = ["resting"] if lane.resting else []
    doing = [lane.band, *resting, *(f"running {run.command}" for run in lane.running)]
    cells = [lane.name, ", ".join(doing), age(lane.last_seen, board.now) if lane.last_seen else "never"]
    for duties in lane.duties.values():
        named = [f"{duty.id} on {' and '.join(duty.on)}" if duty.on else duty.id for duty in duties]
        cells.append(listed(named, _MOST_IDS))
    return cells
