"""Sorted tables over one snapshot's rows. Each is built on first use, from the previous one if it can be."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, Self, TypeVar, cast

from guildboard.core.base.groups import grouped
from guildboard.core.base.times import MINUTE, epoch
from guildboard.core.facets import TARGET
from guildboard.core.kinds import KINDS, PLAYS, REQUESTS, Kind
from guildboard.core.prose.ids import bare
from guildboard.core.rows.row import Order, Row
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.user.marks import Snooze
from guildboard.core.user.runs import Run

T = TypeVar("T")
by_order = attrgetter("order")
_FEW = 3000
Difference = tuple[list[Row], list[Row]]
"""The rows that left, and those that joined."""


def position(rows: Sequence[Any], order: Order) -> int:
    """Where a row of this order is, or would be."""
    return bisect_left(rows, order, key=by_order)


def merged(rows: list[T], removed: list[T], added: list[T], key: Callable[[T], Any] = by_order) -> list[T]:
    """`key` must be unique. The cost is one copy, and a search for each change if there are few."""
    if not removed and not added:
        return rows
    if len(removed) + len(added) > _FEW:
        leaving = set(map(key, removed))
        kept = [row for row in rows if key(row) not in leaving] if leaving else rows
        return sorted([*kept, *added], key=key)
    rows = rows.copy()
    joining = {key(row): row for row in added}
    for leaving_key in map(key, removed):
        at = bisect_left(rows, leaving_key, key=key)
        if leaving_key in joining:
            rows[at] = joining.pop(leaving_key)
        else:
            del rows[at]
    for row in joining.values():
        insort(rows, row, key=key)
    return rows


def _executor(row: Row) -> tuple[str, float]:
    return next(iter([*row.values("executor"), *row.values("from")]), "~"), -row.latest


OTHER_ORDERS: dict[str, Callable[[Row], Any]] = {
    "latest activity": lambda row: -(row.latest or epoch(row.at)),
    "newest": lambda row: -epoch(row.at),
    "oldest": lambda row: epoch(row.at),
    "by executor or author": _executor,
}
"""What `o` offers beside a list's own order."""


class Viewer(NamedTuple):
    """Who is looking, and what is theirs alone."""

    actor: str | None = None
    looked_at: datetime | None = None
    stall_seconds: float = 30 * MINUTE
    snoozes: Mapping[str, Snooze] = {}
    steers: tuple[str, ...] = ()
    runs: tuple[Run, ...] = ()
    remembered: bool = False
    """Whether the actor comes from the workbench's memory."""


class Mention(NamedTuple):
    bare_id: str
    written: str
    source: Row


_BARE_ID = attrgetter("bare_id")
_MENTION_ORDER = attrgetter("bare_id", "written", "source.id", "source.kind")


