"""Acting on one root: what is offered on a row, what a key means there, and taking it."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from guildboard.core.actions.action import Action
from guildboard.core.actions.catalog import ACTIONS, actions_on, key_for, meaning, why_not
from guildboard.core.actions.fields import Field, Situation
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import as_name, is_name
from guildboard.core.live.outbox import Batch
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import Opened
from guildboard.core.user.marks import remember_actor
from guildboard.core.user.unsent import DraftKey
from guildboard.core.views.news import what_happened
from guildboard.core.work.judge import Stage
from guildboard.tui.base_screen import BaseScreen
from guildboard.tui.dialogs.picker import Option, Picker, matching
from guildboard.tui.keys import BINDINGS
from guildboard.tui.workbench.action_flow import ActionFlow
from guildboard.tui.workbench.open_root import OpenRoot


class Triage:
    def __init__(self, screen: BaseScreen, root: OpenRoot) -> None:
        self._screen, self._shared, self._dialogs = screen, screen.shared, screen.dialogs
        self._root, self._outbox = root, root.outbox
        self.taken = 0
        """How many actions the user has confirmed."""
        self._dialogs.on_drop = self._wait_anew

    def refusal(self, action: Action[Any], targets: Sequence[Opened]) -> str | None:
        root = self._root
        return root.read_only_because or why_not(action, root.snapshot, root.board.actor, targets)

    def offered(self, target: Opened) -> dict[str, str]:
        """Each binding that would do something on this row, with the label of what.

        Work that is not accepted can be merged, but its key is not suggested.
        """
        found: dict[str, str] = {}
        board = self._root.board
        for action in () if self._root.read_only_because else actions_on(target.row):
            key = key_for(action, target.row)
            if key and key not in found and not why_not(action, board.snapshot, board.actor, [target]):
                found[key] = action.label
        is_accepted = target.row.kind == "request" and board.work(target.row).stage is Stage.TO_MERGE
        if is_accepted and not self._root.read_only_because:
            found["merge"] = "merge"
        return found

    def options(self, targets: Sequence[Opened], *, every_action: bool = False) -> list[Option[Action[Any]]]:
        """Those that are available come first."""
        row = targets[0].row if targets else None
        own = actions_on(row) if row else []
        groups = [list(ACTIONS.values())] if every_action else [own, actions_on(None)]

        def option(action: Action[Any]) -> Option[Action[Any]]:
            label = f"{action.noun}: {action.label}" if every_action else action.label
            key = self._shared.keymap.key(key_for(action, row if action in own else None))
            return Option(label, action, action.effect, key, self.refusal(action, targets), action.rare)

        return [it for group in groups for it in sorted(map(option, group), key=lambda it: bool(it.refusal))]

    def action_for(self, key: str, targets: Sequence[Opened], at_first: Opened | None) -> Action[Any]:
        """`at_first` is the selected record as it was when the cursor came to it."""
        snapshot, board, row = self._root.snapshot, self._root.board, targets[0].row
        action = meaning(key, snapshot, board.actor, targets)
        pressed = self._shared.keymap.key(key)
        if action is None:
            raise RefusedError(f"{pressed} does nothing on this {row.kind}. ({BINDINGS[key].description}.)")
        if at_first and at_first.row.state != row.state:
            meant = meaning(key, snapshot, board.actor, [at_first])
            is_otherwise = meant is not action or self.refusal(action, targets)
            if meant and is_otherwise and not self.refusal(meant, [at_first]):
                change = f"{row.id} changed under the cursor: {what_happened(board, at_first.row)}."
                reason = self.refusal(meant, targets) or f"{pressed} now means {action.label}"
                raise RefusedError(f"cannot {meant.label}: {reason}.\n{change}")
        return action

    async def take(
        self,
        action: Action[Any],
        targets: Sequence[Opened],
        hidden: Collection[str] = (),
        *,
        confirm: bool = False,
        done: Mapping[str, str] = {},
        starting_with: Mapping[str, str] = {},
    ) -> Batch | None:
        nameless = action.needs_actor and self._root.board.actor is None
        if nameless and not self.refusal(action, targets) and not await self.ask_actor(unexpected=True):
            return None
        if reason := self.refusal(action, targets):
            raise RefusedError(f"cannot {action.doing}: {reason}")
        if starting_with:
            fields = (replace(it, initial=partial(_starting, it, starting_with)) for it in action.fields)
            action = replace(action, fields=tuple(fields))
        batch = await ActionFlow(self._screen, self._root, action, targets, done).run(hidden, confirm=confirm)
        self.taken += batch is not None
        if batch and batch in self._outbox.waiting and not batch.due:
            self._start_wait(batch)
        self._screen.tick()
        if self._outbox.trouble:
            self._dialogs.flash(self._outbox.trouble, "warn")
        elif batch and batch in self._outbox.waiting:
            undo = self._shared.keymap.key("undo")
            self._dialogs.flash(f"» will {batch.name}" + (f" · {undo} takes it back" if undo else ""))
        return batch

    async def ask_actor(self, *, unexpected: bool) -> bool:
        snapshot = self._root.board.snapshot
        names = dict.fromkeys([*snapshot.config.host_names, *snapshot.members])
        known = [Option(name, name, snapshot.role(name) or "") for name in names]

        def options(text: str) -> list[Option[str]]:
            name = as_name(text)
            stranger = [Option(name, name, "neither a member nor a host")] if is_name(name) else []
            return matching(known, text) or stranger

        picker = Picker(self._shared.span_styles, "Who are you?", options, preselected=False)
        if name := await self._dialogs.ask(picker, unexpected=unexpected):
            remember_actor(snapshot.root, name)
            await asyncio.wrap_future(self._root.monitor.tell(lambda lookout: lookout.set_actor(name)))
            self._screen.tick()
        return name is not None

    async def settle(self, rows: Sequence[Row]) -> bool:
        """Write at once what waits for these records. True if there was any."""
        records = {(row.source_id, row.key) for row in rows}

        def concerns(batch: Batch) -> bool:
            return any((row.source_id, row.key) in records for row in batch.rows)

        if waits := any(map(concerns, self._outbox.unfinished)):
            await asyncio.wrap_future(self._outbox.release(concerns))
        return waits

    def tick(self) -> None:
        while self._root.written:
            batch = self._root.written.popleft()
            if batch.held and batch.failures and not batch.outcomes:
                self._give_text_back(batch)
            elif batch.outcomes and not batch.failures and (batch.held or len(batch.intents) == 1):
                self._dialogs.flash(batch.summary, "warn" if batch.notices else "good")

    def take_back(self) -> Batch:
        batch = self._outbox.take_back()
        if batch is None:
            raise RefusedError("no action is waiting. What has been written is never reverted")
        self._give_text_back(batch)
        self._dialogs.flash(f"took back: {batch.name}. Nothing was written, and the draft is kept", "good")
        return batch

    def _give_text_back(self, batch: Batch) -> None:
        first = batch.intents[0]
        partly_written = any(entry.done for entry in batch.entries.values())
        if not partly_written:  # sent again whole, it would repeat a step
            self._shared.drafts.put_back(DraftKey.of(batch.root, first.action.id, batch.rows), first.answers)

    def _start_wait(self, batch: Batch) -> None:
        self._outbox.start_wait(batch)
        self._screen.set_timer(self._screen.session.settings.undo_seconds, self._screen.tick)

    def _wait_anew(self) -> None:
        """Input was dropped, and it may have been the key that takes an action back."""
        for batch in self._outbox.waiting:
            self._outbox.start_wait(batch)
        self._root.lander.wait_anew()


def _starting(field: Field, given: Mapping[str, str], situation: Situation[Any]) -> str:
    return given.get(field.name, "") + field.initial(situation)
