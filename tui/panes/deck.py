"""The panes and the detail: their order, which is in use, where they sit at each size, and the way back."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.widget import Widget

from guildboard.core.base.doc import Span
from guildboard.core.base.errors import NotFoundError, RefusedError
from guildboard.core.kinds import KINDS
from guildboard.core.rows.row import Row
from guildboard.tui.panes.digest_pane import DigestPane
from guildboard.tui.panes.list_state import Frame
from guildboard.tui.panes.pane import ListPane, Pane
from guildboard.tui.panes.team_pane import TeamPane
from guildboard.tui.spans import SpanStyles, width_of
from guildboard.tui.widgets.segment_bar import BarItem, SegmentBar
from guildboard.tui.widgets.text_view import DetailView

_DIRECTORY = ("directory", *(kind.listed_as for kind in KINDS if kind.in_directory))
_ALWAYS_NAMED = 6
_SHORTER = {"4 Agora plays": "4 Plays", "5 Devil reviews": "5 Reviews"}
_SIDE_BY_SIDE_COLUMNS = 120
_STACKED_ROWS = 34
_ROWS_AROUND = 4
"""The header, the names of the folded panes, the bar and the footer."""
_TINY_ROWS = 14


class PaneEntry(NamedTuple):
    name: str
    make: Callable[[SpanStyles], Pane]
    folds: bool = False
    """Whether it is only a name on a shared line while another pane is in use."""


PANES = (
    PaneEntry("Needs me", partial(ListPane, ("needs-me",))),
    PaneEntry("Requests", partial(ListPane, ("tasks", "rounds"))),
    PaneEntry("Issues", partial(ListPane, ("issues",))),
    PaneEntry("Inbox", partial(ListPane, ("inbox", "all-mail", "sent"))),
    PaneEntry("Agora plays", partial(ListPane, ("plays",))),
    PaneEntry("Devil reviews", partial(ListPane, ("reviews", "findings"))),
    PaneEntry("Activity", partial(ListPane, ("activity",)), folds=True),
    PaneEntry("Directory", partial(ListPane, _DIRECTORY), folds=True),
    PaneEntry("Team", TeamPane, folds=True),
    PaneEntry("Digest", DigestPane, folds=True),
)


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
    name: Span = tab.heading, "chosen" if tab.active else "warn" if tab.badge and not counted else "faint"
    badge: Span = f" ({tab.badge})" if tab.badge and counted else "", "warn"
    return BarItem([(" ", ""), name, badge, (" ", "")], f"pane_{tab.number}")


def _width(items: Sequence[BarItem]) -> int:
    return sum(width_of(item.spans) for item in items)


class _Departure(NamedTuple):
    """Where the user was before following a link."""

    pane: Pane
    in_detail: bool
    detail_top: int
    restore: list[Callable[[], None]]


class PaneDeck(Container):
    def __init__(self, span_styles: SpanStyles) -> None:
        super().__init__()
        self.panes = [entry.make(span_styles) for entry in PANES]
        for number, (pane, entry) in enumerate(zip(self.panes, PANES, strict=True)):
            pane.heading = pane.border_title = f"{number} {entry.name}" if number < 10 else entry.name
        self.strip = SegmentBar(span_styles, id="strip")
        """The names of the panes, for the screen to put above the deck."""
        self.detail = DetailView(span_styles)
        self._folded = SegmentBar(span_styles, id="folded")
        self._list = Vertical(*self.panes, self._folded, id="list")
        self.pane = self.panes[0]
        self.in_detail = False
        self.zoomed = False
        self.trail: list[_Departure] = []
        self._arranged: object = None

    def compose(self) -> ComposeResult:
        self.lay_out()
        yield self._list
        yield self.detail

    @property
    def wide(self) -> bool:
        return self.app.size.width >= _SIDE_BY_SIDE_COLUMNS

    @property
    def tiny(self) -> bool:
        return self.app.size.height < _TINY_ROWS

    def show(self, frame: Frame) -> None:
        self.lay_out()
        for pane in self.panes:
            pane.show(frame)
        self.lay_out()  # a pane may have gained or lost rows
        named = (each for each in enumerate(self.panes) if self.strip.display or each[1].folded)
        tabs = [Tab(number, pane.heading, pane.badge(), pane.active) for number, pane in named]
        (self.strip if self.strip.display else self._folded).show(partial(strip_items, tabs))

    def requests_in_sight(self) -> tuple[list[str], float, bool]:
        """What the panes want git to be asked about, the requests of the pane in use first."""
        shown = [self.pane, *(pane for pane in self.panes if pane.display and pane is not self.pane)]
        rows = (row.subject for pane in shown for row in pane.in_sight)
        ids = [row.id for row in rows if row.kind == "request" and row.state not in ("pending", "denied")]
        return ids, min(pane.looks_back_to for pane in shown), self.pane.shows_unclaimed

    def lay_out(self) -> None:
        height, idle_heights = self.app.size.height, self._idle_heights()
        state = self.app.size, self.pane, self.in_detail, self.zoomed, idle_heights
        if state == self._arranged:
            return
        self._arranged = state
        alone = self.zoomed or self.pane.whole_width or (self.tiny and not self.wide)
        stacked = self.wide and height >= _STACKED_ROWS and not alone
        self.update_classes({"-wide": self.wide, "-in-detail": self.in_detail})
        self.strip.display = not (stacked or self.tiny)
        self._folded.display = stacked
        self._list.display = not (alone and self.in_detail)
        self.detail.display = not alone or self.in_detail
        _set_classes(self.detail, {"-focused": self.in_detail})
        for pane, entry, idle_height in zip(self.panes, PANES, idle_heights, strict=True):
            pane.active = pane is self.pane
            pane.folded = entry.folds and not pane.active
            pane.display = pane.active or (stacked and not pane.folded)
            pane.styles.height = "1fr" if pane.active else idle_height
            _set_classes(pane, {"-focused": pane.active and not self.in_detail, "-idle": not pane.active})

    def _idle_heights(self) -> list[int]:
        """Each pane gets its title and its rows, up to an even share. The one in use has up to two shares."""
        room = self.app.size.height - _ROWS_AROUND
        panes = zip(self.panes, PANES, strict=True)
        wants = [0 if pane is self.pane or entry.folds else pane.row_count + 1 for pane, entry in panes]
        in_use = max(6, 2 * self.pane.row_count + 2)  # a row may have a second line
        fitting = (
            n for n in range(room, 2, -1) if sum(min(each, n) for each in wants) + min(in_use, 2 * n) <= room
        )
        share = next(fitting, 2) if self.wide and room + _ROWS_AROUND >= _STACKED_ROWS else 0
        return [min(each, share) for each in wants]

    def enter(self, pane: Pane) -> None:
        self.pane = pane
        self.in_detail = False

    def go_to(self, row: Row) -> None:
        """Select it in the pane where it is at home."""
        for pane in self.panes:
            restore = [pane.bookmark(), self.pane.bookmark()]
            if pane.reveal(row):
                self.trail.append(_Departure(self.pane, self.in_detail, self.detail.top, restore))
                self.enter(pane)
                return
        raise NotFoundError(f"{row.id} is no longer there")

    def action_back(self) -> None:
        if not self.trail:
            raise RefusedError("there is nowhere to go back to")
        place = self.trail.pop()
        for restore in place.restore:
            restore()
        self.pane = place.pane
        self.in_detail = place.in_detail
        self.detail.return_to(place.detail_top)

    def action_pane(self, number: int) -> None:
        self.enter(self.panes[number % len(self.panes)])

    def action_previous_pane(self) -> None:
        self.action_pane(self.panes.index(self.pane) - 1)

    def action_next_pane(self) -> None:
        self.action_pane(self.panes.index(self.pane) + 1)

    def action_zoom(self) -> None:
        self.zoomed = not self.zoomed

    def action_open(self) -> None:
        if not self.pane.whole_width:
            self.in_detail = True
        elif row := self.pane.selected:
            self.go_to(row)

    def action_leave(self) -> None:
        if self.detail.search:
            self.detail.find("")
        elif self.in_detail:
            self.in_detail = False
        elif self.zoomed:
            self.zoomed = False
        elif self.pane.state.marks:
            self.pane.state.marks.clear()
        elif self.pane.state.query:
            self.pane.set_filter("")

    def action_detail_down(self) -> None:
        self.detail.action_move("page_down")

    def action_detail_up(self) -> None:
        self.detail.action_move("page_up")

    def action_next_entry(self) -> None:
        self.detail.jump("down")

    def action_previous_entry(self) -> None:
        self.detail.jump("up")


def _set_classes(widget: Widget, classes: Mapping[str, bool]) -> None:
    """Styles are slow to work out, and Textual does that anyway as it mounts the widget."""
    widget.update_classes(classes, update=widget.is_mounted)
