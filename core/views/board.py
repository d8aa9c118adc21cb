"""Every list that one actor sees of one snapshot, for the screen and the reports alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from guildboard.core.records.request import LIVE_STATES
from guildboard.core.store import layout
from guildboard.core.store.contents import Filed
from guildboard.core.store.layout import STORES, Store
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.times import MINUTE
from guildboard.core.views.activity import Event, first_before
from guildboard.core.views.directory import CtxItem, GameItem, LenseItem, NamedLense, Person
from guildboard.core.views.index import by_order, merged, position
from guildboard.core.views.issues import IssueItem
from guildboard.core.views.item import Item, Order, ProblemRow, Row
from guildboard.core.views.mail import MessageItem
from guildboard.core.views.needs import Need, needs_of, unanswered
from guildboard.core.views.plays import PlayItem
from guildboard.core.views.references import bare
from guildboard.core.views.requests import RequestItem
from guildboard.core.views.reviews import FindingItem, ReviewItem

T = TypeVar("T")

ITEMS: dict[Store[Any], type[Item[Any]]] = {
    layout.REQUESTS: RequestItem,
    layout.ISSUES: IssueItem,
    layout.INBOXES: MessageItem,
    layout.PLAYS: PlayItem,
    layout.REVIEWS: ReviewItem,
    layout.GAMES: GameItem,
    layout.LENSES: LenseItem,
    layout.CTX: CtxItem,
}
_DIRECTORY = (layout.MEMBERS, layout.GAMES, layout.LENSES, layout.CTX)

VIEWS: dict[str, tuple[Store[Any], ...]] = {
    "needs-me": STORES,
    "requests": (layout.REQUESTS,),
    "issues": (layout.ISSUES,),
    "inbox": (layout.INBOXES,),
    "all-mail": (layout.INBOXES,),
    "plays": (layout.PLAYS,),
    "reviews": (layout.REVIEWS,),
    "findings": (layout.REVIEWS,),
    "activity": STORES,
    "directory": _DIRECTORY,
    "members": (layout.MEMBERS,),
    "games": (layout.GAMES,),
    "lenses": (layout.LENSES,),
    "ctx": (layout.CTX,),
}
"""Each list, and the stores whose rows and errors it shows."""


@dataclass(slots=True)
class _Mention:
    order: Order
    """The bare id, the id as written, and who wrote it."""
    source: Item[Any]

    @classmethod
    def of(cls, item: Item[Any]) -> "list[_Mention]":
        return [cls((bare(each), each, item.id), item) for each in dict.fromkeys(item.references())]


class Board:
    """Lists are built on first use, from those of the `previous` board where it had them.

    `lean` leaves out activity and backlinks, which would delay the first rows of a large root.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        actor: str | None,
        now: datetime,
        *,
        looked_at: datetime | None = None,
        previous: "Board | None" = None,
        lean: bool = False,
    ) -> None:
        self.snapshot, self.actor, self.now, self.looked_at = snapshot, actor, now, looked_at
        self.role = snapshot.role(actor)
        self._lean = lean
        self._memo: dict[Any, Any] = {}
        self._indexes: dict[str, list[Any]] = {}
        self._inherited = dict(previous._indexes) if previous else {}
        self._before = previous.snapshot if previous else None

    def prepare(self) -> "Board":
        """Build everything now, so that whoever draws the board never has to."""
        for view in VIEWS:
            self.rows(view)
        self._mentions()
        _ = self.live_targets, self.new_ids, self.snapshot.problems
        self._inherited, self._before = {}, None
        return self

    def prepare_search(self) -> None:
        """Fold the text of the items that are new, ahead of the first filter."""
        for store in ITEMS:
            for item in self._delta(store)[1]:
                _ = item.search

    def rows(self, view: str) -> Sequence[Row]:
        """Unreadable files first, then open work."""
        return self._once(view, lambda: self._with_problems(view, self._records(view)))

    def items(self, store: Store[Any]) -> list[Any]:
        name = store.source_id
        if name not in self._indexes:
            self._indexes[name] = merged(self._inherited.get(name, []), *self._delta(store))
        return self._indexes[name]

    def mentions(self, row: Row) -> list[Item[Any]]:
        """The items whose text has this row's bare id."""
        return [mention.source for mention in self.mentions_as_written(row)]

    def mentions_as_written(self, row: Row) -> list[_Mention]:
        index, wanted = self._mentions(), bare(row.id)
        found = index[position(index, (wanted,)) : position(index, (f"{wanted}\0",))]
        return [mention for mention in found if mention.source.id != row.id]

    @property
    def live_requests(self) -> list[RequestItem]:
        requests = self.items(layout.REQUESTS)
        return requests[: position(requests, (len(LIVE_STATES),))]

    @property
    def live_targets(self) -> Mapping[str, list[str]]:
        def group() -> dict[str, list[str]]:
            groups: dict[str, list[str]] = {}
            for item in self.live_requests:
                if target := (item.record.target or "").strip():
                    groups.setdefault(target, []).append(item.id)
            return groups

        return self._once("targets", group)

    @property
    def plays_by_id(self) -> Mapping[str, list[PlayItem]]:
        """Each game numbers its own plays."""

        def group() -> dict[str, list[PlayItem]]:
            groups: dict[str, list[PlayItem]] = {}
            for item in self.items(layout.PLAYS):
                groups.setdefault(item.record.id, []).append(item)
            return groups

        return self._once("plays by id", group)

    @property
    def new_ids(self) -> set[str]:
        """The records to which someone else did something since the actor last looked."""
        return self._once("new ids", lambda: {event.item.id for event in self.new_events})

    @property
    def new_events(self) -> list[Event]:
        def find() -> list[Event]:
            if self.looked_at is None:
                return []
            events = self._events()
            start, end = (
                first_before(events, at) for at in (self.now.timestamp() + MINUTE, self.looked_at.timestamp())
            )
            return [event for event in events[start:end] if event.by != self.actor]

        return self._once("new events", find)

    def active_since(self, moment: float) -> set[str]:
        events = self._events()
        return {event.order[2] for event in events[: first_before(events, moment - 0.0005)]}

    def is_new(self, row: Row) -> bool:
        if isinstance(row, Event):
            at = position(self.new_events, row.order)
            return self.new_events[at : at + 1] == [row]
        return row.id in self.new_ids

    def _records(self, view: str) -> Sequence[Row]:
        snapshot, actor = self.snapshot, self.actor
        match view:
            case "needs-me":
                return self._needs()
            case "inbox" if self.role == "member":
                return self._derived(
                    f"mail of {actor}", [layout.INBOXES], lambda m: [m] * (m.record.owner == actor)
                )
            case "findings":
                return self._derived(view, [layout.REVIEWS], lambda review: FindingItem.of(review.file))
            case "activity":
                return self._events()
            case "directory":
                return [row for part in ("members", "games", "lenses", "ctx") for row in self._records(part)]
            case "members":
                members = {name: file.record for name, file in snapshot.records(layout.MEMBERS).items()}
                return sorted(
                    (Person(name, members.get(name), self, self._events()) for name in snapshot.actors),
                    key=by_order,
                )
            case "lenses":
                named = (
                    row for row in NamedLense.all(snapshot) if row.id not in snapshot.records(layout.LENSES)
                )
                return [*self.items(layout.LENSES), *sorted(named, key=by_order)]
        return self.items(VIEWS[view][0])

    def _with_problems(self, view: str, rows: Sequence[Row]) -> Sequence[Row]:
        if view == "activity":
            return rows
        sources = {store.source_id for store in VIEWS[view]}
        errors = [ProblemRow(problem) for problem in self.snapshot.problems if problem.severity == "error"]
        broken: list[Row] = (
            [Need("fix", row) for row in errors]
            if view == "needs-me"
            else [row for row in errors if row.problem.source_id in sources]
        )
        return [*sorted(broken, key=by_order), *rows] if broken else rows

    def _needs(self) -> list[Need]:
        actor, host = self.actor, self.role == "host"
        stores = (layout.REQUESTS, layout.ISSUES, layout.INBOXES, layout.PLAYS, layout.REVIEWS)
        needs = self._derived(f"needs of {actor}, {host}", stores, lambda item: needs_of(item, actor, host))
        # Until everything is read, an answer may be among the rest.
        loading = self.snapshot.loading
        return [
            need
            for need in needs
            if need.reason != "respond" or (not loading and unanswered(need.item, need.at, self))
        ]

    def _events(self) -> list[Event]:
        return [] if self._lean else self._derived("events", ITEMS, Event.of)

    def _mentions(self) -> list[_Mention]:
        return [] if self._lean else self._derived("mentions", ITEMS, _Mention.of)

    def _derived(
        self, name: str, stores: Iterable[Store[Any]], pick: Callable[[Any], Iterable[Any]]
    ) -> list[Any]:
        if name not in self._indexes:
            old = self._inherited.get(name)
            whole = {store: self.items(store) for store in stores}
            deltas = [([], whole[store]) if old is None else self._delta(store) for store in whole]
            removed = (row for left, _ in deltas for item in left for row in pick(item))
            added = (row for _, joined in deltas for item in joined for row in pick(item))
            self._indexes[name] = merged(old or [], removed, added)
        return self._indexes[name]

    def _delta(self, store: Store[Any]) -> tuple[list[Item[Any]], list[Item[Any]]]:
        """The items that left and joined since the previous board."""

        def items(files: Iterable[Filed[Any]]) -> list[Item[Any]]:
            return [item for file in files for item in ITEMS[store].of(file)]

        def compare() -> tuple[list[Item[Any]], list[Item[Any]]]:
            now = self.snapshot.holdings[store].contents.tally
            if self._before is None or store.source_id not in self._inherited:
                return [], items(now.winners.values())
            left, joined = now.difference(self._before.holdings[store].contents.tally)
            return items(left), items(joined)

        return self._once(store, compare)

    def _once(self, key: Any, build: Callable[[], T]) -> T:
        if key not in self._memo:
            self._memo[key] = build()
        result: T = self._memo[key]
        return result
