"""`S`, a filter that is scanned in the background, and the thread as a conversation."""

import threading

import pytest

from guildboard.core.store import texts
from guildboard.tui.panes import list_state
from tests.support.guild import ago, states
from tests.support.screen import NARROW, opened

REVIEWS = [
    {"by": "cy", "lense": "devil", "verdict": "ok", "comment": f"remark {n}", "at": ago(hours=4, minutes=-n)}
    for n in range(30)
]


@pytest.fixture
def slow_scan(monkeypatch):
    """Every list counts as long, and each piece of one row waits for the test."""
    allowed, real = threading.Semaphore(0), texts._of_files
    monkeypatch.setattr(list_state, "_FEW", 1)
    monkeypatch.setattr(texts, "_FIRST_PIECE", 1)
    monkeypatch.setattr(texts, "_LARGEST_PIECE", 1)
    monkeypatch.setattr(texts, "_of_files", lambda *given: allowed.acquire(timeout=30) and real(*given))
    yield allowed
    allowed.release(1000)


@pytest.mark.parametrize("opening", ["S", "ctrl+p"])
async def test_a_hit_shows_its_line_and_enter_lands_on_that_entry(guild, opening):
    key = guild.request(1, "completed", reviews=REVIEWS)
    guild.request(2)
    async with opened(guild, size=NARROW) as screen:
        await screen.press(opening)
        await screen.type('"mark 20"')
        await screen.press("enter" if opening == "ctrl+p" else "")
        assert "remark 20" in screen.text
        assert "request 2" not in screen.text
        await screen.press("enter")
        assert screen.selected == key
        await screen.until(lambda: "remark 20" in "".join(screen.detail.split("\n")[:2]))


async def test_a_filter_that_was_just_saved_works_in_a_search(guild):
    guild.request(action="pear")
    guild.request(2, action="plum")
    async with opened(guild) as screen:
        await screen.press("/ p e a r enter")
        await screen.command("save this filter")
        await screen.press("f enter escape S @ f")
        assert "1 record" in screen.text


async def test_no_match_says_that_a_file_could_not_be_read(guild):
    guild.write("issues/i-2026-12-25-0001.yaml", "zebra: [")
    async with opened(guild) as screen:
        await screen.press("S z e b")
        assert "incomplete: None of" in screen.text


async def test_rows_arrive_as_they_are_found_and_a_key_waits_for_all(guild, slow_scan):
    for number, action in enumerate(("pear", "apple", "pear tree"), 1):
        guild.request(number, action=action)
    async with opened(guild) as screen:
        await screen.press("1 / p")
        assert "Searching…" in screen.list
        slow_scan.release(1)
        await screen.until("1+… of 3")
        first = screen.state.scan
        await screen.press("e")
        for key in ("enter", "G", "a", "enter"):
            screen.send(key)
        slow_scan.release(100)
        await screen.settled()
        assert len(first.found) == 1
    assert states(guild) == ["pending", "pending", "approved"]


async def test_the_thread_is_a_conversation_and_pane_keys_work_in_it(guild):
    issue = guild.issue(text="the idea")
    guild.request(reason=f"for {issue}", reviews=REVIEWS[:1])
    async with opened(guild, size=NARROW) as screen:
        await screen.press("T")
        assert "cy ok · devil in 12-25-0001" in screen.text
        await screen.press("} } } enter")
        assert screen.selected == issue
        await screen.press("T 3")
        assert (screen.bench.deck.pane.heading, screen.bench.dialogs.open) == ("3 Inbox", [])
