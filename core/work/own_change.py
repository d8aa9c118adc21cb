"""Which change is a request's own. All else that its record mentions is only a link."""

import math
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import starmap
from typing import NamedTuple

from guildboard.core.base.errors import GitError
from guildboard.core.base.text import listed
from guildboard.core.base.times import DAY
from guildboard.core.facets import NAMES_A_BRANCH
from guildboard.core.git.branches import Branches, GitCommit
from guildboard.core.git.changes import CodeChange
from guildboard.core.git.runner import real
from guildboard.core.git.standing import merge_of_pull, parent_of, standing
from guildboard.core.kinds import DAY_AND_NUMBER, REQUESTS
from guildboard.core.prose.code import CodeSaid, Naming, called_branch, request_ids_in
from guildboard.core.rows.row import WATCHED_SECONDS, Row
from guildboard.core.tasks.rounds import all_rounds, earlier_rounds
from guildboard.core.tasks.tables import Tables
from guildboard.core.tasks.waits import awaited_rounds
from guildboard.core.work.evidence import guild_prefixes

_CLAIMS_SECONDS = 30 * DAY
"""How far before a request another one can have made a branch its own."""
_CHECKED_OUT = "it is checked out where the work was started"


class _Head(NamedTuple):
    commit: str
    why: str
    branch: str = ""
    base: str = ""
    pull: int = 0


class _Claim(NamedTuple):
    """The strongest is the least."""

    rank: tuple[int, bool, float]
    executor: str
    request: str


def watched_requests(tables: Tables) -> list[Row]:
    """The work that has been approved, or is completed and recent or waited for. Completed work is first."""

    def find() -> list[Row]:
        since, rows = tables.now.timestamp() - WATCHED_SECONDS, tables.unsorted(REQUESTS)
        awaited = {each.id for row in rows if row.state == "pending" for each in awaited_rounds(tables, row)}
        done = [
            row for row in rows if row.state == "completed" and (row.latest >= since or row.id in awaited)
        ]
        going = [row for row in rows if row.state in ("approved", "executing")]
        return [*sorted(done, key=lambda row: row.latest), *going]

    return tables.once("watched", find)


