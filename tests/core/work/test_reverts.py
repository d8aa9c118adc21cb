"""A revert is seen whoever made it, and a later round lands whole."""

import json

import pytest

from guildboard.core.user.settings import settings_path
from tests.support.coding import edited, paths
from tests.support.git import needs_trial_merges
from tests.support.guild import ago, write_settings
from tests.support.landing import land_all, with_tests

pytestmark = needs_trial_merges
MERGE, NOW = "merge --no-ff --no-edit ada/fix", ago(minutes=5)


@pytest.fixture
def key(coding):
    coding.commit("ada/fix", {"feature.py": "one\n"}, "One")
    return coding.accepted("ada/fix", {"app.py": edited(5, "ada")})


def play(coding, steps):
    for step in steps.split("; "):
        if step == "move":
            app = (coding.path / "app.py").read_text()
            coding.commit("main", {"app.py": app.replace("line 7\n", "other\n")}, at=NOW)
        else:
            coding.git(*step.split(), at=NOW)


@pytest.mark.parametrize(
    ("steps", "merge"),
    [
        (f"{MERGE}; revert --no-edit -m1 HEAD", "reverted"),
        (f"{MERGE}; move; revert -n -m1 HEAD^; commit -m Oops", "reverted"),
        (f"{MERGE}; revert --no-edit ada/fix ada/fix^", "reverted"),
        (
            f"{MERGE}; switch -c u; revert -n -m1 HEAD; commit -m Oops; switch main; merge --no-ff -m M u",
            "reverted",
        ),
        ("merge ada/fix; revert -n ada/fix ada/fix^; commit -m Oops", "reverted"),
        ("merge --squash ada/fix; commit --no-edit; revert --no-edit HEAD", "reverted"),
        ("move; cherry-pick main..ada/fix; revert --no-edit HEAD HEAD^", "reverted"),
        (f"{MERGE}; revert --no-edit -m1 HEAD; revert --no-edit HEAD", "merged"),
        (f"{MERGE}; revert --no-edit -m1 HEAD; revert --no-edit HEAD; revert --no-edit HEAD", "reverted"),
        ("merge -s ours --no-edit ada/fix", "reverted"),
        ("move; merge -s ours --no-edit ada/fix; cherry-pick ada/fix^ ada/fix", "merged"),
        ("merge --squash ada/fix; commit --no-edit; merge -s ours --no-edit ada/fix", "merged"),
        (f"{MERGE}; revert --no-edit ada/fix", "merged"),
        (f"{MERGE}; move; revert --no-edit HEAD", "merged"),
        (f"{MERGE}; switch -c undo; revert --no-edit -m1 HEAD; switch main", "merged"),
    ],
)
def test_it_is_seen_however_it_was_made(coding, key, steps, merge):
    play(coding, steps)
    assert (coding.change(key)["merge"], coding.stage(key)) == (merge, merge)
    assert coding.ask("digest")[merge] == [key]
    assert (("reverted", key) in coding.needs()) == (merge == "reverted")


@pytest.mark.parametrize("state", ["pending", "approved"])
def test_unstarted_work_waits_again(coding, key, state):
    later = coding.guild.request(2, state, by="boss", reason=f"After {key}.", executor="ben")
    play(coding, MERGE)
    assert coding.stage(later) != "waiting"
    play(coding, "revert --no-edit -m1 HEAD")
    assert coding.stage(later) == "waiting"
    assert later not in [id for actor in ("boss", "ben") for _, id in coding.needs(actor)]


def next_round(coding, key, number, files):
    head = coding.commit("ada/fix", files, f"Fix {number}", at=ago(minutes=3))
    verdicts = [("ok", f"fine\n(at commit {head[:10]})", "boss")]
    return coding.done("branch ada/fix", number, verdicts=verdicts, minutes=4, reason=f"Follows {key}.")


def test_a_merge_that_drops_a_file_says_so(coding):
    key = coding.accepted("ada/fix", {"one.py": "1\n", "two.py": "2\n"})
    play(coding, "merge --no-ff --no-commit ada/fix; rm --force two.py; commit --no-edit")
    merge = coding.git("rev-parse", "main")[:7]
    assert coding.change(key)["notes"][1:] == [f"its merge {merge} left out two.py"]


def test_the_same_line_taken_out_elsewhere_is_no_revert(coding):
    lines = [f"line {number}\n" for number in range(40)]
    coding.commit("main", {"app.py": "".join([*lines, "check()\n"])})
    key = coding.accepted("ada/fix", {"app.py": "".join(["check()\n", *lines, "check()\n"])})
    play(coding, MERGE)
    coding.commit("main", {"app.py": "".join(["check()\n", *lines])}, at=NOW)
    assert coding.stage(key) == "merged"


@pytest.mark.parametrize("how", ["merge", "squash"])
@pytest.mark.parametrize(
    "lost", [f"{MERGE}; move; revert --no-edit -m1 HEAD^", "merge -s ours --no-edit ada/fix; move"]
)
def test_a_later_round_lands_whole_as_one_tested_commit(coding, key, how, lost):
    with_tests(coding, "test ! -e fix.py -o -e feature.py")
    write_settings(
        json.dumps(json.loads(settings_path().read_text()) | {"merge_by": {str(coding.path): how}})
    )
    play(coding, lost)
    second = next_round(coding, key, 2, {"fix.py": "x\n", "feature.py": "two\n"})
    assert paths(coding.change(second)) == ["app.py", "feature.py", "fix.py"]
    before = coding.git("rev-parse", "main")
    assert land_all(coding.guild)[0].startswith("merged")
    assert (coding.path / "app.py").read_text() == edited(5, "ada").replace("line 7\n", "other\n")
    assert ((coding.path / "feature.py").read_text(), coding.git("rev-parse", "main^")) == ("two\n", before)
    assert (coding.stage(second), coding.ask("digest")["reverted"]) == ("merged", [])


def test_a_later_round_that_is_merged_by_hand_without_the_rest_is_not_merged(coding, key):
    play(coding, f"{MERGE}; revert --no-edit -m1 HEAD")
    second = next_round(coding, key, 2, {"fix.py": "x\n"})
    coding.git(*MERGE.split(), at=ago(minutes=1))
    assert coding.stage(second) == "reverted"


def test_a_later_round_on_top_of_the_revert_says_what_it_lacks(coding, key):
    play(coding, f"{MERGE}; revert --no-edit -m1 HEAD; branch --force ada/fix main")
    second = next_round(coding, key, 2, {"feature.py": "anew\n"})
    assert "does not bring back app.py" in coding.cli("evidence", second, "--root", coding.path)
    coding.git(*MERGE.split(), at=ago(minutes=1))
    assert coding.stage(second) == "merged"
