"""A task on the screen: sending back, its rounds, its questions, the brief, and handing on."""

import pytest

from guildboard.core import kinds
from guildboard.core.user.settings import read_settings
from tests.support.guild import ago, message, write_settings
from tests.support.screen import MIDDLE, WIDE, on_terminal


def requests(guild):
    return list(guild.records(kinds.REQUESTS).values())


async def test_reject_and_send_back_take_three_keys_and_one_undo(coding):
    coding.commit("ada/fix", {"fix.py": "x\n"})
    key = coding.done("on ada/fix", action="Fix issue i-2026-12-25-0004: the crash")
    async with on_terminal(coding.guild, "boss", MIDDLE, undo=5) as screen:
        await screen.press("D j j n x enter v r enter u")
        await screen.later(10)
        assert [each.reviews for each in requests(coding.guild)] == [()]
        await screen.press("v enter")
        await screen.later(10)
        await screen.until(lambda: len(requests(coding.guild)) == 2)
        await screen.press("1")
        await screen.until("round 2 · Fix: the crash")
        await screen.press("g")
        assert f"round 2: Follows {key}: fix.py:1 x" in " ".join(screen.detail.split())
        assert "round 1" not in screen.list
        await screen.press("t")
        assert "└ round 1" in screen.list
    assert [each.state for each in requests(coding.guild)] == ["completed", "approved"]
    assert len(coding.ask("list", "requests")["items"]) == 2


async def test_an_ok_sends_nothing_back_and_asks_for_no_lense(coding):
    coding.commit("ada/fix", {"fix.py": "x\n"})
    coding.done("on ada/fix")
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("v r")
        assert "more: lense" in screen.text
        await screen.press("o enter")
        assert "your own" not in screen.text
    assert len(requests(coding.guild)) == 1


async def test_an_open_question_is_on_the_row_and_in_both_forms(coding):
    write_settings("steers: [cy]\n")
    key = coding.accepted("ada/fix", {"fix.py": "x\n"})
    coding.guild.inbox("cy", message(f"Hold the merge of {key}", "ada", "cy", type="question"))
    async with on_terminal(coding.guild, "cy") as screen:
        await screen.press("1")
        assert "? to merge" in screen.list
        for form in "vI":
            await screen.press(form)
            assert "ada asks: Hold the merge" in screen.part(screen.bench.dialogs.open[-1]._preamble)
            await screen.press("escape")


async def test_the_brief_is_edited_in_the_palette_and_waiting_work_rings_when_it_is_due(guild):
    first = guild.request(1, "executing", at=ago(minutes=1))
    async with on_terminal(guild, "boss", WIDE) as screen:
        await screen.command("standing brief")
        await screen.type(brief := "Keep it short.")
        await screen.press("enter")
        assert list(read_settings().brief.values()) == [brief]
        await screen.press("1 + a tab w tab tab")
        await screen.type(first)
        await screen.press("enter")
        await screen.until("1 waiting")
        assert requests(guild)[-1].reason == f"After {first}. w\n\n{brief}"
        await screen.press("g")
        assert "‖ waiting" in screen.list
        await screen.press("a")
        assert f"▲ it waits for {first}" in screen.text
        await screen.press("escape 0")
        news = []
        screen.bench.announcer.tell = news.extend
        guild.request(1, "completed")
        await screen.until(f"{first} is completed")
        assert [need.reason for need in news if need.rings] == ["decide"]


async def test_work_that_waits_no_longer_is_approved_with_no_warning(guild):
    first = guild.request(1, "completed")
    key = guild.request(2, reason=f"After {first}.")
    async with on_terminal(guild, "boss", WIDE) as screen:
        await screen.press("0 g a")
        assert "it waits for" not in screen.text
        await screen.press("enter")
        await screen.until(f"✓ approved {key}")


async def test_handing_on_is_no_failure_and_tells_the_old_executor(guild, cli):
    brief = "A long brief. " * 40 + "The end."
    key = guild.request(1, "approved", "boss", executors=["ada"], reason=brief)
    async with on_terminal(guild, "boss", WIDE) as screen:
        await screen.press("R")
        assert f"Re {key}: I have seen no sign" in screen.text
        await screen.press("escape N b enter")
        await screen.press("1 t G")
        assert "↳ handed on" in screen.list
        assert "failed" not in screen.text
    old, new = requests(guild)
    assert (old.state, new.workers, brief in new.reason) == ("failed", ["ben"], True)
    [mail] = guild.records(kinds.INBOXES)["ada"].messages
    assert mail.text == f"Please stop work on {key}. It is handed on as {new.id}."
    digest = cli.json("digest", "--root", guild.path)
    assert (digest["failed"], digest["handed_on"]) == ([], [key])
    assert cli.json("list", "needs-me", "--root", guild.path, "--filter", "reason:failed")["items"] == []


async def test_sent_shows_the_recipient(guild):
    guild.inbox("ben", message("hello", "ada", "ben"))
    async with on_terminal(guild) as screen:
        await screen.press("3 t t")
        assert "→ ben" in screen.list


@pytest.mark.parametrize("key", "vN")
async def test_a_form_opens_for_marked_rows_of_which_one_was_broken_when_it_was_marked(coding, key):
    first = coding.done("done")
    coding.done("done", 2)
    async with on_terminal(coding.guild, "boss", paused=True) as screen:
        await screen.press("j")
        coding.guild.write(f"requests/completed/{first}.yaml", "a: [")
        await screen.press(f"k space space {key}")
        assert "2 marked rows" in screen.text
