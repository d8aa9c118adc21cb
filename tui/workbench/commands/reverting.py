"""Taking a merge back. Its reason becomes a rejection, once the revert has landed."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from guildboard.core.actions.catalog import intents, situation
from guildboard.core.actions.fields import TextField
from guildboard.core.actions.request_log import TEXT_LIMIT
from guildboard.core.actions.verdict import LENSE, REVIEW, SEND_BACK, on_commits
from guildboard.core.base.doc import Doc
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import listed
from guildboard.core.details.code import size_spans
from guildboard.core.git.merging import check_trunk
from guildboard.core.live.lander import Landing
from guildboard.core.live.outbox import Batch
from guildboard.core.work.proposal import Proposal, reverted_along
from guildboard.tui.dialogs.form import Form
from guildboard.tui.dialogs.picker import Option
from guildboard.tui.workbench.action_texts import list_rows
from guildboard.tui.workbench.parts import Command, CommandGroup, Parts

_WHY = TextField("why", limit=TEXT_LIMIT - 200, hint="what is wrong with it; it becomes a rejection")
_NEXT_ROUND = replace(SEND_BACK, initial=lambda situation: "" if SEND_BACK.refusal(situation) else "yes")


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
