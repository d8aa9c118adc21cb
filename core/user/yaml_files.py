"""The YAML files that the user may edit too: read as a dataclass, and changed with their comments kept."""

import os
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, TypeVar

from guildboard.core.base.errors import BadConfigError, SettingError, UnreadableError
from guildboard.core.base.folders import FOLDERS
from guildboard.core.base.text import key_path, printable
from guildboard.core.store.files import read_file
from guildboard.core.store.yaml_load import line_of_key, load
from guildboard.core.user.files import FORMAT_VERSION, is_our_format, locked, replace_file

T = TypeVar("T")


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
