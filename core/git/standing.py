"""Where a commit stands to the trunk: its base, and whether it is merged or would conflict."""

import re
import tempfile
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from guildboard.core.base.errors import GitError
from guildboard.core.base.folders import make_folder
from guildboard.core.base.text import count, printable
from guildboard.core.git.branches import Branches, BranchTips, GitCommit
from guildboard.core.git.changes import CodeChange, FileCount, Merge
from guildboard.core.git.runner import SUBMODULE, Repository, as_options, git_version, temporary_folder

TRIAL_MERGES_FROM = (2, 38)
SQUASHED_FROM = "Squashed-from: "
"""The trailer by which our own squash names the head that it stands for."""
NOBODY = {"user.name": "trial", "user.email": "trial@example.invalid", "commit.gpgSign": "false"}
"""The settings for a commit that is only tried out."""
_MOST_PATHS = 500
_MOST_TRIED = 10
_RULES_GUARD = threading.Lock()
_NOT_OWN_WORK = re.compile(
    r"branch: (?:Created from|Reset to) |rebase|reset: |Branch: renamed|(?:pull|merge).*: Fast-forward"
)


class Standing(NamedTuple):
    base: str
    merge: Merge
    note: str = ""
    conflicts: Sequence[str] = ()
    landed_as: Sequence[str] = ()
    """The merge, the squash or the copies that brought it to the trunk, the oldest first."""
    tree: str = ""
    """What merging it would give."""


class Trial(NamedTuple):
    """What merging two commits would give."""

    tree: str
    conflicts: list[str]


def standing(branches: Branches, head: str, *, branch: str = "", base: str = "", pull: int = 0) -> Standing:
    """`base` is given for a run of commits, and `pull` where the executor names a pull request."""
    facts, tips = branches.facts, branches.trunk.tips
    pull = pull or branches.pulls.get(head, 0)
    key = head, branch, base, pull
    when, merged = facts.get("merged", *key) or ([], None)
    if merged and branches.trunk_grew_from(when):
        return Standing(*merged)
    find = partial(_standing, branches, *key)
    found = Standing(*facts.remember(find, "standing", branches.trunk_name, *key, *tips))
    if found.merge == "merged":
        facts.put((tips, found), "merged", *key)
    return found


def trial_merge(branches: Branches, one: str, other: str, *, remembered: bool = False) -> Trial | None:
    """None where git is too old to say. The tree of a `remembered` one may no longer exist."""
    if git_version() < TRIAL_MERGES_FROM:
        return None
    if remembered:
        find = partial(trial_merge, branches, one, other)
        return Trial(*branches.facts.remember(find, "trial", one, other))
    options = ("--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z")
    folder = _merge_rules(branches.git, branches.trunk.local or branches.trunk.fetched or one)
    answer = branches.git.scratch("merge-tree", *options, one, other, GIT_WORK_TREE=folder)
    tree, *paths = answer.names or [""]
    if not tree:
        raise GitError(f"git could not try to merge {one[:7]} and {other[:7]}")
    return Trial(tree, list(dict.fromkeys(filter(None, paths))))


def _merge_rules(git: Repository, trunk: str) -> str:
    """A folder with what else decides a merge: the trunk's attributes files, and its submodules.

    A driver that an attribute names is not run, since the scratch directory has no config.
    """
    folder = temporary_folder(git.common, "rules") / trunk
    with _RULES_GUARD:
        if not folder.is_dir():
            make_folder(folder.parent)
            made = Path(tempfile.mkdtemp(dir=folder.parent))
            entries = [each for each in git.files(trunk, "-r") if ".." not in each[0].split("/")]
            for path, _, blob in (each for each in entries if f"/{each[0]}".endswith("/.gitattributes")):
                make_folder((made / path).parent)
                (made / path).write_bytes(git.blobs([blob])[0] or b"")
            with suppress(OSError), open(made / ".gitattributes", "ab") as top:
                top.write(b"\n" + (git.common / "info/attributes").read_bytes())
            for path in (path for path, mode, _ in entries if mode == SUBMODULE):
                with suppress(OSError):
                    make_folder((made / path).parent)
                    (made / path).symlink_to(git.top / path)
            made.rename(folder)
    return str(folder)


def merge_of_pull(branches: Branches, number: int) -> GitCommit | None:
    """By the messages of GitHub, Gitea, Bitbucket and GitLab."""
    subject = re.compile(
        rf"\((?:pull request )?[#!]{number}\)$|^(?:Merge p|P)ull request #{number}[ :]"
        rf"|^Merge pull request '.*' \(#{number}\)"
    )
    footer = re.compile(rf"(?m)^See merge request \S*!{number}$")
    found = branches.saying(f"[#!]{number}([^0-9]|$)")
    return next((each for each in found if subject.search(each.subject) or footer.search(each.message)), None)


