"""The keys and menus that take an action on the selection."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from guildboard.core.actions.action import Action
from guildboard.core.actions.catalog import actions_on
from guildboard.core.actions.mail import MARK_READ
from guildboard.core.base.doc import Line, Span
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import fold, listed
from guildboard.core.details.trouble import file_of, problem_of
from guildboard.core.kinds import KINDS
from guildboard.core.live.outbox import Batch
from guildboard.core.store.opened import Opened
from guildboard.tui.dialogs.picker import Option, matching
from guildboard.tui.keys import BINDINGS
from guildboard.tui.outside import edit_file
from guildboard.tui.workbench.offers import remedies, row_keys
from guildboard.tui.workbench.parts import Command, CommandGroup, Parts, using

_MORE_BY_NAME = "type to narrow, or to find a rare one, such as thank, claim or fact"


class Acting(CommandGroup):
    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        self._ways_back: WeakKeyDictionary[Batch, Callable[[], None]] = WeakKeyDictionary()
        """For each write that waits, what returns the cursor to its row."""

    def palette(self) -> Sequence[Option[Command]]:
        def take(action: Action[Any]) -> object:
            return self.screen.attempt(partial(self._take_chosen, action), acting=True)

        return [using(each, take) for each in self.triage.options(self.selection.targets, every_action=True)]

    async def action_act(self, key: str) -> None:
        await self._settle()
        selection = self.selection
        targets = selection.some_targets()
        for group in self.parts.groups if len(targets) == 1 else ():
            if await group.act_on(key, targets[0].row):
                return
        at_first = None if self.deck.pane.state.marks else selection.opened_at_first
        selection.opened_at_first = selection.opened
        await self._take(self.triage.action_for(key, targets, at_first), targets)

    async def action_actions(self) -> None:
        targets = self.selection.targets
        about = targets[0].row.id if targets else "the guild"
        about = f"{len(targets):,} marked rows" if len(targets) > 1 else about
        actions = [using(each, self._take_chosen) for each in self.triage.options(targets)]
        own = len(actions_on(targets[0].row)) if targets else 0
        others = [option for group in self.parts.groups for option in group.menu()]
        others += self._other_keys_of_the_row([*actions[:own], *others])
        remedy_keys = [self.key(name) for name in remedies(self.deck.pane.under_cursor)]
        ranks = {key: rank for rank, key in enumerate(remedy_keys) if key}
        offers = sorted([*actions[:own], *others], key=lambda each: ranks.get(each.key, len(ranks)))
        offers += actions[own:]

        def options(text: str) -> list[Option[Command]]:
            """What cannot be done is found by its name, with the reason."""
            possible = [each for each in offers if not (each.refusal or each.rare)]
            found = matching(offers, text) if text.strip() or not possible else possible
            return sorted(found, key=lambda each: bool(each.refusal) and fold(text).strip() != each.label)

        if command := await self.pick(f"Actions for {about}", options, _MORE_BY_NAME):
            await command()

    async def action_new(self) -> None:
        view = self.deck.pane.view
        kinds = view.kinds if view else KINDS
        options = [it for it in self.triage.options([]) if len(kinds) > 1 or kinds[0] in it.value.creates]
        if not options:
            raise RefusedError(f"{kinds[0].listed_as} are not made here")
        if len(kinds) == 1:
            await self._take(options[0].value, [])
        elif action := await self.pick("New", options, _MORE_BY_NAME):
            await self._take(action, [])

    def action_mark(self) -> None:
        self.selection.some_targets()
        self.deck.pane.toggle_mark(self.selection.opened or Opened(self.selection.row))

    async def action_mark_all_read(self) -> None:
        self.selection.some_targets()
        selected = self.selection.row
        if selected.kind != "message":
            raise RefusedError("select a message of the inbox that you want to mark")
        rows = (row.subject for row in self.deck.pane.state.rows)
        shown = {row.id: row for row in rows if row.key == selected.key}
        unread = [row for row in shown.values() if row.state == "unread"] or [selected]
        opened = self.root.open(selected)
        await self._take(MARK_READ, [opened._replace(row=row) for row in unread], confirm=True)

    async def action_edit(self) -> None:
        self.root.refuse_if_read_only()
        self.selection.some_targets()
        problem = problem_of(self.root.board, self.selection.row)
        path = file_of(self.root.board, problem)
        if path is None:
            raise RefusedError("this row is no broken file that an editor could open")
        await self.shared.before_pause()
        edit_file(self.screen.app, path, problem.line or 1)
        monitor = self.root.monitor
        await self.caught_up(monitor.refresh() if problem.source_id == "config" else monitor.reread([path]))

    def action_undo(self) -> None:
        """A merge is cancelled if its row is selected, or no write has been confirmed after it."""
        landings, writes = self.root.lander.queue, self.root.outbox.waiting
        selected = self.deck.pane.selected
        here = [each for each in landings if selected and each.id == selected.id]
        last = [each for each in landings if each.due == landings[-1].due]
        if here or (last and not (writes and (writes[-1].due or last[0].due) >= last[0].due)):
            if not (stopped := self.root.lander.cancel((here or last).__contains__)):
                raise RefusedError("it is too late: the trunk is being moved")
            ids = listed([each.id for each in stopped])
            self.dialogs.flash(f"took back: {stopped[0].verb} {ids}", "good")
        elif return_to_it := self._ways_back.pop(self.triage.take_back(), None):
            return_to_it()

    async def action_actor(self) -> None:
        await self.triage.ask_actor(unexpected=False)

    async def action_quit(self) -> None:
        if landings := [each.id for each in self.root.lander.queue]:
            said: Span = f"Not landed yet: {listed(landings, 10)}. Nothing lands once you have quit.", "warn"
            if not await self.show("Quit?", [Line((said,))], {"quit": "quit all the same"}, unexpected=True):
                return
            self.root.lander.cancel()
        await self.shared.before_pause()
        await self.screen.action_quit()

    def _other_keys_of_the_row(self, listed: Sequence[Option[Command]]) -> list[Option[Command]]:
        """Such as the editor for a broken file, which is a remedy but no action."""
        taken, run = {each.key for each in listed if not each.refusal} - {""}, self.screen.run_command
        return [
            Option(label, partial(run, name), BINDINGS[name].description, self.key(name))
            for name, label in row_keys(self.parts).items()
            if name in ("edit", "snooze", "diff", "output") and self.key(name) not in taken
        ]

    async def _settle(self) -> None:
        """Write what waits for these records, so that a second action sees the result of the first."""
        if await self.triage.settle([each.row for each in self.selection.targets]):
            self.screen.tick()
            self.selection.opened_at_first = self.selection.opened
            marks = self.deck.pane.state.marks
            marks.update({id: self.root.open(each.row) for id, each in marks.items()})

    async def _take_chosen(self, action: Action[Any]) -> None:
        if action.target:
            await self._settle()
        await self._take(action, self.selection.targets if action.target else [])

    async def _take(self, action: Action[Any], targets: list[Opened], *, confirm: bool = False) -> None:
        pane = self.deck.pane
        restore = pane.bookmark()
        ids = {each.row.id for each in targets}
        move_on = pane.prepare_cursor_advance(ids | self.root.about_to_happen().keys())
        batch = await self.triage.take(action, targets, pane.state.hidden_marks & ids, confirm=confirm)
        if not (batch and batch.rows):
            return

        for row in batch.rows:
            pane.state.marks.pop(row.id, None)
        if batch.held or action.final or action.moves_on or pane.state.departed:
            move_on()
            self.selection.opened = None

        def return_to_it() -> None:
            self.deck.enter(pane)
            restore()

        self._ways_back[batch] = return_to_it
