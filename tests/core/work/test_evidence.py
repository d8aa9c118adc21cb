"""What a record links to, on real repositories."""

import os
import tracemalloc

import pytest
from jsonschema import validate

from guildboard.core.git.changes import CodeLink
from guildboard.core.git.diff import patch_text, read_diff
from guildboard.core.git.runner import Repository
from guildboard.core.reports.schema import schema
from tests.support.git import commit, commit_code, git
from tests.support.guild import Guild, ago, finding, write_settings

APP = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture
def first(guild):
    return commit_code(guild.path, "Start", {"src/app.py": APP, "src/util.py": "x\n", "lib/util.py": "y\n"})


@pytest.fixture
def evidence(guild, cli):
    def evidence(text, *flags, **more):
        key = guild.request(state="completed", completion_note=text, **more)
        return cli.json("evidence", key, "--root", guild.path, "--actor", "ada", *flags)

    return evidence


def refs(found):
    return [(item["kind"], item["ref"]) for item in found["items"]]


def paths(item):
    return [(file["path"], file["added"], file["removed"]) for file in item["files"]]


def test_a_hash_that_names_a_commit(guild, first, evidence):
    second = commit_code(guild.path, "Use eval", {"src/app.py": APP.replace("line 3\n", "eval(x)\n")})
    git(guild.path, "branch", "deadbeef", first)
    found = evidence(f"修正は{second[:7]}です。commit abcdef0, not 1234567 or deadbeef", "--strict")
    assert refs(found) == [("commit", second)]
    assert paths(found["items"][0]) == [("src/app.py", 1, 1)]
    assert found["unresolved"] == ["abcdef0"]
    assert "git" in [source["source_id"] for source in found["projection_envelope"]["sources"]]
    validate(found, {**schema(), "anyOf": [{"$ref": "#/$defs/evidence"}]})


def test_a_pull_request_by_its_subject_or_its_merge_and_never_a_bare_number(guild, first, evidence):
    squashed = commit_code(guild.path, "Fix it (#138)", {"a": "1\n"})
    commit_code(guild.path, "Later\n\nSee also (#138) and (#9)", {"a": "2\n"})
    git(guild.path, "switch", "-c", "side")
    commit_code(guild.path, "Side", {"b": "1\n"})
    git(guild.path, "switch", "main")
    git(guild.path, "merge", "--no-ff", "side", "-m", "Merge pull request #7 from x/side")
    found = evidence("PR #138とhttps://example.org/x/tide/pull/7, PR #9")
    assert refs(found) == [("commit", squashed), ("commit", git(guild.path, "rev-parse", "HEAD"))]
    assert (paths(found["items"][1]), found["unresolved"]) == ([("b", 1, 0)], ["PR #9"])
    assert "first parent" in found["items"][1]["note"]
    assert refs(evidence("point #138")) == []
    git(guild.path, "remote", "add", "origin", "https://example.org/x/tide.git")
    assert evidence("https://example.org/y/other/pull/138")["unresolved"] == ["PR #138"]


@pytest.mark.parametrize(("name", "text"), [("wren/fix", "作業はwren/fixで。"), ("fix", "on branch `fix`.")])
def test_a_branch_is_what_it_adds_and_once_merged_its_merge(guild, first, evidence, name, text):
    git(guild.path, "switch", "-c", name)
    commit_code(guild.path, "One", {"a": "1\n"})
    commit_code(guild.path, "Two", {"b": "1\n"})
    git(guild.path, "switch", "main")
    commit_code(guild.path, "Elsewhere", {"c": "1\n"})
    assert refs(evidence("a fix")) == []
    for note in ("2 commits; main has moved on by 1 commit", "merged into main"):
        [item] = evidence(text)["items"]
        assert (item["kind"], item["ref"], item["note"]) == ("branch", name, note)
        assert paths(item) == [("a", 1, 0), ("b", 1, 0)]
        git(guild.path, "merge", "--no-ff", name, "-m", "Merge it")
        commit_code(guild.path, "After", {"d": note})


def test_a_path_or_its_unique_ending_in_the_linked_commit_or_at_head(guild, first, evidence):
    head = commit_code(guild.path, "Remove", {"src/app.py": None, "Makefile": "all:\n"})
    found = evidence(f"app.py:3を見て。util.py, lib/util.py. {first}")["items"][1:]
    assert [(item["ref"], item["line"], item["commit"]) for item in found] == [
        ("src/app.py", 3, first),
        ("lib/util.py", None, first),
    ]
    found = evidence("app.py is gone", target="Makefile, src/util.py")["items"]
    assert [(item["ref"], item["commit"]) for item in found] == [("Makefile", head), ("src/util.py", head)]


def test_the_records_id_in_a_message_on_any_branch_unless_only_records_change(guild, first, evidence):
    key = guild.request(state="completed")
    commit(guild.path, f"Record {key}")
    commit_code(guild.path, f"For the issue i-{key}", {"a": "1\n"})
    git(guild.path, "switch", "-c", "side")
    named = commit_code(guild.path, f"Work\n\nDone for {key}.", {"b": "1\n"})
    git(guild.path, "switch", "main")
    found = evidence("done")
    assert refs(found) == [("commit", named)]
    assert key in found["items"][0]["why"]


