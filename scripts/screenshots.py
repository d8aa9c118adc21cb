"""Regenerates screenshots/ from the demo guild: the pictures, and the recording that opens the README."""

import asyncio
import html
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

from rich.cells import cell_len
from textual.pilot import Pilot

from guildboard.core.demo.seed import OPERATOR, demo_root
from guildboard.core.session import Session
from guildboard.core.store.root import Root
from guildboard.core.times import stamp, utc_now
from guildboard.core.user.last_look import record_look
from guildboard.core.user.registry import add_root
from guildboard.core.user.settings import Rule, Settings, UserCommand
from guildboard.tui.app import GuildboardApp
from guildboard.tui.launch import Launch

FOLDER = Path(__file__).parent.parent / "screenshots"
WIDE, MIDDLE, NARROW, RECORDED = (150, 42), (120, 34), (80, 24), (130, 28)
SHOTS: dict[str, tuple[tuple[int, int], str, str, set[str]]] = {
    "triage": (WIDE, "dark", "j j j j j j", {"broken", "locked"}),
    "alert": (WIDE, "dark", "e", {"broken"}),
    "lock": (WIDE, "dark", "4 L", {"locked"}),
    "dialog": (WIDE, "dark", "j j j v c tab 'Round down, so that no depth looks safer than it is.'", set()),
    "narrow": (NARROW, "dark", "j", set()),
    "team": (MIDDLE, "dark", "8", set()),
    "thread": (MIDDLE, "dark", "j j j j j T", set()),
    "digest": (MIDDLE, "dark", "9 t t", set()),
    "light": (WIDE, "light", "5", set()),
}
SCENES = [
    ("An agent is waiting for an answer", "", "asks"),
    ("R answers it", "R 'Two days after the full moon.'", "full moon."),
    ("Finished work comes back to be checked", "enter / 'offset' enter", "Let an offset be a sum"),
    ("D shows its code", "D } }", "eval("),
    ("n notes a line", "j j j j j j j n 'This runs whatever a visitor types.'", "visitor types."),
    ("v rejects it, with the notes", "enter v r", "visitor types."),
    ("It is back in the queue", "enter g", "rejected"),
    ("N hands the fix to the same agent", "N", "Follows"),
    ("A rule starts the agent, which takes it up", "enter escape 1 / 'offset' enter", "▶ executing"),
]
"""Each is a caption, the keys, and a text that is on the screen once they have taken effect."""
_SCENE_SECONDS = 3.5
_PATIENCE_SECONDS = 20
_AGENT = '"$0" -m guildboard do request.execute "$GUILD_WAVE_ID"'


class Camera:
    def __init__(self, app: GuildboardApp, pilot: Pilot[None]) -> None:
        self._app, self._pilot = app, pilot

    async def play(self, script: str) -> None:
        """Keys separated by spaces, and free text in quotes."""
        for part in re.findall(r"'[^']*'|\S+", script):
            await self._pilot.press(*(part[1:-1] if part[0] == "'" else [part]))
            await self.until(lambda: self._app.shared.inputs.idle)

    async def until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(self.text)
            await self._pilot.pause(0.01)
        await self._pilot.pause()

    @property
    def text(self) -> str:
        return re.sub("<[^>]*>", "", self.picture("").partition("</defs>")[2]).replace("&#160;", " ")

    def picture(self, title: str) -> str:
        picture = self._app.export_screenshot(title=title, simplify=True)
        # A picture in a README cannot load web fonts anyway.
        picture = re.sub(r'url\("https://[^)]*\) format\("\w+"\)', 'local("Fira Code")', picture)
        picture = picture.replace("font-variant-east-asian: full-width;", "font-variant-ligatures: none;")
        return re.sub(r'(?<=textLength=")([\d.]+)([^>]*>)([^<]+)', _as_wide_as_its_cells, picture)


