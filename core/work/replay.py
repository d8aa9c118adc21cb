"""What an agent has changed since a verdict, with the trunk's own progress left out."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import starmap
from pathlib import Path

from guildboard.core.base.errors import GitError
from guildboard.core.base.times import stamp_of
from guildboard.core.git.branches import Branches
from guildboard.core.git.changes import CodeChange, FileCount, Since
from guildboard.core.git.runner import Answer, Repository
from guildboard.core.git.standing import Trial, trial_merge
from guildboard.core.prose.code import Verdict
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import earlier_rounds
from guildboard.core.tasks.tables import Tables


def since_verdict(
    branches: Branches, tables: Tables, request: Row, changes: Sequence[CodeChange], by: str | None = None
) -> list[Since | None]:
    """For each change. The verdict is the latest of `by` over all rounds, or else the latest of anyone."""
    rounds = [request, *earlier_rounds(tables, request)]
    given = [(each, row) for row in rounds for each in reversed(row.code.verdicts)]
    if not given:
        return [None] * len(changes)
    verdict, row = next((pair for pair in given if pair[0].by == by), given[0])
    closing = [(name, each) for name, commits in row.code.closing for each in commits if ".." not in each]
    hashes = [*verdict.commits, *(each for _, each in closing)]
    ids = {each: change.head for each in hashes for change in changes if change.head.startswith(each)}
    ids |= branches.resolve([each for each in hashes if each not in ids], remembered=True)
    named = [ids[each] for each in verdict.commits if each in ids]
    named = named if verdict.is_stamped else named[: len(changes)]
    one_is_gone = verdict.is_stamped and len(named) < min(len(changes), len(verdict.commits))
    is_alone = len(changes) == 1

    def closest(commit: str) -> CodeChange:
        return min(changes, key=lambda change: len(_files_since(branches, commit, change)))

    def since(change: CodeChange) -> Since | None:
        own = [each for each in named if is_alone or each == change.head or closest(each) is change]
        if one_is_gone and not own:
            return Since(verdict.by, verdict.verdict, verdict.commits[0], None)
        own.sort(key=lambda commit: len(_files_since(branches, commit, change)))
        if verdict.is_stamped and verdict.commits and not own:  # all of this change came afterwards
            return Since(verdict.by, verdict.verdict, "", tuple(change.files))
        noted = [ids[each] for name, each in closing if each in ids and (is_alone or name == change.executor)]
        if commit := own[0] if own else _newest(branches, noted, change):
            return Since(verdict.by, verdict.verdict, commit, _files_since(branches, commit, change))
        if verdict.is_stamped or change.committed_at <= verdict.at:
            return None
        if change.branch:
            return _since_then(branches, verdict, change)
        is_new = change.is_open or change.authored_at > verdict.at
        return Since(verdict.by, verdict.verdict, "", None) if is_new else None

    return [since(change) if change.base else None for change in changes]


def replayed(branches: Branches, commit: str, change: CodeChange) -> Trial:
    """A reviewed commit on the change's present base."""
    fork = branches.fork(commit, change.base) if change.base != branches.git.empty_tree else change.base
    if fork in ("", change.base):
        return Trial(commit, [])
    trial = trial_merge(branches, commit, change.base)
    return trial if trial and not trial.conflicts else _file_by_file(branches.git, fork, commit, change)


def _newest(branches: Branches, commits: list[str], change: CodeChange) -> str:
    """Of the commits in a closing note: the first, or a later one that follows it in the same change."""
    newest = change.head if change.head in commits else next(iter(commits), "")
    for each in commits[1:]:
        newest = each if newest != change.head and branches.fork(newest, each) == newest else newest
    return newest


def _since_then(branches: Branches, verdict: Verdict, change: CodeChange) -> Since:
    """Nobody named a commit, and the branch has moved since the verdict. Its reflog may say from where."""
    then = f"refs/heads/{change.branch}@{{{stamp_of(verdict.at)}}}"
    commit = branches.facts.remember(lambda: branches.git.object_id(then) or "", "then", then)
    files = _files_since(branches, commit, change) if commit and commit != change.head else None
    return Since(verdict.by, verdict.verdict, "" if files is None else commit, files)


def _files_since(branches: Branches, commit: str, change: CodeChange) -> tuple[FileCount, ...]:
    def compare() -> list[FileCount]:
        tree, conflicted = replayed(branches, commit, change)
        files = branches.files(tree, change.head)
        differing = {each.path for each in files}
        return [*files, *(FileCount(path, 0, 0) for path in conflicted if path not in differing)]

    if commit == change.head:
        return ()
    counted = branches.facts.remember(compare, "since", commit, change.base, change.head)
    return tuple(starmap(FileCount, counted))


def _file_by_file(git: Repository, fork: str, commit: str, change: CodeChange) -> Trial:
    """Where the two conflict, the side is taken that differs from the head, so that the resolution shows."""
    with tempfile.TemporaryDirectory(prefix="guildboard-") as folder:

        def ask(*arguments: str, given: bytes = b"") -> Answer:
            return git.scratch(*arguments, given=given, GIT_INDEX_FILE=os.path.join(folder, "index"))

        def joined(sides: dict[str, str], favoured: str) -> str:
            for stage in "123":
                data = ask("cat-file", "blob", sides[stage]).output if stage in sides else b""
                Path(folder, stage).write_bytes(data)
            files = (os.path.join(folder, stage) for stage in "213")
            merged = ask("merge-file", "-p", favoured, *files).output
            return ask("hash-object", "-w", "--stdin", given=merged).text

        ask("read-tree", "-i", "-m", "--aggressive", fork, commit, change.base)
        unmerged: dict[str, dict[str, str]] = {}
        modes, conflicted, entries = {}, [], []
        for line in ask("ls-files", "--unmerged", "-z").names:
            facts, _, path = line.partition("\t")
            modes[path], id, stage = facts.split()
            unmerged.setdefault(path, {})[stage] = id
        for path, sides in unmerged.items():
            ours, theirs = sides.get("2"), sides.get("3")
            if ours and theirs and modes[path].startswith("100"):
                with suppress(GitError):  # git joins no binary files, which then conflict as a whole
                    ours, theirs = joined(sides, "--ours"), joined(sides, "--theirs")
            if ours != theirs:
                conflicted.append(path)
            id = (theirs if ours == git.object_id(f"{change.head}:{path}") else ours) or ""
            entries += [f"0 {git.empty_tree}\t{path}\0", f"{modes[path]} {id}\t{path}\0" if id else ""]
        ask("update-index", "-z", "--index-info", given=os.fsencode("".join(entries)))
        return Trial(ask("write-tree").text, conflicted)
