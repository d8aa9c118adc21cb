"""A morning's eight tasks in one run, with the keys of each counted."""

import pytest

from guildboard.core import kinds
from tests.support.screen import NARROW, WIDE, opened


async def triage(guild, actor, size):
    """Returns the keys of each task."""
    mail = guild.records(kinds.INBOXES)[actor].messages
    tasks = []

    async def task(*steps):
        """A step is a key, or a check of the screen, or text to type in quotes."""
        for step in steps:
            if callable(step):
                assert step(), screen.text
            else:
                await (screen.type(step[1:-1]) if step[0] == '"' else screen.press(step))
        tasks.append(" ".join(step for step in steps if isinstance(step, str) and step[0] != '"'))

    def reads(text):
        return lambda: "".join(text.split())[:20] in "".join(screen.detail.split())

    def record(store, key):
        return guild.records(store)[key]

    async with opened(guild, actor, size, undo=5) as screen:
        await task(lambda: f"0 Needs me · {screen.state.count}" in screen.text)
        waiting = {
            reason: [record(kinds.REQUESTS, need.id) for need in screen.state.rows if need.reason == reason]
            for reason in ("decide", "review")
        }
        [_, approved, denied, _], [reviewed] = waiting.values()
        issues = [row.id for row in screen.bench.parts.root.board.rows("issues")[:3]]
        play = record(kinds.PLAYS, screen.bench.parts.root.board.rows("plays")[0].id)
        read = [reads(each.text) for each in mail]
        await task("3", read[0], "m", read[1], "m", read[2], "m", read[3], "j", read[4])
        await task(
            "G", read[0], "f", reads(approved.action), "f", lambda: screen.selected == approved.promoted_from
        )
        await task(
            "backspace", reads(approved.reason), "a", "enter", reads(denied.reason), "d", '"not now"', "enter"
        )
        jump = ("ctrl+p", f'"{reviewed.id}"', "enter")
        await task(*jump, reads(reviewed.action), "v", "c", "tab", '"needs a test"', "enter")
        await task("2", "g", "c", "enter", "d", "enter", "P", "enter")
        await task("4", reads(play.cliff.cliff), "s", "enter")
        await task("5", "t", lambda: len(screen.list.strip().split("\n")) == 3 and "concluded" in screen.list)
        assert screen.keys == 32

    assert [each.read for each in record(kinds.INBOXES, actor).messages] == [True] * 3 + [False] * 2
    assert record(kinds.REQUESTS, approved.id).state == "approved"
    assert record(kinds.REQUESTS, denied.id).deny_reason == "not now"
    [review] = record(kinds.REQUESTS, reviewed.id).reviews
    assert review.by == actor
    assert review.lense == "devil"
    assert review.verdict == "concern"
    assert review.comment == "needs a test"
    assert [record(kinds.ISSUES, key).state for key in issues] == ["resolved", "deferred", "resolved"]
    assert issues[2] in [each.promoted_from for each in guild.records(kinds.REQUESTS).values()]
    assert record(kinds.PLAYS, play.key).state == "playing"
    return tasks


@pytest.mark.parametrize("size", [WIDE, NARROW])
async def test_on_the_demo_guild(demo, size):
    assert [len(keys.split()) for keys in await triage(demo, "mika", size)] == [0, 5, 3, 5, 6, 8, 3, 2]


async def test_on_the_real_morning(real_root):
    assert len(" ".join(await triage(real_root("morning"), "nao", WIDE)).split()) <= 34
