"""`changes` and `--at`, on real repositories."""

import os
import shutil

import pytest

from guildboard.core.git.runner import Repository
from guildboard.core.live import git_monitor
from guildboard.core.records.member import CAPACITY
from tests.support.git import commit, git
from tests.support.guild import FakeClock, Guild, ago, finding, message, wait_for
from tests.support.recorded import CASES

REVIEW = {"by": "cy", "lense": "devil", "verdict": "reject", "comment": "unsafe", "at": ago(hours=2)}


@pytest.fixture
def report(guild, cli):
    return lambda *words, **ending: cli.json(*words, "--root", guild.path, "--actor", "ada", **ending)


@pytest.fixture
def changes(report):
    return lambda *revision: [(item["change"], item["id"]) for item in report("changes", *revision)["items"]]


def test_each_sort_of_change_in_a_subfolder(guild, report, cli):
    moved, altered, gone = guild.request(1), guild.request(2, "completed", reviews=[REVIEW]), guild.issue(1)
    laid_out = guild.issue(2)
    commit(guild.path.parent)
    guild.do("request.approve", moved)
    guild.request(2, "completed", reviews=[{**REVIEW, "verdict": "ok"}])
    (guild.path / f"issues/{gone}.yaml").unlink()
    guild.write(
        f"issues/{laid_out}.yaml", "# mine\r\n" + guild.text(f"issues/{laid_out}.yaml").replace("\n", "\r\n")
    )
    new = guild.issue(3)
    items = report("changes", "--strict")["items"]
    assert [(item["change"], item["id"]) for item in items] == [
        ("rewritten", altered),
        ("removed", gone),
        ("added", new),
        ("advanced", moved),
    ]
    assert items[0]["edits"] == [{"field": "reviews[0].verdict", "old": "reject", "new": "ok", "cause": None}]
    assert "reject → ok" in cli("changes", "--root", guild.path)


def test_every_recorded_write_is_added_or_advanced(tmp_path, cli):
    for number, start in enumerate({id(case["start"]): case["start"] for case in CASES}.values()):
        guild = Guild(tmp_path / str(number))
        for name, text in start["root"].items():
            guild.write(name, text)
        commit(guild.path)
        for case in (case for case in CASES if case["start"] is start and not case["refused"]):
            for name, value in case["written"].items():
                guild.write(name, value)
            for name in case["removed"]:
                (guild.path / name).unlink()
            items = cli.json("changes", "--root", guild.path)["items"]
            assert len(items) == len(case["written"]), case["name"]
            assert {item["change"] for item in items} <= {"added", "advanced"}, (case["name"], items)
            git(guild.path, "checkout", ".")
            git(guild.path, "clean", "-fd")


def test_our_later_verbs_advance_and_a_full_inbox_is_trimmed(guild, changes):
    sliced, watched = guild.request(1, "executing", executors=["ada", "cy"]), guild.request(2)
    review = guild.review(finding())
    for action in ("request.claim", "request.witness"):
        guild.do(action, watched, note="mine")
    guild.inbox("ben", *(message(f"m{n}", to="ben", at=ago(seconds=9000 - n)) for n in range(CAPACITY)))
    commit(guild.path)
    guild.do("request.complete", sliced)
    guild.do("request.unwitness", watched)
    guild.do("devil.resolve", review, entry="e-001")
    guild.do("inbox.send", to="ben", text="one more")
    assert [sort for sort, _ in changes()] == ["advanced"] * 4


