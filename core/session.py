"""What one run of guildboard reads and writes with: the user, their settings and the clock."""

from typing import NamedTuple

from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root
from guildboard.core.times import MINUTE, Clock, utc_now
from guildboard.core.user.last_look import last_look
from guildboard.core.user.settings import Settings
from guildboard.core.user.snoozes import read_snoozes
from guildboard.core.views.tables import Viewer


class Session(NamedTuple):
    actor: str | None = None
    settings: Settings = Settings()
    clock: Clock = utc_now

    @property
    def window(self) -> int:
        return self.settings.stale_window

    def reader(self, root: Root) -> Reader:
        return Reader(root, self.clock)

    def viewer(self, root: Root) -> Viewer:
        stall_seconds = self.settings.stall_minutes * MINUTE
        return Viewer(self.actor, last_look(root, self.actor), stall_seconds, read_snoozes(root, self.actor))
