"""The current theme, as styles for spans and as a Textual theme."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import get_args

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.theme import Theme

from guildboard.core.spans import Role, Span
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
        self._styles = {
            (role, ground): self._style(role, ground)
            for role in get_args(Role)
            for ground in ("background", "surface", "selection")
        }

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
            return f"bold {self._colour(role)}" if role in _BOLD else self._colour(role)

        return Content.assemble(*((showable(text), style(role)) for text, role in spans))

    def textual_theme(self) -> Theme:
        colours = self.colours
        return Theme(
            name=f"guildboard-{hash(colours)}",
            dark=colours.dark,
            primary=colours.accent,
            secondary=colours.border,
            accent=colours.accent,
            success=colours.good,
            warning=colours.warn,
            error=colours.bad,
            foreground=colours.text,
            background=colours.background,
            surface=colours.surface,
            panel=colours.selection,
            variables={"text-muted": colours.faint, "text-disabled": colours.faint},
        )

    def _colour(self, role: Role) -> str:
        return str(getattr(self.colours, _COLOURS.get(role, role)))

    def _style(self, role: Role, ground: str) -> Style:
        if self._monochrome:
            reverse = (role in _REVERSED) != (ground == "selection")
            return Style(bold=role in _BOLD or role == "bad", reverse=reverse)
        background = getattr(self.colours, ground)
        return Style(
            color=self._colour(role), bgcolor=background, bold=role in _BOLD, reverse=role in _REVERSED
        )


@lru_cache(maxsize=256)
def _linked(style: Style, url: str) -> Style:
    """One object for a URL gives its parts one id, by which a terminal knows them for one link."""
    return style + Style(link=url, underline=True)
