"""The record in view, and what an action would apply to."""

from collections.abc import Iterator
from contextlib import contextmanager

from guildboard.core.base.doc import Span, separated
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.times import age
from guildboard.core.details.detail import detail
from guildboard.core.facets import HANDED
from guildboard.core.live.code_monitor import CodeMonitor
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import Opened, open_row
from guildboard.core.work.evidence import Evidence
from guildboard.tui.panes.deck import PaneDeck
from guildboard.tui.panes.list_state import Frame


class Selection:
    def __init__(self, deck: PaneDeck, code: CodeMonitor, open_key: str) -> None:
        self._deck, self._code, self._open_key = deck, code, open_key
        self._pinned: Opened | None = None
        self._frame: Frame | None = None
        self._drawn: object = None
        self.code: Evidence | None = None
        """What the record in view links to, once git has said."""
        self.opened: Opened | None = None
        """The selected row's record, as the detail shows it."""
        self.opened_at_first: Opened | None = None
        """The same, as it was when the cursor came to it."""

    @property
    def row(self) -> Row:
        if (row := self._deck.pane.selected) is None:
            raise RefusedError("there is no row here")
        return row

    @property
    def targets(self) -> list[Opened]:
        """The marked rows, or else the record in view."""
        marked = list(self._deck.pane.state.marks.values())
        return [self._pinned] if self._pinned else marked or list(filter(None, [self.opened]))

    @contextmanager
    def pinned(self, opened: Opened) -> Iterator[None]:
        """While a dialog shows one record, actions apply to that one, whatever is marked behind it."""
        self._pinned = opened
        try:
            yield
        finally:
            self._pinned = None

    def some_targets(self) -> list[Opened]:
        """For a command that needs at least one."""
        if not self.targets and self._deck.pane.whole_width:
            raise RefusedError(f"this is no list; {self._open_key} leads to the record")
        return self.targets or [Opened(self.row)]

    def show(self, frame: Frame) -> None:
        """Follow the cursor, and draw the detail."""
        pane, before = self._deck.pane, self.opened
        row = None if pane.whole_width else pane.selected
        if row is None:
            self.opened = self.opened_at_first = self.code = self._drawn = None
            self._deck.detail.show_record(None, [], [])
            return

        # The row of a record that has left the list, or that cannot be read, does not change with its file.
        unsettled = before is not None and (pane.state.departed or bool(before.trouble))
        may_differ = unsettled and frame != self._frame
        is_known = before is not None and before.row == row and not may_differ
        opened = self.opened = before if before and is_known else open_row(frame.board.snapshot, row)
        if before is None or before.row.id != row.id:
            self.opened_at_first = opened
        self._frame, self.code = frame, self._code.about(opened)
        picture = frame, opened, self._deck.in_detail, self.code, self._deck.detail.landings
        if picture != self._drawn:
            self._drawn = picture
            self._draw(frame, opened)

    def _draw(self, frame: Frame, opened: Opened) -> None:
        row, focused = opened.row, self._deck.in_detail
        title: list[Span] = [
            (row.id, "heading" if focused else "title"),
            ("handed on" if HANDED in row.facets else row.state, ""),
            (age(row.at, frame.now) if row.at else "", "faint"),
        ]
        lines = detail(frame.board, opened, unfolded=focused, code=self.code).lines
        self._deck.detail.show_record(row.id, separated(title), lines)
