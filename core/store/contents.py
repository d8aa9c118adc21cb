"""What was found in one store: its files, the one that wins each id, and its problems."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b, sha256
from typing import Any, Literal, NamedTuple

from guildboard.core.base.text import printable
from guildboard.core.base.times import UNKNOWN_TIME
from guildboard.core.kinds import Kind
from guildboard.core.rows.row import Row

_LISTING_CAP = 1000


class Problem(NamedTuple):
    source_id: str
    path: str
    """Relative to the content root."""
    severity: Literal["error", "warning"]
    message: str
    line: int | None = None


class RecordFile(NamedTuple):
    """A file that was understood."""

    name: str
    """Relative to the store's directory."""
    digest: bytes
    key: str
    revision: int | tuple[int, ...]
    warnings: tuple[str, ...]
    rows: tuple[Row, ...]
    """The record's own row comes first. An inbox has one for each message."""


class BrokenFile(NamedTuple):
    name: str
    digest: bytes
    cause: str
    line: int | None = None


def digest_of(kind: Kind, name: str, data: bytes) -> bytes:
    """Stands for all that a file's rows depend on: its place, and then the SHA-256 of its bytes."""
    return _place(kind, name) + sha256(data).digest()


def fingerprint_of(kind: Kind, name: str, data: bytes) -> bytes:
    """Snoozes store it, so unlike the digest it cannot change."""
    return blake2b(_place(kind, name) + data, digest_size=15).digest()


def _place(kind: Kind, name: str) -> bytes:
    return f"{kind.source_id}/{name}\0".encode("utf-8", "surrogatepass")


def precedence(kind: Kind, name: str, key: str, revision: object) -> tuple[Any, ...]:
    """Among copies: the higher version, then the later state, then the name that guild-cli lists."""
    folder, _, file_name = name.rpartition("/")
    stage = kind.lifecycle.index(folder) if folder in kind.lifecycle else -1
    canonical = file_name == f"{key.rpartition('/')[2]}.yaml"
    return revision, stage, canonical, name


class RecordTable:
    """What is known across a store's files. It is updated by difference, so one change costs no pass."""

    def __init__(self) -> None:
        self.winners: dict[str, RecordFile] = {}
        self.losers: dict[str, list[RecordFile]] = {}
        """The other copies of an id."""
        self.warned: dict[str, RecordFile] = {}
        self.folder_sizes: Counter[str] = Counter()
        self.newest = UNKNOWN_TIME
        self._token = object()
        self._parent_token: object = None
        self._touched: Collection[str] = ()

    def difference(self, before: "RecordTable") -> tuple[list[RecordFile], list[RecordFile]]:
        """The winners that `before` had and this has not, and the reverse."""
        if before is self:
            return [], []
        old, new = before.winners, self.winners
        keys = self._touched if self._parent_token is before._token else old.keys() | new.keys()
        changed = [key for key in keys if old.get(key) is not new.get(key)]
        return [old[key] for key in changed if key in old], [new[key] for key in changed if key in new]

    def updated(self, kind: Kind, gone: list[RecordFile], came: list[RecordFile]) -> "RecordTable":
        if not gone and not came:
            return self
        table = RecordTable()
        table.winners = self.winners.copy()
        table.losers = self.losers.copy()
        table.warned = self.warned.copy()
        for file in gone:
            table._settle(kind, file.key, file, None)
            table.warned.pop(file.name, None)
        for file in came:
            if table.winners.setdefault(file.key, file) is not file:
                table._settle(kind, file.key, None, file)
            if file.warnings:
                table.warned[file.name] = file
        table.folder_sizes = self.folder_sizes + _folder_sizes(came) - _folder_sizes(gone)
        table.newest = _newest(came)
        if table.newest < self.newest:
            table.newest = self.newest if _newest(gone) < self.newest else _newest(table.copies())
        table._parent_token = self._token
        table._touched = {file.key for file in (*gone, *came)} if self.winners else table.winners
        return table

    def copies(self) -> list[RecordFile]:
        return [*self.winners.values(), *(file for files in self.losers.values() for file in files)]

    def _settle(self, kind: Kind, key: str, gone: RecordFile | None, came: RecordFile | None) -> None:
        known = (self.winners.pop(key), *self.losers.pop(key, ()), came)
        copies = [file for file in known if file is not None and file is not gone]
        copies.sort(key=lambda file: precedence(kind, file.name, key, file.revision), reverse=True)
        if copies:
            self.winners[key] = copies[0]
        if len(copies) > 1:
            self.losers[key] = copies[1:]


def _folder_sizes(files: list[RecordFile]) -> Counter[str]:
    return Counter([file.name.rpartition("/")[0] for file in files])


def _newest(files: list[RecordFile]) -> float:
    return max([row.latest for file in files for row in file.rows], default=UNKNOWN_TIME)


def _listing_cap() -> int:
    raised = os.environ.get("GUILD_MAX_DIR_ENTRIES", "").strip()
    return int(raised) if re.fullmatch("[1-9][0-9]{0,4}|100000", raised) else _LISTING_CAP


class Gaps(NamedTuple):
    """What a store holds that is not among its records."""

    broken: Mapping[str, BrokenFile] = {}
    unlisted: Mapping[str, str] = {}
    """Folders that could not be listed, with the cause. The empty name is the store itself."""
    skipped: frozenset[str] = frozenset()
    """Folders where the format has none."""
    vanished: frozenset[str] = frozenset()
    absent: bool = False
    """The directory does not exist, which makes an empty store."""


@dataclass(frozen=True, eq=False)
class Contents:
    """A read that finds nothing new gives the very same object."""

    kind: Kind
    path: str
    """The store's directory, relative to the content root."""
    files: dict[str, RecordFile]
    gaps: Gaps
    table: RecordTable

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        unlisted = {name: (why, None) for name, why in self.gaps.unlisted.items()}
        errors = unlisted | {name: (file.cause, file.line) for name, file in self.gaps.broken.items()}
        source = self.kind.source_id
        return (
            *(Problem(source, self.locate(name), "error", *errors[name]) for name in sorted(errors)),
            *(Problem(source, self.locate(name), "warning", text) for name, text in sorted(self._warnings())),
        )

    def locate(self, name: str) -> str:
        return printable(f"{self.path}/{name}").removeprefix("./").rstrip("/") or "."

    def _warnings(self) -> Iterator[tuple[str, str]]:
        for file in self.table.warned.values():
            yield from ((file.name, warning) for warning in file.warnings)
        for key, losers in self.table.losers.items():
            for file in losers:
                copies = f"{self.locate(self.table.winners[key].name)} and {self.locate(file.name)}"
                yield file.name, f"duplicate id {key} in {copies}; the first is shown"
        yield from ((name, "a folder where the format has none; not read") for name in self.gaps.skipped)
        yield from ((name, "was listed, then vanished") for name in self.gaps.vanished)
        cap = _listing_cap()
        for folder, size in self.table.folder_sizes.items():
            if self.kind.capped and size > cap:
                yield folder, f"holds {size:,} records; guild-cli lists only {cap:,} of them"
