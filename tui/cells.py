"""Fitting spans into terminal cells. Everything that passes through here comes out literal."""

import re
from collections.abc import Iterable, Iterator

from rich.cells import cell_len, chop_cells, set_cell_size

from guildboard.core.spans import Line, Span
from guildboard.core.text import literal

_WIDE = "\u2e80-\ud7a3\uf900-\ufaff\uff00-\uffef"
_NEVER_FIRST = "、。，．）」』】〕〉》！？：；ー\u3099\u309a\uff9e\uff9f\ufe0f"
# Japanese breaks between any two characters. The bound keeps a word without spaces from being one token.
_TOKEN = re.compile(rf" |[{_WIDE}][{_NEVER_FIRST}]{{0,3}}|[^ {_WIDE}]{{1,500}}")


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(literal(text)) for text, _ in spans)


def fit(text: str, width: int) -> str:
    """Exactly `width` cells, with an ellipsis where text was cut."""
    text = literal(text)
    if width < 1:
        return ""
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def clipped(spans: Iterable[Span], width: int) -> list[Span]:
    """At most `width` cells."""
    result: list[Span] = []
    for text, role in spans:
        text = literal(text)
        size = cell_len(text)
        if size > width:
            return [*result, (fit(text, width), role)]
        result.append((text, role))
        width -= size
    return result


def wrapped(lines: Iterable[Line], width: int) -> Iterator[list[Span]]:
    """Lazily, so that a long text costs only what is scrolled to. Nothing is lost but a space at a break."""
    for line in lines:
        margin: Span = (" " * min(line.indent, width // 4), "")
        if sum(len(text) for text, _ in line.spans) <= width and width_of([margin, *line.spans]) <= width:
            yield [margin, *line.spans]
            continue
        hanging = min(line.indent + line.hang, width // 3)
        row, used = [margin], len(margin[0])
        for text, role in line.spans:
            for token in _tokens(text, max(2, width - hanging)):
                size = cell_len(token)
                if used + size > width:
                    yield row
                    row, used = [(" " * hanging, "")], hanging
                    if token == " ":
                        continue
                if len(row) > 1 and row[-1][1] == role:
                    row[-1] = (row[-1][0] + token, role)
                else:
                    row.append((token, role))
                used += size
        yield row


def _tokens(text: str, room: int) -> Iterator[str]:
    for found in _TOKEN.finditer(text):
        token = literal(found[0])
        if len(token) * 2 <= room:
            yield token
        else:
            yield from chop_cells(token, room)
