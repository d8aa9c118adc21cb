"""One pane's view, filter, marks and selection. A change on disk moves none of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from guildboard.core.errors import UsageError
from guildboard.core.views.board import Board
from guildboard.core.views.index import position
from guildboard.core.views.item import Row
from guildboard.core.views.query import filtered, narrowing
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
_GRACE = timedelta(seconds=3)
"""An editor or a checkout removes a file and puts it back within this."""


@dataclass(frozen=True)
class Bookmark:
    view: str
    query: str
    row: Row | None
    place: Place


@dataclass(frozen=True)
class _Away:
    """A selected row that vanished. It gets the cursor back unless the user has moved on."""

    row: Row
    stand_in: str | None
    until: datetime


class Pane:
    def __init__(self, views: Sequence[str], place: Place, board: Board) -> None:
        self.views, self.view, self.place, self.board = views, views[0], place, board
        place.cursor = place.top = 0
        self.query = ""
        self.rows: Sequence[Row] = board.rows(self.view)
        self.marks: dict[str, Row] = {}
        """Each as it was when marked, since that is what the user decided on."""
        self.entered = False
        """Until then nothing in it was selected, and the cursor stays on the first row."""
        self._away: _Away | None = None

    @property
    def selected(self) -> Row | None:
        return self.rows[self.place.cursor] if self.rows else None

    def show(self, board: Board) -> None:
        # While a large root loads, a cursor that nobody has moved stays on the first row.
        settling = not self.entered or (self.board.snapshot.loading and self.place.cursor == 0)
        kept, away = None if settling else self.selected, self._away
        if away and (away.stand_in != (kept and kept.id) or (board.now > away.until and _whole(self.board))):
            away = None
        self.board = board
        found = self._load(kept)
        if away is None and kept and not found:
            away = _Away(kept, None, board.now + _GRACE)
        if away is None or self._keep(away.row):
            self._away = None
        else:
            self._away = replace(away, stand_in=self.selected.id if self.selected else None)
        if self.marks and _whole(board):
            present = {row.subject.id for row in board.rows(self.view)}
            self.marks = {key: row for key, row in self.marks.items() if key in present}

    def set_query(self, query: str) -> None:
        """Raises `UsageError`, and then changes nothing."""
        rest = narrowing(self.query, query)
        among, terms = (self.board.rows(self.view), query) if rest is None else (self.rows, rest)
        keep, rows = self.selected, filtered(among, terms, self.board)
        self.query, self.rows, self.place.cursor = query, rows, 0
        if keep and not query:
            self.select(keep)

    def set_view(self, view: str) -> None:
        self.view, self.marks, self._away, self.place.cursor = view, {}, None, 0
        self._load(None)

    def select(self, row: Row) -> bool:
        """False if it is not among the rows."""
        rows, self._away = self.rows, None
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

    def _load(self, keep: Row | None) -> bool:
        """Whether `keep` is still there."""
        rows = self.board.rows(self.view)
        try:
            self.rows = filtered(rows, self.query, self.board) if self.query else rows
        except UsageError:
            self.rows = rows
        if keep and self._keep(keep):
            return True
        self.place.cursor = max(0, min(self.place.cursor, len(self.rows) - 1))
        return False

    def _keep(self, row: Row) -> bool:
        """Select it on the cursor's line of the screen."""
        place = self.place
        line = place.cursor - place.top
        found = self.select(row)
        if found and place.top:
            place.top = max(0, place.cursor - line)
        return found


def _whole(board: Board) -> bool:
    """Otherwise a row that is absent may only be unread."""
    return board.snapshot.envelope(board.now).complete
