"""All actions, which of them a row offers, and what taking one on some rows comes to."""

from collections.abc import Sequence
from typing import Any

from guildboard.core.actions import devil, follow_ups, issues, mail, new_requests, notes, plays, requests
from guildboard.core.actions.action import Action
from guildboard.core.actions.fields import Situation, Values
from guildboard.core.actions.guild import CLEAR, REGISTER
from guildboard.core.actions.perform import Intent
from guildboard.core.actions.stakes import STAKES
from guildboard.core.actions.verdict import REVIEW
from guildboard.core.base.groups import grouped
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import Opened
from guildboard.core.store.snapshot import Snapshot

_OF_REQUESTS = (*new_requests.ACTIONS, *follow_ups.ACTIONS, *requests.ACTIONS, REVIEW, *STAKES)
_OF_OTHER_WORK = (*issues.ACTIONS, *mail.ACTIONS, *plays.ACTIONS, *devil.ACTIONS)
_OF_THE_GUILD = (REGISTER, *notes.ACTIONS, CLEAR)
ACTIONS = {action.id: action for action in (*_OF_REQUESTS, *_OF_OTHER_WORK, *_OF_THE_GUILD)}


def actions_on(row: Row | None) -> list[Action[Any]]:
    """With no row, the actions that need no target."""
    if row is None:
        return [action for action in ACTIONS.values() if action.target is None]
    found = [each for each in ACTIONS.values() if each.target and each.target.source_id == row.source_id]
    return sorted(found, key=lambda action: not _is_about(action, row))


def key_for(action: Action[Any], row: Row | None) -> str | None:
    """The binding that means this action on this row."""
    return action.key if row is None or action.target is None or _is_about(action, row) else None


def _is_about(action: Action[Any], row: Row) -> bool:
    assert action.target
    return row.kind in (action.key_rows or (action.target.noun,))


def situation(snapshot: Snapshot, actor: str | None, opened: Opened | None) -> Situation[Any]:
    if opened is None or opened.parsed is None:
        return Situation(snapshot, actor, None)
    return Situation(snapshot, actor, opened.record, opened.row.part)


def why_not(action: Action[Any], snapshot: Snapshot, actor: str | None, rows: Sequence[Opened]) -> str | None:
    """Several rows may go ahead if one of them can: each gets its own result."""
    if action.target is None:
        return action.why_not(situation(snapshot, actor, None))
    fitting = [each for each in rows if each.row.source_id == action.target.source_id]
    if not fitting:
        return f"it is for {action.target.directory}"
    if len(fitting) < len(rows):
        return "the marked rows are of different kinds"
    reasons = [_why_not_on(action, snapshot, actor, each) for each in rows]
    return reasons[0] if all(reasons) else None


def _why_not_on(action: Action[Any], snapshot: Snapshot, actor: str | None, opened: Opened) -> str | None:
    weighed = situation(snapshot, actor, opened)
    return opened.trouble or action.why_not(weighed) or action.pointless(weighed)


def meaning(key: str, snapshot: Snapshot, actor: str | None, rows: Sequence[Opened]) -> Action[Any] | None:
    """What a binding does on these rows: the action that is possible, or else the one to refuse."""
    bound = [action for action in actions_on(rows[0].row) if key_for(action, rows[0].row) == key]
    return min(bound, key=lambda action: why_not(action, snapshot, actor, rows) is not None, default=None)


def intents(action: Action[Any], actor: str | None, rows: Sequence[Opened], answers: Values) -> list[Intent]:
    if action.target is None:
        return [Intent(action, actor, None, answers)]
    found = []
    for group in grouped(rows, lambda each: each.row.key if action.one_write else each.row.id).values():
        parts = tuple(each.row.part for each in group if each.row.part)
        found.append(Intent(action, actor, group[0].row.key, answers, group[0].parsed, parts))
    return found