def test_taking_back_is_rewriting(guild, report):
    first, second = (message(text, at=ago(hours=hours)) for text, hours in (("one", 3), ("two", 2)))
    guild.inbox("ada", first, second)
    key = guild.request(1, "denied")
    guild.request(2, "completed", reviews=[REVIEW, {**REVIEW, "by": "ben"}])
    commit(guild.path)
    guild.inbox("ada", second)
    denied = guild.path / f"requests/denied/{key}.yaml"
    guild.write(
        f"requests/approved/{key}.yaml", denied.read_text().replace("\nstate: denied", "\nstate: approved")
    )
    denied.unlink()
    guild.request(2, "completed", reviews=[{**REVIEW, "by": "ben"}])
    edits = {item["id"]: [edit["field"] for edit in item["edits"]] for item in report("changes")["items"]}
    assert edits == {"ada": ["messages[0]"], key: ["state", "file"], "2026-12-25-0002": ["reviews[0]"]}


def test_what_the_real_gate_drops_is_reported_as_that(guild, report, guild_cli):
    key = guild.request(executors=["cy"], ticket="T-1")
    commit(guild.path)
    guild_cli(guild, "gate", "approve", key, "--by", "ada", actor="ada")
    [item] = report("changes")["items"]
    assert {edit["field"]: "0.4" in edit["cause"] for edit in item["edits"]} == {
        "executors": True,
        "ticket": True,
    }


def test_the_past_is_judged_as_of_then_and_says_so(guild, report, cli):
    key = guild.request(1, "executing", executor="cy", by="cy", at=ago(days=3, minutes=10))
    commit(guild.path, at=ago(days=3))
    guild.request(2)
    guild.lock()
    assert [item["reason"] for item in cli.json("list", "needs-me", "--root", guild.path)["items"]] == [
        "stalled",
        "decide",
    ]
    assert cli.json("list", "needs-me", "--root", guild.path, "--at", "HEAD")["items"] == []
    assert "| 10m |" in cli("list", "requests", "--root", guild.path, "--at", "main")
    for words in (["status"], ["list", "requests"], ["show", key], ["team"], ["thread", key], ["digest"]):
        assert report(*words, "--at", "HEAD", "--strict")["as_of"]["at"] == ago(days=3)
        assert "This is the past:** as of 2026-12-23 00:00" in cli(
            *words, "--at", "HEAD", "--root", guild.path
        )
    assert report("status", "--at", "HEAD")["lock"] is None
    assert report("--at", "HEAD", "do", "request.approve", key, status=1)["error"]["code"] == "refused"


@pytest.mark.parametrize("revision", ["nowhere", "", "--output=x", "-n1", "HEAD:members", "^HEAD"])
def test_an_unknown_revision_is_not_found_and_never_an_option(guild, report, revision):
    commit(guild.path)
    before = guild.files()
    assert report("status", f"--at={revision}", status=1)["error"]["code"] == "not_found"
    assert guild.files() == before


def test_a_root_that_git_ignores_is_missing_there_and_not_empty(guild, report):
    (guild.path.parent / ".gitignore").write_text("crew\n")
    commit(guild.path.parent)
    for words in (["status", "--at", "HEAD"], ["changes"]):
        sources = report(*words, "--strict", status=3)["projection_envelope"]["sources"]
        assert ("content_root", "missing") in [(each["source_id"], each["status"]) for each in sources]


def test_no_repository_no_commit_and_no_git(guild, report, monkeypatch):
    def refusal():
        report("status", "--strict")
        error = report("changes", status=1)["error"]
        assert error["code"] == "not_found"
        return error["message"]

    assert "repository" in refusal()
    git(guild.path, "init")
    assert "no commit" in refusal()
    monkeypatch.setenv("PATH", "")
    assert "`git` program" in refusal()


def test_a_shallow_clone(guild, cli, tmp_path):
    commit(guild.path)
    guild.request()
    commit(guild.path)
    git(tmp_path, "clone", "--depth=1", guild.path.as_uri(), "clone")
    assert cli.json("changes", "--root", tmp_path / "clone", "--strict")["items"] == []
    assert "shallow" in cli("changes", "HEAD~1", "--root", tmp_path / "clone", status=1)


