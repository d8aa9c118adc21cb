"""No key lands on a record that the user did not choose."""

import pytest

from guildboard.core import kinds
from tests.support.guild import ago, finding, message, states
from tests.support.screen import NARROW, WIDE, Display, make_app, opened
from tests.support.slow_root import SlowRoot

PAUSE = {"at": ago(hours=2), "by": "cy", "cliff": "stuck here", "invitation": "try the other door"}


@pytest.mark.parametrize("pane", ["0", "1"])
async def test_a_request_that_someone_else_approved_is_neither_swapped_nor_started(guild, pane):
    keys = [guild.request(number) for number in (1, 2, 3)]
    async with opened(guild, size=NARROW) as screen:
        await screen.press(f"{pane} j")
        guild.do("request.approve", keys[1], "cy")
        await screen.until(f"{keys[1]} · approved")
        assert ("approved by cy" in screen.cursor_line) is (pane == "0")
        await screen.type("dunsafe, do not run")
        assert "approved by cy" in screen.text.split("Nothing was done")[1]
        await screen.press("enter")
        assert screen.selected == keys[1]
    assert states(guild) == ["pending", "approved", "pending"]


async def test_a_departed_row_takes_what_is_still_possible_and_goes_when_the_user_moves(guild):
    keys = [guild.request(number) for number in (1, 2, 3)]
    async with opened(guild) as screen:
        await screen.press("j")
        guild.do("request.deny", keys[1], "cy", reason="no")
        await screen.until("denied by cy")
        await screen.press("v o tab k enter")
        assert len(guild.records(kinds.REQUESTS)[keys[1]].reviews) == 1
        assert screen.selected == keys[2]
        assert "denied by cy" not in screen.list


async def test_a_key_does_not_change_its_meaning_under_the_user(guild):
    key = guild.request()
    async with opened(guild) as screen:
        await screen.press("1")
        guild.do("request.approve", key, "cy")
        guild.do("request.execute", key, "cy")
        await screen.until(f"{key} · executing")
        await screen.press("d n o enter")
        assert states(guild) == ["executing"]
        await screen.press("d n o enter")
    assert states(guild) == ["failed"]


async def test_the_next_row_is_the_one_that_was_next_even_if_it_left_meanwhile(guild):
    keys = [guild.request(number) for number in (1, 2, 3)]
    async with opened(guild) as screen:
        await screen.press("a")
        guild.do("request.deny", keys[1], "cy", reason="no")
        await screen.until("Needs me · 2")
        await screen.press("enter a enter")
    assert states(guild) == ["approved", "denied", "pending"]


async def test_marks_that_a_filter_hides_are_counted_listed_and_asked_about(guild):
    guild.inbox(
        "ada", *(message(text, at=ago(hours=9 - n)) for n, text in enumerate(["one", "two", "three"]))
    )
    async with opened(guild, size=NARROW) as screen:
        await screen.press("3 g space space / t h r enter")
        assert "2 marked, 2 hidden" in screen.text
        await screen.press("m")
        assert "2 messages in the inbox of ada, 2 hidden" in screen.text
        assert "hidden  two" in screen.text
        assert guild.records(kinds.INBOXES)["ada"].unread == 3
        await screen.press("enter")
    assert [each.read for each in guild.records(kinds.INBOXES)["ada"].messages] == [True, True, False]


async def test_a_mark_whose_row_left_does_not_hand_the_key_to_the_cursor(guild):
    first, _ = guild.request(1), guild.request(2)
    async with opened(guild) as screen:
        await screen.press("space")
        guild.do("request.approve", first, "cy")
        await screen.until("1 marked, 1 hidden")
        await screen.press("d n o enter")
    assert states(guild) == ["approved", "pending"]


async def test_marks_survive_following_a_link_and_going_back(guild):
    other = guild.issue(1, text="pear")
    marked = guild.issue(2, text=f"apple, see {other}")
    async with opened(guild) as screen:
        await screen.press("2 / a p p enter space f")
        assert screen.selected == other
        await screen.press("backspace")
        assert list(screen.state.marks) == [marked]
        assert screen.state.query == "app"


@pytest.mark.parametrize(
    ("keys", "stays"),
    [
        ("5 n i tab a tab x enter", True),
        ("2 n x enter", True),
        ("4 s enter", True),
        ("1 v o tab x enter", True),
        ("2 d enter", False),
        ("1 a enter", False),
        ("3 m", False),
    ],
)
async def test_the_cursor_moves_on_only_after_a_decision_or_a_mark_read(guild, keys, stays):
    for number in (1, 2):
        guild.review(number=number)
        guild.issue(number)
        guild.request(number)
        guild.play(number=number, state="suspended", suspensions=[PAUSE])
    guild.inbox("ada", message("one"), message("two"))
    files = guild.files()
    async with opened(guild) as screen:
        await screen.press(keys[0])
        chosen = screen.selected
        await screen.press(keys[1:])
        assert guild.files() != files
        assert (screen.selected == chosen) is stays


async def test_c_on_a_review_only_ever_concludes(guild):
    key = guild.review(finding())
    async with opened(guild) as screen:
        await screen.press("5 c enter")
    assert guild.value(f"devil/reviews/{key}.yaml")["entries"][0]["status"] == "open"


async def test_a_form_quotes_what_is_decided_and_says_when_it_is_final(guild):
    guild.review(finding(text="the name reaches the shell"))
    guild.play(state="suspended", suspensions=[PAUSE])
    async with opened(guild, size=NARROW) as screen:
        await screen.press("5 x")
        await screen.type("resolve")
        await screen.press("enter")
        assert "high finding: the name reaches the shell" in screen.text
        assert "Final." in screen.text
        await screen.press("escape 4 s")
        assert "invitation: try the other door" in screen.text
        assert "Final" not in screen.text


async def test_a_paste_outside_a_field_does_nothing(guild):
    guild.request()
    async with opened(guild) as screen:
        await screen.paste("a\r")
        assert not screen.bench.dialogs.open
        await screen.press("v")
        await screen.paste("ok\r")
        assert "● ok" not in screen.text
    assert states(guild) == ["pending"]


async def test_a_list_can_be_drawn_just_after_it_has_shrunk(guild):
    for number in (1, 2, 3):
        guild.request(number)
    async with opened(guild) as screen:
        screen.state.set_query("0002")
        screen.bench.deck.pane._drawn.clear()
        assert "request 3" in screen.list  # the picture that it was given


async def test_the_chosen_row_stays_chosen_when_the_rest_of_a_large_root_arrives(guild, monkeypatch):
    slow = SlowRoot(guild, monkeypatch)
    guild.request(1)
    chosen = guild.request(2)
    guild.request(3, "failed", author="ada", by="ben")
    async with make_app(guild).run_test(size=WIDE) as pilot:
        screen = Display(pilot)
        await screen.until("request 2")
        await screen.press("j")
        assert "loading" in screen.text
        assert "0 Needs me · 2+…" in screen.text
        assert "may link here" in screen.detail
        slow.finish()
        await screen.loaded()
        assert screen.list.index("request 3") < screen.list.index("request 2")
        assert screen.selected == chosen
        assert "request 2" in screen.cursor_line