def _standing(branches: Branches, head: str, branch: str, base: str, pull: int) -> Standing:
    """Asks first whether it is merged, since a squashed branch conflicts with a trunk that has moved on."""
    trunk, name = branches.trunk.tips, printable(branches.trunk_name)
    fork = branches.fork(head, *trunk)
    if not fork:
        return Standing(base, "unknown", f"it shares no history with {name or 'any trunk'} here")
    if fork == head:
        return Standing(base, "merged", f"on {name}") if base else _once_merged(branches, head, branch)
    base = base or fork
    if base == fork and head in branches.unmerged:
        own = [each.id for each in branches.unmerged_below(head)[0] if len(each.parents) < 2]
    else:
        own = branches.git.ask("rev-list", "--no-merges", head, "--not", base, *trunk).text.split()
    if not branches.files(base, head):
        return Standing(base, "empty", "it changes nothing")
    squashes = (each for each in branches.saying(f"^{SQUASHED_FROM}") if SQUASHED_FROM + head in each.message)
    if squash := next((each for each in squashes if branches.on_trunk(each.id)), None):
        return Standing(base, "merged", f"squashed into {name}", landed_as=[squash.id])
    may_be_copied = branches.trunk_has_changed((each.path for each in branches.files(base, head)), fork)
    if may_be_copied and (copied := _merged_as_other_commits(branches, head, {base, fork}, fork, own)):
        how, copies = copied
        return Standing(base, "merged", f"{how} {name}", landed_as=copies)
    merged = merge_of_pull(branches, pull) if pull else None
    if merged and merged.at >= branches.commit(head).at and branches.on_trunk(merged.id):
        return Standing(base, "merged", f"merged into {name} as #{pull}", landed_as=[merged.id])
    note = f"{count(len(own), 'commit')} on top of {name if base == fork else 'other work'}"
    if fork not in trunk:
        steps = branches.steps_since(fork)
        note = note.replace(f" on top of {name}", "") + f"; {name} has moved on"
        note += f" by {count(steps, 'commit')}" if steps else ""
    ahead, parted = branches.tip(branches.trunk)
    for tip in trunk if parted else [ahead]:
        if (trial := trial_merge(branches, tip, head)) is None:
            return Standing(base, "unmerged", f"{note}; conflicts were not checked, which needs git 2.38")
        has_it = not trial.conflicts and trial.tree == branches.commit(tip).tree
        taken = _taken_in_by(branches, base, head, fork) if has_it or trial.conflicts else []
        if has_it or taken:
            return Standing(base, "merged", f"{name} already has all of it", landed_as=taken)
        if trial.conflicts:
            return Standing(base, "conflicts", note, trial.conflicts)
    return Standing(base, "unmerged", note, tree=trial.tree if trial and not parted else "")


def standing_anew(branches: Branches, base: str, head: str) -> Standing:
    """For a change that the trunk has had a part of, and has taken that back."""

    def find() -> Standing:
        note, tip = "whole again, with what was reverted", branches.trunk_tip
        if (trial := trial_merge(branches, tip, scratch_commit(branches, f"{head}^{{tree}}", base))) is None:
            return Standing(base, "unmerged", note)
        merge: Merge = "conflicts" if trial.conflicts else "unmerged"
        return Standing(base, merge, note, trial.conflicts, tree="" if trial.conflicts else trial.tree)

    return Standing(*branches.facts.remember(find, "anew", base, head, branches.trunk_tip))


def has_change(branches: Branches, commit: str, base: str, head: str) -> bool | None:
    """Whether a commit's files have the change from `base` to `head`. None where git cannot tell."""

    def find() -> list[bool]:
        trial = trial_merge(branches, scratch_commit(branches, f"{commit}^{{tree}}", base), head)
        return [trial.tree == branches.commit(commit).tree] if trial and not trial.conflicts else []

    is_a_commit = base not in ("", branches.git.empty_tree)
    return next(iter(branches.facts.remember(find, "has", commit, base, head) if is_a_commit else ()), None)


def scratch_commit(branches: Branches, tree: str, *parents: str) -> str:
    """Make a commit for trial merges, which the repository never gets."""
    options = [word for each in parents for word in ("-p", each)]
    return branches.git.scratch(*as_options(NOBODY), "commit-tree", "-m", "trial", *options, tree).text


def _merged_as_other_commits(
    branches: Branches, head: str, bases: set[str], fork: str, own: list[str]
) -> tuple[str, list[str]] | None:
    """How its patch has reached the trunk, whole or commit by commit, and as which commits."""
    git = branches.git
    theirs = git.ask("rev-list", "--no-merges", *branches.trunk.tips, "--not", fork).text.split()
    if not theirs:
        return None
    paths = {path for base in bases for path in git.compare("--no-renames", "--name-only", base, head).names}
    limit = [f":(top,literal){path}" for path in sorted(paths)] if len(paths) <= _MOST_PATHS else []

    def patch_ids(lines: Iterable[str]) -> dict[str, str]:
        given = "".join(f"{line}\n" for line in lines).encode()
        patches = git.scratch("diff-tree", "--stdin", "--patch", "--full-index", "--", *limit, given=given)
        listing = git.scratch("patch-id", "--stable", given=patches.output).text
        return dict(map(str.split, listing.splitlines()))

    if not (on_trunk := patch_ids(theirs)):
        return None
    for base in bases:
        for copy in filter(None, map(on_trunk.get, patch_ids([f"{head} {base}"]))):
            # A patch has the same id at another place in its file.
            if has_change(branches, copy, base, head) is not False:
                return "squashed into" if len(own) > 1 else "picked onto", [copy]
    parts = list(patch_ids(own)) if len(own) > 1 else []
    copies = [on_trunk[each] for each in reversed(parts) if each in on_trunk]
    return ("rebased onto", copies) if parts and len(copies) == len(parts) else None


