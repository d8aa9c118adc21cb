"""From an empty folder and a bare origin to ten pushed tasks, with the workbench's keys alone."""

import shlex
import sys

import pytest

from guildboard.core.base.folders import FOLDERS
from guildboard.core.session import Session
from guildboard.core.user.settings import Settings
from guildboard.tui.app import GuildboardApp
from guildboard.tui.launch import Launch
from tests.cli.test_agents import AGENT
from tests.support import CHECKOUT
from tests.support.emulator import EmulatedDriver
from tests.support.git import commit_code, git, needs_trial_merges
from tests.support.landing import NEEDS_ARE_MET
from tests.support.screen import WIDE, Display
from tests.tui.test_working_day import RunningClock

TASKS = [
    ("drop old.txt", "a"),
    ("write needs-1 old.txt", "b"),
    ("ask colour.txt", "a"),
    ("write slow.txt slow", "b"),
    *((f"write part-{number}.txt x", "abc"[number % 3]) for number in range(6)),
]
"""The first two break each other. Each has the first letter of its agent; cy works in a clone."""


@pytest.mark.slow
@needs_trial_merges
async def test_ten_tasks(tmp_path, cli):
    top, bare = tmp_path / "tide", tmp_path / "origin.git"
    git(tmp_path, "init", "--bare", bare)
    commit_code(top, "Start", {"tide.py": "x = 1\n", "old.txt": "x\n"})
    for arguments in (
        ("remote", "add", "origin", bare),
        ("config", "user.name", "mika"),
        ("config", "user.email", "m@example.invalid"),
    ):
        git(top, *arguments)
    app = GuildboardApp(Launch(top, Session(None, Settings(), RunningClock()), reading_seconds=0))
    app.driver_class = EmulatedDriver
    async with app.run_test(size=WIDE, headless=False) as pilot:
        screen = Display(pilot)

        async def play(script, seen=""):
            """A word in quotes is free text, which is not counted. Each wait for an undo is skipped."""
            for part in shlex.split(script, posix=False):
                await (screen.type(part[1:-1]) if part[0] == "'" else screen.press(part))
            await screen.later(5)
            await screen.until(seen, 60)

        def labels():
            return [row.label for row in screen.bench.parts.root.board.rows("needs-me")]

        async def until_queue(*wanted):
            await screen.until(
                lambda: labels() == [*wanted] and labels() == [row.label for row in screen.state.rows], 90
            )

        async def accept(number):
            for left in range(number, 0, -1):
                await screen.until(lambda left=left: labels().count("check") == left)
                await play("g D v o enter")

        await screen.until("Start a guild here")
        await play("enter 'mika' enter", "as mika (steers)")
        for name in ("ada", "bo", "cy"):
            await play(f"+ 'new member' enter '{name}' enter", f"{name}")
        await play("U enter", "level with origin")
        await play("ctrl+p 'add a recipe' enter enter ctrl+u")
        await screen.type(f"{sys.executable} tide.py && {NEEDS_ARE_MET}")
        await play("enter", "fails on spoiled code")
        await play("ctrl+p 'add a recipe' enter down enter down down enter")
        await screen.type(shlex.join([*AGENT, str(bare), "cy"]))
        await play("enter", "wake now runs")
        await screen.until(lambda: list(FOLDERS.state.glob("rules/command-wake.json")))
        for action, agent in TASKS:
            await play(f"+ enter '{action}' tab tab {agent} space enter", "created and approved")
        await until_queue("asks", *["check"] * 9)
        await play("g R 'blue' enter")
        await until_queue(*["check"] * 10)
        await play("ctrl+f", "fetched")
        await screen.until(lambda: "no change was found" not in screen.text)
        await accept(10)
        await until_queue(*["merge"] * 10)
        await play("g" + " space" * 10 + " I enter")
        await until_queue("merge")
        await screen.until("not merged: tests failed")
        await play("g N enter")
        await until_queue("check")
        await accept(1)
        await play("g I enter")
        await until_queue()
        await play("1 / 'slow.txt' enter x 'revert' enter 'fast' enter 0")
        await until_queue("check")
        await accept(1)
        await play("g I enter")
        await until_queue()
        await play("U enter", "level with origin")
    assert not app.shared.faults
    files = git(bare, "ls-tree", "--name-only", "main").split()
    assert files == ["colour.txt", "needs-1", *(f"part-{n}.txt" for n in range(6)), "slow.txt", "tide.py"]
    assert git(bare, "show", "main:colour.txt").endswith("blue")
    assert git(bare, "show", "main:slow.txt") == "slow fast"
    assert sum(each.startswith("Revert ") for each in git(bare, "log", "--format=%s").split("\n")) == 1
    assert f"in {screen.keys} keys" in (CHECKOUT / "docs/performance.md").read_text(encoding="utf-8")