def _as_wide_as_its_cells(found: re.Match[str]) -> str:
    """Rich gives each character one cell, so a browser would squeeze Japanese into half its room."""
    length, rest, escaped = found.groups()
    text = html.unescape(escaped)
    return f"{float(length) * cell_len(text) / len(text):g}{rest}{escaped}"


@asynccontextmanager
async def filming(launch: Launch, size: tuple[int, int]) -> AsyncIterator[Camera]:
    app = GuildboardApp(launch)
    async with app.run_test(size=size) as pilot:
        camera = Camera(app, pilot)
        await camera.until(lambda: app.shared.inputs.idle and "loading" not in camera.text)
        yield camera


def spoil(root: Root, faults: set[str]) -> None:
    folder = root.config.content_root
    if "broken" in faults:
        path = sorted(folder.glob("issues/*.yaml"))[-2]
        text = path.read_text(encoding="utf-8")
        path.write_text(f"<<<<<<< HEAD\n{text}=======\n>>>>>>> origin/main\n", encoding="utf-8")
    if "locked" in faults:
        holder = {"actor": "wren", "passage": "gate", "verb": "execute", "pid": os.getpid(), "ppid": 1}
        more = {"started_at": stamp(utc_now()), "cwd": "/srv/tidetable", "guild_cli_version": "0.8.0"}
        (folder / ".guild-lock").write_text(json.dumps(holder | more), encoding="utf-8")


async def shoot(name: str, home: Path) -> str:
    size, theme, keys, faults = SHOTS[name]
    with demo_root(str(home / name / "tidetable"), utc_now()) as root:
        record_look(root, OPERATOR, utc_now() - timedelta(hours=4, minutes=30))
        spoil(root, faults)
        async with filming(Launch(root, Session(OPERATOR), theme), size) as camera:
            await camera.play(keys)
            return camera.picture("guildboard")


async def record(home: Path) -> list[str]:
    """The agent is a real process, which a real rule starts."""
    settings = Settings(
        undo_seconds=0,
        commands={"wake": UserCommand(["sh", "-c", _AGENT, sys.executable])},
        rules=[Rule(root="tide", actors=["wren"], filter="reason:start", command="wake")],
    )
    frames = []
    with demo_root(str(home / "recording" / "tidetable"), utc_now()) as root:
        add_root("tide", root)
        async with filming(Launch(root, Session(OPERATOR, settings), "dark"), RECORDED) as camera:
            for caption, keys, shown in SCENES:
                await camera.play(keys)
                await camera.until(lambda shown=shown: shown in camera.text)
                frames.append(camera.picture(caption))
    return frames


def animated(frames: list[str]) -> str:
    """One SVG that shows each frame in turn. Where nothing is animated, the first one stands."""
    box = re.findall(r'viewBox="([^"]+)"', frames[0])[0]
    turn = f"0% {{ visibility: visible }} {100 / len(frames):.3f}%, 100% {{ visibility: hidden }}"
    style = (
        f"@keyframes turn {{ {turn} }} .frame + .frame {{ visibility: hidden }} "
        f".frame {{ animation: turn {len(frames) * _SCENE_SECONDS}s step-end infinite }}"
    )
    groups = (
        f'<g class="frame" style="animation-delay: {number * _SCENE_SECONDS}s">{frame}</g>'
        for number, frame in enumerate(frames)
    )
    start = f'<svg viewBox="{box}" xmlns="http://www.w3.org/2000/svg">'
    return f"{start}<style>{style}</style>{''.join(groups)}</svg>\n"


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("NO_COLOR", None)
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CONFIG", "STATE", "CACHE")}, TZ="UTC")
        time.tzset()
        for name in SHOTS:
            (FOLDER / f"{name}.svg").write_text(asyncio.run(shoot(name, Path(home))), encoding="utf-8")
        (FOLDER / "day.svg").write_text(animated(asyncio.run(record(Path(home)))), encoding="utf-8")


if __name__ == "__main__":
    main()
