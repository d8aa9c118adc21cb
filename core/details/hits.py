"""Where in a record a search has found its words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from guildboard.core.base.doc import Span
from guildboard.core.base.text import fold, places_of
from guildboard.core.records.base import texts
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import open_row
from guildboard.core.store.snapshot import Snapshot

_BEFORE = 30
_LENGTH = 240


class Hit(NamedTuple):
    spans: list[Span]
    """The line, or a part of a long one, with the words marked."""
    word: str
    """The first of them as the record spells it."""
    line: str


def hit_in(row: Row, words: Sequence[str], read_lines: Callable[[Row], Sequence[str]]) -> Hit:
    """The row's first line with most of the words, which are folded. With no words, its title."""
    lines = read_lines(row) if words else [row.title]
    line = max(lines, key=lambda each: sum(word in fold(each) for word in words))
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


def lines_of(snapshot: Snapshot, row: Row) -> list[str]:
    """Parse the row's file, and give every line that a search can match."""
    content = open_row(snapshot, row).content
    said = texts(content) if content else ()
    return [*(line.strip() for text in said for line in text.split("\n")), row.title, row.id]
