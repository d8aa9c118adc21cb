"""Who last looked at a root, and when. If this is lost, the user is asked again and nothing counts as new."""

import json
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from guildboard.core.folders import FOLDERS, name_for
from guildboard.core.store.root import Root
from guildboard.core.text import is_name
from guildboard.core.times import parse_time, stamp
from guildboard.core.user.files import FORMAT_VERSION, is_our_format, replace_file


def _path(root: Root, actor: str | None) -> Path:
    return FOLDERS.state / "looked" / name_for(root.config_path) / f"{name_for(actor)}.json"


def last_look(root: Root, actor: str | None) -> datetime | None:
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        stored = json.loads(_path(root, actor).read_bytes())
        if is_our_format(stored["version"]):
            return parse_time(stored["looked_at"])
    return None


def record_look(root: Root, actor: str | None, moment: datetime) -> None:
    with suppress(OSError):
        replace_file(_path(root, actor), json.dumps({"version": FORMAT_VERSION, "looked_at": stamp(moment)}))


def remembered_actor(root: Root) -> str | None:
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        stored = json.loads(_path(root, None).with_name("actor.json").read_bytes())
        if is_our_format(stored["version"]) and is_name(stored["actor"]):
            return str(stored["actor"])
    return None


def remember_actor(root: Root, actor: str) -> None:
    with suppress(OSError):
        text = json.dumps({"version": FORMAT_VERSION, "actor": actor})
        replace_file(_path(root, None).with_name("actor.json"), text)


def forget_root(root: Root) -> None:
    """Remove all our state for it."""
    for folder in FOLDERS.state.glob(f"*/{name_for(root.config_path)}"):
        shutil.rmtree(folder, ignore_errors=True)
