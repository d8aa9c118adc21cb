"""A host back after a night away sees what went wrong, and clears it without the shell."""

import json

import pytest

from guildboard.core import kinds
from tests.support.guild import ago, message, write_settings
from tests.support.guild_cli import HOOKED, stand_in
from tests.support.screen import MIDDLE, NARROW, WIDE, opened
from tests.support.terminal import workbench

REJECTION = {"by": "cy", "lense": "devil", "verdict": "reject", "comment": "unsafe", "at": ago(hours=1)}


def reasons(screen):
    return [need.reason for need in screen.state.rows]


@pytest.mark.parametrize("size", [NARROW, MIDDLE, WIDE])
async def test_each_kind_of_trouble_is_seen_without_a_key_and_cleared_with_keys(guild, size):
    failed = guild.request(1, "failed", by="cy", failure_reason="no credentials")
    stalled = guild.request(2, "executing", executor="cy", by="cy")
    rejected = guild.request(3, "completed", reviews=[REJECTION])
    async with opened(guild, "boss", size) as screen:
        assert all(word in screen.list for word in ("failed", "stalled", "rejected"))
        assert "no credentials" in screen.detail
        await screen.press("N enter")
        await screen.until(lambda: "failed" not in reasons(screen))
        await screen.press("g A")
        await screen.type("silent")
        await screen.press("enter")
        await screen.until(lambda: "stalled" not in reasons(screen))
        await screen.press("g")
        assert screen.selected == rejected
        await screen.press("Z enter")
        await screen.until("1 snoozed")
        assert reasons(screen) == []
        await screen.press("/")
        await screen.type("is:snoozed")
        assert rejected in [row.id for row in screen.state.rows]
    requests = guild.records(kinds.REQUESTS)
    assert requests[stalled].state == "failed"
    assert failed in guild.text("requests/approved/2026-12-26-0001.yaml")
    async with opened(guild, "boss", size) as screen:
        assert reasons(screen) == []
        guild.do("request.review", rejected, actor="ben", verdict="reject", lense="devil", comment="still")
        await screen.until(lambda: "rejected" in reasons(screen))


async def test_a_stall_arrives_by_the_clock_and_rings_once(guild, monkeypatch):
    for number in (1, 2):
        guild.request(number, "executing", executor="cy", by="cy", at=ago(minutes=29))
    async with opened(guild, "boss") as screen:
        rings = []
        monkeypatch.setattr(screen.app, "bell", lambda: rings.append(1))
        await screen.later(90)
        await screen.until("stalled")
        assert screen.list.count("•") == 2
        assert rings == [1]


def test_a_broken_file_is_mended_in_the_editor_and_the_title_counts(guild, tmp_path, monkeypatch):
    path = guild.path / f"issues/{guild.issue(state='resolved')}.yaml"
    path.write_text(path.read_text() + "area: twice\n")
    editor = tmp_path / "vi"
    editor.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/line\nsed -i /twice/d "$2"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    with workbench(guild) as terminal:
        terminal.shows("area: twice")
        terminal.until(lambda: terminal.screen.title == "(1) guildboard · crew")
        terminal.send(b"E")
        terminal.until(lambda: "twice" not in path.read_text() and "(1)" not in terminal.screen.title)
    assert (tmp_path / "line").read_text() == "+8\n"


async def test_a_reply_marks_the_message_read_and_shows_in_sent(guild):
    guild.inbox("ada", message("are you there?"))
    async with opened(guild) as screen:
        await screen.press("3 R")
        await screen.type("here I am")
        await screen.press("enter")
        await screen.until(lambda: guild.value("inbox/ada.yaml")["messages"][0]["read"])
        await screen.press("t t")
        await screen.until(lambda: screen.state.view == "sent" and "here I am" in screen.list)
        assert "are you there?" in screen.detail


async def test_team_digest_and_thread_lead_to_records(guild):
    running = guild.request(1, "executing", executor="ben", by="ben", action="paint the hull")
    failed = guild.request(2, "failed", reason=f"after {running}", failure_reason="no paint", action="buy")
    async with opened(guild) as screen:
        await screen.press("8")
        assert "paint the hull" in screen.list
        while not (screen.bench.deck.pane.selected and screen.selected == running):
            await screen.press("j")
        await screen.press("enter")
        assert (screen.state.view, screen.selected) == ("tasks", running)
        await screen.press("T")
        assert failed in screen.text
        await screen.press("escape 9")
        assert "no paint" in screen.list


async def test_order_and_search_in_the_detail(guild):
    guild.request(1, at=ago(hours=9), reason="line\n" * 80 + "the needle")
    guild.request(2, at=ago(hours=1))
    async with opened(guild) as screen:
        await screen.press("1 g enter /")
        assert "the needle" not in screen.detail
        await screen.type("needle")
        await screen.press("enter")
        assert "the needle" in screen.detail
        before = [row.id for row in screen.state.rows]
        await screen.press("escape escape o")
        assert [row.id for row in screen.state.rows] == before[::-1]


async def test_a_larger_terminal_never_shows_less(guild):
    guild.inbox("ada", message("hello", sender="leopoldine"))
    shown = []
    for size in (NARROW, MIDDLE, WIDE):
        async with opened(guild, size=size) as screen:
            await screen.press("3")
            shown.append(["leopold" in screen.cursor_line])
            await screen.press("7")
            shown[-1].append("cy" in screen.list)
    assert shown == [[True, True]] * 3


async def test_a_write_that_another_tool_saves_over_is_offered_again(guild):
    key = guild.issue()
    old = guild.text(f"issues/{key}.yaml")
    async with opened(guild) as screen:
        await screen.press("2 n")
        await screen.type("my note")
        await screen.press("enter")
        await screen.until(lambda: "my note" in screen.detail)
        guild.write(f"issues/{key}.yaml", old)
        await screen.until(lambda: screen.bench.tick() or "gone from its file" in screen.text)
        await screen.later(600)
        assert "gone from its file" in screen.text
        await screen.press("! enter")
        await screen.until(lambda: "my note" in screen.text)
        await screen.press("enter")
        await screen.until(lambda: "my note" in guild.text(f"issues/{key}.yaml"))


async def test_a_veto_shows_its_reason_and_keeps_the_draft(guild):
    guild.write("guild.config.yaml", HOOKED)
    write_settings(json.dumps({"gate": stand_in("veto")}))
    guild.request()
    async with opened(guild) as screen:
        await screen.press("1 a")
        await screen.type("my words")
        await screen.until("GUILD_ACTOR=ada")
        await screen.press("enter")
        await screen.until("not on a Friday")
        await screen.press("a")
        assert "my words" in screen.text
