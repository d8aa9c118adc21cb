"""How the app was started, and what every screen shares."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from guildboard.core.session import Session
from guildboard.core.store.root import Root
from guildboard.core.user.settings import Settings
from guildboard.core.user.unsent import Drafts
from guildboard.themes import read_theme
from guildboard.tui.inputs import InputQueue
from guildboard.tui.keys import Keymap
from guildboard.tui.spans import SpanStyles

if TYPE_CHECKING:
    from guildboard.core.live.outbox import Outbox


class Launch(NamedTuple):
    root: Root | Path | None
    """A folder that has no guild, or None for the overview of all roots."""
    session: Session
    theme: str | None = None
    read_only: bool = False
    paused: bool = False
    poll: bool = False
    reading_seconds: float = 0.5
    """How long something unexpected is on screen before input can answer it."""


@dataclass(frozen=True)
class Shared:
    launch: Launch
    keymap: Keymap
    span_styles: SpanStyles
    inputs: InputQueue
    set_theme: Callable[[str], None]
    redraw_all: Callable[[], None]
    outbox: Callable[[], "Outbox"]
    """The app's one, which is made after the first frame."""
    before_pause: Callable[[], Awaitable[None]]
    """Writes what waits. To await before anything that stops the screen, such as an editor."""
    drafts: Drafts = field(default_factory=Drafts)
    faults: list[Exception] = field(default_factory=list)
    """The unforeseen errors of commands, which the app survived."""


def check_settings(settings: Settings) -> None:
    """For what reading the file does not check. Raises `BadConfigError`."""
    Keymap(settings.keys, settings.commands)
    if settings.theme:
        read_theme(settings.theme)
    if settings.rules:
        from guildboard.core.commands.rules import check_filters  # the first frame has no use for it

        check_filters(settings)
