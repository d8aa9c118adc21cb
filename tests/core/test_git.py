"""The runner of git: an error is never a "no"."""

import os
import shutil
import unicodedata

import pytest

from guildboard.core.base.errors import GitError
from guildboard.core.git import runner
from guildboard.core.git.runner import Repository
from tests.support.git import commit, commit_code
from tests.support.guild import Guild
from tests.support.screen import MIDDLE, on_terminal


def stand_in_git(tmp_path, monkeypatch, script):
    """`$GIT` is the real one."""
    (tmp_path / "bin").mkdir(exist_ok=True)
    (tmp_path / "bin/git").write_text(f'#!/bin/sh\nGIT={shutil.which("git")}\n{script}\nexec "$GIT" "$@"\n')
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def damaged(guild):
    """A request whose commit is there, in a history that has lost an older one."""
    old = commit_code(guild.path, "Old", {"a": "1\n"})
    commit_code(guild.path, "Between", {"a": "2\n"})
    key = guild.request(state="completed")
    commit_code(guild.path, f"For {key}", {"a": "3\n"})
    (guild.path / ".git/objects" / old[:2] / old[2:]).unlink()
    return key


def test_a_missing_object_is_a_source_that_could_not_be_read(guild, cli, damaged):
    found = cli.json("evidence", damaged, "--root", guild.path, "--strict", status=3)
    assert "git" in found["projection_envelope"]["alert_source_ids"]
    assert "git said" in found["error"]
    assert "Nothing in this record" not in cli("evidence", damaged, "--root", guild.path)


async def test_the_bar_says_so_too(guild, damaged):
    async with on_terminal(guild, size=MIDDLE) as screen:
        await screen.press("1")
        await screen.until("unreadable: git")
        await screen.press("e")
        assert "git said" in screen.text


def test_a_call_gives_yes_no_or_an_error_and_has_a_time_limit(guild, tmp_path, monkeypatch):
    first, second = (commit_code(guild.path, text, {"a": text}) for text in "12")
    repository = Repository.around(guild.path)
    assert repository.ask("merge-base", "--is-ancestor", first, second).yes
    assert not repository.ask("merge-base", "--is-ancestor", second, first).yes
    with pytest.raises(GitError, match="git said"):
        repository.ask("merge-base", "--is-ancestor", "0" * 40, first)
    stand_in_git(tmp_path, monkeypatch, "sleep 600")
    monkeypatch.setattr(runner, "SECONDS", 0.05)
    with pytest.raises(GitError, match="was stopped"):
        repository.ask("rev-list", "HEAD")


@pytest.mark.parametrize("place", [".git/info/attributes", "~/.config/git/attributes"])
def test_no_attribute_hides_a_change(guild, cli, place, monkeypatch):
    monkeypatch.delenv("XDG_CONFIG_HOME")
    key = guild.request(reason=commit_code(guild.path, "Work", {"a.py": "eval(x)\n"}))
    guild.write(os.path.expanduser(place), "*.py -diff\n")
    assert "+eval(x)" in cli("evidence", key, "--patch", "--root", guild.path)


def test_an_old_git_gets_one_clear_message(guild, cli, tmp_path, monkeypatch):
    commit(guild.path)
    stand_in_git(tmp_path, monkeypatch, 'case "$*" in *version) echo git version 2.30.2; exit;; esac')
    assert "needs git 2.34 or later, and yours is 2.30" in cli("changes", "--root", guild.path, status=1)


def rewritten(guild, cli, root):
    guild.issue(text="another")
    return [(item["id"], item["change"]) for item in cli.json("changes", "--root", root)["items"]]


@pytest.mark.parametrize(
    ("in_git", "on_disk"), [("ギルド", unicodedata.normalize("NFD", "ギルド")), ("Crew", "crew")]
)
def test_a_folder_that_git_spells_otherwise_than_the_disk(cli, tmp_path, in_git, on_disk):
    key = Guild.create(tmp_path / in_git).issue()
    commit(tmp_path)
    guild = Guild((tmp_path / in_git).rename(tmp_path / on_disk))
    assert rewritten(guild, cli, guild.path) == [(key, "rewritten")]


def test_a_root_that_is_typed_in_another_letter_case(guild, cli, tmp_path, monkeypatch):
    """As on macOS, where both spellings open the folder and `realpath` keeps the one that it was given."""
    key, typed = guild.issue(), tmp_path / "CREW"
    commit(guild.path)
    typed.symlink_to(guild.path)
    monkeypatch.setattr(os.path, "realpath", lambda path, **_: os.path.abspath(path))
    assert rewritten(guild, cli, typed) == [(key, "rewritten")]
