"""Taking something out of the workbench: an id, or a view with its envelope."""

import os
from pathlib import Path

from guildboard.core.base.errors import GuildboardError, RefusedError
from guildboard.core.base.text import headline
from guildboard.core.reports.records import show_report
from guildboard.core.reports.report import Report
from guildboard.tui.dialogs.prompt import Prompt
from guildboard.tui.workbench.parts import CommandGroup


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
