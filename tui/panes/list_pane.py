"""A pane that lists one of the board's views."""

from collections.abc import Callable, Sequence
from functools import partial

from guildboard.core.errors import RefusedError
from guildboard.core.reports.report import Report
from guildboard.core.rows.row import Row
from guildboard.core.spans import Span
from guildboard.core.store.opened import Opened
from guildboard.core.views.board import VIEWS
from guildboard.core.views.ordering import OTHER_ORDERS
from guildboard.tui.panes import wording
from guildboard.tui.panes.list_state import ListState
from guildboard.tui.panes.pane import Frame, Pane
from guildboard.tui.span_styles import SpanStyles
from guildboard.tui.widgets.row_list import RowList, distance


class ListPane(RowList, Pane):
    def __init__(self, views: Sequence[str], span_styles: SpanStyles) -> None:
        super().__init__(span_styles)
        self.views = views
        self.state = ListState(views[0], self.cursor)
        self._shown: tuple[object, ...] = ()

    @property
    def selected(self) -> Row | None:
        return self.state.selected

    @property
    def next_view(self) -> str:
        following = self.views[(self.views.index(self.state.view) + 1) % len(self.views)]
        return "" if following == self.state.view else following

    def show(self, frame: Frame) -> None:
        state = self.state
        if frame.board is not state.board:
            state.show(frame.board)
        state.entered = state.entered or self.active
        shown = (
            frame.signature,
            state.view,
            state.query,
            state.order,
            state.departed,
            list(state.marks),
            self.active,
        )
        if shown != self._shown and self.display:
            self._shown = shown
            title = wording.title(self.heading, self.views[0], state, focused=self.active)
            margin: Span = ("" if self.active else " ", "")
            self.border_title = self.span_styles.content([margin, *title, margin])
            empty = () if state.count else wording.why_empty(state, frame)
            self.show_rows(state.count, partial(wording.row_spans, state, frame), empty)
        place = f"{self.cursor.index + 1:,}/{state.count:,}" if self.active and state.count else ""
        if place != (self.border_subtitle or ""):
            self.border_subtitle = place

    def report(self, frame: Frame) -> Report:
        from guildboard.core.reports.listing import list_report

        return list_report(frame.board, frame.envelope, self.state.view, self.state.query)

    def badge(self) -> str:
        return wording.badge(self.state)

    def point(self, index: int) -> None:
        if index != self.cursor.index:
            self.state.move_to(index)

    def bookmark(self) -> Callable[[], None]:
        return partial(self.state.restore, self.state.bookmark())

    def reveal(self, row: Row) -> bool:
        state = self.state
        if not any(VIEWS[view].holds(row) for view in self.views):
            return False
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
        self.state.move_to(self.cursor.index + distance(command, self.size.height))

    def action_switch(self) -> None:
        if self.next_view:
            self.state.marks = {}
            self.state.set_view(self.next_view)

    def action_order(self) -> None:
        if self.state.view == "activity":
            raise RefusedError("Activity is always in the order of time")
        orders = ["", *OTHER_ORDERS]
        self.state.set_order(orders[(orders.index(self.state.order) + 1) % len(orders)])
