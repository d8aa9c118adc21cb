"""The forms that show what would be merged or reverted, and hand it to the lander."""

import asyncio
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from guildboard.core.actions.catalog import intents, situation
from guildboard.core.actions.fields import TextField
from guildboard.core.actions.request_log import TEXT_LIMIT
from guildboard.core.actions.verdict import LENSE, REVIEW, SEND_BACK, on_commits
from guildboard.core.base.doc import Doc, Line
from guildboard.core.base.errors import GuildboardError, RefusedError
from guildboard.core.base.text import count, headline, listed
from guildboard.core.commands import runner
from guildboard.core.details.code import size_spans
from guildboard.core.git.merging import check_trunk
from guildboard.core.live.lander import Landing
from guildboard.core.live.outbox import Batch
from guildboard.core.store.opened import Opened
from guildboard.core.user.settings import UserCommand, for_root
from guildboard.core.views.warnings import early_warnings
from guildboard.core.work.checks import known_results, results_for
from guildboard.core.work.proposal import Proposal, Proposer, reverted_along
from guildboard.tui.dialogs.form import RECONFIRM, Form
from guildboard.tui.dialogs.picker import Option
from guildboard.tui.outside import hand_terminal_to
from guildboard.tui.workbench.action_texts import list_rows
from guildboard.tui.workbench.parts import Command, CommandGroup, Parts
from guildboard.tui.workbench.shown_code import ShownCode

_WHY = TextField("why", limit=TEXT_LIMIT - 200, hint="what is wrong with it; it becomes a rejection")
_NEXT_ROUND = replace(SEND_BACK, initial=lambda situation: "" if SEND_BACK.refusal(situation) else "yes")
_QUOTED_LENGTH = 400


