"""What the workbench asks of a pane, whichever widget it is, and the pane that lists a view of the board."""

import math
import sys
from collections.abc import Callable, Sequence, Set
from functools import cached_property, partial

from textual.widget import Widget

from guildboard.core.base.doc import Span
from guildboard.core.base.errors import RefusedError
from guildboard.core.reports.listing import list_report
from guildboard.core.reports.report import Report
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import Opened
from guildboard.core.tasks.tables import OTHER_ORDERS
from guildboard.core.views.board import VIEWS, Board, Listed, View
from guildboard.core.views.query import looks_back_to
from guildboard.tui.panes import wording
from guildboard.tui.panes.list_state import Frame, ListPicture, ListState
from guildboard.tui.spans import SpanStyles
from guildboard.tui.widgets.row_list import Cursor, RowList, distance


class Pane(Widget):
    """Only `show` is required. A key that no command claims goes to the bindings of `key_widget`."""

    whole_width = False
    """Whether it takes the detail's place as well."""
    heading = ""
    """Its number and name."""
    active = False
    folded = False
    """Whether only its name is shown, on the line that it shares with others."""

    in_sight: Sequence[Listed] = ()
    shows_unclaimed = False
    looks_back_to = math.inf
    """git must be asked about all the work that has ended since then."""

    def show(self, frame: Frame) -> None:
        raise NotImplementedError

    @cached_property
    def state(self) -> ListState:
        """Its rows, marks and filter. A pane that is no list has none of those."""
        return ListState("", Cursor())

    @property
    def key_widget(self) -> Widget | None:
        return next((each for each in self.walk_children(Widget, with_self=True) if each.can_focus), None)

    @property
    def view(self) -> View | None:
        return None

    @property
    def view_name(self) -> str:
        return self.heading.split()[-1].lower()

    @property
    def next_view(self) -> str:
        """What `switch` would show, if the pane has it."""
        return ""

    @property
    def under_cursor(self) -> Listed | None:
        return self.state.under_cursor or self.selected

    @property
    def selected(self) -> Row | None:
        return self.state.selected

    @property
    def row_count(self) -> int:
        """How many rows it would show, given the room."""
        return sys.maxsize

    def set_filter(self, query: str) -> None:
        raise RefusedError("this pane has no filter")

    def toggle_mark(self, opened: Opened) -> None:
        raise RefusedError("this pane has no marks")

    def prepare_cursor_advance(self, dealt_with: Set[str]) -> Callable[[], None]:
        """Returns what moves the cursor past these ids, to the row that comes next as the list is now."""
        return partial(self.state.move_on, self.state.next_after(dealt_with))

    def report(self, frame: Frame) -> Report:
        """What copying or saving the view gives."""
        raise RefusedError("this pane has no report")

    def badge(self) -> str:
        """How many things in it call for attention, for the strip of pane names."""
        return ""

    def bookmark(self) -> Callable[[], None]:
        """Returns what puts the pane back as it is now."""
        return partial(self.state.restore, self.state.bookmark())

    def reveal(self, row: Row) -> bool:
        """Select the row, if this is the pane where its kind is at home."""
        return False


class ListPane(RowList, Pane):
    def __init__(self, views: Sequence[str], span_styles: SpanStyles) -> None:
        super().__init__(span_styles)
        self.views = views
        self.state = ListState(views[0], self.cursor)
        self._board: Board | None = None
        self.aim = self._aim
        self._picture: ListPicture | None = None

    @property
    def view(self) -> View:
        return VIEWS[self.state.view]

    @property
    def view_name(self) -> str:
        return self.state.view

    @property
    def next_view(self) -> str:
        following = self.views[(self.views.index(self.state.view) + 1) % len(self.views)]
        return "" if following == self.state.view else following

    def show(self, frame: Frame) -> None:
        state = self.state
        self._board = frame.board
        if self.folded:  # its tables may not be built yet
            return
        self._catch_up()
        state.entered = state.entered or self.active
        picture = state.picture(frame, focused=self.active, width=self.app.size.width)
        if picture != self._picture and self.display:
            self._picture = picture
            title = wording.title(self.heading, self.views[0], picture)
            self.draw_below = partial(wording.second_line, picture) if self.active else None
            self.has_second_line = partial(wording.has_second_line, picture)
            margin: Span = ("" if picture.focused else " ", "")
            self.border_title = self.span_styles.content([margin, *title, margin])
            empty = () if picture.count else wording.why_empty(picture)
            self.show_rows(picture.count, partial(wording.first_line, picture), empty)
        if frame.board.code.has_repository:
            at, reach = self.cursor.index, self.size.height or self.app.size.height
            near = range(max(0, at - reach), min(picture.count, at + reach))
            self.in_sight = [picture.row_at(index) for index in sorted(near, key=lambda n: abs(n - at))]
        self.looks_back_to = looks_back_to(state.query)
        place = f"{self.cursor.index + 1:,}/{state.count:,}" if self.active and state.count else ""
        if place != (self.border_subtitle or ""):
            self.border_subtitle = place

    def report(self, frame: Frame) -> Report:
        view = "requests" if self.state.view in ("tasks", "rounds") else self.state.view
        return list_report(frame.board, frame.envelope, view, self.state.query)

    @property
    def row_count(self) -> int:
        return self.state.count if self._board and not self._board.snapshot.loading else super().row_count

    def badge(self) -> str:
        return wording.badge(self._board, self.state.view) if self._board else ""

    def set_filter(self, query: str) -> None:
        if query != self.state.query:
            self.state.set_query(query)

    def _catch_up(self) -> None:
        if self._board and self._board is not self.state.board:
            self.state.show(self._board)

    def _aim(self, index: int) -> Callable[[], None]:
        assert self._picture
        view, row = self._picture.view, self._picture.row_at(index)

        def select() -> None:
            self.state.entered = True
            if view != self.state.view:
                self.state.set_view(view)
            self.state.keep(row)

        return select

    def reveal(self, row: Row) -> bool:
        state = self.state
        if not any(VIEWS[view].holds(row) for view in self.views):
            return False
        self._catch_up()
        before = state.bookmark()
        if state.select(row):
            return True
        state.query = ""
        for view in (before.view, *self.views):
            state.set_view(view)
            if state.select(row):
                state.marks = state.marks if view == before.view else {}
                return True
        state.restore(before)
        return False

    def toggle_mark(self, opened: Opened) -> None:
        if self.state.marks.pop(opened.row.id, None) is None:
            self.state.marks[opened.row.id] = opened
        self.action_move("down")

    def action_move(self, command: str) -> None:
        self.state.move_to(self.cursor.index + distance(command, self.rows_in_sight))

    def action_switch(self) -> None:
        if self.next_view:
            self.state.marks = {}
            self.state.set_view(self.next_view)

    def action_order(self) -> None:
        if self.view.fixed_order:
            raise RefusedError("this list is always in the order of time")
        orders = ["", *OTHER_ORDERS]
        self.state.set_order(orders[(orders.index(self.state.order) + 1) % len(orders)])
