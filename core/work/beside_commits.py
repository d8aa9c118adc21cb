"""What a task's change has beside its commits: the reverts of them, and edits that are not committed."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from guildboard.core.base.errors import GitError
from guildboard.core.base.text import listed, printable
from guildboard.core.git.branches import Branches, GitCommit
from guildboard.core.git.changes import CodeChange
from guildboard.core.git.reverts import Reverts
from guildboard.core.git.standing import in_runs, parent_of, standing_anew
from guildboard.core.git.window import Window
from guildboard.core.rows.row import Row
from guildboard.core.work.pointers import Task, is_named_for

_LATE_SECONDS = 2

Edits = Callable[[str], Mapping[str, float]]
"""Gives the files that are not committed in a worktree, with their times. Raises `GitError`."""


def with_reverts(reverts: Reverts, commits: Sequence[GitCommit], change: CodeChange) -> CodeChange:
    """`commits` are all of its task's, the oldest first."""
    window, branches = reverts.window, reverts.window.branches
    landed = [each.id for each in commits if each.id in window.landed and len(each.parents) < 2]
    earlier: dict[str, str] = {}
    known: dict[str, str] = {}
    for id, revert in reverts.of([id for id in landed if id not in change.commits]).items():
        # A later round may have been asked to take the earlier one back.
        is_the_tasks = not {revert, *window.brought_by[revert]}.isdisjoint(landed)
        is_meant = is_the_tasks and revert != window.landed[id].id
        if branches.holds(change.head, id) and not is_meant:
            (known if branches.holds(change.head, revert) else earlier)[id] = revert
    if change.merge == "merged":
        own = change.commits if change.head in window.landed else change.landed_as
        if undone := reverts.of(own or reverts.copies_of(change)):
            return _taken_back(window, change, undone, is_whole=len(undone) >= len(own))
        if earlier:
            return _taken_back(window, change, earlier, "its earlier part is still ")
        merge, paths = window.landed.get(change.head), [file.path for file in change.files]
        if merge and (kept := [path for path in reverts.left_out_by(merge.id).paths if path in paths]):
            return change.with_caution(f"its merge {merge.id[:7]} left out {listed(kept)}")
        return change
    if not change.is_open:
        return change
    if (copies := reverts.copies_of(change)) and len(undone := reverts.of(copies)) == len(copies):
        return _taken_back(window, change, undone)
    if earlier:
        line = [each for each in commits if each.id in earlier or each.id in change.commits]
        return _whole_again(branches, change, line)._replace(reverts=tuple(dict.fromkeys(earlier.values())))
    lost = {file.path for id in known for file in branches.files(parent_of(branches, id), id)}
    if lost := lost - {file.path for file in change.files}:
        revert, names = next(iter(known.values()))[:7], listed(sorted(lost))
        return change.with_caution(f"it builds on the revert {revert}, and does not bring back {names}")
    return change


def _taken_back(
    window: Window, change: CodeChange, undone: Mapping[str, str], what: str = "", *, is_whole: bool = True
) -> CodeChange:
    by, trunk = tuple(dict.fromkeys(undone.values())), printable(window.branches.trunk_name)
    how = "left out of" if all(window.landed[id].id == undone[id] for id in undone) else "reverted on"
    note = f"{what}{how} {trunk} by {listed([id[:7] for id in by])}"
    if not is_whole:
        return change.with_caution(f"a part of it was {note}")
    at = max(window.landed[id].at for id in by)
    return change._replace(merge="reverted", note=note, reverts=by, tree="", merged_at=at)


def _whole_again(branches: Branches, change: CodeChange, line: Sequence[GitCommit]) -> CodeChange:
    base = parent_of(branches, line[0].id)
    _, merge, note, conflicts, _, tree = standing_anew(branches, base, change.head)
    if len(branches.between(base, change.head)) > len(line):
        change = in_runs(branches, change, line)
    else:
        change = change._replace(files=branches.files(base, change.head))
    return change._replace(base=base, merge=merge, note=note, conflicts=tuple(conflicts), tree=tree)


def with_edits(change: CodeChange, edits: Edits, start: float = 0, end: float = math.inf) -> CodeChange:
    """With those in its worktree that were made between these times."""
    if not change.folder or change.merge == "merged":
        return change
    try:
        found = edits(change.folder).items()
    except GitError as error:  # such as another user's folder; the commits can still be read
        return change.with_note(f"edits in its worktree are unknown: {error}")
    times = {path: at for path, at in found if start - 1 < at <= end + _LATE_SECONDS}
    return change._replace(uncommitted=tuple(times), edited_at=max(times.values(), default=0))


def edits_alone(branches: Branches, task: Task, request: Row, edits: Edits) -> Iterator[CodeChange]:
    """For a task with no commit: a change for each worktree that was edited for it, the likeliest first."""
    steps, name, users = request.milestones, request.code.executors[0], str(branches.git.top)
    worktrees = sorted(
        branches.worktrees.items(), key=lambda each: (each[1][0] not in task.places, each[0] == users)
    )
    for folder, (place, tip) in worktrees:
        is_named = place in task.places
        has_their_name = is_named_for(place, name) or is_named_for(folder, name)
        is_theirs = is_named or (has_their_name and not task.places)
        if is_theirs or (folder == users and request.state == "completed"):
            branch = None if place in (folder, branches.trunk_name) else place
            why = f"edited in {printable(folder)} while {name} worked on this"
            change = CodeChange(name, branch, tip, tip, why, merge="empty", note="nothing is committed")
            change = change._replace(folder=folder, certainty="observed" if is_theirs else "guessed")
            times = () if is_named else (steps.started or steps.decided, steps.closed or math.inf)
            if (change := with_edits(change, edits, *times)).uncommitted:
                yield change
