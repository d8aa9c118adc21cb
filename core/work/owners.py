"""Whose each commit is. git knows who made it, where and when; the guild, who was working on what."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from guildboard.core.git.branches import GitCommit
from guildboard.core.git.changes import Certainty
from guildboard.core.git.reverts import REVERTS
from guildboard.core.git.standing import SQUASHED_FROM
from guildboard.core.git.window import Window
from guildboard.core.kinds import DAY_AND_NUMBER
from guildboard.core.prose.code import request_ids_in
from guildboard.core.work.pointers import Task, follow_pointers, is_named_for

_A_SQUASH = re.compile(
    rf"\A(?:Squashed commit of|Revert \d{{4}}-|.*\([#!]\d+\)$)|^{SQUASHED_FROM}", re.MULTILINE
)


class Claim(NamedTuple):
    task: Task
    certainty: Certainty
    why: str
    executor: str
    rivals: Sequence[Task] = ()
    """The executor's other tasks that it could as well belong to."""


class _Made(NamedTuple):
    """A commit, with who made it and where."""

    commit: GitCommit
    member: str | None
    places: list[str]

    @property
    def home(self) -> str:
        return self.places[0] if self.places else ""


def _sure_unless(doubt: object) -> Certainty:
    return "guessed" if doubt else "observed"


