"""The settings that the palette changes: the theme, and who steers."""

from collections.abc import Sequence
from dataclasses import replace

from guildboard.core.live.lookout import Lookout
from guildboard.core.user import settings
from guildboard.themes import theme_files
from guildboard.tui.dialogs.picker import Option, Picker
from guildboard.tui.workbench.parts import Command, CommandGroup, using


class Preferences(CommandGroup):
    def palette(self) -> Sequence[Option[Command]]:
        themes = (replace(each, label=f"theme: {each.label}") for each in self._themes())
        board = self.root.board
        steers = Option("Stop steering" if board.steers else "Steer: see a host's queue", not board.steers)
        steers = replace(steers, refusal=None if board.role == "member" else "it is for a member")
        return [using(steers, self._steer), *(using(each, self._use_theme) for each in themes)]

    async def action_theme(self) -> None:
        if name := await self.dialogs.ask(Picker(self.span_styles, "Theme", self._themes())):
            self._use_theme(name)

    async def _steer(self, steers: bool) -> None:
        names = settings.save_steering(self.root.board.actor or "", steers=steers)
        self.session.also_steering.clear()
        self.session.use(replace(self.session.settings, steers=names))
        await self.caught_up(self.root.monitor.tell(Lookout.reload))

    def _themes(self) -> list[Option[str]]:
        return [
            Option(name, name, "in use" if name == self.span_styles.name else "") for name in theme_files()
        ]

    def _use_theme(self, name: str) -> None:
        self.shared.set_theme(name)
        settings.save_theme(name)
