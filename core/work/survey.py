"""Asking git about all the work that is followed: how each change stands, and which would collide."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from guildboard.core.base.errors import GitError, NotFoundError
from guildboard.core.base.text import printable
from guildboard.core.base.times import epoch
from guildboard.core.git.branches import Branches, list_refs
from guildboard.core.git.changes import CodeChange, Since
from guildboard.core.git.standing import trial_merge
from guildboard.core.git.worktrees import with_uncommitted
from guildboard.core.kernel import ReadStatus
from guildboard.core.kinds import REQUESTS, REVIEWS
from guildboard.core.rows.row import Row
from guildboard.core.session import Session
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import Root
from guildboard.core.tasks.rounds import next_rounds
from guildboard.core.tasks.tables import Tables, recency
from guildboard.core.work.evidence import Evidence, code_repository, may_have_code
from guildboard.core.work.judge import InGit
from guildboard.core.work.linker import Linker
from guildboard.core.work.own_change import ChangeFinder, watched_requests
from guildboard.core.work.replay import since_verdict
from guildboard.core.work.tables import CodeState, WorkTables

MOST_PAIRS = 300
_TELL_SECONDS = 0.15
_EDITS_SECONDS = 60
"""How often worktrees are looked at for edits."""


class Surveyor:
    """For one root. A survey costs one call of git while neither a branch nor a record has changed."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.forget()

    def forget(self) -> None:
        self._branches: Branches | None = None
        self._state = CodeState()
        self._surveyed: tuple[Branches, object] | None = None
        self._compared: set[str] = set()
        """The requests that have been asked about since a branch or a record last changed."""
        self._edits: dict[tuple[str, str], CodeChange] = {}
        self._edits_at = -math.inf
        self._is_midway = False

    def branches(self, root: Root) -> Branches:
        """As they are now. Raises `NotFoundError` where there is no repository, and `GitError`."""
        known = self._branches
        repository = known.git if known else code_repository(root, self.session)
        listing = list_refs(repository)
        now = self._branches = known if known and known.listing == listing else Branches(repository, listing)
        return now

    @property
    def listing(self) -> str:
        """The branches as git last listed them."""
        return getattr(self._branches, "listing", "")

    def before_asking(self, root: Root) -> CodeState:
        there = not root.as_of and may_have_code(root, self.session)
        return CodeState(there, "not_read" if there else None)

    def look(self, tables: Tables, opened: Opened, *, linking: bool = False) -> Evidence:
        """One record's changes as they are now and, with `linking`, its links. Raises as `branches` does."""
        branches, row = self.branches(tables.snapshot.root), opened.row
        finder = ChangeFinder(branches, tables, row.latest)
        linker = Linker(finder, opened)
        changes = linker.of_the_target() if row.source_id == REVIEWS.source_id else []
        since: Sequence[Since | None] = [None] * len(changes)
        in_git = InGit()
        if row.kind == "request":
            row = opened.as_it_is().row
            changes = [
                with_uncommitted(branches.git, finder.own_files, finder.with_contents(row, each))
                for each in finder.changes(row)
            ]
            since = since_verdict(branches, tables, row, changes, tables.actor)
            in_git = _in_git(branches, tables, row, changes)
        links, left_out = linker.links(changes) if linking and not finder.trouble else ([], 0)
        branches.facts.save()
        unresolved = list(dict.fromkeys([*finder.missing.get(row.id, ()), *linker.unresolved]))
        return Evidence(branches.git, changes, since, links, unresolved, left_out, in_git, finder.trouble)

    def inform(
        self,
        tables: WorkTables,
        wanted: Sequence[str] = (),
        since: float = math.inf,
        *,
        thorough: bool = False,
    ) -> None:
        """Give the tables all that a survey finds, on the caller's thread."""
        *_, state = self.survey(tables, wanted, since, thorough=thorough)
        tables.learn(state)

    def survey(
        self, tables: Tables, wanted: Sequence[str], since: float, *, thorough: bool
    ) -> Iterator[CodeState]:
        """Yields what is known as it grows: first for the `wanted` ids. It may be dropped, and begun again.

        Of old work, only that is asked about which is wanted or has ended `since`.
        Unless `thorough`, no pairs are tried, and a worktree is looked at only where work would be stalled.
        """
        empty = self.before_asking(tables.snapshot.root)
        rows = self._rows(tables, wanted, since) if empty.has_repository else []
        try:
            if rows:
                yield from self._compare(tables, rows, thorough)
            else:
                self._state = replace(empty, status=None)
        except NotFoundError:
            self._state = CodeState()
        except GitError as error:
            self.forget()
            unknown = (CodeChange("", None, "", "", "", note=str(error)),)
            in_git = {row.id: InGit(unknown, (None,), row.state) for row in rows}
            self._state = replace(empty, status="unreadable", trouble=str(error), in_git=in_git)
        yield self._state

    def _rows(self, tables: Tables, wanted: Sequence[str], since: float) -> list[Row]:
        """The requests to ask about, the most important first."""
        ended = (row.id for row in tables.active_since(since)) if since < math.inf else ()
        ids = [*wanted, *(row.id for row in watched_requests(tables)), *ended, *self._state.in_git]
        rows = (tables.row(REQUESTS, id) for id in dict.fromkeys(ids))
        return [row for row in rows if row and row.state not in ("pending", "denied")]

    def _compare(self, tables: Tables, rows: list[Row], thorough: bool) -> Iterator[CodeState]:
        now, before, branches = self.session.clock(), self._state, self.branches(tables.snapshot.root)
        in_git = {row.id: before.in_git[row.id] for row in rows if row.id in before.in_git}
        if self._surveyed != (surveyed := (branches, tables.snapshot.records_key)) or before.trouble:
            # Old work that is merged, or has no change, stays so for as long as the trunk only grows.
            grew = self._surveyed and branches.trunk_grew_from(self._surveyed[0].trunk.tips)
            settled = {id for id, each in in_git.items() if grew and each.merge in (None, "merged")}
            self._surveyed, self._compared = surveyed, settled - {row.id for row in watched_requests(tables)}
        due = [row for row in rows if row.id not in self._compared]
        finder = ChangeFinder(branches, tables, min((row.latest for row in due), default=math.inf))

        def keep(left: int) -> CodeState:
            is_first = left and before.status != "read"
            status: ReadStatus = "unreadable" if finder.trouble else "not_read" if is_first else "read"
            found: dict[str, Any] = {"trunk": printable(branches.trunk_name), "trouble": finder.trouble}
            self._state = replace(
                self._state,
                has_repository=True,
                status=status,
                in_git=dict(in_git),
                comparing=left,
                read_at=now,
                **found,
            )
            return self._state

        if is_time := abs(now.timestamp() - self._edits_at) >= _EDITS_SECONDS:
            self._edits_at, self._edits = now.timestamp(), {}
        told_at = time.monotonic()
        # Worktrees are slow to look at, so they come after every comparison.
        for number, row in enumerate([*due, *(rows if due or is_time or self._is_midway else ())], 1):
            self._is_midway = True
            if number <= len(due):
                in_git[row.id] = _in_git(branches, tables, row, finder.changes(row))
                self._compared.add(row.id)
            changes = [
                self._with_edits(finder, tables, row, each, asking=number > len(due), thorough=thorough)
                for each in in_git[row.id].changes
            ]
            in_git[row.id] = in_git[row.id]._replace(changes=tuple(changes))
            if number == len(due) or time.monotonic() - told_at > _TELL_SECONDS:
                yield keep(max(0, len(due) - number))
                told_at = time.monotonic()
        keep(0)
        if thorough and self._is_midway:
            yield self._state
            self._state = _with_clashes(branches, tables, self._state)
        self._is_midway = False
        branches.facts.save()

    def _with_edits(
        self,
        finder: ChangeFinder,
        tables: Tables,
        row: Row,
        change: CodeChange,
        *,
        asking: bool,
        thorough: bool,
    ) -> CodeChange:
        key = change.folder, change.head
        if (
            asking
            and key not in self._edits
            and change.merge != "merged"
            and (thorough or _is_silent(tables, row, change))
        ):
            self._edits[key] = with_uncommitted(finder.branches.git, finder.own_files, change)
        known = self._edits.get(key, change)
        return change._replace(uncommitted=known.uncommitted, edited_at=known.edited_at)


