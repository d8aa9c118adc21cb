"""How many records are in each state. A store that was not listed has no count, not a count of 0."""

from collections import Counter
from typing import Any

from guildboard.core.kinds import INBOXES, KINDS, Kind
from guildboard.core.views.board import Board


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
