"""Plays docs/guide.md as it is printed: its shell blocks, its keys, and its pictures."""

import asyncio
import os
import re
import shlex
import subprocess
import sys
from contextlib import AsyncExitStack
from pathlib import Path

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


async def play(folder: Path, size: tuple[int, int] = (100, 28)) -> dict[str, str]:
    """Returns the pictures."""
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
        for step in _STEP.finditer(GUIDE.read_text(encoding="utf-8").partition("\n## ")[2]):
            if step["shell"]:
                await asyncio.to_thread(run, step["shell"])
                continue
            if camera is None:
                run("git config user.name mika; git config user.email mika@example.invalid")
                launch = Launch(
                    find_root(folder / "tide"), Session("mika", read_settings()), "dark", reading_seconds=0
                )
                camera = await stack.enter_async_context(filming(launch, size))
            if step["picture"]:
                pictures[step["picture"]] = camera.picture("guildboard")
                continue
            await camera.play(step["keys"].replace("`", "").replace('"', "'"))
            await camera.shows(step["seen"])
    return pictures
