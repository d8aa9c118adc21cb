"""What is new or gone while the workbench is open, and which of it is worth a notification."""

from collections.abc import Sequence
from itertools import compress
from operator import is_not

from guildboard.core.base.times import epoch
from guildboard.core.kinds import BY_SOURCE, TROUBLES
from guildboard.core.rows.row import Row, plain_verb
from guildboard.core.tasks.tables import by_order
from guildboard.core.views.board import Board, Listed
from guildboard.core.views.needs import Need, queue


def new_needs(before: Board, after: Board) -> list[Need]:
    """Nothing is new to someone who has only just started to look, or who did it themselves."""
    if not (_comparable(before, after) and before.settled):
        return []
    gone, came = _unshared(queue(before).needs, queue(after).needs)
    known = {(label, need.id) for need in gone for label in (need.reason, need.label)}
    new = [need for need in sorted(came, key=by_order) if (need.label, need.id) not in known]
    return [need for need in new if _is_nobodys_act(need) or not _last_acted(need, after.actor)]


def failed_checks(before: Board, after: Board) -> list[Need]:
    """The rows on whose work a check has just failed."""
    known = {run.name for run in before.viewer.runs if run.state == "failed"}
    failed = (run for run in after.viewer.runs if run.commit and run.state == "failed")
    ids = {run.record for run in failed if run.name not in known}
    return [need for need in queue(after).needs if need.id in ids] if ids else []


def arrivals(before: Board, after: Board) -> set[str]:
    """The ids of the rows that someone else brought or added to, whatever times they carry."""
    if not _comparable(before, after):
        return set()
    found: set[str] = set()
    for kind, store in after.snapshot.stores.items():
        gone, came = store.contents.table.difference(before.snapshot.stores[kind].contents.table)
        known = {(row.id, len(row.times)) for file in gone for row in file.rows}
        changed = (row for file in came for row in file.rows if (row.id, len(row.times)) not in known)
        found.update(row.id for row in changed if not _last_acted(row, after.actor))
    return found


def worth_telling(needs: Sequence[Need], notify: object) -> list[Need]:
    """`notify` is the setting."""
    if notify == "urgent":
        return [need for need in needs if need.rings]
    return list(needs) if notify in ("bell", "terminal") else []


def _unshared(old: list[Need], new: list[Need]) -> tuple[list[Need], list[Need]]:
    """Those of each that the other lacks. Nearly all are the very same objects, which is quick to see."""
    if len(old) == len(new):
        differs = list(map(is_not, old, new))
        old, new = list(compress(old, differs)), list(compress(new, differs))
    shared = set(map(id, old)).intersection(map(id, new))
    return [need for need in old if id(need) not in shared], [need for need in new if id(need) not in shared]


def _comparable(before: Board, after: Board) -> bool:
    same_root = before.snapshot.config.content_root == after.snapshot.config.content_root
    was_read = before.snapshot.content_root.status == "read" and not before.snapshot.loading
    return same_root and was_read and before.actor == after.actor


def _is_nobodys_act(need: Need) -> bool:
    """Time, git or other work has brought the row, and not the last act on its record."""
    return need.reason == "stalled" or (need.reason in ("check", "merge", "decide") and bool(need.cause.note))


def _last_acted(listed: Listed, actor: str | None) -> bool:
    row = listed.subject
    if f"by:{actor}" not in row.facets:
        return False
    return not row.times or max(reversed(row.events), key=lambda event: epoch(event.at)).by == actor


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
