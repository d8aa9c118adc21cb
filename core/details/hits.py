"""Where in a record a search has found its words."""

from collections.abc import Sequence
from typing import NamedTuple

from guildboard.core.records.base import texts
from guildboard.core.rows.row import Row
from guildboard.core.spans import Span
from guildboard.core.store.opened import Opened, open_row
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.text import fold, places_of

_BEFORE = 30
_LENGTH = 240


class Hit(NamedTuple):
    spans: list[Span]
    """The line, or a part of a long one, with the words marked."""
    word: str
    """The first of them as the record spells it."""
    line: str


def hit_in(snapshot: Snapshot, row: Row, words: Sequence[str]) -> Hit:
    """The line with most of the words, which are folded. For a search by keys alone, the title."""
    line = _best_line(open_row(snapshot, row), words) if words else row.title
    places = places_of(words, line)
    start = max(0, places[0][0] - _BEFORE) if places else 0
    spans: list[Span] = [("…" if start else "", "faint")]
    at = start
    for begin, end in places:
        if at <= begin < start + _LENGTH:
            spans += [(line[at:begin], ""), (line[begin:end], "chosen")]
            at = end
    rest = line[at : max(at, start + _LENGTH)]
    spans += [(rest, ""), ("…" if at + len(rest) < len(line) else "", "faint")]
    return Hit(spans, line[slice(*places[0])] if places else "", line)


def _best_line(opened: Opened, words: Sequence[str]) -> str:
    said = texts(opened.content) if opened.content else ()
    lines = [*(line.strip() for text in said for line in text.split("\n")), opened.row.title, opened.row.id]
    return max(lines, key=lambda line: sum(word in fold(line) for word in words))
