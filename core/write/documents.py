"""A record as it is on disk right now, and the `Change` that gives it a new value."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from guildboard.core.base.errors import AmbiguousError, NotFoundError, RefusedError, UnreadableError
from guildboard.core.kinds import SLUG, Kind
from guildboard.core.prose.ids import bare, shown_as
from guildboard.core.records.base import Raw
from guildboard.core.store.files import read_file
from guildboard.core.store.parsing import Parsed, parse_file
from guildboard.core.store.root import Config
from guildboard.core.store.yaml_patch import patch, render
from guildboard.core.write.change import Change


@dataclass(frozen=True)
class Document:
    path: Path
    data: bytes
    parsed: Parsed
    other_copies: tuple["Document", ...] = ()

    @property
    def record(self) -> Any:
        return self.parsed.record

    @property
    def raw(self) -> Raw:
        return cast(Raw, self.parsed.raw)

    def changed(self, value: Raw) -> Change:
        return self._change(self.path, value, {self.path: self.data})

    def moved(self, config: Config, folder: str, value: Raw) -> Change:
        """The record in another folder of its store, and nowhere else."""
        for copy in self.other_copies:
            for key in ("status_log", "reviews", "thanks"):
                theirs, ours = copy.raw.get(key) or [], self.raw.get(key) or []
                if theirs != ours[: len(theirs)]:
                    other, own = config.relative(copy.path), config.relative(self.path)
                    cause = f"{other} holds `{key}` entries that {own} lacks"
                    raise RefusedError(f"{cause}. Merge the two copies by hand first")
        path = _path(config, self.parsed.kind, f"{folder}/{self.path.name}")
        expected = {path: None, **{copy.path: copy.data for copy in (self, *self.other_copies)}}
        return self._change(path, value, expected)

    def _change(self, path: Path, value: Raw, expected: dict[Path, bytes | None]) -> Change:
        data = patch(self.data, self.raw, value)
        return Change(path, data, expected, self.path, (self.parsed.kind, self.record.key))


def open_document(config: Config, kind: Kind, key: str) -> Document:
    """The winning copy of a record, from the places where guild-cli looks for it."""
    folder, _, stem = key.rpartition("/")
    in_a_folder = kind.folders == "game"
    form = f"{SLUG}/[^/]+" if in_a_folder else "[^/]+"
    if not kind.file_name.fullmatch(f"{stem}.yaml") or not re.fullmatch(form, key):
        advice = " (use GAME/ID)" if in_a_folder else ""
        raise NotFoundError(f"{key} is not an id in {kind.directory}{advice}")
    copies = []
    for each in _folders(config, kind) if kind.lifecycle else [folder]:
        name = f"{each}/{stem}.yaml".lstrip("/")
        shown = config.relative(path := config.directory(kind.directory) / name)
        try:
            data = read_file(path)
            parsed = parse_file(kind, name, data)
        except FileNotFoundError:
            continue
        except UnreadableError as error:
            raise RefusedError(f"{shown} is never overwritten while unreadable: {error}") from None
        if parsed.record.key != key or (in_a_folder and (parsed.raw.get("game") or folder) != folder):
            raise RefusedError(f"{shown} names another record than its path does; fix it by hand")
        copies.append(Document(_path(config, kind, name), data, parsed))
    if not copies:
        raise NotFoundError(f"there is no {key} in {kind.directory}")
    winner, *others = sorted(copies, key=lambda copy: copy.parsed.precedence, reverse=True)
    return Document(winner.path, winner.data, winner.parsed, tuple(others))


def created(config: Config, kind: Kind, key: str, value: Raw, folder: str | None = None) -> Change:
    """A new record. One with a lifecycle starts in its first folder, unless `folder` says otherwise."""
    directory = config.directory(kind.directory)
    folders = [folder] if folder else kind.lifecycle[:1]
    path = _path(config, kind, "/".join([*folders, f"{key}.yaml"]))
    places = [path, *(directory / each / path.name for each in kind.lifecycle)]
    return Change(path, render(value), dict.fromkeys(places), record=(kind, key))


def full_id(config: Config, kind: Kind, text: str) -> str:
    """The id that `text` stands for, if it is one as a list shows it: without its year, or its game."""
    whole = kind.file_name.fullmatch(f"{bare(text)}.yaml") and ("/" in text) == (kind.folders == "game")
    if whole or not kind.numbering:
        return text
    keys = {
        f"{folder.name}/{Path(name).stem}" if kind.folders == "game" else Path(name).stem
        for folder, names in file_names(config, kind)
        for name in names
        if name.endswith(f"{text[-9:]}.yaml")
    }
    found = sorted(key for key in keys if text in shown_as(key))
    if len(found) > 1:
        raise AmbiguousError("\n  ".join([f"{text} could be:", *found]))
    return found[0] if found else text


def file_names(config: Config, kind: Kind) -> list[tuple[Path, list[str]]]:
    """Each folder of a store with the names in it."""
    directory = config.directory(kind.directory)
    folders = [directory / folder for folder in _folders(config, kind)] if kind.nested else []
    return [(folder, _listing(folder)) for folder in (directory, *folders)]


def next_id(config: Config, kind: Kind, now: str, game: str | None = None) -> str:
    """An id that no file of the day has. Each game numbers its own plays."""
    numbering = kind.numbering
    assert numbering
    day = f"{numbering.prefix}{now[:10]}"
    pattern = re.compile(rf"{day}-([0-9]{{3,4}})\.ya?ml")
    listings = [names for folder, names in file_names(config, kind) if game in (None, folder.name)]
    of_the_day = (name for names in listings for name in names if name.startswith(day))
    used = {int(found[1]) for name in of_the_day if (found := pattern.fullmatch(name))}
    number = min(set(range(1, len(used) + 2)) - used) if numbering.lowest_free else max(used, default=0) + 1
    last = 999 if numbering.lowest_free else 9999
    if number > last:
        raise RefusedError(f"all {last:,} ids of {day} are used")
    return f"{day}-{number:0{numbering.digits}d}"


def _listing(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _folders(config: Config, kind: Kind) -> list[str]:
    listed = (name for name in _listing(config.directory(kind.directory)) if "." not in name)
    return list(dict.fromkeys([*kind.lifecycle, *sorted(listed)]))


def _path(config: Config, kind: Kind, name: str) -> Path:
    path = config.directory(kind.directory) / name
    if "/" in name and path.parent.is_symlink():
        raise RefusedError(f"{config.relative(path.parent)} is a symlink, which could lead outside the root")
    return path
