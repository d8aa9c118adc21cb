"""The workbench's commands, in groups."""

from collections.abc import Awaitable, Callable

from guildboard.core.live.root_monitor import RootMonitor
from guildboard.core.store.root import Root
from guildboard.tui.base_screen import BaseScreen
from guildboard.tui.panes.deck import PaneDeck
from guildboard.tui.workbench.commands.act import Acting
from guildboard.tui.workbench.commands.agents import AgentCommands
from guildboard.tui.workbench.commands.assigning import Assigning
from guildboard.tui.workbench.commands.diffs import Diffs
from guildboard.tui.workbench.commands.history import History
from guildboard.tui.workbench.commands.jump import Jumping, Palette
from guildboard.tui.workbench.commands.merging import Merging, Reverting
from guildboard.tui.workbench.commands.origin import Syncing
from guildboard.tui.workbench.commands.own_commands import OwnCommands
from guildboard.tui.workbench.commands.preferences import Preferences
from guildboard.tui.workbench.commands.snooze import Snoozing
from guildboard.tui.workbench.commands.unwritten import UnwrittenActions
from guildboard.tui.workbench.commands.view import Exporting, Filtering, Rereading
from guildboard.tui.workbench.open_root import OpenRoot
from guildboard.tui.workbench.parts import CommandGroup, Parts
from guildboard.tui.workbench.selection import Selection
from guildboard.tui.workbench.sightings import Sightings
from guildboard.tui.workbench.triage import Triage

_ON_WORK = (Acting, Merging, Reverting, Syncing, AgentCommands, Assigning)
_TO_FIND = (Palette, Jumping, Diffs, OwnCommands)
_ON_THE_VIEW = (Rereading, Snoozing, UnwrittenActions, History, Exporting, Filtering, Preferences)
GROUPS: tuple[type[CommandGroup], ...] = (*_ON_WORK, *_TO_FIND, *_ON_THE_VIEW)
"""In the order of the palette."""


def assemble(
    screen: BaseScreen,
    deck: PaneDeck,
    monitor: RootMonitor,
    sightings: Sightings,
    visit: Callable[[Root], Awaitable[None]],
) -> Parts:
    open_root = OpenRoot(screen.shared, monitor, sightings, screen.post_change)
    selection = Selection(deck, open_root.code, screen.shared.keymap.key("open"))
    parts = Parts(screen, open_root, deck, selection, Triage(screen, open_root), visit)
    parts.groups.extend(group(parts) for group in GROUPS)
    return parts
