"""The verbs of the guild itself: making one, registering a member, and clearing a stale lock."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from guildboard.core.actions.action import declare, only
from guildboard.core.actions.context import Result, WriteContext, present
from guildboard.core.actions.fields import ChoiceField, NameField, Situation, TextField, fixed
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.base.errors import GuildboardError, RefusedError, UsageError
from guildboard.core.base.text import NAME_RULE, as_name, is_name, printable
from guildboard.core.kinds import MEMBERS
from guildboard.core.records.member import CATEGORIES, LONGEST_DISPLAY_NAME
from guildboard.core.store.root import CONFIG_NAME, Root, guild_storing
from guildboard.core.store.yaml_patch import render
from guildboard.core.user.settings import read_settings, save_steering
from guildboard.core.write.change import Change, RacedError
from guildboard.core.write.locking import reclaim


def start_guild(folder: Path, hosts: Sequence[str], members: Sequence[str] = ()) -> Root:
    """Write a config in `folder`, which is made if need be. These `members` steer the guild."""
    steering = list(dict.fromkeys(map(as_name, members)))
    names = list(dict.fromkeys(map(as_name, hosts)))
    if not all(map(is_name, names)):
        raise UsageError(f"a host's name must be {NAME_RULE}")
    if not all(map(is_name, steering)):
        raise UsageError(f"a member's name must be {NAME_RULE}")
    if both := set(names) & set(steering):
        raise UsageError(f"guild-cli lets no name be both host and member: {', '.join(sorted(both))}")
    if steering:
        read_settings()  # broken settings must stop us before anything is written
    path = Path(os.path.realpath(folder.expanduser()), CONFIG_NAME)
    taken = RefusedError(f"{printable(path.parent)} already has a {CONFIG_NAME}, which is never overwritten")
    if os.path.lexists(path) or os.path.lexists(path.parent / ".gate-sessions" / CONFIG_NAME):
        raise taken
    if above := guild_storing(path.parent):
        guild = printable(above.config.content_root)
        where = f"{printable(path.parent)} is inside a store of the guild in {guild}"
        raise RefusedError(f"{where}, which would take a config there for a broken record")

    try:
        Change(path, render({"content_root": ".", "host_names": names}), {path: None}).apply()
    except RacedError:
        raise taken from None
    except OSError as error:
        raise GuildboardError(f"cannot write in {printable(path.parent)}: {error.strerror}") from None
    root = Root.at(path)
    for name in steering:
        if not os.path.lexists(root.config.directory(MEMBERS.directory) / f"{name}.yaml"):
            perform(root, Intent(REGISTER, None, None, {"name": name, "category": "core"}))
        save_steering(name, steers=True)
    return root


def _register(context: WriteContext[Any]) -> Result:
    name, values = context.values["name"], context.values
    if name in context.config.host_names:
        raise RefusedError(f"{name} is a host, and hosts are named in the config alone")
    category = values["category"] or "professional"
    value = present(name=name, category=category, active=True, display_name=values["display-name"])
    return context.created("registered", MEMBERS, name, value)


REGISTER = declare(
    "member.register",
    "Creates an active member.",
    NameField("name", hint="such as wren"),
    ChoiceField(
        "category?",
        choices=fixed([word for word in CATEGORIES.words if word != "host"]),
        canonical=CATEGORIES.canonical,
    ),
    TextField("display-name?", limit=LONGEST_DISPLAY_NAME),
    label="new member",
    creates=(MEMBERS,),
    needs_actor=False,
    steps=only(_register),
)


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


CLEAR = declare(
    "lock.clear",
    "Removes the lock file, if the reclaim rules still call it stale.",
    label="clear the lock",
    refusal=_not_stale,
    steps=only(_clear),
    takes_lock=False,
    needs_actor=False,
    quotes=lambda situation, _: {"held by": situation.guild.lock.describe(situation.guild.lock.read_at)},
)
