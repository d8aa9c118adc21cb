"""One list's view, filter, marks and selection. A change on disk moves none of them."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from guildboard.core.base.errors import UsageError
from guildboard.core.base.times import MINUTE
from guildboard.core.kernel import Envelope
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import Opened
from guildboard.core.tasks.tables import OTHER_ORDERS, position
from guildboard.core.views.activity import ActivityRow
from guildboard.core.views.board import VIEWS, Board, Listed
from guildboard.core.views.news import current
from guildboard.core.views.query import Filter, matching_rows, narrows
from guildboard.tui.widgets.row_list import Cursor

_AGES_SECONDS = 20


@dataclass(frozen=True)
class Frame:
    """All that the screen hands down for one drawing. Two frames that look the same are equal."""

    board: Board = field(compare=False)
    envelope: Envelope = field(compare=False)
    now: datetime = field(compare=False)
    waiting: Mapping[str, str]
    """For a row's id, what is about to be done to it."""
    key: Callable[[str], str]
    """The key that a command has."""
    theme: str
    still: bool = False
    change_key: object = field(init=False)
    """Stands for the first three, which are made anew far more often than they change."""

    def __post_init__(self) -> None:
        ages = int(self.now.timestamp()) // (MINUTE if self.still else _AGES_SECONDS)
        object.__setattr__(self, "change_key", (self.board.change_key, self.envelope.alert_reasons, ages))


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


class Bookmark(NamedTuple):
    view: str
    query: str
    marks: dict[str, Opened]
    row: Listed | None
    cursor: Cursor


class ListState:
    def __init__(self, view: str, cursor: Cursor) -> None:
        self.view = view
        self.cursor = cursor
        self.board: Board | None = None
        self.query = ""
        self.order = ""
        """One of `OTHER_ORDERS`, or nothing for the list's own."""
        self.rows: Sequence[Listed] = ()
        self.departed: Listed | None = None
        """A selected row that has left `rows`. It is shown under the cursor until the user moves."""
        self.marks: dict[str, Opened] = {}
        """Each as it was when marked, since that is what the user decided on. Only the user drops one."""
        self.entered = False
        """Whether the user has been in this list. Until then the cursor stays on the first row."""

    @property
    def count(self) -> int:
        return len(self.rows) + (self.departed is not None)

    def row_at(self, index: int) -> Listed:
        return listed_at(self.rows, self.departed, self.cursor.index, index)

    def picture(self, frame: Frame, *, focused: bool, width: int) -> ListPicture:
        listed = self.rows, id(self.rows), self.departed, self.cursor.index if self.departed else 0
        marks = frozenset(self.marks)
        return ListPicture(frame, self.view, self.query, self.order, *listed, marks, focused, width)

    @property
    def under_cursor(self) -> Listed | None:
        return self.row_at(self.cursor.index) if self.count else None

    @property
    def selected(self) -> Row | None:
        row = self.under_cursor
        if row is None or self.board is None:
            return None
        return (current(self.board, row.subject) if self.departed else None) or row.subject

    @property
    def hidden_marks(self) -> set[str]:
        """Those that the filter, or a change on disk, has taken out of the list."""
        return self.marks.keys() - {row.subject.id for row in self.rows} if self.marks else set()

    def show(self, board: Board) -> None:
        kept = self.under_cursor if self.entered else None
        line = self.cursor.index - self.cursor.top
        self.board = board
        self._load()
        if kept is None:
            self.cursor.index = 0
            return
        self.keep(kept)
        if self.cursor.top:
            self.cursor.top = max(0, self.cursor.index - line)

    def move_to(self, index: int) -> None:
        """`index` counts a row that has departed, which now goes."""
        if self.departed and index > self.cursor.index:
            index -= 1
        self.departed = None
        self.cursor.index = max(0, min(index, len(self.rows) - 1))

    def set_query(self, query: str) -> None:
        """Raises `UsageError`, and then changes nothing."""
        assert self.board
        kept = self.under_cursor
        wanted = Filter(query, self.board)
        among = self.rows if self.query and narrows(self.query, query) else wanted.candidates(self.view)
        self.query, self.rows = query, self._ordered(wanted.kept(among))
        self.move_to(0)
        if kept and not query:
            self.select(kept)

    def set_order(self, order: str) -> None:
        """The cursor goes to the top, since the user wants to see what now comes first."""
        self.order = order
        self.set_view(self.view)

    def set_view(self, view: str) -> None:
        self.view = view
        self._load()
        self.move_to(0)

    def select(self, row: Listed) -> bool:
        """False if it is not among the rows."""
        if (at := self._find(row)) is not None:
            self.departed = None
            self.cursor.index = at
        return at is not None

    def keep(self, row: Listed) -> None:
        """Select it, whether or not it is still among the rows."""
        if not self.select(row):
            self.departed = row
            where_it_was = min(self.cursor.index, len(self.rows))
            self.cursor.index = position(self.rows, row.order) if self._in_row_order else where_it_was

    def move_on(self, following: Listed | None) -> None:
        """To the row that came next when the user acted, even if someone has dealt with it meanwhile."""
        if following:
            self.keep(following)
        else:
            self.move_to(self.cursor.index)

    def next_after(self, dealt_with: Set[str]) -> Listed | None:
        """Where the cursor goes once the records with these ids are dealt with."""
        index = self.cursor.index
        for indexes in (range(index, self.count), range(min(index, self.count) - 1, -1, -1)):
            for row in map(self.row_at, indexes):
                if row.subject.id not in dealt_with and row is not self.departed:
                    return row
        return None

    def bookmark(self) -> Bookmark:
        return Bookmark(self.view, self.query, dict(self.marks), self.under_cursor, replace(self.cursor))

    def restore(self, bookmark: Bookmark) -> None:
        self.query = bookmark.query
        self.marks = dict(bookmark.marks)
        self.set_view(bookmark.view)
        if bookmark.row:
            self.keep(bookmark.row)
        line = bookmark.cursor.index - bookmark.cursor.top
        self.cursor.top = max(0, self.cursor.index - line) if bookmark.cursor.top else 0

    def _load(self) -> None:
        if self.board is None:
            return
        try:
            self.rows = self._ordered(matching_rows(self.board, self.view, self.query))
        except UsageError:  # the filter made sense on another board, as `is:mine` does with an actor
            self.query = ""
            self._load()

    @property
    def _in_row_order(self) -> bool:
        """Whether a row's place follows from its `order`."""
        return not (self.order or VIEWS[self.view].by_recency)

    def _ordered(self, rows: Sequence[Listed]) -> Sequence[Listed]:
        if key := OTHER_ORDERS.get(self.order):
            return sorted(rows, key=lambda row: (row.subject.kind != "problem", key(row.subject)))
        return rows

    def _find(self, row: Listed) -> int | None:
        rows = self.rows
        if not rows or isinstance(row, ActivityRow) != isinstance(rows[-1], ActivityRow):
            return None
        at = position(rows, row.order) if self._in_row_order and type(row) is type(rows[-1]) else len(rows)
        if at < len(rows) and rows[at].id == row.id and rows[at].subject.kind == row.subject.kind:
            return at
        if isinstance(row, ActivityRow):
            return None
        id, kind = row.id, row.subject.kind
        return next((n for n, each in enumerate(rows) if each.id == id and each.subject.kind == kind), None)


def listed_at(rows: Sequence[Listed], departed: Listed | None, departed_at: int, index: int) -> Listed:
    if departed is None or index < departed_at:
        return rows[index]
    return departed if index == departed_at else rows[index - 1]
