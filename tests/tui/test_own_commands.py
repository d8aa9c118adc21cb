"""The user's own commands on keys, and the recipes of their page."""

import asyncio
import json
import os
import re
import shlex
import subprocess
import sys
import threading

import pytest
from textual import events

from guildboard.core.live.dispatching import RuleMonitor
from guildboard.core.user.runs import read_runs
from tests.support import CHECKOUT
from tests.support.commands import TITLE, calls, noting, with_rule
from tests.support.git import commit_code, git
from tests.support.guild import states, wait_for, write_settings
from tests.support.screen import on_terminal, opened
from tests.support.terminal import restored, workbench

RECIPES = re.findall(
    r"(?s)```\w+\n(.*?)```", (CHECKOUT / "docs/your-commands.md").read_text(encoding="utf-8")
)


def with_command(guild, run=None, **more):
    write_settings(json.dumps({"commands": {"note": {"run": run or noting(guild), "key": "X", **more}}}))


async def test_it_is_in_the_menu_the_palette_and_help_and_gets_the_linked_code(guild):
    with_command(guild, kinds=["request"])
    commit_code(guild.path, "Start", {"a": "1"})
    git(guild.path, "switch", "-c", "ben/fix")
    commit = commit_code(guild.path, "Fix", {"a": "2"})
    guild.request(target="ben/fix")
    guild.issue()
    async with opened(guild) as screen:
        await screen.paste("X")
        for keys in ("x n o t e", "ctrl+p n o t e : space /", "? G"):
            await screen.press(keys)
            assert sys.executable[:12] in screen.text
            await screen.press("escape")
        await screen.press("j X")
        assert "it is for a request" in screen.text
        await screen.press("enter k X")
        await screen.until(lambda: calls(guild))
    [call] = calls(guild)
    assert [call[f"GUILDBOARD_{name}"] for name in ("COMMIT", "BRANCH", "REASON")] == [
        commit,
        "ben/fix",
        "decide",
    ]


@pytest.mark.parametrize(("confirm", "marks"), [(True, ""), (False, "space space")])
async def test_marks_and_confirm_show_the_command_first(guild, confirm, marks):
    with_command(guild, confirm=confirm)
    keys = [guild.request(number) for number in (1, 2, 3)]
    async with opened(guild) as screen:
        await screen.press(f"{marks} X")
        assert "runs:" in screen.text
        assert not read_runs(guild.root.config_path)
        await screen.press("escape X enter")
        await screen.until(lambda: not read_runs(guild.root.config_path))
    assert sorted(call["GUILDBOARD_ID"] for call in calls(guild)) == keys[: 1 if confirm else 2]


async def test_nothing_runs_when_read_only(guild, cli):
    with_rule(guild, cli)
    guild.request(state="approved", executor="ben")
    async with opened(guild, read_only=True) as screen:
        await screen.command("wake:")
        assert "cannot run wake" in screen.text
        assert "rules" not in [thread.name for thread in threading.enumerate()]
    assert "due" in cli("dispatch", "--dry-run")


async def test_a_window_follows_the_output_and_stops_the_command(guild):
    with_command(guild, output="window")
    guild.write("../hold", "")
    async with opened(guild) as screen:
        await screen.press("X")
        await screen.until("│ at work ")
        await screen.until(lambda: len(read_runs(guild.root.config_path)[0].processes) == 2)
        await screen.press("d")
        await screen.until("ended by signal 15")
        await screen.press("escape")
    assert read_runs(guild.root.config_path) == ()


async def test_a_failure_is_a_row_that_runs_it_again(guild):
    with_command(guild, run=["sh", "-c", "test -e mended || { echo no such file; exit 2; }"])
    async with opened(guild) as screen:
        await screen.press("X")
        await screen.until("no such file")
        assert "note failed with exit 2" in screen.cursor_line
        guild.write("mended", "")
        await screen.press("s enter")
        await screen.until(lambda: not read_runs(guild.root.config_path))


def test_the_terminal_comes_back_whole_after_ctrl_c(guild):
    script = "import signal; signal.signal(2, signal.SIG_DFL); input('in the command')"
    with_command(guild, run=[sys.executable, "-c", script], output="terminal")
    guild.request()
    with workbench(guild) as terminal:
        terminal.send("X")
        terminal.until(lambda: b"in the command" in terminal.output and restored(terminal))
        terminal.send("\x03")
        terminal.expect("note ended with -2")
        terminal.send("a\rq")
        assert terminal.finish() == 0
        assert restored(terminal)
    assert states(guild) == ["approved"]


