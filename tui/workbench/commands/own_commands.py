"""The user's own commands: on a key, in the menu, and again after a failure."""

import asyncio
import shlex
from collections.abc import Sequence
from functools import partial

from textual.app import SuspendNotSupported

from guildboard.core.commands import runner
from guildboard.core.commands.dispatcher import run_again
from guildboard.core.commands.supervisor import end_of
from guildboard.core.doc import Doc
from guildboard.core.errors import GuildboardError, RefusedError
from guildboard.core.rows.row import Row
from guildboard.core.spans import Line
from guildboard.core.store.opened import Opened, open_row
from guildboard.core.text import count, headline, without_colours
from guildboard.core.user.runs import Run, read_run
from guildboard.core.views.needs import queue
from guildboard.tui.dialogs.picker import Option
from guildboard.tui.dialogs.text_dialog import TextDialog
from guildboard.tui.outside import hand_terminal_to
from guildboard.tui.workbench.offers import remedies
from guildboard.tui.workbench.parts import Command, CommandGroup

_FOLLOWED_BYTES = 64 * 1024
_FOLLOW_SECONDS = 0.2


class OwnCommands(CommandGroup):
    def menu(self) -> Sequence[Option[Command]]:
        key, targets = self.shared.keymap.key, self.selection.targets
        options: list[Option[Command]] = [
            Option(
                name,
                partial(self.action_user_command, name),
                shlex.join(each.run),
                key(f"command:{name}"),
                self._refusal(name, targets),
            )
            for name, each in self.session.settings.commands.items()
        ]
        if len(targets) == 1 and (row := targets[0].row).kind == "run":
            named = remedies(row).items()
            options[:0] = (Option(label, partial(self.act_on, id, row), key=key(id)) for id, label in named)
        return options

    def banner(self) -> Sequence[Line]:
        return [Line(((f"✗ {self.root.rules.trouble}", "bad"),), hang=2)] if self.root.rules.trouble else []

    async def act_on(self, key: str, row: Row) -> bool:
        own_merge = self.session.settings.commands.get("merge") if key == "merge" else None
        if own_merge and own_merge.output == "terminal":  # it cannot wait in the background for an undo
            await self.action_user_command("merge")
            return True
        if row.kind != "run" or key not in remedies(row):
            return False
        self.root.refuse_if_read_only()
        run = next((each for each in self.root.board.viewer.runs if f"run-{each.name}" == row.id), None)
        if run is None:
            raise RefusedError("it has been dealt with meanwhile")
        move_on = self.deck.pane.prepare_cursor_advance({row.id})
        if key == "deny":
            run.remove()
        elif await self._confirmed(run.command, [Opened(row)], unexpected=False):
            await asyncio.to_thread(run_again, self.session, self.root.location, run)
        else:
            return True
        await self.caught_up(self.root.monitor.reread([]))
        move_on()
        return True

    async def action_user_command(self, name: str) -> None:
        command, targets = self.session.settings.commands[name], self.selection.targets
        if reason := self._refusal(name, targets):
            raise RefusedError(f"cannot run {name}: {reason}")
        arrived = self.shared.inputs.latest_time
        unseen = not all(self.root.sightings.had_shown(each, arrived) for each in targets)
        asks = command.confirm or unseen or self.deck.pane.marks or self.deck.pane.departed
        if asks and not await self._confirmed(name, targets, unexpected=unseen or self.deck.pane.departed):
            return
        if await self.triage.settle([each.row for each in targets]):
            self.screen.tick()
            targets = [open_row(self.root.board.snapshot, each.row).as_it_is() for each in targets]

        start = {"background": self._in_background, "window": self._in_window, "terminal": self._in_terminal}
        rows: Sequence[Opened | None] = targets
        for opened in rows or [None]:
            await start[command.output](await self._new_run(name, opened))
        if command.output == "background":
            several = f" for {count(len(targets), 'row')}" if len(targets) > 1 else ""
            self.dialogs.flash(f"started {name}{several}", "good")
        await self.caught_up(self.root.monitor.reread([]))

    async def _new_run(self, name: str, opened: Opened | None) -> Run:
        board = self.root.board
        reason = next((need.reason for need in queue(board).needs if opened and need.id == opened.row.id), "")
        return await asyncio.to_thread(runner.new_run, self.session, board, name, opened, reason)

    def _refusal(self, name: str, targets: Sequence[Opened]) -> str | None:
        kinds = self.session.settings.commands[name].kinds
        fits = not kinds or (targets and all(each.row.kind in kinds for each in targets))
        return self.root.read_only_because or (None if fits else f"it is for a {' or a '.join(kinds)}")

    async def _confirmed(self, name: str, targets: Sequence[Opened], *, unexpected: bool) -> bool:
        doc, command = Doc(), self.session.settings.commands.get(name)
        doc.labelled("runs:", shlex.join(command.run) if command else name)
        for each in targets:
            row = each.as_it_is().row
            doc.line((f"{row.id}  ", "link"), headline(row.title, 120))
        dialog = TextDialog(self.shared, name, lambda: doc.lines, {"open": "run it"})
        return bool(await self.dialogs.ask(dialog, unexpected=unexpected))

    async def _in_background(self, run: Run) -> None:
        try:
            await asyncio.to_thread(runner.start, self.session, self.root.location, run)
        except OSError as error:
            raise GuildboardError(
                f"{run.command} was not started: the state folder cannot be written ({error.strerror})"
            ) from None

    async def _in_terminal(self, run: Run) -> None:
        command, folder, environment = await asyncio.to_thread(
            runner.invocation, self.session, self.root.location, run
        )
        await self.shared.before_pause()
        try:
            status = hand_terminal_to(self.screen.app, command, cwd=folder, env=environment)
        except (OSError, SuspendNotSupported) as error:
            raise GuildboardError(f"{run.command} could not be started: {error}") from None
        self.dialogs.flash(
            f"{run.command} ended" + (f" with {status}" if status else ""), "warn" if status else "good"
        )

    async def _in_window(self, run: Run) -> None:
        """Closing the window leaves the command running. A failure that was seen there is no row."""
        await self._in_background(run)
        shown: Run | None = run

        def lines() -> list[Line]:
            nonlocal shown
            shown, doc = read_run(run.path), Doc()
            doc.prose(without_colours(end_of(run.log, _FOLLOWED_BYTES)))
            if shown and shown.state == "running":
                doc.prose("» running", "accent")
            else:
                doc.prose(f"✗ it {shown.ending}" if shown else "✓ it succeeded", "bad" if shown else "good")
            return doc.lines

        dialog = TextDialog(self.shared, run.command, lines, {"deny": "stop it"}, follows=True)
        timer = self.screen.set_interval(_FOLLOW_SECONDS, dialog.tick)
        try:
            async with self.dialogs.showing(dialog):
                while await self.dialogs.answer(dialog):
                    now = read_run(run.path)
                    if now is None or not await asyncio.to_thread(runner.stop, now):
                        self.dialogs.flash("it is not running just now", "warn")
        finally:
            timer.stop()
        if shown and shown.state != "running":
            shown.remove()
