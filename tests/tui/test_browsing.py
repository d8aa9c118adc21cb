"""The keys and the mouse, for everything but writing."""

import json
import shutil

import pytest

from guildboard.core.base.folders import FOLDERS
from guildboard.core.user.settings import read_settings
from guildboard.tui.keys import BINDINGS, GROUPS
from guildboard.tui.panes.deck import PANES
from tests.support.guild import NASTY, NASTY_SHOWN, ago, finding, message
from tests.support.screen import NARROW, opened


def many_issues(guild, count=60):
    return [
        guild.issue(n, created_at=ago(minutes=999 - n), text=f"issue {n}\n" + "more\n" * 80)
        for n in range(1, count + 1)
    ]


async def test_moving_between_panes_and_rows(guild):
    keys = many_issues(guild)
    async with opened(guild, size=NARROW) as screen:
        for number, pane in enumerate(PANES):
            await screen.press(str(number))
            assert f"╭─ {number} {pane.name}" in screen.text
        await screen.press("] ] ] ] [")
        for pressed, row in [("j down", 2), ("k", 1), ("ctrl+d", 5), ("G", 59), ("ctrl+u up", 54), ("g", 0)]:
            await screen.press(pressed)
            assert f"issue {row + 1} more" in screen.cursor_line
        await screen.press("enter G")
        assert screen.selected == keys[0]
        assert "opened" in screen.detail
        await screen.press("z")
        assert "2 Issues ·" not in screen.text.split("\n", 2)[2]
        await screen.press("escape escape j")
        assert screen.selected == keys[1]
        assert "issue 2" in screen.detail
        await screen.press("q")
        await screen.until(lambda: screen.app.return_code == 0)


async def test_every_declared_command_does_something(guild):
    async with opened(guild) as screen:
        unclaimed = [command for command in BINDINGS if screen.bench.target_of(command) is None]
        assert unclaimed == [each.id for each in GROUPS["In the diff"]]


async def test_the_mouse_reaches_panes_rows_and_actions(demo):
    async with opened(demo, "mika", NARROW) as screen:

        async def click(text):
            y, line = next((y, line) for y, line in enumerate(screen.text.split("\n")) if text in line)
            await screen.pilot.click(offset=(line.index(text), y))
            await screen.settled()

        await click("1 Requests")
        await click("Delete the tables")
        assert screen.selected == "2026-12-25-0012"
        await click("v review")
        await click("concern")
        assert "● concern" in screen.text
        await click("esc close")
        await click("fresh")
        assert "agora_plays" in screen.text


async def test_a_change_on_disk_moves_neither_selection_scroll_filter_nor_draft(guild):
    keys = many_issues(guild)
    async with opened(guild) as screen:
        await screen.press("2 / i enter G k k J n")
        await screen.type("half a tho")
        before = screen.list, screen.detail
        guild.issue(99, severity="critical")
        await screen.until("61 of 61")
        assert (screen.selected, screen.list, screen.detail) == (keys[57], *before)
        assert "half a tho" in screen.text


@pytest.mark.parametrize(("pressed", "on_the_new_row"), [("", True), ("2 0", False)])
async def test_a_pane_opens_on_its_top_row_unless_it_was_entered_before(guild, pressed, on_the_new_row):
    keys = many_issues(guild, 5)
    async with opened(guild) as screen:
        await screen.press(pressed)
        guild.issue(99, severity="critical")
        await screen.until("6 open")
        await screen.press("2")
        assert screen.selected == ("i-2026-12-25-0099" if on_the_new_row else keys[0])


async def test_a_row_clicked_in_another_pane_stays_selected_when_the_list_changes(guild):
    keys = many_issues(guild, 5)
    async with opened(guild, size=(160, 48)) as screen:
        await screen.pilot.click(screen.bench.deck.panes[2], offset=(4, 1))
        await screen.until(f"{keys[0]} · open")
        guild.issue(99, severity="critical")
        await screen.until("6 open")
        assert screen.bench.deck.pane.heading == "2 Issues"
        assert screen.selected == keys[0]


async def test_a_row_that_is_away_for_a_while_gets_the_cursor_and_its_mark_back(guild):
    keys = many_issues(guild, 5)
    path, elsewhere = guild.path / f"issues/{keys[2]}.yaml", guild.path.with_name("elsewhere")
    whole = path.read_bytes()
    async with opened(guild) as screen:
        await screen.press("2 j j space k")
        for break_it, alert, repair in [
            (lambda: path.write_bytes(b"id: ["), "unreadable: issues", lambda: path.write_bytes(whole)),
            (lambda: guild.path.rename(elsewhere), "missing: ", lambda: elsewhere.rename(guild.path)),
        ]:
            break_it()
            await screen.until(alert)
            await screen.later(20)
            repair()
            await screen.later(20)
            await screen.until("fresh · complete")
            assert screen.selected == keys[2]
            assert list(screen.state.marks) == [keys[2]]


@pytest.mark.parametrize(("pressed", "row"), [("", 2), ("g", 0), ("j", 3), ("k", 1)])
async def test_a_removed_row_takes_the_cursor_back_unless_it_has_moved(guild, pressed, row):
    keys = many_issues(guild, 5)
    path = guild.path / f"issues/{keys[2]}.yaml"
    whole = path.read_bytes()
    async with opened(guild) as screen:
        await screen.press("2 j j")
        path.unlink()
        await screen.until("its file was removed")
        await screen.press(pressed)
        path.write_bytes(whole)
        await screen.until("5 open")
        assert screen.selected == keys[row]


