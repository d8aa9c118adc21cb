"""Clearing a stale lock."""

from typing import Any

from guildboard.core.actions.action import Action, only
from guildboard.core.actions.context import Result, WriteContext
from guildboard.core.actions.fields import Situation
from guildboard.core.base.errors import RefusedError
from guildboard.core.write.locking import reclaim


def _not_stale(situation: Situation[Any]) -> str | None:
    lock = situation.guild.lock
    if lock.state == "stale":
        return None
    return "it is free" if lock.state == "free" else f"it is not stale: {lock.describe(lock.read_at)}"


def _clear(context: WriteContext[Any]) -> Result:
    def act() -> None:
        if not reclaim(context.config.content_root):
            raise RefusedError("another writer has just taken the lock")

    return Result(f"cleared the stale lock of {context.guild.lock.who}", act=act)


CLEAR: Action[Any] = Action(
    id="lock.clear",
    label="clear the lock",
    effect="Removes the lock file, if the reclaim rules still call it stale.",
    refusal=_not_stale,
    steps=only(_clear),
    program="guildboard",
    takes_lock=False,
    needs_actor=False,
    quotes=lambda situation, _: {"held by": situation.guild.lock.describe(situation.guild.lock.read_at)},
)
