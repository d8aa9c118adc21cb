"""Asking git about all the work that is followed: how each change stands, and which would collide."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

from guildboard.core.base.errors import GitError, NotFoundError
from guildboard.core.base.text import printable
from guildboard.core.base.times import epoch
from guildboard.core.git.branches import Branches, list_refs
from guildboard.core.git.changes import CodeChange, CodeState, WorkInGit
from guildboard.core.git.runner import Repository
from guildboard.core.git.standing import trial_merge
from guildboard.core.git.worktrees import with_uncommitted
from guildboard.core.kinds import REQUESTS
from guildboard.core.rows.row import Row
from guildboard.core.session import Session
from guildboard.core.store.root import Root
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.tasks.rounds import next_rounds
from guildboard.core.tasks.tables import Tables, Viewer, recency
from guildboard.core.views.board import Board
from guildboard.core.work.evidence import code_repository, may_have_code
from guildboard.core.work.own_change import ChangeFinder, watched_requests
from guildboard.core.work.replay import delivery_of

MOST_PAIRS = 300
_SETTLED = (None, "merged")
_EDITS_SECONDS = 60
"""How often worktrees are looked at for edits."""


class _OpenChange(NamedTuple):
    request: str
    head: str
    paths: set[str]

    def may_clash_with(self, other: "_OpenChange") -> bool:
        is_other_work = self.request != other.request and self.head != other.head
        return is_other_work and not self.paths.isdisjoint(other.paths)


class Surveyor:
    """For one root. A survey costs one call of git while neither a branch nor a record has changed."""

    def __init__(self, session: Session, asked: Callable[[], None] = lambda: None) -> None:
        """`asked` is called, on any thread, when more requests are wanted."""
        self._session = session
        self._asked = asked
        self._guard = threading.Lock()
        self.wanted: set[str] = set()
        """Old closed requests that someone has asked for."""
        self.listing = ""
        """The branches, as `list_refs` last gave them."""
        self.forget()

    def forget(self) -> None:
        self._repository: Repository | None = None
        self._state = CodeState()
        self._surveyed: object = None
        self._tips: list[str] = []
        self._edits_at = -math.inf

    def branches(self, root: Root) -> Branches:
        """As they are now. Raises `NotFoundError` where there is no repository, and `GitError`."""
        try:
            repository = self._repository = self._repository or code_repository(root, self._session)
            self.listing = list_refs(repository)
            return Branches(repository, self.listing)
        except GitError:
            self._repository = None
            raise

    def before_asking(self, root: Root) -> CodeState:
        there = not root.as_of and may_have_code(root, self._session)
        return CodeState(there, "not_read" if there else None, ask_for=self._ask_for)

    def survey(self, tables: Tables, *, thorough: bool = True) -> CodeState:
        """Unless `thorough`, a worktree is looked at only where its work would otherwise be stalled."""
        with self._guard:
            wanted, self.wanted = self.wanted, set()
        empty = self.before_asking(tables.snapshot.root)
        watched = tables.once("watched", lambda: watched_requests(tables)) if empty.has_repository else []
        try:
            if watched or (empty.has_repository and (wanted or self._state.deliveries)):
                self._state = self._survey(tables, empty, watched, wanted, thorough)
            else:
                self._state = replace(empty, status=None)
        except NotFoundError:
            self._state = CodeState()
        except GitError as error:
            self.forget()
            rows = [*watched, *_requests(tables, wanted)]
            unknown = (CodeChange("", None, "", "", "", note=str(error)),)
            deliveries = {row.id: WorkInGit(unknown, (None,), row.state) for row in rows}
            self._state = replace(empty, status="unreadable", trouble=str(error), deliveries=deliveries)
        return self._state

    def with_clashes(self, tables: Tables) -> CodeState:
        """Tries the pairs of open changes that share a file, the newest first. Raises `GitError`."""
        state = self._state
        rows = _requests(tables, (id for id, each in state.deliveries.items() if each.is_open))
        changes = [
            _OpenChange(row.id, each.head, {file.path for file in each.files})
            for row in sorted(rows, key=recency)
            for each in state.deliveries[row.id].changes
            if each.is_open and not next_rounds(tables, row)
        ]
        pairs = [(one, other) for one, other in combinations(changes, 2) if one.may_clash_with(other)]
        clashes: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
        for one, other in pairs[:MOST_PAIRS]:
            heads = sorted([one.head, other.head])
            found = self._branches.facts.remember(partial(self._conflicts, *heads), "clash", *heads)
            if both := tuple(path for path in found if path in one.paths and path in other.paths):
                clashes[one.request][other.request] = clashes[other.request][one.request] = both
        if pairs:
            self._branches.facts.save()
        self._state = replace(state, clashes=dict(clashes), pairs_left_out=max(0, len(pairs) - MOST_PAIRS))
        return self._state

    def board(
        self, snapshot: Snapshot, viewer: Viewer, previous: Board | None = None, *, thorough: bool = False
    ) -> Board:
        """With what git says, asked on the caller's thread."""
        board = Board(snapshot, viewer, self._session.clock(), previous)
        code = self.survey(board, thorough=thorough)
        with suppress(GitError):
            code = self.with_clashes(board) if thorough else code
        return Board(replace(snapshot, code=code), viewer, board.now, board) if code.has_repository else board

    def _ask_for(self, ids: Iterable[str]) -> None:
        with self._guard:
            self.wanted.update(ids)
        self._asked()

    def _conflicts(self, one: str, other: str) -> list[str]:
        trial = trial_merge(self._branches, one, other)
        return trial.conflicts if trial else []

    def _survey(
        self, tables: Tables, empty: CodeState, watched: list[Row], wanted: set[str], thorough: bool
    ) -> CodeState:
        now, before = self._session.clock(), self._state
        branches = self._branches = self.branches(tables.snapshot.root)
        surveyed = branches.listing, tables.snapshot.records_key
        due = abs(now.timestamp() - self._edits_at) >= _EDITS_SECONDS
        if surveyed == self._surveyed and not (wanted or due):
            return replace(before, read_at=now)

        # Old work that is merged, or has no change, stays so for as long as the trunk only grows.
        grew = branches.trunk_grew_from(self._tips)
        deliveries = {id: each for id, each in before.deliveries.items() if grew and each.merge in _SETTLED}
        again = {*wanted, *(before.deliveries.keys() - deliveries.keys())} - {row.id for row in watched}
        rows = [*watched, *_requests(tables, again)]
        finder = ChangeFinder(branches, tables, min((row.latest for row in rows), default=math.inf))
        edits = {} if due else {each.head: each for old in before.deliveries.values() for each in old.changes}
        for row in rows:
            changes = []
            for change in finder.changes(row):
                if (known := edits.get(change.head)) and known.folder == change.folder:
                    change = change._replace(uncommitted=known.uncommitted, edited_at=known.edited_at)
                elif change.merge != "merged" and (thorough or _is_silent(tables, row, change)):
                    change = edits[change.head] = with_uncommitted(branches.git, tables.snapshot.root, change)
                changes.append(change)
            deliveries[row.id] = delivery_of(branches, tables, row, changes)
        branches.facts.save()
        self._surveyed = None if finder.trouble else surveyed
        self._tips = branches.trunk.tips
        if due:
            self._edits_at = now.timestamp()
        return replace(
            empty,
            status="unreadable" if finder.trouble else "read",
            trouble=finder.trouble,
            trunk=printable(branches.trunk_name),
            deliveries=deliveries,
            clashes=before.clashes,
            pairs_left_out=before.pairs_left_out,
            read_at=now,
        )


def _is_silent(tables: Tables, row: Row, change: CodeChange) -> bool:
    signs = [epoch(sign) for name, sign in row.work.workers if name == change.executor]
    silence = tables.now.timestamp() - max([change.committed_at, *signs])
    return not row.done and silence >= tables.viewer.stall_seconds


def _requests(tables: Tables, ids: Iterable[str]) -> list[Row]:
    return [row for id in ids if (row := tables.row(REQUESTS, id))]
