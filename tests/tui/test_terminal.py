"""The real process on a pseudo-terminal."""

import os
import re
import signal
import sys

import psutil
import pytest

from guildboard.core.user.settings import settings_path
from scripts.terminal import Terminal
from tests.support.guild import message, states, wait_for
from tests.support.terminal import restored, workbench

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


@pytest.mark.parametrize("how", ["ctrl+c", "SIGINT", "SIGTERM", "SIGHUP", "closed"])
def test_an_exit_during_a_write_finishes_it_and_leaves_nothing_behind(guild, tmp_path, how):
    key, gate = guild.issue(), tmp_path / "gate"
    with workbench(guild, start=("-c", HELD_AT_RENAME, gate)) as terminal:
        terminal.send("c\r")
        terminal.until(gate.exists)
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
        terminal.send("dnox\x7f way\ra\rq")
        assert terminal.finish() == 0
    assert guild.value(f"requests/denied/{first}.yaml")["deny_reason"] == "no way"
    assert guild.value(f"requests/approved/{second}.yaml")["state"] == "approved"


def test_the_editor_of_the_user_writes_the_text(guild, tmp_path):
    key, editor = guild.issue(), tmp_path / "editor"
    editor.write_text('#!/bin/sh\nsleep 0.05; printf " world\\n日本語\\n" >> "$1"\n', encoding="utf-8")
    editor.chmod(0o755)
    with workbench(guild, env={"EDITOR": str(editor)}) as terminal:
        terminal.send("nhello\x0f")
        terminal.expect("日本語")
        terminal.send("\r")
        terminal.expect("added a note")
    assert guild.value(f"issues/{key}.yaml")["notes"][0]["text"] == "hello\n world\n日本語"


def test_shrinking_to_twenty_by_six_and_a_terminal_notification(guild):
    guild.write(settings_path(), "notify: terminal")
    with workbench(guild) as terminal:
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


def test_ctrl_c_is_heard_while_a_write_is_slow_and_later_keys_never_act(guild, tmp_path):
    first, second, gate = guild.issue(1), guild.issue(2), tmp_path / "gate"
    with workbench(guild, start=("-c", HELD_AT_RENAME, gate)) as terminal:
        terminal.send("c\rc\r")
        terminal.until(gate.exists)
        guild.request(action="arrives meanwhile")
        terminal.shows("arrives meanwhile")
        terminal.send("\x03")
        terminal.until(lambda: b"\x1b[?1049l" in terminal.output)
        gate.unlink()
        assert terminal.finish() == 0
    assert guild.value(f"issues/{first}.yaml")["state"] == "resolved"
    assert guild.value(f"issues/{second}.yaml")["state"] == "open"


CRASHING = """
from guildboard.tui.widgets.editor import Editor
type_in = Editor.type
Editor.type = lambda self, text: type_in(self, text) or text == "!" and self.app.call_later(lambda: 1 / 0)
from guildboard.cli.main import main
main()
"""


def test_an_unforeseen_error_restores_the_terminal_and_keeps_the_draft(guild):
    guild.issue()
    with workbench(guild, start=("-c", CRASHING)) as terminal:
        terminal.send("n書きかけ!")
        assert terminal.finish() == 1
        assert restored(terminal)
        assert "what you had typed is kept" in terminal.text
    with workbench(guild) as terminal:
        terminal.send("n")
        terminal.shows("書きかけ!")


@pytest.mark.parametrize("how", ["q", "\x03", "SIGTERM", "SIGINT", "SIGQUIT", "closed"])
def test_leaving_by_any_route_writes_what_is_waiting(guild, how):
    guild.write(settings_path(), "undo_seconds: 600")
    key = guild.request()
    with workbench(guild) as terminal:
        terminal.send("a\r")
        terminal.shows("will approve in")
        assert states(guild) == ["pending"]
        if how == "closed":
            terminal.hang_up()
        elif how.startswith("SIG"):
            terminal.process.send_signal(getattr(signal, how))
        else:
            terminal.send(how)
        assert (terminal.process.wait(30) if how == "closed" else terminal.finish()) == 0
    assert guild.value(f"requests/approved/{key}.yaml")["state"] == "approved"


