"""The `status` report, from a read."""

from guildboard.core.kernel import Envelope
from guildboard.core.reports.lock import lock_state
from guildboard.core.reports.report import Report
from guildboard.core.reports.status_text import status_report
from guildboard.core.views.board import Board
from guildboard.core.views.counts import counts
from guildboard.core.views.needs import queue


def read_status(board: Board, envelope: Envelope) -> Report:
    snapshot = board.snapshot
    status = {
        "counts": counts(board),
        "snoozed": len(queue(board).snoozed),
        "lock": None if snapshot.root.as_of else lock_state(snapshot.lock),
        "problems": [problem._asdict() for problem in snapshot.problems],
    }
    return status_report(snapshot.root, status, envelope)._replace(as_of=snapshot.root.as_of)
