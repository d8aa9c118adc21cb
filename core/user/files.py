"""Reading and replacing our own files, each of which carries the version of its format.

State is JSON. What the user may edit too is YAML, which is changed with its comments kept.
"""

import json
import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from guildboard.core.base.errors import BadConfigError, SettingError, UnreadableError
from guildboard.core.base.folders import FOLDERS, make_folder, name_for
from guildboard.core.base.text import key_path, printable
from guildboard.core.store.files import read_file
from guildboard.core.store.root import Root, real_config
from guildboard.core.store.yaml_load import line_of_key, load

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


def read_yaml(path: Path, shape: type[T]) -> T:
    """One of our YAML files as the dataclass `shape`. Raises `FileNotFoundError` or `BadConfigError`."""
    data = b""
    try:
        data = read_file(path, follow=True)
        value = load(data)
        if not isinstance(value, dict | None):
            raise UnreadableError("the top level is not a mapping", 1)
        given = {key: item for key, item in (value or {}).items() if item is not None}
        if not is_our_format(version := given.pop("version", FORMAT_VERSION)):
            cause = f"`version` is {version}, and this guildboard reads format {FORMAT_VERSION}; upgrade it"
            raise UnreadableError(cause, key="version")
        return _checked(given, shape)
    except SettingError as error:
        raise mistake(path, error) from None
    except UnreadableError as error:
        error.line = error.line or line_of_key(data, error.key)
        raise BadConfigError(f"{printable(path)}: {error}") from error


def mistake(path: Path, error: SettingError) -> BadConfigError:
    """It names the key and the line."""
    from ruamel.yaml import YAML  # which knows where each value is

    line = ""
    with suppress(Exception):  # the line is only a help
        node = YAML(pure=True).load(path.read_bytes())
        for step in error.place:
            line = f"line {node.lc.data[step][0] + 1}: "
            node = node[step]
    return BadConfigError(f"{printable(path)}: {line}`{key_path(error.place)}`: {error}")


def edit_yaml(path: Path, shape: type[Any], change: Callable[[Any], None]) -> None:
    """Let `change` alter the file's mapping, or one directly in it. Only the lines that differ are written.

    A file that is broken or read-only is never overwritten.
    """
    from guildboard.core.store.yaml_patch import patch  # a read has no use for it

    try:
        with locked(FOLDERS.cache / "edits.lock", 10):
            data = b""
            if os.path.exists(path):
                read_yaml(path, shape)
                data = path.read_bytes()
                if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
                    raise PermissionError("it is read-only")
            old = load(data)
            new = {key: copy(value) for key, value in (old or {"version": FORMAT_VERSION}).items()}
            change(new)
            replace_file(path, patch(data, old, new).decode())
    except (OSError, UnicodeError) as error:
        raise BadConfigError(f"{printable(path)} cannot be saved: {error}") from error


def _checked(given: dict[str, Any], shape: type[T]) -> T:
    from pydantic import TypeAdapter, ValidationError  # slow to import, and most users have no settings

    try:
        return TypeAdapter(shape).validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        place, cause = tuple(first["loc"]), first["msg"].removeprefix("Value error, ")
        if isinstance(own := first.get("ctx", {}).get("error"), SettingError):
            place += own.place
        if first["type"] == "unexpected_keyword_argument":
            known = f"; there are {', '.join(shape.__annotations__)}" if len(place) == 1 else ""
            cause = f"no such key{known}"
        raise SettingError(place, cause) from None
