"""Sorted lists that are updated, never rebuilt, and never changed once someone holds them."""

from bisect import bisect_left, insort
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from guildboard.core.base.times import epoch
from guildboard.core.rows.row import Order, Row

T = TypeVar("T")
by_order = attrgetter("order")
_FEW = 3000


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
