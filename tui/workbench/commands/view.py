"""Commands on the view, which change no record: reading it again, narrowing it, and taking it out."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from guildboard.core.actions.guild import CLEAR
from guildboard.core.base.doc import Line
from guildboard.core.base.errors import GuildboardError, RefusedError
from guildboard.core.base.text import headline, printable
from guildboard.core.base.times import duration
from guildboard.core.live.lookout import Lookout
from guildboard.core.reports.records import show_report
from guildboard.core.reports.report import Report
from guildboard.core.user.settings import save_entry
from guildboard.core.views.query import expanded
from guildboard.tui.dialogs import texts
from guildboard.tui.dialogs.dialog import TextDialog
from guildboard.tui.dialogs.picker import FilterLine, Option, Prompt
from guildboard.tui.workbench.parts import Command, CommandGroup, using

_EXAMPLE = "words, state:pending, -from:ada, since:2d, is:new"


class Rereading(CommandGroup):
    def action_refresh(self) -> None:
        self.root.refresh()

    async def action_pause(self) -> None:
        await self.caught_up(self.root.monitor.set_paused(self.root.update.mode != "paused"))

    async def action_mark_seen(self) -> None:
        await self.caught_up(self.root.monitor.tell(Lookout.mark_seen))

    async def action_sources(self) -> None:
        dialog = TextDialog(self.shared, "Sources", self._sources, {"refresh": "refresh"}, opener="sources")
        async with self.dialogs.showing(dialog):
            while await self.dialogs.answer(dialog):
                self.root.refresh()

    async def action_lock(self) -> None:
        if self.root.as_of:
            raise RefusedError("the past has no lock")
        dialog = TextDialog(self.shared, "Lock", self._lock, {"close": "clear a stale lock"}, opener="lock")
        async with self.dialogs.showing(dialog):
            while await self.dialogs.answer(dialog):
                await self.screen.attempt(partial(self.triage.take, CLEAR, []), acting=True)

    def _sources(self) -> list[Line]:
        root, palette = self.root, self.key("palette")
        copies = [
            f"the worktree {printable(name)} has its own copy of this root, in "
            f"{printable(copy.config.content_root)}; {palette} opens or registers it"
            for name, copy in (root.git.copies if root.git else ())
        ]
        remarks, frame = [root.git_trouble, *root.update.notices, *copies], root.frame()
        if origin := frame.board.code.origin:
            since = duration(max(0, frame.now.timestamp() - origin.fetched_at))
            fetched = f"last fetched {since} ago" if origin.fetched_at else "no fetch is known"
            remarks.append(f"{frame.board.code.trunk} is {origin.words}; {fetched}")
            remarks.append(origin.failure and f"the last fetch failed: {origin.failure}")
        return texts.source_lines(frame.envelope, frame.board.snapshot.problems, remarks, still=frame.still)

    def _lock(self) -> list[Line]:
        monitor, now, still = self.root.monitor, self.session.clock(), self.session.settings.still
        return texts.lock_lines(self.root.lock, monitor.locks.history, now, monitor.events.watching, still)


class Filtering(CommandGroup):
    def palette(self) -> Sequence[Option[Command]]:
        saved = self.session.settings.filters.items()
        return [using(Option(f"filter: {name}", query, query), self._apply) for name, query in saved]

    async def action_filter(self) -> None:
        pane, detail = self.deck.pane, self.deck.detail
        if self.deck.in_detail:
            line = FilterLine(self.span_styles, detail.search, "text", detail.find, detail.jump)
        else:
            move = getattr(pane, "action_move", lambda _: None)
            line = FilterLine(self.span_styles, pane.state.query, _EXAMPLE, self._apply, move)
        await self.dialogs.ask(line)

    async def action_save_filter(self) -> None:
        query = self.deck.pane.state.query

        def save(name: str) -> str:
            if len(name.split()) != 1:
                raise RefusedError("a filter's name is one word")
            save_entry("filters", name, query)
            return name

        if not query:
            raise RefusedError("there is no filter on this pane to save")
        if name := await self.dialogs.ask(Prompt(self.span_styles, "Name for this filter", "", save)):
            self.screen.tick()
            self.dialogs.flash(f"saved; type @{name} in a filter, or choose it in the palette", "good")

    def _apply(self, query: str) -> None:
        self.deck.pane.set_filter(expanded(query, self.session.settings.filters).strip())


class Exporting(CommandGroup):
    def action_copy_id(self) -> None:
        ids = list(self.deck.pane.state.marks) or [self.selection.row.id]
        self.screen.copy("\n".join(ids), headline(", ".join(ids), 200))

    def action_copy_markdown(self) -> None:
        self._copy("markdown")

    def action_copy_json(self) -> None:
        self._copy("json")

    async def action_save_view(self) -> None:
        moment = self.session.clock().astimezone()
        suggestion = f"~/guildboard-{self.deck.pane.view_name}-{moment:%Y%m%d-%H%M%S}.md"
        prompt = Prompt(self.span_styles, "Save as (.md or .json)", suggestion, self._save)
        if name := await self.dialogs.ask(prompt):
            self.dialogs.flash(f"saved {name}", "good")

    def _copy(self, form: str) -> None:
        report = self._report()
        self.screen.copy(report.render(form), f"with its envelope: {report.title}")

    def _save(self, name: str) -> str:
        if not name or "\0" in name:
            raise RefusedError("type the name of a file")
        path = Path(os.path.realpath(os.path.expanduser(name)))
        if path.is_relative_to(os.path.realpath(self.root.board.snapshot.config.content_root)):
            raise RefusedError("that is inside the content root, where guildboard writes only records")
        text = self._report().render("json" if path.suffix.lower() == ".json" else "markdown")
        try:
            with path.open("x", encoding="utf-8", errors="backslashreplace") as file:
                file.write(text)
        except OSError as error:
            raise GuildboardError(f"{name} was not written: {error.strerror}") from None
        return name

    def _report(self) -> Report:
        frame = self.root.frame()
        if self.deck.in_detail:
            report = show_report(frame.board, frame.envelope, self.selection.row)
        else:
            report = self.deck.pane.report(frame)
        return report._replace(as_of=self.root.as_of)
