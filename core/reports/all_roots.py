"""One read of every registered root, and the envelope over all of them."""

from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from pathlib import Path

from guildboard.core.base.errors import BadConfigError
from guildboard.core.base.groups import grouped
from guildboard.core.base.times import stamp
from guildboard.core.history.worktrees import Family, family_of
from guildboard.core.kernel import MAX_REFS, Coverage, Envelope, Omission, ReadStatus, Source, judge
from guildboard.core.kinds import KINDS, Kind
from guildboard.core.session import Session
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root
from guildboard.core.store.snapshot import Reading
from guildboard.core.user.registry import read_registry
from guildboard.core.views.board import Board
from guildboard.core.work.survey import Surveyor


@dataclass(frozen=True)
class RootStatus:
    name: str
    config_path: Path
    board: Board | None
    """None when its config cannot be used."""
    cause: str | None = None
    """Why the root is unavailable."""
    family: Family | None = None
    """The same for the copies of one root in several worktrees."""

    @property
    def available_board(self) -> Board | None:
        return None if self.cause else self.board


@dataclass(frozen=True)
class AllRoots:
    observed_at: datetime
    registry: Reading
    cause: str | None
    """Why the registry could not be read."""
    statuses: list[RootStatus]

    def envelope(self, now: datetime, window: int, projection: str = "global") -> Envelope:
        each = {one.name: one.board.envelope(now, window) for one in self.statuses if one.board}
        unavailable = [one.name for one in self.statuses if one.cause]
        incomplete = [name for name in each if name not in unavailable and not each[name].complete]
        sources = (source for one in each.values() for source in one.sources)
        by_source = grouped(sources, attrgetter("source_id"))
        without_config = len(self.statuses) - len(each)
        if without_config:
            by_source.setdefault("config", [])
        read = self.registry.status == "read"
        registry = self.registry.source("registry")._replace(item_count=len(self.statuses) if read else None)
        rows = [_combined(name, sources, without_config) for name, sources in by_source.items()]
        omitted = {"unavailable_root": unavailable, "incomplete_root": incomplete}
        left_out = [Omission(why, len(names), names[:MAX_REFS]) for why, names in omitted.items() if names]
        included = len(self.statuses) - len(unavailable) - len(incomplete)
        coverage = Coverage("global", len(self.statuses) if read else None, included, left_out)
        registry, *rows = (row._replace(window_seconds=window) for row in (registry, *rows))
        times = stamp(self.observed_at), stamp(now)
        status = [judge("status", *times, rows, coverage)] if rows else []
        return judge(projection, *times, [registry], coverage, status)


class RegistryReader:
    """Keeps each root's reader, so that a second read parses only what changed."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._clock = session.clock
        self._known: dict[Path, tuple[Reader, Surveyor, Board | None]] = {}
        self._families: dict[Path, Family | None] = {}

    def read(self, stores: tuple[Kind, ...] = KINDS) -> AllRoots:
        started = self._clock()
        try:
            roots = read_registry().roots
        except FileNotFoundError:
            cause = "no root is registered yet; use `guildboard roots add NAME DIR`"
            return AllRoots(started, Reading("missing"), cause, [])
        except BadConfigError as error:
            return AllRoots(started, Reading("unreadable"), str(error), [])
        self._known = {path: known for path, known in self._known.items() if path in roots.values()}
        statuses = [self._visit(name, roots[name], stores) for name in sorted(roots)]
        return AllRoots(self._clock(), Reading("read", started), None, statuses)

    def _visit(self, name: str, path: Path, stores: tuple[Kind, ...]) -> RootStatus:
        session = self._session
        try:
            known = self._known.get(path) or (session.reader(Root.at(path)), Surveyor(session), None)
        except BadConfigError as error:
            return RootStatus(name, path, None, f"its config is broken: {error.__cause__}")
        reader, surveyor, previous = known
        snapshot = reader.read(stores)
        surveyor.inform(board := Board(snapshot, session.viewer(snapshot.root), self._clock(), previous))
        self._known[path] = reader, surveyor, board
        cause = next((each.message for each in snapshot.content_root.problems), None)
        if path not in self._families and not cause:
            self._families[path] = family_of(snapshot.root)
        return RootStatus(name, path, board, cause, self._families.get(path))


def _combined(source_id: str, sources: list[Source], without_config: int) -> Source:
    """One row for a kind of source: the oldest read, summed counts, and one unreadable for each failure."""
    read = [source for source in sources if source.read_status == "read"]
    failed: list[ReadStatus] = [each.read_status for each in sources if each not in read and each.alert]
    failed.extend("unreadable" for _ in range(without_config) if source_id == "config")
    counted = [source.item_count for source in read if source.item_count is not None]
    return Source(
        source_id,
        required=any(source.required for source in sources),
        read_status="read" if read else max(failed, default="missing"),
        last_read_at=min((source.last_read_at or "" for source in read), default=None),
        source_updated_at=max(filter(None, (source.source_updated_at for source in read)), default=None),
        item_count=sum(counted) if counted else None,
        missing_count=sum(source.missing_count for source in sources),
        unreadable_count=sum(source.unreadable_count for source in sources) + len(failed),
    )
