"""Room for what matters, at every size."""

import re

import pytest

from guildboard.core.base.doc import Doc, unstyled
from guildboard.tui.widgets.row_list import RowList
from tests.support.git import commit_code, git
from tests.support.guild import ago, finding, message
from tests.support.screen import MIDDLE, NARROW, WIDE, opened

LONG = "".join(f"{number:02}-" for number in range(60))
PHONE = (60, 20)


def titles_in_sight(screen):
    dialogs = screen.bench.dialogs.open
    shown = dialogs[-1].query_one(RowList) if dialogs else screen.bench.deck.pane
    return [line for line in screen.part(shown).split("\n") if "00-01-" in line]


def severity(row):
    return "".join(re.findall(r"(?:high|med|low): ", row))


def footer(screen):
    return screen.text.split("\n")[-1].split()


@pytest.mark.parametrize("size", [NARROW, MIDDLE, WIDE, (200, 50)])
async def test_a_row_shows_45_columns_of_its_title_and_one_ellipsis(guild, size):
    guild.request(1, action=LONG, author="a-long-author", executors=["someone-with-a-long-name"])
    guild.request(4, "executing", action=LONG, at=ago(minutes=1))
    guild.request(3, "completed", action=LONG, at=ago(hours=1))
    guild.request(2, "failed", author="ada", by="cy", action=LONG, failure_reason="no credentials")
    guild.issue(text=LONG, area="an area with a long name")
    guild.inbox("ada", message(LONG))
    guild.review(finding(text=LONG))
    async with opened(guild, size=size) as screen:
        assert re.search(r"failed .*00-01-.*\n\W+no credentials", screen.list)
        for keys in ("0", "enter", "1", "2", "3", "5 t", "6", "8", "9", "S 0 0 -"):
            await screen.press(keys)
            rows = titles_in_sight(screen)
            assert rows
            assert [row for row in rows if row.count("…") > 1] == []
            assert keys == "6" or all(LONG[: 45 - len(severity(row))] in row for row in rows), keys


@pytest.mark.parametrize("size", [NARROW, MIDDLE, WIDE])
async def test_the_deepest_branch_of_a_thread_has_its_title(guild, size):
    for number in range(1, 13):
        guild.request(number, action=LONG, reason=f"after 2026-12-25-{number + 1:04}")
    guild.issue(text=f"{LONG} 2026-12-25-0001")
    async with opened(guild, size=size) as screen:
        await screen.press("2 T")
        tree = titles_in_sight(screen)[:12]
        assert [(LONG[:45] in row, row.count("…")) for row in tree] == [(True, 1)] * 12
        assert "12-25-0001" in tree[0]


@pytest.mark.parametrize("size", [NARROW, MIDDLE, WIDE])
async def test_a_long_remark_goes_to_a_second_line(guild, size):
    guild.write("members/a-name-of-many-letters.yaml", {"name": "a-name-of-many-letters", "category": "core"})
    path = guild.path / f"requests/pending/{guild.request(1, action=LONG)}.yaml"
    async with opened(guild, size=size) as screen:
        await screen.press("g")
        path.unlink()
        guild.request(1, "denied", action=LONG, by="a-name-of-many-letters")
        await screen.until("denied by a-name-of-many-letters")
        first, second = screen.list.split("\n")[:2]
        assert re.search(f"↳ {LONG[:45]}", first)
        assert second.strip("▌ ").startswith("↳ denied by a-name-of-many-letters")


async def test_a_long_verdict_in_the_digest_goes_to_a_second_line(guild):
    concern = {"by": "cy", "lense": "devil", "verdict": "concern", "comment": "slow", "at": ago(minutes=9)}
    key = guild.request(1, "completed", action=LONG, reviews=[concern])
    guild.review(finding(1, text=key), finding(2))
    async with opened(guild, size=NARROW) as screen:
        await screen.press("9")
        assert re.search(f"! {LONG[:45]}.*\n +concern · 2 grave open findings", screen.list)


@pytest.mark.parametrize("size", [PHONE, NARROW, MIDDLE])
async def test_directory_keeps_its_names(guild, size):
    guild.write("members/a-name-of-many-letters.yaml", {"name": "a-name-of-many-letters", "category": "core"})
    async with opened(guild, size=size) as screen:
        await screen.press("7 enter")
        assert re.search(r"(?s)member +a-name-of-many-letters .*member +ada ", screen.list)


