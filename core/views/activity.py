"""One timeline of everything that happened in every store."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from guildboard.core.times import DAY, HOUR, duration, epoch
from guildboard.core.views.doc import Doc
from guildboard.core.views.item import Cell, Happening, Item, Row, actor_cell

if TYPE_CHECKING:
    from guildboard.core.views.board import Board

_BARS = "▁▂▃▄▅▆▇█"


class Event(Row):
    """Small, since there are several for each record: the words are looked up when shown."""

    __slots__ = ("by", "item")
    kind = "event"

    def __init__(self, item: Item[Any], happening: Happening) -> None:
        self.item, self.by = item, happening.by
        self.order = (0, -epoch(happening.at), item.id, -happening.number)

    @classmethod
    def of(cls, item: Item[Any]) -> list[Event]:
        return [cls(item, happening) for happening in item.happenings()]

    @property
    def happening(self) -> Happening:
        return next(each for each in self.item.happenings() if each.number == -self.order[3])

    @property
    def when(self) -> float:
        return float(-self.order[1])

    @property
    def id(self) -> str:
        return f"{self.order[2]}#{-self.order[3]}"

    @property
    def title(self) -> str:
        return f"{self.happening.verb}: {self.item.title}"

    @property
    def state(self) -> str:
        return self.happening.verb

    @property
    def at(self) -> str | None:
        return self.happening.at

    @property
    def subject(self) -> Item[Any]:
        return self.item

    @property
    def search(self) -> bytes:
        return self.item.search

    def cells(self, board: Board) -> list[Cell]:
        happening = self.happening
        return [Cell(f"{happening.mark} {self.item.kind}", happening.role, 9), actor_cell(self.by)]

    def facet(self, key: str) -> Collection[str | None]:
        return (self.by,) if key == "by" else self.item.facet(key)

    def involves(self, actor: str) -> bool:
        return self.by == actor or self.item.involves(actor)

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        self.item.describe(doc, board, unfolded)

    def summary(self) -> dict[str, Any]:
        return {**super().summary(), "by": self.by, "record": self.item.id}


def first_before(events: Sequence[Row], moment: float) -> int:
    """The position of the newest event that is not after `moment`."""
    return bisect_left(events, -moment, key=lambda event: event.order[1])


def sparkline(events: Sequence[Row], now: float, buckets: int = 24) -> str:
    """Events for each hour, or for each day where the last hours were quiet."""
    for step in (HOUR, DAY, 30 * DAY):
        edges = [first_before(events, now - step * n) for n in range(buckets, -1, -1)]
        sizes = [older - newer for older, newer in pairwise(edges)]
        if any(sizes):
            bars = (_BARS[(size * len(_BARS) - 1) // max(sizes)] if size else "·" for size in sizes)
            return f"{''.join(bars)} {duration(step * buckets)}"
    return ""
