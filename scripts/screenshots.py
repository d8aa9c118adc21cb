"""Regenerates screenshots/ with the demo's pictures, the README's recording, and the guide's pictures."""

import asyncio
import json
import os
import re
import subprocess
import tempfile
import time
from datetime import timedelta
from functools import partial
from pathlib import Path

from guildboard.core.base.times import stamp, utc_now
from guildboard.core.demo.seed import OPERATOR, commit_files, demo_root, git, take_earlier
from guildboard.core.session import Session
from guildboard.core.store.root import Root
from guildboard.core.user.marks import record_look
from guildboard.core.user.registry import add_root
from guildboard.core.user.settings import Rule, Settings, UserCommand
from guildboard.tui.launch import Launch
from scripts import guide
from scripts.camera import filming

FOLDER = Path(__file__).parent.parent / "screenshots"
WIDE, MIDDLE, SMALL, NARROW, RECORDED = (150, 42), (120, 34), (100, 28), (80, 24), (130, 34)
SHOTS: dict[str, tuple[tuple[int, int], str, str, set[str]]] = {
    "triage": (WIDE, "dark", "j j j", {"locked"}),
    "alert": (MIDDLE, "dark", "e", {"broken"}),
    "lock": (MIDDLE, "dark", "4 L", {"locked"}),
    "narrow": (NARROW, "dark", "g", set()),
    "team": (MIDDLE, "dark", "8", set()),
    "thread": (MIDDLE, "dark", "3 G T", set()),
    "digest": (MIDDLE, "dark", "9 t t", set()),
    "light": (MIDDLE, "light", "5", set()),
    "diff": (
        SMALL,
        "dark",
        "/ 'offset sum' enter D } } j j j j j j j n 'This runs whatever is typed.' enter",
        set(),
    ),
    "recipe": (SMALL, "dark", "ctrl+p 'add a recipe' enter enter", {"python"}),
    "changes": (SMALL, "dark", "C", {"rewritten"}),
}
SCENES = [
    ("Five panes, and a bar that says how old and how complete they are", "g", "asks"),
    ("An agent asks, and R answers", "R 'Two days after the full moon.'", "full moon."),
    ("Finished work comes back to be checked", "enter / 'offset sum' enter", "Skippers add"),
    ("D shows its change", "D } }", "eval("),
    ("n remarks on a line", "j j j j j j j n 'This runs whatever a visitor types.' enter", "not sent"),
    ("v rejects it, and sends it back", "v r", "a next round for wren"),
    ("A rule starts the agent, and round 2 is tested", "enter", "round 2: Follows"),
    ("Two other changes are accepted, and each passes", "escape / 'feet' enter", "Show feet"),
    ("I merges both, each once it has passed as it lands", "g space space I", "into: main"),
    ("Together they fail, so the second is stopped", "enter", "cannot import name"),
    ("U shows what a push would send", "U", "to origin"),
    ("The trunk is green, and pushed", "enter", "level with origin"),
]
"""Each is a caption, the keys, and a text that is on the screen once they have taken effect."""
_LANDING = 9
"""The scene that is also a picture of its own."""
_SCENE_SECONDS = 4
_AGENT = """
guildboard do request.execute "$GUILD_WAVE_ID"
perl -pi -e 's/eval\\(offset\\)/sum(map(float, offset.split("+")))/' tide/heights.py
git commit -qam "Add the parts up"
guildboard do request.complete "$GUILD_WAVE_ID" --note "No more eval."
"""
_TESTS = "for each in tide/*.py tests/*.py; do python3 $each || exit; done"


def add_a_pair_and_an_origin(root: Root) -> None:
    """One change renames a function, and the other calls it by its old name."""
    folder, take = root.config.content_root, partial(take_earlier, root, utc_now())
    renamed = (folder / "tide/heights.py").read_text(encoding="utf-8").replace("in_feet", "to_feet")
    pair = [
        ("juno", "Rename in_feet to to_feet", {"tide/heights.py": renamed}),
        ("wren", "Show feet on the page", {"tide/page.py": "from tide.heights import in_feet\n"}),
    ]
    for minutes, (name, action, files) in enumerate(pair):
        key = take(
            "request.create", OPERATOR, 12, action=action, reason="Asked for.", executors=name, approve="yes"
        )
        git(folder, "switch", "--quiet", "--create", f"{name}/{key}")
        head = commit_files(folder, name, action, files, utc_now() - timedelta(minutes=11))
        git(folder, "switch", "--quiet", "main")
        for verb in ("execute", "complete"):
            take(f"request.{verb}", name, 11, key)
        take(
            "request.review",
            OPERATOR,
            9 - minutes,
            key,
            lense="devil",
            verdict="ok",
            comment=f"(at commit {head})",
        )
    subprocess.run(["git", "clone", "-q", "--bare", "--single-branch", folder, f"{folder}.git"], check=True)
    git(folder, "remote", "add", "origin", f"{folder}.git")
    git(folder, "fetch", "--quiet")


def spoil(root: Root, faults: set[str]) -> None:
    folder = root.config.content_root
    if "broken" in faults:
        path = sorted(folder.glob("issues/*.yaml"))[-2]
        text = path.read_text(encoding="utf-8")
        path.write_text(f"<<<<<<< HEAD\n{text}=======\n>>>>>>> origin/main\n", encoding="utf-8")
    if "rewritten" in faults:
        path = min(folder.glob("requests/completed/*.yaml"))
        path.write_text(path.read_text(encoding="utf-8").replace("by: mika", "by: wren", 1), encoding="utf-8")
    if "python" in faults:
        commit_files(folder, OPERATOR, "Use uv", {"uv.lock": "", "pyproject.toml": "# pytest\n"}, utc_now())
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
            "wake": UserCommand(["sh", "-ec", _AGENT], worktree=True),
            "tests": UserCommand(["sh", "-c", _TESTS], checkout=True),
        },
        rules=[
            Rule(root="tide", actors=["wren"], filter="reason:start", command="wake"),
            Rule(root="tide", actors=[OPERATOR], filter="reason:check,merge", command="tests"),
        ],
    )
    frames = []
    with demo_root(str(home / "recording" / "tidetable"), utc_now()) as root:
        add_root("tide", root)
        add_a_pair_and_an_origin(root)
        launch = Launch(root, Session(OPERATOR, settings), "dark", reading_seconds=0)
        async with filming(launch, RECORDED) as camera:
            await camera.shows("main ✓ tests")
            for caption, keys, shown in SCENES:
                await camera.play(keys)
                await camera.shows(shown)
                await camera.until(lambda: "» tests" not in camera.text and "tests older" not in camera.text)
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
        os.environ.update(
            {f"XDG_{kind}_HOME": home for kind in ("CONFIG", "STATE", "CACHE", "DATA")}, TZ="UTC"
        )
        time.tzset()
        for name in SHOTS:
            (FOLDER / f"{name}.svg").write_text(asyncio.run(shoot(name, Path(home))), encoding="utf-8")
        frames = asyncio.run(record(Path(home)))
        (FOLDER / "day.svg").write_text(animated(frames), encoding="utf-8")
        (FOLDER / "landing.svg").write_text(frames[_LANDING], encoding="utf-8")
        for name, picture in asyncio.run(guide.play(Path(home))).items():
            (FOLDER / f"{name}.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
