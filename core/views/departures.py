"""Why a row is no longer in a list."""

from guildboard.core.kinds import BY_SOURCE, TROUBLES
from guildboard.core.rows.row import Row, plain_verb
from guildboard.core.views.board import Board


def current(board: Board, row: Row) -> Row | None:
    """The same record or part, as the board has it now."""
    file = board.snapshot.records(BY_SOURCE[row.source_id]).get(row.key) if row.source_id else None
    return next((each for each in file.rows if each.id == row.id), None) if file else None


def what_happened(board: Board, row: Row) -> str:
    """Who did what to it since it was `row`."""
    now = current(board, row)
    if now is None:
        return _absence(board, row)
    known = {event.number for event in row.events}
    if added := [event for event in now.events if event.number not in known]:
        return ", ".join(f"{plain_verb(event.verb)} by {event.by}" for event in added[-2:])
    if now.state != row.state:
        return f"now {now.state}"
    if now.kind == "finding" and now.fields != row.fields:
        return f"its review is now {now.fields['review_state']}"
    return "no longer in this list"


def _absence(board: Board, row: Row) -> str:
    if not row.source_id:
        return "no longer a problem" if row.kind in TROUBLES else "no longer there"
    store = board.snapshot.stores[BY_SOURCE[row.source_id]]
    broken = any(name.endswith(f"{row.key}.yaml") for name in store.contents.gaps.broken)
    if broken or not store.counted:
        return "it cannot be read now"
    return "no longer in its file" if row.key in store.contents.table.winners else "its file was removed"
