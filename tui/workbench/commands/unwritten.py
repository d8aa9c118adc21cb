"""Actions that were confirmed and are not in their files."""

from collections.abc import Sequence

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.doc import Doc
from guildboard.core.errors import RefusedError
from guildboard.core.rows.row import Row
from guildboard.core.spans import Line, Span
from guildboard.core.store.opened import open_row
from guildboard.core.text import headline
from guildboard.core.times import local_time
from guildboard.core.user.drafts import draft_key
from guildboard.core.user.outbox_files import Confirmed
from guildboard.core.views.links import dead_end
from guildboard.tui.dialogs.text_dialog import TextDialog
from guildboard.tui.workbench.parts import CommandGroup

_OFFERS = {"open": "write it again", "copy_id": "copy the text", "deny": "dismiss"}


class UnwrittenActions(CommandGroup):
    def banner(self) -> Sequence[Line]:
        unwritten = self._unwritten()
        if not unwritten:
            return []
        more = f" (and {len(unwritten) - 1:,} more)" if len(unwritten) > 1 else ""
        first: Span = (f"✗ {headline(unwritten[0].headline, 140)}{more}  ", "bad")
        key = self.shared.keymap.key("unwritten") or "ctrl+p"
        return [Line((first, (key, "heading"), (" write it again, or dismiss", "faint")), hang=2)]

    async def action_unwritten(self) -> None:
        if not self._unwritten():
            raise RefusedError("no write has failed")
        oldest, board = self._unwritten()[0], self.root.board
        rows = self._rows_of(oldest)
        gone = oldest.action not in ACTIONS or (oldest.target and not rows)

        doc = Doc()
        doc.prose(oldest.headline, "bad")
        doc.prose(f"Confirmed at {local_time(oldest.at, board.now)}, as {oldest.actor or 'nobody'}.", "faint")
        if gone:
            doc.prose(f"Its record is gone: {oldest.target} {dead_end(board)}.", "warn")
        doc.gap()
        for name, text in oldest.answers.items():
            doc.labelled(f"{name}:", text)
        offers = {name: label for name, label in _OFFERS.items() if not (gone and name == "open")}
        choice = await self.dialogs.ask(TextDialog(self.shared, "Not written", lambda: doc.lines, offers))

        if choice == "copy_id":
            self.screen.copy(oldest.text, "the text")
        elif choice:
            key = draft_key(board.snapshot.root, oldest.action, (row.id for row in rows))
            self.shared.drafts[key] = dict(oldest.answers)
            targets = [open_row(self.root.board.snapshot, row) for row in rows]
            if choice == "deny" or await self.triage.take(ACTIONS[oldest.action], targets, confirm=True):
                self.root.outbox.dismiss([oldest])

    def _unwritten(self) -> list[Confirmed]:
        return [] if self.root.as_of else self.root.outbox.unwritten(self.root.location.config_path)

    def _rows_of(self, entry: Confirmed) -> list[Row]:
        """Its targets as they are now."""
        kind = ACTIONS[entry.action].target if entry.action in ACTIONS else None
        file = self.root.board.snapshot.records(kind).get(entry.target or "") if kind else None
        rows = file.rows if file else ()
        return [row for row in rows if (row.part in entry.parts if entry.parts else not row.part)]
