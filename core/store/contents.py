"""What was found in one store: its files, the record that wins each id, and its problems."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Literal

from guildboard.core.errors import UnreadableError
from guildboard.core.records.base import Place
from guildboard.core.store.files import printable
from guildboard.core.store.layout import LISTING_CAP, R, Store
from guildboard.core.store.yaml_load import line_of_key, load


@dataclass(frozen=True, slots=True)
class Problem:
    source_id: str
    path: str
    """Relative to the content root."""
    severity: Literal["error", "warning"]
    message: str


@dataclass(slots=True, eq=False)
class Filed(Generic[R]):
    """A file that was understood. A new object means new bytes."""

    store: Store[R]
    name: str
    """Relative to the store's directory."""
    digest: bytes
    record: R
    warnings: tuple[str, ...]

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def precedence(self) -> tuple[Any, ...]:
        """Among copies: the higher version, then the later state, then the name that guild-cli lists."""
        lifecycle, file_name = self.store.lifecycle, self.name.rpartition("/")[2]
        stage = lifecycle.index(self.folder) if self.folder in lifecycle else -1
        canonical = file_name == f"{self.record.key.rpartition('/')[2]}.yaml"
        return self.record.revision, stage, canonical, self.name


@dataclass(frozen=True, slots=True)
class Broken:
    """A file that could not be understood."""

    digest: bytes
    cause: str


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def understand(store: Store[R], name: str, data: bytes, fingerprint: bytes) -> tuple[Filed[R], Any]:
    """The record in `data`, and the value that it was built from. Raises `UnreadableError`."""
    folder, _, file_name = (name if name.isascii() else printable(name)).rpartition("/")
    value = load(data)
    try:
        record, warnings = store.model.parse(value, Place(folder, file_name.rpartition(".")[0]))
    except UnreadableError as error:
        error.line = line_of_key(data, error.key)
        raise
    if not store.file_name.fullmatch(file_name):
        odd = "is not UTF-8" if printable(name) != name else "is off guild-cli's pattern"
        warnings = (f"the file's name {odd}, so guild-cli does not list it", *warnings)
    return Filed(store, name, fingerprint, record, warnings), value


@dataclass(frozen=True)
class Tally(Generic[R]):
    """What is known across a store's files. It is updated by difference, so one change costs no pass."""

    winners: dict[str, Filed[R]] = field(default_factory=dict)
    losers: Mapping[str, list[Filed[R]]] = field(default_factory=dict)
    """The other copies of an id."""
    warned: frozenset[Filed[R]] = frozenset()
    folder_sizes: Counter[str] = field(default_factory=Counter)
    _parent: object = None
    _touched: Collection[str] = ()
    _token: object = field(default_factory=object)

    def difference(self, before: "Tally[R]") -> tuple[set[Filed[R]], set[Filed[R]]]:
        """The winners that `before` had and this has not, and the reverse."""
        if before is self:
            return set(), set()
        old, new = (
            {each[key] for key in self._touched if key in each}
            if self._parent is before._token
            else set(each.values())
            for each in (before.winners, self.winners)
        )
        return old - new, new - old

    def updated(self, gone: Collection[Filed[R]], came: Collection[Filed[R]]) -> "Tally[R]":
        if not gone and not came:
            return self
        winners, losers = self.winners.copy(), dict(self.losers)

        def settle(key: str, leaving: Filed[R] | None, joining: list[Filed[R]]) -> None:
            copies = [
                each for each in (winners.pop(key), *losers.pop(key, ()), *joining) if each is not leaving
            ]
            if copies:
                winners[key], *rest = sorted(copies, key=lambda each: each.precedence, reverse=True)
                losers.update({key: rest} if rest else {})

        for file in gone:
            settle(file.record.key, file, [])
        for file in came:
            if winners.setdefault(file.record.key, file) is not file:
                settle(file.record.key, None, [file])
        warned = self.warned.difference(gone).union(file for file in came if file.warnings)
        sizes = (
            self.folder_sizes + Counter(file.folder for file in came) - Counter(file.folder for file in gone)
        )
        return Tally(
            winners, losers, warned, sizes, self._token, [file.record.key for file in (*gone, *came)]
        )


@dataclass(frozen=True, eq=False)
class Contents(Generic[R]):
    store: Store[R]
    path: str
    """The store's directory, relative to the content root."""
    files: dict[str, Filed[R]] = field(default_factory=dict)
    broken: Mapping[str, Broken] = field(default_factory=dict)
    unlisted: Mapping[str, str] = field(default_factory=dict)
    """Folders that could not be listed, with the cause. The empty name is the store itself."""
    skipped: frozenset[str] = frozenset()
    """Folders where the format has none."""
    vanished: frozenset[str] = frozenset()
    absent: bool = False
    """The directory does not exist, which makes an empty store."""
    tally: Tally[R] = field(default_factory=Tally)

    @property
    def records(self) -> Mapping[str, Filed[R]]:
        """One file for each id: the copy that wins."""
        return self.tally.winners

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        errors = {**self.unlisted, **{name: broken.cause for name, broken in self.broken.items()}}
        source = self.store.source_id
        return (
            *(Problem(source, self.locate(name), "error", errors[name]) for name in sorted(errors)),
            *(Problem(source, self.locate(name), "warning", text) for name, text in sorted(self._warnings())),
        )

    def locate(self, name: str) -> str:
        return printable(f"{self.path}/{name}").removeprefix("./").rstrip("/") or "."

    def _warnings(self) -> Iterator[tuple[str, str]]:
        for file in self.tally.warned:
            yield from ((file.name, warning) for warning in file.warnings)
        for key, losers in self.tally.losers.items():
            for file in losers:
                copies = f"{self.locate(self.records[key].name)} and {self.locate(file.name)}"
                yield file.name, f"duplicate id {key} in {copies}; the first is shown"
        yield from ((name, "a folder where the format has none; not read") for name in self.skipped)
        yield from ((name, "was listed, then vanished") for name in self.vanished)
        for folder, size in self.tally.folder_sizes.items():
            if self.store.capped and size > LISTING_CAP:
                yield folder, f"holds {size:,} records; guild-cli lists only {LISTING_CAP:,} of them"
