"""Which change is a request's own, on real repositories."""

import subprocess

import pytest

from guildboard.core import kinds
from tests.support.coding import LINES, edited, paths
from tests.support.git import commit_code
from tests.support.guild import ago, message

DURING = ago(minutes=17, seconds=30)


def test_the_first_branch_in_the_closing_note_and_no_other_mention(coding):
    other = coding.commit("ben/other", {"other.py": "x\n"})
    head = coding.commit("ada/fix", {"fix.py": "x\n"})
    key = coding.done(f"On ada/fix, off main {coding.first[:7]}; also clean on ben/other {other[:7]}")
    found = coding.ask("evidence", key)
    [change] = found["code"]
    assert (change["branch"], change["base"], change["head"]) == ("ada/fix", coding.first, head)
    assert paths(change) == ["fix.py"]
    assert "ben/other" in [item["ref"] for item in found["items"]]


@pytest.mark.parametrize("name", ["fix/#12-crash", "wren/修正"])
def test_odd_branch_names(coding, name):
    coding.commit(name, {"fix.py": "x\n"})
    assert coding.change(coding.done(f"ブランチは{name}です。"))["branch"] == name


def test_mail_that_names_the_request(coding):
    coding.commit("ada/fix", {"fix.py": "x\n"})
    key = coding.done("done")
    coding.guild.inbox("cy", message(f"{key} is on ada/fix", "ben"))
    assert coding.changes(key) == []
    coding.guild.inbox("cy", message(f"{key} is on ada/fix", "ada"))
    assert coding.change(key)["branch"] == "ada/fix"


def test_the_id_in_a_name_the_folder_of_the_work_and_the_round_before(coding, tmp_path):
    coding.commit("work-2026-12-25-0001", {"one.py": "x\n"})
    assert paths(coding.change(coding.done("done"))) == ["one.py"]
    coding.commit("ada/two", {"two.py": "x\n"})
    coding.git("worktree", "add", tmp_path / "ada", "ada/two")
    second = coding.done("done", 2, cwd=tmp_path / "ada")
    assert paths(coding.change(second)) == ["two.py"]
    assert paths(coding.change(coding.done("again", 3, "ben", supersedes=second))) == ["two.py"]


@pytest.mark.parametrize(
    "subject",
    [
        "Merge pull request #4 from ada/fix",
        "Merge pull request 'Fix' (#4) from fix into main",
        "Merged in fix (pull request #4)",
        "Merge branch 'fix' into 'main'\n\nSee merge request team/app!4",
    ],
)
def test_a_pull_request(coding, subject):
    head = coding.commit("fix", {"fix.py": "x\n"})
    coding.git("merge", "--no-ff", "fix", "--message", subject)
    coding.git("branch", "--delete", "fix")
    change = coding.change(coding.done("see !4" if "!" in subject else "see PR #4"))
    assert (change["head"], paths(change)) == (head, ["fix.py"])


def test_named_commits_are_the_change_unless_the_trunk_had_them_before(coding):
    a, b, _, d = (coding.commit("main", {f"{name}.py": "x\n"}, at=DURING)[:8] for name in "abcd")
    change = coding.change(key := coding.done(f"Committed to main: {a}, {b} and {d}, off {coding.first[:7]}"))
    assert (paths(change), change["certainty"]) == (["a.py", "b.py", "d.py"], "observed")
    assert "c.py" not in coding.change(key, "--patch")["patch"]
    assert paths(coding.change(coding.done(f"{a}..{d}"))) == ["b.py", "c.py", "d.py"]
    assert (
        coding.changes(coding.done(f"as in {coding.first}", action=f"revert commit {d}"))[0]["certainty"]
        == "guessed"
    )


def test_a_commit_whose_message_has_the_id(coding):
    commit_code(coding.path, "Fix it for 2026-12-25-0001", {"fix.py": "x\n"})
    assert paths(coding.change(coding.done("done"))) == ["fix.py"]


def test_the_branch_of_another_executor_is_only_a_link(coding):
    coding.commit("ben/work", {"work.py": "x\n"})
    coding.done("on ben/work", 1, "ben")
    assert coding.changes(coding.done("merged ben/work; nothing else was needed", 2)) == []


def test_a_missing_branch_is_unresolved(coding):
    found = coding.ask("evidence", coding.done("on branch ada/gone"))
    assert (found["code"], found["unresolved"]) == ([], ["ada/gone"])


