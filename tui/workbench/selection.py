"""The record in view, and what an action would apply to."""

from dataclasses import dataclass

from guildboard.core.details.detail import detail
from guildboard.core.errors import RefusedError
from guildboard.core.rows.row import Row
from guildboard.core.spans import Span, separated
from guildboard.core.store.opened import Opened, open_row
from guildboard.core.times import age
from guildboard.tui.panes.deck import PaneDeck
from guildboard.tui.panes.pane import Frame


@dataclass(frozen=True)
class DetailPicture:
    frame: Frame
    opened: Opened
    focused: bool


class Selection:
    def __init__(self, deck: PaneDeck, open_key: str) -> None:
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
        return self._deck.pane.targets(self.opened)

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
        doubtful = (
            before and (pane.departed or before.trouble) and self._picture and frame != self._picture.frame
        )
        opened = (
            open_row(frame.board.snapshot, row) if not before or before.row != row or doubtful else before
        )
        self.opened = opened
        if before is None or before.row.id != row.id:
            self.opened_at_first = opened
        picture = DetailPicture(frame, opened, self._deck.in_detail)
        if picture != self._picture:
            self._picture = picture
            self._draw(picture)

    def _draw(self, picture: DetailPicture) -> None:
        row = picture.opened.row
        title: list[Span] = [
            (row.id, "heading" if picture.focused else "title"),
            (row.state, ""),
            (age(row.at, picture.frame.now) if row.at else "", "faint"),
        ]
        lines = detail(picture.frame.board, picture.opened, unfolded=picture.focused).lines
        self._deck.detail.show_record(row.id, separated(title), lines)
