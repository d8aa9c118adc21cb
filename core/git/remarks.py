"""Remarks on lines. They live in a verdict's comment, one to a line, as `path:line text`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from guildboard.core.base.text import headline
from guildboard.core.git.runner import Repository
from guildboard.core.prose.code import split_commits, with_commits

_REMARK = re.compile(
    r"(?m)^(\S.{0,300}?)(?::(\d{1,9})| \(whole file\)) (?:\(at ([0-9a-f]{7,64})\) )?"
    r"(?:\(removed line `(.{0,80}?)`\) )?(.+)"
)
_HUNK = re.compile(rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?")


class Remark(NamedTuple):
    path: str
    line: int
    """In `commit`. For a removed line, the one that now has its place. 0 for the whole file."""
    commit: str
    removed: str | None
    """The start of the line, if the change removes it."""
    text: str
    by: str = ""
    """Empty until it is sent."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else f"{self.path} (whole file)"

    def written(self, commits: Sequence[str]) -> str:
        """For a comment that ends with these commits."""
        is_implied = not self.commit or (len(commits) == 1 and commits[0][:7] == self.commit[:7])
        at = "" if is_implied else f"(at {self.commit[:10]}) "
        removed = "" if self.removed is None else f"(removed line `{self.removed}`) "
        return f"{self.place} {at}{removed}{self.text}"


def quoted(line: str) -> str:
    return headline(line.replace("`", "'"), 60)


def remarks_in(comment: str, by: str = "") -> Iterator[Remark]:
    text, commits = split_commits(comment)
    return (_remark(found, commits)._replace(by=by) for found in _REMARK.finditer(text))


def stamped(comment: str, heads: Sequence[str], *, without: Remark | None = None, adding: str = "") -> str:
    """The comment, ending with these commits. A remark that was made on another one keeps that.

    `adding` takes the place of `without`, or else goes last.
    """
    text, before = split_commits(comment)
    lines: list[str] = []
    for line in text.split("\n"):
        remark = _remark(found, before) if (found := _REMARK.match(line)) else None
        if remark and remark == without:
            lines += filter(None, [adding])
            adding = ""
        else:
            lines.append(remark.written(heads) if remark else line)
    text = "\n".join(filter(None, ["\n".join(lines), adding]))
    return with_commits(text, heads) if heads else text


def line_in(repository: Repository, remark: Remark, head: str) -> int:
    """Where the remark's line is in another commit, or the line that has taken its place."""
    if not (remark.line and remark.commit) or head.startswith(remark.commit):
        return remark.line
    if not (commit := repository.object_id(f"{remark.commit}^{{commit}}")):
        return 0
    patch = repository.compare("--unified=0", commit, head, "--", f":(top,literal){remark.path}").output
    shift = 0
    for old, removed, new, added in (map(int, each.groups(b"1")) for each in _HUNK.finditer(patch)):
        if remark.line < old + (not removed):
            break
        if remark.line < old + removed:
            return new + min(remark.line - old, max(added - 1, 0))
        shift += added - removed
    return remark.line + shift


def _remark(found: re.Match[str], commits: Sequence[str]) -> Remark:
    commit = found[3] or (commits[0] if len(commits) == 1 else "")
    return Remark(found[1], int(found[2] or 0), commit, found[4], found[5])
