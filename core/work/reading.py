"""What the diff shows of a record's changes: all of them, what is new since a verdict, or one commit."""

from collections.abc import Sequence
from functools import cached_property

from guildboard.core.git.branches import Branches
from guildboard.core.git.changes import CodeChange, CodeLink, as_link
from guildboard.core.git.diff import MOST_BYTES, DiffFile, read_diff, read_file_diff, without_white_space
from guildboard.core.git.runner import Repository
from guildboard.core.git.standing import Trial, parent_of, trial_merge
from guildboard.core.git.worktrees import uncommitted_link
from guildboard.core.store.root import Root
from guildboard.core.user.marks import read_marks
from guildboard.core.work.evidence import Evidence
from guildboard.core.work.replay import replayed

Compared = tuple[CodeLink, list[DiffFile]]


class DiffReading:
    def __init__(self, evidence: Evidence, actor: str | None, link: CodeLink | None = None) -> None:
        """With `link`, that one mention is read instead of the record's changes."""
        self.evidence = evidence
        self.link = link
        self._actor = actor
        self._git = evidence.repository
        parts = (part for each in evidence.changes for part in parts_of(self._git, each))
        self._links = [link] if link else list(parts)
        pairs = () if link else zip(evidence.changes, evidence.since, strict=True)
        self.moved = {change: since for change, since in pairs if since and since.commit != change.head}
        self.only_news = any(new.files and not (old.runs or old.reverts) for old, new in self.moved.items())
        self.step: int | None = None
        """The place among `commits` of the one that is shown."""
        self.hides_white_space = False
        self.fingerprints: dict[DiffFile, str] = {}
        """For each file that was read last, what its marks are stored under."""

    @cached_property
    def commits(self) -> list[CodeLink]:
        """The oldest first, with no merges."""
        branches = Branches(self._git)
        found = [each for link in self._links if link.base for each in branches.between(link.base, link.head)]
        return [
            CodeLink("commit", each.id, "", each.subject, parent_of(branches, each.id), each.id)
            for each in found
            if len(each.parents) < 2
        ]

    def read(self) -> list[Compared]:
        """Raises `GitError`."""
        if self.step is not None:
            shown = self._compared([self.commits[self.step]])
        else:
            shown = self._news() if self.only_news else self._compared(self._links)
        if self.step is None and not self.link:
            edited = [each for each in self.evidence.changes if each.uncommitted]
            shown += self._compared([uncommitted_link(self._git, each) for each in edited])
        files = [file for _, files in shown for file in files]
        whole = self._judged_before()
        self.fingerprints = {each: whole.get((each.link.head, each.path), each).fingerprint for each in files}
        if self.hides_white_space:
            without_white_space(self._git, files)
        return shown

    def read_again(self, file: DiffFile) -> None:
        """For one that was too large at first, or is to have more context."""
        read_file_diff(self._git, file, *(["--ignore-all-space"] if self.hides_white_space else []))

    def _judged_before(self) -> dict[tuple[str, str], DiffFile]:
        """Each file's whole change, by head and path, if the user has judged all of it but what is shown."""
        is_own_verdict = {each.by for each in self.moved.values()} == {self._actor}
        if not (self.only_news and self.step is None and is_own_verdict):
            return {}
        return {(link.head, file.path): file for link, own in self._compared(self._links) for file in own}

    def _compared(self, links: Sequence[CodeLink]) -> list[Compared]:
        return [(link, read_diff(self._git, link, limit=MOST_BYTES // len(links))) for link in links]

    def _news(self) -> list[Compared]:
        branches, shown = Branches(self._git), []
        for change, since in zip(self.evidence.changes, self.evidence.since, strict=True):
            link = as_link(change)
            if since and since.commit and since.files is not None:
                base = replayed(branches, since.commit, change).tree
                link = link._replace(base=base, files=since.files, note="")
            shown.append(link)
        return self._compared(shown)


def parts_of(repository: Repository, change: CodeChange) -> list[CodeLink]:
    """A change as one comparison or, where other work lies between its commits, each run of them in turn."""
    if not change.runs:
        return [as_link(change)] if change.merge != "empty" or not change.uncommitted else []
    branches, parts = Branches(repository), []
    for base, head in change.runs:
        commit = branches.commit(head)
        if not base:  # of a merge, only what its author added to git's own result
            base = (trial_merge(branches, *commit.parents[:2]) or Trial(commit.parents[0], [])).tree
        if files := branches.files(base, head):
            parts.append(CodeLink("commit", head, change.why, commit.subject, base, head, files))
    return parts or [as_link(change)]


def files_never_seen(root: Root, evidence: Evidence) -> int:
    shown = DiffReading(evidence, None)
    shown.only_news = False
    files = [file.fingerprint for link, own in shown.read() if link.kind != "uncommitted" for file in own]
    return len(set(files) - read_marks(root, files).keys())
