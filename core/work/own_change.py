"""A request's changes, made of the commits that are its task's. All else that it mentions is only a link."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from guildboard.core.base.errors import GitError
from guildboard.core.base.text import listed, printable
from guildboard.core.base.times import DAY
from guildboard.core.git.branches import Branches, GitCommit
from guildboard.core.git.changes import CodeChange
from guildboard.core.git.reverts import Reverts
from guildboard.core.git.standing import SQUASHED_FROM, in_runs, merge_of_pull, parent_of, standing
from guildboard.core.git.window import Window
from guildboard.core.kinds import DAY_AND_NUMBER, REQUESTS
from guildboard.core.rows.row import WATCHED_SECONDS, Row
from guildboard.core.tasks.rounds import awaited
from guildboard.core.tasks.tables import Tables
from guildboard.core.user.marks import Assignment
from guildboard.core.work.beside_commits import Edits, edits_alone, with_edits, with_reverts
from guildboard.core.work.evidence import guild_prefixes
from guildboard.core.work.owners import Claim, Owners
from guildboard.core.work.pointers import Task, task_of

_CLAIMS_SECONDS = 30 * DAY
"""How far before a request another one can have made a branch its own."""
_GONE = "a verdict names it; its branch is gone"


class Head(NamedTuple):
    commit: str
    why: str
    branch: str = ""
    base: str = ""
    pull: int = 0


def watched_requests(tables: Tables) -> list[Row]:
    """The work that has been approved, or is completed and recent or waited for. Completed work is first."""

    def find() -> list[Row]:
        since, rows = tables.now.timestamp() - WATCHED_SECONDS, tables.unsorted(REQUESTS)
        completed = (row for row in rows if row.state == "completed")
        done = [row for row in completed if row.latest >= since or row.id in awaited(tables)]
        going = [row for row in rows if row.state in ("approved", "executing")]
        return [*sorted(done, key=lambda row: row.latest), *going]

    return tables.once("watched", find)


@dataclass(eq=False)
class ChangeFinder:
    """For one state of the branches and of the records."""

    branches: Branches
    _tables: Tables
    since: float
    """When the oldest task began that it will be asked about."""
    _assignments: Mapping[str, Assignment]
    trouble: str = ""

    @cached_property
    def own_files(self) -> tuple[str, ...]:
        return guild_prefixes(self.branches.git, self._tables.snapshot.root)

    @cached_property
    def window(self) -> Window:
        return Window(self.branches, self.since)

    @cached_property
    def owners(self) -> Owners:
        tasks = list(dict.fromkeys(self._tasks.values()))
        return Owners(self.window, tasks, self._tables.snapshot.members, self.is_bookkeeping)

    @cached_property
    def _reverts(self) -> Reverts:
        return Reverts(self.window)

    @cached_property
    def _tasks(self) -> dict[str, Task]:
        """By the id of each of their rounds."""
        found: dict[str, Task] = {}
        for row in self._tables.unsorted(REQUESTS):
            is_near = not row.done or row.latest >= self.since - _CLAIMS_SECONDS
            if is_near and row.id not in found:
                task = task_of(self._tables, row, self._assignments)
                found |= {each.id: task for each in task.rounds}
        return found

    @cached_property
    def _commits(self) -> dict[Task, list[GitCommit]]:
        found = defaultdict(list)
        for id, claim in sorted(self.owners.claims.items(), key=lambda each: self._order[each[0]]):
            found[claim.task].append(self.window.commits[id])
        return found

    @cached_property
    def _order(self) -> dict[str, int]:
        return {id: number for number, id in enumerate(self.window.commits)}

    def changes(self, request: Row, edits: Edits) -> list[CodeChange]:
        """Raises `GitError`."""
        if (task := self._tasks.get(request.id)) is None:
            return []
        commits = self._of_the_round(task, request)
        found = [self._with_landed(self._change(task, line), commits) for line in self._lines(task, commits)]
        if not task.assignment and all(each.id in self.window.mainline for each in self._commits[task]):
            former = [self._whole(task, head) for head in self._former_heads(task)]
            if not found or any(self._is_picked_in_part(task, each) for each in former):
                found = former
        if found or (task.assignment and not task.assignment.place):
            found = [self._with_left_out(task, each, found) for each in found]
            found += [self._whole(task, head) for head in self._deleted_beside(request, found)]
            found = [with_reverts(self._reverts, self._commits[task], each) for each in found]
            return [with_edits(each, edits) for each in found]
        if edited := next(edits_alone(self.branches, task, request, edits), None):
            return [edited]
        name, window = request.code.executors[0], self.window
        for place in task.places:
            if place in self.branches.by_name and not window.held_by[place]:
                return [self.described(window.tips[place], f"{name} names it", place)._replace(executor=name)]
        return []

    def missing(self, request: Row) -> list[str]:
        """The branches that its executors name, and that are not here."""
        task = self._tasks.get(request.id)
        return task.missing if task and self.owners and not task.assignment else []

    def request_of(self, commit: str) -> str:
        """The id of the last round of the task that has this commit, if any has."""
        claim = self.owners.claims.get(commit)
        return claim.task.rounds[-1].id if claim else ""

    def described(self, head: str, why: str, branch: str = "", base: str = "", pull: int = 0) -> CodeChange:
        """Where git cannot say how it stands, that is `unknown`, and `trouble` has the cause."""
        branches, known = self.branches, self.branches.by_name.get(branch)
        change = CodeChange("", branch or None, base, head, why)
        try:
            found = standing(branches, head, branch=branch, base=base, pull=pull)
            commit = branches.commit(head)
            files = branches.files(found.base, head)
        except GitError as error:
            self.trouble = str(error)
            return change._replace(note=self.trouble)
        parted = "it has parted from its fetched copy, and the local one is shown"
        cautions = [parted] if known and branches.tip(known)[1] else []
        if records := [file.path for file in files if file.path.startswith(self.own_files)]:
            cautions.append(f"it changes the guild's own files: {listed(records)}")
        detached = next((each for each, tip in branches.detached.items() if tip == head), "")
        return change._replace(
            base=found.base,
            subject=commit.subject,
            files=files,
            merge=found.merge,
            conflicts=tuple(found.conflicts),
            note=found.note,
            cautions=tuple(cautions),
            is_from_a_clone=bool(known and known.fetched and not known.folder),
            onto=branches.trunk_tip,
            tree=found.tree or "".join(branches.commit(id).tree for id in found.landed_as[-1:]),
            landed_as=tuple(found.landed_as),
            merged_at=max((branches.commit(id).at for id in found.landed_as), default=0),
            authored_at=commit.authored,
            committed_at=0 if found.merge == "empty" else commit.at,
            folder=known.folder if known and known.local == head else detached,
        )

    def of_pull(self, number: int, project: str) -> Head | None:
        branches, why = self.branches, f"pull request #{number}"
        if project and self._projects and project.lower() not in self._projects:
            return None  # another project's pull request has the same number as one of ours
        merged = merge_of_pull(branches, number)
        if merged and len(merged.parents) > 1:
            return Head(merged.parents[1], why)
        if merged:
            return Head(merged.id, why, base=parent_of(branches, merged.id))
        return Head(head, why, pull=number) if (head := branches.pull_head(number)) else None

    def is_bookkeeping(self, commit: str) -> bool:
        files = self.branches.files(parent_of(self.branches, commit), commit)
        return all(each.path.startswith(self.own_files) for each in files)

    def _of_the_round(self, task: Task, request: Row) -> list[GitCommit]:
        """A round keeps what landed before the next one began. All else goes on with the task."""
        commits, starts = self._commits[task], [approved for approved, _, _ in task.times]
        kept = [
            [each for each in commits if start - 1 <= self.window.landed_at(each) < end - 1]
            for start, end in pairwise(starts)
            if end < math.inf
        ]
        rest = [each for each in commits if not any(each in own for own in kept)]
        number = [row.id for row in task.rounds].index(request.id)
        return next(filter(None, kept[number:]), rest)

    def _lines(self, task: Task, commits: list[GitCommit]) -> list[list[GitCommit]]:
        """The commits that make up each change, with its head last. Older copies are left out."""
        lines, left = [], {each.id: each for each in commits}
        while left:
            *_, head = left.values()
            below, waiting, oldest = set(), [head.id], self._order[commits[0].id]
            while waiting:
                if (id := waiting.pop()) not in below and self._order.get(id, -1) >= oldest:
                    below.add(id)
                    waiting += self.window.commits[id].parents
            is_merged, held = self.window.is_on_trunk, (each for each in commits if each.id in below)
            lines.append([each for each in held if is_merged(each.id) == is_merged(head.id)])
            left = {id: each for id, each in left.items() if id not in below}

        def rank(line: list[GitCommit]) -> tuple[bool, bool, bool, int]:
            is_declared = any(self.owners.claims[each.id].certainty == "declared" for each in line)
            is_named = not set(task.named).isdisjoint(self.window.places_of(line[-1]))
            return is_declared, is_named, line[-1].id in task.hashes, line[-1].at

        def is_dropped(head: GitCommit) -> bool:
            """Whether its branch has been moved away from it, to other work of the task."""
            held = self.window.held_by.get("".join(self.window.places_of(head)[:1]), ())
            is_open = not self.window.is_on_trunk(head.id)
            return is_open and head.id not in held and any(each[-1].id in held for each in lines)

        best: list[list[GitCommit]] = []
        for line in sorted((each for each in lines if not is_dropped(each[-1])), key=rank, reverse=True):
            executor = self.owners.claims[line[-1].id].executor
            own = [each for each in best if self.owners.claims[each[-1].id].executor == executor]
            is_a_copy = any(line[-1].likeness == commit.likeness for each in own for commit in each)
            has_work = any(len(each.parents) < 2 for each in line) or any(rank(line)[:2])
            rivals = [each for each in own if self._may_hide(task, each[-1], any(rank(line)[1:3]))]
            if has_work and not (is_a_copy or any(rank(each)[0] > rank(line)[0] for each in rivals)):
                best.append(line)
        return sorted(best, key=lambda line: self._order[line[-1].id])

    def _may_hide(self, task: Task, head: GitCommit, is_named: bool) -> bool:
        """Whether declared work takes the place of other work. An id in a message may be a mere mention."""
        member = self.owners.member_of(head)
        if self.window.places_of(head):
            return member in (None, *task.executors)
        return member in task.executors and not is_named

    def _change(self, task: Task, line: list[GitCommit]) -> CodeChange:
        window, branches, head = self.window, self.branches, line[-1]
        own, chain = {each.id: each for each in line}, [head]
        while chain[-1].parents and chain[-1].parents[0] in own:
            chain.append(own[chain[-1].parents[0]])
        base, has_merges = parent_of(branches, chain[-1].id), any(len(each.parents) > 1 for each in chain)
        is_in_a_row = line[0] in chain
        is_whole = is_in_a_row and base not in branches.unmerged
        is_whole &= has_merges or not window.is_on_trunk(head.id)
        names = (each for each in window.places_of(head) if not os.path.isabs(each))
        once_on = window.once_on.get(head.id)
        places = [each for each in names if each == once_on or head.id in window.held_by.get(each, ())]
        branch = next((each for each in task.places if each in places), "".join(places[:1]))
        number = next((number for words in task.words for number, _ in words.pulls), 0)
        claim = self._claim_on(task, line)
        start = "" if is_whole else parent_of(branches, line[0].id)
        change = self.described(head.id, claim.why, branch, start, number)
        if not is_whole and (has_merges or not is_in_a_row) and change.merge != "unknown":
            change = in_runs(branches, change, line)
        landing = window.landed.get(head.id)
        commits = tuple(id for id, each in own.items() if len(each.parents) < 2)
        change = change._replace(executor=claim.executor, commits=commits, certainty=claim.certainty)
        if landing:
            is_all_of_it = len(landing.parents) > 1 and {*window.brought_by[landing.id]} <= {*commits}
            landed_as = (landing.id,) if is_all_of_it else commits
            change = change._replace(merged_at=landing.at, tree=landing.tree, landed_as=landed_as)
        return self._with_others(change)

    def _claim_on(self, task: Task, line: list[GitCommit]) -> Claim:
        """One guessed commit makes the whole change a guess, until an ok has confirmed it."""
        claims = [self.owners.claims[each.id] for each in line]
        oks = (each for row in task.rounds for each in row.code.verdicts if each.verdict == "ok")
        if not any(each.is_stamped and line[-1].id.startswith(each.commits) for each in oks):
            claims = [each for each in claims if each.certainty == "guessed"] or claims
        elif all(each.certainty != "declared" for each in claims):
            return claims[0]._replace(certainty="observed")
        return max(claims, key=lambda each: each.certainty == "declared")

    def _with_landed(self, change: CodeChange, commits: list[GitCommit]) -> CodeChange:
        """An open change is only what the trunk lacks, so name the round's commits that it has."""
        landed = [each.id[:7] for each in commits if each.id in self.window.landed and len(each.parents) < 2]
        note = f"already on {printable(self.branches.trunk_name)}: {listed(landed)}"
        return change.with_note(note) if landed and change.is_open else change

    def _with_left_out(self, task: Task, change: CodeChange, changes: list[CodeChange]) -> CodeChange:
        """Warn of a named branch whose unmerged commits give way to declared ones."""
        shown = {self.branches.commit(id).likeness for each in changes for id in each.commits}
        for place, by in task.named.items() if change.certainty == "declared" else ():
            tip = self.branches.unmerged.get(self.window.tips.get(place, ""))
            if tip in self._commits[task] and len(tip.parents) < 2 and tip.likeness not in shown:
                change = change.with_caution(f"it leaves out {printable(place)}, which {by} names")
        return change

    def _with_others(self, change: CodeChange) -> CodeChange:
        """With the commits that would come in beside its own."""
        if not change.is_open:
            return change
        branches, head = self.branches, change.head
        found = branches.unmerged_below(head)[0][::-1]
        found = found or branches.between(branches.fork(head, *branches.trunk.tips), head)
        others = (each.id for each in found if len(each.parents) < 2 and each.id not in change.commits)
        below = tuple((id, self.request_of(id)) for id in others)
        names = [id or "commits of no task" for id in dict.fromkeys(id for _, id in below)]
        return change._replace(below=below).with_note(listed(names) and f"below it: {listed(names)}")

    def _former_heads(self, task: Task) -> list[Head]:
        """For a task with no commit on any branch: the head of its pull request, merge or verdict."""
        pulls = (self.of_pull(*pull) for words in task.words for pull in words.pulls)
        if head := next(filter(None, pulls), None):
            return [head]
        ids, branches = "|".join(row.id for row in task.rounds), self.branches
        for merge in (each for each in branches.saying(DAY_AND_NUMBER) if each.parents[1:]):
            if found := re.match(rf"Merge (?:branch (\S+)|commit \w+) for (?:{ids}):", merge.subject):
                return [Head(merge.parents[1], "it was merged for this request", found[1] or "")]
        verdicts = [each for row in task.rounds for each in row.code.verdicts if each.is_stamped]
        judged = verdicts[-1].commits if verdicts else ()
        why, name = _GONE, "".join(task.missing[:1])
        heads = [Head(id, why, name) for id in branches.resolve(judged, remembered=True).values()]
        for squash in branches.saying(f"^{SQUASHED_FROM}") if judged and not heads else ():
            if any(SQUASHED_FROM + id in squash.message for id in judged):
                heads.append(Head(squash.id, why, name, parent_of(branches, squash.id)))
        return [each for each in heads if each.commit not in self.owners.claims]

    def _deleted_beside(self, request: Row, changes: list[CodeChange]) -> list[Head]:
        """The heads that its verdict names beside these unmoved changes, and that are on no branch now."""
        verdict = request.code.verdict
        if not (verdict and verdict.is_stamped and 0 < len(changes) < len(verdict.commits)):
            return []
        heads = self.branches.resolve(verdict.commits, remembered=True).values()
        gone = [id for id in heads if id not in self.window.commits and not self.window.is_on_trunk(id)]
        return [Head(id, _GONE) for id in gone] if all(each.head in heads for each in changes) else []

    def _is_picked_in_part(self, task: Task, change: CodeChange) -> bool:
        """Whether the task's commits on the trunk are copies of only some of this change's."""
        originals = {self.branches.commit(id).likeness for id in change.commits}
        return change.merge == "unmerged" and {each.likeness for each in self._commits[task]} < originals

    def _whole(self, task: Task, head: Head) -> CodeChange:
        """The change from the trunk to a head, less the commits of other tasks that lie below its own."""
        change = self.described(*head)
        found = self.branches.between(change.base, change.head) if change.base else []
        if others := [n for n, each in enumerate(found[:-1], 1) if each.id in self.owners.claims]:
            change, found = self.described(*head._replace(base=found[others[-1] - 1].id)), found[others[-1] :]
        commits = tuple(each.id for each in found if len(each.parents) < 2)
        change = change._replace(executor=task.executors[0], commits=commits, certainty="observed")
        return self._with_others(change)

    @cached_property
    def _projects(self) -> list[str]:
        remotes = self.branches.git.ask("config", "--get-regexp", r"^remote\..*\.url$").text
        return re.findall(r"(?m) (?:(?!file:)\w+://|\w+@)\S*[/:]([^/\s]+?)(?:\.git)?/?$", remotes.lower())
