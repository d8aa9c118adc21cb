"""The palette: every binding, and whatever the other groups offer."""

from collections.abc import Sequence

from guildboard.tui.dialogs.picker import Option, Picker, matching
from guildboard.tui.workbench.parts import Command, CommandGroup, using

_LEFT_OUT = ("palette", "open", "leave", "detail_", "next_entry", "previous_entry", "act(", "move(")


class Palette(CommandGroup):
    def palette(self) -> Sequence[Option[Command]]:
        return [
            using(
                Option(binding.description, name, key=self.shared.keymap.key(name)), self.screen.run_command
            )
            for name, binding in self.shared.keymap.bindings.items()
            if self.screen.target_of(name) and not binding.action.startswith(_LEFT_OUT)
        ]

    async def action_palette(self) -> None:
        groups = self.parts.groups
        commands = [option for group in groups for option in group.palette()]

        def options(text: str) -> list[Option[Command]]:
            found = matching(commands, text)
            return [
                *(each for each in found if not each.refusal),
                *(option for group in groups for option in group.palette_for(text)),
                *(each for each in found if each.refusal),
            ]

        picker = Picker(self.span_styles, "Commands", options, "a command, or a part of an id or title")
        if command := await self.dialogs.ask(picker):
            await command()
