"""From a key or a menu entry to a form, and from the form to the writer."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from guildboard.core.actions import lock
from guildboard.core.actions.action import Action
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.mail import MARK_READ
from guildboard.core.actions.offers import actions_on, why_not
from guildboard.core.errors import RefusedError
from guildboard.core.text import as_name, is_name
from guildboard.core.views.item import Item, Row
from guildboard.tui.desk import Command
from guildboard.tui.dialogs.picker import Option, Picker, matching
from guildboard.tui.keys import BINDINGS
from guildboard.tui.workbench.decision import Decision

if TYPE_CHECKING:
    from guildboard.tui.workbench.workbench import Workbench


class Triage:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._drafts: dict[tuple[str, ...], dict[str, str]] = {}
        self._decision: Decision | None = None
        self.commands: dict[str, Command] = {
            **{action.key: partial(self._by_key, action.key) for action in ACTIONS.values() if action.key},
            "mark_all_read": self._mark_all_read,
            "actions": self._menu,
            "actor": self._ask_actor,
        }

    def stop(self) -> None:
        if self._decision:
            self._decision.stop()

    async def clear_lock(self) -> None:
        await self.begin(lock.CLEAR, [])

    def options(self, actions: Sequence[Action[Any]], *, qualified: bool = False) -> list[Option]:
        """Those that are available come first."""
        rows = self._targets()
        options = [
            Option(
                f"{action.noun}: {action.label}" if qualified else action.label,
                partial(self._bench.attempt, partial(self.begin, action, rows if action.store else [])),
                action.effect,
                self._bench.keymap.key(action.key),
                self._refusal(action, rows),
            )
            for action in actions
        ]
        return sorted(options, key=lambda option: option.refusal is not None)

    async def begin(self, action: Action[Any], rows: Sequence[Row], *, confirm: bool = False) -> None:
        bench = self._bench
        if reason := self._refusal(action, rows):
            raise RefusedError(f"cannot {action.label}: {reason}")
        actor = bench.board.actor
        if actor is None and action.takes_lock:
            await self._ask_actor(partial(self.begin, action, rows, confirm=confirm))
            return
        items = [row.subject for row in rows if isinstance(row.subject, Item)]
        self._decision = Decision(bench, action, items, self._drafts)
        if action is MARK_READ and not confirm and all(item.record.key == actor for item in items):
            await self._decision.carry_out(None, {})
        else:
            await self._decision.ask()

    def _targets(self) -> list[Row]:
        pane = self._bench.pane
        return list(pane.marks.values()) or ([pane.selected] if pane.selected else [])

    def _refusal(self, action: Action[Any], rows: Sequence[Row]) -> str | None:
        """Marked rows may go ahead if one of them can: each gets its own result."""
        bench = self._bench
        if bench.launch.read_only:
            return "guildboard was started with --read-only"
        snapshot = replace(bench.board.snapshot, lock=bench.follower.locks.current)
        if action.store is None or not rows:
            return why_not(action, snapshot, bench.board.actor, None)
        if strangers := [row for row in rows if action not in actions_on(row)]:
            mixed = len(strangers) < len(rows)
            return (
                "the marked rows are of different kinds"
                if mixed
                else why_not(action, snapshot, None, rows[0])
            )
        reasons = [why_not(action, snapshot, bench.board.actor, row) for row in rows]
        return reasons[0] if all(reasons) else None

    async def _by_key(self, key: str) -> None:
        rows = self._targets() or [self._bench.selection()]
        bound = [action for action in actions_on(rows[0]) if action.key == key]
        if not bound:
            pressed, kind = self._bench.keymap.key(key), rows[0].subject.kind
            raise RefusedError(f"{pressed} does nothing on this {kind}. ({BINDINGS[key].help}.)")
        await self.begin(min(bound, key=lambda action: self._refusal(action, rows) is not None), rows)

    async def _mark_all_read(self) -> None:
        selected = self._bench.selection().subject
        if selected.kind != "message":
            raise RefusedError("select a message of the inbox that you want to mark")
        owner = selected.facet("to")
        shown = (row.subject for row in self._bench.pane.rows)
        unread = {row.id: row for row in shown if row.state == "unread" and row.facet("to") == owner}
        await self.begin(MARK_READ, list(unread.values()) or [selected], confirm=True)

    async def _menu(self) -> None:
        rows = self._targets()
        options = self.options(actions_on(rows[0]) if rows else []) + self.options(actions_on(None))
        title = f"{len(rows):,} marked rows" if len(rows) > 1 else rows[0].subject.id if rows else "the guild"
        await self._bench.shell.open(
            Picker(self._bench.look, f"Actions for {title}", partial(matching, options))
        )

    async def _ask_actor(self, then: Callable[[], Awaitable[None]] | None = None) -> None:
        bench = self._bench
        snapshot = bench.board.snapshot

        async def become(name: str) -> None:
            await bench.settled(bench.follower.set_actor(name), patience=None)
            if then:
                await bench.attempt(then)

        def options(text: str) -> list[Option]:
            known = (
                Option(name, partial(become, name), snapshot.role(name) or "") for name in snapshot.actors
            )
            name = as_name(text)
            other = Option(name, partial(become, name), "neither a member nor a host")
            return matching(known, text) or [other] * is_name(name)

        await bench.shell.open(Picker(bench.look, "Who are you?", options))
