"""What a merge, a revert or a push would come to, and what speaks against it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from guildboard.core.base.errors import GitError, RefusedError
from guildboard.core.base.text import dotted, headline, listed, printable
from guildboard.core.git.branches import MOST_COMMITS, Branches, GitCommit
from guildboard.core.git.changes import CodeChange
from guildboard.core.git.merging import Joining, check_files, check_trunk
from guildboard.core.git.reverts import REVERTS
from guildboard.core.git.standing import Trial, parent_of, scratch_commit, trial_merge
from guildboard.core.kinds import REQUESTS
from guildboard.core.prose.code import request_ids_in
from guildboard.core.prose.ids import short_id
from guildboard.core.rows.row import Row, new_row
from guildboard.core.tasks.rounds import all_rounds
from guildboard.core.work.evidence import Evidence
from guildboard.core.work.judge import Acceptance, Stage
from guildboard.core.work.survey import Surveyor, Wanted
from guildboard.core.work.tables import WorkTables

_NOTHING_TO_MERGE: dict[str | None, str] = {
    "merged": "it is merged already",
    "reverted": "it was reverted; a next round brings it back",
}


class Proposal(NamedTuple):
    request: Row
    changes: Sequence[CodeChange]
    """The request's changes that the trunk lacks."""
    doubts: Sequence[str] = ()
    """The user may merge in spite of these."""
    refusal: str = ""
    checks: Sequence[str] = ()
    """Those that must pass on the very tree that lands."""
    is_failing: bool = False
    why_reverted: str = ""
    """If this is given, the changes are merged, and are to be taken back."""

    @classmethod
    def to_bring_in(cls, branches: Branches, checks: Sequence[str]) -> "Proposal":
        """For the commits that the trunk's fetched copy has, and the trunk lacks."""
        name = f"{branches.remote}/{branches.trunk_name}"
        row = new_row("origin", printable(name), "", title=printable(name), order=(), cells=[])
        change = CodeChange("", name, "", branches.trunk.fetched, "", merge="unmerged")
        return cls(row, [change], checks=checks)

    @property
    def is_a_pull(self) -> bool:
        return self.request.kind == "origin"

    @property
    def heads(self) -> list[str]:
        return [each.head for each in self.changes]

    def joinings(self, *, squashing: bool) -> list[Joining]:
        if self.is_a_pull:
            return [Joining(self.heads[0], f"Merge remote-tracking branch '{self.changes[0].branch}'")]
        title = headline(self.request.title, 72)
        for other in request_ids_in(title):  # or the merge would count as the work of that request
            title = title.replace(other, short_id(other))
        if self.why_reverted:
            commits = [id for each in self.changes for id in each.landed_as or each.commits]
            message = f"Revert {self.request.id}: {title}\n\n{self.why_reverted}{_naming(commits)}"
            return [Joining(self.heads[0], message, reverting=commits)]
        found = []
        for each in self.changes:
            what = f"branch {each.branch}" if each.branch else f"commit {each.head[:10]}"
            merge = f"Merge {what} for {self.request.id}: {title}"
            message = f"{title}\n\nThe work of {self.request.id}, from {what}." if squashing else merge
            agent, base = each.executor if squashing else "", each.base if each.reverts else ""
            found.append(Joining(each.head, message + _naming(each.reverts), agent, base))
        return found


class Proposer:
    """Weighs requests in turn, each as if those before it had landed."""

    def __init__(self, branches: Branches, tables: WorkTables, required: Sequence[str], by_us: bool) -> None:
        """`required` names the checks that must pass. Unless it is `by_us`, the user's command merges."""
        self._branches = branches
        self._tables = tables
        self._required = required
        self._by_us = by_us
        self._tip = branches.trunk_tip

    def assume(self, changes: Sequence[CodeChange]) -> None:
        """Weigh all later requests as if these changes had landed, as far as they merge cleanly."""
        for change in changes:
            if (trial := self._trial(change)) and not trial.conflicts:
                self._tip = scratch_commit(self._branches, trial.tree, self._tip, change.head)

    def weigh(self, request: Row, shown: Evidence, *, alone: bool) -> Proposal:
        """A conflict is only a doubt for a request that is `alone`. One among several is passed over."""
        changes = [each for each in shown.changes if each.is_open]
        work = self._tables.work(request, shown.in_git)
        doubts = [*work.obstacles(), *unaccepted_below(self._tables, changes)]
        tried = (each.run.command for each in work.known.checks if each.run.recipe)
        checks = list(dict.fromkeys([*self._required, *tried]))
        # After other rows it lands as another tree, of which nothing is known yet.
        is_next = alone and self._tip == self._branches.trunk_tip
        failed = [each.text for each in work.known.checks if each.has_failed and is_next]
        try:
            if request.state != "completed":
                raise RefusedError(f"it is {request.state}, not completed")
            if not changes:
                why = _NOTHING_TO_MERGE.get(shown.in_git.merge) or shown.in_git.lacks or "it has no change"
                raise RefusedError(shown.trouble or why)
            if shown.in_git.is_guessed:
                raise RefusedError("its change is only a guess; give it an ok, or assign the change")
            if self._by_us:
                check_trunk(self._branches)
            for conflict in filter(None, map(self._foreseen_conflict, changes)):
                if not alone:
                    raise RefusedError(conflict)
                doubts.append(conflict)
        except RefusedError as error:
            return Proposal(request, changes, refusal=str(error))
        self.assume(changes)
        return Proposal(request, changes, [*doubts, *failed], checks=checks, is_failing=bool(failed))

    def _trial(self, change: CodeChange) -> Trial | None:
        whole = change.reverts and scratch_commit(self._branches, f"{change.head}^{{tree}}", change.base)
        return trial_merge(self._branches, self._tip, whole or change.head)

    def _foreseen_conflict(self, change: CodeChange) -> str:
        """Raises `RefusedError` for what could not land at all."""
        branches, tip = self._branches, self._tip
        trial = self._trial(change)
        if trial and trial.conflicts:
            after = "" if tip in branches.trunk.tips else ", once the rows before it are merged"
            return f"it conflicts with {printable(branches.trunk_name)} in {listed(trial.conflicts)}{after}"
        if trial and self._by_us:
            check_files(branches, trial.tree)
        return ""


