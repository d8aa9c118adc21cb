"""What the workbench asks of a pane, whichever widget it is."""

import math
import sys
from collections.abc import Callable, Sequence, Set
from functools import cached_property, partial

from textual.widget import Widget

from guildboard.core.base.errors import RefusedError
from guildboard.core.reports.report import Report
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import Opened
from guildboard.core.views.board import Listed, View
from guildboard.tui.panes.list_state import Frame, ListState
from guildboard.tui.widgets.row_list import Cursor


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
