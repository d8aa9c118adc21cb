"""The current theme, as styles for spans and as a Textual theme."""

from collections.abc import Iterable
from typing import get_args

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.strip import Strip
from textual.theme import Theme

from guildboard.core.spans import Role, Span
from guildboard.core.text import literal
from guildboard.themes import Colours, read_theme
from guildboard.tui.cells import clipped

_BOLD = ("title", "heading", "chosen")


class Look:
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

    def strip(self, spans: Iterable[Span], width: int, ground: str = "background") -> Strip:
        segments = [Segment(text, self._styles[role, ground]) for text, role in clipped(spans, width) if text]
        return Strip(segments).adjust_cell_length(width, self._styles["", ground])

    def content(self, spans: Iterable[Span]) -> Content:
        """For a border's title, where a plain `str` would be read as markup."""
        return Content.assemble(
            *((literal(text), "bold " * (role in _BOLD) + self._colour(role)) for text, role in spans)
        )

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
        named = {"": "text", "title": "text", "heading": "accent", "chosen": "accent"}.get(role, role)
        return str(getattr(self.colours, named))

    def _style(self, role: Role, ground: str) -> Style:
        colour = self._colour(role)
        reverse = role == "chosen"
        if self._monochrome:
            colour = self.colours.faint if role == "faint" and ground != "selection" else self.colours.text
            ground, reverse = "background", reverse or ground == "selection"
        bold = role in _BOLD or (self._monochrome and role == "bad")
        return Style(color=colour, bgcolor=getattr(self.colours, ground), bold=bold, reverse=reverse)
