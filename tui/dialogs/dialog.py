"""A box over the panes. It is no screen of its own, so the envelope bar and the footer stay in sight."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from textual import events
from textual.containers import VerticalGroup

from guildboard.core.spans import Span
from guildboard.tui.look import Look
from guildboard.tui.widgets.pieces import Piece, hint

if TYPE_CHECKING:
    from guildboard.tui.shell import Shell


class Dialog(VerticalGroup):
    def __init__(self, look: Look, title: str) -> None:
        super().__init__()
        self.look = look
        spans: list[Span] = [(title, "heading")]
        self.border_title = look.content(spans)

    @property
    def shell(self) -> "Shell":
        return cast("Shell", self.screen)

    def hints(self) -> Sequence[Piece]:
        """For the footer. A hint's target is the key that a click on it stands for."""
        return [hint("esc", "close", "escape")]

    def opened(self) -> None:
        """The dialog is on top: take the focus."""

    def tick(self) -> None:
        """Time passed, or something was read."""

    async def take_key(self, event: events.Key) -> bool:
        """False leaves the key to the focused widget."""
        if event.key == "escape":
            await self.shell.close(self)
        return event.key == "escape"
