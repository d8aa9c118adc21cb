"""One action on some rows: its form, its rehearsal or its write, and what the user is told."""

import asyncio
import threading
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from textual import events

from guildboard.core.actions.action import Action
from guildboard.core.actions.catalog import intents, situation
from guildboard.core.actions.fields import Situation, Values
from guildboard.core.actions.gate import Version
from guildboard.core.actions.hand_over import command_for
from guildboard.core.actions.perform import Outcome
from guildboard.core.base.doc import Doc, Line, Span
from guildboard.core.base.errors import ConflictError, GuildboardError, HandOverError
from guildboard.core.base.text import count, headline
from guildboard.core.live.outbox import Batch, Results
from guildboard.core.prose.code import split_commits
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import ambient_actor
from guildboard.core.user.settings import standing_brief
from guildboard.core.user.unsent import Confirmed, DraftKey
from guildboard.core.views.needs import queue
from guildboard.core.views.signs import open_questions
from guildboard.tui.base_screen import BaseScreen
from guildboard.tui.dialogs.dialog import TextDialog
from guildboard.tui.dialogs.form import RECONFIRM, Form
from guildboard.tui.inputs import Input, moment
from guildboard.tui.workbench import action_texts
from guildboard.tui.workbench.open_root import OpenRoot
from guildboard.tui.workbench.shown_code import ShownCode

T = TypeVar("T")

_QUICK_SECONDS = 1.0
_QUOTED_LENGTH = 400


