"""What a new user sees first, and the verdict's form."""

import random
import re

import pytest

from guildboard.core.base.times import utc_now
from guildboard.core.demo.agents import Agents
from guildboard.core.demo.seed import demo_root
from guildboard.core.kinds import INBOXES, ISSUES, REQUESTS
from guildboard.core.store.lock import read_lock
from guildboard.core.store.reader import Reader
from tests.support.guild import NOW, message, write_settings
from tests.support.screen import MIDDLE, NARROW, WIDE, on_terminal

PANES = ["0 Needs me", "1 Requests", "2 Issues", "3 Inbox", "4 Agora plays", "5 Devil reviews"]


@pytest.mark.parametrize("size", [NARROW, MIDDLE, WIDE])
@pytest.mark.parametrize("which", ["guild", "demo"])
async def test_the_first_screen_names_the_panes_the_refresh_and_the_lock(request, which, size):
    root = request.getfixturevalue(which)
    root.lock()
    async with on_terminal(root, "mika", size) as screen:
        for words in (*PANES, "r refresh", "│ lock: "):
            assert words in screen.text
        await screen.press("?")
        assert screen.text.index("Marks") < screen.text.index("The envelope") < screen.text.index("Refresh")


async def test_the_panes_share_the_height_and_say_what_their_numbers_are(demo):
    async with on_terminal(demo, "mika", MIDDLE) as screen:
        assert [pane.size.height for pane in screen.bench.deck.panes[:6]] == [10, 3, 3, 3, 2, 2]
        assert "4 pending · 12 in all" in screen.text
        assert re.search(r"concluded 1 finding +on pr print layout", screen.text)
        assert re.search(r"pending +12-23-0001 Serve", screen.text)
        await screen.press("G")
        assert re.search(r"triage +i-12-25-0007 low: The build", screen.text)
        await screen.press("/")
        await screen.type("reason:read")
        assert re.search(r"unread +message", screen.text)
        await screen.press("escape 1 z G")
        assert "→" not in screen.list
        assert {"for wren", "by juno", "from otto"} <= set(re.findall(r"(?:for|by|from) \w+", screen.list))


@pytest.mark.parametrize("hour", range(0, 24, 5))
def test_the_demo_opens_with_ten_rows_and_soon_shows_a_lock_and_an_alert(cli, hour):
    cli.clock.now = NOW.replace(hour=hour)
    with demo_root(None, cli.clock.now) as root:
        assert (
            len(cli.json("list", "needs-me", "--root", root.config.content_root, "--actor", "mika")["items"])
            == 10
        )
        seen = []

        def look(_=0):
            now = utc_now()
            seen.append(
                (read_lock(root.config.content_root, now).state, Reader(root).read().envelope(now).alert)
            )

        steps = Agents(root, look, random.Random(0)).work()
        next(steps), next(steps), look()
    assert [(state != "free", alert) for state, alert in seen] == [
        (True, False),
        (False, True),
        (False, False),
    ]


async def test_after_is_picked_from_a_list_and_the_wait_reads_as_a_verb(guild):
    first = guild.request(1, "executing")
    async with on_terminal(guild, "boss", WIDE, undo=5) as screen:
        await screen.press("1 + x tab y enter")
        assert "will make a new request" in screen.text
        await screen.press("u + tab tab tab ctrl+p")
        assert "executing · request 1" in screen.text
        await screen.press("enter enter")
    assert [each.reason for each in guild.records(REQUESTS).values()][-1] == f"After {first}. y"


@pytest.mark.parametrize("has_code", [True, False])
async def test_an_ok_needs_no_words_and_a_rejection_does(coding, has_code):
    head = coding.commit("ada/fix", {"fix.py": "x\n"})
    key = coding.done("on ada/fix" if has_code else "nothing")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("v")
        assert "wrote earlier" not in screen.text
        await screen.press("r enter")
        assert "say what is wrong" in screen.text
        await screen.press("escape v o enter")
        await screen.press("1")
        assert "devil" not in screen.detail
    [request] = coding.guild.records(REQUESTS).values()
    [review] = request.reviews
    assert (request.id, review.verdict) == (key, "ok")
    assert review.comment == (f"(at commit {head[:10]})" if has_code else "(nothing to merge)")


async def test_the_diff_marks_what_it_cuts_and_lists_new_files_first(coding):
    coding.commit("ada/fix", {"app.py": "x\n", "scratch.txt": "x\n"})
    coding.done("on ada/fix. " + "And more. " * 60 + "The very end.")
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("D")
        assert "… i shows all" in screen.text
        assert "2 files:  scratch.txt (new)  app.py" in screen.text
        await screen.press("i")
        assert "very end." in screen.text
        await screen.press("escape n")
        await screen.paste("A long remark. " * 50)
        await screen.press("enter v")
        await screen.until("more lines; ↑ ↓")


async def test_an_abort_tells_the_executor_and_closes_the_questions(guild):
    key = guild.request(1, "executing", executor="ada")
    guild.inbox("ben", message(f"May I split {key}?", "ada"))
    write_settings("steers: [ben]")
    async with on_terminal(guild, "ben", WIDE) as screen:
        await screen.press("1 A n o enter")
    inboxes = guild.records(INBOXES)
    assert inboxes["ada"].messages[0].text == f"Please stop work on {key}. It is aborted: no"
    assert inboxes["ben"].messages[0].read


def test_a_script_closes_an_issue_with_an_abort(guild, cli):
    key, issue = guild.request(1, "executing", executor="ada"), guild.issue()
    cli(
        "do", "request.abort", key, "--reason", "no", "--close", issue, "--root", guild.path, "--actor", "ben"
    )
    assert (guild.records(ISSUES)[issue].state, guild.records(INBOXES)) == ("resolved", {})


async def test_a_later_round_says_once_where_to_go_on(coding):
    write_settings(f"brief: {{{coding.path}: Start a new branch.}}")
    coding.commit("ada/fix", {"fix.py": "x\n"})
    key = coding.done("on ada/fix", reason="Because.\n\nStart a new branch.")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("N tab")
        await screen.type("More")
        await screen.press("enter")
    assert [each.reason for each in coding.guild.records(REQUESTS).values() if each.id != key] == [
        f"Follows {key}. More\n\nThe work so far is on the branch ada/fix.\n\nThe brief of {key}:\nBecause."
    ]
