"""When an actor last looked at a root. Losing this only makes nothing count as new, once."""

import json
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from guildboard.core.folders import FOLDERS, name_for
from guildboard.core.store.root import Root
from guildboard.core.times import parse_time, stamp
from guildboard.core.user.files import FORMAT_VERSION, is_our_format, replace_file
from guildboard.core.user.snoozes import snooze_folder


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


def forget_looks(root: Root) -> None:
    for folder in (_path(root, None).parent, snooze_folder(root)):
        shutil.rmtree(folder, ignore_errors=True)
