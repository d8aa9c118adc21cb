"""Which commits the trunk has taken back: by a revert's message, the reversed patch, or an empty merge."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from guildboard.core.base.folders import name_for
from guildboard.core.base.groups import grouped
from guildboard.core.git.changes import CodeChange
from guildboard.core.git.standing import has_change, parent_of, trial_merge
from guildboard.core.git.window import Window

REVERTS = "This reverts commit "
_NAMED = re.compile(rf"(?m)^{REVERTS}([0-9a-f]{{7}})")


class LeftOut(NamedTuple):
    paths: list[str]
    commits: list[str]
    """Those that change no other path."""


class Reverts:
    def __init__(self, window: Window) -> None:
        self.window, self._branches = window, window.branches
        self._order = {id: number for number, id in enumerate(window.commits) if id in window.landed}
        self._naming: dict[str, list[str]] = defaultdict(list)
        for id in window.landed:
            for digits in _NAMED.findall(window.commits[id].message):
                self._naming[digits].append(id)

    def of(self, commits: Sequence[str]) -> dict[str, str]:
        """For each of these commits of the trunk that is taken back now, the commit that has done so."""
        found: dict[str, str] = {}
        landed = self.window.landed
        for id in commits:
            merge = landed[id].id if id in landed else id
            is_left_out = merge != id and id in self.left_out_by(merge).commits
            is_picked_since = is_left_out and self._by_likeness[self.window.commits[id].likeness] != id
            if is_left_out and not is_picked_since:
                found |= {} if self._undoing(merge, merge) else {id: merge}
            elif revert := self._undoing(merge, merge) or (merge != id and self._undoing(id, merge)):
                found[id] = revert
        if 1 < len(commits) > len(found) and commits[-1] in landed:
            base, head = parent_of(self._branches, commits[0]), commits[-1]
            if revert := self._undoing(head, landed[head].id, base):
                return dict.fromkeys(commits, revert)
        return found

    def left_out_by(self, merge: str) -> LeftOut:
        """What a merge has kept as the trunk had it, though git would have changed it."""
        branches, commits, brought = self._branches, self.window.commits, self.window.brought_by[merge]
        parents = commits[merge].parents

        def find() -> LeftOut:
            changed = branches.git.changed_by({id: commits[id].parents[:1] for id in (merge, *brought)})
            kept = {path for id in brought for path in changed[id]} - set(changed[merge])
            if not (kept and (trial := trial_merge(branches, *parents[:2]))):
                return LeftOut([], [])
            kept &= set(branches.git.compare("--no-renames", "--name-only", parents[0], trial.tree).names)
            return LeftOut(sorted(kept), [id for id in brought if changed[id] and kept >= set(changed[id])])

        return LeftOut(*branches.facts.remember(find, "left out", merge)) if parents[1:] else LeftOut([], [])

    def copies_of(self, change: CodeChange) -> list[str]:
        """Its commits as they were picked onto the trunk, if all were, and none has changed since."""
        commits, copies = self.window.commits, self._by_likeness
        found = [copies.get(commits[id].likeness, "") if id in commits else "" for id in change.commits]
        return found if found and all(found) and change.committed_at <= commits[found[-1]].at else []

    @cached_property
    def _by_likeness(self) -> dict[object, str]:
        return {self.window.commits[id].likeness: id for id in self._order}

    def _undoing(self, head: str, after: str, base: str = "") -> str:
        """The last commit that takes back one commit, or all from `base`, unless it is undone itself."""
        branches, order = self._branches, self._order
        if after not in order or not (base or self.window.commits[head].parents):
            return ""
        paths = self._paths_from(base, head) if base else self._paths[head]
        alike = [id for id in self._touching.get(paths, ()) if order[id] > order[after]]
        start = base or self.window.commits[head].parents[0]
        reverse = alike and self._patch_id(head, start)
        found = [id for id in alike if reverse and self._patch_id(parent_of(branches, id), id) == reverse]
        # The same lines may have been taken out at another place.
        found = [id for id in found if not has_change(branches, id, start, head)]
        found += [id for id in self._naming.get(head[:7], ()) if order[id] > order[after] and not base]
        last = max(found, key=order.__getitem__, default="")
        return "" if not last or self._undoing(last, last) else last

    def _patch_id(self, old: str, new: str) -> str:
        def find() -> str:
            patch = git.scratch("diff-tree", "--patch", "--unified=0", "--full-index", old, new).output
            return git.scratch("patch-id", "--stable", given=patch).text.partition(" ")[0]

        git = self._branches.git
        return str(self._branches.facts.remember(find, "patch", old, new))

    def _paths_from(self, base: str, head: str) -> str:
        compare = partial(self._branches.git.compare, "--no-renames", "--name-only", base, head)
        return str(self._branches.facts.remember(lambda: name_for(*compare().names), "paths", base, head))

    @cached_property
    def _paths(self) -> dict[str, str]:
        """For each commit, a digest of the paths that it changes. Only equal ones are worth comparing."""
        facts, commits = self._branches.facts, self.window.commits
        known = dict(facts.get("paths") or {})
        if new := {id: commits[id].parents[:1] for id in self._order if id not in known}:
            known |= {id: name_for(*paths) for id, paths in self._branches.git.changed_by(new).items()}
            facts.put({id: known[id] for id in self._order}, "paths")
        return known

    @cached_property
    def _touching(self) -> dict[str, list[str]]:
        return grouped(self._order, self._paths.__getitem__)