class Tables:
    def __init__(self, snapshot: Snapshot, viewer: Viewer, now: datetime, previous: Self | None = None):
        self.snapshot = snapshot
        self.viewer = viewer
        self.actor = viewer.actor
        self.role = snapshot.role(viewer.actor)
        steering = (name for name in viewer.steers if name in snapshot.members)
        self.steerers = tuple(dict.fromkeys([*snapshot.config.host_names, *steering]))
        """The hosts, and the members who have a host's queue."""
        self.now = snapshot.root.as_of.at if snapshot.root.as_of else now
        """What ages and stalls are judged by."""
        self._memo: dict[Any, Any] = {}
        self._tables: dict[Any, Any] = {}
        self._inherited: dict[Any, Any] = dict(previous._tables) if previous else {}
        self._before = previous.snapshot if previous else None

    @property
    def steers(self) -> bool:
        return self.actor in self.steerers

    def once(self, key: Any, build: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = build()
        return cast(T, self._memo[key])

    def table(self, name: Any, build: Callable[[], T], update: Callable[[T], T]) -> T:
        """`name` must hold all that the table depends on, apart from the rows."""
        if name not in self._tables:
            self._tables[name] = update(self._inherited[name]) if name in self._inherited else build()
        return cast(T, self._tables[name])

    def derived(
        self, name: Any, kinds: Iterable[Kind], pick: Callable[[list[Row]], list[T]], key: Any = by_order
    ) -> list[T]:
        """A sorted table of what `pick` makes of these kinds' rows, each row taken by itself."""

        def build() -> list[T]:
            return sorted([each for kind in kinds for each in pick(self.unsorted(kind))], key=key)

        def update(old: list[T]) -> list[T]:
            left, joined = self.difference(kinds)
            return merged(old, pick(left), pick(joined), key)

        return self.table(name, build, update)

    def where(self, name: Any, kind: Kind, test: Callable[[Row], bool]) -> list[Row]:
        """A sorted table of the rows that pass a test."""
        return self.derived(name, [kind], lambda rows: list(filter(test, rows)))

    def unsorted(self, kind: Kind) -> list[Row]:
        """Every row of a store, the entries of a review among them."""
        files = self.snapshot.records(kind).values()
        return self.once(("unsorted", kind), lambda: [row for file in files for row in file.rows])

    def difference(self, kinds: Iterable[Kind]) -> Difference:
        """Since the previous board."""
        left: list[Row] = []
        joined: list[Row] = []
        for kind in kinds:
            gone, came = self.once(("difference", kind), partial(self._difference, kind))
            left += gone
            joined += came
        return left, joined

    def _difference(self, kind: Kind) -> Difference:
        if self._before is None:
            return [], []
        table = self.snapshot.stores[kind].contents.table
        gone, came = table.difference(self._before.stores[kind].contents.table)
        return [row for file in gone for row in file.rows], [row for file in came for row in file.rows]

    def forget_previous(self) -> None:
        self._inherited = {}
        self._before = None

    def records(self, kind: Kind) -> list[Row]:
        return self.derived(kind, [kind], lambda rows: [row for row in rows if row.kind == kind.noun])

    def row(self, kind: Kind, key: str) -> Row | None:
        file = self.snapshot.records(kind).get(key)
        return file.rows[0] if file and file.rows else None

    @property
    def live_requests(self) -> list[Row]:
        return self.where("live", REQUESTS, lambda row: not row.done)

    @property
    def by_recency(self) -> list[Row]:
        """The rows that have events, the most recently active first."""
        return self.derived("recency", KINDS, lambda rows: [row for row in rows if row.times], recency)

    def active_since(self, moment: float) -> list[Row]:
        rows = self.by_recency
        return rows[: bisect_left(rows, True, key=lambda row: row.latest < moment)]

    def with_facet(self, kind: Kind, facet: str) -> list[Row]:
        return self.where((kind.source_id, facet), kind, lambda row: facet in row.facets)

    @property
    def all_mentions(self) -> list[Mention]:
        return self.derived("mentions", KINDS, _mentions, _MENTION_ORDER)

    def mentions(self, row: Row) -> list[Mention]:
        """Where another record's text has this row's bare id."""
        table, wanted = self.all_mentions, bare(row.id)
        start = bisect_left(table, wanted, key=_BARE_ID)
        end = bisect_right(table, wanted, start, key=_BARE_ID)
        return [mention for mention in table[start:end] if mention.source.id != row.id]

    @property
    def targets(self) -> list[tuple[str, str]]:
        """Each live request's target, with its id."""
        return self.derived("targets", [REQUESTS], _targets, key=lambda pair: pair)

    def rivals(self, row: Row) -> list[str]:
        """The other live requests with this one's target."""
        for target in row.values(TARGET):
            table = self.targets
            start = bisect_left(table, (target,))
            end = bisect_left(table, True, start, key=lambda pair: pair[0] != target)
            return [other for _, other in table[start:end] if other != row.id]
        return []

    @property
    def plays_by_id(self) -> Mapping[str, list[Row]]:
        """The plays that have each bare id, since each game numbers its own."""

        return self.once("plays by id", lambda: grouped(self.records(PLAYS), lambda row: bare(row.id)))


def recency(row: Row) -> tuple[float, str, str]:
    return -row.latest, row.id, row.kind


def _mentions(rows: list[Row]) -> list[Mention]:
    """A finding's words are its review's too, and count there."""
    naming = [row for row in rows if row.references and row.kind != "finding"]
    return [Mention(bare(written), written, row) for row in naming for written in row.references]


def _targets(rows: list[Row]) -> list[tuple[str, str]]:
    return [(target, row.id) for row in rows if not row.done for target in row.values(TARGET)]
