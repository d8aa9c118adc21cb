"""In a folder with no guild: start one, or try the demo."""

from dataclasses import replace
from pathlib import Path

from guildboard.core.actions.guild import start_guild
from guildboard.core.base import collector
from guildboard.core.base.text import as_name, printable
from guildboard.core.demo.seed import OPERATOR, agents_at_work, demo_root
from guildboard.core.store.root import Root
from guildboard.core.user.marks import remember_actor
from guildboard.tui.base_screen import BaseScreen
from guildboard.tui.dialogs.picker import Option, Picker, Prompt
from guildboard.tui.launch import Shared
from guildboard.tui.widgets.segment_bar import BarItem
from guildboard.tui.workbench.screen import WorkbenchScreen


class WelcomeScreen(BaseScreen):
    def __init__(self, shared: Shared, folder: Path) -> None:
        super().__init__(shared)
        self._folder = folder
        said = BarItem([(f" ▲ no guild in or above {printable(folder)}", "warn")])
        self.bar.line.show(lambda width: [said])

    async def run(self) -> None:
        collector.long_run()
        refusal = "guildboard was started with --read-only" if self.shared.launch.read_only else None
        as_a_member = "as a member who steers: agents can mail you"
        options = [
            Option("Start a guild here", "member", as_a_member, refusal=refusal),
            Option("Start one as its host", "host", "guild-cli gives a host no inbox", refusal=refusal),
            Option("Try the demo", "demo", "a made-up guild whose agents are at work"),
            Option("Quit", "quit"),
        ]
        while choice := await self.dialogs.ask(Picker(self.span_styles, "There is no guild here", options)):
            if choice == "quit":
                return
            if choice == "demo":
                with demo_root(None, self.session.clock()) as root, agents_at_work(root):
                    await self._open(root, OPERATOR, nested=True)
            elif started := await self._start(choice):
                remember_actor(*started)
                await self._open(*started, nested=False)
                return

    async def _start(self, role: str) -> tuple[Root, str] | None:
        def start(name: str) -> tuple[Root, str]:
            hosts, members = ([name], []) if role == "host" else ([], [name])
            return start_guild(self._folder, hosts, members), as_name(name)

        title = f"Your name, as the guild's {'host' if role == 'host' else 'first member'}"
        return await self.dialogs.ask(Prompt(self.span_styles, title, self.session.actor or "", start))

    async def _open(self, root: Root, actor: str, *, nested: bool) -> None:
        self.session.also_steering.append(actor)
        launch = self.shared.launch._replace(session=self.session.acting_as(actor))
        await self.visit(WorkbenchScreen(replace(self.shared, launch=launch), root, nested=nested))
