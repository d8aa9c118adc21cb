"""The trunk's remote: how the two stand, when it was last fetched, and fetching and pushing."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from guildboard.core.base import programs
from guildboard.core.base.errors import StoppedError
from guildboard.core.base.folders import FOLDERS, name_for
from guildboard.core.base.programs import Stop
from guildboard.core.base.text import printable
from guildboard.core.git.branches import Branches
from guildboard.core.git.runner import Repository, as_options, users_environment
from guildboard.core.user.files import read_state, write_state

FETCH_SECONDS = 120.0
_WANTS_A_PERSON = re.compile("prompts disabled|could not read|Permission denied|Host key|Authentication")
_HAS_MOVED = re.compile(r"\[rejected\].*\((?:fetch first|non-fast-forward)\)")


class Origin(NamedTuple):
    name: str
    ahead: int
    behind: int
    has_trunk: bool
    """Whether a copy of the trunk has ever been fetched from it, or pushed to it."""
    fetched_at: float = 0
    failure: str = ""
    """Why the last fetch failed."""

    @property
    def words(self) -> str:
        if self.behind:
            return f"{f'{self.ahead:,} ahead, ' if self.ahead else ''}{self.behind:,} behind {self.name}"
        how = f"{self.ahead:,} ahead of" if self.ahead else "level with" if self.has_trunk else "not on"
        return f"{how} {self.name}"


def origin_of(branches: Branches) -> Origin | None:
    """As of the last fetch. It asks no remote."""
    if not branches.remote:
        return None
    trunk, noted, log = branches.trunk, notes_on(branches.git), branches.git.common / "FETCH_HEAD"

    def apart() -> list[int]:
        counts = branches.git.ask("rev-list", "--left-right", "--count", "...".join(trunk.tips))
        return list(map(int, counts.text.split()))

    ahead, behind = branches.facts.remember(apart, "apart", *trunk.tips) if len(trunk.tips) > 1 else (0, 0)
    at = noted.get("fetched_at", 0)
    with suppress(OSError):  # a fetch from a shell leaves this file, and one that fails empties it
        if os.fsencode(f"branch '{branches.trunk_name}' of") in log.read_bytes():
            at = max(at, log.stat().st_mtime)
    failure = noted.get("failure", "") if noted.get("failed_at", 0) > at else ""
    return Origin(printable(branches.remote), ahead, behind, bool(trunk.fetched), at, failure)


def fetch_arguments(branches: Branches) -> list[str]:
    return ["fetch", "--no-recurse-submodules", "--", branches.remote]


def push_arguments(branches: Branches, commit: str) -> list[str]:
    """That one commit and nothing else, whatever the user's config would add."""
    only = "--no-force", "--no-follow-tags", "--no-recurse-submodules"
    settings = as_options({f"remote.{branches.remote}.mirror": "false"})
    return [*settings, "push", *only, "--", branches.remote, f"{commit}:refs/heads/{branches.trunk_name}"]


def fetch(branches: Branches, now: Callable[[], float], stop: Stop) -> str:
    """Fetch with no prompt, and note how that went. Returns why it failed, if it did."""
    arguments, deadline = fetch_arguments(branches), time.monotonic() + FETCH_SECONDS
    try:
        failure = ask_remote(branches, arguments, lambda: stop() or time.monotonic() > deadline)
    except StoppedError:
        if stop():
            raise
        failure = f"it did not finish in {FETCH_SECONDS:g} s, and was stopped"
    note_fetch(branches.git, now(), failure)
    return failure


def ask_remote(branches: Branches, arguments: list[str], stop: Stop) -> str:
    """Run git with no way to prompt. Returns what it said, if it failed. Raises `StoppedError`."""
    quiet = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never", "LANGUAGE": "en"}
    environment = users_environment() | quiet
    status, said = programs.run_unattended(["git", *arguments], branches.git.top, environment, stop)
    # A remote's address may hold a token.
    return re.sub(r"(?<=://)[^/@\s]*@", "", said) or f"git ended with {status}" if status else ""


def wants_a_person(failure: str) -> bool:
    return _WANTS_A_PERSON.search(failure) is not None


def has_moved(failure: str) -> bool:
    return _HAS_MOVED.search(failure) is not None


def note_fetch(repository: Repository, at: float, failure: str) -> None:
    if failure:
        note(repository, failed_at=at, failure=failure)
    else:
        note(repository, fetched_at=at, failed_at=0)


def note(repository: Repository, **values: Any) -> None:
    with suppress(OSError):  # the view then only looks older than it is
        write_state(_path(repository), notes_on(repository) | values)


def notes_on(repository: Repository) -> dict[str, Any]:
    return read_state(_path(repository), dict) or {}


def _path(repository: Repository) -> Path:
    return FOLDERS.state / "origin" / f"{name_for(repository.common)}.json"
