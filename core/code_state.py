"""What git says of the requests, as plain values. None of it enters a row or the index."""

from typing import Literal, NamedTuple

Merge = Literal["unknown", "conflicts", "unmerged", "merged", "empty"]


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

    @property
    def label(self) -> str:
        name = self.branch.encode(errors="backslashreplace").decode() if self.branch else "commit"
        return f"{name} {self.head[:7]}"

    @property
    def is_open(self) -> bool:
        return self.merge in ("unmerged", "conflicts")


class Since(NamedTuple):
    """What the agent has changed since a verdict."""

    by: str
    verdict: str
    commit: str
    files: tuple[FileCount, ...] | None
    """None if the commit of the verdict is not in the repository."""
