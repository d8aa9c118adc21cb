"""Plays docs/guide.md as it is printed: its shell blocks, its keys, and its pictures."""

import asyncio
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from guildboard.core.base.times import utc_now
from guildboard.core.session import Session
from guildboard.core.store.root import find_root
from guildboard.core.user.settings import read_settings
from guildboard.tui.launch import Launch
from scripts.camera import filming

GUIDE = Path(__file__).parent.parent / "docs" / "guide.md"
_STEP = re.compile(
    r"(?m)^```sh\n(?P<shell>(?s:.*?))```|^\| (?P<keys>`.*?) \| `(?P<seen>.*?)`"
    r"|screenshots/(?P<picture>.*)\.svg"
)
_FIRST_ID = "the first task's id"
_STAND_IN = """case $1 in
    register) guildboard do member.register --actor mika "${@:2}";;
    message) guildboard do inbox.send "${@:2}";;
    show) guildboard "$@";;
    *) guildboard do "request.$1" "${@:2}";;
esac"""


async def play(folder: Path, gate: Sequence[str] = (), size: tuple[int, int] = (100, 28)) -> dict[str, str]:
    """Returns the pictures. With no `gate`, guildboard's own commands stand in for it."""
    who = {
        f"GIT_{role}_{key}": "mika@example.invalid"
        for role in ("AUTHOR", "COMMITTER")
        for key in ("NAME", "EMAIL")
    }
    pictures, camera = {}, None
    async with AsyncExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        shell = stack.enter_context(
            subprocess.Popen(["bash", "-e"], cwd=folder, env=os.environ | who, text=True, **pipes)
        )

        def run(lines: str) -> None:
            print(f"{{ {lines}\n}} </dev/null >/dev/null\necho done", file=shell.stdin, flush=True)
            if not shell.stdout.readline():
                raise RuntimeError(f"this failed:\n{lines}")

        run(f'guildboard() {{ {shlex.quote(sys.executable)} -m guildboard "$@"; }}')
        run("gate() { " + (f'{shlex.join(gate)} "$@"' if gate else _STAND_IN) + "\n}")
        for step in _STEP.finditer(GUIDE.read_text(encoding="utf-8")):
            if step["shell"]:
                await asyncio.to_thread(run, step["shell"])
                continue
            if camera is None:
                run("git config user.name mika; git config user.email mika@example.invalid")
                launch = Launch(find_root(folder / "tide"), Session("mika", read_settings()), "dark")
                camera = await stack.enter_async_context(filming(launch, size))
            if step["picture"]:
                pictures[step["picture"]] = camera.picture("guildboard")
                continue
            keys = step["keys"].replace(_FIRST_ID, f'"{utc_now():%m-%d}-0001"')
            await camera.play(keys.replace("`", "").replace('"', "'"))
            await camera.shows(step["seen"])
    return pictures
