"""Real git repositories."""

import os
import subprocess
from pathlib import Path

import pytest

from guildboard.core.git.runner import git_version
from guildboard.core.git.standing import TRIAL_MERGES_FROM
from tests.support.guild import ago

needs_trial_merges = pytest.mark.skipif(git_version() < TRIAL_MERGES_FROM, reason="it needs git 2.38")


def git(folder, *arguments, at=None, check=True, by="test"):
    who = {"NAME": by, "EMAIL": f"{by}@example.invalid", "DATE": at or ago(hours=1)}
    environment = {
        f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()
    }
    command = ["git", "-C", folder, "-c", "init.defaultBranch=main", *arguments]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, check=check)
    return done.stdout.decode(errors="replace").strip()


def commit(folder, message="work", at=None):
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", message, at=at)


def commit_code(folder, message, files, **how):
    """Returns the commit. A file that is None is removed, and nothing else in the folder is committed."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    git(folder, "add", "--", *files)
    git(folder, "commit", "--message", message, **how)
    return git(folder, "rev-parse", "HEAD")


def hook(top, name, text, folder=".git/hooks"):
    path = top / folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def files_of(top):
    """Every byte, mode and link in a checkout, ignored files too."""
    found = {}
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in (*folders, *names) if name != ".git"):
            if path.is_symlink() or path.is_file():
                content = os.readlink(path) if path.is_symlink() else path.read_bytes()
                found[str(path.relative_to(top))] = content, path.lstat().st_mode
    return found


def checkout_of(top):
    """Its files, its index, its HEAD, and whatever git has under way there."""
    own = Path(git(top, "rev-parse", "--absolute-git-dir"))
    under_way = sorted(path.name for path in own.glob("MERGE_*"))
    return files_of(top), git(top, "ls-files", "--stage"), git(top, "rev-parse", "HEAD"), under_way
