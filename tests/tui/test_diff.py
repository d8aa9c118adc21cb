"""`D`: reading a record's change, and judging it from there."""

import pytest

from guildboard.core import kinds
from guildboard.core.git.diff import DiffFile
from guildboard.core.live import code_monitor
from guildboard.tui.dialogs.diff_sheet import code_spans
from tests.support.git import commit_code, git
from tests.support.guild import ago, finding
from tests.support.screen import NARROW, WIDE, on_terminal, opened
from tests.support.terminal import workbench

APP = "".join(f"value_{number} = int(text)\n" for number in range(1, 41))
CHANGED = APP.replace("_3 = int", "_3 = eval").replace(
    "_30 = int(text)", "_30 = 0  # " + "long " * 40 + "end"
)


@pytest.fixture
def change(guild):
    commit_code(guild.path, "Start", {"app.py": APP})
    git(guild.path, "switch", "-c", "ben/sums")
    return commit_code(guild.path, "Allow sums", {"app.py": CHANGED, "uv.lock": "pinned\n"})


@pytest.mark.parametrize("size", [NARROW, WIDE])
async def test_the_diff_is_read_and_a_remark_goes_into_the_verdict(guild, change, size):
    key = guild.request(1, "completed", by="ben", completion_note=f"Tests pass, commit {change[:7]}")
    other = guild.request(2)
    async with opened(guild, size=size) as screen:
        await screen.press("1 space G enter G")
        await screen.until(f"{change[:7]} Allow sums +3 -2")
        await screen.press("D")
        for words in ("request 1", "Tests pass", "value_3 = eval(text)", "fresh · complete"):
            assert words in screen.text
        await screen.press("] ]")
        assert "a lock file, folded" in screen.text
        assert "pinned" not in screen.text
        await screen.press("enter G")
        assert "pinned" in screen.text
        await screen.press("{ {")
        assert "long end" in screen.text
        await screen.press("/ e v a l enter")
        assert "1 hit" in screen.text
        await screen.press("/ escape")
        assert "1 hit" not in screen.text
        await screen.press("{ / e v a l enter n")
        await screen.type("runs input")
        await screen.press("enter v r tab")
        await screen.type(", no")
        await screen.press("enter")
        assert not screen.bench.dialogs.open
    records = guild.records(kinds.REQUESTS)
    assert [each.comment for each in records[key].reviews] == [
        f"app.py:3 runs input, no\n(at commit {change[:10]})"
    ]
    assert not records[other].reviews


async def test_a_branch_that_has_moved_starts_with_what_is_new(guild, change):
    key = guild.request(state="completed", author="ada", target="ben/sums")
    guild.do("request.review", key, lense="devil", verdict="reject", comment=f"no\n(at commit {change[:10]})")
    commit_code(guild.path, "One", {"new.py": "fresh_line\n"})
    commit_code(guild.path, "Two", {"newer.py": "x\n"})
    async with opened(guild) as screen:
        await screen.press("1")
        await screen.until("2 files changed since your review")
        await screen.press("D")
        assert "fresh_line" in screen.text
        assert "eval" not in screen.text
        await screen.press("t")
        assert "eval" in screen.text


async def test_a_second_change_is_shown_whole_as_what_is_new(guild, coding):
    head = coding.commit("ada/x", {"a.py": "read_before\n"}, by="ada", at=ago(minutes=17.5))
    coding.done("Done", verdicts=[("ok", f"fine\n(at commit {head[:10]})", "boss")])
    coding.commit("ben/z", {"z.py": "never_read\n"}, "Finish 2026-12-25-0001", by="ben", at=ago(minutes=5))
    async with opened(guild, actor="boss") as screen:
        await screen.until("it has commits from after your review")
        await screen.press("D")
        await screen.until("never_read")
        assert "read_before" not in screen.text


