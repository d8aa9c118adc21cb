"""All actions, by id."""

from typing import Any

from guildboard.core.actions import devil, issues, lock, mail, plays, requests
from guildboard.core.actions.action import Action

ACTIONS: dict[str, Action[Any]] = {
    action.id: action
    for action in (
        *requests.ACTIONS,
        *issues.ACTIONS,
        *mail.ACTIONS,
        *plays.ACTIONS,
        *devil.ACTIONS,
        lock.CLEAR,
    )
}
