"""The `status` report, from a read."""

from collections import Counter
from typing import Any

from guildboard.core.kernel import Envelope
from guildboard.core.kinds import INBOXES, KINDS, Kind
from guildboard.core.reports.report import Report
from guildboard.core.reports.status_text import lock_state, status_report
from guildboard.core.views.board import Board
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


def counts(board: Board) -> dict[str, Any]:
    found: dict[str, Any] = {
        kind.listed_as: _by_state(board, kind) if _listed(board, kind) else None
        for kind in KINDS
        if kind.counted
    }
    found["inbox"] = _mail(board) if _listed(board, INBOXES) else None
    found["needs_me"] = len(board.rows("needs-me"))
    return found


def _listed(board: Board, kind: Kind) -> bool:
    return board.snapshot.stores[kind].reading.status == "read"


def _by_state(board: Board, kind: Kind) -> dict[str, int]:
    tally = Counter([file.rows[0].state for file in board.snapshot.records(kind).values()])
    return {**dict.fromkeys(kind.states, 0), **dict(sorted(tally.items()))}


def _mail(board: Board) -> dict[str, int | None]:
    messages = board.unsorted(INBOXES)
    unread = [message for message in messages if not message.done]
    mine = sum(message.key == board.actor for message in unread)
    broken = board.snapshot.stores[INBOXES].contents.gaps.broken
    unknown = any(name.rpartition(".")[0].lower() == board.actor for name in broken)
    return {"unread": len(unread), "total": len(messages), "mine": None if unknown else mine}