async def test_rows_of_two_lines_scroll_and_are_clicked_as_one(guild):
    for number in range(1, 13):
        guild.request(
            number,
            "failed" if number % 3 else "pending",
            author="ada",
            by="cy",
            failure_reason=f"cause {number}.",
        )
    async with opened(guild, size=NARROW) as screen:
        for _ in range(8):
            assert f"cause {int(screen.selected[-4:])}." in screen.list
            await screen.press("j")
        await screen.press("g")
        await screen.pilot.click(screen.bench.deck.pane, offset=(20, 4))
        await screen.settled()
        assert screen.state.cursor.index == 1


async def test_an_empty_pane_is_one_line_and_four_share_one(guild):
    guild.request()
    async with opened(guild, size=MIDDLE) as screen:
        lines = [line[:60] for line in screen.text.split("\n")[-7:-2]]
        assert [re.findall(r"\d [A-Z]\w+", line) for line in lines] == [
            *([name] for name in ("2 Issues", "3 Inbox", "4 Agora", "5 Devil")),
            ["6 Activity", "7 Directory", "8 Team", "9 Digest"],
        ]
        guild.issue(text="now there is one")
        await screen.until(lambda: screen.text.count("now there is one") == 2)
        await screen.press("7")
        own = [row for row in screen.state.rows if "bundled" not in row.title]
        assert len(own) < len(screen.state.rows)
        assert f"7 Directory · {len(own)} " in screen.text


@pytest.mark.parametrize(
    ("size", "strip"),
    [
        ((119, 24), "0 Needs me (2) 1 Requests (1) 2 Issues (1) 3 Inbox 4 Agora plays 5 Devil reviews 6 Act"),
        (NARROW, "0 Needs me 1 Requests 2 Issues 3 Inbox 4 Plays 5 Reviews 8 Team"),
        ((48, 20), "0 Needs me 1 Requests 2 Issues 8 Team"),
        ((30, 20), "0 Needs me 8 Team …"),
    ],
)
async def test_the_strip_has_whole_words(guild, size, strip):
    guild.request()
    guild.issue()
    async with opened(guild, size=(size[0] + 20, size[1]) if size[0] > 100 else size) as screen:
        await screen.press("8")
        assert " ".join(screen.part(screen.bench.deck.strip).split()).startswith(strip)


async def test_the_footer_has_the_rows_keys_and_what_an_alert_calls_for(guild):
    guild.request()
    usual = ["x", "actions", "/", "filter", "r", "refresh", "?", "help"]
    async with opened(guild, size=NARROW) as screen:
        assert footer(screen)[:2] + footer(screen)[-8:] == ["a", "approve", *usual]
        await screen.press("p")
        await screen.until("paused")
        assert footer(screen)[-10:] == [*usual, "e", "sources"]
        await screen.press("p")
        guild.write(".guild-lock", "{}")
        await screen.until(lambda: footer(screen)[-10:] == [*usual, "L", "lock"])
        guild.write("issues/i-2026-12-25-0001.yaml", "[")
        await screen.until(lambda: footer(screen)[-6:] == ["?", "help", "e", "sources", "L", "lock"])


async def test_a_row_that_has_left_the_queue_offers_no_remedy(guild):
    key = guild.request(1, "failed", author="ada", by="cy", failure_reason="no")
    async with opened(guild) as screen:
        assert footer(screen)[:3] == ["N", "follow", "up"]
        guild.request(2, reason=f"after {key}", at=ago(hours=1))
        await screen.until("↳")
        assert "N" not in footer(screen)


async def test_the_menu_starts_with_the_remedy_and_finds_the_impossible_by_name(guild):
    guild.request(1, "failed", author="ada", by="cy", failure_reason="no")
    async with opened(guild) as screen:
        await screen.press("x")
        menu = screen.bench.dialogs.open[-1]._rows
        assert re.match("▌follow up .*\n snooze .*\n", screen.part(menu))
        assert "✗" not in screen.part(menu)
        await screen.type("approve")
        assert re.match("▌approve +✗ ", screen.part(menu))
        guild.write("issues/i-2026-12-25-0001.yaml", "[")
        await screen.until("Needs me · 2")
        await screen.press("escape g x")
        assert screen.part(screen.bench.dialogs.open[-1]._rows).startswith("▌edit")


