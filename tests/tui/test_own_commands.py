"""The user's own commands on keys, and the recipes of their page."""

import asyncio
import json
import sys
import threading

import pytest
from textual import events

from guildboard.core.live.dispatching import RuleMonitor
from tests.support.commands import calls, noting, with_rule
from tests.support.git import commit_code, git
from tests.support.guild import open_runs, states, write_settings
from tests.support.screen import WIDE, on_terminal, opened
from tests.support.terminal import restored, workbench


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
        assert not open_runs(guild.root.config_path)
        await screen.press("escape X enter")
        await screen.until(lambda: not open_runs(guild.root.config_path))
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
        await screen.until(lambda: len(open_runs(guild.root.config_path)[0].processes) == 2)
        await screen.press("d")
        await screen.until("ended by signal 15")
        await screen.press("escape")
    assert open_runs(guild.root.config_path) == ()


async def test_a_failure_is_a_row_that_runs_it_again(guild):
    with_command(guild, run=["sh", "-c", "test -e mended || { echo no such file; exit 2; }"])
    async with opened(guild) as screen:
        await screen.press("X")
        await screen.until("no such file")
        assert "note failed with exit 2" in screen.cursor_line
        guild.write("mended", "")
        await screen.press("s enter")
        await screen.until(lambda: not open_runs(guild.root.config_path))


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


async def test_no_rule_runs_while_reading_is_paused(guild, cli, monkeypatch):
    await asyncio.to_thread(with_rule, guild, cli)
    rounds, work = [], RuleMonitor._work
    monkeypatch.setattr(RuleMonitor, "_work", lambda monitor: rounds.append(work(monitor)))
    key = guild.request(state="approved", executor="ben")
    async with opened(guild, paused=True) as screen:
        seen = len(rounds)
        await screen.until(lambda: len(rounds) > seen + 1)
        assert (calls(guild), open_runs(guild.root.config_path)) == ([], ())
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
        assert (calls(guild), open_runs(guild.root.config_path)) == ([], ())


async def test_a_run_that_holds_others_up_is_stopped_from_its_row(guild, cli):
    run = ["sh", "-c", f"echo $GUILDBOARD_ID is stuck; while test -e {guild.path}/hold; do sleep 0.02; done"]
    with_rule(guild, cli, run=run)
    hold = guild.write("hold", "")
    try:
        async with on_terminal(guild, "boss", WIDE) as screen:
            first, second = (guild.request(number, "approved", executor="ben") for number in (1, 2))
            await screen.until(lambda: [run for run in open_runs(guild.root.config_path) if run.processes])
            await screen.later(10 * 365 * 86400)
            await screen.until("holds up other rows")
            await screen.press("g A")
            await screen.until(f"{first} is stuck")
            await screen.press("d")
            await screen.until("ended by signal")
            await screen.until(lambda: second in [run.record for run in open_runs(guild.root.config_path)])
    finally:
        hold.unlink()
