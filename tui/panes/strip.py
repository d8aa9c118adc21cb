"""The panes' names on one line, in whole words."""

from collections.abc import Sequence
from typing import NamedTuple

from guildboard.core.spans import Span
from guildboard.tui.cells import width_of
from guildboard.tui.widgets.segment_bar import BarItem


class Tab(NamedTuple):
    number: int
    heading: str
    badge: str
    active: bool


def strip_items(tabs: Sequence[Tab], width: int) -> list[BarItem]:
    """Every pane if that fits. Else the current one and those that need attention, the first ones first."""
    wanted = [tab for tab in tabs if tab.active or tab.badge]
    for shown, counts in ((tabs, True), (wanted, True), (wanted, False)):
        items = [_item(tab, counted=counts or tab.active) for tab in shown]
        if _width(items) <= width:
            return items
    more = BarItem([(" …", "warn")], "next_pane")
    while len(wanted) > 1 and _width([*items, more]) > width:
        last = max(number for number, tab in enumerate(wanted) if not tab.active)
        del wanted[last], items[last]
    return [*items, more]


def _item(tab: Tab, *, counted: bool) -> BarItem:
    spans: list[Span] = [
        (" ", ""),
        (tab.heading, "chosen" if tab.active else "faint" if counted else "warn"),
        (f" ({tab.badge})" if tab.badge and counted else "", "warn"),
        (" ", ""),
    ]
    return BarItem(spans, f"pane_{tab.number}")


def _width(items: Sequence[BarItem]) -> int:
    return sum(width_of(item.spans) for item in items)
