"""The workbench: one root, and acting on it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from textual.widget import Widget

from guildboard.core.errors import RefusedError
from guildboard.core.kinds import KINDS
from guildboard.core.rows.row import Row
from guildboard.core.spans import Line
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import Root
from guildboard.core.views.board import VIEWS
from guildboard.core.views.needs import Need
from guildboard.tui.dialogs.options import Option, matching
from guildboard.tui.keys import BINDINGS
from guildboard.tui.launch import Shared
from guildboard.tui.panes.list_pane import ListPane
from guildboard.tui.screens.history import Command, HistoryScreen
from guildboard.tui.widgets.segment_bar import BarItem, spread
from guildboard.tui.widgets.text_view import TextView

if TYPE_CHECKING:
    from guildboard.core.actions.action import Action
    from guildboard.core.live.writes import Batch
    from guildboard.tui.flows.triage import Triage

_REMEDIES = {
    "fix": {"edit": "edit"},
    "failed": {"follow_up": "follow up"},
    "rejected": {"follow_up": "follow up"},
    "respond": {"follow_up": "follow up"},
    "stalled": {"reply": "mail executor", "abort": "abort"},
}
"""The keys that clear a row of Needs me, for the footer."""
_ONLY_AS_A_REMEDY = ("follow_up", "abort", "reply")
_NOT_IN_THE_PALETTE = ("palette", "open", "leave", "detail_", "next_entry", "previous_entry", "act(", "move(")


class WorkbenchScreen(HistoryScreen):
    def __init__(self, shared: Shared, root: Root, quit_label: str = "quit") -> None:
        super().__init__(shared, root)
        self._quit_label = quit_label
        self._banner = TextView(shared.span_styles, "surface", id="banner")
        self._undone: WeakKeyDictionary[Batch, Callable[[], None]] = WeakKeyDictionary()
        """For each write that waits, what returns the cursor to its row."""

    def screen_for(self, root: Root) -> "WorkbenchScreen":
        launch = self.shared.launch._replace(session=self.session._replace(actor=self.board.actor))
        return WorkbenchScreen(replace(self.shared, launch=launch), root, "back")

    def above_bar(self) -> Sequence[Widget]:
        return [self._banner]

    @cached_property
    def triage(self) -> "Triage":
        from guildboard.tui.flows.triage import Triage

        triage = Triage(self.shared, self.dialogs, self.monitor, self.post_change, self.read_only_because)
        self.shared.writers.append(triage)
        return triage

    def stop(self) -> None:
        self.triage.close()
        super().stop()

    def waiting(self) -> dict[str, str]:
        return self.triage.waiting()

    def apply_update(self) -> None:
        super().apply_update()
        self.triage.tick()

    def show_state(self) -> None:
        from guildboard.tui.flows.unwritten import banner

        super().show_state()
        self._banner.show(banner(self.triage.writes.unwritten, self.shared.keymap.key("unwritten")))

    def offers(self, command: str) -> bool:
        return True

    def hints(self, width: int) -> Sequence[BarItem]:
        deck, pane = self.deck, self.deck.pane
        targets = self._targets()
        labels = {"undo": "undo"} if self.triage.writes.waiting else {}
        labels |= self._remedies()
        offered = self.triage.offered(targets[0]) if targets else {}
        labels |= {
            key: label for key, label in offered.items() if key not in _ONLY_AS_A_REMEDY or label == "reply"
        }
        if pane.whole_width and pane.selected:
            labels["open"] = "go to it"
        if deck.in_detail or deck.zoomed:
            labels["leave"] = "back"
        if pane.selected and pane.selected.references:
            labels["follow"] = "follow"
        if deck.trail:
            labels["back"] = "go back"
        labels["actions"] = "actions"
        if pane.next_view:
            labels["switch"] = pane.next_view.replace("-", " ")
        usual = ("filter", "thread", "refresh", "sources", "lock", "mark", "order", "zoom")
        labels |= {name: name for name in (("refresh", "sources") if pane.whole_width else usual)}
        labels["quit"] = self._quit_label
        right = [self.hint("palette", "commands")] if width >= 120 else []
        return spread([self.hint(*each) for each in labels.items()], right, width)

    def _remedies(self) -> dict[str, str]:
        row = self.deck.pane.state.under_cursor if isinstance(self.deck.pane, ListPane) else None
        reason = (
            row.reason if isinstance(row, Need) else "fix" if row and row.subject.kind == "problem" else ""
        )
        if reason not in _REMEDIES or self.read_only_because:
            return {}
        return {**_REMEDIES[reason], "snooze": "snooze"} if isinstance(row, Need) else _REMEDIES[reason]

    async def action_snooze(self) -> None:
        from guildboard.tui.flows.snoozing import snooze

        if self.board.snapshot.root.as_of:
            raise RefusedError("the past cannot be snoozed")
        rows = [each.row for each in self._targets()] or [self._selection_in_a_list()]
        state = self.list_pane.state
        following = state.next_after({row.id for row in rows})
        if await snooze(self.dialogs, self.span_styles, self.board, rows, self.session.clock()):
            await self.caught_up(self.monitor.reload_snoozes())
            state.marks = {}
            state.move_on(following)

    async def action_edit(self) -> None:
        from guildboard.core.details.problem import file_of, problem_of
        from guildboard.tui.outside import edit_file

        if self.read_only_because:
            raise RefusedError(self.read_only_because)
        problem = problem_of(self.board, self._selection_in_a_list())
        path = file_of(self.board, problem)
        if path is None:
            raise RefusedError("this row is no broken file that an editor could open")
        await self.shared.before_pause()
        edit_file(self.app, path, problem.line or 1)
        await self.caught_up(
            self.monitor.refresh() if problem.source_id == "config" else self.monitor.reread([path])
        )

    async def action_act(self, key: str) -> None:
        await self._settle()
        targets = self._targets() or [Opened(self._selection_in_a_list())]
        at_first = None if self.list_pane.state.marks else self.opened_at_first
        self.opened_at_first = self.opened
        await self._take(self.triage.action_for(key, targets, at_first), targets)

    async def action_actions(self) -> None:
        from guildboard.tui.dialogs.picker import Picker

        targets = self._targets()
        about = (
            f"{len(targets):,} marked rows"
            if len(targets) > 1
            else targets[0].row.id
            if targets
            else "the guild"
        )
        picker = Picker(self.span_styles, f"Actions for {about}", self.triage.options(targets))
        if action := await self.dialogs.ask(picker):
            await self._take_chosen(action)

    async def action_new(self) -> None:
        from guildboard.tui.dialogs.picker import Picker

        pane = self.deck.pane
        kinds = VIEWS[pane.state.view].kinds if isinstance(pane, ListPane) else KINDS
        options = [
            each for each in self.triage.options([]) if len(kinds) > 1 or kinds[0] in each.value.creates
        ]
        if not options:
            raise RefusedError(f"{kinds[0].listed_as} are not made here")
        if len(kinds) == 1:
            await self._take(options[0].value, [])
        elif action := await self.dialogs.ask(Picker(self.span_styles, "New", options)):
            await self._take(action, [])

    async def action_mark_all_read(self) -> None:
        from guildboard.core.actions.mail import MARK_READ
        from guildboard.core.store.opened import open_row

        selected = self._selection_in_a_list()
        if selected.kind != "message":
            raise RefusedError("select a message of the inbox that you want to mark")
        shown = {
            row.subject.id: row.subject
            for row in self.list_pane.state.rows
            if row.subject.key == selected.key
        }
        unread = [row for row in shown.values() if row.state == "unread"] or [selected]
        opened = open_row(self.board.snapshot, selected)
        await self._take(MARK_READ, [opened._replace(row=row) for row in unread], confirm=True)

    def action_undo(self) -> None:
        if return_to_it := self._undone.pop(self.triage.take_back(), None):
            return_to_it()

    async def action_unwritten(self) -> None:
        from guildboard.core.store.opened import open_row
        from guildboard.tui.flows.unwritten import ask_about

        pending = self.triage.writes.unwritten
        choice = await ask_about(self.dialogs, self.shared, pending)
        unwritten = pending[0]
        if choice == "copy_id":
            self.copy(unwritten.text, "the text")
        if choice in ("open", "deny"):
            rows = unwritten.rows_on(self.board)
            self.triage.keep_draft(unwritten, rows)
            targets = [open_row(self.board.snapshot, row) for row in rows]
            if choice == "deny" or await self.triage.take(unwritten.intent.action, targets, confirm=True):
                pending.remove(unwritten)

    async def action_actor(self) -> None:
        await self.triage.ask_actor()
        self.tick()

    async def action_lock(self) -> None:
        from guildboard.core.actions.lock import CLEAR
        from guildboard.tui.dialogs import texts
        from guildboard.tui.dialogs.text_dialog import TextDialog

        if self.board.snapshot.root.as_of:
            raise RefusedError("the past has no lock")

        def lines() -> list[Line]:
            locks = self.monitor.locks
            return texts.lock_lines(
                locks.current, locks.history, self.session.clock(), self.monitor.has_events
            )

        dialog = TextDialog(self.shared, "Lock", lines, {"close": "clear a stale lock"}, opener="lock")
        async with self.dialogs.showing(dialog):
            while await self.dialogs.answer(dialog):
                await self.attempt(partial(self._take, CLEAR, []), acting=True)

    async def action_palette(self) -> None:
        from guildboard.tui.dialogs.picker import Picker
        from guildboard.tui.flows import finding

        commands = self.palette_commands()

        def options(text: str) -> list[Option[Command]]:
            found = matching(commands, text)
            jumps = [_then(each, self.deck.go_to) for each in finding.jumps(self.board, text)]
            return [
                *(each for each in found if not each.refusal),
                *jumps,
                *(each for each in found if each.refusal),
            ]

        picker = Picker(self.span_styles, "Commands", options, "a command, or a part of an id or title")
        if command := await self.dialogs.ask(picker):
            await command()

    def palette_commands(self) -> list[Option[Command]]:
        from guildboard.tui.flows import keeping

        actions = [
            _running(option, partial(self.attempt, partial(self._take_chosen, option.value), acting=True))
            for option in self.triage.options(self._targets(), every_action=True)
        ]
        bindings = [
            Option[Command](
                binding.description, partial(self.run_command, name), key=self.shared.keymap.key(name)
            )
            for name, binding in BINDINGS.items()
            if self.target_of(name) and not binding.action.startswith(_NOT_IN_THE_PALETTE)
        ]
        filters = [Option(f"filter: {name}", query, query) for name, query in self.saved_filters.items()]
        themes = [replace(each, label=f"theme: {each.label}") for each in keeping.theme_options(self.shared)]
        return [
            *actions,
            *bindings,
            *self.history_commands(),
            *(_then(each, self.apply_filter) for each in filters),
            *(_then(each, partial(keeping.use_theme, self.shared)) for each in themes),
        ]

    async def action_quit(self) -> None:
        await self.triage.write_waiting()
        await super().action_quit()

    def _selection_in_a_list(self) -> Row:
        _ = self.list_pane
        return self.selection()

    def _targets(self) -> list[Opened]:
        """The marked rows, or else the selected one."""
        pane = self.deck.pane
        if isinstance(pane, ListPane) and pane.state.marks:
            return list(pane.state.marks.values())
        return [self.opened] if self.opened else []

    async def _settle(self) -> None:
        """A second action on a record is weighed against what the first one makes of it."""
        from guildboard.core.store.opened import open_row

        if await self.triage.settle([each.row for each in self._targets()]):
            self.tick()
            self.opened_at_first = self.opened
            marks = self.list_pane.state.marks
            marks.update({id: open_row(self.board.snapshot, each.row) for id, each in marks.items()})

    def _watch_for(self, batch: "Batch | None") -> None:
        self.tick()
        if batch and batch.due:
            self.set_timer(self.session.settings.undo_seconds, self.tick)

    async def _take_chosen(self, action: "Action[Any]") -> None:
        if action.target:
            await self._settle()
        await self._take(action, self._targets() if action.target else [])

    async def _take(self, action: "Action[Any]", targets: list[Opened], *, confirm: bool = False) -> None:
        if not targets:
            self._watch_for(await self.triage.take(action, [], confirm=confirm))
            return
        pane = self.list_pane
        state, before = pane.state, pane.state.bookmark()
        ids = {each.row.id for each in targets}
        following = state.next_after(ids | self.waiting().keys())
        batch = await self.triage.take(action, targets, state.hidden_marks & ids, confirm=confirm)
        self._watch_for(batch)
        if batch is None or not batch.rows:
            return
        for row in batch.rows:
            state.marks.pop(row.id, None)
        if action.final or action.moves_on or state.departed:
            state.move_on(following)
            self.opened = None

        def return_to_it() -> None:
            self.deck.enter(pane)
            state.restore(before)

        self._undone[batch] = return_to_it


def _then(option: Option[Any], use: Callable[[Any], None]) -> Option[Command]:
    """As a command of the palette."""

    async def command() -> None:
        use(option.value)

    return _running(option, command)


def _running(option: Option[Any], command: Command) -> Option[Command]:
    return replace(option, value=command)