class Owners:
    """Gives each commit to at most one task."""

    def __init__(self, window: Window, tasks: list[Task], names: list[str], is_record: Callable[[str], bool]):
        """`names` are the members'. `is_record` tells a commit that changes only the guild's own files."""
        self._window = window
        self._tasks = sorted(tasks, key=lambda task: task.times[0])
        self._members = sorted(names, key=len, reverse=True)
        self._is_record = is_record
        self._by_id = {row.id: task for task in tasks for row in task.rounds}
        self._declared = follow_pointers(tasks, window)
        self._user = window.branches.config.get("user.name", "").lower()
        chosen = sorted((task for task in tasks if task.assignment), key=lambda task: task.assignment or ())
        self._assigned = {id: task for task in chosen if task.assignment for id in task.assignment.commits}
        self._of: dict[str, list[Task]] = defaultdict(list)
        """The tasks of each executor, and those that name each place, the first to be approved first."""
        for task in self._tasks:
            for key in (*(f"@{name}" for name in task.executors), *task.named):
                self._of[key].append(task)
        self._include_what_is_pointed_to()
        work = (each for each in window.commits.values() if self._may_be_work(each))
        self._made = {each.id: _Made(each, self.member_of(each), window.places_of(each)) for each in work}
        self._times: dict[str | None, list[int]] = defaultdict(list)
        for made in self._made.values():
            self._times[made.member].append(made.commit.authored)
        self.claims: dict[str, Claim] = {}
        for id, made in self._made.items():
            if (claim := next(self._claims_on(made), None)) and not self._is_bookkeeping(made):
                self.claims[id] = claim
        self._weigh_overlaps()
        self._follow_hashes()
        self._guess()

    @property
    def unclaimed(self) -> list[GitCommit]:
        left = (each.commit for id, each in self._made.items() if id not in self.claims)
        return [each for each in left if len(each.parents) < 2]

    def member_of(self, commit: GitCommit) -> str | None:
        """By its author. Agents often share the user's identity, and then by its place."""
        places = self._window.places_of(commit)
        is_shared = commit.author.lower() == self._user or self._is_borrowed(commit, "".join(places[:1]))
        names = () if is_shared else (commit.author, commit.address)
        for name in (*names, *places):
            naming = {task.named[name] for task in self._of.get(name, ())}
            if member := next((each for each in self._members if is_named_for(name, each)), None):
                return member
            if len(naming) == 1:
                return naming.pop()
        return None

    def _is_borrowed(self, commit: GitCommit, place: str) -> bool:
        """Whether a member names a place of their own, and all of it is under another's identity."""
        naming = {task.named[place] for task in self._of.get(place, ())}
        if not any(is_named_for(place, by) and not is_named_for(commit.author, by) for by in naming):
            return False
        held = self._window.held_by.get(place, ())
        return commit.id in held and all(self._window.commits[id].author == commit.author for id in held)

    def _include_what_is_pointed_to(self) -> None:
        window, branches = self._window, self._window.branches
        said = (each for each in reversed(branches.saying(DAY_AND_NUMBER)) if len(each.parents) < 2)
        window.include(each for each in said if self._by_id.keys() & request_ids_in(each.message))
        window.include(map(branches.commit, branches.resolve(list(self._assigned), remembered=True)))
        # What an executor names may be on no branch. If a copy of it is, it has been rewritten since.
        named = {id for task in self._tasks if not task.places for id, by in task.hashes.items() if by}
        copies = {each.likeness for each in branches.unmerged.values()}
        found = sorted(map(branches.commit, named - window.commits.keys()), key=attrgetter("at", "id"))
        window.include(each for each in found if each.likeness not in copies or branches.on_trunk(each.id))

    def _may_be_work(self, commit: GitCommit) -> bool:
        """False for a merge into the trunk, our revert, and a squash, which has the date of its landing."""
        is_a_landing = len(commit.parents) > 1 or _A_SQUASH.search(commit.message)
        return commit.id in self._assigned or not (commit.id in self._window.mainline and is_a_landing)

    def _is_bookkeeping(self, made: _Made) -> bool:
        return not made.places and self._is_record(made.commit.id)

    def _claim(self, made: _Made, task: Task, why: str, certainty: Certainty = "observed") -> Claim:
        executor = made.member if made.member in task.executors else task.named.get(made.home)
        if certainty != "declared" and any(self._declared.get(each) is task for each in made.places):
            certainty, why = "declared", "its branch has the request's id"
        return Claim(task, certainty, why, executor or task.executors[0])

    def _claims_on(self, made: _Made) -> Iterator[Claim]:
        """The strongest first."""
        commit, member, places = made
        at, window = commit.authored, self._window
        if task := self._assigned.get(commit.id):
            yield self._claim(made, task, "you assigned it", "declared")
        own = [each for each in self._of.get(f"@{member}", ()) if each.may_have(at)]
        likeliest = self._likeliest(made, [each for each in own if each.is_open(at)])
        begun = [each for each in likeliest if each.is_executing(at) or commit.id in each.hashes]
        task = self._declared.get(made.home)
        if task and task.may_have(at) and (task.is_open(at) or not self._has_moved_on(made, begun)):
            yield self._claim(made, task, "")
        said = {self._by_id[id] for id in request_ids_in(commit.message) if id in self._by_id}
        is_gits_own = re.match("Merge |Revert |Reapply ", commit.message)
        for task in said if len(said) == 1 and not is_gits_own else ():
            is_elsewhere = task.missing and not task.is_executing(at)
            is_for_another = any(made.home in each.named or commit.id in each.hashes for each in likeliest)
            is_a_mention = member not in task.executors and (is_elsewhere or is_for_another)
            if task.may_have(at) and (task.is_open(at) or not likeliest) and not is_a_mention:
                yield self._claim(made, task, "its message has the request's id", "declared")
        for task in () if any(commit.id in each.hashes for each in begun) else self._of.get(made.home, ()):
            if task.may_have(at) and task.hashes.get(commit.id) and task not in likeliest:
                yield self._claim(made, task, f"{task.hashes[commit.id]} names it and its branch")
        below = self.claims.get(commit.parents[0]) if commit.parents else None
        is_on_top = below and made.home == self._made[commit.parents[0]].home
        is_on_top = is_on_top and not (commit.id in window.mainline and REVERTS in commit.message)
        if below and is_on_top and not begun and (member == below.executor or (places and not member)):
            yield self._claim(made, below.task, below.why, _sure_unless(below.certainty == "guessed"))
        for task in self._naming_it_later(made, likeliest):
            yield self._claim(made, task, f"{task.named[made.home]} names it", _sure_unless(begun))
        if likeliest:
            claim = self._claim(made, likeliest[0], f"{member} made it while working on this")
            yield claim._replace(rivals=likeliest[1:]) if claim.certainty == "observed" else claim
        for place in places:
            for task in (*filter(None, [self._declared.get(place)]), *self._of.get(place, ())):
                # An old merge of a branch of the same name is other work.
                is_held = commit.id in window.held_by.get(place, ())
                if task.may_have(at) and (is_held or window.landed_at(commit) > task.times[0][0] - 1):
                    yield self._claim(made, task, f"{task.named.get(place)} names it")
        numbers = {number for place in places for number in re.findall(r"(?<![\d-])\d{4}$", place)}
        for task in own:
            if at > task.times[0][0] - 1 and any(row.id[-4:] in numbers for row in task.rounds):
                yield self._claim(made, task, "its branch has the request's number")
            if task.is_open(at) and made.home in task.mentioned:
                yield self._claim(made, task, f"{member} names it")

    def _likeliest(self, made: _Made, tasks: list[Task]) -> list[Task]:
        """Of the executor's open tasks: those that name its place, else those executing. The best first."""
        at, id = made.commit.authored, made.commit.id
        holding = [each for each in tasks if {*made.places} & {*each.places}]
        unplaced = [each for each in tasks if not (each.missing or each.is_placed_for(made.member))]
        here = [each for each in tasks if each in holding or each in unplaced]
        executing = [each for each in here if each.is_executing(at)]
        # Words about a branch that lives long, or about earlier work, tell nothing before the start.
        if executing:
            here = [each for each in here if each in executing or not self._has_worked(each, made)]
        naming = [each for each in here if each.hashes.get(id)]
        silent = [each for each in executing if not any(each.hashes.values())] if naming else []
        placed = [each for each in here if made.home in each.places]
        placed = placed or [each for each in here if each in holding]
        found = naming or [each for each in placed if each in executing] or placed or executing or here
        return [*sorted(found, key=lambda each: each.closes_after(at)), *silent]

    def _naming_it_later(self, made: _Made, likeliest: list[Task]) -> Iterator[Task]:
        """The tasks that record this work afterwards, as a fast-track does, while a silent one is open."""
        if not likeliest or any(made.home in each.places for each in likeliest):
            return
        at, window = made.commit.authored, self._window
        times = [window.commits[id].authored for id in window.held_by.get(made.home, ())]
        for task in self._of.get(made.home, ()):
            is_meanwhile = at < task.times[0][0] < likeliest[0].closes_after(at)
            if is_meanwhile and task.may_have(at) and not any(map(task.is_open, times)):
                yield task

    def _has_worked(self, task: Task, made: _Made) -> bool:
        """Whether the member has committed while the task was executing."""
        return any(map(task.is_executing, self._times[made.member]))

    def _has_moved_on(self, made: _Made, begun: list[Task]) -> bool:
        """Whether the executor has started one of these tasks on the branch of an earlier one."""
        window, commit = self._window, made.commit
        merged = (window.landed[id].at for id, name in window.once_on.items() if name == made.home)
        if any(made.home in each.named or commit.id in each.hashes for each in begun):
            return True
        return bool(begun) and any(at <= commit.authored for at in merged)

    def _homes(self, *, sure: bool = False) -> dict[Task, set[str]]:
        """The places in which each task has commits."""
        found = defaultdict(set)
        for id, claim in self.claims.items():
            if not (sure and claim.rivals):
                found[claim.task].add(self._made[id].home)
        return found

    def _weigh_overlaps(self) -> None:
        """Where the executor had several tasks open, go by the places, or else say that it is a guess."""
        homes, sure = self._homes(), self._homes(sure=True)
        for id, claim in [each for each in self.claims.items() if each[1].rivals]:
            home, task = self._made[id].home, claim.task
            there = [each for each in claim.rivals if home in homes[each]]
            lives_long = not home or any(home in sure[each] for each in sure.keys() - {task, *claim.rivals})
            is_stray = len(homes[task]) > 1 and home not in sure[task]
            if is_stray and len(there) == 1 and home in sure[there[0]] and not lives_long:
                self.claims[id] = claim._replace(task=there[0])
            elif is_stray or (there and not lives_long) or not all(sure[each] for each in claim.rivals):
                why = f"{claim.executor} had another request open too"
                self.claims[id] = claim._replace(certainty="guessed", why=why)

    def _follow_hashes(self) -> None:
        """Give a task the commits that it names, unless they were there before, or it has others."""
        homes = self._homes()
        for task in (each for each in self._tasks if not (each.places or each.assignment)):
            _, started, closed = task.times[0]
            named = (id for id, by in task.hashes.items() if by and id in self._made)
            for id in (id for id in named if id not in self.claims):
                made = self._made[id]
                landed = self._window.landed_at(made.commit)
                # A fast-track records work that is done already.
                is_a_link = (landed + 1 <= started < closed) or (task.missing and landed < math.inf)
                if is_a_link or homes[task] - {made.home} or made.member not in (None, *task.executors):
                    continue
                others = (each for each in self._tasks if each is not task and homes[each] <= {made.home})
                is_unsure = any(each.is_executing(made.commit.authored) for each in others)
                why = f"{task.hashes[id]} names it"
                claim = self.claims[id] = self._claim(made, task, why, _sure_unless(is_unsure))
                while made.places and (below := self._made.get(next(iter(made.commit.parents), ""))):
                    is_free = below.commit.id not in self.claims and below.home == made.home
                    if not (is_free and task.is_open(below.commit.authored)):
                        break
                    self.claims[below.commit.id], made = claim, below

    def _guess(self) -> None:
        homes, why = self._homes(), "it was made while only this request was executing"
        empty = [task for task in self._tasks if not (homes[task] or task.assignment or task.missing)]
        for made in (self._made[each.id] for each in self.unclaimed):
            found = [task for task in empty if task.is_executing(made.commit.authored)]
            if len(found) == 1 and made.member is None and not self._is_bookkeeping(made):
                self.claims[made.commit.id] = self._claim(made, found[0], why, "guessed")