class ChangeFinder:
    """For one state of the branches and of the records."""

    def __init__(self, branches: Branches, tables: Tables, oldest: float = math.inf) -> None:
        """`oldest` is the last activity of the oldest request that it will be asked about."""
        self.branches = branches
        self._tables = tables
        self._since = min(oldest, tables.now.timestamp() - WATCHED_SECONDS)
        self._heads: dict[str, dict[_Head, str]] = {}
        self.trouble = ""
        self.missing: dict[str, list[str]] = {}
        """For each request that was asked about, the branches that its executors name and that are gone."""

    @cached_property
    def own_files(self) -> tuple[str, ...]:
        return guild_prefixes(self.branches.git, self._tables.snapshot.root)

    def changes(self, request: Row, heads: Collection[str] | None = None) -> list[CodeChange]:
        """One for each executor who has one, or only those with one of these `heads`. Raises `GitError`."""
        found: dict[tuple[str, str], CodeChange] = {}
        for head, name in self._heads_of(request).items():
            if heads is None or head.commit in heads:
                change = self.described(*head, executor=name)
                found.setdefault((change.base, change.head), change)
        return list(found.values())

    def described(
        self, head: str, why: str, branch: str = "", base: str = "", pull: int = 0, *, executor: str = ""
    ) -> CodeChange:
        """Where git cannot say how it stands, that is `unknown`, and `trouble` has the cause."""
        branches, known = self.branches, self.branches.by_name.get(branch)
        change = CodeChange(executor, branch or None, base, head, why)
        try:
            found = standing(branches, head, branch=branch, base=base, pull=pull)
            commit = branches.commit(head)
            files = branches.files(found.base, head)
        except GitError as error:
            self.trouble = str(error)
            return change._replace(note=self.trouble)
        cautions = (
            ["it has parted from its fetched copy, and the local one is shown"]
            if known and branches.tip(known)[1]
            else []
        )
        if records := [file.path for file in files if file.path.startswith(self.own_files)]:
            cautions.append(f"it changes the guild's own files: {listed(records)}")
        return change._replace(
            base=found.base,
            subject=commit.subject,
            files=files,
            merge=found.merge,
            conflicts=tuple(found.conflicts),
            note=found.note,
            cautions=tuple(cautions),
            merged_at=found.merged_at,
            committed_at=0 if found.merge == "empty" else commit.at,
            folder=known.folder if known else "",
        )

    def with_contents(self, request: Row, change: CodeChange) -> CodeChange:
        """With a caution for each other task whose unmerged change is a part of this one."""
        if not change.is_open:
            return change
        branches, task = self.branches, all_rounds(self._tables, request)
        fork = branches.fork(change.head, *branches.trunk.tips)
        commits = {each.id for each in branches.between(fork, change.head)}
        others = (
            [row for row in watched_requests(self._tables) if row not in task] if len(commits) > 1 else []
        )
        inside = {
            other.head: f"it contains the unmerged change of {row.id} ({other.label})"
            for row in others
            for other in self.changes(row, heads=commits - {change.head})
            if other.is_open
        }
        return change._replace(cautions=(*change.cautions, *inside.values()))

    def of_pull(self, number: int, project: str) -> _Head | None:
        branches, why = self.branches, f"pull request #{number}"
        if project and not self._is_ours(project):
            return None
        merged = merge_of_pull(branches, number)
        if merged and len(merged.parents) > 1:
            return _Head(merged.parents[1], why)
        if merged:
            return _Head(merged.id, why, base=parent_of(branches, merged.id))
        return _Head(head, why, pull=number) if (head := branches.pull_head(number)) else None

    def _heads_of(self, request: Row) -> dict[_Head, str]:
        """Each with its executor."""
        if request.id not in self._heads:
            self._heads[request.id] = {}  # so that rounds which follow each other in a circle come to an end
            self.missing[request.id] = []
            said = request.code
            named = {name: self._named(request, said, name) for name in said.executors}
            by_message = [] if any(named.values()) else self._by_message.get(request.id, [])
            for name, head in named.items():
                for each in [head] if head else self._of_commits(request, said, name, by_message):
                    self._heads[request.id].setdefault(each, name)
        return self._heads[request.id]

    def _named(self, request: Row, said: CodeSaid, executor: str) -> _Head | None:
        """The first of the executor's branches or pull requests that exists."""
        words = [each for each in (*said.namings, *self._mail(request)) if each.by == executor]
        pulls = [pull for each in words for pull in each.pulls]
        number = next((number for number, project in pulls if not project or self._is_ours(project)), 0)
        task = {each.id for each in all_rounds(self._tables, request)}
        for name, why in self._branch_candidates(request, said, executor, words):
            claim = self._claims.get(name)
            if claim and claim.request not in task and (claim.executor != executor or why == _CHECKED_OUT):
                continue
            if name in self.branches.by_name:
                head = self.branches.head_of(name)
                self.branches.facts.put(head, "last tip", name)
                return _Head(head, why, name, pull=number)
            if head := self._merged_and_deleted(name):
                return _Head(head, f"{why}; it is merged, and deleted", name)
            self.missing[request.id].append(name)
        return next(filter(None, (self.of_pull(*pull) for pull in pulls)), None)

    def _branch_candidates(
        self, request: Row, said: CodeSaid, executor: str, words: list[Naming]
    ) -> Iterator[tuple[str, str]]:
        for each in words:
            yield from ((name, f"{executor} names it") for name in self._branches_in(each))
        others = [f"{name}/" for name in said.executors if name != executor]
        for name in sorted(self._by_name.get(request.id, []), key=lambda name: executor not in name):
            if not name.startswith(tuple(others)):
                yield name, "its name has the request's id"
        for by, folder in said.folders:
            holding = [
                (len(each.folder), name)
                for name, each in self.branches.by_name.items()
                if each.folder and by == executor and real(folder).is_relative_to(each.folder)
            ]
            if holding and max(holding)[1] != self.branches.trunk_name:
                yield max(holding)[1], _CHECKED_OUT
        for before in earlier_rounds(self._tables, request)[:1]:
            heads = sorted(self._heads_of(before).items(), key=lambda each: each[1] != executor)
            why = f"that of the round before, {before.id}"
            yield from ((head.branch, why) for head, _ in heads if head.branch)

    def _branches_in(self, words: Naming) -> Iterator[str]:
        """Up to one that is called a branch and is gone, since what follows it is about other work."""
        for word in words.branches:
            named = self.branches.named_in(word)
            yield from (name for name in named if name != self.branches.trunk_name)
            if not named and (gone := called_branch(word)):
                yield gone
                return

    def _mail(self, request: Row) -> list[Naming]:
        mail = (each.source for each in self._tables.mentions(request) if each.source.kind == "message")
        return sorted((each for row in mail for each in row.code.namings), key=lambda each: -each.at)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """By a request's id, the branches that have it in their name."""
        found: dict[str, list[str]] = {}
        for name in self.branches.by_name:
            for id in request_ids_in(name):
                found.setdefault(id, []).append(name)
        return found

    @cached_property
    def _by_message(self) -> dict[str, list[GitCommit]]:
        found: dict[str, list[GitCommit]] = {}
        for commit in reversed(self.branches.saying(DAY_AND_NUMBER)):
            for id in dict.fromkeys(request_ids_in(commit.message)):
                found.setdefault(id, []).append(commit)
        return found

    @cached_property
    def _claims(self) -> dict[str, _Claim]:
        """Whose each branch is: the request in its name, else whoever names it foremost, and first."""
        tables, claims = self._tables, []
        for id, names in self._by_name.items():
            if row := tables.row(REQUESTS, id):
                claims += [(name, _Claim((-1, False, 0), row.code.executors[0], id)) for name in names]
        naming, since = tables.with_facet(REQUESTS, NAMES_A_BRANCH), self._since - _CLAIMS_SECONDS
        for row in (each for each in naming if not each.done or each.latest >= since):
            for words in row.code.namings:
                for place, name in enumerate(self._branches_in(words)):
                    rank = min(place, 1), not name.startswith(f"{words.by}/"), words.at
                    claims.append((name, _Claim(rank, words.by, row.id)))
        return dict(sorted(claims, reverse=True))

    def _merged_and_deleted(self, name: str) -> str:
        """The last commit of a branch that is gone, if it is known to be merged."""
        branches, whole = self.branches, re.compile(rf"Merge.*[ '/]{re.escape(name)}(?:[ ']|$)")
        for merge in branches.saying(f"^Merge.*{name.replace('.', '[.]')}"):
            if len(merge.parents) > 1 and whole.match(merge.subject.partition(" into ")[0]):
                return merge.parents[1]
        last: str = branches.facts.get("last tip", name) or ""
        exists = last and branches.resolve([last], remembered=True)
        return last if exists and standing(branches, last).merge == "merged" else ""

    def _of_commits(
        self, request: Row, said: CodeSaid, executor: str, by_message: list[GitCommit]
    ) -> Iterator[_Head]:
        """Commits in a row are one change."""
        branches, why = self.branches, f"{executor} names it"
        written = [each for words in said.namings if words.by == executor for each in words.commits]
        ids = branches.resolve([end for each in written for end in each.split("..")], remembered=True)
        ranges = [each.split("..") for each in written if ".." in each]
        found = {ids[each]: why for each in written if each in ids}
        for commit in by_message:
            if commit.id not in found and not self.is_bookkeeping(commit.id):
                found[commit.id] = f"its message names {request.id}"
        for first, last in (ends for ends in ranges if all(map(ids.get, ends))):
            inside = {each.id for each in branches.between(ids[first], ids[last])}
            found = {id: why for id, why in found.items() if id not in inside and id != ids[first]}
            yield _Head(ids[last], why, base=branches.fork(ids[last], ids[first]))
        merged = {
            commit.parents[1]: found.pop(commit.id)
            for commit in map(branches.commit, list(found))
            if len(commit.parents) > 1 and branches.on_trunk(commit.id)
        }
        yield from starmap(_Head, merged.items())
        bases = {id: parent_of(branches, id) for id in found}
        for head in (id for id in found if id not in bases.values() and id not in merged):
            base = bases[head]
            while base in bases:
                base = bases[base]
            is_a_tip = self.missing[request.id] and not branches.on_trunk(head)  # of the branch that is gone
            yield _Head(head, found[head], base="" if is_a_tip else base)

    def is_bookkeeping(self, commit: str) -> bool:
        files = self.branches.files(parent_of(self.branches, commit), commit)
        return all(each.path.startswith(self.own_files) for each in files)

    def _is_ours(self, project: str) -> bool:
        """Another project's pull request has the same number as one of ours."""
        return not self._projects or project.lower() in self._projects

    @cached_property
    def _projects(self) -> list[str]:
        remotes = self.branches.git.ask("config", "--get-regexp", r"^remote\..*\.url$").text
        return re.findall(r"(?m) (?:(?!file:)\w+://|\w+@)\S*[/:]([^/\s]+?)(?:\.git)?/?$", remotes.lower())