def _in_git(branches: Branches, tables: Tables, request: Row, changes: Sequence[CodeChange]) -> InGit:
    since = since_verdict(branches, tables, request, changes) if changes else []
    return InGit(tuple(changes), tuple(since), request.state, len(request.code.verdicts))


def _with_clashes(branches: Branches, tables: Tables, state: CodeState) -> CodeState:
    """Tries the pairs of open changes that share a file, the newest first."""
    rows = filter(None, (tables.row(REQUESTS, id) for id in state.in_git))
    changes = [
        (row.id, each.head, {file.path for file in each.files})
        for row in sorted(rows, key=recency)
        for each in state.in_git[row.id].changes
        if each.is_open and not next_rounds(tables, row)
    ]
    pairs = [(a, b) for a, b in combinations(changes, 2) if a[0] != b[0] and a[1] != b[1] and a[2] & b[2]]
    clashes: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for (one, head, paths), (other, other_head, other_paths) in pairs[:MOST_PAIRS]:
        trial = trial_merge(branches, *sorted([head, other_head]), remembered=True)
        if both := tuple(path for path in (trial.conflicts if trial else ()) if path in paths & other_paths):
            clashes[one][other] = clashes[other][one] = both
    return replace(state, clashes=dict(clashes), pairs_left_out=max(0, len(pairs) - MOST_PAIRS))


def _is_silent(tables: Tables, row: Row, change: CodeChange) -> bool:
    signs = [epoch(sign) for name, sign in row.milestones.workers if name == change.executor]
    silence = tables.now.timestamp() - max([change.committed_at, *signs])
    return not row.done and silence >= tables.viewer.stall_seconds
