"""Steering, handing out in one step, snoozing by a typed time, and the overview's queue."""

import sys

from guildboard.core.user.registry import read_registry
from guildboard.core.user.settings import read_settings
from tests.support.guild import states, write_settings
from tests.support.screen import opened
from tests.support.terminal import EmulatedTerminal


async def test_the_palette_turns_steering_on_and_registers_the_root(guild):
    guild.request(state="failed", by="cy")
    async with opened(guild) as screen:
        await screen.command("steer")
        assert [need.reason for need in screen.state.rows] == ["failed"]
        await screen.command("register this")
        await screen.press("enter")
    assert (read_settings().steers, list(read_registry().roots)) == (["ada"], ["crew"])


async def test_reassigning_waits_for_undo_as_one_action(guild):
    guild.request(state="executing", author="boss", by="ben", executor="ben")
    async with opened(guild, "boss", undo=5) as screen:
        await screen.press("N c enter")
        assert states(guild) == ["executing"]
        await screen.press("u N enter")
    assert states(guild) == ["failed", "approved"]


async def test_approve_now_is_absent_where_it_is_forbidden_and_off_for_others(guild):
    async with opened(guild) as screen:
        await screen.press("1 + a tab b enter")
        guild.write("guild.config.yaml", "host_names: [boss]\nfeatures: {self_approve: forbidden}\n")
        await screen.until(lambda: screen.bench.parts.root.snapshot.config.self_approve == "forbidden")
        await screen.press("+")
        assert "approve it now" not in screen.text
    assert states(guild) == ["pending"]


async def test_a_typed_snooze_is_never_a_preset_and_the_confirmation_gives_the_time(guild):
    guild.request()
    async with opened(guild) as screen:
        await screen.press("Z 1 M enter")
        assert "minutes or months" in screen.text
        await screen.press("backspace backspace")
        await screen.type("2 hours")
        await screen.press("enter")
        assert "until Sat 2026-12-26 02:00" in screen.text


def test_the_overview_rings_counts_and_opens_the_root_at_the_chosen_row(guild, cli):
    write_settings("undo_seconds: 0")
    guild.request(1)
    cli("roots", "add", "crew", guild.path)
    with EmulatedTerminal([sys.executable, "-m", "guildboard", "--all", "--actor", "ada"]) as terminal:
        terminal.shows("request 1")
        terminal.forget()
        key = guild.request(2)
        terminal.until(
            lambda: terminal.screen.title.startswith("(2)") and terminal.output.count(b"\x07") == 2
        )
        terminal.send("\tj\r")
        terminal.shows(f"{key} · pending")
        terminal.send("a")
        terminal.shows("enter approve")
        terminal.send("\rqq")
        assert terminal.finish() == 0
    assert states(guild) == ["pending", "approved"]
