"""The real process on a pseudo-terminal."""

import os
import signal
import sys
import termios

import psutil
import pytest

from guildboard.core.user.settings import settings_path
from scripts.terminal import Terminal
from tests.support.guild import message, wait_for

# The write waits at its rename, holding the lock, until the test has had its say.
HELD_AT_RENAME = """
import os, sys, time
gate = sys.argv.pop(1)
def hold(event, given):
    if event == "os.rename" and "issues" in str(given[1]):
        open(gate, "w").close()
        while os.path.exists(gate):
            time.sleep(0.01)
sys.addaudithook(hold)
from guildboard.cli.main import main
main()
"""


def workbench(guild, *, start=("-m", "guildboard"), **options):
    return Terminal([sys.executable, *start, "--root", guild.path, "--actor", "ada"], **options)


def restored(terminal):
    return b"\x1b[?1049l" in terminal.output and termios.tcgetattr(terminal.slave) == terminal.settings


@pytest.mark.parametrize("how", ["ctrl+c", "SIGINT", "SIGTERM", "SIGHUP", "closed"])
def test_an_exit_during_a_write_finishes_it_and_leaves_nothing_behind(guild, tmp_path, how):
    key, gate = guild.issue(), tmp_path / "gate"
    with workbench(guild, start=("-c", HELD_AT_RENAME, gate)) as terminal:
        terminal.expect("fresh")
        terminal.send("c\r")
        wait_for(lambda: terminal.read(0) or gate.exists())
        assert ".guild-lock" in guild.files()
        if how == "closed":
            terminal.hang_up()
        elif how == "ctrl+c":
            terminal.send("\x03")
        else:
            terminal.process.send_signal(getattr(signal, how))
        gate.unlink()
        if how == "closed":
            terminal.process.wait(30)
        else:
            assert terminal.finish() == 0
            assert restored(terminal)
    assert guild.value(f"issues/{key}.yaml")["state"] == "resolved"
    assert [name for name in guild.files() if "/." in f"/{name}"] == []


def test_keys_typed_ahead_land_where_they_were_meant_to(guild):
    first, second = guild.request(1), guild.request(2)
    with workbench(guild) as terminal:
        terminal.expect("fresh")
        terminal.send("dnox\x7f way\ra\rq")
        assert terminal.finish() == 0
    assert guild.value(f"requests/denied/{first}.yaml")["deny_reason"] == "no way"
    assert guild.value(f"requests/approved/{second}.yaml")["state"] == "approved"


def test_the_editor_of_the_user_writes_the_text(guild, tmp_path):
    key, editor = guild.issue(), tmp_path / "editor"
    editor.write_text('#!/bin/sh\nsleep 0.05; printf " world\\n日本語\\n" >> "$1"\n', encoding="utf-8")
    editor.chmod(0o755)
    with workbench(guild, env={"EDITOR": str(editor)}) as terminal:
        terminal.expect("fresh")
        terminal.send("nhello\x0f")
        terminal.expect("日本語")
        terminal.send("\r")
        terminal.expect("added a note")
    assert guild.value(f"issues/{key}.yaml")["notes"][0]["text"] == "hello\n world\n日本語"


def test_shrinking_to_twenty_by_six_and_a_terminal_notification(guild):
    guild.write(settings_path(), "notify: terminal")
    with workbench(guild) as terminal:
        terminal.expect("fresh")
        terminal.forget()
        terminal.resize(20, 6)
        terminal.expect("● .s fresh")
        guild.inbox("ada", message("hi\x07\x1b[2J"))
        wait_for(
            lambda: (
                terminal.read(0) or b"\x1b]9;guildboard: 1 new item: hi\\x07\\x1b[2J\x07" in terminal.output
            )
        )
        terminal.send("q")
        assert terminal.finish() == 0
        assert restored(terminal)


def test_the_demo_takes_its_agents_and_its_root_away_with_it(tmp_path):
    with Terminal([sys.executable, "-m", "guildboard", "demo"], env={"TMPDIR": str(tmp_path)}) as terminal:
        terminal.expect("lock: [a-z]+ gate")
        [agents] = psutil.Process(terminal.process.pid).children()
        terminal.send("q")
        assert terminal.finish() == 0
    assert not agents.is_running()
    assert os.listdir(tmp_path) == []
