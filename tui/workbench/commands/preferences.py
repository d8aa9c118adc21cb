"""What the user can keep in their own files: filters, a theme, and who steers."""

from collections.abc import Sequence
from dataclasses import replace

from guildboard.core.errors import RefusedError
from guildboard.core.user import settings
from guildboard.core.views.query import expanded
from guildboard.themes import theme_files
from guildboard.tui.dialogs.filter_line import FilterLine
from guildboard.tui.dialogs.picker import Option, Picker
from guildboard.tui.dialogs.prompt import Prompt
from guildboard.tui.workbench.parts import Command, CommandGroup, Parts, using

_FILTER_EXAMPLE = "words, state:pending, -from:ada, since:2d, is:new"


class Preferences(CommandGroup):
    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        self._filters = dict(self.session.settings.filters)

    def palette(self) -> Sequence[Option[Command]]:
        filters = (Option(f"filter: {name}", query, query) for name, query in self._filters.items())
        themes = (replace(each, label=f"theme: {each.label}") for each in self._themes())
        board = self.root.board
        steers = Option("Stop steering" if board.steers else "Steer: see a host's queue", not board.steers)
        steers = replace(steers, refusal=None if board.role == "member" else "it is for a member")
        return [
            using(steers, self._steer),
            *(using(each, self._use_filter) for each in filters),
            *(using(each, self._use_theme) for each in themes),
        ]

    async def action_filter(self) -> None:
        pane, detail = self.deck.pane, self.deck.detail
        if self.deck.in_detail:
            line = FilterLine(self.span_styles, detail.search, "text", detail.find, detail.jump)
        else:
            self._filter(pane.filter)  # a pane that has no filter refuses here
            line = FilterLine(self.span_styles, pane.filter, _FILTER_EXAMPLE, self._filter, pane.step)
        await self.dialogs.ask(line)
        await pane.found_all()  # so that the next key means the same however long that took

    async def _use_filter(self, query: str) -> None:
        self._filter(query)
        await self.deck.pane.found_all()

    async def action_save_filter(self) -> None:
        query = self.deck.pane.filter

        def save(name: str) -> str:
            if len(name.split()) != 1:
                raise RefusedError("a filter's name is one word")
            settings.save_filter(name, query)
            return name

        if not query:
            raise RefusedError("there is no filter on this pane to save")
        if name := await self.dialogs.ask(Prompt(self.span_styles, "Name for this filter", "", save)):
            self._filters[name] = query
            self.dialogs.flash(f"saved; type @{name} in a filter, or choose it in the palette", "good")

    async def action_theme(self) -> None:
        if name := await self.dialogs.ask(Picker(self.span_styles, "Theme", self._themes())):
            self._use_theme(name)

    async def _steer(self, steers: bool) -> None:
        names = settings.save_steering(self.root.board.actor or "", steers=steers)
        await self.caught_up(self.root.monitor.set_steers(names))

    def _filter(self, query: str) -> None:
        self.deck.pane.set_filter(expanded(query, self._filters).strip())

    def _themes(self) -> list[Option[str]]:
        return [
            Option(name, name, "in use" if name == self.span_styles.name else "") for name in theme_files()
        ]

    def _use_theme(self, name: str) -> None:
        self.shared.set_theme(name)
        settings.save_theme(name)
