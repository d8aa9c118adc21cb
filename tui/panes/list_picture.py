"""The frozen value that a list draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from guildboard.core.views.board import Listed
from guildboard.tui.panes.pane import Frame


@dataclass(frozen=True)
class ListPicture:
    frame: Frame
    view: str
    query: str
    order: str
    rows: Sequence[Listed] = field(compare=False)
    rows_id: int
    """Stands for `rows`, which are too many to compare and are never changed in place."""
    departed: Listed | None
    departed_at: int
    marks: frozenset[str]
    focused: bool
    width: int
    """The screen's. A pane that is narrower still has room for its whole title."""

    @property
    def count(self) -> int:
        return len(self.rows) + (self.departed is not None)

    def row_at(self, index: int) -> Listed:
        return listed_at(self.rows, self.departed, self.departed_at, index)


def listed_at(rows: Sequence[Listed], departed: Listed | None, departed_at: int, index: int) -> Listed:
    if departed is None or index < departed_at:
        return rows[index]
    return departed if index == departed_at else rows[index - 1]
