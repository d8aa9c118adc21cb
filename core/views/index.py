"""Sorted lists that are updated, never rebuilt, and never changed once someone holds them."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Protocol, TypeVar

from guildboard.core.views.item import Order


class Ordered(Protocol):
    order: Order


T = TypeVar("T", bound=Ordered)
by_order = attrgetter("order")
_FEW = 200


def position(rows: Sequence[Ordered], order: Order) -> int:
    """Where a row of this order is, or would be."""
    return bisect_left(rows, order, key=by_order)


def merged(rows: list[T], removed: Iterable[T], added: Iterable[T]) -> list[T]:
    """The cost is a search for each change, and one copy."""
    leaving, joining = sorted(removed, key=by_order), sorted(added, key=by_order)
    if 0 < len(leaving) + len(joining) <= _FEW:
        rows = rows.copy()
        for row in leaving:
            del rows[position(rows, row.order)]
        for row in joining:
            insort(rows, row, key=by_order)
        return rows
    if leaving:
        kept: list[T] = []
        start = 0
        for row in leaving:
            at = bisect_left(rows, row.order, start, key=by_order)
            kept += rows[start:at]
            start = at + 1
        kept += rows[start:]
        rows = kept
    if not rows or not joining:
        return rows or joining
    result: list[T] = []
    start = 0
    for row in joining:
        at = bisect_left(rows, row.order, start, key=by_order)
        result += rows[start:at]
        result.append(row)
        start = at
    result += rows[start:]
    return result
