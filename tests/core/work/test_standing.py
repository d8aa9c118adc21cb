"""How a change stands to the trunk, and what that puts into Needs me, on real repositories."""

import os
import re
import shutil
from pathlib import Path

import pytest

from guildboard.core.base.folders import FOLDERS
from guildboard.core.git import facts, standing
from guildboard.core.git.branches import Branches
from guildboard.core.git.runner import Repository
from guildboard.core.session import Session
from guildboard.core.store.reader import Reader
from guildboard.core.tasks.tables import Tables, Viewer
from guildboard.core.work import survey
from tests.support.coding import edited
from tests.support.git import commit_code, git, needs_trial_merges
from tests.support.guild import NOW, ago

PULLS = os.environ.get("GUILD_CLI_PULLS")


def merge_of(coding, key):
    [item] = [each for each in coding.ask("list", "requests")["items"] if each["id"] == key]
    assert item["merge"] == coding.change(key)["merge"]
    return item["merge"]


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize(
    "how",
    [
        ["merge --no-ff --no-edit ada/fix"],
        ["merge --squash ada/fix", "commit --message Squashed"],
        ["cherry-pick ada/fix~ ada/fix"],
    ],
)
def test_every_way_of_merging_counts_after_the_trunk_has_moved_on(coding, how, deleted):
    coding.commit("ada/fix", {"new.py": "x\n"})
    key = coding.accepted("ada/fix", {"app.py": edited(5, "ada")})
    assert (merge_of(coding, key), coding.needs()) == ("unmerged", [("merge", key)])
    coding.commit("main", {"main.py": "x\n"})
    for command in how:
        coding.git(*command.split())
    coding.commit("main", {"app.py": edited(5, "later")})
    if deleted:
        coding.git("branch", "-D", "ada/fix")
    assert (merge_of(coding, key), coding.needs()) == ("merged", [])
    digest = coding.ask("digest")
    assert (digest["merged"], digest["unmerged"]) == ([key], [])


@needs_trial_merges
def test_a_conflict_and_the_filters(coding, monkeypatch):
    key = coding.accepted("ada/fix", {"app.py": edited(5, "ada")})
    clean = coding.accepted("ben/fix", {"new.py": "x\n"}, 2, "ben")
    coding.commit("main", {"app.py": edited(5, "main")})
    assert coding.change(key)["conflicts"] == ["app.py"]
    for term, ids in {"conflicting": [key], "unmerged": [clean, key], "merged": []}.items():
        found = coding.ask("list", "requests", "--filter", f"is:{term}")["items"]
        assert sorted(each["id"] for each in found) == sorted(ids)
    assert coding.ask("digest")["unmerged"] == [key, clean]
    monkeypatch.setattr(standing, "git_version", lambda: (2, 37))
    coding.commit("main", {"more.py": "x\n"})
    assert "conflicts were not checked" in coding.change(key)["notes"][0]


def test_work_that_changes_after_anyones_ok_is_to_be_checked_again(coding):
    key = coding.accepted("ada/fix", {"app.py": edited(5, "ada")}, reviewer="cy")
    coding.commit("main", {"main.py": "x\n"})
    coding.on("ada/fix", "rebase", "main")
    assert (coding.needs(), coding.needs("cy")) == ([("merge", key)], [])
    coding.commit("ada/fix", {"sneaked.py": "x\n"})
    [item] = coding.ask("list", "needs-me")["items"]
    assert (item["reason"], item["note"]) == ("check", "sneaked.py changed since cy accepted it")
    coding.git("merge", "--no-edit", "ada/fix")
    assert "differs from what was accepted" in coding.cli("show", key, "--root", coding.path)


def test_an_ok_that_names_no_commit_does_not_cover_later_ones(coding):
    coding.commit("ada/fix", {"fix.py": "x\n"})
    key = coding.done("on ada/fix", verdicts=[("ok", "fine", "cy")])
    assert coding.needs() == [("merge", key)]
    coding.git("switch", "ada/fix")
    (coding.path / "fix.py").write_text("later\n")
    coding.git("commit", "--message", "Later", "fix.py", at=ago(minutes=1))
    assert coding.needs() == [("check", key)]


def test_no_merge_row_after_a_later_round_or_30_days_though_the_list_still_knows(coding):
    key = coding.accepted("ada/fix", {"fix.py": "x\n"})
    coding.cli.clock.advance(31 * 86400)
    assert (coding.needs(), merge_of(coding, key)) == ([], "unmerged")
    coding.cli.clock.now = NOW
    coding.guild.request(2, "denied", reason=f"Follows {key}.")
    coding.guild.request(3, "executing", reason=f"Follows {key}.", at=ago(minutes=1))
    assert coding.needs() == []


@needs_trial_merges
def test_two_changes_that_would_collide_name_each_other(coding, monkeypatch):
    one = coding.accepted("ada/fix", {"app.py": edited(5, "ada")})
    coding.commit("ben/fix", {"app.py": edited(5, "ben")})
    live = coding.done("starting on ben/fix", 2, "ben", state="executing")
    near = coding.accepted("cy/fix", {"app.py": edited(30, "cy")}, 3, "cy")

    def shown(key):
        return coding.cli("show", key, "--root", coding.path)

    assert f"would conflict with that of {live}, in app.py" in shown(one)
    assert one in shown(live)
    assert "would conflict" not in shown(near)
    monkeypatch.setattr(survey, "MOST_PAIRS", 0)
    assert "would conflict" not in shown(one)


