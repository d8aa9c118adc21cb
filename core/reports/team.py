"""The `team` report."""

from guildboard.core.base.times import age
from guildboard.core.kernel import Envelope
from guildboard.core.reports import markdown, shapes
from guildboard.core.reports.report import Report, view_report
from guildboard.core.views.board import Board
from guildboard.core.views.team import Lane, lanes

_MOST_IDS = 10


def team_report(board: Board, status: Envelope) -> Report:
    found = lanes(board)
    team: shapes.TeamJson = {
        "members": [_lane(lane) for lane in found if lane.role == "member"],
        "hosts": [_lane(lane) for lane in found if lane.role == "host"],
    }

    def body() -> list[str]:
        header = ["Name", "Band", "Last seen", "Executing", "To start", "To review", "To decide", "Waits for"]
        return markdown.table(header, (_cells(board, lane) for lane in found))

    return view_report("team", f"Team of {board.snapshot.root.name}", team, body, status, len(found))


def _lane(lane: Lane) -> shapes.LaneJson:
    ids = {relation: [duty.id for duty in duties] for relation, duties in lane.duties.items()}
    return {
        "name": lane.name,
        "last_seen": lane.last_seen,
        "band": lane.band,
        "resting": lane.resting,
        "executing": ids["executing"],
        "to_start": ids["to_start"],
        "to_review": ids["to_review"],
        "to_decide": ids["to_decide"],
        "running": [{"command": run.command, "id": run.record, "since": run.at} for run in lane.running],
        "waiting": [{"id": duty.id, "on": list(duty.on)} for duty in lane.duties["waiting"]],
    }


def _cells(board: Board, lane: Lane) -> list[str]:
    doing = [
        lane.band,
        *(["resting"] if lane.resting else []),
        *(f"running {run.command}" for run in lane.running),
    ]
    cells = [lane.name, ", ".join(doing)]
    cells.append(age(lane.last_seen, board.now) if lane.last_seen else "never")
    for duties in lane.duties.values():
        named = [
            f"{duty.id} on {' and '.join(duty.on)}" if duty.on else duty.id for duty in duties[:_MOST_IDS]
        ]
        if len(duties) > _MOST_IDS:
            named.append(f"and {len(duties) - _MOST_IDS:,} more")
        cells.append(", ".join(named))
    return cells
