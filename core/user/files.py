"""How our own files are replaced, and the JSON ones read. Each carries the version of its format."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from guildboard.core.errors import BadConfigError
from guildboard.core.store.files import printable

T = TypeVar("T")
FORMAT_VERSION = 1


def is_our_format(version: object) -> bool:
    """A quoted number is that number."""
    return str(version).strip() in (f"{FORMAT_VERSION}", f"{FORMAT_VERSION}.0")


def replace_file(path: Path, text: str) -> None:
    """A reader sees the old file or the new one. A symlink, as dotfile managers make, stays one."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".tmp-{os.getpid()}-{os.urandom(6).hex()}")
    try:
        temporary.write_text(text, encoding="utf-8", newline="")
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_state(path: Path, fields: Mapping[str, Any]) -> None:
    """Raises `OSError`."""
    replace_file(path, json.dumps({"version": FORMAT_VERSION, **fields}))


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
