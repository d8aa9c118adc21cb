"""Real git repositories."""

import os
import subprocess

from tests.support.guild import ago


def git(folder, *arguments, at=None, check=True):
    who = {"NAME": "test", "EMAIL": "test@example.invalid", "DATE": at or ago(hours=1)}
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