class Merging(CommandGroup):
    def menu(self) -> Sequence[Option[Command]]:
        about = "Merges the commit that is shown into the trunk."
        return self.offer_on_requests("merge", about, self._refusal())

    async def action_merge(self) -> None:
        targets, pane = self.selection.some_targets(), self.deck.pane
        if await self.triage.settle([each.row for each in targets]):
            self.screen.tick()
            targets = [self.root.open(each.row) for each in targets]
        if reason := self._refusal():
            raise RefusedError(f"cannot merge: {reason}")
        ids = {each.row.id for each in targets}
        move_on = pane.prepare_cursor_advance(ids | self.root.about_to_happen().keys())
        if not (proposals := await self._confirmed([each.as_it_is() for each in targets])):
            return
        if self._own_command and self._own_command.output == "terminal":
            await self._run_in_terminal(proposals)
        else:
            self.land(proposals)
        for each in proposals:
            pane.state.marks.pop(each.request.id, None)
        self.triage.taken += 1
        self.screen.tick()
        move_on()

    @property
    def _own_command(self) -> UserCommand | None:
        return self.session.settings.commands.get("merge")

    def _refusal(self) -> str | None:
        targets, landing = self.selection.targets, {each.id for each in self.root.lander.queue}
        if not (targets and all(each.row.kind == "request" for each in targets)):
            return "it is for requests"
        if not self.root.board.code.has_repository:
            return "there is no repository"
        if all(each.row.id in landing for each in targets):
            return "it is landing already"
        return self.root.read_only_because or next((each.trouble for each in targets if each.trouble), None)

    async def _confirmed(self, targets: list[Opened]) -> list[Proposal]:
        """Those that the user has confirmed as they are now. Empty if the user backed out."""
        root, arrived = self.root, self.shared.inputs.latest_time
        code = ShownCode(root, self.shared, targets)
        moved = await code.open()
        proposals = await asyncio.to_thread(self._weigh, targets, code)
        if all(each.refusal for each in proposals):
            raise RefusedError("\n".join(f"cannot merge {it.request.id}: {it.refusal}" for it in proposals))
        form = self.form("merge", lambda: self._lines(targets, proposals, code))
        form.shortcut = "without waiting for the tests" if any(each.checks for each in proposals) else ""
        is_unseen = not all(root.sightings.had_shown(each, arrived) for each in targets) or any(
            set(each.heads) - root.sightings.heads_shown(each.request.id, arrived) for each in proposals
        )
        async with self.dialogs.showing(form):
            while True:
                if is_doubtful := moved or any(each.doubts for each in proposals):
                    form.ask_again("read the warnings in the form first")
                    form.say(moved and f"✗ {moved}\nPress {RECONFIRM} if you still mean it.")
                if is_doubtful or is_unseen or any(each.refusal for each in proposals):
                    await self.dialogs.surprise()
                if await self.dialogs.answer(form) is None:
                    return []
                with self.dialogs.waiting():
                    shown, moved = proposals, await code.confirm()
                    targets = [root.open(each.row).as_it_is() for each in targets]
                    proposals = await asyncio.to_thread(self._weigh, targets, code)
                if not (moved := moved or _news(shown, proposals)):
                    code.forget()
                    return [
                        each._replace(checks=()) if form.took_shortcut or each.is_failing else each
                        for each in proposals
                        if not each.refusal
                    ]
                form.tick()

    def _weigh(self, targets: Sequence[Opened], code: ShownCode) -> list[Proposal]:
        if code.trouble:
            raise RefusedError(code.trouble)
        root, queued = self.root, {each.id: each.proposal.changes for each in self.root.lander.queue}
        required = self.root.required_checks
        branches = root.branches()
        proposer = Proposer(branches, root.board, required, by_us=not self._own_command)
        proposer.assume([each for changes in queued.values() for each in changes if each.is_open])
        found = [
            Proposal(row, (), refusal="it is landing already" if row.id in queued else "it cannot be read")
            if row.id in queued or row.id not in code.shown
            else proposer.weigh(row, code.shown[row.id], alone=len(targets) == 1)
            for row in (each.row for each in targets)
        ]
        if self._own_command and self._own_command.output == "terminal":  # it runs at once, and cannot wait
            return [it._replace(doubts=[*it.doubts, *self._not_passed(it)], checks=()) for it in found]
        return found

    def _not_passed(self, proposal: Proposal) -> list[str]:
        known = [results_for(known_results(self.root.board), each) for each in proposal.changes]
        runs = ((name, results.get(name)) for results in known for name in proposal.checks)
        return [f"{name} has not passed on it yet" for name, run in runs if not run or run.state != "passed"]

    def _lines(self, targets: Sequence[Opened], proposals: Sequence[Proposal], code: ShownCode) -> list[Line]:
        doc, board, settings, several = Doc(), self.root.board, self.session.settings, len(targets) > 1
        doc.prose(count(len(targets), "marked row") if several else None, "title")
        for request, _, doubts, refusal, *_ in proposals:
            list_rows(doc, [request], self.deck.pane.state.hidden_marks, 50 if several else 120)
            doc.prose(refusal and f"✗ passed over: {refusal}", "bad", indent=2)
            for doubt in doubts:
                doc.prose(f"▲ {doubt}", "bad", indent=2 * several)
        doc.lines += code.lines()
        for warning in () if several else early_warnings(board, targets[0].row):
            doc.prose(f"▲ {warning}", "warn")
        for review in () if several or not targets[0].record else targets[0].record.reviews:
            doc.labelled(f"{review.verdict} from {review.by}:", headline(review.comment, _QUOTED_LENGTH))
        doc.labelled("into:", board.code.trunk)
        if any(each.is_failing for each in proposals):
            doc.prose(f"{RECONFIRM} merges it all the same.", "warn")
        elif checks := list(dict.fromkeys(name for each in proposals for name in each.checks)):
            doc.prose(f"It lands only once that very tree has passed {listed(checks)}.")
        own, how = self._own_command, for_root(settings.merge_by, self.root.location) or "merge"
        doc.labelled("runs:", shlex.join(own.run) if own else None)
        effect = f"Makes the {how} aside, then fast-forwards to it. Nothing is pushed or deleted. "
        waits = settings.undo_seconds and not (own and own.output == "terminal")
        wait = f", after {settings.undo_seconds:g} s to undo" if waits else ""
        doc.line(("" if own else effect, "faint"), (f"Final{wait}.", "warn"))
        return doc.lines

    async def _run_in_terminal(self, proposals: Sequence[Proposal]) -> None:
        """The user's own command `merge`, at once."""
        await self.shared.before_pause()
        for proposal in proposals:
            await asyncio.to_thread(self.root.lander.check_unchanged, proposal)
            for change in proposal.changes:
                run = self.root.lander.new_run(proposal, change)
                job = await asyncio.to_thread(runner.invocation, self.session, self.root.location, run)
                how: dict[str, Any] = {"cwd": job.folder, "env": job.environment}
                if status := hand_terminal_to(self.screen.app, "merge", job.command, holding=True, **how):
                    raise GuildboardError(f"your command merge ended with {status}")
                what = f"{change.label} of {proposal.request.id}"
                self.dialogs.flash(f"ran your command merge on {what}", "good")


