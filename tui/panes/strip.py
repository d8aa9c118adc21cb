"""The panes' names on one line, in whole words."""

from collections.abc import Sequence
from typing import NamedTuple

from guildboard.core.base.spans import Span
from guildboard.tui.cells import width_of
from guildboard.tui.widgets.segment_bar import BarItem

_ALWAYS_NAMED = 6
_SHORTER = {"4 Agora plays": "4 Plays", "5 Devil reviews": "5 Reviews"}


class Tab(NamedTuple):
    number: int
    heading: str
    badge: str
    active: bool


def strip_items(tabs: Sequence[Tab], width: int) -> list[BarItem]:
    """Every pane if that fits. The first six stay, and give up their counts before their names."""
    first = [tab for tab in tabs if tab.number < _ALWAYS_NAMED or tab.active]
    wanted = [tab for tab in tabs if tab in first or tab.badge]
    brief = [tab._replace(heading=_SHORTER.get(tab.heading, tab.heading)) for tab in first]
    for shown, counts in ((tabs, True), (wanted, True), (first, True), (first, False), (brief, False)):
        items = [_item(tab, counted=counts) for tab in shown]
        if _width(items) <= width:
            return items
    more = BarItem([(" …", "warn")], "next_pane")
    while len(brief) > 1 and _width([*items, more]) > width:
        last = max(number for number, tab in enumerate(brief) if not tab.active)
        del brief[last], items[last]
    return [*items, more]


def _item(tab: Tab, *, counted: bool) -> BarItem:
    spans: list[Span] = [
        (" ", ""),
        (tab.heading, "chosen" if tab.active else "warn" if tab.badge and not counted else "faint"),
        (f" ({tab.badge})" if tab.badge and counted else "", "warn"),
        (" ", ""),
    ]
    return BarItem(spans, f"pane_{tab.number}")


def _width(items: Sequence[BarItem]) -> int:
    return sum(width_of(item.spans) for item in items)
