"""The palette, and the commands that have no key: themes, saved filters, copying and saving the view."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.errors import GuildboardError, RefusedError
from guildboard.core.reports.records import list_report, show_report
from guildboard.core.reports.report import Report
from guildboard.core.user.settings import save_filter, save_theme
from guildboard.themes import theme_files
from guildboard.tui.desk import Command
from guildboard.tui.dialogs.picker import Option, Picker, matching
from guildboard.tui.dialogs.prompt import Prompt
from guildboard.tui.keys import BINDINGS

if TYPE_CHECKING:
    from guildboard.tui.workbench.workbench import Workbench

_NOT_OFFERED = {
    "palette",
    "open",
    "leave",
    "detail_down",
    "detail_up",
    *(action.key for action in ACTIONS.values()),
}


class Palette:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self.commands: dict[str, Command] = {
            "palette": self._open,
            "theme": lambda: bench.shell.open(Picker(bench.look, "Theme", partial(matching, self._themes()))),
            "save_filter": self._save_filter,
            "copy_markdown": partial(self._copy, "markdown"),
            "copy_json": partial(self._copy, "json"),
            "save_view": self._save_view,
        }

    async def _open(self) -> None:
        bench = self._bench
        actions = bench.triage.options(list(ACTIONS.values()), qualified=True)
        offered = [
            *(option for option in actions if not option.refusal),
            *(
                Option(binding.help, partial(bench.run, name), key=bench.keymap.key(name))
                for name, binding in BINDINGS.items()
                if name in bench.commands and name not in _NOT_OFFERED
            ),
            *(
                Option(f"filter: {name}", self._later(bench.finder.apply_filter, query), query)
                for name, query in bench.finder.saved_filters.items()
            ),
            *self._themes("theme: "),
            *(option for option in actions if option.refusal),
        ]

        def options(text: str) -> list[Option]:
            found = matching(offered, text)
            ready = [option for option in found if not option.refusal]
            return [*ready, *bench.finder.jumps(text), *(option for option in found if option.refusal)]

        await bench.shell.open(
            Picker(bench.look, "Commands", options, "a command, or a part of an id or title")
        )

    def _later(self, command: Callable[[str], None], argument: str) -> Callable[[], Awaitable[None]]:
        return partial(self._bench.attempt, partial(command, argument))

    def _themes(self, prefix: str = "") -> list[Option]:
        current = self._bench.look.name
        return [
            Option(prefix + name, self._later(self._wear, name), "in use" * (name == current))
            for name in theme_files()
        ]

    def _wear(self, theme: str) -> None:
        self._bench.app.wear(theme)
        self._bench.paint()
        save_theme(theme)

    async def _save_filter(self) -> None:
        bench = self._bench
        query = bench.pane.query
        if not query:
            raise RefusedError("there is no filter on this pane to save")

        def save(name: str) -> str:
            if len(name.split()) != 1:
                raise RefusedError("a filter's name is one word")
            save_filter(name, query)
            bench.finder.saved_filters[name] = query
            return f"saved; type @{name} in a filter, or choose it in the palette"

        await bench.shell.open(Prompt(bench.look, "Name for this filter", "", save))

    def _report(self) -> Report:
        bench, pane = self._bench, self._bench.pane
        if bench.shell.in_detail and pane.selected:
            return show_report(bench.board, bench.envelope, pane.selected)
        return list_report(bench.board, bench.envelope, pane.view, pane.query)

    def _copy(self, form: str) -> None:
        report = self._report()
        self._bench.app.copy_to_clipboard(report.render(form))
        self._bench.shell.flash(f"copied with its envelope: {report.title}", "good")

    async def _save_view(self) -> None:
        bench = self._bench

        def save(name: str) -> str:
            if not name or "\0" in name:
                raise RefusedError("type the name of a file")
            path = Path(os.path.realpath(os.path.expanduser(name)))
            if path.is_relative_to(os.path.realpath(bench.board.snapshot.config.content_root)):
                raise RefusedError("that is inside the content root, where guildboard writes only records")
            text = self._report().render("json" if path.suffix.lower() == ".json" else "markdown")
            try:
                with path.open("x", encoding="utf-8", errors="backslashreplace") as file:
                    file.write(text)
            except OSError as error:
                raise GuildboardError(f"{name} was not written: {error.strerror}") from None
            return f"saved {name}"

        suggestion = f"~/guildboard-{bench.pane.view}-{bench.clock().astimezone():%Y%m%d-%H%M%S}.md"
        await bench.shell.open(Prompt(bench.look, "Save as (.md or .json)", suggestion, save))
