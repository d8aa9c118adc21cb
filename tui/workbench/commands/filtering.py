"""Narrowing a pane or searching the detail, and keeping a filter under a name."""

from collections.abc import Sequence

from guildboard.core.base.errors import RefusedError
from guildboard.core.user.settings import save_entry
from guildboard.core.views.query import expanded
from guildboard.tui.dialogs.picker import Option
from guildboard.tui.dialogs.prompt import FilterLine, Prompt
from guildboard.tui.workbench.parts import Command, CommandGroup, using

_EXAMPLE = "words, state:pending, -from:ada, since:2d, is:new"


class Filtering(CommandGroup):
    def palette(self) -> Sequence[Option[Command]]:
        saved = self.session.settings.filters.items()
        return [using(Option(f"filter: {name}", query, query), self._apply) for name, query in saved]

    async def action_filter(self) -> None:
        pane, detail = self.deck.pane, self.deck.detail
        if self.deck.in_detail:
            line = FilterLine(self.span_styles, detail.search, "text", detail.find, detail.jump)
        else:
            self._apply(pane.state.query)  # a pane that has no filter refuses here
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
