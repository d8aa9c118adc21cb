"""The keys for the trunk's remote: fetch, push, and bringing in what it has gained."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from guildboard.core.base.doc import Doc, Span, in_lines
from guildboard.core.base.errors import RefusedError, StoppedError
from guildboard.core.base.text import count, dotted, headline, listed, printable
from guildboard.core.git import origin
from guildboard.core.git.branches import Branches, GitCommit
from guildboard.core.git.merging import check_trunk
from guildboard.core.git.runner import users_environment
from guildboard.core.live.lander import Landing
from guildboard.core.user.settings import save_settings
from guildboard.core.views.board import Board
from guildboard.core.work.checks import check_mark
from guildboard.core.work.proposal import Proposal, outgoing
from guildboard.core.work.survey import Surveyor
from guildboard.tui.dialogs.dialog import TextDialog
from guildboard.tui.outside import hand_terminal_to
from guildboard.tui.workbench.parts import CommandGroup

_MOST_LISTED = 200
_USUAL_MINUTES = 5


class Syncing(CommandGroup):
    def tick(self) -> None:
        while self.root.fetcher.ended:
            self._tell_of_fetch(self.root.fetcher.ended.popleft())

    def landed(self, landing: Landing) -> None:
        was_by_their_command = landing.is_of_work and "merge" in self.session.settings.commands
        if landing.landed and was_by_their_command and self.root.board.code.origin:
            self.dialogs.flash(f"{landing.outcome} · {self.key('fetch')} fetches, to see it merged", "good")

    async def action_fetch(self) -> None:
        branches, state, row = await self._branches(), self.root.board.code.origin, self.deck.pane.selected
        is_missed = row and row.kind == "request" and self.root.board.work(row).may_be_elsewhere
        if state and origin.wants_a_person(state.failure):
            failure = await self._in_terminal(branches, origin.fetch_arguments(branches))
            origin.note_fetch(branches.git, self.session.clock().timestamp(), failure and state.failure)
            await self.caught_up(self.root.code.answer_now(""))
            self._tell_of_fetch(failure)
            return
        self.root.fetcher.ask()
        self.dialogs.flash(f"» fetching {printable(branches.remote)}")
        is_settled = self.session.settings.fetch_minutes or origin.notes_on(branches.git).get("offered")
        if is_missed and not is_settled:
            origin.note(branches.git, offered=True)
            said = f"Fetching now. Do that every {_USUAL_MINUTES} minutes? This is asked only once."
            if await self.confirmed("keep fetching", [(said, "")]):
                save_settings(fetch_minutes=_USUAL_MINUTES)

    async def action_push(self) -> None:
        branches, board = await self._branches(), self.root.board
        remote = printable(branches.remote)
        state = await asyncio.to_thread(origin.origin_of, branches)
        if state and state.behind:
            await self._bring_in(branches)
            return
        if not branches.trunk.local or branches.trunk.local == branches.trunk.fetched:
            raise RefusedError(f"there is nothing to push: {remote} has all of {board.code.trunk}")
        viewer = board.viewer._replace(runs=self.session.runs(self.root.location))
        tables = Board(board.snapshot, viewer, board.now)
        found = await asyncio.to_thread(outgoing, Surveyor(self.session), tables, branches)
        what = f"{tables.code.trunk} {branches.trunk.local[:7]} to {remote}"
        doc = Doc()
        doc.line((f"{what}: {count(len(found.commits), 'commit')}", "title"), check_mark(tables.trunk_checks))
        for doubt in found.doubts:
            doc.prose(f"▲ {doubt}", "bad")
        known = {each.run.command for each in tables.trunk_checks if each.result in ("passed", "failed")}
        for name in self.root.required_checks:
            doc.prose(None if name in known else f"▲ {name} has no result for this commit yet", "warn")
        doc.prose("It never forces. Final.", "warn")
        _list(doc, found.commits)
        form = self.form("push", lambda: doc.lines)
        if found.doubts:
            form.ask_again("read the warnings in the form first")
        if await self.dialogs.ask(form, unexpected=True) is None:
            return
        fetch = partial(origin.fetch, branches, lambda: self.session.clock().timestamp())
        if not (failure := await self._push(branches)):
            await self.caught_up(self.root.code.answer_now(""))
            self.dialogs.flash(f"pushed {what}", "good")
        elif not origin.has_moved(failure):
            await self.dialogs.tell("The push failed", failure)
        elif failure := await self._waiting("Fetching", fetch):
            said = f"The remote has moved, and the fetch failed: {failure}"
            await self.dialogs.tell("Nothing was pushed", said)
        else:
            await self._bring_in(await self._branches())

    async def _push(self, branches: Branches) -> str:
        """Returns why it failed, if it did."""
        arguments = origin.push_arguments(branches, branches.trunk.local)
        failure = await self._waiting("Pushing", partial(origin.ask_remote, branches, arguments))
        offer = "try again in the terminal"
        if origin.wants_a_person(failure) and await self.confirmed(offer, [(failure, "warn")]):
            return await self._in_terminal(branches, arguments)
        return failure

    async def _bring_in(self, branches: Branches) -> None:
        trunk, checks = branches.trunk, self.root.required_checks
        proposal = Proposal.to_bring_in(branches, checks)
        if any(each.proposal.is_a_pull for each in self.root.lander.queue):
            raise RefusedError(f"{proposal.request.id} is being brought in already")
        await asyncio.to_thread(check_trunk, branches, pulling=True)
        if not (commits := await asyncio.to_thread(branches.between, trunk.local, trunk.fetched)):
            cause = "the remote has moved, but the fetch did not bring its trunk"
            raise RefusedError(f"{cause}; nothing was pushed")
        doc = Doc()
        moved = f"{proposal.request.id} has moved, by {count(len(commits), 'commit')}"
        doc.prose(f"{moved}. Nothing was pushed.", "title")
        tested = f", once it has passed {listed(checks)}" if checks else ""
        doc.prose(f"It is merged aside, and lands here{tested}. Then {self.key('push')} pushes.", "faint")
        _list(doc, [(each, printable(each.author)) for each in reversed(commits)])
        form = self.form("bring it in", lambda: doc.lines)
        form.shortcut = "without waiting for the tests" if checks else ""
        if await self.dialogs.ask(form, unexpected=True) is not None:
            self.land([proposal._replace(checks=()) if form.took_shortcut else proposal])

    async def _branches(self) -> Branches:
        self.root.refuse_if_read_only()
        branches = await asyncio.to_thread(Surveyor(self.session).branches, self.root.location)
        if not await asyncio.to_thread(lambda: branches.remote):
            raise RefusedError("the trunk has no remote")
        return branches

    async def _waiting(self, title: str, work: Callable[[Callable[[], bool]], str]) -> str:
        dialog = TextDialog(self.shared, title, lambda: in_lines("» esc stops it", "accent"))
        try:
            return await self.dialogs.during(dialog, work)
        except StoppedError:
            return "It was stopped. A fetch shows how far it got."

    async def _in_terminal(self, branches: Branches, arguments: Sequence[str]) -> str:
        await self.shared.before_pause()
        how: dict[str, Any] = {"cwd": branches.git.top, "env": users_environment()}
        status = hand_terminal_to(self.screen.app, "git", ["git", *arguments], holding=True, **how)
        return f"git ended with {status}" if status else ""

    def _tell_of_fetch(self, failure: str) -> None:
        state = self.root.monitor.latest.board.code.origin
        if failure:
            offer = f" · {self.key('fetch')} tries it in the terminal"
            again = offer if origin.wants_a_person(failure) else ""
            self.dialogs.flash(f"the fetch failed: {headline(failure, 200)}{again}", "bad")
        else:
            behind = f" · {self.key('push')} brings that in" if state and state.behind else ""
            self.dialogs.flash(dotted(["fetched", state and state.words]) + behind, "good")


def _list(doc: Doc, commits: Sequence[tuple[GitCommit, str]]) -> None:
    for commit, whose in commits[:_MOST_LISTED]:
        task: Span = f"{whose or 'no task':<16}", "link" if whose else "faint"
        doc.line((f"{commit.id[:7]} ", "faint"), task, headline(commit.subject, 100), hang=24)
    doc.prose(f"and {len(commits) - _MOST_LISTED:,} more" if commits[_MOST_LISTED:] else None, "faint")
