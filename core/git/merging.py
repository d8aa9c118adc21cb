"""Making a merge aside, and landing it. The user's checkout is only ever fast-forwarded."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from guildboard.core.base.errors import GitError, RefusedError
from guildboard.core.base.programs import Stop
from guildboard.core.base.text import listed, printable
from guildboard.core.git.branches import Branches
from guildboard.core.git.private import PrivateWorktree, private_worktree
from guildboard.core.git.runner import SUBMODULE, Repository, as_options, run_as_user
from guildboard.core.git.standing import NOBODY, SQUASHED_FROM
from guildboard.core.git.worktrees import edited_files

_UNDER_WAY = {
    "MERGE_HEAD": "a merge",
    "rebase-apply": "a rebase",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
}
# These undo any setting of git that would squash, stash or stop before the commit.
_PLAINLY = ("--no-squash", "--no-autostash", "--commit", "--no-edit")
_NO_PROMPT = "Signing cannot ask for a passphrase here. Unlock your key in a shell, and try again."


class Joining(NamedTuple):
    """One commit that is to be merged, or the commits that are to be reverted."""

    commit: str
    message: str
    squashed_as: str = ""
    """For a squash: the agent, who is to be its author."""
    base: str = ""
    """Where the change starts, if the trunk has had a part of it and has taken that back."""
    reverting: Sequence[str] = ()


def trunk_checkout(branches: Branches) -> Repository:
    """Where the trunk is checked out, or else the checkout that we read from."""
    return branches.git._replace(top=Path(branches.trunk.folder or branches.git.top))


def check_trunk(branches: Branches, *, pulling: bool = False) -> None:
    """Raises `RefusedError` unless the trunk can be fast-forwarded now."""
    trunk, name, common = branches.trunk, printable(branches.trunk_name), branches.git.common
    if not trunk.local:
        raise RefusedError(f"there is no local branch {name or 'that could be the trunk'}")
    if not pulling and trunk.fetched and not branches.holds(trunk.local, trunk.fetched):
        raise RefusedError(f"{name} is behind its fetched copy; the key for push brings that in")
    # While it is rebased, git lists it as checked out nowhere, and will move it when the rebase ends.
    for rebased in (*common.glob("rebase-*/head-name"), *common.glob("worktrees/*/rebase-*/head-name")):
        if os.fsdecode(rebased.read_bytes()).strip() == f"refs/heads/{branches.trunk_name}":
            raise RefusedError(f"a rebase of {name} is in progress; finish or abort it first")
    if not trunk.folder:
        return
    there = trunk_checkout(branches)
    if not os.path.lexists(there.top / ".git"):
        raise RefusedError(f"{name} is checked out in {printable(there.top)}, which is gone")
    own = Path(there.ask("rev-parse", "--absolute-git-dir").text)
    for marker, what in _UNDER_WAY.items():
        if (own / marker).exists():
            raise RefusedError(f"{what} is in progress in {printable(there.top)}; finish or abort it first")
    if (own / "index.lock").exists():
        raise RefusedError(f"{printable(own / 'index.lock')} is there; remove it if no git is running")


def check_files(branches: Branches, result: str) -> None:
    """Raises `RefusedError` if the user has files of their own where this commit or tree changes some."""
    if not branches.trunk.folder:
        return
    there = trunk_checkout(branches)
    changed = there.compare("--no-renames", "--name-only", branches.trunk.local, result).names
    places = {str(each) for path in changed for each in (path, *PurePosixPath(path).parents[:-1])}
    folders = {path for path in places - set(changed) if _is_a_folder(there.top / path)}
    # git would overwrite an ignored file without a word, so those are listed too.
    others = there.ask("ls-files", "-z", "--others", "--directory", "--no-empty-directory").names
    whole_folders = tuple(path for path in others if path.endswith("/"))
    replaced = tuple(f"{path}/" for path in changed)
    # A fast-forward leaves the inside of a submodule alone.
    edited = [path for path in edited_files(there) if not os.path.lexists(there.top / path / ".git")]
    in_the_way = {path for path in (*edited, *others) if path in places or path.startswith(replaced)}
    inside = (path for path in places - folders if path.startswith(whole_folders))
    in_the_way |= {path for path in inside if os.path.lexists(there.top / path)}
    in_the_way |= set(_replaced_submodules(there, branches.trunk.local, result, changed))
    if in_the_way:
        raise RefusedError(f"it would overwrite your own {listed(sorted(in_the_way), 10)}")


def merge_aside(branches: Branches, joinings: Sequence[Joining], stop: Stop) -> str:
    """Merge them onto the trunk in a private worktree, and return the commit. No branch moves."""
    with private_worktree(trunk_checkout(branches), stop) as aside:
        aside.check_out(tip := branches.trunk.local)
        with suppress(GitError):  # a merge needs them only if both sides have moved one
            aside.add_submodules()
        for each in joinings:
            join(aside, each, printable(branches.trunk_name))
            made, *parents = aside.git.ask("rev-list", "--parents", "--max-count=1", "HEAD").text.split()
            if parents != ([tip] if each.squashed_as or each.reverting else [tip, each.commit]):
                raise GitError(f"git made no merge of {each.commit[:7]}, perhaps because of a hook")
            tip = made
    return tip


def land(branches: Branches, commit: str) -> bool:
    """Move the trunk to a commit that was made on top of it. False if it has moved since `branches`."""
    ref, old = f"refs/heads/{branches.trunk_name}", branches.trunk.local
    failure: GitError | None = None
    try:
        # git writes the files before it moves the branch, so learn first whether the branch can move.
        rehearsal = f"start\nupdate {ref} {commit} {old}\nprepare\nabort\n"
        run_as_user(trunk_checkout(branches).top, "update-ref", "--stdin", given=rehearsal)
        now = Branches(branches.git)
        if now.trunk.local == old:
            check_trunk(now, pulling=bool(now.trunk.fetched) and now.holds(commit, now.trunk.fetched))
            check_files(now, commit)
            forward = "--ff-only", "--no-overwrite-ignore", "--no-verify-signatures", *_PLAINLY, "--quiet"
            swap = "update-ref", "-m", f"merge {commit}: Fast-forward", ref, commit, old
            run_as_user(trunk_checkout(now).top, *(("merge", *forward, commit) if now.trunk.folder else swap))
    except GitError as error:
        failure = error
    tip = branches.git.object_id(ref) or ""
    if tip == old:
        raise failure or GitError(f"git did not move {printable(branches.trunk_name)}")
    return branches.holds(tip, commit)


def join(aside: PrivateWorktree, joining: Joining, trunk: str, *, hooks: bool = True) -> None:
    """Make its commit on top of what is checked out there. Raises `GitError`."""
    commit, message, agent, base, reverting = joining
    run, merged, as_author = partial(aside.run, hooks=hooks), commit, []
    try:
        if base:  # git would leave out what the trunk has had once, so it is shown a commit of its own
            stand_in = "commit-tree", "-m", "trial", "-p", base, f"{commit}^{{tree}}"
            merged = aside.git.ask(*as_options(NOBODY), *stand_in).text
        if reverting:
            run("revert", "--no-commit", "--mainline", "1", *reversed(reverting))
        elif agent or base:
            unsigned = ["--no-verify-signatures"] if base else []
            run("merge", "--quiet", "--ff", "--squash", "--no-commit", *unsigned, merged)
        else:
            return run("merge", "--no-ff", *_PLAINLY, "--message", message, commit)
        if agent:
            author = aside.git.ask("log", "--max-count=1", "--format=%an%n%ae", commit).text
            *_, name, address = author.split("\n")
            is_the_users = address == aside.git.config().get("user.email")
            as_author = [f"--author={agent if is_the_users else name} <{address}>"]
            message += f"\n\n{SQUASHED_FROM}{commit}"
        elif base:
            (aside.folder / ".git/MERGE_HEAD").write_text(f"{commit}\n")
        run("commit", *as_author, "--message", message)
    except GitError as error:
        raise _explained(aside, error, trunk) from None


def _explained(aside: PrivateWorktree, error: GitError, trunk: str) -> GitError:
    unmerged = [line.partition("\t")[2] for line in aside.git.ask("ls-files", "-z", "--unmerged").names]
    if unmerged:
        return GitError(f"it conflicts with {trunk} in {listed(list(dict.fromkeys(unmerged)))}")
    return GitError(f"{_NO_PROMPT}\n{error}") if "failed to write commit object" in str(error) else error


def _replaced_submodules(there: Repository, trunk: str, result: str, changed: list[str]) -> Iterator[str]:
    """git deletes a submodule's whole folder, with the user's work in it, to put a file in its place."""
    parts = iter(there.compare("--no-renames", "--raw", trunk, result).names)
    for facts, path in zip(parts, parts, strict=True):
        old_mode, mode = facts.removeprefix(":").split()[:2]
        if (
            old_mode == SUBMODULE != mode
            and _is_a_folder(folder := there.top / path)
            and any(folder.iterdir())
        ):
            nested = (each.startswith(f"{path}/") or path.startswith(f"{each}/") for each in changed)
            if int(mode) or any(nested):
                yield f"{path}/"


def _is_a_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
