"""What each task says of its code: when it was open, and the places and commits that its executors name."""

import math
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from guildboard.core.git.runner import real
from guildboard.core.git.window import Window
from guildboard.core.kinds import REQUESTS
from guildboard.core.prose.code import Naming, called_branch, request_ids_in
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import all_rounds
from guildboard.core.tasks.tables import Tables
from guildboard.core.user.marks import Assignment


@dataclass(eq=False)
class Task:
    rounds: list[Row]
    executors: list[str]
    """Those of the last round first."""
    times: list[tuple[float, float, float]]
    """When each round was approved, started and closed. Infinite for what has not happened."""
    words: list[Naming]
    assignment: Assignment | None
    declared: list[str] = field(default_factory=list)
    """The branches that have the id of a round in their name."""
    named: dict[str, str] = field(default_factory=dict)
    """Each place that is its own by its executors' words, with who named it."""
    hashes: dict[str, str] = field(default_factory=dict)
    """Likewise for commits. One that a verdict was given on has no name."""
    mentioned: set[str] = field(default_factory=set)
    """Every place in their words, whoever's it is."""
    missing: list[str] = field(default_factory=list)
    """The branches that they name, and that are not here."""

    def is_open(self, at: int) -> bool:
        """git has whole seconds, so the others are cut down to that."""
        return any(approved - 1 < at <= closed for approved, _, closed in self.times)

    def is_executing(self, at: int) -> bool:
        return any(started - 1 < at <= closed for _, started, closed in self.times)

    def may_have(self, at: int) -> bool:
        """Whether the rules apply to a commit of that time. What the user has assigned is all up to then."""
        return not self.assignment or at > self.assignment.at or self.assignment.place in self.named

    def closes_after(self, at: int) -> float:
        return min(closed for _, _, closed in self.times if closed >= at)

    def is_placed_for(self, member: str | None) -> bool:
        """Whether it has a place other than those of the executors who work on it beside this member."""
        together = self.rounds[-1].code.executors
        others = set(together) - {member} if member in together else ()
        return any(
            not any(self.named.get(place) == by or is_named_for(place, by) for by in others)
            for place in self.places
        )

    @property
    def places(self) -> list[str]:
        return [*self.declared, *self.named]


def task_of(tables: Tables, request: Row, assignments: Mapping[str, Assignment]) -> Task:
    rounds = all_rounds(tables, request)
    rounds = rounds if request in rounds else [request]
    steps, said = [row.milestones for row in rounds], [row.code for row in reversed(rounds)]
    executors = list(dict.fromkeys(name for each in said for name in each.executors))
    mail = (each.source for row in rounds for each in tables.mentions(row) if each.source.kind == "message")
    ids = {row.id for row in rounds}
    # Mail that names other requests too may be about any of them.
    own = (row for row in mail if not any(tables.row(REQUESTS, id) for id in {*row.references} - ids))
    mailed = sorted((each for row in own for each in row.code.namings), key=lambda each: -each.at)
    noted = (one for each in said for one in each.namings)
    words = [each for each in (*noted, *mailed) if each.by in executors]
    words += [Naming(by, 0, (f"\0{folder}",), (), ()) for each in said for by, folder in each.folders]
    times = [
        (each.decided or each.started or math.inf, each.started or math.inf, each.closed or math.inf)
        for each in steps
    ]
    chosen = max((assignments[row.id] for row in rounds if row.id in assignments), default=None)
    return Task(rounds, executors, times, words, chosen)


