"""`S`, and the thread as a conversation."""

import asyncio

import pytest

from tests.support.git import commit_code
from tests.support.guild import ago
from tests.support.screen import NARROW, on_terminal, opened

REVIEWS = [
    {"by": "cy", "lense": "devil", "verdict": "ok", "comment": f"remark {n}", "at": ago(hours=4, minutes=-n)}
    for n in range(30)
]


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


async def test_a_search_with_no_words_lands_on_the_title(guild):
    guild.request(
        1, "completed", action="pear", reviews=[*REVIEWS, {**REVIEWS[-1], "comment": "2026-12-25-0001"}]
    )
    async with opened(guild, size=NARROW) as screen:
        await screen.press("S")
        await screen.type("state:completed")
        await screen.press("enter")
        assert screen.detail.startswith("pear")


async def test_no_match_says_that_a_file_could_not_be_read(guild):
    guild.write("issues/i-2026-12-25-0001.yaml", "zebra: [")
    async with opened(guild) as screen:
        await screen.press("S z e b")
        assert "incomplete: None of" in screen.text


async def test_the_thread_is_a_conversation_and_pane_keys_work_in_it(guild):
    issue = guild.issue(text="the idea")
    guild.request(reason=f"for {issue}", reviews=REVIEWS[:1])
    async with opened(guild, size=NARROW) as screen:
        await screen.press("T")
        assert "cy ok in 12-25-0001" in screen.text
        await screen.press("} } } enter")
        assert screen.selected == issue
        await screen.press("T 3")
        assert (screen.bench.deck.pane.heading, screen.bench.dialogs.open) == ("3 Inbox", [])


async def test_a_query_that_grows_and_shrinks_finds_what_the_file_holds_now(guild):
    for number, action in enumerate(("pear", "apple", "pear tree"), 1):
        guild.request(number, action=action)
    async with on_terminal(guild) as screen:
        await screen.press("1 / p e a r space t")
        await screen.press("r")
        assert "1 of 3" in screen.text
        await screen.press("backspace backspace backspace")
        assert "2 of 3" in screen.text
        guild.request(2, action="a pear after all")
        await screen.until("3 of 3")
        assert len(screen.bench.parts.root.board.snapshot.texts) == 3


SPELLINGS = [
    ("istanbul", "İstanbul"),
    ("ışık", "Işık"),
    ("cafe", "café"),
    ("café", "cafe\u0301"),
    ("strasse", "Straße"),
    ("ガイド", "ｶﾞｲﾄﾞ"),
]


@pytest.mark.parametrize(("typed", "written", "hits"), [*((*each, 1) for each in SPELLINGS), ("か", "が", 0)])
async def test_a_search_the_detail_and_the_diff_fold_text_alike(guild, cli, typed, written, hits):
    commit = commit_code(guild.path, "Work", {"a.txt": f"in {written} it is\n"})
    guild.request(reason=f"see {written}, commit {commit}", reviews=[{**REVIEWS[0], "lense": written}])
    for query in (typed, f"lense:{typed}"):
        found = await asyncio.to_thread(cli.json, "search", query, "--root", guild.path)
        assert len(found["items"]) == hits
    async with opened(guild) as screen:
        for keys, places in (("enter /", 2), ("escape D /", 1)):
            await screen.press(keys)
            await screen.type(typed)
            assert f"{hits * places} hit" in screen.text
