"""What one run of guildboard reads and writes with: the user, their settings and the clock."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from guildboard.core.store.root import Root
from guildboard.core.text import as_name
from guildboard.core.times import MINUTE, Clock, utc_now
from guildboard.core.user.last_look import last_look, remembered_actor
from guildboard.core.user.runs import read_runs
from guildboard.core.user.settings import Settings
from guildboard.core.user.snoozes import read_snoozes
from guildboard.core.views.tables import Viewer

if TYPE_CHECKING:
    from guildboard.core.store.reader import Reader


class Session(NamedTuple):
    actor: str | None = None
    settings: Settings = Settings()
    clock: Clock = utc_now
    code: str | None = None
    """The folder of `--code`."""
    remembers: bool = False
    """Whether a missing actor is the one last chosen in that root. Only the workbench does."""

    @property
    def window(self) -> int:
        return self.settings.stale_window

    def steered_by(self, name: str) -> "Session":
        return self._replace(settings=replace(self.settings, steers=[*self.settings.steers, name]))

    def reader(self, root: Root) -> "Reader":
        # The first frame needs neither.
        from guildboard.core.store.index import Index
        from guildboard.core.store.reader import Reader

        index = Index(root.config_path) if self.settings.index else None
        return Reader(root, self.clock, index)

    def viewer(self, root: Root) -> Viewer:
        actor = self.actor or (remembered_actor(root) if self.remembers else None)
        viewer = Viewer(actor, None, self.settings.stall_minutes * MINUTE, remembered=actor != self.actor)
        viewer = viewer._replace(steers=tuple(map(as_name, self.settings.steers)))
        if root.as_of:  # the past has nothing new, and nothing snoozed
            return viewer
        return viewer._replace(
            looked_at=last_look(root, actor),
            snoozes=read_snoozes(root, actor),
            runs=read_runs(root.config_path),
        )