async def test_text_is_literal_everywhere(guild):
    pause = {"by": "cy", "cliff": NASTY, "invitation": NASTY}
    guild.request(action=NASTY, reason=NASTY, **{NASTY: NASTY})
    guild.issue(text=NASTY)
    guild.inbox("ada", message(NASTY))
    guild.play(state="suspended", suspensions=[pause])
    guild.review(finding(text=NASTY), target={"type": "file", "ref": NASTY})
    guild.write("members/ada.yaml", {"display_name": NASTY})
    guild.lock(actor=NASTY, cwd=NASTY)
    async with opened(guild, size=(200, 50)) as screen:
        for number in range(8):
            await screen.press(str(number))
            assert NASTY_SHOWN in screen.list
            assert NASTY_SHOWN in screen.detail
        assert f"lock: {NASTY_SHOWN}" in screen.text
        guild.write("issues/[b]\x1b[2J.yaml", "{")
        await screen.until("issues/[b]\\x1b[2J.yaml")
        for keys, shown in [
            ("L", f"cwd                {NASTY_SHOWN}"),
            ("e", "✗ issues/[b]"),
            ("1 a", f"0001  {NASTY_SHOWN}"),
            ("2 g x", "Actions for issues/[b]\\x1b"),
        ]:
            await screen.press(keys)
            assert shown in screen.text
            assert "\x1b" not in screen.text
            await screen.press("escape")
        await screen.press("y /")
        await screen.type("[/x]")
        assert "· /[/x]" in screen.text


async def test_the_filter_follows_each_key_and_explains_a_bad_term(demo):
    async with opened(demo, "mika") as screen:
        await screen.press("1 /")
        await screen.type("gauge")
        assert "3 of 12 · /gauge" in screen.text
        await screen.type(" state:don")
        await screen.press("enter")
        assert "state:don is not known" in screen.text
        await screen.press("ctrl+u")
        await screen.type("from:juno")
        await screen.press("enter ctrl+p")
        await screen.type("save this filter")
        await screen.press("enter j enter escape")
        assert read_settings().filters == {"j": "from:juno"}
        assert "of 12" not in screen.text
        await screen.press("/ @ j enter")
        assert "2 of 12" in screen.text


async def test_following_and_coming_back_to_the_same_row_and_scroll(guild):
    keys = many_issues(guild)
    guild.issue(50, created_at=ago(minutes=949), text=f"{keys[2]}を参照\n" + "line\n" * 90)
    guild.issue(3, created_at=ago(minutes=996), text="see ctx-2026-01-01-001")
    async with opened(guild) as screen:
        await screen.press("2 G" + " k" * 10 + " J")
        before = screen.list, screen.detail
        await screen.press("f")
        assert screen.selected == keys[2]
        await screen.press("f")
        assert "ctx-2026-01-01-001 leads nowhere" in screen.text.split("╯")[-1]
        await screen.press("F down enter")
        assert screen.selected == keys[49]
        await screen.press("backspace backspace")
        assert (screen.list, screen.detail) == before


async def test_jumping_by_id_or_title_and_copying_the_id(demo):
    async with opened(demo, "mika") as screen:
        for typed, found in [
            ("25-0009", "2026-12-25-0009"),
            ("月齢", "i-2026-12-25-0005"),
            ("retry-after", "wren/"),
        ]:
            await screen.press("ctrl+p")
            await screen.type(typed)
            await screen.press("enter y")
            assert screen.app.clipboard.startswith(found)
        assert "Inbox · all" in screen.text


async def test_the_view_is_copied_and_saved_with_its_envelope(demo, private_machine):
    async with opened(demo, "mika") as screen:
        await screen.later(7)
        for command in ("copy json", "save view"):
            await screen.press("2 ctrl+p")
            await screen.type(command)
            await screen.press("enter")
        copied = json.loads(screen.app.clipboard)
        assert len(copied["items"]) == 6
        assert copied["projection_envelope"]["age_seconds"] == 7
        await screen.press("enter")
    [saved] = private_machine.glob("guildboard-issues-*.md")
    assert "Read 7s ago" in saved.read_text(encoding="utf-8")


async def test_what_is_new_is_marked_across_restarts_and_losing_the_mark_loses_nothing(guild):
    guild.issue(1)
    async with opened(guild) as screen:
        assert "•" not in screen.list
    guild.issue(2, created_at=ago(minutes=-30))
    screen.clock.advance(3600)
    async with opened(guild, clock=screen.clock) as screen:
        assert ["•" in line for line in screen.list.split("\n")[:2]] == [False, True]
        assert "6 Activity (1)" in screen.text
    [path] = FOLDERS.state.rglob("*.json")
    assert json.loads(path.read_bytes())["version"] == 1
    path.write_bytes(b"{")
    async with opened(guild) as screen:
        assert "Needs me · 2" in screen.text


async def test_the_overview_lists_every_root_and_opens_one(cli, guild, demo):
    cli("roots", "add", "crew", guild.path)
    cli("roots", "add", "tide", demo.path)
    demo.lock()
    async with opened(None, "mika") as screen:
        await screen.until("fresh · complete")
        assert "20 need me" in screen.text
        assert "lock: ben gate approve" in screen.text
        shutil.rmtree(guild.path)
        await screen.until("▲ unavailable: the content root is gone")
        await screen.press("enter")
        assert "crew is unavailable" in screen.text
        assert "incomplete 1/2" in screen.text
        await screen.press("j enter")
        await screen.until("0 Needs me · 20")
        await screen.press("q")
        await screen.until("▌ tide")
