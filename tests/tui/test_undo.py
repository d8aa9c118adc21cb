"""A final action waits before it touches the disk."""

from guildboard.core import kinds
from tests.support.guild import finding, message, states
from tests.support.screen import NARROW, opened


async def test_it_is_written_when_its_time_is_up_and_not_called_done_before(guild):
    first, second = guild.request(1), guild.request(2)
    async with opened(guild, undo=5, size=NARROW) as screen:
        await screen.press("a enter")
        assert screen.selected == second
        await screen.later(4)
        assert "will approve in 1s" in screen.list
        assert "approved" not in screen.text
        assert states(guild) == ["pending", "pending"]
        await screen.later(1)
        await screen.until(f"approved {first}")
        await screen.press("u")
        assert "never reverted" in screen.text
    assert states(guild) == ["approved", "pending"]


async def test_u_takes_back_the_newest_and_returns_to_it_with_the_draft(guild):
    keys = [guild.request(number) for number in (1, 2, 3)]
    async with opened(guild, undo=5) as screen:
        await screen.press("a enter d n o p e enter 2 u")
        assert screen.selected == keys[1]
        assert not screen.bench.dialogs.open
        await screen.press("d")
        assert "nope" in screen.text
    assert states(guild) == ["approved", "pending", "pending"]


async def test_a_bulk_action_is_taken_back_as_one(guild):
    keys = [guild.request(number) for number in (1, 2, 3)]
    async with opened(guild, undo=5) as screen:
        await screen.press("space space a enter")
        assert screen.list.count("will approve") == 2
        await screen.press("u")
        assert list(screen.state.marks) == keys[:2]
    assert states(guild) == ["pending"] * 3


async def test_another_action_on_the_record_writes_what_waits_for_it_alone(guild):
    for number in (1, 2):
        guild.request(number)
    async with opened(guild, undo=5) as screen:
        await screen.press("1 a enter a enter s")
        assert states(guild) == ["pending", "approved"]
        await screen.press("enter")
    assert states(guild) == ["approved", "executing"]


async def test_two_findings_of_one_review_do_not_conflict(guild):
    key = guild.review(finding(1), finding(2))
    async with opened(guild, undo=5) as screen:
        await screen.press("c enter c enter")
    assert guild.records(kinds.REVIEWS)[key].open_findings == []


async def test_a_refusal_comes_at_once_from_the_rehearsal(guild):
    key = guild.request()
    async with opened(guild, undo=5, paused=True) as screen:
        await screen.press("d n o")
        guild.do("request.approve", key, "cy")
        await screen.press("enter")
        assert "changed since you saw it" in screen.text
        assert not screen.bench.parts.root.outbox.waiting


async def test_notes_and_mark_read_do_not_wait(guild):
    key = guild.issue()
    guild.inbox("ada", message("hi"))
    async with opened(guild, undo=5) as screen:
        await screen.press("m n x enter")
        assert guild.records(kinds.INBOXES)["ada"].unread == 0
        assert len(guild.records(kinds.ISSUES)[key].notes) == 1


async def test_a_late_failure_stays_on_screen_with_its_text_until_it_is_dealt_with(guild, impatient):
    key = guild.request()
    async with opened(guild, undo=5) as screen:
        await screen.press("d n o enter")
        guild.lock()
        await screen.later(5)
        await screen.until(f"deny {key} was not written: the lock is held")
        await screen.press("j 2 escape 0")
        await screen.later(20)
        assert "was not written" in screen.text
        (guild.path / ".guild-lock").unlink()
        await screen.press("! enter enter")
        assert "was not written" not in screen.text
    assert guild.value(f"requests/denied/{key}.yaml")["deny_reason"] == "no"
    assert screen.app.finish() == []
