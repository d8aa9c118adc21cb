"""The palette's commands for agents: their instructions, and tidying up after them."""

import asyncio

from guildboard.core.base.doc import Span
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import printable
from guildboard.core.commands import agents
from guildboard.core.commands.instructions import block_for, changed_words, write_block
from guildboard.core.commands.runner import home_of, lead_of
from guildboard.core.kinds import REQUESTS
from guildboard.core.tasks.rounds import all_rounds
from guildboard.core.views.board import Board
from guildboard.core.work.evidence import code_repository
from guildboard.core.work.survey import Surveyor, Wanted
from guildboard.tui.workbench.parts import CommandGroup


class AgentCommands(CommandGroup):
    async def action_agents(self) -> None:
        self.root.refuse_if_read_only()
        board, root = self.root.board, self.root.location
        top = (await asyncio.to_thread(code_repository, root, self.session)).top
        block = block_for(home_of(root), lead_of(board), board.code.trunk or "the trunk")
        where = f"This goes into AGENTS.md, in {printable(top)}:"
        if await self.confirmed("write it", [(where, "title"), (block, "")]):
            self.dialogs.flash(changed_words(write_block(top, block), removed=False), "good")

    async def action_tidy(self) -> None:
        self.root.refuse_if_read_only()
        if not (shown := await asyncio.to_thread(self._finished)):
            raise RefusedError("no worktree or branch that guildboard made is merged and clean")
        said = "These are merged and clean. Their ignored files, such as builds, go with them."
        lines: list[Span] = [(f"{each.branch}  {printable(each.folder)}", "") for each in shown]
        if await self.confirmed("remove them", [(said, "title"), *lines]):
            kept = await asyncio.to_thread(self._remove, shown)
            removed = f"removed {len(shown) - len(kept)} of {len(shown)}"
            self.dialogs.flash("\n".join([removed, *kept]), "warn" if kept else "good")

    def _finished(self) -> list[agents.TaskWorktree]:
        made, surveyor = agents.made_worktrees(self.root.location.config_path), Surveyor(self.session)
        board = self.root.board
        board = Board(board.snapshot, board.viewer, board.now)
        firsts = filter(None, (board.row(REQUESTS, each.request) for each in made))
        surveyor.inform(board, Wanted([all_rounds(board, row)[-1].id for row in firsts]))
        branches = surveyor.branches(self.root.location)
        return [each for each in made if agents.is_finished_with(each, board, branches)]

    def _remove(self, shown: list[agents.TaskWorktree]) -> list[str]:
        """Returns why each that is kept was kept."""
        root, still = self.root.location, self._finished()
        branches = self.root.branches()
        changed = [f"{each.branch}: it has changed meanwhile" for each in shown if each not in still]
        kept = (agents.tidy_up(each, branches, root.config_path) for each in shown if each in still)
        return [*changed, *filter(None, kept)]
