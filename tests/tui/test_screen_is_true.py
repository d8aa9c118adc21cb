"""What the terminal shows is what a key acts on."""

import re
import sys
from unicodedata import east_asian_width

import pyte
import pytest

from guildboard.tui.painter import NARROW_SYMBOLS
from scripts.terminal import Terminal
from tests.support import CHECKOUT
from tests.support.commands import calls, with_rule
from tests.support.guild import ago, write_settings
from tests.support.screen import MIDDLE, NARROW, WIDE, on_terminal
from tests.support.terminal import workbench


@pytest.mark.parametrize("size", [NARROW, WIDE])
async def test_a_pane_that_is_returned_to_is_drawn_and_its_row_is_the_one_approved(guild, size):
    keys = [guild.request(number, action=f"job {number}.") for number in range(1, 5)]
    async with on_terminal(guild, size=size) as screen:
        for key in "10j1":
            await screen.later(20)
            await screen.press(key)
            await screen.assert_as_if_redrawn()
        assert "╭─ 1 Requests" in screen.text
        assert re.search("▌.*job 1", screen.text)
        await screen.press("a enter")
    assert f"requests/approved/{keys[0]}.yaml" in guild.files()


JAPANESE = "潮見表の凡例を日本語でも表示する" * 3
HINDI = "ज्वार तालिका की किंवदंती END"


@pytest.mark.parametrize("shift", ["", "x"])
async def test_text_at_the_old_edge_of_a_dialog_is_drawn_again(guild, shift):
    for number in range(1, 30):
        guild.request(number, action=shift + JAPANESE, reason=shift + JAPANESE * 20)
    async with on_terminal(guild, size=MIDDLE) as screen:
        before = screen.text.split("\n")[:-2]
        for keys in (
            "?",
            "/ a p p r o v e",
            "escape escape",
            "d a ctrl+j ctrl+j",
            "backspace backspace",
            "escape",
        ):
            await screen.press(keys)
            await screen.assert_as_if_redrawn()
        assert screen.text.split("\n")[:-2] == before


@pytest.mark.parametrize("width", [1, 2])
async def test_no_old_text_stays_whatever_width_the_terminal_gives(guild, monkeypatch, width):
    usual = pyte.screens.wcwidth
    monkeypatch.setattr(pyte.screens, "wcwidth", lambda c: width if "\u0900" < c < "\u0980" else usual(c))
    guild.request(1, action=HINDI)
    guild.request(2, action="short")
    async with on_terminal(guild) as screen:
        assert all(line[-1] in "│╮╯" for line in screen.text.split("\n")[2:-2])
        assert "END" in screen.text.partition("╭─ 2026-12-25-0001")[2]
        await screen.press("j")
        detail = screen.text.partition("╭─ 2026-12-25-0002")[2]
        assert "│ short " in detail
        assert not re.search("[\u0900-\u097f]|END", detail)


def test_a_terminal_with_wide_symbols_is_asked_once_and_gets_narrow_ones(guild, monkeypatch):
    usual = pyte.screens.wcwidth
    monkeypatch.setattr(pyte.screens, "wcwidth", lambda c: 2 if east_asian_width(c) == "A" else usual(c))
    guild.request(1, action="first job")
    with workbench(guild, size=NARROW) as terminal:
        terminal.shows("+- 0 Needs me . 1 ---")
        terminal.shows("* read")
        assert terminal.display.isascii()
        assert re.search(r"\|> decide .*first job +\w+ \|\n", terminal.display)
        assert terminal.output.count(b"\x1b[6n") == 1


def test_every_symbol_of_ours_that_can_be_wide_has_a_narrow_one():
    drawn = (path for folder in ("core", "tui") for path in (CHECKOUT / folder).rglob("*.py"))
    used = {character for path in drawn for character in path.read_text(encoding="utf-8")}
    symbols = {each for each in used if east_asian_width(each) == "A" and not each.isalpha()}
    assert {each for each in symbols if ord(each) not in NARROW_SYMBOLS} == set()


@pytest.mark.parametrize("keys", ["", "d"])
async def test_ctrl_l_draws_everything_again(guild, keys):
    guild.request()
    async with on_terminal(guild) as screen:
        await screen.press(keys)
        screen.app._driver.write("\x1b[1;1Hsomeone else wrote here")
        await screen.press("ctrl+l")
        await screen.assert_as_if_redrawn()


async def test_the_terminals_cursor_is_on_the_selected_row_or_in_the_field(guild):
    for number in (1, 2):
        guild.request(number, action=f"job {number}.")
    async with on_terminal(guild) as screen:

        def at_cursor():
            cursor = screen.terminal.cursor
            assert not cursor.hidden
            line = screen.text.split("\n")[cursor.y]
            return line[: cursor.x], line[cursor.x :]

        assert re.match("▌.*job 1", at_cursor()[1])
        await screen.press("j")
        assert re.match("▌.*job 2", at_cursor()[1])
        await screen.press("d n o p e left")
        assert at_cursor()[0].endswith(" nop")
        await screen.press("escape v")
        assert "verdict" in at_cursor()[0]
        await screen.press("escape enter")
        assert at_cursor()[1].startswith("job 2.")


async def test_a_still_screen_is_silent_until_a_minute_or_an_alert(guild):
    write_settings("still: true")
    guild.request(at=ago(seconds=90))
    guild.lock(started_at=ago(seconds=20))
    async with on_terminal(guild) as screen:
        await screen.until("read <2m ago")
        await screen.painted()
        sent = screen.app._driver.sent
        for _ in range(29):
            await screen.later(2)
            await screen.painted()
        assert screen.app._driver.sent == sent
        await screen.later(2)
        await screen.until("2m │")
        guild.write("issues/i-2026-12-25-0001.yaml", "[")
        await screen.until("incomplete")


def test_a_dumb_terminal_gets_the_status(guild):
    with Terminal(
        [sys.executable, "-m", "guildboard", "--root", guild.path], env={"TERM": "dumb"}
    ) as terminal:
        assert terminal.finish() == 0
        assert terminal.output.startswith(b"# Status of crew")
        assert b"\x1b" not in terminal.output


async def test_steering_stays_on_when_a_root_is_left_and_rules_see_it(guild, cli):
    with_rule(guild, cli, actors=["ada"], filter="reason:decide")
    key = guild.request(author="ada")
    async with on_terminal(None) as screen:
        await screen.press("enter")
        await screen.loaded()
        await screen.command("host's queue")
        await screen.until(lambda: calls(guild))
        await screen.press("q")
        await screen.until("request 1")
        await screen.press("enter")
        await screen.until("as ada (steers)")
    assert [call["GUILDBOARD_ID"] for call in calls(guild)] == [key]


async def test_a_long_form_on_a_small_screen_shows_its_refusal_and_wraps_its_text_anew(guild, impatient):
    guild.request(
        state="approved",
        executor="ben",
        action="Serve yesterday's table, marked as old, when the feed is down",
    )
    async with on_terminal(guild, size=(60, 18)) as screen:
        await screen.press("1 N")
        await screen.assert_as_if_redrawn()
        guild.lock()
        await screen.press("enter")
        assert "✗ the lock is held" in screen.text
        assert "▌executors?" in screen.text
        await screen.assert_as_if_redrawn()