def _taken_in_by(branches: Branches, base: str, head: str, fork: str) -> list[str]:
    """The commit of the trunk that made this change along with other edits, if one of the first few did."""
    paths = {each.path for each in branches.files(base, head)}
    since = "--no-merges", "--reverse", *branches.trunk.tips, f"^{fork}", "--", f":(top,literal){min(paths)}"
    touching = branches.git.changed_by(dict.fromkeys(branches.git.ask("rev-list", *since).text.split(), ()))
    likely = [id for id, changed in touching.items() if paths.issubset(changed)][:_MOST_TRIED]
    return list(islice((id for id in likely if has_change(branches, id, base, head)), 1))


def _once_merged(branches: Branches, head: str, branch: str) -> Standing:
    """Finds the base by the merge that brought it in. A fast-forward has none, and looks like no work."""
    name = printable(branches.trunk_name)
    holders, merges = _way_to_the_trunk(branches, head)
    for merge in map(branches.commit, merges):
        if not is_a_pull(branches, merge):
            base = branches.fork(head, merge.parents[0])
            return Standing(base, "merged", f"merged into {name}", landed_as=[merge.id])
    log = _reflog(branches, branch)
    was_fetched = any(why.endswith(f"/{branch}") and why.startswith("branch: ") for _, why in log)
    if log and not was_fetched and all(_NOT_OWN_WORK.match(why) for _, why in log):
        return Standing(head, "empty", "it has no commit of its own")
    before = [id for id, _ in (*_reflog(branches, branches.trunk_name), *log[-1:]) if id not in holders]
    if log and before and (base := branches.fork(head, *dict.fromkeys([before[0], before[-1]]))):
        return Standing(base, "merged", f"{name} was fast-forwarded to it")
    note = f"its last commit alone: it is on {name}, with no merge commit"
    return Standing(parent_of(branches, head), "merged", note)


def _way_to_the_trunk(branches: Branches, head: str) -> tuple[set[str], list[str]]:
    """The trunk's commits that hold this one, and the merges that brought it in, the oldest first.

    There are no such merges if it lies on the trunk's own line of first parents.
    """
    tips, options = branches.trunk.tips, ("--ancestry-path", "--topo-order", "--reverse", "--parents")
    path = branches.git.ask("rev-list", *options, *tips, f"^{head}")
    holders, line, merges = {head}, {head}, []
    for commit, first, *others in map(str.split, path.text.splitlines()):
        if others and first not in holders:
            merges.append(commit)
        if first in line:
            line.add(commit)
        holders.add(commit)
    return holders, [] if line.intersection(tips) else merges


def is_a_pull(branches: Branches, merge: GitCommit) -> bool:
    """Whether a merge only joins two copies of the trunk, as `git pull` does."""
    copy = rf"Merge (?:remote-tracking )?branch '(?:\S+/)?{re.escape(branches.trunk_name)}'"
    return re.match(copy, merge.subject) is not None


def parent_of(branches: Branches, commit: str) -> str:
    """What a commit is compared with. Empty at the edge of a shallow clone, where that is unknown."""
    if parents := branches.commit(commit).parents:
        return parents[0]
    shallow = branches.git.common / "shallow"
    return "" if shallow.exists() and commit in shallow.read_text() else branches.git.empty_tree


def _reflog(branches: Branches, branch: str) -> list[tuple[str, str]]:
    """Each position of a local branch and how it got there, the latest first."""
    if not branches.by_name.get(branch, BranchTips()).local:
        return []
    options = "--walk-reflogs", "--no-show-signature", "--format=%H %gs"
    log = branches.git.ask("log", *options, f"refs/heads/{branch}", "--")
    return [(id, why) for id, _, why in (line.partition(" ") for line in log.text.splitlines())]


def in_runs(branches: Branches, change: CodeChange, line: Sequence[GitCommit]) -> CodeChange:
    """For a change with other work between its commits: each run of them, and the files of all."""
    runs: list[tuple[str, str]] = []
    for each in line:
        if len(each.parents) > 1:
            runs.append(("", each.id))
        elif runs and runs[-1][0] and each.parents == [runs[-1][1]]:
            runs[-1] = runs[-1][0], each.id
        else:
            runs.append((parent_of(branches, each.id), each.id))
    sums: dict[str, FileCount] = {}
    for file in (file for run in runs for file in branches.files(*run)):
        if before := sums.get(file.path):
            added, removed = (sum(filter(None, pair)) for pair in zip(file[1:], before[1:], strict=True))
            file = FileCount(file.path, added, removed)
        sums[file.path] = file
    note = f"{count(len(runs), 'part')}, with other work between them"
    return change._replace(runs=tuple(runs), files=tuple(sorted(sums.values())), note=note)
