"""The panes, in the order of their keys."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from guildboard.core.kinds import KINDS
from guildboard.tui.panes.digest_pane import DigestPane
from guildboard.tui.panes.list_pane import ListPane
from guildboard.tui.panes.pane import Pane
from guildboard.tui.panes.team_pane import TeamPane
from guildboard.tui.span_styles import SpanStyles

_DIRECTORY = ("directory", *(kind.listed_as for kind in KINDS if kind.in_directory))


class PaneEntry(NamedTuple):
    name: str
    make: Callable[[SpanStyles], Pane]
    folds: bool = False
    """Whether it is only a name on a shared line while another pane is in use."""


PANES = (
    PaneEntry("Needs me", partial(ListPane, ("needs-me",))),
    PaneEntry("Requests", partial(ListPane, ("tasks", "rounds"))),
    PaneEntry("Issues", partial(ListPane, ("issues",))),
    PaneEntry("Inbox", partial(ListPane, ("inbox", "all-mail", "sent"))),
    PaneEntry("Agora plays", partial(ListPane, ("plays",))),
    PaneEntry("Devil reviews", partial(ListPane, ("reviews", "findings"))),
    PaneEntry("Activity", partial(ListPane, ("activity",)), folds=True),
    PaneEntry("Directory", partial(ListPane, _DIRECTORY), folds=True),
    PaneEntry("Team", TeamPane, folds=True),
    PaneEntry("Digest", DigestPane, folds=True),
)
