"""Keeps up with the repository on a thread of its own, behind the reader and never in its way."""

from collections.abc import Callable
from typing import NamedTuple

from guildboard.core.base.errors import NotFoundError
from guildboard.core.base.times import Clock
from guildboard.core.git.runner import Repository
from guildboard.core.history.changes import ALARMING, Comparison
from guildboard.core.history.copies import other_copies, repository_of
from guildboard.core.live.repeating import Repeating
from guildboard.core.store.root import Commit, Root
from guildboard.core.store.snapshot import Snapshot

_LOOK_SECONDS = 5
_RECENT = 30


class GitState(NamedTuple):
    branch: str
    uncommitted: int
    alarming: int
    """Those of them that were rewritten or removed."""
    ignored: int
    """How many records git ignores."""
    whole: bool
    """Whether every record could be compared."""
    merging: bool
    commits: list[Commit]
    copies: list[tuple[str, Root]]


class GitMonitor(Repeating):
    def __init__(self, snapshot: Callable[[], Snapshot], clock: Clock, changed: Callable[[], None]) -> None:
        super().__init__("git")
        self._snapshot, self._clock, self._changed = snapshot, clock, changed
        self._comparison: Comparison | None = None
        self._repository: Repository | None = None
        self._seen: object = None
        self._found_none = False
        self.trouble = ""
        """Why git could not be read."""
        self.latest: GitState | None = None
        """None outside a repository, and until the first look."""

    def _work(self) -> None:
        before, snapshot = (self.latest, self.trouble), self._snapshot()
        if not snapshot.loading:
            try:
                self._look(snapshot)
                self.trouble = ""
            except Exception as error:  # whatever it was, an old count must not stay in the header
                self.latest = self._repository = None
                self.trouble = "" if isinstance(error, NotFoundError) else str(error)
        self._found_none = not (self._repository or snapshot.loading)
        if (self.latest, self.trouble) != before:
            self._changed()

    def _wait_until_next_run(self, cooldown_seconds: float) -> None:
        self._stopped.wait(_LOOK_SECONDS if self._found_none else min(_LOOK_SECONDS, cooldown_seconds))
        self._woken.wait(_LOOK_SECONDS if self._comparison else None)  # a repository may come back

    def _look(self, snapshot: Snapshot) -> None:
        root = snapshot.root
        if not (self._repository and self._repository.holds(root.config.content_root)):
            self._repository = repository_of(root)
        repository = self._repository
        seen = snapshot.records_key, repository.worktrees()
        if seen == self._seen and self.latest:
            return
        try:
            head = repository.commit("HEAD")
        except NotFoundError:
            head = None
        if not self._comparison or self._comparison.commit != head or self._comparison.root != root:
            self._comparison = Comparison(repository, head, root, self._clock)
        found = self._comparison.changes(snapshot)
        self._seen = seen
        all_read = snapshot.envelope(self._clock()).complete
        self.latest = GitState(
            branch=repository.branch,
            uncommitted=len(found.items),
            ignored=found.ignored,
            alarming=sum(change.how in ALARMING for change in found.items),
            whole=all_read and not found.not_compared,
            merging=repository.object_id("MERGE_HEAD") is not None,
            commits=repository.recent(root.config.content_root, _RECENT),
            copies=list(other_copies(repository, root)),
        )
