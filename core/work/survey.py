"""Asking git about all the work that is followed: how each change stands, and which would collide."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from guildboard.core.base.errors import GitError, NotFoundError
from guildboard.core.base.text import Json, listed, printable
from guildboard.core.base.times import DAY, epoch, stamp_of
from guildboard.core.git.branches import Branches, list_refs
from guildboard.core.git.changes import CodeChange, Since
from guildboard.core.git.origin import origin_of
from guildboard.core.git.standing import trial_merge
from guildboard.core.git.worktrees import edit_times
from guildboard.core.kernel import ReadStatus
from guildboard.core.kinds import REQUESTS, REVIEWS
from guildboard.core.rows.row import TROUBLE_SECONDS, Cell, Row, new_row
from guildboard.core.session import Session
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import Root
from guildboard.core.tasks.rounds import earlier_rounds, next_rounds
from guildboard.core.tasks.tables import Tables, by_order, recency
from guildboard.core.user.marks import read_assignments
from guildboard.core.work.beside_commits import Edits
from guildboard.core.work.evidence import Evidence, code_repository, may_have_code
from guildboard.core.work.judge import InGit
from guildboard.core.work.linker import Linker
from guildboard.core.work.own_change import ChangeFinder, watched_requests
from guildboard.core.work.replay import since_verdict
from guildboard.core.work.tables import CodeState, WorkTables

MOST_PAIRS = 300
_MOST_UNCLAIMED = 200
_TELL_SECONDS = 0.15
_EDITS_SECONDS = 60
"""How often worktrees are looked at for edits."""


class Wanted(NamedTuple):
    """What git is asked about first, and beside the work that is always followed."""

    ids: Sequence[str] = ()
    since: float = math.inf
    """All the work that has ended since then."""
    unclaimed: bool = False


class Surveyor:
    """For one root. A survey costs one call of git while neither a branch nor a record has changed."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.forget()

    def forget(self) -> None:
        self._branches: Branches | None = None
        self._state = CodeState()
        self._surveyed: tuple[Branches, object, object] | None = None
        self._compared: set[str] = set()
        """The requests that have been asked about since a branch or a record last changed."""
        self._finder: tuple[object, ChangeFinder] | None = None
        self._edits: dict[str, Mapping[str, float]] = {}
        self._edits_seen: set[str] = set()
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

    def finder(self, tables: Tables, rows: Sequence[Row]) -> ChangeFinder:
        """A finder for the branches as they are now, back to when these tasks began or for a week."""
        branches, assignments = self.branches(tables.snapshot.root), read_assignments(tables.snapshot.root)
        rounds = (it for row in rows if row.kind == "request" for it in (row, *earlier_rounds(tables, row)))
        starts = [each.milestones.decided or each.latest for each in rounds]
        since = min([tables.now.timestamp() // DAY * DAY - TROUBLE_SECONDS, *starts])
        key, known = (branches, tables.snapshot.records_key, assignments), self._finder
        if known is None or known[0] != key or known[1].since > since or known[1].trouble:
            known = self._finder = key, ChangeFinder(branches, tables, since, assignments)
        return known[1]

    def look(self, tables: Tables, opened: Opened, *, linking: bool = False) -> Evidence:
        """One record's changes as they are now and, with `linking`, its links. Raises as `branches` does."""
        finder, row = self.finder(tables, [opened.row]), opened.row
        branches, linker, found = finder.branches, Linker(finder, opened), InGit()
        changes = linker.of_the_target() if row.source_id == REVIEWS.source_id else []
        since: Sequence[Since | None] = [None] * len(changes)
        if row.kind == "request":
            row = opened.as_it_is().row
            found = _in_git(finder, tables, row, partial(_edits_in, finder))
            changes = list(found.changes)
            since = since_verdict(branches, tables, row, changes, tables.actor)
        links, left_out = linker.links(changes) if linking and not finder.trouble else ([], 0)
        branches.facts.save()
        unresolved = list(dict.fromkeys([*found.missing, *linker.unresolved]))
        return Evidence(branches.git, changes, since, links, unresolved, left_out, found, finder.trouble)

    def inform(self, tables: WorkTables, wanted: Wanted = Wanted(), *, thorough: bool = False) -> None:  # noqa: B008
        """Give the tables all that a survey finds, on the caller's thread."""
        *_, state = self.survey(tables, wanted, thorough=thorough)
        tables.learn(state)

    def survey(self, tables: Tables, wanted: Wanted, *, thorough: bool) -> Iterator[CodeState]:
        """Yields what is known as it grows, first for the wanted ids. It may be dropped, and begun again.

        Unless `thorough`, no pairs are tried, and a worktree is looked at only where Needs me depends on it.
        """
        empty = self.before_asking(tables.snapshot.root)
        rows = self._rows(tables, wanted) if empty.has_repository else []
        try:
            if rows or (wanted.unclaimed and empty.has_repository):
                yield from self._ask(tables, rows, wanted, thorough)
            else:
                self._state = replace(empty, status=None)
                with suppress(GitError):  # with no work to follow, the header just says nothing
                    if empty.has_repository and (thorough or self.session.settings.checks):
                        self._state = _with_trunk(self._state, self.branches(tables.snapshot.root))
        except NotFoundError:
            self._state = CodeState()
        except GitError as error:
            self.forget()
            unknown = (CodeChange("", None, "", "", "", note=str(error)),)
            in_git = {row.id: InGit(unknown, (None,), row.state) for row in rows}
            self._state = replace(empty, status="unreadable", trouble=str(error), in_git=in_git)
        yield self._state

    def _rows(self, tables: Tables, wanted: Wanted) -> list[Row]:
        """The requests to ask about, the most important first."""
        ended = (row.id for row in tables.active_since(wanted.since)) if wanted.since < math.inf else ()
        ids = [*wanted.ids, *(row.id for row in watched_requests(tables)), *ended, *self._state.in_git]
        rows = (tables.row(REQUESTS, id) for id in dict.fromkeys(ids))
        return [row for row in rows if row and row.state not in ("pending", "denied")]

    def _ask(self, tables: Tables, rows: list[Row], wanted: Wanted, thorough: bool) -> Iterator[CodeState]:
        now, before, root = self.session.clock(), self._state, tables.snapshot.root
        branches = self.branches(root)
        found = {row.id: before.in_git[row.id] for row in rows if row.id in before.in_git}
        surveyed = branches, tables.snapshot.records_key, read_assignments(root)
        if self._surveyed != surveyed or before.trouble:
            last = self._surveyed
            grew = last and last[2] == surveyed[2] and branches.trunk_grew_from(last[0].trunk.tips)
            settled = {id for id, each in found.items() if grew and _stays(branches, each)}
            unmoved = last[0].worktrees.items() & branches.worktrees.items() if last else ()
            self._edits_seen &= {folder for folder, _ in unmoved}
            self._surveyed, self._compared = surveyed, settled - {row.id for row in watched_requests(tables)}
        if abs(now.timestamp() - self._edits_at) >= _EDITS_SECONDS:
            self._edits_at, self._edits_seen, self._is_midway = now.timestamp(), set(), True
        due = [row for row in rows if row.id not in self._compared]
        self._state = _with_trunk(replace(before, has_repository=True, read_at=now), branches)
        self._is_midway |= bool(due) or (wanted.unclaimed and before.unclaimed is None)
        if not self._is_midway:
            return
        # Worktrees are slow to look at, so they come after every comparison.
        again = list(dict.fromkeys([*due, *watched_requests(tables)]))
        finder, told_at = self.finder(tables, again), time.monotonic()
        just_compared = {row.id for row in due}
        for number, row in enumerate([*due, *again], 1):
            is_asking = number > len(due) and (thorough or _hangs_on_edits(tables, row, found[row.id]))
            if number <= len(due) or is_asking or row.id not in just_compared:
                found[row.id] = _in_git(finder, tables, row, partial(self._edits_in, finder, is_asking))
            self._compared.add(row.id)
            if (left := max(0, len(due) - number)) == 0 or time.monotonic() - told_at > _TELL_SECONDS:
                status: ReadStatus = "not_read" if left and before.status != "read" else "read"
                state = replace(self._state, in_git=found, comparing=left, trouble=finder.trouble)
                self._state = replace(state, status="unreadable" if finder.trouble else status)
            if number == len(due) or time.monotonic() - told_at > _TELL_SECONDS:
                found = dict(found)
                yield self._state
                told_at = time.monotonic()
        edits = partial(self._edits_in, finder, True)
        lost = _unclaimed(finder, tables, found, edits) if wanted.unclaimed else None
        self._state = replace(self._state, status="unreadable" if finder.trouble else "read", unclaimed=lost)
        if thorough:
            yield self._state
            self._state = _with_clashes(branches, tables, self._state)
        self._is_midway = False
        branches.facts.save()

    def _edits_in(self, finder: ChangeFinder, is_asking: bool, folder: str) -> Mapping[str, float]:
        """As they were when the worktree was last looked at."""
        if is_asking and folder not in self._edits_seen:
            self._edits[folder] = _edits_in(finder, folder)
            self._edits_seen.add(folder)
        return self._edits.get(folder, {})


def _with_trunk(state: CodeState, branches: Branches) -> CodeState:
    trunk = printable(branches.trunk_name)
    return replace(state, trunk=trunk, latest=branches.latest, origin=origin_of(branches))


def _edits_in(finder: ChangeFinder, folder: str) -> Mapping[str, float]:
    return edit_times(finder.branches.git._replace(top=Path(folder)), finder.own_files)


def _stays(branches: Branches, found: InGit) -> bool:
    """Whether old work has no change, or is merged and the trunk has not touched its files since."""
    return all(
        each.merge == "merged"
        and not branches.trunk_has_changed((file.path for file in each.files), each.onto)
        for each in found.changes
    )


def _in_git(finder: ChangeFinder, tables: Tables, request: Row, edits: Edits) -> InGit:
    changes = finder.changes(request, edits)
    since = since_verdict(finder.branches, tables, request, changes) if changes else []
    missing = tuple(finder.missing(request))
    return InGit(tuple(changes), tuple(since), request.state, len(request.code.verdicts), missing)


def _unclaimed(finder: ChangeFinder, tables: Tables, found: Mapping[str, InGit], edits: Edits) -> list[Row]:
    """The last week's commits and edited worktrees that no task has, the newest first."""
    since, owners, branches = tables.now.timestamp() - TROUBLE_SECONDS, finder.owners, finder.branches
    changes, rows = [each for one in found.values() for each in one.changes], []

    def add(kind: str, id: str, title: str, at: float, by: str, place: str) -> None:
        shown: Json = {"cells": [Cell(kind, "faint", 8)], "fields": {"by": by, "place": printable(place)}}
        rows.append(new_row(kind, id, "unclaimed", title=title, at=stamp_of(at), order=(0, -at, id), **shown))

    taken = {id for each in changes for id in each.commits}
    commits = [each for each in owners.unclaimed if each.authored >= since and each.id not in taken]
    for each in (each for each in commits[-_MOST_UNCLAIMED:] if not finder.is_bookkeeping(each.id)):
        place = [*finder.window.places_of(each), branches.trunk_name][0]
        add("commit", each.id, each.subject, each.authored, owners.member_of(each) or each.author, place)
    for folder in branches.worktrees.keys() - {each.folder for each in changes if each.uncommitted}:
        with suppress(GitError):  # the folder of another user
            if times := {path: at for path, at in edits(folder).items() if at >= since}:
                title = f"edits of {listed(list(times))}"
                add("worktree", printable(folder), title, max(times.values()), "", folder)
    return sorted(rows, key=by_order)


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


def _hangs_on_edits(tables: Tables, row: Row, found: InGit) -> bool:
    """Whether work would be stalled without its edits, or has just been completed with no commit."""
    if row.done:
        return found.merge in (None, "empty") and tables.now.timestamp() - row.latest < TROUBLE_SECONDS
    signs = [epoch(sign) for _, sign in row.milestones.workers]
    signs += [each.committed_at for each in found.changes]
    return tables.now.timestamp() - min(signs, default=0) >= tables.viewer.stall_seconds
