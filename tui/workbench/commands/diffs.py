"""`D`: find a record's change, or choose one of its links, and open the diff."""

import asyncio

from guildboard.core.base.errors import NotFoundError
from guildboard.core.store.opened import Opened
from guildboard.tui.workbench.diff_flow import DiffFlow
from guildboard.tui.workbench.parts import CommandGroup


class Diffs(CommandGroup):
    async def action_diff(self) -> None:
        self.selection.some_targets()
        opened = self.selection.opened or Opened(self.selection.row)
        try:
            evidence = await asyncio.to_thread(self.root.code.look, opened)
        except NotFoundError as error:
            raise NotFoundError(
                f"there is no code to show; --code DIR names its repository. ({error})"
            ) from None
        if not (evidence.changes or evidence.links):
            missing = f"; not found here: {', '.join(evidence.unresolved)}" if evidence.unresolved else ""
            raise NotFoundError(f"nothing in this record links to code{missing}")
        await DiffFlow(self.parts, opened, evidence).run()
