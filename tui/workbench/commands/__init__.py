"""The workbench's commands, one group in each module."""

from collections.abc import Awaitable, Callable

from guildboard.core.live.root_monitor import RootMonitor
from guildboard.core.store.root import Root
from guildboard.tui.base_screen import BaseScreen
from guildboard.tui.panes.deck import PaneDeck
from guildboard.tui.workbench.commands import (
    act,
    agents,
    assigning,
    diffs,
    export,
    filtering,
    history,
    jump,
    merging,
    origin,
    own_commands,
    preferences,
    reading,
    reverting,
    snooze,
    unwritten,
)
from guildboard.tui.workbench.open_root import OpenRoot
from guildboard.tui.workbench.parts import CommandGroup, Parts
from guildboard.tui.workbench.selection import Selection
from guildboard.tui.workbench.sightings import Sightings
from guildboard.tui.workbench.triage import Triage

GROUPS: tuple[type[CommandGroup], ...] = (
    act.Acting,
    merging.Merging,
    reverting.Reverting,
    origin.Syncing,
    agents.AgentCommands,
    assigning.Assigning,
    jump.Palette,
    jump.Jumping,
    diffs.Diffs,
    own_commands.OwnCommands,
    reading.Rereading,
    snooze.Snoozing,
    unwritten.UnwrittenActions,
    history.History,
    export.Exporting,
    filtering.Filtering,
    preferences.Preferences,
)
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
