"""Reading a change on the terminal: marks, remarks, views, and a branch that moves meanwhile."""

import pytest

from guildboard.core import kinds
from guildboard.core.live import code_monitor
from guildboard.tui.workbench.commands import diffs as diff_flow
from tests.support.coding import LINES, edited
from tests.support.git import commit_code
from tests.support.screen import NARROW, on_terminal


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(code_monitor, "_LOOK_SECONDS", 0.05)


def comments(coding, key):
    return [each.comment for each in coding.guild.records(kinds.REQUESTS)[key].reviews]


@pytest.mark.parametrize("keys", ["D v o", "D", "v o"])
async def test_a_branch_that_moves_is_a_changed_record(coding, keys):
    coding.commit("ada/fix", {"fix.py": "read\n"})
    key = coding.done("on ada/fix")
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press(keys)
        head = coding.commit("ada/fix", {"fix.py": "unread\n"})
        await screen.until("the change has moved")
        await screen.press("enter" if "v" in keys else "v o enter")
        assert comments(coding, key) == []
        assert "1 file never on screen" in screen.text
        await screen.press("ctrl+g")
    assert comments(coding, key) == [f"(at commit {head[:10]})"]


async def test_each_marked_row_gets_its_own_commit(coding):
    heads = {coding.done(f"on ada/{n}", n): coding.commit(f"ada/{n}", {f"{n}.py": "x\n"}) for n in (1, 2)}
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("space space v o tab x enter enter")
    for key, head in heads.items():
        assert comments(coding, key) == [f"x\n(at commit {head[:10]})"]


async def test_a_read_mark_outlasts_a_rebase_and_lapses_with_its_file(coding):
    coding.commit("ada/fix", {"app.py": edited(20, "ada"), "b.py": "second\n" * 40, "c.py": "third\n"})
    coding.done("on ada/fix")
    async with on_terminal(coding.guild, "boss", NARROW) as screen:
        await screen.press("D space ctrl+d ctrl+d ctrl+d")
        assert screen.text.count("second") >= 17
        await screen.press("v")
        assert "1 file never on screen" in screen.text
        await screen.press("escape space")
    coding.commit("main", {"app.py": "new top\n" + edited(17, "main")})
    coding.on("ada/fix", "rebase", "main")
    coding.commit("ada/fix", {"b.py": "changed\n"})
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("D")
        assert "app.py ✓ read" in screen.text
        assert "changed" in screen.text


async def test_context_white_space_and_single_commits(coding):
    coding.commit("ada/fix", {"app.py": edited(20, "ada")}, "The first")
    coding.commit("ada/fix", {"notes.md": "  notes\n"}, "Indent")
    coding.done("on ada/fix")
    async with on_terminal(coding.guild, "boss", (100, 48)) as screen:
        await screen.press("D")
        assert "line 10" not in screen.text
        await screen.press("=")
        assert "line 10" in screen.text
        await screen.press("w")
        assert "white space hidden" in screen.text
        assert "only white space changed" in screen.text
        await screen.press(">")
        assert "commit 1 of 2" in screen.text
        assert "notes.md" not in screen.text
        await screen.press("> >")
        assert "app.py" in screen.text
        assert "notes.md" in screen.text


async def test_remarks_stay_on_their_lines(coding):
    first = coding.commit("ada/fix", {"app.py": edited(20, "ada was here")})
    key = coding.done("on ada/fix")
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("D j j j j j n a enter j j n b enter n c enter j j n d enter n backspace enter")
        assert "not sent: bc" in screen.text
        second = coding.commit("ada/fix", {"app.py": "top\n" + edited(20, "ada was here")})
        await screen.press("r v")
        await screen.press("r enter")
        assert comments(coding, key) == [
            f"app.py:20 (at {first[:10]}) (removed line `line 20`) a\n"
            f"app.py:20 (at {first[:10]}) bc\n(at commit {second[:10]})"
        ]
    coding.done("again", 2, supersedes=key)
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("D")
        lines = screen.text.split("\n")
        assert "boss: bc" in lines[next(n for n, each in enumerate(lines) if "ada was here" in each) + 1]


async def test_with_no_change_the_links_are_offered(coding):
    other = commit_code(coding.path, "Old work", {"old.py": "old_line\n"})
    coding.done("nothing to do", action=f"revert commit {other[:7]}")
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("D")
        assert "No change of its own" in screen.text
        await screen.press("enter")
        assert "old_line" in screen.text


async def test_a_late_line_keeps_its_end_and_invisible_characters_show(coding):
    commit_code(coding.path, "Long", {"long.txt": LINES * 300})
    coding.commit("ada/fix", {"long.txt": LINES * 300 + "x" * 66 + "$\na\u2060b\u00adc\n"})
    coding.done("on ada/fix")
    async with on_terminal(coding.guild, "boss", NARROW) as screen:
        await screen.press("D")
        assert "$" in screen.text
        assert "a\\u2060b\\xadc" in screen.text


async def test_a_remark_on_a_files_heading_names_no_line(coding):
    coding.commit("ada/fix", {"fix.py": "x\n"})
    key = coding.done("on ada/fix")
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("D n x enter")
        assert "not sent: fix.py (whole file) x" in screen.text
        await screen.press("v c enter")
    assert comments(coding, key)[0].startswith("fix.py (whole file) x\n")


async def test_a_file_that_was_too_far_down_for_the_pager_is_still_read_when_it_is_unfolded(
    coding, monkeypatch
):
    paged = []
    monkeypatch.setattr(diff_flow, "page", lambda app, repository, text: paged.append(text))
    large = {f"{n}.txt": f"{n * 999}\n" * 1900 for n in "abc"}
    coding.commit("ada/fix", {**large, "z.py": "the last word\n"})
    coding.done("on ada/fix")
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("D | v")
        assert "z.py\nnew · very large, and not read" in paged[0]
        assert "2 files never on screen" in screen.text
        await screen.press("escape G enter")
        assert "the last word" in screen.text


async def test_a_long_remark_breaks_between_its_words(coding):
    coding.commit("ada/fix", {"fix.py": "x\n"})
    coding.done("on ada/fix", verdicts=[("concern", "fix.py:1" + " separators" * 12, "cy")])
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("1 D")
        assert screen.text.count("separators") == 12
