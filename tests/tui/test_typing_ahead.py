"""Input answers only what was on screen, and nothing that was confirmed is lost."""

import signal
import weakref

import pytest
from textual import events

from guildboard.core import kinds
from guildboard.core.base.folders import FOLDERS
from guildboard.core.kinds import REQUESTS
from tests.support.git import commit
from tests.support.guild import ago, message, states, write_settings
from tests.support.screen import NARROW, opened
from tests.support.terminal import workbench


@pytest.mark.parametrize("undo", [0, 5])
async def test_keys_typed_ahead_do_not_confirm_a_conflict(guild, undo):
    key = guild.request(1)
    guild.request(2)
    async with opened(guild, undo=undo) as screen:
        await screen.press("a")
        guild.request(1, action="drop the database")
        await screen.burst("enter a enter")
        assert "typed ahead: a‹enter›" in screen.text
        assert f"{key}  drop the database" in screen.text
        await screen.press("enter")
        assert states(guild) == ["pending", "pending"]
        await screen.press("ctrl+g")
    assert states(guild) == ["approved", "pending"]
    assert "note" not in guild.value(f"requests/approved/{key}.yaml")["status_log"][-1]


async def test_a_record_that_changed_behind_typed_keys_is_not_decided_unseen(guild, slow_write):
    guild.request(1)
    guild.request(2)
    async with opened(guild) as screen:
        for key in ("a", "enter", "a", "enter"):
            screen.send(key)
        await screen.until("writing…")
        guild.request(2, action="drop the database")
        await screen.until(lambda: screen.bench.parts.root.board.rows("needs-me")[1].title.startswith("drop"))
        slow_write.set()
        await screen.until("had not been on screen")
    assert states(guild) == ["approved", "pending"]


async def test_typing_ahead_still_goes_down_the_queue_and_acts_twice_on_one_record(guild):
    for number in (1, 2):
        guild.request(number)
    async with opened(guild) as screen:
        await screen.burst("1 a enter a enter g s enter")
    assert states(guild) == ["executing", "approved"]


async def test_a_busy_lock_drops_what_was_typed_ahead(guild, impatient):
    first, _ = guild.issue(1), guild.issue(2)
    guild.lock()
    async with opened(guild) as screen:
        await screen.burst("2 c enter d enter")
        assert "typed ahead: d‹enter›" in screen.text
        (guild.path / ".guild-lock").unlink()
        await screen.press("enter")
    assert [each.state for each in guild.records(kinds.ISSUES).values()] == ["resolved", "open"]
    assert "note" not in guild.value(f"issues/{first}.yaml")["state_log"][0]


@pytest.mark.parametrize("refused", ["f", "d enter", "v enter"])
async def test_input_is_dropped_until_a_refusal_has_been_on_screen_for_a_while(guild, refused):
    guild.request()
    async with opened(guild, reading_seconds=600) as screen:
        await screen.press(f"{refused} a enter")
        await screen.paste("my text")
        assert "typed ahead: a‹enter›my text" in screen.text
        await screen.press("ctrl+c")
        await screen.until(lambda: screen.ended)
    assert states(guild) == ["pending"]


async def test_who_you_are_is_asked_once_and_only_the_workbench_remembers(guild, cli):
    for number in (1, 2):
        guild.request(number)
    async with opened(guild, None) as screen:
        await screen.burst("a enter a enter")
        await screen.press("enter")
        assert "nothing is chosen" in screen.text
        assert states(guild) == ["pending", "pending"]
        await screen.press("down enter escape")
    async with opened(guild, None) as screen:
        assert "as boss (remembered)" in screen.text
        await screen.press("a enter")
    async with opened(guild, "cy") as screen:
        assert "as cy " in screen.text
    assert guild.records(kinds.REQUESTS)["2026-12-25-0001"].status_log[-1].by == "boss"
    assert "needs an actor" in cli("list", "requests", "--filter", "is:mine", "--root", guild.path, status=2)
    assert "no actor" in cli("do", "request.approve", "2026-12-25-0002", "--root", guild.path, status=1)


@pytest.mark.parametrize("wheel", [False, True])
async def test_a_click_means_the_record_that_was_drawn_there(guild, slow_write, wheel):
    guild.inbox("ada", *(message(f"mail {number}", at=ago(hours=9 - number)) for number in range(4)))
    async with opened(guild, size=NARROW) as screen:
        await screen.press("3")
        screen.send("m")
        x, y = screen.bench.deck.pane.content_region.offset + (4, 1)  # noqa: RUF005
        place = (None, x, y, 0, 0, 1, False, False, False)
        for event in [events.MouseScrollDown] if wheel else [events.MouseDown, events.MouseUp]:
            screen.app.post_message(event(*place))
        screen.send("m")
        await screen.until(lambda: len(screen.app.shared.inputs._queue) == 2)
        slow_write.set()
        await screen.settled()
    assert [each.read for each in guild.records(kinds.INBOXES)["ada"].messages] == [True, True, False, False]


