"""A write that failed after its form had closed, or that another program then overwrote."""

from collections.abc import Sequence

from guildboard.core.doc import Doc
from guildboard.core.errors import RefusedError
from guildboard.core.spans import Line, Span
from guildboard.core.store.opened import open_row
from guildboard.core.text import headline
from guildboard.tui.dialogs.text_dialog import TextDialog
from guildboard.tui.workbench.parts import CommandGroup

_OFFERS = {"open": "write it again", "copy_id": "copy the text", "deny": "dismiss"}


class UnwrittenActions(CommandGroup):
    def banner(self) -> Sequence[Line]:
        unwritten = self.root.writes.unwritten
        if not unwritten:
            return []
        more = f" (and {len(unwritten) - 1:,} more)" if len(unwritten) > 1 else ""
        first: Span = (f"✗ {headline(unwritten[0].headline, 140)}{more}  ", "bad")
        key = self.shared.keymap.key("unwritten") or "ctrl+p"
        return [Line((first, (key, "heading"), (" write it again, or dismiss", "faint")), hang=2)]

    async def action_unwritten(self) -> None:
        pending = self.root.writes.unwritten
        if not pending:
            raise RefusedError("no write has failed")
        oldest, doc = pending[0], Doc()
        doc.prose(oldest.headline, "bad")
        doc.gap()
        for name, text in oldest.intent.answers.items():
            doc.labelled(f"{name}:", text)
        choice = await self.dialogs.ask(
            TextDialog(self.shared, "Not in its file", lambda: doc.lines, _OFFERS)
        )

        if choice == "copy_id":
            self.screen.copy(oldest.text, "the text")
        elif choice:
            rows = oldest.rows_on(self.root.board)
            self.triage.keep_draft(oldest, rows)
            targets = [open_row(self.root.board.snapshot, row) for row in rows]
            if choice == "deny" or await self.triage.take(oldest.intent.action, targets, confirm=True):
                pending.remove(oldest)
