"""Everything read from a root at one moment, and the facts that the kernel judges it by."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from guildboard.core import kernel
from guildboard.core.base.times import stamp, stamp_of
from guildboard.core.facets import NOT_LOADED
from guildboard.core.kernel import DEFAULT_WINDOW, Coverage, Envelope, ReadStatus, Source
from guildboard.core.kinds import BUNDLED_LENSES, LENSES, MEMBERS, Kind
from guildboard.core.store.contents import Contents, Problem, RecordFile
from guildboard.core.store.lock import Lock
from guildboard.core.store.root import Config, Root


class Reading(NamedTuple):
    """How the last whole read of one source went."""

    status: ReadStatus = "not_read"
    at: datetime | None = None
    problems: tuple[Problem, ...] = ()

    def source(self, source_id: str) -> Source:
        return Source(source_id, read_status=self.status, last_read_at=stamp(self.at) if self.at else None)


class StoreState(NamedTuple):
    contents: Contents
    reading: Reading = Reading()

    @property
    def counted(self) -> bool:
        """Whether the number of files in the store is known."""
        return self.reading.status == "read" and not self.contents.gaps.unlisted


@dataclass(frozen=True)
class Snapshot:
    root: Root
    observed_at: datetime
    content_root: Reading
    config_file: Reading
    stores: Mapping[Kind, StoreState]
    lock: Lock
    texts: dict[bytes, bytes | dict[str, bytes]] = field(default_factory=dict, compare=False)
    """What `store.texts` has fetched, by digest. All snapshots of one reader share it."""

    @property
    def config(self) -> Config:
        return self.root.config

    def records(self, kind: Kind) -> Mapping[str, RecordFile]:
        """One file for each id: the copy that wins."""
        return self.stores[kind].contents.table.winners

    @property
    def uncovered(self) -> dict[Kind, str]:
        """The stores that guild-cli keeps in a form that we do not read, each with words that say so."""
        return {
            kind: f"{kind.replaced_by} replaces {kind.directory}/ with a file that is not covered here"
            for kind in self.stores
            if kind.replaced_by and os.environ.get(kind.replaced_by)
        }

    @property
    def loading(self) -> bool:
        return any(store.reading.status == "not_read" for store in self.stores.values())

    @cached_property
    def records_key(self) -> object:
        """Equal for two snapshots that found the same things, whenever they were read."""
        stores = [(store.contents, store.reading.status) for store in self.stores.values()]
        return self.root, self.content_root._replace(at=None), self.config_file._replace(at=None), stores

    @cached_property
    def problems(self) -> list[Problem]:
        """Errors first."""
        found = [*self.content_root.problems, *self.config_file.problems]
        found += [problem for store in self.stores.values() for problem in store.contents.problems]
        uncovered = self.uncovered.items()
        found += [Problem(kind.source_id, kind.directory, "warning", why) for kind, why in uncovered]
        return sorted(found, key=lambda problem: problem.severity)

    @cached_property
    def warning_count(self) -> int:
        return sum(problem.severity == "warning" for problem in self.problems)

    @cached_property
    def members(self) -> list[str]:
        """Those whom guild-cli takes for members: the file must be `NAME.yaml`."""
        return sorted(name for name, file in self.records(MEMBERS).items() if file.name == f"{name}.yaml")

    @property
    def recipients(self) -> list[str]:
        """guild-cli delivers only to a member whose file it can load."""
        return [name for name in self.members if NOT_LOADED not in self.records(MEMBERS)[name].rows[0].facets]

    @property
    def actors(self) -> list[str]:
        """Everyone whom `gate` accepts: the members, then the hosts."""
        return list(dict.fromkeys([*self.members, *self.config.host_names]))

    def role(self, name: str | None) -> str | None:
        if name in self.members:
            return "member"
        return "host" if name in self.config.host_names else None

    def is_active(self, member: str) -> bool:
        return self.records(MEMBERS)[member].rows[0].state == "active"

    @property
    def lense_catalog(self) -> tuple[str, ...]:
        custom = sorted(self.records(LENSES).values(), key=lambda file: file.name)
        return tuple(dict.fromkeys([*BUNDLED_LENSES, *(file.key for file in custom)]))

    def envelope(self, now: datetime, window: int = DEFAULT_WINDOW, more: Sequence[Source] = ()) -> Envelope:
        """The `status` projection's envelope, with `more` sources beside the root's own."""
        sources = [source._replace(window_seconds=window) for source in (*self._sources, *more)]
        return kernel.judge("status", stamp(self.observed_at), stamp(now), sources, self._coverage)

    @cached_property
    def _sources(self) -> list[Source]:
        lock = Reading("read", self.lock.read_at) if self.content_root.status == "read" else self.content_root
        if self.root.as_of:
            lock = Reading("missing")
        return [
            self.content_root.source("content_root"),
            self.config_file.source("config")._replace(required=False),
            *(_store_source(store) for store in self.stores.values()),
            lock.source("lock")._replace(required=False),
        ]

    @cached_property
    def _coverage(self) -> Coverage:
        contents = [store.contents for store in self.stores.values()]
        broken = [(each.kind, name) for each in contents for name in sorted(each.gaps.broken)]
        vanished = [(each.kind, name) for each in contents for name in sorted(each.gaps.vanished)]
        omitted = [
            kernel.Omission(reason, len(names), list(dict.fromkeys(_ids(names)))[: kernel.MAX_REFS])
            for reason, names in (("unreadable_record", broken), ("vanished_record", vanished))
            if names
        ]
        included = sum(len(each.files) for each in contents)
        counted = all(store.counted for store in self.stores.values())
        expected = included + sum(each.number for each in omitted) if counted else None
        return Coverage("content_root", expected, included, omitted)


def _store_source(store: StoreState) -> Source:
    contents = store.contents
    return store.reading.source(contents.kind.source_id)._replace(
        source_updated_at=stamp_of(contents.table.newest),
        item_count=len(contents.files) if store.reading.status == "read" else None,
        missing_count=len(contents.gaps.vanished),
        unreadable_count=len(contents.gaps.broken) + len(contents.gaps.unlisted.keys() - {""}),
    )


def _ids(names: list[tuple[Kind, str]]) -> Iterator[str]:
    """Only well-formed ids: an envelope never holds a path or an arbitrary file name."""
    for kind, name in names:
        file_name = name.rpartition("/")[2]
        if kind.file_name.fullmatch(file_name):
            yield file_name.rpartition(".")[0]
