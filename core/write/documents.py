"""A record as it is on disk right now, and the `Change` that gives it a new value."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

from guildboard.core.errors import NotFoundError, RefusedError, UnreadableError
from guildboard.core.records.base import Raw
from guildboard.core.store.config import Config
from guildboard.core.store.contents import Filed, digest, understand
from guildboard.core.store.files import read_file
from guildboard.core.store.layout import SLUG, R, Store
from guildboard.core.write.change import Change
from guildboard.core.write.patch import patch, render

_LAST_NUMBER = 9999


@dataclass(frozen=True)
class Document(Generic[R]):
    path: Path
    data: bytes
    raw: Raw
    file: Filed[R]
    other_copies: tuple["Document[R]", ...] = ()

    @property
    def record(self) -> R:
        return self.file.record

    def changed(self, value: Raw) -> Change:
        return Change(self.path, patch(self.data, self.raw, value), {self.path: self.data}, self.path)

    def moved(self, config: Config, folder: str, value: Raw) -> Change:
        """The record in another folder of its store, and nowhere else."""
        for copy in self.other_copies:
            for key in ("status_log", "reviews", "thanks"):
                theirs, ours = copy.raw.get(key) or [], self.raw.get(key) or []
                if theirs != ours[: len(theirs)]:
                    raise RefusedError(
                        f"{config.relative(copy.path)} holds `{key}` entries that "
                        f"{config.relative(self.path)} lacks. Merge the two copies by hand first"
                    )
        path = _path(config, self.file.store, f"{folder}/{self.path.name}")
        expected = {path: None, **{copy.path: copy.data for copy in (self, *self.other_copies)}}
        return Change(path, patch(self.data, self.raw, value), expected, self.path)


def open_document(config: Config, store: Store[R], key: str) -> Document[R]:
    """The winning copy of a record, from the places where guild-cli looks for it."""
    folder, _, stem = key.rpartition("/")
    in_a_folder = store.nested and not store.lifecycle
    if not store.file_name.fullmatch(f"{stem}.yaml") or not re.fullmatch(
        f"{SLUG}/" * in_a_folder + "[^/]+", key
    ):
        raise NotFoundError(f"{key} is not an id in {store.directory}" + " (use GAME/ID)" * in_a_folder)
    copies = []
    for each in _folders(config, store) if store.lifecycle else [folder]:
        name = f"{each}/{stem}.yaml".lstrip("/")
        path = config.directory(store.directory) / name
        try:
            data = read_file(path)
            file, raw = understand(store, name, data, digest(data))
        except FileNotFoundError:
            continue
        except UnreadableError as error:
            raise RefusedError(
                f"{config.relative(path)} is never overwritten while unreadable: {error}"
            ) from None
        if file.record.key != key or (in_a_folder and (raw.get("game") or folder) != folder):
            raise RefusedError(
                f"{config.relative(path)} names another record than its path does; fix it by hand"
            )
        copies.append(Document(_path(config, store, name), data, raw, file))
    if not copies:
        raise NotFoundError(f"there is no {key} in {store.directory}")
    winner, *others = sorted(copies, key=lambda copy: copy.file.precedence, reverse=True)
    return Document(winner.path, winner.data, winner.raw, winner.file, tuple(others))


def created(config: Config, store: Store[Any], stem: str, value: Raw) -> Change:
    """A new record, in the first folder of its lifecycle if it has one."""
    directory = config.directory(store.directory)
    path = _path(config, store, "/".join([*store.lifecycle[:1], f"{stem}.yaml"]))
    places = [path, *(directory / folder / path.name for folder in store.lifecycle)]
    return Change(path, render(value), dict.fromkeys(places))


def file_names(config: Config, store: Store[Any]) -> list[tuple[Path, list[str]]]:
    """Each folder of a store with the names in it."""
    directory = config.directory(store.directory)
    folders = [directory / folder for folder in _folders(config, store)] if store.nested else []
    return [(folder, _listing(folder)) for folder in (directory, *folders)]


def next_id(config: Config, store: Store[Any], prefix: str) -> str:
    """One past the highest number that any file of the day has."""
    pattern = re.compile(rf"{prefix}-([0-9]{{3,4}})\.ya?ml")
    names = (name for _, listed in file_names(config, store) for name in listed if name.startswith(prefix))
    highest = max((int(found[1]) for name in names if (found := pattern.fullmatch(name))), default=0)
    if highest >= _LAST_NUMBER:
        raise RefusedError(f"all {_LAST_NUMBER:,} ids of {prefix} are used")
    return f"{prefix}-{highest + 1:04d}"


def _listing(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _folders(config: Config, store: Store[Any]) -> list[str]:
    listed = (name for name in _listing(config.directory(store.directory)) if "." not in name)
    return list(dict.fromkeys([*store.lifecycle, *sorted(listed)]))


def _path(config: Config, store: Store[Any], name: str) -> Path:
    path = config.directory(store.directory) / name
    if "/" in name and path.parent.is_symlink():
        raise RefusedError(f"{config.relative(path.parent)} is a symlink, which could lead outside the root")
    return path