def test_edits_are_counted_and_are_a_sign_of_life_and_no_filter_runs(coding, tmp_path):
    coding.commit("ada/fix", {".gitignore": "*.log\n", ".gitattributes": "* filter=spy\n"})
    work = tmp_path / "work"
    coding.git("worktree", "add", work, "ada/fix")
    key = coding.done("starting on ada/fix", state="executing")
    coding.cli.clock.advance(3600)
    assert coding.needs() == [("stalled", key)]
    for name in ("staged.py", "app.py", "new.py", "ignored.log"):
        (work / name).write_text("edited\n")
        os.utime(work / name, (NOW.timestamp() + 3500,) * 2)
    git(work, "add", "staged.py")
    os.utime(work / "notes.md")
    coding.git("config", "filter.spy.clean", f"touch {tmp_path}/ran; cat")
    index = coding.path / ".git/worktrees/work/index"
    before = index.read_bytes()
    assert (coding.change(key)["uncommitted"], coding.needs()) == (3, [])
    assert (index.read_bytes(), (tmp_path / "ran").exists()) == (before, False)
    coding.done("done on ada/fix", 2)
    assert "edits that are not committed" in coding.cli("show", key[:-1] + "2", "--root", coding.path)


def test_a_git_error_is_unknown_and_alerts_and_the_past_says_nothing(coding):
    key = coding.accepted("ada/fix", {"fix.py": "x\n"})
    coding.git("add", "--all")
    commit_code(coding.path, "Records", {"x": ""})
    assert coding.ask("list", "requests", "--at", "HEAD")["items"][0]["merge"] is None
    tree = coding.git("rev-parse", "ada/fix^{tree}")
    (coding.path / ".git/objects" / tree[:2] / tree[2:]).unlink()
    found = coding.ask("list", "requests")
    assert (found["items"][0]["merge"], coding.change(key)["merge"]) == ("unknown", "unknown")
    assert "status/git" in found["projection_envelope"]["alert_source_ids"]


@needs_trial_merges
def test_every_merged_pull_request_of_guild_cli_counts_as_merged():
    folder = PULLS or pytest.skip("GUILD_CLI_PULLS names no clone with pull heads")
    common = git(folder, "rev-parse", "--absolute-git-dir")
    branches = Branches(Repository(Path(folder), Path(common), "sha1"))
    subjects = git(folder, "log", "--format=%s", branches.trunk.tips[0])
    numbers = {int(a or b) for a, b in re.findall(r"(?m)\(#(\d+)\)$|^Merge pull request #(\d+)", subjects)}
    heads = list(filter(None, map(branches.pull_head, numbers)))
    assert len(heads) >= 121
    assert {standing.standing(branches, head).merge for head in heads} == {"merged"}


def test_what_is_wanted_is_answered_first_and_the_rest_is_counted(coding, monkeypatch):
    keys = [coding.accepted(f"ada/fix{n}", {f"{n}.py": "x\n"}, n) for n in (1, 2, 3)]
    monkeypatch.setattr(survey, "_TELL_SECONDS", -1)
    tables = Tables(Reader(coding.guild.root).read(), Viewer(), NOW)
    states = list(
        survey.Surveyor(Session(clock=lambda: NOW)).survey(tables, survey.Wanted(keys[2:]), thorough=False)
    )
    assert (list(states[0].in_git), states[0].comparing, states[0].status) == (keys[2:], 2, "not_read")
    assert (sorted(states[-1].in_git), states[-1].comparing, states[-1].status) == (keys, 0, "read")


@needs_trial_merges
def test_the_same_patch_at_another_place_is_not_this_change(coding):
    block, changed = "row\n" * 8, "row\n" * 4 + "check()\n" + "row\n" * 4
    coding.commit("main", {"table.py": f"first\n{block}second\n{block}"})
    key = coding.accepted("ada/fix", {"table.py": f"first\n{changed}second\n{block}"})
    coding.commit("main", {"table.py": f"first\n{block}second\n{changed}"}, "Other")
    assert coding.stage(key) == "to merge"


@needs_trial_merges
@pytest.mark.parametrize("cached", [True, False])
def test_work_that_landed_among_other_edits_stays_merged_until_that_is_reverted(coding, cached):
    key = coding.accepted("ada/fix", {"app.py": edited(5, "ada")})
    with_more = edited(5, "ada").replace("line 30\n", "mine\n")
    both = coding.commit("main", {"app.py": with_more}, "Both", at=ago(minutes=8))
    assert coding.stage(key) == "merged"
    coding.commit("main", {"app.py": with_more.replace("ada\n", "later\n")}, "Later", at=ago(minutes=7))
    if not cached:
        shutil.rmtree(FOLDERS.cache)
        facts._facts.cache_clear()
    assert coding.stage(key) == "merged"
    coding.git("revert", "--no-edit", "HEAD", both, at=ago(minutes=5))
    assert coding.stage(key) == "reverted"
