"""Regenerates screenshots/ with the demo's pictures, the README's recording, and the guide's pictures."""

import asyncio
import json
import os
import re
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from guildboard.core.base.times import stamp, utc_now
from guildboard.core.demo.seed import OPERATOR, demo_root
from guildboard.core.session import Session
from guildboard.core.store.root import Root
from guildboard.core.user.last_look import record_look
from guildboard.core.user.registry import add_root
from guildboard.core.user.settings import Rule, Settings, UserCommand
from guildboard.tui.launch import Launch
from scripts import guide
from scripts.camera import filming

FOLDER = Path(__file__).parent.parent / "screenshots"
WIDE, MIDDLE, NARROW, RECORDED = (150, 42), (120, 34), (80, 24), (130, 28)
SHOTS: dict[str, tuple[tuple[int, int], str, str, set[str]]] = {
    "triage": (WIDE, "dark", "j j j", {"locked"}),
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
    ("Finished work comes back to be checked", "enter / 'offset sum' enter", "Skippers add"),
    ("D shows its change", "D } }", "eval("),
    ("n remarks on a line", "j j j j j j j n 'This runs whatever a visitor types.' enter", "not sent"),
    ("v rejects it, and sends it back", "v r", "a next round for wren"),
    ("A rule starts the agent, and round 2 is tested", "enter", "✓ tests"),
    ("D now shows only what is new", "g D", "since your review"),
    ("v accepts it", "v o enter", "I merge"),
    ("I merges the commit that you read", "g I", "into: main"),
    ("It is on the trunk", "enter escape 1 / 'offset sum' enter", "✓ merged"),
]
"""Each is a caption, the keys, and a text that is on the screen once they have taken effect."""
_SCENE_SECONDS = 3.5
_AGENT = """
"$0" -m guildboard do request.execute "$GUILD_WAVE_ID"
work=$(mktemp -d)
git worktree add -q "$work" "$GUILDBOARD_BRANCH"
perl -pi -e 's/eval\\(offset\\)/sum(map(float, offset.split("+")))/' "$work/tide/heights.py"
git -C "$work" commit -qam "Add the parts up"
git worktree remove "$work"
"$0" -m guildboard do request.complete "$GUILD_WAVE_ID" --note "No more eval, on $GUILDBOARD_BRANCH."
"""
_TESTS = "from tests.test_heights import *; test_an_offset_is_added()"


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
        commands={
            "wake": UserCommand(["sh", "-ec", _AGENT, sys.executable]),
            "tests": UserCommand([sys.executable, "-c", _TESTS], checkout=True),
        },
        rules=[
            Rule(root="tide", actors=["wren"], filter="reason:start", command="wake"),
            Rule(root="tide", actors=[OPERATOR], filter="reason:check", command="tests"),
        ],
    )
    frames = []
    with demo_root(str(home / "recording" / "tidetable"), utc_now()) as root:
        add_root("tide", root)
        async with filming(Launch(root, Session(OPERATOR, settings), "dark"), RECORDED) as camera:
            for caption, keys, shown in SCENES:
                await camera.play(keys)
                await camera.shows(shown)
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
        for name, picture in asyncio.run(guide.play(Path(home))).items():
            (FOLDER / f"{name}.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