def _naming(commits: Sequence[str]) -> str:
    return "".join(f"\n\n{REVERTS}{id}." for id in commits)


def reverted_along(branches: Branches, changes: Sequence[CodeChange]) -> list[str]:
    """The files in which reverting what these landed as would take back more than their own edits."""
    own = {file.path: file for each in changes for file in each.files}
    commits = [id for each in changes for id in each.landed_as]
    landed = [file for id in commits for file in branches.files(parent_of(branches, id), id)]
    differing = [each for each in landed if each != own.get(each.path)]
    return sorted({each.path for each in differing if len(commits) == 1 or each.path not in own})


def unaccepted_below(tables: WorkTables, changes: Sequence[CodeChange]) -> list[str]:
    """What would come in with these changes, and has not been accepted as it is."""
    found: dict[str, list[str]] = {}
    for commit, id in (pair for each in changes for pair in each.below):
        work = tables.work(row) if (row := tables.row(REQUESTS, id)) else None
        if work is None:
            why = "no task has it"
        elif not any(commit in each.commits for each in work.changes):
            why = "no longer its change"
        elif work.stage is Stage.REVERTED:
            why = "it was reverted"
        elif work.acceptance is Acceptance.ACCEPTED or work.stage is Stage.MERGED:
            continue
        else:
            why = work.objection
        found.setdefault(dotted([id, why]), []).append(commit[:7])
    return [f"it would also bring in {listed(commits)} ({why})" for why, commits in found.items()]


class Outgoing(NamedTuple):
    commits: Sequence[tuple[GitCommit, str]]
    """The newest first, each with the id of its request, if it has one."""
    doubts: Sequence[str]


def outgoing(surveyor: Surveyor, tables: WorkTables, branches: Branches) -> Outgoing:
    """`tables` are new ones, which this informs. Raises `GitError`."""
    trunk = branches.trunk
    sent = filter(None, [trunk.fetched])
    commits = branches.commits(f"--max-count={MOST_COMMITS}", trunk.local, "--not", *sent)
    surveyor.inform(tables, Wanted(since=min((each.authored for each in commits), default=math.inf)))
    if tables.code.trouble or surveyor.branches(tables.snapshot.root).trunk != trunk:
        raise GitError(tables.code.trouble or "the trunk is moving just now; try again")
    rows = [row for id in sorted(tables.code.in_git) if (row := tables.row(REQUESTS, id))]
    works = {row.id: tables.work(row) for row in rows}
    changes = [(id, each) for id, work in works.items() for each in work.changes]
    owners = {commit: id for id, each in changes for commit in (*each.commits, *each.landed_as)}
    red = (each for each in tables.trunk_checks if each.result == "failed")
    doubts = [f"{tables.code.trunk} is red: {each.text}" for each in red]
    for id in dict.fromkeys(owners[each.id] for each in commits if each.id in owners):
        # The last round that has landed speaks for the earlier ones, which it may have mended.
        rounds = (works.get(row.id) for row in all_rounds(tables, works[id].known.request))
        landed = [work for work in rounds if work and work.merge == "merged"]
        if works[id].merge != "reverted" and (objection := (landed or [works[id]])[-1].objection):
            doubts.append(f"it holds work of {id} that was not accepted: {objection}")
    finder = surveyor.finder(tables, rows)
    agents = set(tables.snapshot.members) - {tables.actor, *tables.steerers}
    lost = [each for each in commits if each.id not in owners and len(each.parents) < 2]
    theirs = (each for each in lost if finder.request_of(each.id) or finder.owners.member_of(each) in agents)
    if strays := [each.id[:7] for each in theirs]:
        doubts.append(f"it holds commits of agents that nobody has accepted: {listed(strays)}")
    return Outgoing([(each, owners.get(each.id, "")) for each in commits], doubts)
