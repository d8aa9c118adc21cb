"""The current theme, as styles for spans and as a Textual theme."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import lru_cache
from itertools import product
from typing import get_args

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.theme import BUILTIN_THEMES, Theme

from guildboard.core.base.doc import Role, Span
from guildboard.themes import Colours, read_theme
from guildboard.tui.cells import clipped, showable

_BOLD = ("title", "heading", "chosen")


_REVERSED = {"chosen": "accent", "added": "good", "removed": "bad"}
_COLOURS = {"": "text", "title": "text", "heading": "accent", **_REVERSED}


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