def test_a_record_in_conflict_is_not_called_removed(guild, report):
    commit(guild.path)
    for branch, text in (("other", "theirs"), ("main", "ours")):
        git(guild.path, "checkout", "-B", branch, "main")
        key = guild.issue(text=text)
        commit(guild.path, text)
    git(guild.path, "merge", "other", check=False)
    found = report("changes", "--strict", status=3)
    assert (found["items"], found["not_compared"]) == ([], [f"issues/{key}.yaml"])


def test_names_that_are_not_utf_8(tmp_path, cli):
    guild = Guild.create(tmp_path / os.fsdecode(b"caf\xe9"))
    key = guild.issue()
    (guild.path / f"issues/{key}.yaml").rename(odd := guild.path / "issues" / os.fsdecode(b"\xff.yaml"))
    commit(tmp_path)
    assert key in cli("list", "issues", "--root", guild.path, "--at", "HEAD")
    odd.write_text(odd.read_text().replace("issue 1", "other words"))
    assert [item["change"] for item in cli.json("changes", "--root", guild.path)["items"]] == ["rewritten"]


def test_no_program_of_the_repository_is_run(guild, changes, report, tmp_path):
    guild.issue()
    commit(guild.path)
    (trap := tmp_path / "trap").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    trap.chmod(0o755)
    guild.write(".gitattributes", "* filter=x diff=x\n")
    for key in (
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "core.fsmonitor",
        "core.pager",
        "gpg.program",
    ):
        git(guild.path, "config", key, str(trap))
    guild.issue(text="other words")
    before = guild.files()
    assert len(changes()) == 1
    report("status", "--at", "HEAD")
    assert guild.files() == before
    assert not (tmp_path / "ran").exists()


def test_worktrees_share_a_record_and_clash_on_an_id(guild, cli, tmp_path):
    shared = guild.request(1)
    commit(guild.path)
    shutil.copytree(guild.path, tmp_path / "unrelated")
    for name in ("left", "right"):
        git(guild.path, "worktree", "add", tmp_path / name)
    for hours, name in enumerate(("left", "right", "unrelated"), 1):
        clashing = Guild(tmp_path / name).request(2, at=ago(hours=hours))
    Guild(tmp_path / "left").write(
        "members/ada.yaml", {"name": "ada", "category": "core", "display_name": "Ada"}
    )
    for name in ("crew", "left", "right", "unrelated"):
        cli("roots", "add", name, tmp_path / name)
    items = cli.json("global", "decisions")["items"]
    assert {item["root"]: item["also_in"] for item in items if item["id"] == shared} == {
        "crew": ["left", "right"],
        "left": ["crew", "right"],
        "right": ["crew", "left"],
        "unrelated": [],
    }
    markdown = cli("global", "decisions")
    assert markdown.count(shared) == 2
    assert "crew, left, right" in markdown
    risks = [(item["reason"], item["root"], item["id"]) for item in cli.json("global", "risks")["items"]]
    assert risks == [("id_clash", "left", clashing), ("id_clash", "right", clashing)]


def test_going_back_is_rewriting(guild, report):
    key = guild.request(state="executing")
    guild.play(state="concluded")
    guild.review(state="concluded")
    guild.inbox("ada", message("hi", read=True))
    commit(guild.path)
    record = guild.value(f"requests/executing/{key}.yaml")
    (guild.path / f"requests/executing/{key}.yaml").unlink()
    log = [*record["status_log"], {"state": "pending", "by": "ada", "at": ago(hours=1)}]
    guild.write(f"requests/pending/{key}.yaml", {**record, "state": "pending", "status_log": log})
    guild.play(state="playing")
    guild.review(state="open")
    guild.inbox("ada", message("hi", read=False), version=2)
    assert [item["change"] for item in report("changes")["items"]] == ["rewritten"] * 4