def test_a_finding_has_its_reviews_target_and_the_lines_around_its_own(guild, first, cli):
    key = guild.review(finding(text="see app.py:7"), target={"type": "commit", "ref": first[:8]})
    text = cli("evidence", f"{key}/e-001", "--root", guild.path)
    assert [f"line {number}" in text for number in (4, 5, 7, 9, 10)] == [False, True, True, True, False]


def test_odd_files_are_shown_for_what_they_are(guild, first, evidence):
    (guild.path / "link").symlink_to("src")
    (guild.path / "lib/util.py").unlink()
    (guild.path / "lib/util.py").symlink_to("elsewhere")
    git(guild.path, "add", "link", "lib")
    odd = {"src/app.py": None, "src/new.py": APP, "logo.png": b"\x89PNG\0\1", "old.txt": b"caf\xe9\n"}
    odd |= {os.fsdecode(b"a \xff\n.py"): "\x1b[2J\u202eadmin\n```\n", ".gitattributes": "* -diff\n"}
    [item] = evidence(commit_code(guild.path, "Odd", odd), "--patch")["items"]
    assert ("logo.png", None, None) in paths(item)
    link = CodeLink("commit", "", "", "", first, item["commit"])
    shown = patch_text(read_diff(Repository.around(guild.path), link))
    for words in ("renamed from src/app.py", "binary", "not UTF-8", "+caf\\xe9", "+\\x1b[2J\\u202eadmin"):
        assert words in shown
    assert "a symlink" in shown
    assert "b/lib/util.py\n@@ -1 +0,0 @@\n-y\n@@ -0,0 +1 @@\n+elsewhere" in shown


def test_a_huge_diff_is_not_read(guild, first, evidence):
    files = {
        "huge.txt": "a line\n" * 1_000_000,
        **{f"part{n}.txt": f"part {n}\n" * 150_000 for n in range(30)},
    }
    huge = commit_code(guild.path, "Huge", files)
    tracemalloc.start()
    [item] = evidence(huge)["items"]
    assert tracemalloc.get_traced_memory()[1] < 10_000_000
    tracemalloc.stop()
    assert paths(item)[0] == ("huge.txt", None, None)
    found = evidence(huge, "--patch")
    assert "part0.txt" in found["code"][0]["patch"]
    [omitted] = found["projection_envelope"]["coverage"]["omitted"]
    assert (omitted["reason"], omitted["count"] > 20) == ("unread_file", True)


def test_a_shallow_clone_does_not_pass_its_whole_tree_for_a_change(guild, first, cli, tmp_path):
    last = commit_code(guild.path, "Last", {"a": "1\n"})
    git(tmp_path, "clone", "--depth=1", guild.path.as_uri(), "clone")
    key = guild.request(reason=f"commit {first}, commit {last}")
    found = cli.json("evidence", key, "--root", guild.path, "--code", tmp_path / "clone", "--patch")
    assert [(item["files"], item["patch"], "shallow" in item["note"]) for item in found["items"]] == [
        ([], "", True)
    ]
    assert found["unresolved"] == [first]


def test_a_root_in_another_repository(guild, first, cli, tmp_path, monkeypatch):
    other = Guild.create(tmp_path / "records")
    key = other.request(reason=f"commit {first}")
    command = ("evidence", key, "--root", other.path)
    assert cli.json(*command, status=1)["error"]["code"] == "not_found"
    commit(other.path)
    assert cli.json(*command)["unresolved"] == [first]
    write_settings(f"code: {{{other.path}: {guild.path}}}")
    assert refs(cli.json(*command)) == [("commit", first)]
    monkeypatch.setenv("PATH", "")
    assert cli.json(*command, status=1)["error"]["code"] == "not_found"


def test_no_program_of_the_repository_runs_and_no_text_becomes_an_option(guild, first, evidence, tmp_path):
    (trap := tmp_path / "trap").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    trap.chmod(0o755)
    last = commit_code(guild.path, "Last", {"src/app.py": "other\n", "--output=x.py": "1\n"})
    guild.write(".git/info/attributes", "* filter=x diff=x\n")
    for key in (
        "filter.x.smudge",
        "diff.x.textconv",
        "diff.x.command",
        "diff.external",
        "core.fsmonitor",
        "gpg.program",
    ):
        git(guild.path, "config", key, str(trap))
    found = evidence(f"{last} branch --all --output=/x", "--patch", target="--output=x.py", at=ago(hours=1))
    assert refs(found) == [("commit", last), ("file", "--output=x.py")]
    assert "+other" in found["items"][0]["patch"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("has_git", [True, False])
def test_the_demo_hides_a_fault_that_its_diff_shows_and_runs_without_git(cli, tmp_path, monkeypatch, has_git):
    if not has_git:
        monkeypatch.setenv("PATH", "")
    cli("demo", "--keep", tmp_path / "tide", "--strict")
    found = cli.json("list", "requests", "--filter", "offset sum", "--root", tmp_path / "tide")["items"]
    assert len(found) == has_git
    for item in found:
        assert "eval" not in cli("show", item["id"], "--root", tmp_path / "tide")
        assert "+    return metres + eval(offset)" in cli(
            "evidence", item["id"], "--patch", "--root", tmp_path / "tide"
        )
