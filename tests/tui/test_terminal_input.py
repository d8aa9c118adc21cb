"""What the terminal sends: a paste is only ever text, and a key is the key that was pressed."""

import signal

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guildboard.core.user.settings import settings_path
from guildboard.tui.terminal_input import InputDecoder
from tests.support.guild import states
from tests.support.terminal import pasted, workbench

COLOURED = "\x1b[31mFAILED \x1b[0m x\n\x1b[32mall \x1b[0m tests pass\n"
FRAGMENTS = [
    b"\x1b",
    b"[",
    b"201~",
    b"\x1b[201~",
    b"\x1b[200~",
    b"\r",
    b"a",
    b"\xe3\x81",
    b"\xff",
    b"\x1b[13u",
]


def decoded(*reads):
    """None stands for a pause."""
    decoder = InputDecoder()
    tokens = [token for data in (*reads, None) for token in (decoder.feed(data) if data else decoder.flush())]
    return [tuple(token) for token in tokens]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=4)), st.integers(1, 9))
def test_no_bytes_in_a_paste_become_keys_however_they_are_cut(parts, size):
    data = pasted(b"." + b"".join(parts))
    reads = [data[start : start + size] for start in range(0, len(data), size)]
    assert [form for form, _ in decoded(*reads)] == ["paste"]


@pytest.mark.parametrize(
    ("reads", "tokens"),
    [
        ([pasted(COLOURED) + b"\r"], [("paste", "FAILED  x\nall  tests pass\n"), ("character", "\r")]),
        ([b"\x1b[200~a\r", None, b"a\r\x1b[20", None, b"1~"], [("paste", "a\r"), ("paste", "a\r")]),
        ([b"\x1b", None, b"[200~a\r\x1b[201~"], [("chord", "escape"), ("paste", "a\r")]),
        ([b"\x1b[200~a", None, b"\x03"], [("paste", "a"), ("character", "\x03")]),
        ([b"\x1b", b"a"], [("chord", "escape"), ("character", "a")]),
        ([b"\x1ba\x1b\r"], [("chord", "alt+a"), ("chord", "alt+enter")]),
        ([b"\x1b[1;", b"5A"], [("sequence", "\x1b[1;5A")]),
        ([b"\xe3\x81", b"\x82\xff"], [("character", "あ"), ("character", "\ufffd")]),
        ([b"\x1b\x1b[D\x1b\x1bOC"], [("chord", "alt+left"), ("chord", "alt+right")]),
        ([b"\x1b\x1b", b"[D"], [("chord", "alt+left")]),
        ([b"\x1b", b"\x1b[D"], [("chord", "alt+left")]),
        ([b"\x1b\x1b"], [("chord", "escape")] * 2),
        ([b"\x1b\x1b", b"a"], [("chord", "escape"), ("chord", "escape"), ("character", "a")]),
        ([b"\x1b[97;33u\x1b[97;17u"], [("chord", "meta+a"), ("chord", "hyper+a")]),
        ([b"\x1b[97;257u\x1b[1;257A\x1b[97;129u"], [("character", "a")]),
        ([b"\x1b[0;;97:100u"], [("paste", "ad")]),
        ([b"\x1b[97;2;65u\x1b[97;1:3u\x1b[27u"], [("character", "A"), ("chord", "escape")]),
        ([b"\x1b[1089;5u\x1b[968::99;5u"], [("chord", "ctrl+c")] * 2),
        ([b"\x1b[0;;99999999:55296u"], [("paste", "\ufffd\ufffd")]),
    ],
)
def test_what_is_read(reads, tokens):
    assert decoded(*reads) == tokens


def test_a_coloured_paste_is_one_reason_and_decides_nothing(guild):
    key = guild.request(1)
    guild.request(2)
    with workbench(guild) as terminal:
        terminal.send(pasted("a\ra\r") + b"d")
        terminal.shows("enter deny")
        terminal.send(pasted(COLOURED.encode() + b"caf\xe9"))
        terminal.shows("tests pass")
        assert states(guild) == ["pending", "pending"]
        terminal.send("\rq")
        assert terminal.finish() == 0
    assert states(guild) == ["denied", "pending"]
    assert (
        guild.value(f"requests/denied/{key}.yaml")["deny_reason"] == "FAILED  x\nall  tests pass\ncaf\ufffd"
    )


def test_after_sigstop_a_long_paste_is_still_one_text(guild):
    for number in range(1, 5):
        guild.request(number)
    lines = [f"and data {n}" for n in range(300)]
    with workbench(guild) as terminal:
        terminal.process.send_signal(signal.SIGSTOP)
        terminal.until(lambda: psutil.Process(terminal.process.pid).status() == "stopped")
        terminal.forget()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.until(lambda: b"\x1b[?2004h" in terminal.output)
        terminal.send(b"d" + pasted("\r".join(lines)))
        terminal.shows(lines[-1])
        terminal.send("\rq")
        assert terminal.finish() == 0
    assert states(guild) == ["denied", "pending", "pending", "pending"]
    assert guild.value("requests/denied/2026-12-25-0001.yaml")["deny_reason"] == "\n".join(lines)


def test_an_input_method_commits_any_length_at_a_cursor_that_is_in_the_field(guild):
    key = guild.issue()
    long_commit = ":".join(str(ord(each)) for each in "ございます" * 20)
    with workbench(guild) as terminal:
        terminal.send("n")
        terminal.shows("▌text")
        cursor = terminal.screen.cursor
        terminal.until(lambda: terminal.display.split("\n")[cursor.y][: cursor.x].rstrip().endswith("▌text"))
        terminal.send(f"\x1b[32;;12354:12426:12364:12392:12358u\u3000\x1b[0;;{long_commit}u\r")
        terminal.shows("added a note")
    assert guild.value(f"issues/{key}.yaml")["notes"][0]["text"] == "ありがとう\u3000" + "ございます" * 20


def test_ctrl_c_on_a_russian_layout_quits(guild):
    with workbench(guild) as terminal:
        terminal.send("\x1b[1089;5u")
        assert terminal.finish() == 0


@pytest.mark.parametrize(
    ("binding", "sent"),
    [
        ("shift+a", ["A", "\x1b[97;2u"]),
        ("ctrl+/", ["\x1f", "\x1b[47;5u"]),
        ("alt+x", ["\x1bx", "\x1b[120;3u"]),
    ],
)
def test_a_binding_fires_from_an_old_terminal_and_from_a_new_one(guild, binding, sent):
    guild.write(settings_path(), f"keys: {{lock: '{binding}'}}")
    with workbench(guild) as terminal:
        for sequence in sent:
            terminal.send(sequence)
            terminal.shows("The lock is free")
            terminal.send("\x1b")
            terminal.until(lambda: "The lock is free" not in terminal.display)


@pytest.mark.parametrize(("left", "right"), [("\x1b[1;3D", "\x1b[1;3C"), ("\x1b\x1b[D", "\x1b\x1b[C")])
def test_option_and_an_arrow_moves_by_a_word(guild, left, right):
    key = guild.issue()
    with workbench(guild) as terminal:
        terminal.send(f"none two three{left}{left}<{right}>\r")
        terminal.shows("added a note")
    assert guild.value(f"issues/{key}.yaml")["notes"][0]["text"] == "one <two> three"
