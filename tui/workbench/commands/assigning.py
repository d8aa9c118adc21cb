"""`assign`: the user says which change is a request's."""

import asyncio
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from guildboard.core.base.doc import Doc, Line
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import dotted, printable
from guildboard.core.base.times import age, stamp_of
from guildboard.core.details.code import size_spans
from guildboard.core.git.branches import GitCommit
from guildboard.core.git.standing import parent_of
from guildboard.core.rows.row import Row
from guildboard.core.user.marks import Assignment, assign
from guildboard.core.work.own_change import ChangeFinder
from guildboard.tui.dialogs.picker import Option
from guildboard.tui.workbench.parts import Command, CommandGroup

_MOST_OFFERED = 300


class Assigning(CommandGroup):
    def menu(self) -> Sequence[Option[Command]]:
        about, key = "Says which change is this request's.", self.key("assign")
        return [] if self._refusal() else [Option("assign", self.action_assign, about, key)]

    async def action_assign(self) -> None:
        if reason := self._refusal():
            raise RefusedError(f"cannot assign: {reason}")
        request = self.selection.targets[0].row
        finder = await asyncio.to_thread(self.root.code.surveyor.finder, self.root.board, [request])
        options = await asyncio.to_thread(lambda: list(self._options(finder, request)))
        while choice := await self.pick(f"The change of {request.id}", options):
            lines = await asyncio.to_thread(_preview, finder, request, choice)
            if await self.show("assign", lines, {"open": "assign it"}):
                assign(self.root.location, request.id, choice if choice.at else None)
                self.triage.taken += 1
                await self.caught_up(self.root.code.answer_now(request.id))
                self.dialogs.flash(f"the change of {request.id} is as you chose", "good")
                return

    def _refusal(self) -> str | None:
        rows = [each.row for each in self.selection.targets]
        if len(rows) != 1 or rows[0].kind != "request" or rows[0].state in ("pending", "denied"):
            return "it is for one request that has been approved"
        no_code = None if self.root.board.code.has_repository else "there is no repository"
        return self.root.read_only_because or no_code

    def _options(self, finder: ChangeFinder, request: Row) -> Iterator[Option[Assignment]]:
        """Places and commits: its own first, then nobody's, the executor's, and the nearest in time."""
        window, owners, now = finder.window, finder.owners, self.session.clock().timestamp()
        ended = request.milestones.closed or now

        def is_taken(id: str) -> bool:
            claim = owners.claims.get(id)
            return claim is not None and claim.certainty != "guessed" and request not in claim.task.rounds

        def option(label: str, head: GitCommit, ids: list[str], place: str = "") -> tuple[Any, Option[Any]]:
            when = age(stamp_of(head.authored), self.session.clock())
            note = dotted([head.subject, head.author, when, finder.request_of(head.id)])
            is_theirs = owners.member_of(head) in request.code.executors
            rank = is_taken(head.id), head.id not in owners.claims, not is_theirs, abs(head.authored - ended)
            return (rank, not place), Option(label, Assignment(now, ids, place), note)

        found = [option(id[:7], each, [id]) for id, each in window.commits.items() if len(each.parents) < 2]
        for place, ids in (each for each in window.held_by.items() if each[1]):
            own = [id for id in window.commits if id in ids and not is_taken(id)] if len(ids) > 1 else ids
            found.append(option(printable(place), window.commits[(own or ids)[-1]], own or ids, place))
        best = [each for _, each in sorted(found, key=itemgetter(0))[:_MOST_OFFERED]]
        yield from best[:1]
        yield Option("no code", Assignment(now, []), "there is nothing to merge")
        yield from best[1:]
        yield Option("find it by the usual rules", Assignment(0, []), "forget what was assigned")


def _preview(finder: ChangeFinder, request: Row, choice: Assignment) -> list[Line]:
    doc, branches = Doc(), finder.branches
    doc.line((f"{request.id}  ", "link"), request.title)
    if not choice.commits:
        doc.prose("It will have no change." if choice.at else "Your choice is forgotten.", "warn")
    for commit in map(branches.commit, choice.commits[-20:]):
        other = finder.request_of(commit.id)
        taken = f"  taken from {other}" if other not in ("", request.id) else ""
        doc.line((f"{commit.id[:7]} ", "link"), commit.subject, (taken, "warn"))
        for file in branches.files(parent_of(branches, commit.id), commit.id)[:10]:
            doc.line(printable(file.path), *size_spans([file]), indent=2)
    return doc.lines
