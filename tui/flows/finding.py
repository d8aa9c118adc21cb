"""Getting to a record: by a reference, or by a part of its id or title."""

from collections.abc import Iterator
from itertools import islice

from guildboard.core.errors import RefusedError
from guildboard.core.rows.row import Row
from guildboard.core.text import fold, headline, searchable
from guildboard.core.views.board import Board
from guildboard.core.views.links import Link, dead_end, links
from guildboard.tui.dialogs.options import Option
from guildboard.tui.dialogs.picker import Picker
from guildboard.tui.span_styles import SpanStyles

_SEARCHED = ("requests", "issues", "plays", "reviews", "findings", "directory", "all-mail")
_MOST_FOUND = 50


def link_picker(span_styles: SpanStyles, board: Board, row: Row) -> Picker[Row | None]:
    def option(link: Link) -> Option[Row | None]:
        label = f"{link.arrow} {link.id}"
        if link.row is None:
            return Option(label, None, refusal=dead_end(board))
        return Option(
            label, link.row, f"{link.row.kind} · {link.row.state} · {headline(link.row.title, 120)}"
        )

    found = links(board, row)
    if not found:
        raise RefusedError("this row names no record, and none names it")
    return Picker(span_styles, "Follow", [option(link) for link in found])


def jumps(board: Board, text: str) -> list[Option[Row]]:
    """Records with every word in their id or title."""
    if not text.strip():
        return []
    found = list(islice(_matches(board, fold(text).split()), _MOST_FOUND))
    found.sort(key=lambda row: not row.id.endswith(text.strip()))
    return [Option(row.id, row, f"{row.state} · {headline(row.title, 120)}") for row in found]


def _matches(board: Board, words: list[str]) -> Iterator[Row]:
    for view in _SEARCHED:
        rows = [row for row in board.rows(view) if isinstance(row, Row)]
        for word in map(searchable, words):
            rows = [row for row in rows if word in row.search]
        for row in rows:
            name = fold(f"{row.id} {row.title}")
            if row.kind != "problem" and all(word in name for word in words):
                yield row