async def test_in_a_devil_review_a_remark_starts_a_finding(guild, change):
    key = guild.review(finding(text="see app.py:3"), target={"type": "commit", "ref": change[:7]})
    async with opened(guild) as screen:
        await screen.until("▶    3 value_3 = eval(text)")
        await screen.press("D n c tab tab")
        await screen.type("unsafe")
        await screen.press("tab h tab y enter")
    entry = guild.records(kinds.REVIEWS)[key].entries[-1]
    assert (entry.kind, entry.text) == ("finding", f"app.py:3 unsafe\n(at commit {change[:10]})")


async def test_nothing_is_said_until_it_is_asked_for(guild):
    guild.request(reason="commit abcdef0")
    async with opened(guild) as screen:
        assert "Code" not in screen.text
        await screen.press("D")
        assert "there is no code to show" in screen.text
        commit_code(guild.path, "Start", {"app.py": APP})
        await screen.press("D")
        assert "nothing in this record links to code; not found here: abcdef0" in screen.text


@pytest.mark.parametrize("size", [NARROW, WIDE])
async def test_no_line_loses_its_end_whatever_its_tabs_and_its_width(guild, size):
    lines = ["abc\t" * 3 + "x" * length + "$" for length in range(size[0] - 40, size[0] - 24)]
    guild.request(reason=commit_code(guild.path, "Tabs", {"tabs.txt": "\n".join(lines)}))
    async with opened(guild, size=(size[0], 48)) as screen:
        await screen.press("D")
        assert screen.text.count("$") == len(lines)


def test_syntax_is_coloured_and_only_the_changed_word_is_marked():
    file = DiffFile(
        None, "a.py", hunks=b"-return int(x)\n+return eval(x)\n+pass\n same\n-gone\n same\n+new\n"
    )
    assert code_spans(file, 0, "") == [("return", "actor"), (" ", ""), ("int", "removed"), ("(x)", "")]
    assert ("eval", "added") in code_spans(file, 1, "")
    assert code_spans(file, 2, "") == [("pass", "actor")]
    assert list(file.counterparts) == [0, 1]


def test_the_pager_is_the_users_own_and_code_cannot_steer_the_terminal(guild, change, tmp_path):
    last = commit_code(guild.path, "Odd", {"odd.py": "\x1b]2;owned\x07\u202eadmin\n"})
    guild.request(reason=last)
    git(guild.path, "config", "core.pager", f"touch {tmp_path}/ran")
    git(guild.path, "config", "--global", "core.pager", f"cat > {tmp_path}/paged")
    with workbench(guild, env={"GIT_PAGER": ""}) as terminal:
        terminal.send("D")
        terminal.shows("\\x1b]2;owned\\x07\\u202eadmin")
        assert b"]2;owned\x07" not in terminal.output
        terminal.send("|")
        terminal.until(lambda: b"Press enter to go back" in terminal.output)
        terminal.send("\n")
        terminal.until(lambda: b"\x1b[?1049h" in terminal.output)
        terminal.send("qq")
        assert terminal.finish() == 0
    assert "+\\x1b]2;owned" in (tmp_path / "paged").read_text()
    assert not (tmp_path / "ran").exists()


async def test_since_your_review_counts_from_your_own_verdict(guild, change):
    key = guild.request(state="completed", author="ada", target="ben/sums")
    guild.do("request.review", key, lense="devil", verdict="reject", comment=f"no\n(at commit {change[:10]})")
    later = commit_code(guild.path, "One", {"new.py": "fresh_line\n"})
    guild.do(
        "request.review", key, "cy", lense="devil", verdict="ok", comment=f"fine\n(at commit {later[:10]})"
    )
    async with on_terminal(guild) as screen:
        await screen.press("1 D")
        assert "fresh_line" in screen.text
        assert "eval" not in screen.text


async def test_a_branch_that_moves_while_its_record_does_not_is_noticed(guild, change, monkeypatch):
    monkeypatch.setattr(code_monitor, "_LOOK_SECONDS", 0.05)
    guild.request(state="completed", author="ada", target="ben/sums")
    async with on_terminal(guild, size=WIDE) as screen:
        await screen.press("1")
        await screen.until("uv.lock")
        commit_code(guild.path, "One more", {"new.py": "fresh_line\n"})
        await screen.until("new.py")
