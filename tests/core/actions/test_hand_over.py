"""A guild with hooks, where `gate` does the writing."""

import json
import sys

import psutil
import pytest

from guildboard.core import kinds
from scripts.terminal import Terminal
from tests.support.guild import wait_for, write_settings
from tests.support.guild_cli import HOOKED, stand_in


@pytest.fixture
def do(guild, cli):
    guild.write("guild.config.yaml", HOOKED)
    return lambda *words, **ending: cli("do", *words, "--root", guild.path, "--actor", "ada", **ending)


def test_without_the_setting_the_refusal_names_it_and_pins_the_root(guild, do):
    guild.write("guild.config.yaml", HOOKED + f"gate: {json.dumps(stand_in('veto'))}\n")
    said = do("request.approve", guild.request(), status=1)
    assert "`gate` in your settings" in said
    assert f"cd {guild.path}" in said
    do("request.fast-track", "--action", "a", "--reason", "b", status=1)
    do("request.abort", guild.request(2, "executing"), "--reason", "b", status=1)
    assert not (guild.path / "calls.log").exists()


@pytest.mark.parametrize(
    ("behaviour", "code", "words", "state"),
    [
        ("veto", "refused", "not on a Friday", "pending"),
        ("hang", None, "was stopped", "pending"),
        ("busy", "lock_busy", "holds the lock", "pending"),
        ("nothing", None, "shows no change", "pending"),
        ("write-then-fail", None, "already written", "approved"),
    ],
)
def test_a_failing_gate_is_run_once_and_the_disk_is_believed(guild, do, behaviour, code, words, state):
    write_settings(
        json.dumps({"gate": stand_in(behaviour), "gate_seconds": 3 if behaviour == "hang" else 60})
    )
    key = guild.request()
    error = json.loads(do("request.approve", key, "--note", "--x; $(y)", "--format", "json", status=1))[
        "error"
    ]
    assert words in error["message"]
    assert code in (None, error["code"])
    assert guild.records(kinds.REQUESTS)[key].state == state
    [call] = map(json.loads, guild.text("calls.log").splitlines())
    arguments = ["approve", key, "--by=ada", "--note=--x; $(y)", "--format=json"]
    assert call == {"arguments": arguments, "input": "", "locked": False, "actor": "ada"}


def test_a_cliff_is_refused_before_a_gate_that_has_none_is_run(guild, do):
    write_settings(json.dumps({"gate": stand_in("old")}))
    assert "no --cliff" in do("request.complete", guild.request(1, "executing"), "--cliff", "next", status=1)
    assert not (guild.path / "calls.log").exists()


def test_ctrl_c_ends_the_wait_for_gates_version(guild, do):
    write_settings(json.dumps({"gate": stand_in("slow-version"), "gate_seconds": 600}))
    command = [sys.executable, "-m", "guildboard", "do", "request.approve", guild.request(), "--actor", "ada"]
    with Terminal(command, cwd=guild.path) as terminal:
        wait_for((guild.path / "asked").exists)
        [gate] = psutil.Process(terminal.process.pid).children()
        terminal.send("\x03")
        assert terminal.finish() == 130
        assert not gate.is_running()


def test_through_the_real_gate(guild, do, guild_cli):
    write_settings(json.dumps({"gate": guild_cli.program()}))
    done, aborted = guild.request(1), guild.request(2, "approved", executor="cy")
    for action in ("approve", "execute", "complete"):
        assert "ran gate" in do(f"request.{action}", done, "--note", "--odd 'text'")
    do("request.abort", aborted, "--reason", "silent")
    do("request.fast-track", "--action", "small", "--reason", "quick", "--executors", "ben")
    assert [each.state for each in guild.records(kinds.REQUESTS).values()] == [
        "completed",
        "failed",
        "completed",
    ]
