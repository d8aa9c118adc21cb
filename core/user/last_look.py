"""Who last looked at a root, and when. If this is lost, the user is asked again and nothing counts as new."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from guildboard.core.base.folders import name_for
from guildboard.core.base.text import is_name
from guildboard.core.base.times import parse_time, stamp
from guildboard.core.store.root import Root
from guildboard.core.user.files import read_state, root_folder, write_state


def _path(root: Root, actor: str | None) -> Path:
    return root_folder("looked", root.config_path) / f"{name_for(actor)}.json"


def _actor_path(root: Root) -> Path:
    return _path(root, None).with_name("actor.json")


def last_look(root: Root, actor: str | None) -> datetime | None:
    return read_state(_path(root, actor), lambda stored: parse_time(stored["looked_at"]))


def record_look(root: Root, actor: str | None, moment: datetime) -> None:
    with suppress(OSError):
        write_state(_path(root, actor), {"looked_at": stamp(moment)})


def remembered_actor(root: Root) -> str | None:
    return read_state(_actor_path(root), lambda stored: stored["actor"] if is_name(stored["actor"]) else None)


def remember_actor(root: Root, actor: str) -> None:
    with suppress(OSError):
        write_state(_actor_path(root), {"actor": actor})