@pytest.mark.parametrize("keys", ["u", "k u"])
async def test_an_undo_behind_a_slow_write_is_in_time(guild, slow_write, keys):
    guild.request()
    guild.inbox("ada", message("hi"))
    async with opened(guild, undo=5) as screen:
        await screen.press("d n o enter")
        await screen.later(3)
        for key in ("m", *keys.split()):
            screen.send(key)
        await screen.until(lambda: not screen.app.message_queue_size)
        await screen.later(10)
        slow_write.set()
        await screen.settled()
        assert not screen.bench.parts.root.outbox.unfinished
    assert states(guild) == ["pending"]


async def test_undo_works_on_the_results_sheet_and_the_wait_starts_after_it(guild):
    keys = [guild.request(number) for number in (1, 2, 3)]
    async with opened(guild, undo=5) as screen:
        await screen.press("space space space d n o")
        guild.do("request.approve", keys[1], "cy")
        await screen.press("enter")
        await screen.later(60)
        assert "2 of 3 about to be written" in screen.text
        await screen.press("u")
        assert "took back" in screen.text
    assert states(guild) == ["pending", "approved", "pending"]
    assert not list(FOLDERS.state.glob("outbox/*/*.json"))


@pytest.mark.parametrize(("undo", "ending"), [(0, "closed"), (600, "closed"), (600, "killed")])
def test_what_was_confirmed_is_shown_at_the_next_start_and_not_written(guild, undo, ending):
    write_settings(f"undo_seconds: {undo}")
    key = guild.request()
    guild.lock()
    with workbench(guild) as terminal:
        terminal.send("dtoo risky\r")
        terminal.shows("will deny" if undo else "writing…")
        terminal.hang_up() if ending == "closed" else terminal.process.kill()
        terminal.process.wait(30)
    (guild.path / ".guild-lock").unlink()
    write_settings("undo_seconds: 0")
    with workbench(guild) as terminal:
        terminal.shows(f"deny {key} was not written")
        terminal.send("!")
        terminal.shows("reason: too risky")
        assert states(guild) == ["pending"]
        terminal.send("\r")
        terminal.shows("enter deny")
        terminal.send("\rq")
        assert terminal.finish() == 0
    assert guild.value(f"requests/denied/{key}.yaml")["deny_reason"] == "too risky"
    assert not list(FOLDERS.state.glob("outbox/*/*.json"))


async def test_a_failure_on_leaving_is_in_the_overview_and_back_in_the_root(guild, cli):
    key = guild.request()
    cli("roots", "add", "crew", guild.path)
    async with opened(None, undo=600) as screen:
        await screen.press("enter")
        await screen.loaded()
        await screen.press("d n o enter")
        (guild.path / f"requests/pending/{key}.yaml").unlink()
        await screen.press("q")
        await screen.until("1 not written")
        await screen.press("enter")
        await screen.loaded()
        await screen.press("!")
        assert "Its record is gone" in screen.text
        await screen.press("d")
        assert "not written" not in screen.text


@pytest.mark.parametrize("how", [None, "\x03", signal.SIGTERM])
def test_leaving_waits_for_a_busy_lock_once_and_can_be_hurried(guild, how):
    write_settings("undo_seconds: 600")
    for number in range(1, 21):
        guild.request(number)
    guild.lock()
    # One wait, or none, is within the patience of this test. Twenty, or an unhurried one, are not.
    script = f"from guildboard.core.write import locking; locking.PATIENCE_SECONDS = {600 if how else 2}\n"
    with workbench(guild, start=("-c", f"{script}from guildboard.cli.main import main; main()")) as terminal:
        terminal.send(" " * 20 + "a\r")
        terminal.shows("will approve 20 rows")
        terminal.send("q")
        terminal.shows("will approve now")
        if how:
            terminal.send(how) if isinstance(how, str) else terminal.process.send_signal(how)
        assert terminal.finish() == 1
        assert terminal.output.rpartition(b"\x1b[?1049l")[2].count(b"was not written") == 20


@pytest.mark.parametrize("way", ["overview", "past"])
async def test_a_root_that_is_left_is_freed(guild, cli, way):
    guild.request()
    commit(guild.path)
    cli("roots", "add", "crew", guild.path)
    async with opened(guild if way == "past" else None) as screen:
        if way == "past":
            await screen.until("all records committed")
        await (screen.command("as of 2026") if way == "past" else screen.press("enter"))
        await screen.loaded()
        await screen.press("a escape" if way == "overview" else "j")
        contents = weakref.ref(screen.bench.parts.root.board.snapshot.stores[kinds.REQUESTS].contents)
        await screen.press("q")
        await screen.until(lambda: contents() is None)


async def test_keys_typed_at_a_form_that_hangs_reach_no_other_record(guild, slow_write, monkeypatch):
    monkeypatch.setattr("guildboard.tui.dialogs.stack._HANG_SECONDS", 0)
    first, second = guild.request(1), guild.request(2)
    async with opened(guild, "boss") as screen:
        await screen.press("a")
        screen.send("enter")
        await screen.until("writing…")
        for key in ("enter", "a", "enter"):
            screen.send(key)
        await screen.until(
            lambda: screen.app.shared.inputs.unanswered_since and not screen.app.message_queue_size
        )
        slow_write.set()
        await screen.until("dropped, as it was typed ahead: ‹enter›a‹enter›")
    states = {id: each.state for id, each in guild.records(REQUESTS).items()}
    assert states == {first: "approved", second: "pending"}
