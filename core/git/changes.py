"""Changes and links, as plain values. None of them enters a row or the index."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from guildboard.core.base.text import dotted, printable

Merge = Literal["unknown", "conflicts", "unmerged", "reverted", "merged", "empty"]
"""The least advanced first."""

Certainty = Literal["guessed", "observed", "declared"]
"""How we know that a commit is a task's. The least sure first."""


class FileCount(NamedTuple):
    path: str
    added: int | None
    """None for a file that is binary, or too large to compare."""
    removed: int | None


class CodeChange(NamedTuple):
    """One comparison, `base` to `head`: what merging a request's work would bring in, or did."""

    executor: str
    branch: str | None
    base: str
    """Empty where git has nothing to compare with."""
    head: str
    why: str
    subject: str = ""
    files: tuple[FileCount, ...] = ()
    merge: Merge = "unknown"
    conflicts: tuple[str, ...] = ()
    note: str = ""
    cautions: tuple[str, ...] = ()
    merged_at: float = 0
    """Where git can tell."""
    authored_at: float = 0
    committed_at: float = 0
    folder: str = ""
    """The worktree in which its branch is checked out."""
    uncommitted: tuple[str, ...] = ()
    """The files there that are edited or new."""
    edited_at: float = 0
    commits: tuple[str, ...] = ()
    """The task's own, the oldest first, without merges."""
    certainty: Certainty = "declared"
    runs: tuple[tuple[str, str], ...] = ()
    """Where other work lies between them: the base and the head of each run. A merge has no base."""
    below: tuple[tuple[str, str], ...] = ()
    """The other commits that merging it would bring in, each with its request's id, if it has one."""
    is_from_a_clone: bool = False
    """Whether its branch was fetched, and has no worktree here."""
    onto: str = ""
    """The trunk's commit with which it was compared."""
    tree: str = ""
    """What merging it gives, or gave. Empty where that is not known."""
    landed_as: tuple[str, ...] = ()
    """The commits whose reversal takes it off the trunk, the oldest first."""
    reverts: tuple[str, ...] = ()
    """The commits that have taken it, or an earlier part of it, back. Merging it undoes them."""

    @property
    def label(self) -> str:
        nameless = "edits on" if self.merge == "empty" else "commit"
        return f"{printable(self.branch or nameless)} {self.head[:7]}"

    def with_caution(self, caution: str) -> "CodeChange":
        return self._replace(cautions=(*self.cautions, caution))

    def with_note(self, note: str) -> "CodeChange":
        return self._replace(note=dotted([self.note, note]))

    @property
    def is_open(self) -> bool:
        return self.merge in ("unmerged", "conflicts")


class Since(NamedTuple):
    """What the agent has changed since a verdict."""

    by: str
    verdict: str
    commit: str
    """Empty if no commit of this change is known to have had the verdict."""
    files: tuple[FileCount, ...] | None
    """None if the commit of the verdict is not in the repository."""


class CodeLink(NamedTuple):
    kind: Literal["commit", "branch", "file", "uncommitted"]
    ref: str
    why: str
    subject: str
    base: str
    """What `head` is compared with. Empty where there is nothing to compare."""
    head: str
    files: Sequence[FileCount] = ()
    note: str = ""
    line: int = 0
    excerpt: Sequence[tuple[int, str]] = ()

    @property
    def label(self) -> str:
        line = f":{self.line}" if self.line else ""
        return self.ref[:7] if self.kind == "commit" else printable(self.ref) + line


def as_link(change: CodeChange) -> CodeLink:
    kind: Literal["commit", "branch"] = "branch" if change.branch else "commit"
    compared = change.base, change.head, change.files
    return CodeLink(kind, change.branch or change.head, change.why, change.subject, *compared, change.note)