@pytest.mark.parametrize("place", ["archive/{}.yaml", "approved/{}.yaml", "pending/{}.yml"])
@pytest.mark.parametrize("how", [shutil.move, shutil.copy])
def test_a_request_that_is_put_elsewhere_is_rewritten(guild, report, place, how):
    key = guild.request()
    commit(guild.path)
    target = guild.path / "requests" / place.format(key)
    target.parent.mkdir(exist_ok=True)
    how(guild.path / f"requests/pending/{key}.yaml", target)
    [item] = report("changes")["items"]
    assert [(edit["field"], edit["new"]) for edit in item["edits"]] == [
        ("file", f"requests/{place.format(key)}")
    ]


def test_git_replace_hides_nothing(guild, changes):
    key = guild.issue()
    commit(guild.path)
    guild.issue(text="other words")
    blobs = (
        git(guild.path, "rev-parse", f"HEAD:issues/{key}.yaml"),
        git(guild.path, "hash-object", "-w", f"issues/{key}.yaml"),
    )
    git(guild.path, "replace", *blobs)
    assert changes() == [("rewritten", key)]


def test_ignored_files_the_config_and_a_new_broken_file(guild, report, changes):
    guild.write(".gitignore", "inbox/\n")
    commit(guild.path)
    guild.inbox("ada", message("hi"))
    guild.write("issues/i-2026-12-25-0001.yaml", "a: [")
    guild.write("guild.config.yaml", "host_names: [boss, ben]\n")
    found = report("changes")
    assert (found["ignored"], found["not_compared"]) == (1, ["issues/i-2026-12-25-0001.yaml"])
    assert [(item["kind"], item["edits"][0]["new"]) for item in found["items"]] == [("config", "ben")]
    git(guild.path, "rm", "--cached", "guild.config.yaml")
    git(guild.path, "commit", "-m", "untrack")
    assert changes() == [("added", "guild.config.yaml")]


@pytest.mark.parametrize("link", ["config", "content_root"])
def test_a_root_behind_a_symlink(guild, cli, tmp_path, monkeypatch, link):
    key = guild.request()
    if link == "config":
        (tmp_path / "link").symlink_to(guild.path)
        commit(guild.path)
        monkeypatch.setenv("GUILD_CONFIG", str(tmp_path / "link/guild.config.yaml"))
    else:
        config = Guild(tmp_path / "home").write(
            "guild.config.yaml", "content_root: data\nhost_names: [boss]\n"
        )
        (tmp_path / "home/data").symlink_to("../crew")
        commit(tmp_path)
        monkeypatch.setenv("GUILD_CONFIG", str(config))
    guild.do("request.approve", key)
    assert [(item["change"], item["id"]) for item in cli.json("changes", "--strict")["items"]] == [
        ("advanced", key)
    ]
    assert cli.json("list", "requests", "--at", "HEAD", "--strict")["items"][0]["state"] == "pending"


def test_more_ids_than_a_pipe_holds(guild):
    commit(guild.path)
    blob = git(guild.path, "rev-parse", "HEAD:guild.config.yaml")
    assert len(Repository.around(guild.path).blobs([blob] * 20_000)) == 20_000


def test_a_tag_that_is_named_like_the_branch(guild, report):
    commit(guild.path)
    git(guild.path, "tag", "main")
    assert Repository.around(guild.path).branch == "main"
    assert report("status", "--at", "main")["as_of"]["note"] == "the tag main, not the branch heads/main"
    assert "note" not in report("status", "--at", "heads/main")["as_of"]


def test_the_header_comes_back_with_the_repository(guild, monkeypatch):
    monkeypatch.setattr(git_monitor, "_LOOK_SECONDS", 0.01)
    commit(guild.path)
    snapshot = guild.snapshot()
    monitor = git_monitor.GitMonitor(lambda: snapshot, FakeClock(), lambda: None)
    monitor.start()
    wait_for(lambda: monitor.latest)
    (guild.path / ".git").rename(guild.path / "away")
    wait_for(lambda: not monitor.latest)
    (guild.path / "away").rename(guild.path / ".git")
    wait_for(lambda: monitor.latest)
    monitor.stop()
