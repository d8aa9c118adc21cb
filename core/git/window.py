"""The commits that followed work may have made, and the places in which each is, or was made.

A place is the name of a branch, or the folder of a worktree.
"""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from guildboard.core.git.branches import MOST_COMMITS, Branches, GitCommit
from guildboard.core.git.standing import is_a_pull, standing

_MERGED_BRANCH = re.compile(r"Merge (?:(?:remote-tracking )?branch '?|pull request #\d+ from )([^\s']+)")
_MOST_REFLOG_ENTRIES = 5000


class Window:
    def __init__(self, branches: Branches, since: float) -> None:
        """It holds all that the trunk lacks, and what the trunk has gained `since`. Raises `GitError`."""
        self.branches = branches
        tips = branches.trunk.tips
        last_before = "rev-list", "--first-parent", "-1", f"--min-age={int(since) - 1}"
        floor = branches.git.ask(*last_before, tips[-1]).text.split() if tips else []
        most = f"--max-count={MOST_COMMITS}"
        recent = branches.commits("--topo-order", most, *tips, "--not", *floor) if tips else []
        self.commits = {each.id: each for each in reversed([*branches.unmerged.values(), *recent])}
        """Parents come before their children."""
        self.mainline: set[str] = set()
        """The trunk's own commits and merges."""
        self.landed: dict[str, GitCommit] = {}
        """For each commit on the trunk, the commit of the mainline that brought it there."""
        self.brought_by: dict[str, list[str]] = defaultdict(list)
        """The reverse of that, without merges."""
        self.held_by: dict[str, list[str]] = {}
        """For each place, the commits that it adds to the trunk, or has added."""
        self.once_on: dict[str, str] = {}
        """For a merged commit, the branch that its merge names."""
        self._follow_the_trunk(recent)
        self.tips = {name: branches.head_of(name) for name in branches.by_name} | branches.detached
        self.tips.pop(branches.trunk_name, None)
        for place, tip in self.tips.items():
            self.held_by[place] = self._side_of(tip)

    def include(self, commits: Iterable[GitCommit]) -> None:
        """Add commits that something points to, though they are older than the window or on no branch."""
        self.commits = {each.id: each for each in commits if each.id not in self.commits} | self.commits

    def include_place(self, place: str) -> None:
        """Find the commits of a branch that was merged by a fast-forward, or before the window."""
        if not self.held_by[place]:
            tip = self.tips[place]
            base = standing(self.branches, tip, branch=place if place in self.branches.by_name else "").base
            self.include(found := self.branches.between(base, tip) if base else [])
            self.held_by[place] = [each.id for each in found]

    def places_of(self, commit: GitCommit) -> list[str]:
        """Where it was made, then the places that hold it, the smallest first."""
        born = self._births.get(commit.id) or self._births.get(commit.likeness) or []
        found = (*born, *self._holders.get(commit.id, ()), self.once_on.get(commit.id))
        return [each for each in dict.fromkeys(found) if each and each != self.branches.trunk_name]

    def is_on_trunk(self, id: str) -> bool:
        return id in self.landed or (id not in self.branches.unmerged and self.branches.on_trunk(id))

    def landed_at(self, commit: GitCommit) -> float:
        """When it reached the trunk, as far as dates tell. Infinite if it has not."""
        return self.landed.get(commit.id, commit).at if self.is_on_trunk(commit.id) else math.inf

    def _follow_the_trunk(self, recent: list[GitCommit]) -> None:
        line = set(self.branches.trunk.tips)
        for each in (each for each in recent if each.id in line):
            line.update(each.parents[: None if is_a_pull(self.branches, each) else 1])
        for each in (each for each in reversed(recent) if each.id in line):
            self.mainline.add(each.id)
            name, waiting = _MERGED_BRANCH.match(each.subject), [each.id]
            while waiting:
                if (id := waiting.pop()) in self.commits and id not in self.landed:
                    self.landed[id] = each
                    self.brought_by[each.id] += [id] * (len(self.commits[id].parents) < 2)
                    self.once_on |= {id: self.branches.spellings.get(name[1], name[1])} if name else {}
                    waiting += self.commits[id].parents

    def _side_of(self, tip: str) -> list[str]:
        """The commits below a tip that the trunk lacks, or that reached it together with the tip."""
        found: dict[str, None] = {}
        waiting = [tip] if tip in self.commits and tip not in self.mainline else []
        while waiting:
            id = waiting.pop()
            if id in self.commits and id not in found and self.landed.get(id) is self.landed.get(tip):
                found[id] = None
                waiting += self.commits[id].parents
        return list(found)

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for place in sorted(self.held_by, key=lambda place: (len(self.held_by[place]), os.path.isabs(place))):
            for id in self.held_by[place]:
                found[id].append(place)
        return found

    @cached_property
    def _births(self) -> dict[object, list[str]]:
        """Where the reflogs say that each commit was made: by its id and, for copies, by its likeness."""
        form = f"--max-count={_MOST_REFLOG_ENTRIES}", "--format=%gD%x00%H%x00%gs%x00%ae%x00%at%x00%s"
        answer = self.branches.git.ask("log", "--walk-reflogs", "--all", "--no-show-signature", *form)
        entries = answer.output.decode(errors="backslashreplace").split("\n")
        worktrees = {f"worktrees/{os.path.basename(each)}/HEAD": each for each in self.branches.worktrees}
        found: dict[object, list[str]] = defaultdict(list)
        likenesses = {}
        for ref, id, what, address, authored, subject in (each.split("\0", 5) for each in entries if each):
            ref = ref.rpartition("@{")[0]
            if re.match(r"commit(?: \((?:merge|initial)\))?:|revert:", what):
                likenesses[id] = address, int(authored or 0), subject
                if ref.startswith("refs/heads/"):
                    found[id].insert(0, ref.removeprefix("refs/heads/"))
                elif ref in worktrees:
                    found[id].append(worktrees[ref])
        uses = Counter(likenesses.values())
        return found | {likeness: found[id] for id, likeness in likenesses.items() if uses[likeness] == 1}
