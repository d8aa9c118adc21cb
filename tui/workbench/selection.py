"""The record in view, and what an action would apply to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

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
from guildboard.tui.panes.pane import Frame


@dataclass(frozen=True)
class DetailPicture:
    frame: Frame
    opened: Opened
    focused: bool
    code: Evidence | None
    landings: int


class Selection:
    def __init__(self, deck: PaneDeck, code: CodeMonitor, open_key: str) -> None:
        self._code = code
        self._pinned: Opened | None = None
        self._deck = deck
        self._open_key = open_key
        self._picture: DetailPicture | None = None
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
        return [self._pinned] if self._pinned else self._deck.pane.targets(self.opened)

    @property
    def code(self) -> Evidence | None:
        """What the record in view links to, once git has said."""
        return self._picture.code if self._picture else None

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
            self.opened = self.opened_at_first = self._picture = None
            self._deck.detail.show_record(None, [], [])
            return

        # The row of a record that has left the list, or that cannot be read, does not change with its file.
        unsettled = before is not None and (pane.departed or bool(before.trouble))
        may_differ = unsettled and self._picture is not None and frame != self._picture.frame
        is_known = before is not None and before.row == row and not may_differ
        opened = self.opened = before if before and is_known else open_row(frame.board.snapshot, row)
        if before is None or before.row.id != row.id:
            self.opened_at_first = opened
        picture = DetailPicture(
            frame,
            opened,
            self._deck.in_detail,
            self._code.about(opened),
            self._deck.detail.landings,
        )
        if picture != self._picture:
            self._picture = picture
            self._draw(picture)

    def _draw(self, picture: DetailPicture) -> None:
        row = picture.opened.row
        title: list[Span] = [
            (row.id, "heading" if picture.focused else "title"),
            ("handed on" if HANDED in row.facets else row.state, ""),
            (age(row.at, picture.frame.now) if row.at else "", "faint"),
        ]
        lines = detail(picture.frame.board, picture.opened, unfolded=picture.focused, code=picture.code).lines
        self._deck.detail.show_record(row.id, separated(title), lines)
