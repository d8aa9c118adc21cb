"""The user's merge: why it cannot be made, and running it. It is our only write to a repository."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from guildboard.core.code.branches import Branches
from guildboard.core.code.standing import trial_merge
from guildboard.core.code_words import request_ids_in
from guildboard.core.errors import GuildboardError, RefusedError
from guildboard.core.git import users_environment
from guildboard.core.references import short_id
from guildboard.core.store.files import printable
from guildboard.core.text import headline, listed, without_colours

_UNDER_WAY = {
    "MERGE_HEAD": "a merge",
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
}
_OUTPUT_BYTES = 4000


def merge_command(commit: str, branch: str, request: str, title: str) -> list[str]:
    """The options undo any setting of git that would squash, stash or stop before the commit."""
    what = f"branch {branch}" if branch else f"commit {commit[:10]}"
    for other in request_ids_in(title):  # or the merge would count as the work of that request
        title = title.replace(other, short_id(other))
    options = ["--no-ff", "--commit", "--no-squash", "--no-autostash"]
    return ["git", "merge", *options, "-m", f"Merge {what} for {request}: {headline(title, 72)}", commit]


def check_checkout(branches: Branches) -> None:
    """Raises `RefusedError` unless a merge can be made, and undone, where the trunk is checked out."""
    trunk, name = branches.trunk, printable(branches.trunk_name)
    there = branches.git._replace(top=Path(trunk.folder or branches.git.top))
    if not there.top.is_dir():
        raise RefusedError(f"{name} is checked out in {printable(there.top)}, which is gone")
    own = Path(there.ask("rev-parse", "--absolute-git-dir").text)
    for marker, what in _UNDER_WAY.items():
        if (own / marker).exists():
            raise RefusedError(f"{what} is in progress in {printable(there.top)}; finish or abort it first")
    if not trunk.folder:
        raise RefusedError(f"{name} is checked out nowhere; switch to it in one worktree")
    if trunk.fetched and branches.fork(trunk.local, trunk.fetched) != trunk.fetched:
        raise RefusedError(f"{name} is behind its fetched copy; pull first")
    if staged := there.ask("diff-index", "-z", "--cached", "--name-only", "HEAD", "--").names:
        raise RefusedError(f"{printable(there.top)} has staged changes: {listed(staged)}")


def check_commit(branches: Branches, commit: str, base: str, earlier: Sequence[str]) -> None:
    """Raises `RefusedError` unless it merges cleanly after the `earlier` ones, and brings only its diff."""
    name, tip = printable(branches.trunk_name), branches.tip(branches.trunk)[0]
    for each in earlier:
        if (
            not branches.on_trunk(each)
            and (trial := trial_merge(branches, tip, each))
            and not trial.conflicts
        ):
            who = ("-c", "user.name=trial", "-c", "user.email=trial@example.invalid")
            parents = ("-p", tip, "-p", each)
            tip = branches.git.scratch(*who, "commit-tree", "-m", "trial", *parents, trial.tree).text
    if not (base and branches.git.scratch("merge-base", "--is-ancestor", base, tip).yes):
        hidden = "earlier commits, which are not in its diff"
        raise RefusedError(f"merging {commit[:7]} would also bring in {hidden}")
    if (trial := trial_merge(branches, tip, commit)) and trial.conflicts:
        after = "" if tip in branches.trunk.tips else ", once the rows before it are merged"
        raise RefusedError(f"it conflicts with {name} in {listed(trial.conflicts)}{after}")
    # git would overwrite an ignored file without a word.
    result = trial.tree if trial else commit
    added = branches.git.compare("--no-renames", "--name-only", "--diff-filter=A", tip, result)
    folder = branches.trunk.folder
    if in_the_way := [path for path in added.names if folder and os.path.isfile(os.path.join(folder, path))]:
        raise RefusedError(f"it would overwrite {listed(in_the_way)}, which git does not track")


@dataclass(frozen=True)
class MergeJob:
    """One merge, with the user's own settings and hooks."""

    command: Sequence[str]
    commit: str
    folder: str
    values: Mapping[str, str]

    @property
    def arguments(self) -> list[str]:
        helper = Path(__file__).with_name("merge_process.py")
        return [sys.executable, "-I", str(helper), self.commit, *self.command]

    @property
    def environment(self) -> dict[str, str]:
        return users_environment() | dict(self.values)

    def __call__(self) -> None:
        """Run it with no terminal. Raises `GuildboardError` with the end of its output."""
        with tempfile.TemporaryFile() as output:
            status = subprocess.call(
                self.arguments,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            output.seek(max(0, output.tell() - _OUTPUT_BYTES))
            said = without_colours(output.read().decode(errors="replace")).strip()
        if status:
            raise GuildboardError(f"{os.path.basename(self.command[0])} failed with exit {status}:\n{said}")
