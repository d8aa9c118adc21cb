"""Regenerates screenshots/ from the demo guild."""

import asyncio
import json
import os
import re
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from guildboard.core.demo.session import OPERATOR, seed
from guildboard.core.session import Session
from guildboard.core.times import stamp, utc_now
from guildboard.core.user.last_look import record_look
from guildboard.tui.app import GuildboardApp
from guildboard.tui.launch import Launch

FOLDER = Path(__file__).parent.parent / "screenshots"
WIDE, MIDDLE, NARROW = (150, 42), (120, 34), (80, 24)
SHOTS: dict[str, tuple[tuple[int, int], str, list[str], set[str]]] = {
    "triage": (WIDE, "dark", ["j"], {"broken", "locked"}),
    "alert": (WIDE, "dark", ["e"], {"broken"}),
    "lock": (WIDE, "dark", ["4", "L"], {"locked"}),
    "dialog": (
        WIDE,
        "dark",
        ["j", "j", "v", "c", "tab", *"Round down, so that no depth looks safer than it is."],
        set(),
    ),
    "narrow": (NARROW, "dark", ["j"], set()),
    "team": (MIDDLE, "dark", ["8"], set()),
    "thread": (MIDDLE, "dark", [*"jjjjT"], set()),
    "digest": (MIDDLE, "dark", ["9", "t", "t"], set()),
    "light": (WIDE, "light", ["5"], set()),
}


async def shoot(
    name: str, size: tuple[int, int], theme: str, keys: list[str], faults: set[str], home: Path
) -> None:
    now = utc_now()
    root = seed(home / name / "tidetable", now)
    folder = root.config.content_root
    record_look(root, OPERATOR, now - timedelta(hours=4, minutes=30))
    if "broken" in faults:
        path = sorted(folder.glob("issues/*.yaml"))[-1]
        text = path.read_text(encoding="utf-8")
        path.write_text(f"<<<<<<< HEAD\n{text}=======\n>>>>>>> origin/main\n", encoding="utf-8")
    if "locked" in faults:
        holder = {"actor": "wren", "passage": "gate", "verb": "execute", "pid": os.getpid(), "ppid": 1}
        more = {"started_at": stamp(now), "cwd": "/srv/tidetable", "guild_cli_version": "0.8.0"}
        (folder / ".guild-lock").write_text(json.dumps(holder | more), encoding="utf-8")
    moments = [now]
    app = GuildboardApp(Launch(root, Session(OPERATOR, clock=lambda: moments[-1]), theme))
    async with app.run_test(size=size) as pilot:
        while not app.shared.inputs.idle or app.screen.parts.root.board.snapshot.loading:
            await pilot.pause(0.01)
        moments.append(now + timedelta(seconds=4))
        app.screen.tick()
        await pilot.press(*keys)
        while not app.shared.inputs.idle:
            await pilot.pause(0.01)
        await pilot.pause()
        picture = app.export_screenshot(title="guildboard")
    # A picture in a README cannot load web fonts anyway.
    picture = re.sub(r'url\("https://[^)]*\) format\("\w+"\)', 'local("Fira Code")', picture)
    (FOLDER / f"{name}.svg").write_text(picture, encoding="utf-8")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("NO_COLOR", None)
        os.environ.update({f"XDG_{kind}_HOME": home for kind in ("CONFIG", "STATE", "CACHE")}, TZ="UTC")
        time.tzset()
        for name, shot in SHOTS.items():
            asyncio.run(shoot(name, *shot, Path(home)))


if __name__ == "__main__":
    main()
