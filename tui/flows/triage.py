"""Acting on one root: what a key means there, the writes that wait, and those that failed."""

import asyncio
import math
from collections import deque
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import wait
from dataclasses import replace
from typing import Any

from guildboard.core.actions.action import Action
from guildboard.core.actions.availability import actions_on, key_for, meaning, why_not
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.errors import RefusedError
from guildboard.core.live.root_monitor import RootMonitor
from guildboard.core.live.writes import Batch, Unwritten, WriteQueue
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import Opened
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.text import as_name, is_name
from guildboard.core.user.drafts import draft_key
from guildboard.core.views.board import Board
from guildboard.core.views.departures import what_happened
from guildboard.tui.dialogs.options import Option, matching
from guildboard.tui.dialogs.picker import Picker
from guildboard.tui.dialogs.stack import DialogStack
from guildboard.tui.flows.action_flow import ActionFlow
from guildboard.tui.keys import BINDINGS
from guildboard.tui.launch import Shared

_REREAD_PATIENCE_SECONDS = 1.0


class Triage:
    def __init__(
        self,
        shared: Shared,
        dialogs: DialogStack,
        monitor: RootMonitor,
        changed: Callable[[], None],
        read_only_because: str | None,
    ) -> None:
        self._shared = shared
        self._dialogs = dialogs
        self._monitor = monitor
        self._read_only_because = read_only_because
        self._clock = shared.launch.session.clock
        self._written: deque[Batch] = deque()
        self.writes = WriteQueue(shared.launch.session, self._read_again, changed)

    @property
    def _board(self) -> Board:
        return self._monitor.latest.board

    @property
    def _snapshot(self) -> Snapshot:
        return replace(self._board.snapshot, lock=self._monitor.locks.current)

    def refusal(self, action: Action[Any], targets: Sequence[Opened]) -> str | None:
        return self._read_only_because or why_not(action, self._snapshot, self._board.actor, targets)

    def offered(self, target: Opened) -> dict[str, str]:
        """Each binding that would do something on this row, with the label of what."""
        found: dict[str, str] = {}
        for action in actions_on(target.row) if not self._read_only_because else ():
            key = key_for(action, target.row)
            if (
                key
                and key not in found
                and not why_not(action, self._board.snapshot, self._board.actor, [target])
            ):
                found[key] = action.label
        return found

    def options(self, targets: Sequence[Opened], *, every_action: bool = False) -> list[Option[Action[Any]]]:
        """Those that are available come first."""
        row = targets[0].row if targets else None
        own = actions_on(row) if row else []
        groups = [list(ACTIONS.values())] if every_action else [own, actions_on(None)]
        options = [
            [
                Option(
                    f"{action.noun}: {action.label}" if every_action else action.label,
                    action,
                    action.effect,
                    self._shared.keymap.key(key_for(action, row if action in own else None)),
                    self.refusal(action, targets),
                )
                for action in group
            ]
            for group in groups
        ]
        return [each for group in options for each in sorted(group, key=lambda one: one.refusal is not None)]

    def action_for(self, key: str, targets: Sequence[Opened], at_first: Opened | None) -> Action[Any]:
        """`at_first` is the selected record as it was when the cursor came to it."""
        snapshot, actor, row = self._snapshot, self._board.actor, targets[0].row
        action = meaning(key, snapshot, actor, targets)
        pressed = self._shared.keymap.key(key)
        if action is None:
            raise RefusedError(f"{pressed} does nothing on this {row.kind}. ({BINDINGS[key].description}.)")
        if at_first and at_first.row.state != row.state:
            meant = meaning(key, snapshot, actor, [at_first])
            if (
                meant
                and not self.refusal(meant, [at_first])
                and (meant is not action or self.refusal(action, targets))
            ):
                change = f"{row.id} changed under the cursor: {what_happened(self._board, at_first.row)}."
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
    ) -> Batch | None:
        nameless = action.needs_actor and self._board.actor is None
        if nameless and not self.refusal(action, targets) and not await self.ask_actor():
            return None
        if reason := self.refusal(action, targets):
            raise RefusedError(f"cannot {action.label}: {reason}")
        flow = ActionFlow(
            self._shared, self._dialogs, self.writes, self._board, self._snapshot, action, targets
        )
        batch = await flow.run(hidden, confirm=confirm)
        if batch and batch.due and batch in self.writes.waiting:
            undo = self._shared.keymap.key("undo")
            self._dialogs.flash(f"» will {batch.name}" + (f" · {undo} takes it back" if undo else ""))
        return batch

    async def ask_actor(self) -> bool:
        snapshot = self._board.snapshot
        known = [Option(name, name, snapshot.role(name) or "") for name in snapshot.actors]

        def options(text: str) -> list[Option[str]]:
            name = as_name(text)
            stranger = [Option(name, name, "neither a member nor a host")] if is_name(name) else []
            return matching(known, text) or stranger

        if name := await self._dialogs.ask(Picker(self._shared.span_styles, "Who are you?", options)):
            await asyncio.wrap_future(self._monitor.set_actor(name))
        return name is not None

    def waiting(self) -> dict[str, str]:
        """For each row that a write waits for, what is about to happen."""
        labels = {}
        for batch in self.writes.unfinished:
            if batch.due:
                seconds = math.ceil((batch.due - self._clock()).total_seconds())
                when = f"in {seconds}s" if seconds > 0 and batch in self.writes.waiting else "now"
                labels.update({row.id: f"will {batch.intents[0].action.label} {when}" for row in batch.rows})
        return labels

    async def settle(self, rows: Sequence[Row]) -> bool:
        """Write at once what waits for these records. True if there was any."""
        records = {(row.source_id, row.key) for row in rows}

        def concerns(batch: Batch) -> bool:
            return any((row.source_id, row.key) in records for row in batch.rows)

        if waits := any(map(concerns, self.writes.unfinished)):
            await asyncio.wrap_future(self.writes.release(concerns))
        return waits

    def tick(self) -> None:
        self.writes.tick()
        while self._written:
            batch = self._written.popleft()
            if batch.outcomes and not batch.failures:
                action_id = batch.intents[0].action.id
                self._shared.drafts.pop(
                    draft_key(batch.root, action_id, (row.id for row in batch.rows)), None
                )
                if batch.held or len(batch.intents) == 1:
                    self._dialogs.flash(batch.summary, "warn" if batch.notices else "good")

    def take_back(self) -> Batch:
        batch = self.writes.take_back()
        if batch is None:
            raise RefusedError("no action is waiting. What has been written is never reverted")
        self._dialogs.flash(f"took back: {batch.name}. Nothing was written, and the draft is kept", "good")
        return batch

    def keep_draft(self, unwritten: Unwritten, rows: Sequence[Row]) -> None:
        key = draft_key(unwritten.root, unwritten.intent.action.id, (row.id for row in rows))
        self._shared.drafts[key] = dict(unwritten.intent.answers)

    async def write_waiting(self) -> None:
        if self.writes.unfinished:
            await asyncio.wrap_future(self.writes.release())

    def close(self) -> list[str]:
        return [each.text for each in self.writes.close()]

    def _read_again(self, batch: Batch) -> None:
        """On the writing thread. The screen shows what happened, never what was meant to."""
        self._monitor.locks.look()
        if not self.writes.closing:
            wait([self._monitor.reread(batch.touched)], _REREAD_PATIENCE_SECONDS)
        self._written.append(batch)
