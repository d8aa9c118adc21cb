"""All actions, by id."""

from typing import Any

from guildboard.core.actions import (
    devil,
    follow_ups,
    guild,
    issues,
    lock,
    mail,
    new_requests,
    notes,
    plays,
    requests,
    stakes,
    verdict,
)
from guildboard.core.actions.action import Action

ACTIONS: dict[str, Action[Any]] = {
    action.id: action
    for action in (
        *new_requests.ACTIONS,
        *follow_ups.ACTIONS,
        *requests.ACTIONS,
        verdict.REVIEW,
        *stakes.ACTIONS,
        *issues.ACTIONS,
        *mail.ACTIONS,
        *plays.ACTIONS,
        *devil.ACTIONS,
        guild.REGISTER,
        *notes.ACTIONS,
        lock.CLEAR,
    )
}
