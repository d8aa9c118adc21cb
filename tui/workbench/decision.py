"""One action on one or more rows: its form, the write, and what the user is told."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guildboard.core.actions.action import Action
from guildboard.core.actions.mail import MARK_READ
from guildboard.core.actions.offers import intents, on_one_entry, perform_each, situation
from guildboard.core.actions.perform import Intent, Outcome
from guildboard.core.errors import ConflictError, GuildboardError, HandOverError
from guildboard.core.spans import Line, Span
from guildboard.core.store.contents import Filed
from guildboard.core.text import count, dotted, headline
from guildboard.core.views.doc import Doc
from guildboard.core.views.item import Item
from guildboard.core.views.requests import RequestItem
from guildboard.tui.dialogs.form import Form
from guildboard.tui.dialogs.sheet import Sheet

if TYPE_CHECKING:
    from guildboard.tui.workbench.workbench import Workbench

_MOST_LISTED = 6


class Decision:
    def __init__(
        self,
        bench: Workbench,
        action: Action[Any],
        items: Sequence[Item[Any]],
        drafts: dict[tuple[str, ...], dict[str, str]],
    ) -> None:
        self._bench, self._action, self._items, self._drafts = bench, action, items, drafts
        self._pane, self._actor = bench.pane, bench.board.actor
        self._next = self._pane.after(items) if items else None
        self._draft_key = (action.id, *(item.id for item in items))
        self._seen: Filed[Any] | None = None
        """The changed record, once a conflict has shown it to the user."""
        self._results: list[tuple[Intent, Outcome | GuildboardError]] = []
        self._stopped = False

    def stop(self) -> None:
        """After the row that is being written."""
        self._stopped = True

    async def ask(self) -> None:
        bench, action, items = self._bench, self._action, self._items
        own_entries = len(items) > 1 and on_one_entry(action) and all(item.part for item in items)
        asked = [
            each
            for each in action.fields
            if action is not MARK_READ and not (own_entries and each.name == "entry")
        ]
        weighed = situation(bench.board.snapshot, self._actor, items[0] if items else None)
        if len(items) > 1:  # what suits the first row is no default for the others
            asked = [replace(each, initial=lambda _: "") for each in asked]
        draft = self._drafts.setdefault(self._draft_key, {})
        await bench.shell.open(
            Form(bench.look, action.label, self._about(), asked, weighed, draft, self.carry_out)
        )

    async def carry_out(self, form: Form | None, answers: Mapping[str, str]) -> None:
        bench = self._bench
        wanted = intents(self._action, self._actor, self._items, answers)
        if len(wanted) > 1:
            await self._carry_out_many(form, wanted)
            return
        if form:
            form.say("writing…", "faint")
        await self._write([replace(wanted[0], seen=self._seen or wanted[0].seen)])
        if not self._results:
            return
        result = self._results[0][1]
        if isinstance(result, Outcome):
            if form:
                await bench.shell.close(form)
            self._move_on()
            bench.shell.flash(dotted([result.summary, *result.notices]), "warn" if result.notices else "good")
        elif form is None:
            bench.shell.flash(str(result), "bad")
        elif isinstance(result, ConflictError) and result.current:
            self._seen = result.current
            form.say(f"✗ {result}\nSubmit again if you still mean it.")
        else:
            form.command = result.command if isinstance(result, HandOverError) else None
            form.say(f"✗ {result}")
            bench.shell.update_footer()

    async def _carry_out_many(self, form: Form | None, wanted: Sequence[Intent]) -> None:
        """In the background, with a line for each row. Closing the sheet stops the rest."""
        bench = self._bench
        if form:
            await bench.shell.close(form)
        self._results = []
        sheet = Sheet(
            bench.look, bench.keymap, f"{self._action.label}: results", lambda: self._report(len(wanted))
        )
        await bench.shell.open(sheet)

        async def work() -> None:
            await self._write(wanted, lambda: sheet in bench.shell.dialogs)
            done = {intent.target for intent, result in self._results if isinstance(result, Outcome)}
            failed = {intent.seen for intent, result in self._results if not isinstance(result, Outcome)}
            left = [item for item in self._items if item.record.key not in done or item.file in failed]
            if left:
                self._drafts[(self._action.id, *(item.id for item in left))] = self._drafts.get(
                    self._draft_key, {}
                )
                current = {row.subject.id: row.subject for row in self._pane.rows}
                self._pane.marks = {item.id: current[item.id] for item in left if item.id in current}
                bench.tick()
            else:
                self._move_on()
            if len(self._results) < len(wanted):
                bench.shell.flash(
                    f"stopped after {len(self._results):,} of {count(len(wanted), 'row')}", "warn"
                )

        running = bench.app.run_worker(work(), group="writes")
        # A few rows take no time, and a key typed ahead must not cut them short.
        await asyncio.wait([asyncio.ensure_future(running.wait())], timeout=1)

    async def _write(self, wanted: Sequence[Intent], wanted_still: Callable[[], bool] = lambda: True) -> None:
        bench = self._bench
        touched: list[Path] = []
        root = bench.board.snapshot.root
        self._results = []

        def write() -> None:
            for result in perform_each(root, wanted, bench.clock, touched.append):
                self._results.append(result)
                if len(wanted) > 1:
                    bench.app.changed()
                if self._stopped or not wanted_still():
                    return

        await asyncio.to_thread(write)
        for intent, result in self._results:
            if isinstance(result, GuildboardError) and intent.seen:
                touched.append(root.config.directory(intent.seen.store.directory) / intent.seen.name)
        bench.follower.locks.look()
        await bench.settled(bench.follower.reread(touched))

    def _move_on(self) -> None:
        self._drafts.pop(self._draft_key, None)
        for item in self._items:
            self._pane.marks.pop(item.id, None)
        if self._next:
            self._pane.select(self._next)
        self._bench.tick()

    def _about(self) -> list[Line]:
        bench, items, doc = self._bench, self._items, Doc()
        if self._action is MARK_READ:
            owners = " and ".join(dict.fromkeys(item.record.key for item in items))
            doc.prose(f"{count(len(items), 'message')} in the inbox of {owners}", "title")
        elif len(items) > 1:
            doc.prose(count(len(items), "marked row"), "title")
        elif not self._action.takes_lock:
            doc.prose(bench.follower.locks.current.describe(bench.clock()), "title")
        for item in items[:_MOST_LISTED]:
            doc.line((f"{item.id}  ", "link"), (headline(item.title, 120 if len(items) == 1 else 50), ""))
        if len(items) > _MOST_LISTED:
            doc.prose(f"and {len(items) - _MOST_LISTED:,} more", "faint")
        if len(items) == 1 and isinstance(items[0], RequestItem):
            for warning in items[0].warnings(bench.board):
                doc.prose(f"▲ {warning}", "warn")
        who: list[Span] = [("as ", "faint"), (f"{self._actor}  ", "actor")] if self._actor else []
        doc.line(*who, (self._action.effect, "faint"))
        if self._action.fields and self._action is not MARK_READ:
            doc.gap()
        return doc.lines

    def _report(self, total: int) -> list[Line]:
        doc, results = Doc(), list(self._results)
        failed = sum(not isinstance(result, Outcome) for _, result in results)
        progress = f"{len(results) - failed:,} of {total:,} done"
        doc.prose(dotted([progress, f"{failed:,} failed" if failed else None]), "title")
        if len(results) < total:
            doc.prose("Closing this stops the rest.", "faint")
        for intent, result in results:
            if isinstance(result, Outcome):
                doc.line(("✓ ", "good"), dotted([result.summary, *result.notices]))
            else:
                doc.line(("✗ ", "bad"), (f"{intent.target}", "link"))
                doc.prose(str(result), "bad", indent=2)
        return doc.lines
