"""What one run of guildboard reads and writes with: the user, their settings and the clock."""

import copy
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from guildboard.core.base.errors import GuildboardError
from guildboard.core.base.text import as_name
from guildboard.core.base.times import MINUTE, Clock, utc_now
from guildboard.core.store.root import Root
from guildboard.core.tasks.tables import Viewer
from guildboard.core.user.marks import last_look, read_snoozes, remembered_actor
from guildboard.core.user.runs import Run, all_runs
from guildboard.core.user.settings import Settings, read_settings, settings_path

if TYPE_CHECKING:
    from guildboard.core.store.reader import Reader


_USUAL = Settings()


@dataclass
class _InForce:
    settings: Settings
    version: object
    """Of the file, when it was last looked at."""
    trouble: str = ""


class Session:
    def __init__(
        self, actor: str | None = None, settings: Settings = _USUAL, clock: Clock = utc_now, code: str = ""
    ) -> None:
        """`code` is the folder of `--code`."""
        self.actor = actor
        self.clock = clock
        self.code = code
        self.remembers = False
        """Whether a missing actor is the one last chosen in that root. Only the workbench does."""
        self.also_steering: list[str] = []
        """Those who steer in this run alone, as the demo's user does."""
        self._in_force = _InForce(settings, _version_of_settings())

    @property
    def settings(self) -> Settings:
        return self._in_force.settings

    def use(self, settings: Settings) -> None:
        """Put these in force for every screen and thread of this run."""
        self._in_force.settings = settings

    @property
    def settings_trouble(self) -> str:
        """Why the file as it is saved is not in force."""
        return self._in_force.trouble

    def take_up_settings(self, check: Callable[[Settings], object]) -> bool:
        """True if a saved change is now in force. `check` refuses one by raising `BadConfigError`."""
        state, version = self._in_force, _version_of_settings()
        if version == state.version:
            return False
        state.version = version
        try:
            check(settings := read_settings())
        except (GuildboardError, FileNotFoundError) as error:
            state.trouble = f"{error}. The last good settings stay in force"
            return False
        state.settings, state.trouble = replace(settings, index=state.settings.index), ""
        return True

    def frozen(self) -> "Session":
        """One whose settings stay as they are now, for work that must not see them change midway."""
        other = copy.copy(self)
        other._in_force = copy.copy(self._in_force)
        return other

    @property
    def window(self) -> int:
        return self.settings.stale_window

    def acting_as(self, actor: str | None) -> "Session":
        """A session for another actor, which shares the settings with this one."""
        other = copy.copy(self)
        other.actor = actor
        return other

    def reader(self, root: Root) -> "Reader":
        # The first frame needs neither.
        from guildboard.core.store.index import Index
        from guildboard.core.store.reader import Reader

        index = Index(root.identity) if self.settings.index else None
        return Reader(root, self.clock, index)

    def viewer(self, root: Root) -> Viewer:
        actor = self.actor or (remembered_actor(root) if self.remembers else None)
        viewer = Viewer(actor, None, self.settings.stall_minutes * MINUTE, remembered=actor != self.actor)
        viewer = viewer._replace(steers=tuple(map(as_name, [*self.settings.steers, *self.also_steering])))
        if root.as_of:  # the past has nothing new, and nothing snoozed
            return viewer
        looked_at, snoozes = last_look(root, actor), read_snoozes(root, actor)
        return viewer._replace(looked_at=looked_at, snoozes=snoozes, runs=self.runs(root))

    def runs(self, root: Root) -> tuple[Run, ...]:
        """A result loses its `recipe` here if its command has been edited or removed since."""
        recipes = {(name, self.settings.commands[name].digest) for name in self.settings.checks}
        return tuple(
            replace(run, recipe="") if run.recipe and (run.command, run.recipe) not in recipes else run
            for run in all_runs(root.config_path)
        )


def _version_of_settings() -> object:
    with suppress(OSError):
        facts = settings_path().stat()
        return facts.st_ino, facts.st_mtime_ns, facts.st_size
    return None
