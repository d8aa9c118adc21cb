"""Roots that several users share, as those users."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from guildboard.core import kinds
from guildboard.core.base.errors import RefusedError
from tests.support.guild import Guild, dead_pid

GROUP, FIRST, SECOND = 61000, 61001, 61002


@pytest.fixture
def shared():
    if not (os.geteuid() == 0 and shutil.which("setpriv")):
        pytest.skip("acting as other users needs root and setpriv")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Guild.create(Path(folder) / "crew")


def give_to_group(guild):
    for path in (guild.path, *guild.path.rglob("*")):
        os.chown(path, FIRST, GROUP)
        path.chmod(0o770 if path.is_dir() else 0o660)


def as_user(user, guild, *arguments):
    """With a home that cannot be entered."""
    become = ["setpriv", f"--reuid={user}", f"--regid={user}", f"--groups={GROUP}"]
    command = [
        *become,
        sys.executable,
        "-m",
        "guildboard",
        "--root",
        guild.path,
        "--actor",
        "ada",
        *arguments,
    ]
    return subprocess.run(command, cwd="/", capture_output=True, text=True, umask=0o077, check=False)


def test_what_one_user_writes_the_other_can_read_and_write(shared):
    issue, first, second = shared.issue(), shared.request(1), shared.request(2)
    give_to_group(shared)
    for user, request in ((SECOND, first), (FIRST, second)):
        for arguments in (("issue.note", issue, "--text", "seen"), ("request.approve", request)):
            done = as_user(user, shared, "do", *arguments)
            assert done.returncode == 0, done.stderr
    assert as_user(SECOND, shared, "status", "--strict").returncode == 0


def test_a_lock_that_we_may_not_read_is_held(shared):
    shared.lock()
    give_to_group(shared)
    (shared.path / ".guild-lock").chmod(0o600)
    assert '"held"' in as_user(SECOND, shared, "lock", "--format", "json").stdout
    assert as_user(SECOND, shared, "do", "ctx.record", "--fact", "x").returncode
    assert (shared.path / ".guild-lock").exists()


def test_a_stale_lock_is_reclaimed_aloud_without_a_home(shared):
    shared.lock(dead_pid(), actor="cy")
    give_to_group(shared)
    done = as_user(SECOND, shared, "do", "ctx.record", "--fact", "x")
    assert done.returncode == 0, done.stderr
    assert "cy" in done.stdout


def test_our_own_leftover_lock_does_not_block_us(guild, monkeypatch):
    unlink, refusals = os.unlink, [PermissionError(13, "in use")]

    def busy_once(path, **options):
        if str(path).endswith(".guild-lock") and refusals:
            raise refusals.pop()
        unlink(path, **options)

    monkeypatch.setattr(os, "unlink", busy_once)
    for fact in ("one", "two"):
        guild.do("ctx.record", fact=fact)
    assert not refusals
    assert not (guild.path / ".guild-lock").exists()


def test_flow_style_keeps_its_spelling(guild):
    key = guild.issue()
    note = "{by: ada, text: a, at: 2026-01-01T00:00:00.000Z, commit: 12e4567, sha: 0123456, ver: 1.10}"
    guild.write(f"issues/{key}.yaml", guild.text(f"issues/{key}.yaml") + f"notes: [{note}]\n")
    guild.do("issue.note", key, text="b")
    assert note in guild.text(f"issues/{key}.yaml")
    assert [each.text for each in guild.records(kinds.ISSUES)[key].notes] == ["a", "b"]


def test_a_list_shared_through_an_anchor_is_refused(guild):
    key = guild.issue()
    notes = "notes: &all\n  - {by: ada, text: a, at: 2026-01-01T00:00:00.000Z}\ncopy: *all\n"
    guild.write(f"issues/{key}.yaml", guild.text(f"issues/{key}.yaml") + notes)
    before = guild.files()
    with pytest.raises(RefusedError, match="anchor"):
        guild.do("issue.note", key, text="b")
    assert guild.files() == before
