"""Changing the settings from the palette."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from guildboard.core.actions.fields import ChoiceField, Field, TextField, actors, split
from guildboard.core.actions.request_log import TEXT_LIMIT
from guildboard.core.base.doc import Doc, Line
from guildboard.core.base.errors import StoppedError
from guildboard.core.base.text import printable, without_colours
from guildboard.core.commands.recipes import AGENTS, RECIPES, Proof, Proposed, add_recipe, command_of, propose
from guildboard.core.commands.supervisor import end_of
from guildboard.core.git.branches import Branches
from guildboard.core.live.lookout import Lookout
from guildboard.core.user import settings
from guildboard.core.user.files import edit_yaml
from guildboard.core.work.evidence import code_repository
from guildboard.themes import theme_files
from guildboard.tui.dialogs.dialog import TextDialog
from guildboard.tui.dialogs.form import Form
from guildboard.tui.dialogs.picker import Option, Picker
from guildboard.tui.outside import edit_file
from guildboard.tui.workbench.parts import Command, CommandGroup, using

_WITHOUT_A_WORKTREE = (
    'Runs when an agent has work. "$GUILD_ACTOR" is its name, and "$GUILD_WAVE_ID" the request.'
)
_PROOF_STEPS = "1 of 2: it must pass on the trunk", "2 of 2: it must fail with the source files spoiled"
_SHOWN_BYTES, _SHOWN_LINES = 8000, 8


class Preferences(CommandGroup):
    def palette(self) -> Sequence[Option[Command]]:
        themes = (replace(each, label=f"theme: {each.label}") for each in self._themes())
        board = self.root.board
        steers = Option("Stop steering" if board.steers else "Steer: see a host's queue", not board.steers)
        steers = replace(steers, refusal=None if board.role == "member" else "it is for a member")
        return [using(steers, self._steer), *(using(each, self._use_theme) for each in themes)]

    async def action_theme(self) -> None:
        if name := await self.pick("Theme", self._themes()):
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
        if not (recipe := await self.pick("Add a recipe", options)):
            return
        board = self.root.board
        agents = [name for name in board.snapshot.members if name not in board.steerers]
        usual = ",".join(agents if recipe.for_agents else filter(None, [board.actor]))
        proposed, branches, name = Proposed(recipe.example), None, recipe.command
        is_a_check = "checkout" in recipe.options
        if recipe.for_agents and not board.code.has_repository:
            recipe = recipe._replace(options={"cwd": "root"}, about=_WITHOUT_A_WORKTREE)
        elif recipe.options:
            branches = await asyncio.to_thread(self.root.branches)
            proposed = await asyncio.to_thread(propose, branches)
        if "worktree" in recipe.options:
            programs = [Option(name, [line]) for name, line in AGENTS.items()]
            if not (chosen := await self.pick("Which agent?", programs)):
                return
            proposed = proposed._replace(command=chosen[0])
        fields = [
            TextField("command", initial=lambda _: proposed.command),
            TextField("setup?", initial=lambda _: proposed.setup, hint="what to run first"),
            ChoiceField("for", choices=actors, many=True, initial=lambda _: usual),
        ]
        title = f"{'try and save' if is_a_check else 'save'} the recipe {recipe.command}"
        form = self._form(title, recipe.about, fields if branches else fields[::2])
        form.shortcut = "save it untried" if is_a_check else ""
        async with self.dialogs.showing(form):
            while answers := await self.dialogs.answer(form):
                command = command_of(recipe, answers["command"].strip(), answers.get("setup", "").strip())
                is_tried = is_a_check and branches and branches.trunk_tip and not form.took_shortcut
                proof = Proof(self.session, board, branches, name, command) if branches and is_tried else None
                if not (proof and (flaw := await self._flaw_of(proof))):
                    break
                form.say(flaw)
                await self.dialogs.surprise()
            else:
                return
        form.forget_draft()
        name = add_recipe(recipe, self.root.location, command, split(answers["for"]))
        if proof:
            proof.keep_as(name)
        self.screen.tick()
        proved = "; it passes on the trunk, and fails on spoiled code" if proof else ""
        self.dialogs.flash(f"{name} now runs{proved or ' for rows that arrive'}", "good")

    async def _flaw_of(self, proof: Proof) -> str:
        """Run the proof with its output in view. Returns what is wrong, with the end of that output."""

        def output(size: int) -> str:
            return without_colours(end_of(proof.runs[-1].log, size)).strip() if proof.runs else ""

        def lines() -> list[Line]:
            doc = Doc()
            doc.prose(output(_SHOWN_BYTES))
            doc.prose(f"» {_PROOF_STEPS[len(proof.runs) > 1]}", "accent")
            return doc.lines

        dialog = TextDialog(self.shared, "Trying it", lines, follows=True)
        try:
            flaw = await self.dialogs.during(dialog, proof.carry_out)
        except StoppedError:
            return "It was stopped, and nothing is saved."
        return flaw and "\n".join([f"✗ {flaw}", *output(_SHOWN_BYTES).split("\n")[-_SHOWN_LINES:]])

    async def action_brief(self) -> None:
        root, has_repository = self.root.location, self.root.board.code.has_repository
        text = settings.standing_brief(self.session.settings, root, has_repository=has_repository)
        field = TextField("brief?", limit=TEXT_LIMIT, initial=lambda _: text)
        about = "It is added to the reason of each new request, where you can still change it."
        form = self._form("save the brief", about, [field])
        if (answers := await self.dialogs.ask(form)) is not None:
            form.forget_draft()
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

    def _form(self, title: str, about: str, fields: Sequence[Field]) -> Form:
        return self.form(title, lambda: [Line(((about, "faint"),)), Line(())], fields)

    async def _steer(self, steers: bool) -> None:
        names = settings.save_steering(self.root.board.actor or "", steers=steers)
        self.session.also_steering.clear()
        self.session.use(replace(self.session.settings, steers=names))
        await self.caught_up(self.root.monitor.tell(Lookout.reload))

    def _themes(self) -> list[Option[str]]:
        current = self.span_styles.name
        return [Option(name, name, "in use" if name == current else "") for name in theme_files()]

    def _use_theme(self, name: str) -> None:
        self.shared.set_theme(name)
        settings.save_settings(theme=name)
