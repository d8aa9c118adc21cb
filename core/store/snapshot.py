"""Everything read from a root at one moment, and the facts that the kernel judges it by."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Generic

from guildboard.core.envelope import DEFAULT_WINDOW, MAX_REFS, Envelope, ReadStatus, seal
from guildboard.core.records.devil import BUNDLED_LENSES
from guildboard.core.store.config import Config
from guildboard.core.store.contents import Contents, Filed, Problem
from guildboard.core.store.layout import LENSES, MEMBERS, STORES, R, Store
from guildboard.core.store.lock import Lock
from guildboard.core.store.root import Root
from guildboard.core.times import stamp


@dataclass(frozen=True)
class Reading:
    """How the last whole read of one source went."""

    status: ReadStatus = "not_read"
    at: datetime | None = None
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Holding(Generic[R]):
    contents: Contents[R]
    reading: Reading = Reading()

    @property
    def counted(self) -> bool:
        """Whether the number of files in the store is known."""
        return self.reading.status == "read" and not self.contents.unlisted


@dataclass(frozen=True)
class Snapshot:
    root: Root
    observed_at: datetime
    content_root: Reading
    config_file: Reading
    holdings: Mapping[Store[Any], Holding[Any]]
    lock: Lock
    uncovered: tuple[str, ...] = ()
    """Stores that are present, and that guildboard does not read."""

    @property
    def config(self) -> Config:
        return self.root.config

    def records(self, store: Store[R]) -> Mapping[str, Filed[R]]:
        return self.holdings[store].contents.records

    def path_of(self, file: Filed[Any]) -> str:
        return self.holdings[file.store].contents.locate(file.name)

    @property
    def loading(self) -> bool:
        return any(holding.reading.status == "not_read" for holding in self.holdings.values())

    @cached_property
    def substance(self) -> object:
        """Equal for two snapshots that found the same things, whenever they were read."""
        stores = [(holding.contents, holding.reading.status) for holding in self.holdings.values()]
        return self.root, replace(self.content_root, at=None), replace(self.config_file, at=None), stores

    @cached_property
    def problems(self) -> list[Problem]:
        """Errors first."""
        found = [*self.content_root.problems, *self.config_file.problems]
        found += [problem for holding in self.holdings.values() for problem in holding.contents.problems]
        return sorted(found, key=lambda problem: problem.severity)

    @property
    def members(self) -> list[str]:
        return sorted(self.records(MEMBERS))

    @property
    def actors(self) -> list[str]:
        """Everyone whom `gate` accepts: the members, then the hosts."""
        return list(dict.fromkeys([*self.members, *self.config.host_names]))

    def role(self, name: str | None) -> str | None:
        if name in self.records(MEMBERS):
            return "member"
        return "host" if name in self.config.host_names else None

    @property
    def lense_catalog(self) -> tuple[str, ...]:
        custom = sorted(self.records(LENSES).values(), key=lambda file: file.name)
        return tuple(dict.fromkeys([*BUNDLED_LENSES, *(file.record.name for file in custom)]))

    def envelope(self, served_at: datetime, window: int = DEFAULT_WINDOW) -> Envelope:
        """The `status` projection's envelope."""
        return seal(
            {
                "projection": "status",
                "observed_at": stamp(self.observed_at),
                "served_at": stamp(served_at),
                "sources": [{**facts, "window_seconds": window} for facts in self._source_facts()],
                "coverage": self._coverage_facts(),
            }
        )

    def _source_facts(self) -> list[dict[str, Any]]:
        def facts(source_id: str, reading: Reading, **more: Any) -> dict[str, Any]:
            read_at = stamp(reading.at) if reading.at else None
            return {"source_id": source_id, "read_status": reading.status, "last_read_at": read_at, **more}

        rows = [facts("content_root", self.content_root), facts("config", self.config_file, required=False)]
        for store in STORES:
            reading, contents = self.holdings[store].reading, self.holdings[store].contents
            listed = reading.status == "read"
            rows.append(
                facts(
                    store.source_id,
                    reading,
                    item_count=len(contents.files) if listed else None,
                    missing_count=len(contents.vanished),
                    unreadable_count=len(contents.broken) + len(contents.unlisted.keys() - {""}),
                )
            )
        lock = Reading("read", self.lock.read_at) if self.content_root.status == "read" else self.content_root
        return [*rows, facts("lock", lock, required=False)]

    def _coverage_facts(self) -> dict[str, Any]:
        contents = [holding.contents for holding in self.holdings.values()]
        omitted = []
        for reason, names in (
            ("unreadable_record", [(each.store, name) for each in contents for name in sorted(each.broken)]),
            ("vanished_record", [(each.store, name) for each in contents for name in sorted(each.vanished)]),
        ):
            if names:
                omitted.append({"reason": reason, "count": len(names), "refs": _ids(names)})
        included = sum(len(each.files) for each in contents)
        left_out = sum(len(each.broken) + len(each.vanished) for each in contents)
        counted = all(holding.counted for holding in self.holdings.values())
        return {
            "scope": "content_root",
            "expected_count": included + left_out if counted else None,
            "included_count": included,
            "omitted": omitted,
        }


def _ids(names: list[tuple[Store[Any], str]]) -> list[str]:
    """Only well-formed ids: an envelope never holds a path or an arbitrary file name."""
    ids: dict[str, None] = {}
    for store, name in names:
        file_name = name.rpartition("/")[2]
        if store.file_name.fullmatch(file_name):
            ids[file_name.rpartition(".")[0]] = None
        if len(ids) == MAX_REFS:
            break
    return list(ids)