def test_a_fetched_copy_and_a_stale_trunk(coding):
    theirs = coding.commit("upstream", {"theirs.py": "x\n"})
    coding.git("update-ref", "refs/remotes/origin/main", theirs)
    one = coding.commit("ada/fix", {"one.py": "x\n"}, start="upstream")
    two = coding.commit("ada/fix", {"two.py": "x\n"})
    coding.git("update-ref", "refs/remotes/origin/ada/fix", two)
    coding.git("update-ref", "refs/heads/ada/fix", one)
    key = coding.done("on ada/fix")
    assert paths(coding.change(key)) == ["one.py", "two.py"]
    coding.commit("ada/fix", {"three.py": "x\n"})
    assert "parted from its fetched copy" in " ".join(coding.change(key)["notes"])


def test_the_base_of_merged_work_on_the_second_line_of_a_pull(coding):
    coding.commit("ada/fix", {"fix.py": "x\n"})
    coding.commit("remote", {"theirs.py": "x\n"})
    coding.on("remote", "merge", "--no-ff", "ada/fix", "--message", "Merge ada/fix")
    coding.commit("remote", {"later.py": "x\n"})
    coding.commit("main", {"mine.py": "x\n"})
    coding.git("merge", "remote", "--message", "Merge branch 'main' of example.invalid:app")
    assert paths(coding.change(coding.done("on ada/fix"))) == ["fix.py"]


def test_a_branch_with_no_commit_and_a_fast_forward(coding):
    coding.commit("ada/fix", {"one.py": "x\n"})
    coding.commit("ada/fix", {"two.py": "x\n"})
    coding.git("merge", "--ff-only", "ada/fix")
    coding.git("branch", "ben/none")
    assert paths(coding.change(coding.done("on ada/fix"))) == ["one.py", "two.py"]
    assert paths(coding.change(coding.done("on ben/none", 2, "ben"))) == []


def test_it_says_whose_unmerged_change_it_contains(coding):
    coding.commit("ben/base", {"base.py": "x\n"})
    first = coding.done("on ben/base", 1, "ben")
    coding.commit("ada/top", {"top.py": "x\n"}, start="ben/base")
    assert first in " ".join(coding.change(coding.done("on ada/top", 2))["notes"])


class TestSinceTheVerdict:
    @pytest.fixture
    def since(self, coding):
        coding.commit("ada/fix", {"first.py": "x\n"})
        key = coding.accepted("ada/fix", {"app.py": edited(5, "ada")})
        return lambda: paths(coding.change(key)["since_review"])

    @pytest.mark.parametrize("how", [("rebase", "main"), ("merge", "main", "--no-edit")])
    def test_the_trunks_progress_is_no_change(self, coding, since, how):
        coding.commit("main", {"app.py": edited(30, "main"), "main.py": "x\n"})
        coding.on("ada/fix", *how)
        assert since() == []
        coding.commit("ada/fix", {"more.py": "x\n"})
        assert since() == ["more.py"]

    def test_a_resolved_conflict_is_one(self, coding, since):
        coding.commit("main", {"app.py": edited(5, "main"), "main.py": "x\n"})
        coding.on("ada/fix", "merge", "main", check=False)
        commit_code(coding.path, "Resolve", {"app.py": edited(5, "ada")})
        assert since() == ["app.py"]

    def test_so_is_a_reset(self, coding, since):
        coding.on("ada/fix", "reset", "--keep", "HEAD~")
        assert since() == ["app.py"]


def test_a_verdict_from_the_command_line_ends_with_its_commit(coding):
    head = coding.commit("ada/fix", {"fix.py": "x\n"})
    key = coding.done("on ada/fix")
    coding.ask("do", "request.review", key, "--lense", "devil", "--verdict", "ok", "--comment", "fine")
    assert coding.guild.records(kinds.REQUESTS)[key].reviews[0].comment == f"fine\n(at commit {head[:10]})"


