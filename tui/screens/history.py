"""What git adds to a root's screen: the branch, the changes, the past and the other worktrees."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from guildboard.core.errors import RefusedError
from guildboard.core.rows.row import Row
from guildboard.core.store.files import printable
from guildboard.core.store.root import Root
from guildboard.tui.dialogs.options import Option
from guildboard.tui.screens.browsing import BrowsingScreen
from guildboard.tui.screens.chrome import git_items
from guildboard.tui.widgets.segment_bar import BarItem

if TYPE_CHECKING:
    from guildboard.core.live.git_monitor import GitMonitor, GitState

Command = Callable[[], Awaitable[object]]


class HistoryScreen(BrowsingScreen):
    _git: "GitMonitor | None" = None

    def screen_for(self, root: Root) -> BrowsingScreen:
        raise NotImplementedError

    @property
    def git_state(self) -> "GitState | None":
        return self._git.latest if self._git else None

    def stop(self) -> None:
        if self._git:
            self._git.stop()
        super().stop()

    def apply_update(self) -> None:
        before = self.board.snapshot
        super().apply_update()
        now = self.board.snapshot
        if self._git and now is not before:
            self._git.wake()
        elif not (self._git or now.loading or now.root.as_of):
            from guildboard.core.live.git_monitor import GitMonitor

            self._git = GitMonitor(lambda: self.board.snapshot, self.session.clock, self.post_change)
            self._git.start()

    def header_additions(self) -> list[BarItem]:
        return git_items(self.git_state)

    def remarks(self) -> list[str]:
        palette = self.shared.keymap.key("palette")
        return super().remarks() + [
            f"the worktree {printable(name)} has its own copy of this root, in "
            f"{printable(root.config.content_root)}; {palette} opens or registers it"
            for name, root in (self.git_state.copies if self.git_state else ())
        ]

    def history_commands(self) -> list[Option[Command]]:
        if not (state := self.git_state):
            return []
        from guildboard.tui.flows.history import commit_options, register

        commands: list[Option[Command]] = []
        for name, root in state.copies:
            shown, where = printable(name), printable(root.config.content_root)
            adding = partial(register, self.dialogs, self.shared, shown.lower(), root)
            commands.append(Option(f"worktree: open {shown}", partial(self._open, root), where))
            commands.append(Option(f"worktree: register {shown}", partial(self.attempt, adding), where))
        for option in commit_options(state.commits, "as of "):
            going = partial(self._open_past, option.value)
            commands.append(Option(option.label, partial(self.attempt, going), option.note))
        return commands

    async def action_changes(self, revision: str = "HEAD") -> None:
        from guildboard.tui.flows.history import show_changes

        if self.board.snapshot.loading:
            raise RefusedError("the root is still being read")
        answer = await show_changes(self.dialogs, self.shared, self.board.snapshot, revision)
        if isinstance(answer, Row):
            self.deck.go_to(answer)
        elif answer:
            self.copy(answer.render("markdown"), f"with its envelope: {answer.title}")

    async def action_changes_since(self) -> None:
        if revision := await self._revision("Changes since"):
            await self.action_changes(revision)

    async def action_past(self) -> None:
        if revision := await self._revision("Show the root as of"):
            await self._open_past(revision)

    async def _revision(self, title: str) -> str | None:
        from guildboard.tui.flows.history import choose_revision

        commits = self.git_state.commits if self.git_state else ()
        return await choose_revision(self.dialogs, self.shared, title, commits)

    async def _open_past(self, revision: str) -> None:
        from guildboard.core.history.past import root_at

        await self._open(await asyncio.to_thread(root_at, self.board.snapshot.root, revision))

    async def _open(self, root: Root) -> None:
        await self.visit(self.screen_for(root))