async def test_help_starts_here_and_can_be_searched(guild):
    guild.request()
    async with opened(guild, size=NARROW) as screen:
        await screen.press("?")
        text = screen.bench.dialogs.open[-1]._text
        assert re.search(r"Here\s+a +Approve", screen.part(text))
        await screen.press("/")
        await screen.type("quit")
        assert screen.part(text).split() == ["The", "view", "q", "Quit"]
        await screen.press("escape")
        assert "Here" in screen.text
        await screen.press("/ q u i t enter")
        assert "Help · /quit" in screen.text
        await screen.press("/ escape")
        assert "Here" in screen.text
        await screen.press("?")
        assert not screen.bench.dialogs.open


async def test_a_form_says_once_that_it_is_final(guild):
    guild.request()
    async with opened(guild, undo=5) as screen:
        await screen.press("d")
        assert re.findall("(?i)final|for good", screen.text) == ["Final"]
        assert "after 5 s to undo" in screen.text


@pytest.mark.parametrize(("width", "drawn"), [(40, False), (80, True)])
async def test_a_sparkline_is_whole_or_absent_and_no_agent_is_fresh(guild, width, drawn):
    guild.request(state="executing", at=ago(minutes=1))
    async with opened(guild, size=(width, 24)) as screen:
        await screen.press("6")
        await screen.until(lambda: ("█" in screen.text.split("\n")[2]) == drawn)
        assert "…" not in screen.text.split("\n")[2]
        await screen.press("8")
        assert "24h" not in screen.list
        assert "active" in screen.list
        assert "fresh" not in screen.list


async def test_prose_is_narrow_and_settled_concerns_are_one_line(guild):
    said = [
        ("cy", "concern", "slow"),
        ("cy", "reject", "word " * 40),
        ("bo", "concern", "ugly"),
        ("cy", "ok", ""),
    ]
    reviews = [
        {
            "by": by,
            "at": ago(minutes=9 - n),
            "lense": "devil",
            "verdict": verdict,
            "comment": comment or "fine",
        }
        for n, (by, verdict, comment) in enumerate(said)
    ]
    guild.request(reason="**Mind** the <name> " * 20, reviews=reviews)
    async with opened(guild) as screen:
        await screen.press("enter z")
        lines = [line.rstrip() for line in screen.detail.split("\n")]
        assert 90 < max(map(len, lines)) <= 100
        assert lines[1:3] == ["! concern from bo: ugly", "✓ 2 concerns from cy, later ok"]
        long = next(number for number, line in enumerate(lines) if "cy  reject" in line)
        assert [bool(line) for line in lines[long - 3 : long + 6]] == [1, 1, 0, 1, 1, 1, 1, 0, 1]
        await screen.press("/")
        await screen.type("d** the <n")
        assert "20 hits" in screen.text


async def test_opening_a_kept_search_of_the_detail_keeps_the_place(guild):
    guild.request(reason="\n".join(f"line {number} needle" for number in range(100)))
    async with opened(guild) as screen:
        await screen.press("enter / n e e d l e enter G")
        await screen.press("/")
        assert "line 99" in screen.detail


def test_markdown_is_styled_in_place_and_loses_no_character():
    text = "- run `gate <name>` **now**, a * b\n12. ** unclosed `"
    doc = Doc()
    doc.prose(text)
    assert "\n".join(unstyled(line.spans) for line in doc.lines) == text
    styled = [span for line in doc.lines for span in line.spans if span[1] not in ("", "faint")]
    assert styled == [("- ", "accent"), ("`gate <name>`", "link"), ("now", "title"), ("12. ", "accent")]
    assert [line.hang for line in doc.lines] == [2, 4]


@pytest.mark.parametrize("text", ["f(a, **kwargs) calls g(**kwargs)", "f(**a) or g(b, **c)", "2 ** 3 ** 4"])
def test_the_double_stars_of_code_make_nothing_bold(text):
    doc = Doc()
    doc.prose(text)
    assert {role for line in doc.lines for _, role in line.spans} == {""}


async def test_the_header_counts_nothing_where_nothing_could_be_compared(guild):
    guild.issue()
    commit_code(guild.path, "Start", {"app.py": ""})
    git(guild.path, "add", "--all")
    git(guild.path, "commit", "--message", "Records")
    guild.write("issues/i-2026-12-25-0001.yaml", "[")
    async with opened(guild) as screen:
        await screen.until("· unknown whether all records are committed")
