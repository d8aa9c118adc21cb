"""How the root is read, and what is known of that: refreshing, pausing, the sources and the lock."""

from functools import partial

from guildboard.core.actions.guild import CLEAR
from guildboard.core.base.doc import Line
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import printable
from guildboard.core.base.times import duration
from guildboard.core.live.lookout import Lookout
from guildboard.tui.dialogs import texts
from guildboard.tui.dialogs.text_dialog import TextDialog
from guildboard.tui.workbench.parts import CommandGroup


class Rereading(CommandGroup):
    def action_refresh(self) -> None:
        self.root.refresh()

    async def action_pause(self) -> None:
        await self.caught_up(self.root.monitor.set_paused(self.root.update.mode != "paused"))

    async def action_mark_seen(self) -> None:
        await self.caught_up(self.root.monitor.tell(Lookout.mark_seen))

    async def action_sources(self) -> None:
        dialog = TextDialog(self.shared, "Sources", self._sources, {"refresh": "refresh"}, opener="sources")
        async with self.dialogs.showing(dialog):
            while await self.dialogs.answer(dialog):
                self.root.refresh()

    async def action_lock(self) -> None:
        if self.root.as_of:
            raise RefusedError("the past has no lock")
        dialog = TextDialog(self.shared, "Lock", self._lock, {"close": "clear a stale lock"}, opener="lock")
        async with self.dialogs.showing(dialog):
            while await self.dialogs.answer(dialog):
                await self.screen.attempt(partial(self.triage.take, CLEAR, []), acting=True)

    def _sources(self) -> list[Line]:
        root, palette = self.root, self.key("palette")
        copies = [
            f"the worktree {printable(name)} has its own copy of this root, in "
            f"{printable(copy.config.content_root)}; {palette} opens or registers it"
            for name, copy in (root.git.copies if root.git else ())
        ]
        remarks, frame = [root.git_trouble, *root.update.notices, *copies], root.frame()
        if origin := frame.board.code.origin:
            since = duration(max(0, frame.now.timestamp() - origin.fetched_at))
            fetched = f"last fetched {since} ago" if origin.fetched_at else "no fetch is known"
            remarks.append(f"{frame.board.code.trunk} is {origin.words}; {fetched}")
            remarks.append(origin.failure and f"the last fetch failed: {origin.failure}")
        return texts.source_lines(frame.envelope, frame.board.snapshot.problems, remarks, still=frame.still)

    def _lock(self) -> list[Line]:
        monitor, now, still = self.root.monitor, self.session.clock(), self.session.settings.still
        return texts.lock_lines(self.root.lock, monitor.locks.history, now, monitor.events.watching, still)
