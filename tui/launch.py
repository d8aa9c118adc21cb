"""How the app was started, and what every screen shares."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from guildboard.core.session import Session
from guildboard.core.store.root import Root
from guildboard.core.user.drafts import Drafts
from guildboard.tui.inputs import InputQueue
from guildboard.tui.keys import Keymap
from guildboard.tui.span_styles import SpanStyles


class Launch(NamedTuple):
    root: Root | Path | None
    """A folder that has no guild, or None for the overview of all roots."""
    session: Session
    theme: str | None = None
    read_only: bool = False
    paused: bool = False
    poll: bool = False


class Writer(Protocol):
    """Whoever holds writes that must be made before the app stops."""

    async def write_waiting(self) -> None: ...

    def close(self) -> list[str]:
        """Returns what could not be written."""


@dataclass(frozen=True)
class Shared:
    launch: Launch
    keymap: Keymap
    span_styles: SpanStyles
    inputs: InputQueue
    set_theme: Callable[[str], None]
    before_pause: Callable[[], Awaitable[None]]
    """To await before anything that stops the screen, such as an editor."""
    drafts: Drafts = field(default_factory=Drafts)
    writers: list[Writer] = field(default_factory=list)
    faults: list[Exception] = field(default_factory=list)
    """The unforeseen errors of commands, which the app survived."""
