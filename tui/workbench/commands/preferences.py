"""Changing the settings from the palette."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from guildboard.core.actions.fields import ChoiceField, Field, Situation, TextField, actors, split
from guildboard.core.actions.request_log import TEXT_LIMIT
from guildboard.core.base.doc import Line
from guildboard.core.base.text import printable
from guildboard.core.commands.recipes import RECIPES, add_recipe
from guildboard.core.git.branches import Branches
from guildboard.core.live.lookout import Lookout
from guildboard.core.user import settings
from guildboard.core.user.drafts import DraftKey
from guildboard.core.user.yaml_files import edit_yaml
from guildboard.core.work.evidence import code_repository
from guildboard.themes import theme_files
from guildboard.tui.dialogs.form import Form
from guildboard.tui.dialogs.picker import Option, Picker
from guildboard.tui.outside import edit_file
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

    def banner(self) -> Sequence[Line]:
        trouble = self.session.settings_trouble
        return [Line(((f"✗ {trouble}", "bad"),), hang=2)] if trouble else []

    async def action_settings(self) -> None:
        path = settings.settings_path()
        if not path.exists():
            edit_yaml(path, settings.Settings, lambda stored: None)
        await self.shared.before_pause()
        line = re.search(r": line (\d+)", self.session.settings_trouble)
        edit_file(self.screen.app, path, int(line[1]) if line else None)
        self.screen.tick()

    async def action_recipe(self) -> None:
        self.root.refuse_if_read_only()
        options = [Option(each.label, each, each.about) for each in RECIPES]
        if not (recipe := await self.dialogs.ask(Picker(self.span_styles, "Add a recipe", options))):
            return
        board = self.root.board
        agents = [name for name in board.snapshot.members if name not in board.steerers]
        usual = ",".join(agents if recipe.for_agents else filter(None, [board.actor]))
        fields = [
            TextField(name="command", initial=lambda _: recipe.example),
            ChoiceField(name="for", choices=actors, many=True, initial=lambda _: usual),
        ]
        if answers := await self._ask(f"save the recipe {recipe.command}", recipe.about, fields):
            name = add_recipe(recipe, self.root.location, answers["command"].strip(), split(answers["for"]))
            self.screen.tick()
            self.dialogs.flash(f"{name} now runs for rows that arrive; x runs it on one that is here", "good")

    async def action_brief(self) -> None:
        root = self.root.location
        text = settings.for_root(self.session.settings.brief, root) or _STARTER
        field = TextField(name="brief", required=False, limit=TEXT_LIMIT, initial=lambda _: text)
        about = "It is added to the reason of each new request, where you can still change it."
        if (answers := await self._ask("save the brief", about, [field])) is not None:
            settings.save_for_root("brief", root, answers["brief"].strip())
            self.screen.tick()
            self.dialogs.flash("the brief is saved", "good")

    async def action_trunk(self) -> None:
        root = self.root.location
        repository = await asyncio.to_thread(code_repository, root, self.session)
        names = (await asyncio.to_thread(Branches, repository._replace(trunk=""))).by_name
        now = self.root.board.code.trunk
        options = [Option(printable(name), name, "in use" if name == now else "") for name in sorted(names)]
        if name := await self.dialogs.ask(Picker(self.span_styles, "The trunk", options, preselected=False)):
            settings.save_for_root("trunk", root, name)
            self.screen.tick()
            self.dialogs.flash(f"work now lands on {printable(name)}", "good")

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
