"""A repository's branches at one moment, and the commits that they hold."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import starmap
from typing import Any, NamedTuple

from guildboard.core.base.errors import GitError
from guildboard.core.base.folders import name_for
from guildboard.core.base.text import printable
from guildboard.core.git.changes import FileCount
from guildboard.core.git.facts import facts_of
from guildboard.core.git.runner import Repository
from guildboard.core.prose.code import branches_in

_FORMAT = "--format=%(refname)%00%(objectname)%00%(symref)%00%(upstream)%00%(HEAD)%00%(worktreepath)%00"
_COMMIT_FORMAT = "--format=%H%x00%P%x00%ct%x00%at%x00%an%x00%ae%x00%T%x00%B%x00"
_OF_A_FORGE = ("refs/pull/{}/head", "refs/merge-requests/{}/head", "refs/pull-requests/{}/from")
_PULL_HEADS = (*_OF_A_FORGE, "refs/remotes/origin/pr/{}")
_PLACES = ("refs/heads", "refs/remotes", "refs/pull", "refs/merge-requests", "refs/pull-requests")
_USUAL_TRUNKS = ("main", "master", "trunk")
_MOST_FOUND = 2000
_MOST_LATEST = 50
MOST_COMMITS = 200_000
_MOST_LISTING_BYTES = 2**20


class GitCommit(NamedTuple):
    id: str
    parents: list[str]
    at: int
    message: str
    author: str = ""
    address: str = ""
    authored: int = 0
    tree: str = ""

    @property
    def likeness(self) -> object:
        """What a rebase or a cherry-pick keeps."""
        return self.address, self.authored, self.subject

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0]


class _Ref(NamedTuple):
    path: str
    tip: str
    target: str
    """For a symbolic one, such as `origin/HEAD`."""
    upstream: str
    mark: str
    """`*` for the branch that is checked out here."""
    folder: str


class BranchTips(NamedTuple):
    local: str = ""
    fetched: str = ""
    folder: str = ""
    """The worktree in which it is checked out."""

    @property
    def tips(self) -> list[str]:
        return list(dict.fromkeys(filter(None, self[:2])))


def list_refs(repository: Repository) -> str:
    """List the branches. The answer differs once any branch has moved or been checked out."""
    worktrees = repository.worktrees() if (repository.common / "worktrees").is_dir() else ""
    detached = "".join(re.findall(r"(?m)^worktree .*\nHEAD \w+\n(?=detached)", worktrees))
    return f"{repository.ask('for-each-ref', _FORMAT, *_PLACES).text}\n{detached}"


class Branches:
    def __init__(self, repository: Repository, listing: str | None = None) -> None:
        """`listing` is an answer of `list_refs`."""
        self.git = repository
        self.facts = facts_of(repository)
        self.listing = list_refs(repository) if listing is None else listing
        *lines, detached = self.listing.split("\0\n")
        self.detached: dict[str, str] = dict(re.findall(r"worktree (.*)\nHEAD (\w+)", detached))
        """The commit of each worktree that is on no branch, by its folder."""
        refs = [_Ref(*line.split("\0")) for line in lines]
        refs.sort(key=lambda ref: "/origin/" not in ref.path)
        self._tips = {ref.path: ref.tip for ref in refs}
        self.by_name: dict[str, BranchTips] = {}
        self.spellings: dict[str, str] = {}
        """Each way to write a branch, such as `origin/fix`, with its name."""
        for ref in refs:
            self._add(ref)
        self._guard = threading.Lock()
        self._depths: dict[str, int] = {}
        """How many first parents lead from the trunk's tip to a commit, as far as we have had to look."""
        self._last_changed: dict[str, int] = {}
        """The depth at which each path was last changed."""
        self.trunk = BranchTips()
        self.trunk_name = repository.trunk or self._likely_trunk(refs)
        if (named := repository.trunk) and named not in self.by_name:
            raise GitError(f"your settings name {printable(named)} as the trunk, and it is no branch")
        self.trunk = self.by_name.get(self.trunk_name, BranchTips())

    def _likely_trunk(self, refs: list[_Ref]) -> str:
        """Origin's default branch, else a usual name, else the branch that is checked out."""
        default = next((ref.target.split("/", 3)[-1] for ref in refs if ref.target), "")
        current = next((ref.path.removeprefix("refs/heads/") for ref in refs if ref.mark == "*"), "")
        usual = [name for name in _USUAL_TRUNKS if name in self.by_name]
        if default not in self.by_name:
            return next(iter(usual), current)
        # A clone notes the default once, and never learns that it was renamed.
        if default in usual or not self.by_name[default].local:
            for name in (each for each in usual if each != default):
                if self.fork(old := self.head_of(default), new := self.head_of(name)) == old != new:
                    return name
        return default

    def _add(self, ref: _Ref) -> None:
        _, place, short = ref.path.split("/", 2)
        name = short.partition("/")[2] if place == "remotes" else short
        known = self.by_name.get(name, BranchTips())
        if place == "heads" and not ref.target:
            fetched = self._tips.get(ref.upstream) if ref.upstream.endswith(f"/{name}") else None
            # In a submodule, or with a separate git directory, git gives that directory as the worktree.
            folder = str(self.git.top) if ref.mark == "*" else ref.folder
            self.by_name[name] = BranchTips(ref.tip, fetched or known.fetched, folder)
        elif place == "remotes" and name and not ref.target:
            self.by_name[name] = known._replace(fetched=known.fetched or ref.tip)
        if name in self.by_name:
            self.spellings |= {name: name, short: name}

    @cached_property
    def worktrees(self) -> dict[str, tuple[str, str]]:
        """By its folder, each worktree's place, which is its branch or else that folder, and its commit."""
        on_branches = {each.folder: (name, each.local) for name, each in self.by_name.items() if each.folder}
        return on_branches | {folder: (folder, tip) for folder, tip in self.detached.items()}

    def named_in(self, word: str) -> list[str]:
        """The branches that one of a naming's words holds, the trunk among them."""
        return [self.spellings[each] for each in branches_in(word, self.spellings)]

    def tip(self, branch: BranchTips) -> tuple[str, bool]:
        """Of the branch and its fetched copy the one that is ahead, and whether neither is."""
        if len(branch.tips) == 1:
            return branch.tips[0], False
        fork = self.fork(branch.local, branch.fetched)
        return branch.fetched if fork == branch.local else branch.local, fork not in branch.tips

    def head_of(self, name: str) -> str:
        return self.tip(self.by_name[name])[0]

    def pull_head(self, number: int) -> str:
        return next(filter(None, (self._tips.get(each.format(number)) for each in _PULL_HEADS)), "")

    @cached_property
    def pulls(self) -> dict[str, int]:
        """The number of each pull request, by its head."""
        pattern = re.compile("|".join(each.format(r"(\d+)") for each in _PULL_HEADS))
        found = ((pattern.fullmatch(ref), tip) for ref, tip in self._tips.items())
        return {tip: int(each[each.lastindex or 0]) for each, tip in found if each}

    @cached_property
    def unmerged(self) -> dict[str, GitCommit]:
        """The commits of all branches and worktrees that the trunk lacks, the newest first."""
        tips = "--ignore-missing", "--branches", "--remotes", *self.detached.values()
        most = f"--max-count={MOST_COMMITS + 1}"
        if len(found := self.commits("--topo-order", most, *tips, "--not", *self.trunk.tips)) > MOST_COMMITS:
            cause = f"the branches have over {MOST_COMMITS:,} commits that the trunk lacks"
            raise GitError(f"{cause}; is it the right one?")
        return {each.id: each for each in found}

    def unmerged_below(self, head: str) -> tuple[list[GitCommit], set[str]]:
        """The unmerged commits that a commit holds, and the trunk's commits that those start from."""
        found, starts, waiting = {}, set(), [head]
        while waiting:
            if (id := waiting.pop()) not in self.unmerged:
                starts.add(id)
            elif id not in found:
                found[id] = self.unmerged[id]
                waiting += found[id].parents
        return list(found.values()), starts

    def fork(self, commit: str, *others: str) -> str:
        """The newest commit that it shares with any of the others. Empty if there is none."""

        def find() -> str:
            is_known = list(others) == self.trunk.tips and commit in self.unmerged
            if is_known and len(starts := self.unmerged_below(commit)[1]) == 1:
                return starts.pop()
            return self.git.ask("merge-base", commit, *others).text if others else ""

        return str(self.facts.remember(find, "fork", commit, *others))

    def trunk_has_changed(self, paths: Iterable[str], fork: str) -> bool:
        """False only if it is sure that the trunk has touched none of these paths since that commit."""
        tip, has_parted = self.tip(self.trunk)
        with self._guard:
            if fork not in self._depths and fork != tip:
                ends = next(reversed(self._depths), tip), f"^{fork}"
                line = self.git.ask("rev-list", "--first-parent", "--parents", *ends)
                steps = [step.split()[:2] for step in line.text.splitlines()]
                self._depths.setdefault(tip, 0)
                self._depths |= {step[-1]: number for number, step in enumerate(steps, len(self._depths))}
                for id, changed in self.git.changed_by({id: parent for id, *parent in steps}).items():
                    for path in changed:
                        self._last_changed.setdefault(path, self._depths[id])
        since = 0 if fork == tip else self._depths.get(fork)
        changed_at = (self._last_changed[path] for path in paths if path in self._last_changed)
        return has_parted or since is None or any(depth < since for depth in changed_at)

    def holds(self, commit: str, earlier: str) -> bool:
        return self.fork(earlier, commit) == earlier

    def on_trunk(self, commit: str) -> bool:
        return self.fork(commit, *self.trunk.tips) == commit

    def trunk_grew_from(self, tips: Sequence[str]) -> bool:
        """Whether all that these earlier tips held is still on the trunk."""
        moved = [each for each in tips if each not in self.trunk.tips]
        known = all(self.facts.get("fork", each, *self.trunk.tips) is not None for each in moved)
        return (known or len(self.resolve(moved)) == len(moved)) and all(map(self.on_trunk, moved))

    def commits(self, *selection: str) -> list[GitCommit]:
        form = "--encoding=UTF-8", "--no-commit-header", _COMMIT_FORMAT
        listing = self.git.ask("rev-list", *form, *selection, "--").output.decode(errors="backslashreplace")
        fields = (each.split("\0", 7) for each in listing.split("\0\n")[:-1])
        return [
            GitCommit(id, parents.split(), int(at or 0), message, author, address, int(authored or 0), tree)
            for id, parents, at, authored, author, address, tree, message in fields
        ]

    def commit(self, id: str) -> GitCommit:
        def subject_alone() -> GitCommit:
            found = self.unmerged.get(id) or self.commits("--no-walk", id)[0]
            return found._replace(message=found.subject[:300])

        return GitCommit(*self.facts.remember(subject_alone, "commit", id))

    @cached_property
    def trunk_tip(self) -> str:
        """Of the trunk and its fetched copy, the one that is ahead. Empty if there is no trunk."""
        return self.tip(self.trunk)[0] if self.trunk.tips else ""

    @cached_property
    def config(self) -> dict[str, str]:
        return self.git.config()

    @cached_property
    def remote(self) -> str:
        """The trunk's upstream, else origin, else the only one. Empty if there is none."""
        config = self.config
        names = [found[1] for key in config if (found := re.fullmatch(r"remote\.(.+)\.url", key))]
        wanted = config.get(f"branch.{self.trunk_name}.remote", ""), "origin", *names[: len(names) == 1]
        return next((name for name in wanted if name in names and self.trunk.tips), "")

    @cached_property
    def latest(self) -> tuple[GitCommit, ...]:
        """The trunk's last commits and merges, the newest first."""
        selection = "--first-parent", f"--max-count={_MOST_LATEST}", self.trunk_tip
        found = self.commits(*selection) if self.trunk_tip else ()
        return tuple(each._replace(message=each.subject) for each in found)

    def steps_since(self, fork: str) -> int:
        """How many commits and merges the trunk has had since that one. 0 if that is unknown."""
        self.trunk_has_changed((), fork)
        return self._depths.get(fork, 0)

    def between(self, base: str, head: str) -> list[GitCommit]:
        """The commits of a change, the oldest first, up to a limit."""

        def walk() -> list[GitCommit]:
            start = [] if base in ("", self.git.empty_tree) else [f"^{base}"]
            found = self.commits("--topo-order", f"--max-count={_MOST_FOUND}", head, *start)
            return [each._replace(message=each.subject[:300]) for each in reversed(found)]

        return list(starmap(GitCommit, self.facts.remember(walk, "between", base, head)))

    def resolve(self, hashes: Sequence[str], *, remembered: bool = False) -> dict[str, str]:
        """The whole id of each hash that names a commit. With `remembered`, once for these branches."""

        def ask() -> dict[str, str]:
            given = "".join(f"{each}\n" for each in hashes).encode()
            answer = self.git.ask("cat-file", "--batch-check=%(objectname) %(objecttype)", given=given)
            found = zip(hashes, (line.partition(" ") for line in answer.text.split("\n")), strict=True)
            # A branch may be named like a hash, so the answer must begin with what was asked.
            return {each: id for each, (id, _, kind) in found if kind == "commit" and id.startswith(each)}

        if not hashes:
            return {}
        return dict(self._for_these_branches(ask, "resolve", *hashes)) if remembered else ask()

    def files(self, base: str, head: str) -> tuple[FileCount, ...]:
        """The files that differ between two commits or trees, as far as a listing of 1 MiB goes."""

        def count() -> list[FileCount]:
            listing = self.git.compare("--numstat", base, head, limit=_MOST_LISTING_BYTES)
            return list(_counted(iter(listing.names)))

        if base in ("", head):
            return ()
        return tuple(starmap(FileCount, self.facts.remember(count, "files", base, head)))

    def saying(self, pattern: str) -> list[GitCommit]:
        """The commits of any branch whose message matches, the newest first, with only the lines that do.

        Of the trunk, only what it has gained since the last time is searched.
        """
        tips, search = self.trunk.tips, partial(self._search, pattern)
        searched, on_trunk = self.facts.get("saying", pattern) or ([], [])
        if tips and searched != tips:
            if not self.trunk_grew_from(searched):
                searched, on_trunk = [], []
            on_trunk = [*search(*tips, "--not", *searched), *on_trunk][:_MOST_FOUND]
            self.facts.put((tips, on_trunk), "saying", pattern)
        others = partial(search, "--branches", "--remotes", "--ignore-missing", "HEAD", "--not", *tips)
        elsewhere = self._for_these_branches(others, "saying elsewhere", pattern)
        return list(starmap(GitCommit, [*elsewhere, *on_trunk]))

    def _search(self, pattern: str, *selection: str) -> list[GitCommit]:
        def shortened(commit: GitCommit) -> GitCommit:
            said = [line for line in commit.message.split("\n") if re.search(pattern, line)]
            return commit._replace(message="\n".join([commit.subject, *said[:9]])[:1000])

        options = "--extended-regexp", f"--grep={pattern}", f"--max-count={_MOST_FOUND}"
        return list(map(shortened, self.commits(*options, *selection)))

    def _for_these_branches(self, work: Callable[[], Any], *key: object) -> Any:
        """A fact that holds until any branch moves."""
        state, known = self._state, self.facts.get(*key)
        return (known if known and known[0] == state else self.facts.put((state, work()), *key))[1]

    @cached_property
    def _state(self) -> str:
        return name_for(self.listing, self.trunk_name)


def _counted(parts: Iterator[str]) -> Iterator[FileCount]:
    for part in parts:
        added, removed, path = part.split("\t", 2)
        if not path:  # a rename, which has its old and its new name after it
            _, path = next(parts, ""), next(parts, "")
        yield FileCount(path, None, None) if added == "-" else FileCount(path, int(added), int(removed))
