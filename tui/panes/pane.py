"""What the workbench asks of a pane, whichever widget it is."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import NamedTuple

from textual.widget import Widget

from guildboard.core.kernel import Envelope
from guildboard.core.reports.report import Report
from guildboard.core.rows.row import Row
from guildboard.core.views.board import Board

_AGES_SECONDS = 20


class Frame(NamedTuple):
    """All that the screen hands down for one drawing."""

    board: Board
    envelope: Envelope
    now: datetime
    waiting: Mapping[str, str]
    """For a row's id, what is about to be done to it."""
    key: Callable[[str], str]
    """The key that a command has."""
    theme: str

    @property
    def signature(self) -> object:
        """Equal for two frames that look the same."""
        ages = int(self.now.timestamp()) // _AGES_SECONDS
        return self.board.change_key, self.envelope.alert_reasons, ages, self.waiting, self.theme


class Pane(Widget):
    whole_width = False
    """Whether it takes the detail's place as well."""
    heading = ""
    """Its number and name."""
    active = False

    @property
    def selected(self) -> Row | None:
        return None

    @property
    def next_view(self) -> str:
        """What `switch` would show, if the pane has it."""
        return ""

    def show(self, frame: Frame) -> None:
        raise NotImplementedError

    def report(self, frame: Frame) -> Report:
        """What copying or saving the view gives."""
        raise NotImplementedError

    def badge(self) -> str:
        """How many things in it call for attention, for the strip of pane names."""
        return ""

    def point(self, index: int) -> None:
        """The mouse chose this line."""

    def bookmark(self) -> Callable[[], None]:
        """Returns what puts the pane back as it is now."""
        return lambda: None

    def reveal(self, row: Row) -> bool:
        """Select the row, if this is the pane where its kind is at home."""
        return False
