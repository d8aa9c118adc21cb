"""The user's own commands: on a key, in the menu, and again after a failure."""

import asyncio
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.base.doc import Doc, Line
from guildboard.core.base.errors import GuildboardError, RefusedError
from guildboard.core.base.text import count, without_colours
from guildboard.core.base.times import age
from guildboard.core.commands import runner
from guildboard.core.commands.dispatcher import run_again
from guildboard.core.commands.supervisor import end_of
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import Opened
from guildboard.core.user.runs import Run, read_run
from guildboard.core.views.needs import queue
from guildboard.core.views.reasons import NOTICE_REMEDIES
from guildboard.core.work.checks import run_words
from guildboard.tui.dialogs.dialog import TextDialog
from guildboard.tui.dialogs.picker import Option
from guildboard.tui.outside import hand_terminal_to
from guildboard.tui.workbench.action_texts import list_rows
from guildboard.tui.workbench.offers import remedies
from guildboard.tui.workbench.parts import Command, CommandGroup

_FOLLOWED_BYTES = 64 * 1024
_FOLLOW_SECONDS = 0.2


class OwnCommands(CommandGroup):
    def menu(self) -> Sequence[Option[Command]]:
        key, targets = self.shared.keymap.key, self.selection.targets
        options: list[Option[Command]] = []
        for name, each in self.session.settings.commands.items():
            if not self._is_the_merge(name):
                run, refusal = partial(self.action_user_command, name), self._refusal(name, targets)
                options.append(Option(name, run, shlex.join(each.run), key(f"command:{name}"), refusal))
        if len(targets) == 1 and (row := targets[0].row).kind == "run":
            named = self._remedies(row).items()
            options[:0] = (Option(label, partial(self.act_on, id, row), key=key(id)) for id, label in named)
        return options

    def banner(self) -> Sequence[Line]:
        return [Line(((f"✗ {self.root.rules.trouble}", "bad"),), hang=2)] if self.root.rules.trouble else []

    async def act_on(self, key: str, row: Row) -> bool:
        if row.kind != "run" or key not in self._remedies(row):
            return False
        self.root.refuse_if_read_only()
        if row.state == "red":
            await self._ask_to_mend(row)
            return True
        run = next((each for each in self.root.board.viewer.runs if f"run-{each.name}" == row.id), None)
        if run is None:
            raise RefusedError("it has been dealt with meanwhile")
        move_on = self.deck.pane.prepare_cursor_advance({row.id})
        if key == "deny":
            run.dismiss()
        elif key == "abort":
            held = next(each for each in self.root.board.viewer.runs if each.name == run.entry)
            await self._follow(held)
        elif await self._confirmed(run.command, [Opened(row)], unexpected=False):
            await asyncio.to_thread(run_again, self.session, self.root.location, run)
        else:
            return True
        await self.caught_up(self.root.monitor.reread([]))
        move_on()
        return True

    async def action_user_command(self, name: str) -> None:
        command, targets = self.session.settings.commands[name], self.selection.targets
        if self._is_the_merge(name):
            await self.screen.run_command("merge")
            return
        if reason := self._refusal(name, targets):
            raise RefusedError(f"cannot run {name}: {reason}")
        arrived = self.shared.inputs.latest_time
        unseen = not all(self.root.sightings.had_shown(each, arrived) for each in targets)
        unexpected = unseen or self.deck.pane.state.departed is not None
        asks = command.confirm or unexpected or self.deck.pane.state.marks
        if asks and not await self._confirmed(name, targets, unexpected=unexpected):
            return
        if await self.triage.settle([each.row for each in targets]):
            self.screen.tick()
            targets = [self.root.open(each.row).as_it_is() for each in targets]

        start = {"background": self._in_background, "window": self._in_window, "terminal": self._in_terminal}
        rows: Sequence[Opened | None] = targets
        for opened in rows or [None]:
            for run in await asyncio.to_thread(self._new_runs, name, opened):
                await start[command.output](run)
        if command.output == "background":
            several = f" for {count(len(targets), 'row')}" if len(targets) > 1 else ""
            self.dialogs.flash(f"started {name}{several}", "good")
        await self.caught_up(self.root.monitor.reread([]))

    async def action_output(self) -> None:
        if not (runs := self.root.board.runs_on(self.selection.some_targets()[0].row)):
            raise RefusedError("none of your commands has run on this record")
        now = self.root.board.now
        options = [Option(run.command, run, f"{run_words(run)} · {age(run.at, now)}") for run in runs]
        if run := runs[0] if len(runs) == 1 else await self.pick("Output", options):
            await self._follow(run)

    async def _ask_to_mend(self, red_trunk: Row) -> None:
        action, fields = ACTIONS["request.create"], red_trunk.fields
        reason = f"{red_trunk.title}. The output ends:\n{without_colours(fields['output']).strip()}"
        wanted = f"Make {fields['command']} pass on {self.root.board.code.trunk} again"
        await self.triage.take(action, [], starting_with={"action": wanted, "reason": reason})

    def _new_runs(self, name: str, opened: Opened | None) -> list[Run]:
        """A check runs on each of the record's changes. It asks git, so it is slow."""
        board = self.root.board
        reason = next((need.reason for need in queue(board).needs if opened and need.id == opened.row.id), "")
        changes = runner.changes_of(self.root.code.surveyor, board, opened) if opened else []
        new = partial(runner.new_run, self.session, board, name, opened, reason)
        if self.session.settings.commands[name].checkout:
            return [new(each) for each in changes if each.files]
        return [new(changes[0] if changes else None)]

    def _is_the_merge(self, name: str) -> bool:
        """Whether the command stands in for git's merge here, and so runs only through that form."""
        on_requests = any(each.row.kind == "request" for each in self.selection.targets)
        return name == "merge" and on_requests and self.root.board.code.has_repository

    def _refusal(self, name: str, targets: Sequence[Opened]) -> str | None:
        command = self.session.settings.commands[name]
        if self.root.read_only_because:
            return self.root.read_only_because
        if command.kinds and not (targets and all(each.row.kind in command.kinds for each in targets)):
            return f"it is for a {' or a '.join(command.kinds)}"
        if command.worktree and not (targets and all(each.row.kind == "request" for each in targets)):
            return "it is for a request"
        if command.checkout and not any(map(self._has_a_change, targets)):
            return "there is no change to check out"
        return None

    def _has_a_change(self, opened: Opened) -> bool:
        found = self.root.code.about(opened) if opened is self.selection.opened else None
        known = self.root.board.work(opened.row).changes if opened.row.kind == "request" else ()
        changes = found.changes if found else known
        return any(each.files for each in changes)

    def _remedies(self, row: Row) -> Mapping[str, str]:
        return NOTICE_REMEDIES.get(row.state) or remedies(row)

    async def _confirmed(self, name: str, targets: Sequence[Opened], *, unexpected: bool) -> bool:
        doc, command = Doc(), self.session.settings.commands.get(name)
        doc.labelled("runs:", shlex.join(command.run) if command else name)
        list_rows(doc, [each.as_it_is().row for each in targets], (), 120)
        return bool(await self.show(name, doc.lines, {"open": "run it"}, unexpected=unexpected))

    async def _in_background(self, run: Run) -> None:
        try:
            with runner.starting(run):
                await asyncio.to_thread(runner.start, self.session, self.root.location, run)
        except OSError as error:
            cause = f"the state folder cannot be written ({error.strerror})"
            raise GuildboardError(f"{run.command} was not started: {cause}") from None

    async def _in_terminal(self, run: Run) -> None:
        job = await asyncio.to_thread(runner.invocation, self.session, self.root.location, run)
        await self.shared.before_pause()
        try:
            with job.prepared(run) as (job, _):
                app = self.screen.app
                how: dict[str, Any] = {"cwd": job.folder, "env": job.environment}
                if job.setup and hand_terminal_to(app, "Its setup", [*job.setup], **how):
                    raise GuildboardError(f"the setup of {run.command} failed")
                status = hand_terminal_to(app, run.command, job.command, **how)
        except OSError as error:
            raise GuildboardError(f"{run.command} could not be started: {error}") from None
        ending = f"ended with {status}" if status else "ended"
        if run.record:  # what a person did in a program is no result of a check
            noted = replace(run, ending=ending, commit="", dismissed=True)
            with suppress(OSError):
                replace(noted, state="failed" if status else "passed").save()
        self.dialogs.flash(f"{run.command} {ending}", "warn" if status else "good")

    async def _in_window(self, run: Run) -> None:
        await self._in_background(run)
        await self._follow(run)

    async def _follow(self, run: Run) -> None:
        """Closing the window leaves the command running. A failure that was seen there is no row."""
        shown: Run | None = run

        def lines() -> list[Line]:
            nonlocal shown
            shown, doc = read_run(run.path), Doc()
            doc.prose(without_colours(end_of(run.log, _FOLLOWED_BYTES) or run.output))
            if shown and shown.state == "running":
                doc.prose("» running", "accent")
            elif shown and shown.state == "refused":
                doc.prose("✗ nothing has landed", "bad")
            elif shown and shown.state != "passed":
                doc.prose(f"✗ it {shown.ending}", "bad")
            else:
                doc.prose("✓ it succeeded", "good")
            return doc.lines

        offers = {"deny": "stop it"} if run.state == "running" and not self.root.read_only_because else {}
        dialog = TextDialog(self.shared, run.command, lines, offers, follows=True)
        timer = self.screen.set_interval(_FOLLOW_SECONDS, dialog.tick)
        try:
            async with self.dialogs.showing(dialog):
                while await self.dialogs.answer(dialog):
                    now = read_run(run.path)
                    if now is None or not await asyncio.to_thread(runner.stop, now):
                        self.dialogs.flash("it is not running just now", "warn")
        finally:
            timer.stop()
        if shown and shown.needs_a_fix:
            shown.dismiss()
