"""Asking git what a record's words lead to: its own change, and its links."""

from guildboard.core.git.branches import Branches
from guildboard.core.git.changes import CodeChange, Since, WorkInGit
from guildboard.core.git.worktrees import with_uncommitted
from guildboard.core.kinds import REVIEWS
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import Opened
from guildboard.core.tasks.rounds import all_rounds
from guildboard.core.tasks.tables import Tables
from guildboard.core.work.evidence import Evidence
from guildboard.core.work.linker import Linker
from guildboard.core.work.own_change import ChangeFinder, watched_requests
from guildboard.core.work.replay import delivery_of, since_verdict


def find_evidence(branches: Branches, tables: Tables, opened: Opened, *, linking: bool = True) -> Evidence:
    """Without `linking`, only its own changes are looked for. Raises `GitError`."""
    row = opened.row
    finder = ChangeFinder(branches, tables, row.latest)
    linker = Linker(finder, opened)
    changes: list[CodeChange] = []
    since: list[Since | None] = []
    delivery = WorkInGit()
    if row.kind == "request":
        row = opened.as_it_is().row
        changes = [_with_contents(finder, tables, row, each) for each in finder.changes(row)]
        changes = [with_uncommitted(branches.git, tables.snapshot.root, each) for each in changes]
        since = since_verdict(branches, tables, row, changes, tables.actor)
        delivery = delivery_of(branches, tables, row, changes)
    elif row.source_id == REVIEWS.source_id:
        changes = linker.of_the_target()
        since = [None] * len(changes)
    links, left_out = linker.links(changes) if linking and not finder.trouble else ([], 0)
    branches.facts.save()
    unresolved = list(dict.fromkeys([*finder.missing.get(row.id, ()), *linker.unresolved]))
    return Evidence(branches.git, changes, since, links, unresolved, left_out, delivery, finder.trouble)


def _with_contents(finder: ChangeFinder, tables: Tables, request: Row, change: CodeChange) -> CodeChange:
    """With a caution for each other task whose unmerged change is a part of this one."""
    if not change.is_open:
        return change
    branches, task = finder.branches, all_rounds(tables, request)
    fork = branches.fork(change.head, *branches.trunk.tips)
    commits = {each.id for each in branches.between(fork, change.head)}
    others = [row for row in watched_requests(tables) if row not in task] if len(commits) > 1 else []
    inside = {
        other.head: f"it contains the unmerged change of {row.id} ({other.label})"
        for row in others
        for other in finder.changes(row, heads=commits - {change.head})
        if other.is_open
    }
    return change._replace(cautions=(*change.cautions, *inside.values()))