def follow_pointers(tasks: list[Task], window: Window) -> dict[str, Task]:
    """Fill in what each task points to. Returns the task that each branch's name declares."""
    by_id = {row.id: task for task in tasks for row in task.rounds}
    declared = {}
    for place in dict.fromkeys([*window.tips, *window.once_on.values()]):
        ids = request_ids_in(os.path.basename(place) if os.path.isabs(place) else place)
        if task := next((by_id[id] for id in ids if id in by_id), None):
            declared[place] = task
            task.declared.append(place)
    naming = [(task, each.by, [*_places_in(each, window)], each.at) for task in tasks for each in task.words]
    # A place is his who names it foremost and first, and best with his own name on it.
    ranks = [
        (n > 0, not is_named_for(place, by), at or math.inf, place, by)
        for _, by, places, at in naming
        for n, place in enumerate(places)
    ]
    first_named_by = {place: by for *_, place, by in sorted(ranks, reverse=True)}
    for task, by, places, at in naming:
        task.mentioned.update(places)
        for place in places:
            is_free = declared.get(place, task) is task and first_named_by[place] in task.executors
            is_here = place in window.tips or any(
                name == place and window.landed[id].at >= task.times[0][0] - 1
                for id, name in window.once_on.items()
            )
            is_an_earlier_tasks = at and place in declared and by in declared[place].executors and is_here
            if by in task.named.values() or not (is_free or is_an_earlier_tasks):
                continue
            if is_here:
                task.named[place] = by
            elif place not in task.missing:
                task.missing.append(place)
    _resolve_hashes(tasks, window)
    for task in tasks:
        chosen = task.assignment
        if chosen:  # its place counts once the commits themselves have been rewritten
            is_rewritten = chosen.place in window.tips and not window.commits.keys() & chosen.commits
            task.named = {chosen.place: task.executors[0]} if is_rewritten else {}
        for place in (each for each in task.places if each in window.tips):
            window.include_place(place)
    return declared


def is_named_for(place: str, member: str) -> bool:
    """Whether the name of a branch, or of a worktree's folder, starts with the member's."""
    name = os.path.basename(place) if os.path.isabs(place) else place
    return name.lower().startswith(member) and not name[len(member) : len(member) + 1].isalpha()


def _places_in(words: Naming, window: Window) -> Iterator[str]:
    """Up to one that is called a branch and is gone, since what follows it is about other work."""
    branches = window.branches
    for word in words.branches:
        named = [] if word.startswith("\0") else branches.named_in(word)
        yield from (name for name in named if name != branches.trunk_name)
        if not named and (gone := called_branch(word)):
            yield branches.spellings.get(gone, gone.removeprefix("origin/"))
            return
        if not named and "/" in word:
            yield from _worktree_in(word, window)


def _worktree_in(word: str, window: Window) -> Iterator[str]:
    """The place of the deepest worktree that a path leads into, unless that holds the trunk."""
    branches = window.branches
    folders = {folder: place for folder, (place, _) in branches.worktrees.items()}
    path = real(branches.git.top / os.path.expanduser(re.sub(r"""^[\0`'"(\[ ]+|[`'").,;:\]]+$""", "", word)))
    inside = next((str(each) for each in (path, *path.parents) if str(each) in folders), None)
    is_the_users = inside == str(branches.git.top) and word[0] != "\0"
    if inside and folders[inside] != branches.trunk_name and not is_the_users:
        yield folders[inside]


def _resolve_hashes(tasks: list[Task], window: Window) -> None:
    branches = window.branches
    written = [(task, words.by, each) for task in tasks for words in task.words for each in words.commits]
    verdicts = [(task, verdict) for task in tasks for row in task.rounds for verdict in row.code.verdicts]
    written += [(task, "", id) for task, verdict in verdicts if verdict.is_stamped for id in verdict.commits]
    ranges = [(task, by, text.split("..")) for task, by, text in written]
    ids = branches.resolve(sorted({end for _, _, ends in ranges for end in ends}), remembered=True)
    for task, by, ends in (each for each in ranges if all(map(ids.get, each[2]))):
        first, *rest = (ids[end] for end in ends)
        found = [each.id for each in branches.between(first, rest[0])] if rest else [first]
        task.hashes = dict.fromkeys(found, by) | task.hashes