@pytest.fixture
def programs(guild, cli, private_machine, monkeypatch):
    """Stand-ins for all that the recipes run."""
    (private_machine / "bin").mkdir()
    for name in ("start-agent", "apprise", "lazygit"):
        path = private_machine / "bin" / name
        path.write_text(f'#!/bin/sh\nexec {shlex.join(noting(guild))} "$@"\n')
        path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{private_machine / 'bin'}{os.pathsep}{os.environ['PATH']}")
    cli("roots", "add", "tide", guild.path)


def test_the_recipes_that_start_an_agent_and_keep_dispatch_running(guild, cli, programs):
    write_settings(RECIPES[0])
    cli("dispatch", "--once")
    [_, *arguments] = re.search("ExecStart=(.*)", RECIPES[4])[1].split()
    with subprocess.Popen([sys.executable, "-m", "guildboard", *arguments]) as service:
        key = guild.request(state="approved", executor="wren")
        wait_for(lambda: calls(guild))
        service.terminate()
    assert [(call["GUILD_ACTOR"], call["GUILD_WAVE_ID"]) for call in calls(guild)] == [("wren", key)]


def test_the_recipe_for_a_phone(guild, cli, programs):
    write_settings(RECIPES[1])
    guild.request(action=TITLE)
    cli("dispatch", "--once", "--existing")
    [call] = calls(guild)
    assert call["arguments"] == ["-t", "decide", f"--body={call['GUILDBOARD_TITLE']}"]
    assert not (guild.path / "owned").exists()


def test_the_recipe_for_lazygit(guild, programs):
    write_settings(RECIPES[2])
    guild.request(reason=commit_code(guild.path, "Start", {"a": "1"}))
    with workbench(guild) as terminal:
        terminal.send("X")
        terminal.shows("✓ lazygit ended")
    assert [call["arguments"][0] for call in calls(guild)] == ["-p"]
    assert len(git(guild.path, "worktree", "list").splitlines()) == 1


async def test_the_recipe_that_commits_the_records(guild):
    write_settings(RECIPES[3])
    commit_code(guild.path, "Start", {"a": "1"})
    for key in ("user.name", "user.email"):
        git(guild.path, "config", key, "test")
    key = guild.request()
    async with opened(guild) as screen:
        await screen.press("X")
        await screen.until("it succeeded")
    assert git(guild.path, "show", "--name-only", "--format=") == f"requests/pending/{key}.yaml"


def test_an_approval_wakes_a_real_agent_whose_work_comes_back_with_its_diff(guild, cli, guild_cli):
    gate = shlex.join(guild_cli.program())
    script = f"""
        {gate} execute "$GUILD_WAVE_ID"
        echo 'x = eval(text)' > app.py
        git -c user.name=ben -c user.email=ben@example.invalid commit -qam Sums
        {gate} complete "$GUILD_WAVE_ID" --note "commit $(git rev-parse --short HEAD)"
    """
    commit_code(guild.path, "Start", {"app.py": "x = int(text)\n"})
    with_rule(guild, cli, run=["sh", "-ec", script])
    guild.write("guild.config.yaml", "host_names: [ada]\n")
    guild.request(executor="ben")
    with workbench(guild) as terminal:
        terminal.send("a\r")
        terminal.shows("check")
        terminal.send("gD")
        terminal.shows("x = eval(text)")


async def test_no_rule_runs_while_reading_is_paused(guild, cli, monkeypatch):
    await asyncio.to_thread(with_rule, guild, cli)
    rounds, work = [], RuleMonitor._work
    monkeypatch.setattr(RuleMonitor, "_work", lambda monitor: rounds.append(work(monitor)))
    key = guild.request(state="approved", executor="ben")
    async with opened(guild, paused=True) as screen:
        seen = len(rounds)
        await screen.until(lambda: len(rounds) > seen + 1)
        assert (calls(guild), read_runs(guild.root.config_path)) == ([], ())
        await screen.press("p")
        await screen.until(lambda: calls(guild))
    assert [call["GUILDBOARD_ID"] for call in calls(guild)] == [key]


async def test_a_command_on_a_version_that_was_not_shown_asks_first(guild):
    with_command(guild)
    guild.request()
    async with on_terminal(guild) as screen:
        typed_early = events.Key("X", "X")
        guild.request(action="something else")
        await screen.until("something else")
        screen.app.post_message(typed_early)
        await screen.settled()
        assert "runs:" in screen.text
        assert (calls(guild), read_runs(guild.root.config_path)) == ([], ())
