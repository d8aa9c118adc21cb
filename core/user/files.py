"""How our own files are replaced, and the JSON ones read. Each carries the version of its format."""

import json
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from guildboard.core.base.errors import BadConfigError
from guildboard.core.base.folders import FOLDERS, make_folder, name_for
from guildboard.core.base.text import printable
from guildboard.core.store.root import Root, real_config

if TYPE_CHECKING:
    from filelock import FileLock

T = TypeVar("T")
FORMAT_VERSION = 1


def is_our_format(version: object) -> bool:
    """A quoted number is that number."""
    return str(version).strip() in (f"{FORMAT_VERSION}", f"{FORMAT_VERSION}.0")


def replace_file(path: Path, text: str, *, synced: bool = True, mode: int = 0o600) -> None:
    """A reader sees the old file or the new one. A symlink, as dotfile managers make, stays one.

    A new file gets `mode`, and one that is replaced keeps its mode.
    """
    path = Path(os.path.realpath(path))
    make_folder(path.parent)
    temporary = path.with_name(f".tmp-{os.getpid()}-{os.urandom(6).hex()}")
    try:
        temporary.touch(mode)
        with temporary.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
            file.write(text)
            file.flush()
            if synced:  # or a power cut could leave it empty
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            temporary.chmod(path.stat().st_mode)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_state(path: Path, fields: Mapping[str, Any], *, synced: bool = True) -> None:
    """Raises `OSError`. What is written at each key, or is only a cache, need not be `synced`."""
    replace_file(path, json.dumps({"version": FORMAT_VERSION, **fields}), synced=synced)


def read_state(path: Path, build: Callable[[dict[str, Any]], T], *, to_replace: bool = False) -> T | None:
    """What `build` makes of its fields, or None if the file is missing or damaged.

    One that may be sound though we cannot read it must not be replaced: `to_replace` raises `BadConfigError`.
    """
    try:
        stored = json.loads(path.read_bytes())
        if is_our_format(stored.pop("version")):
            return build(stored)
        obstacle = "is from a later guildboard; upgrade, or remove it"
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    except OSError as error:
        obstacle = f"cannot be read: {error.strerror}"
    if to_replace:
        raise BadConfigError(f"{printable(path)} {obstacle}")
    return None


def locked(path: Path, seconds: float) -> "FileLock":
    """A lock on one of our files, which the system frees however the process ends. Raises `OSError`."""
    from filelock import FileLock  # slow to import, and a read takes no lock

    make_folder(path.parent)
    return FileLock(path, timeout=seconds, mode=0o600, thread_local=False)


def is_locked(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        with locked(path, 0):
            return False
    except OSError:
        return True


def root_state(name: str, config_path: Path | str, suffix: str = "") -> Path:
    """A root's folder, or its file, in one part of our state."""
    return FOLDERS.state / name / f"{name_for(real_config(config_path))}{suffix}"


def forget_root(root: Root) -> None:
    """Remove all our state for it."""
    for path in FOLDERS.state.glob(f"*/{root_state('', root.config_path).name}*"):
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)


def root_folder(name: str, config_path: Path) -> Path:
    """As `root_state`, but it takes over what early releases stored under the path as it was spelled."""
    folder = root_state(name, config_path)
    spelled = folder.with_name(name_for(config_path))
    with suppress(OSError):
        for old in sorted(spelled.glob("*.json")) if spelled != folder else ():
            _take_over(old, folder / old.name)
    return folder


def _take_over(old: Path, path: Path) -> None:
    """The newer of the two files wins, but the snoozes of both are kept."""
    older, newer = sorted([old, path], key=lambda each: each.exists() and each.stat().st_mtime)
    if stored := read_state(newer, dict):
        if snoozes := (read_state(older, dict) or {}).get("snoozes"):
            stored["snoozes"] = snoozes | stored["snoozes"]
        write_state(path, stored)
        old.unlink()
