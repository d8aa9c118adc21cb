"""Spans on a terminal: fitted into its cells, and styled by the theme. All text comes out literal."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple, get_args

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.theme import BUILTIN_THEMES, Theme

from guildboard.core.base.doc import Line, Role, Span
from guildboard.core.base.text import TAB_SIZE, literal, split_at_urls
from guildboard.themes import Colours, read_theme

_BOLD = ("title", "heading", "chosen")

_REVERSED = {"chosen": "accent", "added": "good", "removed": "bad"}
_COLOURS = {"": "text", "title": "text", "heading": "accent", **_REVERSED}
LEAST_TITLE = 46
"""Columns, with the ellipsis."""
WIDEST_PROSE = 100
_WIDE = "\u2e80-\ud7a3\uf900-\ufaff\uff00-\uffef"
_NEVER_FIRST = "、。，．）」』】〕〉》！？：；ー\u3099\u309a\uff9e\uff9f\ufe0f"
# Japanese breaks between any two characters. The bound keeps a word without spaces from being one token.
# It is slow to compile, so that is left to its first use.
_TOKEN = rf" |[{_WIDE}][{_NEVER_FIRST}]{{0,3}}|[^ {_WIDE}]{{1,500}}"
# Terminals disagree on how wide an emoji is with these, and the disagreement would shift a border.
_MODIFIER, _JOINED = "[\ufe0f\U0001f3fb-\U0001f3ff]", "[\u2600-\u2bff\U0001f000-\U0001faff]"
_EMOJI_MODIFIERS = re.compile(f"{_MODIFIER}|\u200d(?={_JOINED})")
_CLUSTER = re.compile(f"(?s).(?:{_MODIFIER}|\u200d{_JOINED}){{0,12}}")


class WrappedLine(NamedTuple):
    spans: list[Span]
    """The first is its margin. The text is the record's own, and not yet `showable`."""
    source: int
    """The number of the line that it is a part of."""
    joint: str
    """What stood between the part before and this one: a line end, a space or nothing."""
    links: dict[int, str]
    """The whole URL for each span that is a part of one."""


def showable(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    return literal(_EMOJI_MODIFIERS.sub("", text.replace("\t", " ")))


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(showable(text)) for text, _ in spans)


def fit(text: str, width: int) -> str:
    """Exactly `width` cells, with an ellipsis where text was cut."""
    text = showable(text)
    if width < 1:
        return ""
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def clipped(spans: Iterable[Span], width: int) -> list[Span]:
    """At most `width` cells."""
    result: list[Span] = []
    for text, role in spans:
        text = showable(text)
        size = cell_len(text)
        if size > width:
            return [*result, (fit(text, width), role)]
        result.append((text, role))
        width -= size
    return result


