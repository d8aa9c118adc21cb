"""What git adds to a root: the changes since a commit, the past, and the other worktrees."""

import asyncio
from collections.abc import Sequence
from functools import partial

from guildboard.core.base.doc import Line, separated
from guildboard.core.base.errors import NotFoundError, RefusedError
from guildboard.core.base.text import headline, printable
from guildboard.core.history.changes import Changes, Comparison
from guildboard.core.history.copies import repository_of, root_at
from guildboard.core.reports import envelope_text
from guildboard.core.reports.changes import changes_report, outline
from guildboard.core.store.root import Root
from guildboard.core.user.registry import add_root
from guildboard.tui.dialogs.dialog import TextDialog
from guildboard.tui.dialogs.picker import Option, Prompt, matching
from guildboard.tui.workbench.parts import Command, CommandGroup, using

_MOST_OF_A_KIND = 500
_OFFERS = {"follow": "go to a record", "copy_id": "copy as Markdown"}


class History(CommandGroup):
    def palette(self) -> Sequence[Option[Command]]:
        register = partial(self._register, self.root.location.name, self.root.location)
        options: list[Option[Command]] = [Option("Register this root", register, "for --all")]
        for name, root in self.root.git.copies if self.root.git else ():
            shown, where = printable(name), printable(root.config.content_root)
            options.append(Option(f"worktree: open {shown}", partial(self.parts.visit, root), where))
            options.append(Option(f"worktree: register {shown}", partial(self._register, shown, root), where))
        return [*options, *(using(each, self._open_past) for each in self._commits("as of "))]

    async def action_changes(self, revision: str = "HEAD") -> None:
        snapshot, session = self.root.board.snapshot, self.session
        if snapshot.loading:
            raise RefusedError("the root is still being read")

        def compare() -> Changes:
            repository = repository_of(snapshot.root)
            commit = repository.commit(revision)
            return Comparison(repository, commit, snapshot.root, session.clock).changes(snapshot)

        self.dialogs.flash("comparing…")
        found = await asyncio.to_thread(compare)
        self.dialogs.flash("")
        report = changes_report(found, snapshot.envelope(session.clock(), session.window), session)
        assert report.envelope
        judged = Line(tuple(separated(envelope_text.judgement(report.envelope, named=1))))
        lines = [judged, *outline(found, _MOST_OF_A_KIND)]
        dialog = TextDialog(self.shared, report.title, lambda: lines, _OFFERS, opener="changes")
        answer = await self.dialogs.ask(dialog)
        if answer == "follow":
            await self._go_to_one(found)
        elif answer:
            self.screen.copy(report.render("markdown"), f"with its envelope: {report.title}")

    async def action_changes_since(self) -> None:
        if revision := await self._choose_revision("Changes since"):
            await self.action_changes(revision)

    async def action_past(self) -> None:
        if revision := await self._choose_revision("Show the root as of"):
            await self._open_past(revision)

    async def _go_to_one(self, found: Changes) -> None:
        options = [
            Option(change.key, change.row, f"{change.how} · {headline(change.row.title, 120)}")
            for change in found.items
            if change.row and change.how != "removed"
        ]
        if not options:
            raise NotFoundError("none of them is a record that could be shown")
        if row := await self.pick("Go to", options):
            self.deck.go_to(row)

    def _commits(self, prefix: str = "") -> list[Option[str]]:
        commits = self.root.git.commits if self.root.git else ()
        return [Option(f"{prefix}{each.label}", each.id, headline(each.subject, 120)) for each in commits]

    async def _choose_revision(self, title: str) -> str | None:
        recent = self._commits()

        def options(text: str) -> list[Option[str]]:
            typed = [Option(text.strip(), text.strip(), "as git understands it")] if text.strip() else []
            return [*matching(recent, text), *typed]

        return await self.pick(title, options, "a recent commit, a branch or a tag")

    async def _open_past(self, revision: str) -> None:
        await self.parts.visit(await asyncio.to_thread(root_at, self.root.location, revision))

    async def _register(self, suggestion: str, root: Root) -> None:
        def add(name: str) -> str:
            add_root(name, root)
            return name

        prompt = Prompt(self.span_styles, "Register it under the name", suggestion.lower(), add)
        if name := await self.dialogs.ask(prompt):
            self.dialogs.flash(f"registered {name}; `guildboard --all` shows every root", "good")
