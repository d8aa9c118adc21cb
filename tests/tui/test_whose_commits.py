"""What the screen says, and lets the user do, where a task's commits are unsure or lie on other work."""

import json
import os

import pytest

from guildboard.core.base.times import epoch
from guildboard.core.kinds import REQUESTS
from guildboard.core.user.files import root_state
from tests.support.git import needs_trial_merges
from tests.support.guild import ago
from tests.support.screen import WIDE, on_terminal

DURING = ago(minutes=17, seconds=30)


async def test_a_guess_merges_nothing_until_an_ok_confirms_it(coding):
    head = coding.commit("topic", {"fix.py": "x\n"}, at=DURING, by="boss")
    key = coding.done("done")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.until("its change is only a guess")
        await screen.press("I")
        assert "give it an ok, or assign" in screen.text
        await screen.press("escape v")
        assert "a guess: it was made while only this request" in screen.text
        await screen.press("o enter")
        await screen.until("I merge")
    assert (coding.change(key)["commits"], coding.change(key)["certainty"]) == ([head], "observed")


@pytest.mark.parametrize("keys", ["W", "D W"])
async def test_the_user_assigns_a_branch_and_then_no_code(coding, keys):
    coding.commit("wrong", {"wrong.py": "x\n"}, at=DURING, by="boss")
    heads = [coding.commit("right", {f"{name}.py": "x\n"}, name) for name in ("one", "two")]
    key = coding.done("done")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press(keys)
        await screen.type("right")
        await screen.press("enter")
        assert "two.py +1" in screen.text
        await screen.press("enter")
        await screen.until(f"right {heads[1][:7]}")
    assert (coding.change(key)["commits"], coding.change(key)["certainty"]) == (heads, "declared")
    assert (
        json.loads(root_state("assigned", coding.guild.root.config_path, ".json").read_text())["version"] == 1
    )
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.command("Say which change")
        await screen.type("no code")
        await screen.press("enter enter v")
        assert "nothing to merge" in screen.text
        await screen.press("o enter")
    assert coding.stage(key) == "done"


@pytest.mark.parametrize("where", ["ada-1", "crew"])
async def test_edits_that_are_not_committed_are_shown_and_asked_for(coding, tmp_path, where):
    coding.git("worktree", "add", "--detach", tmp_path / "ada-1")
    for name, at in (("app.py", DURING), ("notes.md", ago(hours=2))):
        (tmp_path / where / name).write_text(f"edited {name}\n")
        os.utime(tmp_path / where / name, (epoch(at),) * 2)
    coding.done("done")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.until("its edits are not committed: app.py")
        await screen.press("D G")
        assert "edited app.py" in screen.text
        assert "notes.md" not in screen.text
        await screen.press("escape N enter")
    assert any("commit your edits" in each.reason for each in coding.guild.records(REQUESTS).values())


@needs_trial_merges
@pytest.mark.parametrize("parent", ["accepted", "rejected", "moved", "reverted"])
async def test_what_lies_below_comes_in_only_if_it_was_accepted(coding, parent):
    below = coding.commit("ben/base", {"base.py": "x\n"}, by="ben")
    verdict = "reject" if parent == "rejected" else "ok"
    first = coding.done("on ben/base", 1, "ben", [(verdict, f"so\n(at commit {below[:10]})", "boss")])
    coding.commit("ada/top", {"top.py": "x\n"}, start="ben/base")
    if parent == "moved":
        coding.git("branch", "--force", "ben/base", "main")
        coding.commit("ben/base", {"other.py": "x\n"}, "Anew", by="ben")
    if parent == "reverted":
        for step in ("merge --squash ben/base", "commit --no-edit", "revert --no-edit HEAD"):
            coding.git(*step.split(), at=ago(minutes=5))
    coding.done("on ada/top", 2)
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("/")
        await screen.type("executor:ada")
        await screen.press("enter D")
        assert "base.py" not in screen.text
        assert f"below it: {first}" in screen.text
        await screen.press("v o enter")
        await screen.until("I merge")
        await screen.press("I")
        assert f"merging it also brings in: {first}" in screen.text
        await screen.press("enter")
        await screen.until("merged ada/top" if parent == "accepted" else "it would also bring in")
    assert (coding.path / "base.py").exists() == (parent == "accepted")


def test_an_ok_lapses_when_the_change_grows_downwards(coding):
    coding.commit("topic", {"one.py": "x\n"})
    head = coding.commit("topic", {"two.py": "x\n"})
    key = coding.done(f"commit {head}")
    coding.ask("do", "request.review", key, "--lense", "devil", "--verdict", "ok")
    assert coding.needs() == [("merge", key)]
    coding.git("branch", "--move", "topic", f"topic-{key}")
    [row] = coding.ask("list", "needs-me")["items"]
    assert (row["reason"], row["note"]) == ("check", "it has more commits than boss was shown")


async def test_commits_with_other_work_between_are_shown_in_turn_and_team_has_the_rest(coding):
    for name, message in (
        ("one", "For 2026-12-25-0001"),
        ("stray", "An idea"),
        ("two", "Also 2026-12-25-0001"),
    ):
        coding.commit("main", {f"{name}.py": f"{name}\n"}, message)
    coding.done("done")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.until("already on the trunk")
        await screen.press("D")
        assert screen.text.index("For 2026") < screen.text.index("Also 2026")
        assert "stray" not in screen.text
        await screen.press("escape 8")
        await screen.until("An idea")
