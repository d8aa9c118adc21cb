"""The edits that an agent has made for a task, and has not committed."""

import math
from collections.abc import Callable, Iterator, Mapping

from guildboard.core.base.errors import GitError
from guildboard.core.base.text import printable
from guildboard.core.git.branches import Branches
from guildboard.core.git.changes import CodeChange
from guildboard.core.rows.row import Row
from guildboard.core.work.pointers import Task, is_named_for

_LATE_SECONDS = 2

Edits = Callable[[str], Mapping[str, float]]
"""Gives the files that are not committed in a worktree, with their times. Raises `GitError`."""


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
