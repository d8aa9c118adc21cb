"""Who and what the guild has: members and hosts, games, lenses and ctx facts."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from guildboard.core.records.agora import Game
from guildboard.core.records.base import plain
from guildboard.core.records.ctx import Ctx
from guildboard.core.records.devil import BUNDLED_LENSES, Lense
from guildboard.core.records.member import Member
from guildboard.core.store.layout import INBOXES, PLAYS
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.text import count, dotted, headline
from guildboard.core.times import age, epoch, local_time
from guildboard.core.views.activity import Event
from guildboard.core.views.doc import Doc
from guildboard.core.views.item import Cell, Happening, Item, Order, Row

if TYPE_CHECKING:
    from guildboard.core.views.board import Board


class Person(Row):
    """A member or a host. The load and the last activity come from the other stores."""

    kind = "member"

    def __init__(self, name: str, member: Member | None, board: Board, events: Sequence[Event]) -> None:
        inbox = board.snapshot.records(INBOXES).get(name)
        self._name, self._member = name, member
        self._unread = inbox.record.unread if inbox else 0
        self._live, self._events = board.live_requests, events
        self.order = (0 if member else 1, 0.0, name)

    @cached_property
    def _load(self) -> list[str]:
        """The live requests on which this actor has work open."""
        slices = ((item.id, item.record.slice_of(self._name)) for item in self._live)
        return [key for key, mine in slices if mine and mine.open]

    @cached_property
    def _last(self) -> Event | None:
        return next((event for event in self._events if event.by == self._name), None)

    @property
    def id(self) -> str:
        return self._name

    @property
    def title(self) -> str:
        unread = f"{self._unread:,} unread" if self._unread else None
        name = self._member.display_name if self._member else None
        return dotted(
            [name, count(len(self._load), "open request") if self._load else "no open work", unread]
        )

    @property
    def state(self) -> str:
        return "host" if self._member is None else "active" if self._member.active else "inactive"

    @property
    def at(self) -> str | None:
        return self._last.at if self._last else None

    @property
    def done(self) -> bool:
        return self.state == "inactive"

    def cells(self, board: Board) -> list[Cell]:
        return [
            Cell("member" if self.state == "active" else self.state, "accent", 8),
            Cell(self.id, "actor", 16),
        ]

    def involves(self, actor: str) -> bool:
        return actor == self.id

    def references(self) -> list[str]:
        return self._load[:50]

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        member = self._member
        doc.prose(dotted([self.id, member.display_name if member else None]), "title")
        doc.facts(
            role="member" if member else "host, with no inbox", category=member.category if member else None
        )
        doc.facts(load=count(len(self._load), "open request"), unread=f"{self._unread:,}" if member else None)
        doc.heading("Last activity")
        if self._last:
            doc.prose(f"{local_time(self.at, board.now)} ({age(self.at, board.now)})  {self._last.title}")
        else:
            doc.prose("None in the records that were read.", "faint")
        doc.gap()
        doc.unknown(member.model_extra if member else None)

    def stored(self) -> dict[str, Any]:
        member = self._member
        return dict(plain(member)) if member else {"name": self.id, "category": "host"}

    def summary(self) -> dict[str, Any]:
        return {**super().summary(), "open_requests": len(self._load), "unread": self._unread}


class GameItem(Item[Game]):
    __slots__ = ()
    kind = "game"

    def _order(self) -> Order:
        return (2, 0.0, self.id)

    @property
    def title(self) -> str:
        return headline(self.record.title)

    @property
    def state(self) -> str:
        return self.record.kind

    @property
    def at(self) -> str | None:
        return self.record.created_at

    def cells(self, board: Board) -> list[Cell]:
        return [Cell("game", "good", 8), Cell(self.id, "actor", 16)]

    def facet(self, key: str) -> Collection[str | None]:
        return {"game": (self.id.lower(),), "from": (self.record.created_by,)}.get(key) or super().facet(key)

    def prose(self) -> Iterable[str | None]:
        return (self.record.title, self.record.description)

    def happenings(self) -> Iterator[Happening]:
        yield Happening(0, self.at, self.record.created_by, "●", "good", "created")

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        game = self.record
        plays = [
            file.record for file in board.snapshot.records(PLAYS).values() if file.record.game == game.slug
        ]
        doc.prose(game.title or game.slug, "title")
        open_plays = sum(play.state != "concluded" for play in plays)
        doc.facts(kind=game.kind, holds=f"{count(len(plays), 'play')}, {open_plays:,} open")
        doc.gap()
        doc.prose(game.description)
        self.timeline(doc, board)


class LenseItem(Item[Lense]):
    __slots__ = ()
    kind = "lense"

    def _order(self) -> Order:
        return (3, 0.0, self.id)

    @property
    def title(self) -> str:
        return headline(self.record.title)

    @property
    def state(self) -> str:
        return "custom"

    def cells(self, board: Board) -> list[Cell]:
        return [Cell("lense", "warn", 8), Cell(self.id, "actor", 16)]

    def facet(self, key: str) -> Collection[str | None]:
        return (self.id.lower(),) if key == "lense" else super().facet(key)

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        lense = self.record
        doc.prose(lense.title or lense.name, "title")
        doc.facts(delegate=lense.delegate, ingests=", ".join(lense.ingest_sources))
        doc.gap()
        doc.prose(lense.description)
        for example in lense.examples:
            doc.labelled("example:", example)


class NamedLense(Row):
    """A lense that has no file: one that guild-cli bundles, or one that the config names."""

    __slots__ = ("_name", "_state")
    kind = "lense"
    _TITLES = {"bundled": "for devil reviews, bundled with guild-cli", "config": "for reviews of requests"}

    def __init__(self, name: str, state: str) -> None:
        self._name, self._state = name, state
        self.order = (4 if state == "bundled" else 5, 0.0, name)

    @classmethod
    def all(cls, snapshot: Snapshot) -> list[NamedLense]:
        config = snapshot.config
        named = dict.fromkeys(() if config.strict_lenses else config.lenses, "config")
        return [cls(*each) for each in {**named, **dict.fromkeys(BUNDLED_LENSES, "bundled")}.items()]

    @property
    def id(self) -> str:
        return self._name

    @property
    def title(self) -> str:
        return self._TITLES[self._state]

    @property
    def state(self) -> str:
        return self._state

    def cells(self, board: Board) -> list[Cell]:
        return [Cell("lense", "warn", 8), Cell(self.id, "actor", 16)]

    def facet(self, key: str) -> Collection[str | None]:
        return (self.id,) if key == "lense" else super().facet(key)

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        doc.prose(self.id, "title")
        doc.prose(f"A lense {self.title}.")

    def stored(self) -> dict[str, Any]:
        return {"name": self.id}


class CtxItem(Item[Ctx]):
    __slots__ = ()
    kind = "ctx"

    def _order(self) -> Order:
        """By its first tag, newest first."""
        return (6, 0.0, self.record.tags[0] if self.record.tags else "~", -epoch(self.at), self.id)

    @property
    def title(self) -> str:
        return headline(self.record.fact)

    @property
    def state(self) -> str:
        return "fact"

    @property
    def at(self) -> str | None:
        return self.record.created_at

    def cells(self, board: Board) -> list[Cell]:
        return [Cell("ctx", "link", 8), Cell(" ".join(self.record.tags), "actor", 16)]

    def facet(self, key: str) -> Collection[str | None]:
        if key == "tag":
            return [part for tag in self.record.tags for part in (tag.lower(), *tag.lower().split(":"))]
        return (self.record.created_by,) if key == "from" else super().facet(key)

    def prose(self) -> Iterable[str | None]:
        return (self.record.supersedes, self.record.fact)

    def happenings(self) -> Iterator[Happening]:
        yield Happening(0, self.at, self.record.created_by, "✎", "", "recorded")

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        doc.prose(self.record.fact)
        doc.gap()
        doc.facts(tags=", ".join(self.record.tags), supersedes=self.record.supersedes)
        self.timeline(doc, board)