def wrapped(lines: Iterable[Line], width: int) -> Iterator[WrappedLine]:
    """Lazily, so that a long text costs only what is scrolled to. Nothing is lost but a space at a break."""
    width = min(width, WIDEST_PROSE)
    for number, line in enumerate(lines):
        margin: Span = (" " * min(line.indent, width // 4), "")
        spans: list[Span] = [(text.expandtabs(TAB_SIZE), role) for text, role in line.spans]
        short = sum(len(text) for text, _ in spans) <= width and width_of([margin, *spans]) <= width
        if short and not any("://" in text for text, _ in spans):
            yield WrappedLine([margin, *spans], number, "\n", {})
        else:
            yield from _wrap(WrappedLine([margin], number, "\n", {}), spans, line.indent + line.hang, width)


def first_rows(lines: Iterable[Line], width: int, most: int, more: str) -> list[Line]:
    """The lines wrapped to at most so many rows. If that cuts them, the last row ends with `more`."""
    rows = [list(row.spans) for row in islice(wrapped(lines, width), most + 1)]
    if len(rows) > most:
        rows[most - 1 :] = [[*clipped(rows[most - 1], width - len(more)), (more, "accent")]]
    return [Line(tuple(row)) for row in rows]


def _wrap(row: WrappedLine, spans: list[Span], hanging: int, width: int) -> Iterator[WrappedLine]:
    hanging = min(hanging, width // 3)
    used = len(row.spans[0][0])
    for text, role in spans:
        for token, url in _tokens(text, max(2, width - hanging)):
            size = cell_len(showable(token))
            if used + size > width:
                yield row
                row = WrappedLine([(" " * hanging, "")], row.source, " " if token == " " else "", {})
                used = hanging
                if token == " ":
                    continue
            last = len(row.spans) - 1
            if last and row.spans[last][1] == role and row.links.get(last) == url:
                row.spans[last] = (row.spans[last][0] + token, role)
            else:
                row.spans.append((token, role))
                if url:
                    row.links[last + 1] = url
            used += size
    yield row


def _tokens(text: str, room: int) -> Iterator[tuple[str, str | None]]:
    """Each with the URL that it is a part of."""
    for part, is_url in split_at_urls(text):
        yield from ((token, part if is_url else None) for token in _words(part, room))


def _words(text: str, room: int) -> Iterator[str]:
    for found in re.finditer(_TOKEN, text):
        token = found[0]
        if len(showable(token)) * 2 <= room:
            yield token
            continue
        start = used = 0
        for cluster in _CLUSTER.finditer(token):
            size = cell_len(showable(cluster[0]))
            if used and used + size > room:
                yield token[start : cluster.start()]
                start, used = cluster.start(), 0
            used += size
        yield token[start:]


def text_between(spans: Iterable[Span], start: int, end: int) -> str:
    """The record's own text that is drawn in these cells. Only what a terminal would obey stays escaped."""
    parts, at = [], 0
    for cluster in (each[0] for text, _ in spans for each in _CLUSTER.finditer(text)):
        size = cell_len(showable(cluster))
        if start < at + max(1, size) and at < end + (not size):
            parts.append(literal(cluster))
        at += size
    return "".join(parts)


def leaves_room(beside: Sequence[Span], title: str, width: int) -> bool:
    """Whether the title would still be whole, or have its least."""
    return width - width_of(beside) >= min(LEAST_TITLE, width_of([(title[: 2 * LEAST_TITLE], "")]))


def titled(
    before: Sequence[Span], title: Span, after: Sequence[Span], width: int, spare: Sequence[Span] = ()
) -> list[Span]:
    """A line of exactly this width. The `spare` spans are left out, in that order, to make room."""
    text, role = title
    for span in spare:
        if not leaves_room([*before, *after], text, width):
            before, after = ([each for each in side if each != span] for side in (before, after))
    return [*before, (fit(text, width - width_of([*before, *after])), role), *after]


class SpanStyles:
    def __init__(self, name: str, *, monochrome: bool) -> None:
        self._monochrome = monochrome
        self.use(name)

    def use(self, name: str) -> None:
        self.colours: Colours = read_theme(name)
        self.name = name
        pairs = product(get_args(Role), ("background", "surface", "selection"))
        self._styles = {pair: self._style(*pair) for pair in pairs}

    def segments(
        self, spans: Iterable[Span], width: int, ground: str = "background", links: Mapping[int, str] = {}
    ) -> list[Segment]:
        """Exactly `width` cells."""
        segments = []
        for number, (text, role) in enumerate(clipped(spans, width)):
            width -= cell_len(text)
            if number in links:
                segments.append(Segment(text, _linked(self._styles["link", ground], links[number])))
            elif text:
                segments.append(Segment(text, self._styles[role, ground]))
        if width > 0:
            segments.append(Segment(" " * width, self._styles["", ground]))
        return segments

    def content(self, spans: Iterable[Span]) -> Content:
        """For a border's title, where a plain `str` would be read as markup."""

        def style(role: Role) -> str:
            colour = _css_colour(self._colour(role))
            return f"bold {colour}" if role in _BOLD else colour

        return Content.assemble(*((showable(text), style(role)) for text, role in spans))

    def textual_theme(self) -> Theme:
        named = {role: _css_colour(each) for role, each in asdict(self.colours).items() if role != "dark"}
        variables = {"text-muted": named["faint"], "text-disabled": named["faint"]}
        ansi = not all(each.startswith("#") for each in named.values())
        stock = BUILTIN_THEMES["ansi-dark" if self.colours.dark else "ansi-light"]
        return Theme(
            name=f"guildboard-{hash(self.colours)}",
            dark=self.colours.dark,
            ansi=ansi,
            primary=named["accent"],
            secondary=named["border"],
            accent=named["accent"],
            success=named["good"],
            warning=named["warn"],
            error=named["bad"],
            foreground=named["text"],
            background=named["background"],
            surface=named["surface"],
            panel=named["selection"],
            variables={**stock.variables, **variables} if ansi else variables,
        )

    def _colour(self, role: Role) -> str:
        return str(getattr(self.colours, _COLOURS.get(role, role)))

    def _style(self, role: Role, ground: str) -> Style:
        # A selection that has no colour of its own is shown in reverse.
        if self._monochrome or (ground == "selection" and self.colours.selection == "default"):
            reverse = (role in _REVERSED) != (ground == "selection")
            return Style(bold=role in _BOLD or role == "bad", reverse=reverse)
        colour, background = self._colour(role), getattr(self.colours, ground)
        return Style(color=colour, bgcolor=background, bold=role in _BOLD, reverse=role in _REVERSED)


def _css_colour(colour: str) -> str:
    return colour if colour.startswith("#") else f"ansi_{colour}"


@lru_cache(maxsize=256)
def _linked(style: Style, url: str) -> Style:
    """One object for a URL gives its parts one id, by which a terminal knows them for one link."""
    return style + Style(link=url, underline=True)
