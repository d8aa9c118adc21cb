"""The real guild-cli, as an agent would run it."""

import os
import subprocess
import sys
from pathlib import Path


class GuildCli:
    def __init__(self, folder):
        self._folder = folder

    def program(self, name="gate"):
        return ["node", str(self._folder / "bin" / f"{name}.mjs")]

    def __call__(self, guild, name, *arguments, actor="ben"):
        environment = {**os.environ, "GUILD_ACTOR": actor}
        command = [*self.program(name), *arguments]
        done = subprocess.run(
            command, cwd=guild.path, env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr


HOOKED = "host_names: [boss]\nplugins:\n  trusted: true\n  hooks: [hooks/friday.mjs]\n"


def stand_in(behaviour):
    return [sys.executable, str(Path(__file__).with_name("stand_in_gate.py")), behaviour]
