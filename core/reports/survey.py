"""One read of every registered root, and the envelope over all of them."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from guildboard.core.envelope import MAX_REFS, Envelope, Source, seal
from guildboard.core.errors import BadConfigError
from guildboard.core.store.layout import STORES, Store
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root
from guildboard.core.store.snapshot import Reading
from guildboard.core.times import Clock, stamp
from guildboard.core.user.registry import read_registry
from guildboard.core.views.board import Board


@dataclass(frozen=True)
class Standing:
    name: str
    config_path: Path
    board: Board | None
    """None when its config cannot be used."""
    cause: str | None = None
    """Why the root is unavailable."""

    @property
    def available_board(self) -> Board | None:
        return None if self.cause else self.board


@dataclass(frozen=True)
class Survey:
    observed_at: datetime
    registry: Reading
    cause: str | None
    """Why the registry could not be read."""
    standings: list[Standing]

    def envelope(self, now: datetime, window: int, projection: str = "global") -> Envelope:
        each = {one.name: one.board.snapshot.envelope(now, window) for one in self.standings if one.board}
        unavailable = [one.name for one in self.standings if one.cause]
        incomplete = [name for name in each if name not in unavailable and not each[name].complete]
        by_source: dict[str, list[Source]] = {}
        for source in (source for envelope in each.values() for source in envelope.sources):
            by_source.setdefault(source.source_id, []).append(source)
        without_config = len(self.standings) - len(each)
        if without_config:
            by_source.setdefault("config", [])
        read = self.registry.status == "read"
        registry = {
            "source_id": "registry",
            "read_status": self.registry.status,
            "last_read_at": self.registry.at and stamp(self.registry.at),
            "item_count": len(self.standings) if read else None,
        }
        rows = [registry, *(_combined(name, sources, without_config) for name, sources in by_source.items())]
        omitted = {"unavailable_root": unavailable, "incomplete_root": incomplete}
        return seal(
            {
                "projection": projection,
                "observed_at": stamp(self.observed_at),
                "served_at": stamp(now),
                "sources": [{**row, "window_seconds": window} for row in rows],
                "coverage": {
                    "scope": "global",
                    "expected_count": len(self.standings) if read else None,
                    "included_count": len(self.standings) - len(unavailable) - len(incomplete),
                    "omitted": [
                        {"reason": reason, "count": len(names), "refs": names[:MAX_REFS]}
                        for reason, names in omitted.items()
                        if names
                    ],
                },
            }
        )


class Surveyor:
    """Keeps each root's reader, so that a second survey parses only what changed."""

    def __init__(self, actor: str | None, clock: Clock) -> None:
        self._actor, self._clock = actor, clock
        self._known: dict[Path, tuple[Reader, Board | None]] = {}

    def survey(self, stores: tuple[Store[Any], ...] = STORES) -> Survey:
        started = self._clock()
        try:
            roots = read_registry().roots
        except FileNotFoundError:
            cause = "no root is registered yet; use `guildboard roots add NAME DIR`"
            return Survey(started, Reading("missing"), cause, [])
        except BadConfigError as error:
            return Survey(started, Reading("unreadable"), str(error), [])
        self._known = {path: known for path, known in self._known.items() if path in roots.values()}
        standings = [self._visit(name, roots[name], stores) for name in sorted(roots)]
        return Survey(self._clock(), Reading("read", started), None, standings)

    def _visit(self, name: str, path: Path, stores: tuple[Store[Any], ...]) -> Standing:
        try:
            reader, previous = self._known.get(path) or (Reader(Root.at(path), self._clock), None)
        except BadConfigError as error:
            return Standing(name, path, None, f"its config is broken: {error.__cause__}")
        snapshot = reader.read(stores)
        board = Board(snapshot, self._actor, self._clock(), previous=previous)
        self._known[path] = reader, board
        return Standing(
            name, path, board, next((each.message for each in snapshot.content_root.problems), None)
        )


def _combined(source_id: str, sources: list[Source], without_config: int) -> dict[str, Any]:
    """One row for a kind of source: the oldest read, summed counts, and one unreadable for each failure."""
    read = [source for source in sources if source.read_status == "read"]
    failed = [source.read_status for source in sources if source.read_status != "read" and source.alert]
    failed += ["unreadable"] * (without_config if source_id == "config" else 0)
    counted = [source.item_count for source in read if source.item_count is not None]
    return {
        "source_id": source_id,
        "required": any(source.required for source in sources),
        "read_status": "read" if read else max(failed, default="missing"),
        "last_read_at": min((source.last_read_at or "" for source in read), default=None),
        "item_count": sum(counted) if counted else None,
        "missing_count": sum(source.missing_count for source in sources),
        "unreadable_count": sum(source.unreadable_count for source in sources) + len(failed),
    }
