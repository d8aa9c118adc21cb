"""The keys and the mouse, for everything but writing."""

import json
import os
import shutil

import pytest

from guildboard.core.errors import BadConfigError, GuildboardError
from guildboard.core.folders import FOLDERS
from guildboard.core.times import utc_now
from guildboard.core.user.settings import read_settings, settings_path
from guildboard.tui.keys import BINDINGS
from guildboard.tui.panes.table import PANES
from tests.support.guild import NASTY, NASTY_SHOWN, ago, dead_pid, finding, message
from tests.support.screen import NARROW, Display, make_app, opened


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
            assert keys[row][2:].removeprefix("2026-") in next(
                line for line in screen.list.split("\n") if "▌" in line
            )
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
        assert [command for command in BINDINGS if screen.bench.target_of(command) is None] == []


async def test_the_mouse_reaches_panes_rows_and_actions(demo):
    async with opened(demo, "mika", NARROW) as screen:

        async def click(text):
            y, line = next((y, line) for y, line in enumerate(screen.text.split("\n")) if text in line)
            await screen.pilot.click(offset=(line.index(text), y))
            await screen.settled()

        await click("1Reqs")
        await click("Delete the tables")
        assert screen.selected == "2026-12-25-0012"
        await click("v review")
        await click("cognitive")
        assert "● cognitive" in screen.text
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


async def test_the_sources_name_a_store_that_is_not_covered(guild, monkeypatch):
    monkeypatch.setenv("GUILD_DELTA_LEDGER", "ledger.md")
    async with opened(guild) as screen:
        await screen.press("e")
        assert "GUILD_DELTA_LEDGER replaces delta/" in screen.text


async def test_a_broken_file_turns_the_bar_and_repair_clears_it(guild):
    key = guild.issue()
    async with opened(guild) as screen:
        guild.write(f"issues/{key}.yaml", "id: [\n")
        await screen.until("unreadable: issues · incomplete 3/4")
        await screen.press("e")
        assert f"✗ issues/{key}.yaml" in screen.text
        assert "unreadable: issues · incomplete 3/4 · watching" in screen.text
        guild.issue()
        await screen.until("fresh · complete · watching")


async def test_paused_an_edit_shows_on_r_and_not_before_and_the_view_turns_stale(guild):
    path = guild.path / f"issues/{guild.issue(text='before')}.yaml"
    async with opened(guild, paused=True) as screen:
        stored = path.stat()
        path.write_bytes(path.read_bytes().replace(b"before", b"after!"))
        os.utime(path, ns=(stored.st_atime_ns, stored.st_mtime_ns))
        guild.lock()
        await screen.until("lock: ben")
        await screen.later(301)
        assert "read 5m ago · stale: content_root" in screen.text
        assert "after!" not in screen.text
        await screen.press("r")
        await screen.until(lambda: "after!" in screen.list and "after!" in screen.detail)
        await screen.until("fresh · complete")
        await screen.press("p")
        await screen.until("watching")


async def test_nothing_needs_you_never_comes_without_the_alert(guild):
    async with opened(guild, paused=True) as screen:
        assert "Nothing needs you." in screen.list
        assert "there is no issues/ directory yet" in screen.text
        await screen.later(301)
        assert "▲ stale: Nothing was waiting in what was read." in screen.list


@pytest.mark.parametrize("size", [(20, 6), (40, 10), (60, 15), (119, 33), (120, 34)])
async def test_at_any_size_the_alert_keeps_its_place(demo, size):
    demo.write("issues/i-2026-12-25-0099.yaml", "{")
    demo.lock(actor="x" * 100)
    async with opened(demo, "mika") as screen:
        await screen.pilot.resize_terminal(*size)
        for keys in ("j", "enter", "escape v", "escape ?", "escape ctrl+p", "escape /"):
            await screen.press(keys)
            assert "unreadable" in screen.part(screen.bench.bar.line)
            assert screen.part(screen.bench.bar.line) in screen.text


async def test_the_lock_ticks_warns_and_a_dead_holder_is_told_apart(guild):
    guild.lock(host="elsewhere", cwd="/srv/crew")
    async with opened(guild) as screen:
        screen.clock.now = utc_now()
        await screen.later(30)
        assert "▲ lock: ben gate approve 3" in screen.text
        assert "pid alive, held over 10s, other host: unreliable" in screen.text
        await screen.press("L")
        assert "/srv/crew" in screen.text
        guild.lock(dead_pid(), actor="cy")
        await screen.until("stale: pid dead")
        assert "ben gate approve" in screen.text.split("Recent holders")[1]
        await screen.press("c enter")
        await screen.until("lock: free")
        assert not (guild.path / ".guild-lock").exists()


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
        assert "1 new" in screen.text
    [path] = FOLDERS.state.rglob("*.json")
    assert json.loads(path.read_bytes())["version"] == 1
    path.write_bytes(b"{")
    async with opened(guild) as screen:
        assert "Needs me · 2" in screen.text


async def test_keys_can_be_rebound_and_help_follows(guild):
    guild.write(settings_path(), "keys: {approve: A, refresh: [f5, a]}")
    guild.request()
    async with opened(guild) as screen:
        assert "A approve" in screen.text
        await screen.press("? ctrl+d ctrl+d")
        assert "f5 a " in screen.text
        await screen.press("escape A")
        assert "enter approve" in screen.text


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("keys: {aprove: a}", "`keys.aprove`"),
        ("keys: {approve: Z, deny: Z}", "also bound"),
        ("keys: {quit: exit}", "not a key"),
        ("theme: sepia", "no theme sepia"),
    ],
)
def test_a_bad_binding_or_theme_is_named_before_the_screen_opens(guild, text, named):
    guild.write(settings_path(), text)
    with pytest.raises(GuildboardError, match=named):
        make_app(guild)


async def test_a_theme_of_the_user_is_switched_live_and_remembered(guild):
    guild.write(settings_path(), "# mine\nnotify: off\n")
    guild.write(FOLDERS.config / "themes/sepia.yaml", 'dark: false\nbackground: "#f4ecd8"')
    guild.write(FOLDERS.config / "themes/bare.yaml", "background: #f4ecd8")
    async with opened(guild) as screen:
        await screen.press("ctrl+p")
        await screen.type("sepia")
        await screen.press("enter")
        assert "#f4ecd8" in screen.app.export_screenshot()
        assert "#14161f" not in screen.app.export_screenshot()
    assert guild.text(settings_path()) == "# mine\nnotify: off\nversion: 1\ntheme: sepia\n"
    with pytest.raises(BadConfigError, match="in quotes"):
        make_app(guild, theme="bare")


async def test_the_bell_rings_only_for_something_new_that_needs_me(guild):
    guild.write(settings_path(), "notify: bell")
    guild.issue()
    app, rings = make_app(guild), []
    app.bell = lambda: rings.append(1)
    async with app.run_test() as pilot:
        screen = Display(pilot)
        await screen.loaded()
        guild.request(1, "completed")
        await screen.until(lambda: app.screen.board.rows("requests"))
        assert not rings
        guild.inbox("ada", message("hi"))
        await screen.until(lambda: rings == [1])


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
