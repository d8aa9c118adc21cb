"""The bell, the clipboard and other programs, on the systems that people have."""

import json
import os
import sys

import mslex
import pytest

from guildboard.core.base.programs import command_line
from guildboard.tui import outside
from tests.support.guild import message, write_settings
from tests.support.guild_cli import HOOKED, stand_in
from tests.support.terminal import workbench


def program(folder, name, script):
    path = folder / name
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def test_inside_tmux_a_terminal_notification_rings_too(guild):
    write_settings("notify: terminal")
    with workbench(guild, env={"TMUX": "a-socket,1,0"}) as terminal:
        guild.inbox("ada", message("hi"))
        terminal.until(lambda: b"1 new item: hi\x07\x07" in terminal.output)


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in is xclip")
def test_copying_reaches_the_systems_clipboard(guild, tmp_path):
    key, copied = guild.issue(), tmp_path / "copied"
    environment = program(tmp_path, "xclip", f"cat > '{copied}'")
    environment |= {"SSH_CONNECTION": "", "SSH_TTY": "", "DISPLAY": "none", "WAYLAND_DISPLAY": ""}
    with workbench(guild, env=environment) as terminal:
        terminal.send("y")
        terminal.until(lambda: copied.exists() and copied.read_text() == key)


def test_ctrl_c_does_not_wait_for_a_slow_gate(guild):
    write_settings(json.dumps({"gate": stand_in("slow-version"), "gate_seconds": 600}))
    guild.write("guild.config.yaml", HOOKED)
    guild.request()
    with workbench(guild) as terminal:
        terminal.send("a")
        terminal.until((guild.path / "asked").exists)
        terminal.send("\x03")
        assert terminal.finish() == 0


def test_a_program_is_looked_up_and_a_batch_file_gets_no_text_that_it_would_obey(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", program(tmp_path, "gate.cmd", "")["PATH"])
    assert command_line(["gate.cmd"], ["approve"]) == [str(tmp_path / "gate.cmd"), "approve"]
    with pytest.raises(ValueError, match="would obey"):
        command_line(["gate.cmd"], ["--note=a & b"])


def test_by_the_rules_of_windows_an_editor_keeps_its_backslashes(monkeypatch):
    monkeypatch.setattr(outside.oslex, "split", mslex.split)
    monkeypatch.setenv("EDITOR", r"C:\tools\vim.exe -f")
    assert outside._command("a.md", None) == [r"C:\tools\vim.exe", "-f", "a.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="the stand-in is xclip")
def test_a_clipboard_program_that_fails_writes_nothing_on_the_screen(guild, tmp_path):
    guild.request()
    ran = tmp_path / "ran"
    environment = program(tmp_path, "xclip", f"echo noise; echo noise >&2; touch '{ran}'; exit 1")
    with workbench(guild, env={**environment, "DISPLAY": ":99", "SSH_CONNECTION": ""}) as terminal:
        terminal.send("y")
        terminal.until(lambda: ran.exists() and "copied" in terminal.display)
        terminal.read(0)
        assert b"noise" not in terminal.output