class ActionFlow:
    def __init__(
        self, screen: BaseScreen, root: OpenRoot, action: Action[Any], targets: Sequence[Opened], done: Values
    ) -> None:
        """`done` has the steps that an earlier try has written, as `Intent.done` does."""
        self._screen, self._shared, self._dialogs = screen, screen.shared, screen.dialogs
        self._outbox, self._sightings = root.outbox, root.sightings
        self._board, self._snapshot = root.board, root.snapshot
        self._action, self._targets, self._done = action, targets, done
        key = DraftKey.of(root.location, action.id, (each.row for each in targets))
        self._draft = screen.shared.drafts.newest(key)
        self._code = ShownCode(root, screen.shared, targets if action.with_code else ())
        self._gate_version: Version | None = None
        """Set if gate will take the action."""
        self._undo_seconds = screen.session.settings.undo_seconds
        self._stalled = {need.id for need in queue(root.board).needs if need.reason == "stalled"}
        self._refused: list[Confirmed] = []
        """They stay stored for as long as their failure is on screen."""

    async def run(self, hidden: Collection[str], *, confirm: bool) -> Batch | None:
        """Returns the rows that were written or now wait to be, unless the user backed out."""
        if confirm or hidden or self._unseen() or any(map(self._action.needs_form, self._situations())):
            batch = await self._run_form(hidden, confirm)
        else:
            batch = self._batch({})
            submit = self._submit_one if len(batch.intents) == 1 else self._submit_many
            try:
                batch = await submit(batch)
            except GuildboardError as error:
                await self._dialogs.tell("Nothing was done", str(error))
                batch = None
        self._outbox.dismiss(self._refused)
        return batch

    async def _run_form(self, hidden: Collection[str], asked_for: bool) -> Batch | None:
        gate, left = self._outbox.gate, threading.Event()
        if gate and self._action.hand_over(self._situations()[0]):
            try:
                self._gate_version = await asyncio.to_thread(gate.ask_version, self._snapshot.root, left)
            finally:
                left.set()

        moved = await self._code.open()
        form = self._form(hidden)
        async with self._dialogs.showing(form):
            shown_at = moment()
            if moved:
                self._explain(form, ConflictError(moved))
            unseen = not any(map(self._action.needs_form, self._situations())) and self._unseen()
            # What is typed ahead for an empty form would run on into the draft.
            forgotten = form.restored and (self._draft.from_earlier_run or not self._targets)
            if unseen or (forgotten and not asked_for):
                await self._dialogs.surprise()
            while (answers := await self._dialogs.answer(form)) is not None:
                self._outbox.dismiss(self._refused)
                try:
                    if self._shared.inputs.latest_time < shown_at and self._unseen():
                        raise ConflictError("it had not been on screen as it is now when you confirmed")
                    with self._dialogs.waiting():
                        if moved := await self._code.confirm():
                            raise ConflictError(moved)
                        batch = self._batch(answers)
                        self._code.forget()
                        if len(batch.intents) > 1:
                            break
                        form.say("checking…" if self._waits(batch) else "writing…", "faint")
                        return await self._submit_one(batch)
                except GuildboardError as error:
                    self._explain(form, error)
                    await self._dialogs.surprise()
            else:
                return None
        return await self._submit_many(batch)

    def _unseen(self) -> bool:
        """Whether the latest key arrived before one of the targets had been drawn."""
        time = self._shared.inputs.latest_time
        return not all(self._sightings.had_shown(each, time) for each in self._targets)

    def _situations(self) -> list[Situation[Any]]:
        board, settings = self._board, self._screen.session.settings
        brief = standing_brief(settings, self._snapshot.root, has_repository=board.code.has_repository)

        def of(opened: Opened | None) -> Situation[Any]:
            found = replace(situation(self._snapshot, board.actor, opened), steers=board.steers, brief=brief)
            if opened is None or (row := opened.row).kind != "request":
                return found
            questions = {each.row.id: each.row.title for each in open_questions(board, row)}
            return replace(found, stalled=row.id in self._stalled, questions=questions, work=board.work(row))

        return [of(each) for each in self._targets] or [of(None)]

    def _waits(self, batch: Batch) -> bool:
        return bool(self._undo_seconds) and self._action.is_final(batch.intents[0].answers)

    def _form(self, hidden: Collection[str]) -> Form:
        action, rows, situations = self._action, [each.row for each in self._targets], self._situations()
        situations = [each for each in situations if each.record] or situations  # a marked one may be broken
        answered = action.part_field if all(row.part for row in rows) else None
        fields = [field for field in action.fields if field.place != "command" and field.name != answered]
        fields = [field for field in fields if any(map(field.relevant, situations))]
        if len(rows) > 1:  # what suits the first row is no default for the others
            fields = [
                each if len(set(map(each.initial, situations))) == 1 else replace(each, initial=lambda _: "")
                for each in fields
            ]

        def about(answers: Mapping[str, str]) -> list[Line]:
            now, first = [each.row for each in self._targets], self._situations()[0]
            answers = self._with_code(answers, now[0].id if now else None)
            lines = action_texts.subjects(action, now, hidden, self._done) + self._code.lines()
            return lines + action_texts.warnings(action, self._board, now) + self._effects(first, answers)

        self._targets = [each.as_it_is() for each in self._targets]
        if len(rows) == 1 and fields:
            self._draft.fields = dict(self._with_code(self._draft.fields, rows[0].id))
        form = Form(self._shared, action.label, about, fields, situations[0], self._draft)
        form.ask = self._dialogs.ask
        form.appendix.show(action_texts.appendix(rows, hidden))
        return form

    def _effects(self, first: Situation[Any], answers: Mapping[str, str]) -> list[Line]:
        """What is being decided on, and what confirming these answers would do."""
        doc, action, several = Doc(), self._action, len(self._targets) > 1
        for label, text in () if several else action.quotes(first, answers).items():
            doc.labelled(f"{label}:", headline(text, _QUOTED_LENGTH))
        for caution in action.cautions(answers):
            doc.prose(f"▲ {caution}", "warn")
        doc.labelled("runs, for the first:" if several else "runs:", self._command(answers))
        who: list[Span] = [("as ", "faint"), (f"{first.actor}  ", "actor")] if first.actor else []
        wait = f", after {self._undo_seconds:g} s to undo" if self._undo_seconds else ""
        doc.line(*who, (action.effect, "faint"), (f" Final{wait}." * action.is_final(answers), "warn"))
        if any(field.place != "command" for field in action.fields):
            doc.gap()
        return doc.lines

    def _with_code(self, answers: Mapping[str, str], id: str | None) -> Mapping[str, str]:
        """The answers for one request, with its changes as they were shown."""
        shown = self._code.shown.get(id or "")
        return self._action.with_code(answers, shown.in_git) if shown and self._action.with_code else answers

    def _command(self, answers: Mapping[str, str]) -> str:
        if self._gate_version is None:
            return ""
        weighed = replace(self._situations()[0], invoked_by=ambient_actor())
        try:
            return command_for(self._action, weighed, answers, self._outbox.gate, self._gate_version)
        except GuildboardError as error:
            return f"nothing: {error}"

    def _batch(self, answers: Mapping[str, str]) -> Batch:
        wanted = intents(self._action, self._board.actor, self._targets, answers)
        wanted = [it._replace(done=self._done, answers=self._with_code(answers, it.target)) for it in wanted]
        return Batch(self._snapshot.root, wanted, [each.row for each in self._targets])

    def _explain(self, form: Form, error: GuildboardError) -> None:
        form.answered = False
        form.text_changed()  # the text is a draft again
        form.command = error.command if isinstance(error, HandOverError) else None
        if not isinstance(error, ConflictError):
            form.say(f"✗ {error}")
            return
        if error.current:
            self._targets = [each._replace(parsed=error.current).as_it_is() for each in self._targets]
        form.ask_again("the record has changed")
        form.text_changed()
        form.say(f"✗ {error}\nPress {RECONFIRM} if you still mean it.")

    async def _submit_one(self, batch: Batch) -> Batch:
        if self._waits(batch):
            results = await self._hold(batch)
        else:
            await self._taking_undo(self._handed_in(self._outbox.write(batch)))
            results = batch.results
            self._refused += [entry for entry in batch.entries.values() if batch.failures]
            self._done = next(iter(batch.entries.values())).done
        _, result = results[0]
        if isinstance(result, GuildboardError):
            raise result
        return batch

    async def _submit_many(self, batch: Batch) -> Batch | None:
        total, title = len(batch.intents), f"{self._action.label}: results"
        answers = {name: split_commits(text)[0] for name, text in batch.intents[0].answers.items()}
        if not self._waits(batch):
            results = await self._write_many(batch, title)
        else:
            with self._dialogs.waiting():
                results = await self._hold(batch)
            if len(batch.intents) < total and await self._taken_back(batch, title, results):
                return None
        self._keep_draft_for_the_rest(batch, results, answers)
        return batch

    async def _write_many(self, batch: Batch, title: str) -> Results:
        total = len(batch.intents)
        lines = partial(action_texts.results_lines, batch.results, total, written=True)
        dialog = TextDialog(self._shared, title, lines)
        writing = asyncio.shield(asyncio.wrap_future(self._handed_in(self._outbox.write(batch))))
        async with self._dialogs.showing(dialog):
            # A few rows take no time, and a key typed ahead must not cut them short.
            await asyncio.wait([writing], timeout=_QUICK_SECONDS)
            dialog.tick()
            if batch.failures or not writing.done():
                await self._dialogs.surprise()
            await self._dialogs.answer(dialog)
            seen = len(batch.failures)
            batch.stopped = True
            await writing
            if len(batch.failures) > seen:
                dialog.tick()
                await self._dialogs.surprise()
                await self._dialogs.answer(dialog)
        self._refused += batch.entries.values()
        if len(batch.results) < total:
            self._dialogs.flash(f"stopped after {len(batch.results):,} of {count(total, 'row')}", "warn")
        return batch.results

    async def _taken_back(self, batch: Batch, title: str, results: Results) -> bool:
        """Show which rows were refused. The others start to wait only when the user has closed this."""
        lines = action_texts.results_lines(results, len(results), written=False)
        offers = {"undo": "take the others back"} if batch.intents else {}
        if await self._dialogs.ask(TextDialog(self._shared, title, lambda: lines, offers), unexpected=True):
            await self._screen.run_command("undo")
            return True
        return False

    def _handed_in(self, writing: Future[T]) -> Future[T]:
        """The outbox has stored the text, so the form is empty again."""
        self._shared.drafts.keep(self._draft, {})
        return writing

    async def _hold(self, batch: Batch) -> Results:
        results = await asyncio.shield(asyncio.wrap_future(self._handed_in(self._outbox.hold(batch))))
        if batch in self._outbox.waiting:
            accepted = [intent for intent, result in results if isinstance(result, Outcome)]
            self._refused += self._outbox.keep_only(batch, accepted)
        return results

    async def _taking_undo(self, writing: Future[T]) -> T:
        """An undo that comes next means the same however this write ends, so it is taken at once."""

        def is_undo(item: Input) -> bool:
            key = isinstance(item, events.Key) and self._shared.keymap.command(item) == "undo"
            return key and bool(self._outbox.waiting)

        async def take_undo() -> None:
            while await self._shared.inputs.next(is_undo):
                await self._screen.run_command("undo")
                self._screen.redraw()

        undoing = asyncio.create_task(take_undo())
        try:
            return await asyncio.shield(asyncio.wrap_future(writing))
        finally:
            undoing.cancel()

    def _keep_draft_for_the_rest(self, batch: Batch, results: Results, answers: Mapping[str, str]) -> None:
        """The rows that failed stay marked, so the next form is for them."""
        done = (intent for intent, result in results if isinstance(result, Outcome))
        taken = {(intent.target, part) for intent in done for part in intent.parts or [None]}
        rows = [each.row for each in self._targets]
        batch.rows = [row for row in rows if (row.key, row.part) in taken]
        if failed := [row for row in rows if (row.key, row.part) not in taken]:
            self._shared.drafts.put_back(DraftKey.of(batch.root, self._action.id, failed), answers)