NAMES = ["routes/$id.tsx", "docs/release notes.md", "app/[id]/(shop)/é.ts", "資料/手順.md", "app.py"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("written", ["see {name}:2.", "see `{root}/{name}#L2`"])
def test_a_path_links_to_its_own_file(coding, name, written):
    commit_code(coding.path, "Files", dict.fromkeys([*NAMES, "lib/id.tsx"], LINES + "x\n"))
    last = commit_code(coding.path, "Tests", {"test_app.py": "x\n"})
    found = coding.ask("evidence", coding.done(f"{last} " + written.format(name=name, root=coding.path)))
    [link] = [item for item in found["items"] if item["kind"] == "file"]
    assert (link["ref"], link["line"], link["subject"]) == (name, 2, "at HEAD")


def test_the_patch_gives_the_heads_tree(coding):
    commit_code(coding.path, "More", {"dos.txt": b"a\r\nb\r\n", "old.py": LINES * 2})
    files = {"dos.txt": b"a\r\nc\r\n", "old.py": None, "new/name.py": LINES * 2, "notes.md": None}
    head = coding.commit("ada/fix", files | {"empty": "", "logo.bin": b"\0\1\xff", "é.txt": b"caf\xe9"})
    patch = coding.change(coding.done("on ada/fix"), "--patch")["patch"].encode(errors="surrogateescape")
    subprocess.run(["git", "-C", coding.path, "apply", "--cached"], input=patch, check=True)
    assert coding.git("write-tree") == coding.git("rev-parse", f"{head}^{{tree}}")


def test_a_commit_of_the_guilds_own_files_is_no_work(coding):
    commit_code(coding.path, "Keep the records of 2026-12-25-0001", {"issues/note.txt": "x\n"})
    assert coding.changes(coding.done("done")) == []


def test_a_reused_branch_leaves_merged_work_its_commits(coding):
    first = coding.commit("work/2026-12-25-0001", {"one.py": "x\n"}, at=DURING, by="ada")
    key = coding.done("done", verdicts=[("ok", f"(at commit {first[:10]})", "boss")])
    coding.git("merge", "--no-ff", "--no-edit", "work/2026-12-25-0001", at=ago(minutes=9))
    second = coding.commit("work/2026-12-25-0001", {"two.py": "x\n"}, at=ago(minutes=5, seconds=30), by="ada")
    later = coding.done("done", 2, minutes=8)
    assert [coding.change(each)["commits"] for each in (key, later)] == [[first], [second]]
    assert (coding.stage(key), coding.stage(later)) == ("merged", "to check")


def test_an_old_merge_of_the_same_name_is_not_this_work(coding):
    coding.commit("ada/fix", {"old.py": "x\n"})
    coding.git("merge", "--no-ff", "--no-edit", "ada/fix")
    coding.git("branch", "--delete", "ada/fix")
    key = coding.done("Pushed to ada/fix", verdicts=[("ok", "fine", "boss")])
    [row] = coding.ask("list", "needs-me")["items"]
    assert (coding.changes(key), row["stage"], row["note"]) == (
        [],
        "to check",
        "its branch ada/fix is not here",
    )


def test_an_accepted_branch_that_is_deleted_is_known_without_the_cache(coding):
    coding.commit("ada/fix", {"one.py": "x\n"})
    key = coding.accepted("ada/fix", {"two.py": "x\n"})
    head = coding.git("rev-parse", "ada/fix")
    coding.git("branch", "-D", "ada/fix")
    assert coding.needs() == [("merge", key)]
    coding.git("merge", "--squash", head)
    coding.git("commit", "--message", "All of it")
    assert (coding.stage(key), paths(coding.change(key))) == ("merged", ["one.py", "two.py"])


def test_mail_that_names_several_requests_points_for_none(coding):
    coding.commit("topic/one", {"fix.py": "x\n"})
    key, other = coding.done("done"), coding.done("done", 2)
    coding.guild.inbox("cy", message(f"{key} is on topic/one, and {other} is elsewhere", "ada"))
    assert coding.changes(key) == coding.changes(other) == []


def test_what_no_task_has_is_listed_and_needs_nobody(coding, tmp_path):
    stray = coding.commit("ben/idea", {"idea.py": "x\n"}, by="ben")
    coding.git("worktree", "add", "--detach", tmp_path / "cy-1")
    (tmp_path / "cy-1/draft.py").write_text("x\n")
    found = {item["id"]: item["by"] for item in coding.ask("list", "unclaimed")["items"]}
    assert (found, coding.needs()) == ({stray: "ben", coding.first: "test", str(tmp_path / "cy-1"): ""}, [])


def test_a_commit_that_is_named_with_its_branch_is_not_that_of_other_work_in_progress(coding):
    head = coding.commit("ada/fix", {"fix.py": "x\n"}, at=ago(minutes=1), by="ada")
    key = coding.done(f"Branch ada/fix, commit {head[:7]}.")
    other = coding.done(None, 2, state="executing", minutes=50)
    assert (coding.change(key)["commits"], coding.changes(other)) == ([head], [])


@pytest.mark.parametrize(
    ("silent", "whose", "certainty"),
    [("approved", 2, "observed"), ("executing", 2, "guessed"), ("completed", 1, "observed")],
)
def test_a_branch_that_is_recorded_afterwards_while_another_task_is_open(coding, silent, whose, certainty):
    keys = {1: coding.done(None, 1, state=silent, minutes=20)}
    coding.commit("ada/quick", {"quick.py": "x\n"}, at=DURING)
    keys[2] = coding.done("on ada/quick", 2, minutes=10)
    change = coding.change(keys[whose])
    assert (paths(change), change["certainty"]) == (["quick.py"], certainty)
    assert not any(each["files"] for each in coding.changes(keys[3 - whose]))


def test_a_deleted_branch_of_which_only_a_part_was_picked_is_not_merged(coding):
    during = {"by": "ada", "at": ago(minutes=17.5)}
    coding.commit("ada/fix", {"one.py": "1\n"}, "One", **during)
    head = coding.commit("ada/fix", {"two.py": "2\n"}, "Two", **during)
    key = coding.done("Done", verdicts=[("ok", f"fine\n(at commit {head[:10]})", "boss")])
    coding.git("cherry-pick", "ada/fix", at=ago(minutes=5))
    coding.git("branch", "--delete", "--force", "ada/fix")
    assert (coding.stage(key), paths(coding.change(key))) == ("to merge", ["one.py", "two.py"])


def test_open_work_names_its_commits_that_the_trunk_has_already(coding):
    during = {"by": "ada", "at": ago(minutes=17.5)}
    unseen = coding.commit("main", {"one.py": "1\n"}, **during)
    coding.commit("ada/fix", {"two.py": "2\n"}, **during)
    assert coding.change(coding.done("Done"))["notes"][0].endswith(f"already on main: {unseen[:7]}")


@pytest.mark.parametrize(("by", "note"), [("boss", "On ada/x"), ("ada", "On ada/x"), ("boss", "Done")])
def test_a_mention_on_the_trunk_does_not_hide_the_work(coding, by, note):
    coding.commit("ada/x", {"real.py": "1"}, "Do the work", by="ada", at=ago(minutes=17.5))
    coding.commit("main", {"plan.md": "1"}, "Plan 2026-12-25-0001", by=by, at=ago(minutes=17.4))
    key = coding.done(note, verdicts=[("ok", "fine", "boss")])
    assert {(each["branch"], each["merge"]) for each in coding.changes(key)} == {
        ("ada/x", "unmerged"),
        (None, "merged"),
    }
    assert coding.stage(key) == "to merge"


def test_a_mention_before_the_start_does_not_stand_in_for_a_missing_branch(coding):
    coding.commit("main", {"test.py": "1"}, "Add a test for 2026-12-25-0001", by="boss", at=ago(minutes=18.5))
    key = coding.done("On branch ada/gone", verdicts=[("ok", "fine", "boss")])
    assert (coding.stage(key), coding.changes(key)) == ("to check", [])


def test_work_on_two_named_branches_is_merged_only_when_both_are(coding):
    for name in ("api", "docs", "trial"):
        coding.commit(f"ada/{name}", {name: "1"}, name, by="ada", at=ago(minutes=17.5))
    coding.git("merge", "--no-ff", "--no-edit", "ada/api", at=ago(minutes=5))
    key = coding.done("The API is on ada/api, its docs on ada/docs", verdicts=[("ok", "fine", "boss")])
    assert {each["branch"]: each["merge"] for each in coding.changes(key)} == {
        "ada/api": "merged",
        "ada/docs": "unmerged",
    }
    assert coding.stage(key) == "to merge"


def test_a_members_named_branch_is_theirs_under_the_identity_of_another(coding):
    coding.commit("ada/a", {"a": "1"}, "A", by="ada", at=ago(minutes=17.5))
    coding.commit("cy/fix", {"c": "1"}, "C", by="ada", at=ago(minutes=17.4))
    keys = coding.done("Done"), coding.done("On cy/fix", 2, "cy")
    assert [[each["branch"] for each in coding.changes(key)] for key in keys] == [["ada/a"], ["cy/fix"]]


@pytest.mark.parametrize(
    ("note", "branches"), [("On ben/y", [{"ada/x"}, {"ben/y"}]), ("Done", [{"ada/x", "ben/y"}, set()])]
)
def test_another_members_mention_does_not_hide_the_work(coding, note, branches):
    coding.commit("ada/x", {"a": "1"}, "Do the work", by="ada", at=ago(minutes=17.5))
    coding.commit("ben/y", {"b": "1"}, "Prepare for 2026-12-25-0001", by="ben", at=ago(minutes=17.4))
    keys = coding.done("On ada/x"), coding.done(note, 2, "ben")
    assert [{each["branch"] for each in coding.changes(key)} for key in keys] == branches


def test_a_declared_change_says_which_named_branch_it_leaves_out(coding):
    coding.commit("ada/2026-12-25-0001", {"a": "1"}, "First", by="ada", at=ago(minutes=17.5))
    coding.commit("ada/rest", {"b": "1"}, "Second", by="ada", at=ago(minutes=17.4))
    change = coding.change(coding.done("The rest is on ada/rest"))
    assert paths(change) == ["a"]
    assert "it leaves out ada/rest, which ada names" in change["notes"]


@pytest.mark.parametrize("covers", ["", "(covers 1 commit)\n"])
def test_an_ok_does_not_cover_a_second_change_that_it_never_named(coding, covers):
    head = coding.commit("ada/x", {"a": "1"}, "Do the work", by="ada", at=ago(minutes=17.5))
    key = coding.done("Done", verdicts=[("ok", f"fine\n{covers}(at commit {head[:10]})", "boss")])
    assert coding.stage(key) == "to merge"
    coding.commit("ben/z", {"z": "1"}, "Finish 2026-12-25-0001", by="ben", at=ago(minutes=5))
    [item] = coding.ask("list", "needs-me")["items"]
    assert (item["reason"], item["note"]) == ("check", "z changed since boss accepted it")


def test_an_ok_that_names_no_commit_lapses_when_detached_work_grows(coding, tmp_path):
    coding.git("worktree", "add", "--detach", folder := tmp_path / "ada-work")
    commit_code(folder, "One", {"a": "1"}, by="ada", at=ago(minutes=17.5))
    key = coding.done("Done", verdicts=[("ok", "fine", "boss")])
    assert coding.stage(key) == "to merge"
    commit_code(folder, "Two", {"b": "1"}, by="ada", at=ago(minutes=5))
    assert coding.stage(key) == "to check"


@pytest.mark.parametrize("is_stamped", [True, False])
def test_an_ok_lapses_when_work_on_the_trunk_grows(coding, is_stamped):
    head = coding.commit("main", {"a": "1"}, "One", by="ada", at=ago(minutes=17.5))
    key = coding.done("Done", verdicts=[("ok", "fine" + f"\n(at commit {head[:10]})" * is_stamped, "boss")])
    assert (coding.stage(key), coding.needs()) == ("merged", [])
    coding.commit("main", {"b": "1"}, "Two", by="ada", at=ago(minutes=5))
    [item] = coding.ask("list", "needs-me")["items"]
    assert item["reason"] == "check"
    assert item["note"].startswith("already on the trunk")


@pytest.mark.parametrize("steps", [["branch -D ada/b"], ["switch ada/b", "rebase main", "switch main"]])
def test_the_second_of_two_accepted_branches_stays_in_the_queue(coding, steps):
    heads = [
        coding.commit(f"ada/{name}", {name: "1"}, name, by="ada", at=ago(minutes=17.5))[:10] for name in "ab"
    ]
    key = coding.done("Done", verdicts=[("ok", f"fine\n(at commit {', '.join(heads)})", "boss")])
    coding.git("merge", "--no-ff", "--no-edit", "ada/a", at=ago(minutes=5))
    for step in steps:
        coding.git(*step.split())
    assert [paths(each) for each in coding.changes(key) if each["merge"] == "unmerged"] == [["b"]]
    assert coding.stage(key) == "to merge"


@pytest.mark.parametrize(("by", "stage"), [("ada", "rejected"), ("boss", "to merge"), ("ben", "to merge")])
def test_an_executor_cannot_overrule_the_rejection_of_their_work(coding, by, stage):
    coding.commit("ada/x", {"a": "1"}, by="ada", at=ago(minutes=17.5))
    key = coding.done("On ada/x", verdicts=[("reject", "no", "boss"), ("ok", "it is fine", by)])
    assert coding.stage(key) == stage


@pytest.mark.parametrize("branch", ["ada/a", "ada/2026-12-25-0001"])
def test_an_executor_who_names_nothing_has_a_change_beside_one_who_does(coding, branch):
    coding.commit(branch, {"a": "1"}, "A", by="ada", at=ago(minutes=17.5))
    coding.commit("ben/b", {"b": "1"}, "B", by="ben", at=ago(minutes=17.4))
    key = coding.done(f"On {branch}")
    [path] = coding.guild.path.rglob(f"{key}.yaml")
    path.write_text(path.read_text().replace("executor: ada", "executors: [ada, ben]"))
    assert {each["executor"]: each["branch"] for each in coding.changes(key)} == {
        "ada": branch,
        "ben": "ben/b",
    }
