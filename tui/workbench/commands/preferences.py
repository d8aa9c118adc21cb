"""The settings that the palette changes: the theme, who steers, and the standing brief."""

from collections.abc import Sequence
from dataclasses import replace

from guildboard.core.actions.fields import Field, Situation, TextField
from guildboard.core.actions.request_log import TEXT_LIMIT
from guildboard.core.live.lookout import Lookout
from guildboard.core.spans import Line
from guildboard.core.user import settings
from guildboard.core.user.drafts import DraftKey
from guildboard.themes import theme_files
from guildboard.tui.dialogs.form import Form
from guildboard.tui.dialogs.picker import Option, Picker
from guildboard.tui.workbench.parts import Command, CommandGroup, using

_STARTER = (
    "Work on a branch of your own, with this request's id in its name. Never commit to the trunk. "
    "Run the tests, and name the branch and its commit when you complete."
)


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

    async def action_brief(self) -> None:
        root = self.root.location
        text = settings.for_root(self.session.settings.brief, root) or _STARTER
        field = TextField(name="brief", required=False, limit=TEXT_LIMIT, initial=lambda _: text)
        about = "It is added to the reason of each new request, where you can still change it."
        if (answers := await self._ask("save the brief", about, [field])) is not None:
            settings.save_brief(root, answers["brief"].strip())
            self.session.use(replace(self.session.settings, brief=settings.read_settings().brief))
            self.dialogs.flash("the brief is saved", "good")

    async def _ask(self, title: str, about: str, fields: Sequence[Field]) -> dict[str, str] | None:
        draft = self.shared.drafts.newest(DraftKey.of(self.root.location, title, []))
        lines, situation = [Line(((about, "faint"),)), Line(())], Situation(self.root.snapshot, None, None)
        answers = await self.dialogs.ask(Form(self.shared, title, lambda _: lines, fields, situation, draft))
        if answers is not None:
            self.shared.drafts.keep(draft, {})
        return answers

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
