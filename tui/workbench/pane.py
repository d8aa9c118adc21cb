"""One pane's view, filter, marks and selection. A change on disk moves none of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from guildboard.core.errors import UsageError
from guildboard.core.views.board import Board
from guildboard.core.views.index import position
from guildboard.core.views.item import Row
from guildboard.core.views.query import filtered, narrows
from guildboard.tui.widgets.rows import Place

VIEWS_OF_PANES = (
    ("needs-me",),
    ("requests",),
    ("issues",),
    ("inbox", "all-mail"),
    ("plays",),
    ("reviews", "findings"),
    ("activity",),
    ("directory", "members", "games", "lenses", "ctx"),
)


@dataclass(frozen=True)
class Bookmark:
    view: str
    query: str
    row: Row | None
    place: Place


class Pane:
    def __init__(self, views: Sequence[str], place: Place, board: Board) -> None:
        self.views, self.view, self.place, self.board = views, views[0], place, board
        place.cursor = place.top = 0
        self.query = ""
        self.rows: Sequence[Row] = board.rows(self.view)
        self.marks: dict[str, Row] = {}
        """Each as it was when marked, since that is what the user decided on."""

    @property
    def selected(self) -> Row | None:
        return self.rows[self.place.cursor] if self.rows else None

    def show(self, board: Board) -> None:
        # While a large root loads, a cursor that nobody has moved stays on the first row.
        settling = self.board.snapshot.loading and self.place.cursor == 0
        self.board = board
        self._load(None if settling else self.selected)
        if self.marks:
            present = {row.subject.id for row in board.rows(self.view)}
            self.marks = {
                key: row for key, row in self.marks.items() if key in present or board.snapshot.loading
            }

    def set_query(self, query: str) -> None:
        """Raises `UsageError`, and then changes nothing."""
        among = self.rows if narrows(self.query, query) else self.board.rows(self.view)
        keep, rows = self.selected, filtered(among, query, self.board)
        self.query, self.rows, self.place.cursor = query, rows, 0
        if keep and not query:
            self.select(keep)

    def set_view(self, view: str) -> None:
        self.view, self.marks, self.place.cursor = view, {}, 0
        self._load(None)

    def select(self, row: Row) -> bool:
        """False if it is not among the rows."""
        rows = self.rows
        at: int | None = position(rows, row.order)
        if at is not None and (at == len(rows) or rows[at].id != row.id):
            wanted = row.id, row.kind
            at = next((n for n, each in enumerate(rows) if (each.id, each.kind) == wanted), None)
        if at is not None:
            self.place.cursor = at
        return at is not None

    def after(self, acted_on: Sequence[Row]) -> Row | None:
        """Where the cursor goes once these are dealt with."""
        done = {row.subject.id for row in acted_on}
        order = (*range(self.place.cursor, len(self.rows)), *range(self.place.cursor - 1, -1, -1))
        return next((self.rows[n] for n in order if self.rows[n].subject.id not in done), None)

    def bookmark(self) -> Bookmark:
        return Bookmark(self.view, self.query, self.selected, replace(self.place))

    def restore(self, bookmark: Bookmark) -> None:
        self.view, self.query = bookmark.view, bookmark.query
        self.place.cursor, self.place.top = bookmark.place.cursor, bookmark.place.top
        self._load(bookmark.row)

    def _load(self, keep: Row | None) -> None:
        place, rows = self.place, self.board.rows(self.view)
        line = place.cursor - place.top
        try:
            self.rows = filtered(rows, self.query, self.board) if self.query else rows
        except UsageError:
            self.rows = rows
        if keep is None or not self.select(keep):
            place.cursor = max(0, min(place.cursor, len(self.rows) - 1))
        elif place.top:
            place.top = max(0, place.cursor - line)
