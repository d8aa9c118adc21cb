"""What holds for every screen and dialog."""

import gc
import re
import threading

import pytest
from textual.geometry import Region
from textual.widgets import DataTable

from guildboard.core.base.doc import Line
from guildboard.core.live import registry_monitor
from guildboard.core.store import files
from guildboard.tui.dialogs.picker import Option
from guildboard.tui.panes import deck
from guildboard.tui.panes.pane import Pane
from guildboard.tui.widgets.editor import Editor
from guildboard.tui.workbench import commands
from guildboard.tui.workbench.parts import CommandGroup, using
from tests.support.guild import states
from tests.support.screen import NARROW, opened


@pytest.mark.parametrize("opening", ["F", "ctrl+p p e a r"])
async def test_choosing_a_record_that_has_just_gone_is_refused(guild, opening):
    target = guild.issue(1, text="pear")
    guild.request(reason=target)
    async with opened(guild) as screen:
        await screen.press(opening)
        (guild.path / f"issues/{target}.yaml").unlink()
        await screen.until(lambda: not screen.bench.parts.root.board.rows("issues"))
        await screen.press("enter")
        assert f"{target} is no longer there" in screen.text


async def test_an_unforeseen_error_in_a_command_is_shown_and_the_app_goes_on(guild, monkeypatch):
    guild.request()
    async with opened(guild) as screen:
        monkeypatch.setattr(screen.bench.target_of("copy_id"), "action_copy_id", lambda: 1 / 0)
        await screen.press("y")
        assert "ZeroDivisionError" in screen.text
        await screen.press("enter a enter")
        screen.app.shared.faults.clear()
    assert states(guild) == ["approved"]


async def test_forms_that_are_opened_and_closed_at_once_neither_crash_nor_pile_up(guild):
    guild.request()
    async with opened(guild, size=(60, 15)) as screen:
        await screen.press("a")
        editor = screen.bench.query_one(Editor)
        await screen.press("escape")
        editor._component_styles.clear()
        assert len(editor.render_lines(Region(0, 0, 5, 1))) == 1
        del editor
        for _ in range(80):
            screen.send("a")
            screen.send("escape")
        await screen.until(lambda: not screen.app.message_queue_size and screen.app.shared.inputs.idle, 60)
        gc.unfreeze()
        gc.collect()
        assert sum(isinstance(each, Editor) and each.is_attached for each in gc.get_objects()) == 0
        assert sum(type(each) is Editor for each in gc.get_objects()) < 20


async def test_while_a_write_is_slow_the_screen_is_live_and_later_keys_wait(guild, slow_write):
    for number in (1, 2):
        guild.request(number)
    async with opened(guild) as screen:
        for key in ("a", "enter", "d", "x", "enter"):
            screen.send(key)
        await screen.until("writing…")
        guild.issue()
        await screen.until("Needs me · 3")
        assert states(guild) == ["pending", "pending"]
        slow_write.set()
        await screen.settled()
    assert states(guild) == ["approved", "denied"]


async def test_a_pane_of_a_stock_widget_is_one_line_of_the_table_and_has_its_own_keys(guild, monkeypatch):
    class Members(DataTable, Pane):
        whole_width = True

        def show(self, frame):
            if not self.row_count and frame.board.snapshot.members:
                self.add_columns("name", "role")
                self.add_rows((name, "member") for name in frame.board.snapshot.members)

    monkeypatch.setattr(deck, "PANES", (*deck.PANES, deck.PaneEntry("Table", lambda _: Members())))
    async with opened(guild) as screen:
        await screen.press("[ down down right")
        assert screen.bench.deck.pane.cursor_coordinate == (2, 1)
        await screen.until("cy ")
        assert "─ Table ─" in screen.text
        await screen.press("1")
        assert screen.bench.deck.pane.heading == "1 Requests"


async def test_a_group_of_commands_is_one_line(guild, monkeypatch):
    class Greeting(CommandGroup):
        def palette(self):
            return [using(Option("greet", self.root.board.actor), self.dialogs.flash)]

        def banner(self):
            return [Line((("good morning", ""),))]

    monkeypatch.setattr(commands, "GROUPS", (*commands.GROUPS, Greeting))
    async with opened(guild) as screen:
        await screen.command("greet")
        assert "good morning" in screen.text
        assert screen.part(screen.bench._flash).strip() == "ada"


async def test_a_dialog_blanks_no_wide_character_at_the_edge_of_a_pane_behind_it(guild):
    text = "潮" * 44
    guild.issue(1, text=text)
    guild.issue(2, text=f"a{text}")
    async with opened(guild) as screen:
        for shift in ("", "a"):
            await screen.press("ctrl+p")
            await screen.type(f"{shift}潮")
            lines = [line for line in screen.text.split("\n") if "open · " in line and "潮" in line]
            assert lines
            assert not any(
                re.search("潮 +潮", line.partition("open · ")[2].partition("│")[0]) for line in lines
            )
            await screen.press("escape")


async def test_the_overview_reads_nothing_while_drawing_survives_an_error_and_lists_only_its_keys(
    cli, guild, monkeypatch
):
    cli("roots", "add", "crew", guild.path)
    guild.lock()
    threads, open_file = set(), files.os.open

    def noting(path, *more, **options):
        if str(path).startswith(str(guild.path)):
            threads.add(threading.current_thread())
        return open_file(path, *more, **options)

    monkeypatch.setattr(files.os, "open", noting)
    async with opened(None) as screen:
        await screen.until("lock: ben")
        assert threads
        assert threading.current_thread() not in threads
        with monkeypatch.context() as patch:
            patch.setattr(registry_monitor, "summarise", lambda *_: 1 / 0)
            await screen.until("reading failed")
        guild.request()
        await screen.until("1 pending")
        await screen.press("?")
        assert "Refresh: read every source again" in screen.text
        assert [word for word in ("Approve", "Filter", "Requests", "In a form") if word in screen.text] == []


async def test_text_in_the_detail_is_selected_and_copied_as_it_was_before_wrapping(guild):
    url = "https://example.org/" + "x" * 90
    guild.issue(text=f"\tsee {url} ⚠️ 👩‍💻 👍🏽 now")
    async with opened(guild, size=NARROW) as screen:
        detail = screen.bench.deck.detail
        lines = screen.detail.split("\n")
        first = next(n for n, line in enumerate(lines) if line.startswith("    see"))
        last = next(n for n, line in enumerate(lines) if "now" in line)
        assert "\ufe0f" not in screen.text
        await screen.pilot.mouse_down(detail, offset=(6, first + 1))
        await screen.pilot.hover(detail, offset=(70, last + 1))
        await screen.pilot.mouse_up(detail, offset=(70, last + 1))
        await screen.until("copied")
        assert screen.app.clipboard == f"see {url} ⚠️ 👩‍💻 👍🏽 now"