def _news(shown: Sequence[Proposal], now: Sequence[Proposal]) -> str:
    """What speaks against them now, and was not in the form."""
    pairs = list(zip(shown, now, strict=True))
    said = ((each, old) for old, new in pairs for each in (*new.doubts, new.refusal) if each)
    found = [each for each, old in said if each not in (*old.doubts, old.refusal)]
    changed = (old.refusal != new.refusal for old, new in pairs)
    return "\n".join(found) or ("a row that was passed over can now be merged" if any(changed) else "")


class Reverting(CommandGroup):
    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        self._verdicts: dict[str, tuple[Form, Mapping[str, str]]] = {}
        """By a request's id, the form of its revert and the rejection that is to follow."""

    def menu(self) -> Sequence[Option[Command]]:
        about = "Takes the change off the trunk again, and rejects it."
        return self.offer_on_requests("revert", about, self._refusal())

    def landed(self, landing: Landing) -> None:
        if landing.landed and landing.verb == "revert":
            form, answers = self._verdicts.pop(landing.id)
            opened = self.root.open(landing.proposal.request).as_it_is()
            wanted = intents(REVIEW, self.root.board.actor, [opened], answers)
            # No form is open to show a failure, so it is held first, and then stays until it is dealt with.
            self.root.outbox.hold(batch := Batch(self.root.location, wanted, [opened.row]))
            self.root.outbox.release(lambda each: each is batch)
            form.forget_draft()

    async def action_revert(self) -> None:
        self.selection.some_targets()
        if reason := self._refusal():
            raise RefusedError(f"cannot revert: {reason}")
        root, opened = self.root, self.selection.targets[0].as_it_is()
        is_unseen = not root.sightings.had_shown(opened, self.shared.inputs.latest_time)
        shown = await asyncio.to_thread(root.code.look, opened, linking=False)
        if not (changes := [each for each in shown.changes if each.merge == "merged"]):
            raise RefusedError("cannot revert: it is not merged")
        branches = await asyncio.to_thread(root.branches)
        await asyncio.to_thread(check_trunk, branches)
        others = await asyncio.to_thread(reverted_along, branches, changes)
        checks = self.root.required_checks
        doc = Doc()
        list_rows(doc, [opened.row], (), 120)
        for each in changes:
            files = listed([file.path for file in each.files], 6)
            doc.line((each.label, "link"), f"  {files}", *size_spans(each.files))
        if others:
            doc.prose(f"▲ it landed together with other edits of {listed(others, 10)}, which go too", "bad")
        tested = f", once it has passed {listed(checks)}" if checks else ""
        doc.prose(f"It is made aside, and lands on {root.board.code.trunk}{tested}.", "faint")
        form = self.form("revert", lambda: doc.lines, [_WHY, _NEXT_ROUND], opened)
        form.shortcut = "without waiting for the tests" if checks else ""
        if others:
            form.ask_again("read the warnings in the form first")
        if not (answers := await self.dialogs.ask(form, unexpected=is_unseen or bool(others))):
            return
        why = _WHY.clean(answers, situation(root.snapshot, root.board.actor, opened))
        verdict = {"verdict": "reject", "comment": f"Reverted: {why}", "send-back": answers["send-back"]}
        verdict["lense"] = LENSE.initial(situation(root.snapshot, root.board.actor, opened))
        self._verdicts[opened.row.id] = form, on_commits(verdict, shown.in_git)
        checks = [] if form.took_shortcut else checks
        self.land([Proposal(opened.row, changes, checks=checks, why_reverted=why)])
        self.triage.taken += 1
        self.screen.tick()

    def _refusal(self) -> str | None:
        targets = self.selection.targets
        if len(targets) != 1 or targets[0].row.kind != "request":
            return "it is for one request"
        work = self.root.board.work(targets[0].row)
        if work.merge != "merged" or (work.known.in_git and work.known.in_git.is_guessed):
            return "its change is only a guess" if work.merge == "merged" else "it is not merged"
        if any(each.id == targets[0].row.id for each in self.root.lander.queue):
            return "it is landing already"
        return self.triage.refusal(REVIEW, targets)
