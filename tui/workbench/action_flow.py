"""One action on some rows: its form, its rehearsal or its write, and what the user is told."""

import asyncio
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from guildboard.core.actions.action import Action
from guildboard.core.actions.availability import intents, situation
from guildboard.core.actions.gate import Version
from guildboard.core.actions.hand_over import command_for
from guildboard.core.actions.perform import Intent, Outcome
from guildboard.core.errors import ConflictError, GuildboardError, HandOverError
from guildboard.core.live.writes import Batch, Results, WriteQueue
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import ambient_actor
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.text import count
from guildboard.core.user.drafts import draft_key
from guildboard.core.views.board import Board
from guildboard.tui.dialogs.form import Form
from guildboard.tui.dialogs.stack import DialogStack
from guildboard.tui.dialogs.text_dialog import TextDialog
from guildboard.tui.launch import Shared
from guildboard.tui.workbench import action_texts

_QUICK_SECONDS = 1.0


class ActionFlow:
    def __init__(
        self,
        shared: Shared,
        dialogs: DialogStack,
        writes: WriteQueue,
        board: Board,
        snapshot: Snapshot,
        action: Action[Any],
        targets: Sequence[Opened],
    ) -> None:
        """`snapshot` is the board's, with the lock as it is now."""
        self._shared = shared
        self._dialogs = dialogs
        self._writes = writes
        self._board = board
        self._action = action
        self._targets = targets
        self._situations = [situation(snapshot, board.actor, each) for each in targets]
        self._situations = self._situations or [situation(snapshot, board.actor, None)]
        self._gate_version: Version | None = None
        """Set if gate will take the action."""
        self._undo_seconds = shared.launch.session.settings.undo_seconds if action.final else 0

    async def run(self, hidden: Collection[str], *, confirm: bool) -> Batch | None:
        """Returns the rows that were written or now wait to be, unless the user backed out."""
        if not (confirm or hidden or any(map(self._action.needs_form, self._situations))):
            batch = self._batch({})
            return await (self._submit_one(batch) if len(batch.intents) == 1 else self._submit_many(batch))
        gate = self._writes.gate
        if gate and self._action.hand_over(self._situations[0]):
            left = threading.Event()
            try:
                self._gate_version = await asyncio.to_thread(
                    gate.ask_version, self._board.snapshot.root, left
                )
            finally:
                left.set()
        form = self._form(hidden)
        async with self._dialogs.showing(form):
            while (answers := await self._dialogs.answer(form)) is not None:
                batch = self._batch(answers)
                if len(batch.intents) > 1:
                    break
                form.say("checking…" if self._undo_seconds else "writing…", "faint")
                try:
                    return await self._submit_one(batch)
                except GuildboardError as error:
                    self._explain(form, error)
            else:
                return None
        return await self._submit_many(batch)

    def _form(self, hidden: Collection[str]) -> Form:
        action, rows = self._action, [each.row for each in self._targets]
        answered = action.part_field if all(row.part for row in rows) else None
        fields = [field for field in action.fields if field.place != "command" and field.name != answered]
        fields = [field for field in fields if any(map(field.relevant, self._situations))]
        if len(rows) > 1:  # what suits the first row is no default for the others
            fields = [replace(field, initial=lambda _: "") for field in fields]
        first = self._situations[0]
        about = partial(
            action_texts.preamble, action, self._board, rows, hidden, first, self._undo_seconds, self._command
        )
        key = draft_key(self._board.snapshot.root, action.id, (row.id for row in rows))
        form = Form(self._shared, action.label, about, fields, first, self._shared.drafts.setdefault(key, {}))
        form.appendix.show(action_texts.appendix(rows, hidden))
        return form

    def _command(self, answers: Mapping[str, str]) -> str:
        if self._gate_version is None:
            return ""
        weighed = replace(self._situations[0], invoked_by=ambient_actor())
        try:
            return command_for(self._action, weighed, answers, self._writes.gate, self._gate_version)
        except GuildboardError as error:
            return f"nothing: {error}"

    def _batch(self, answers: Mapping[str, str]) -> Batch:
        wanted = intents(self._action, self._board.actor, self._targets, answers)
        return Batch(self._board.snapshot.root, wanted, [each.row for each in self._targets])

    def _explain(self, form: Form, error: GuildboardError) -> None:
        if isinstance(error, ConflictError) and error.current:
            self._targets = [each._replace(parsed=error.current) for each in self._targets]
            form.say(f"✗ {error}\nSubmit again if you still mean it.")
        else:
            form.command = error.command if isinstance(error, HandOverError) else None
            form.say(f"✗ {error}")

    async def _submit_one(self, batch: Batch) -> Batch:
        if self._undo_seconds:
            results = await self._hold(batch)
        else:
            await asyncio.wrap_future(self._writes.write(batch))
            results = batch.results
        _, result = results[0]
        if isinstance(result, GuildboardError):
            raise result
        return batch

    async def _submit_many(self, batch: Batch) -> Batch:
        total, title = len(batch.intents), f"{self._action.label}: results"
        if self._undo_seconds:
            results = await self._hold(batch)
            if len(batch.intents) < total:
                lines = action_texts.results_lines(results, total, written=False)
                await self._dialogs.ask(TextDialog(self._shared, title, lambda: lines))
        else:
            dialog = TextDialog(
                self._shared,
                title,
                lambda: action_texts.results_lines(list(batch.results), total, written=True),
            )
            writing = asyncio.wrap_future(self._writes.write(batch))
            async with self._dialogs.showing(dialog):
                # A few rows take no time, and a key typed ahead must not cut them short.
                await asyncio.wait([writing], timeout=_QUICK_SECONDS)
                dialog.tick()
                await self._dialogs.answer(dialog)
            batch.stopped = True
            await writing
            results = batch.results
            if len(results) < total:
                self._dialogs.flash(f"stopped after {len(results):,} of {count(total, 'row')}", "warn")
        self._keep_draft_for_the_rest(
            batch, [intent for intent, result in results if isinstance(result, Outcome)]
        )
        return batch

    async def _hold(self, batch: Batch) -> Results:
        """Held from the start, so that leaving during the rehearsal still writes it."""
        self._writes.hold(batch)
        results = await asyncio.wrap_future(self._writes.rehearse(batch))
        batch.intents = [intent for intent, result in results if isinstance(result, Outcome)]
        if batch.intents:
            batch.due = self._shared.launch.session.clock() + timedelta(seconds=self._undo_seconds)
        else:
            self._writes.take_back()
        return results

    def _keep_draft_for_the_rest(self, batch: Batch, done: list[Intent]) -> None:
        """The rows that failed stay marked, so the next form is for them."""
        taken = {(intent.target, part) for intent in done for part in intent.parts or [None]}
        rows = [each.row for each in self._targets]
        batch.rows = [row for row in rows if (row.key, row.part) in taken]
        drafts = self._shared.drafts
        draft = drafts.pop(draft_key(batch.root, self._action.id, (row.id for row in rows)), {})
        for ids in (
            [row.id for row in batch.rows],
            [row.id for row in rows if (row.key, row.part) not in taken],
        ):
            if ids and (batch.held or ids != [row.id for row in batch.rows]):
                drafts[draft_key(batch.root, self._action.id, ids)] = dict(draft)
