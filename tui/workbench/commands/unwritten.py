"""Actions that were confirmed and are not in their files."""

import math
from collections.abc import Sequence
from functools import partial

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.base.doc import Doc, Line, Span
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import headline
from guildboard.core.base.times import local_time
from guildboard.core.live.recovery import missing_steps
from guildboard.core.rows.row import Row
from guildboard.core.user.unsent import Confirmed, DraftKey
from guildboard.core.views.links import dead_end
from guildboard.tui.inputs import moment
from guildboard.tui.workbench.parts import CommandGroup, Parts

_OFFERS = {"open": "write it again", "copy_id": "copy the text", "deny": "dismiss"}


class UnwrittenActions(CommandGroup):
    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        self._shown_at: dict[Confirmed, float] = {}
        """When the banner first named each. A key from before then cannot dismiss it."""

    def banner(self) -> Sequence[Line]:
        unwritten = self._unwritten()
        if not unwritten:
            return []
        self._shown_at.setdefault(unwritten[0], moment())
        more = f" (and {len(unwritten) - 1:,} more)" if len(unwritten) > 1 else ""
        first: Span = (f"✗ {headline(unwritten[0].headline, 140)}{more}  ", "bad")
        key = self.key("unwritten") or "ctrl+p"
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
        if oldest.done:
            doc.labelled("written:", ", ".join(oldest.done), "good")
            doc.labelled("missing:", ", ".join(missing_steps(board.snapshot.root, oldest)), "warn")
        if gone and oldest.action in ACTIONS:
            doc.prose(f"Its record is gone: {oldest.target} {dead_end(board)}.", "warn")
        doc.gap()
        for name, text in oldest.answers.items():
            doc.labelled(f"{name}:", text)
        offers = {name: label for name, label in _OFFERS.items() if not (gone and name == "open")}
        offers |= {"open": "write what is missing"} if oldest.done and not gone else {}
        is_unseen = self._shown_at.get(oldest, math.inf) > self.shared.inputs.latest_time
        choice = await self.show("Not written", doc.lines, offers, unexpected=is_unseen)

        if choice == "copy_id":
            self.screen.copy(oldest.text, "the text")
        elif choice:
            key = DraftKey.of(board.snapshot.root, oldest.action, rows)
            draft = self.shared.drafts.put_back(key, oldest.answers)
            targets = [self.root.open(row) for row in rows]
            take = partial(self.triage.take, confirm=True, done=oldest.done)
            if choice == "deny" or await take(ACTIONS[oldest.action], targets):
                self.root.outbox.dismiss([oldest])
            self.shared.drafts.keep(draft, {})  # the outbox has the text, for as long as it is not written

    def _unwritten(self) -> list[Confirmed]:
        return [] if self.root.as_of else self.root.outbox.unwritten(self.root.location)

    def _rows_of(self, entry: Confirmed) -> list[Row]:
        """Its targets as they are now."""
        kind = ACTIONS[entry.action].target if entry.action in ACTIONS else None
        file = self.root.board.snapshot.records(kind).get(entry.target or "") if kind else None
        rows = file.rows if file else ()
        return [row for row in rows if (row.part in entry.parts if entry.parts else not row.part)]