def test_a_write_that_fails_on_leaving_is_printed_with_its_text(guild):
    guild.write(settings_path(), "undo_seconds: 600")
    key = guild.request()
    with workbench(guild) as terminal:
        terminal.send("dfar too risky\r")
        terminal.shows("will deny in")
        guild.do("request.approve", key, "cy")
        terminal.send("q")
        assert terminal.finish() == 1
        printed = terminal.output.rpartition(b"\x1b[?1049l")[2].decode()
    assert f"deny {key} was not written" in printed
    assert "reason: far too risky" in printed


@pytest.mark.parametrize("signalled", [True, False])
def test_a_closed_terminal_ends_the_process_even_while_it_draws(demo, signalled):
    with workbench(demo) as terminal:
        os.write(terminal.master, b"0123456" * 100)
        terminal.hang_up() if signalled else os.close(terminal.master)
        terminal.master = -1
        assert terminal.process.wait(20) == 0


def test_ctrl_z_suspends_with_the_terminal_restored_and_fg_resumes(guild):
    key = guild.issue()
    with workbench(guild) as terminal:
        terminal.send("nhalf")
        terminal.shows("half")
        terminal.send("\x1a")
        terminal.until(lambda: psutil.Process(terminal.process.pid).status() == "stopped")
        terminal.until(lambda: restored(terminal))
        terminal.forget()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.expect("half")
        terminal.send(" whole\r")
        terminal.shows("added a note")
    assert guild.value(f"issues/{key}.yaml")["notes"][0]["text"] == "half whole"


def test_ctrl_c_in_the_editor_returns_to_the_form_with_its_draft(guild, tmp_path):
    key = guild.issue()
    editor = f"{sys.executable} -c 'import signal; signal.signal(2, signal.SIG_DFL); input(\"editing\")'"
    with workbench(guild, env={"EDITOR": editor}) as terminal:
        terminal.send("nmy draft\x0f")
        terminal.expect("editing")
        terminal.send("\x03")
        terminal.shows("The editor was interrupted")
        terminal.send("\r")
        terminal.shows("added a note")
    assert guild.value(f"issues/{key}.yaml")["notes"][0]["text"] == "my draft"


def test_an_editor_that_returns_at_once_gets_a_hint(guild):
    guild.issue()
    with workbench(guild, env={"EDITOR": "true"}) as terminal:
        terminal.send("n\x0f")
        terminal.shows("--wait")


@pytest.mark.parametrize(("value", "painted"), [("1", False), ("", True)])
def test_no_color_paints_no_background_and_an_empty_one_is_not_set(guild, value, painted):
    guild.request()
    with workbench(guild, env={"NO_COLOR": value}) as terminal:
        terminal.send("v")
        terminal.shows("enter review")
        backgrounds = {cell.bg for line in terminal.screen.buffer.values() for cell in line.values()}
    assert (backgrounds != {"default"}) is painted


def test_a_wrapped_url_is_one_link(guild):
    url = "https://example.org/" + "a_b/" * 30 + "end?x=1&y=2"
    guild.issue(text=f"See {url}.")
    with workbench(guild, size=(80, 24)) as terminal:
        terminal.shows("y=2")
        parts = re.findall(rb"\x1b\]8;(id=[^;]+);([^\x1b]+)\x1b", terminal.output)
    assert len(parts) > 1
    assert set(parts) == {(parts[0][0], url.encode())}


def test_a_dialog_keeps_a_wide_character_that_lies_over_the_edge_of_a_pane(guild):
    wide = "潮" * 45
    other = guild.request(2, action=wide)
    guild.request(1, action=f"x{wide}", reason=other)
    with workbench(guild) as terminal:
        terminal.send(b"T")
        terminal.shows("2 records")
        guild.request(3, action="drawn behind it")
        terminal.shows("Needs me · 3")
        terminal.until(lambda: terminal.display.count(wide) == 2)
