"""Searching every record. Its answer is the record to go to, and the hit in it."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from guildboard.core.base.doc import Span
from guildboard.core.base.text import count
from guildboard.core.base.times import age
from guildboard.core.details.hits import Hit, hit_in, lines_of
from guildboard.core.prose.ids import short_id
from guildboard.core.rows.row import Row
from guildboard.core.views.query import expanded, words_of
from guildboard.tui.dialogs.picker import LineDialog
from guildboard.tui.launch import Shared
from guildboard.tui.panes import wording
from guildboard.tui.panes.list_state import Frame, ListPicture, ListState
from guildboard.tui.spans import titled
from guildboard.tui.widgets.row_list import RowList, distance
from guildboard.tui.widgets.segment_bar import BarItem, hint

_MOST_PARSED_RECORDS = 60


class SearchDialog(LineDialog[tuple[Row, Hit]]):
    DEFAULT_CSS = """
    SearchDialog { width: 140; height: 100%; }
    SearchDialog > RowList { height: 1fr; }
    """

    def __init__(self, shared: Shared, frame: Callable[[], Frame], query: str) -> None:
        super().__init__(shared.span_styles, "Search every record", query, "words, from:ada, since:2d")
        self._saved = shared.launch.session.settings.filters
        self._frame = frame
        self._rows = RowList(shared.span_styles, "surface")
        self._rows.active = True
        self.parts.append(self._rows)
        self._state = state = ListState("everything", self._rows.cursor)
        self._rows.aim = lambda index: partial(state.keep, state.row_at(index))
        self._state.show(frame().board)
        self._picture: ListPicture | None = None
        self._lines_of = lru_cache(_MOST_PARSED_RECORDS)(lambda row: lines_of(frame().board.snapshot, row))
        """The same records stay in sight as the query grows, and each costs the parsing of a file."""
        self.text_changed()

    def hints(self) -> Sequence[BarItem]:
        return [hint("enter", "go there", "enter"), hint("↑ ↓", "move"), *super().hints()]

    def tick(self) -> None:
        state, frame = self._state, self._frame()
        state.entered = bool(state.query)
        if frame.board is not state.board:
            state.show(frame.board)
        picture = state.picture(frame, focused=True, width=self.size.width)
        if picture != self._picture:
            self._picture, words = picture, words_of(state.query)
            self._rows.draw_below = partial(self._draw_hit, picture, words) if words else None
            self._rows.show_rows(picture.count, partial(_draw_record, picture), wording.why_empty(picture))
            doubt = wording.certainty(frame.board, "everything")
            self.border_subtitle = count(len(picture.rows), "record").replace(" ", f"{doubt} ", 1)

    def text_changed(self) -> None:
        query = expanded(self._text.value, self._saved).strip()
        if query != self._state.query:
            self._state.set_query(query)
        self.tick()

    def move(self, movement: str) -> None:
        self._state.move_to(self._rows.cursor.index + distance(movement, self._rows.rows_in_sight))
        self._rows.refresh()

    def submit(self) -> None:
        if row := self._state.selected:
            self.finish((row, hit_in(row, words_of(self._state.query), self._lines_of)))

    def _draw_hit(self, picture: ListPicture, words: list[str], index: int, width: int) -> list[Span]:
        row = picture.row_at(index).subject
        cut, *spans = hit_in(row, words, self._lines_of).spans
        return [(" ‹ " if cut[0] else "   ", "faint"), *spans]


def _draw_record(picture: ListPicture, index: int, width: int) -> list[Span]:
    row = picture.row_at(index).subject
    id: Span = (f"{short_id(row.label)} ", "link")
    state: Span = (f" {row.state}", "faint")
    when: Span = (f" {age(row.at, picture.frame.now) if row.at else '':>4} ", "faint")
    return titled([id], (row.title, "title"), [state, when], width, spare=[id])
