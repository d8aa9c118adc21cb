"""A link's diff, file by file, in bounded memory."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from guildboard.core.base.folders import name_for
from guildboard.core.base.text import dotted, literal, printable
from guildboard.core.git.changes import CodeLink
from guildboard.core.git.remarks import quoted
from guildboard.core.git.runner import DEFINITION, LARGEST_COMPARED, Repository

MOST_BYTES = 4 * 2**20
"""Of one link. The files beyond it are read one at a time, when the user asks."""
_MANY_LINES = 5000
_NEARBY = sorted(range(-12, 13), key=abs)
_LONGEST_SEARCHED = 400
"""In a longer run of changed lines, a line is compared only with the one that takes its place."""
_LOCK_FILE = re.compile(r"(?:\.lockb?|[-.]lock\.(?:json|yaml|hcl)|/go\.sum|shrinkwrap\.json)$")
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_CONTEXT_OR_RUN = re.compile(rb"(?m)^([@ ].*)|^[-+].*(?:\n[-+\\].*)*+")
_STATUSES = {"A": "new", "D": "deleted", "T": "type changed"}
_MODES = {"120000": "a symlink", "160000": "a submodule"}


class DiffLine(NamedTuple):
    sign: str
    """`+`, `-`, a space, `@` for the head of a hunk, or a backslash for git's remark."""
    old: int
    new: int
    text: str


@dataclass(eq=False)
class DiffFile:
    link: CodeLink
    path: str
    old_path: str = ""
    about: str = ""
    hunks: bytes | None = None
    """None until it is read."""
    blobs: str = ""
    """The ids of its old and its new content."""
    patch: bytes = b""
    """As git wrote it."""
    context: int = 3

    @property
    def is_new(self) -> bool:
        return self.about.startswith(_STATUSES["A"])

    @property
    def counts(self) -> tuple[int, int]:
        hunks = self.hunks or b""
        return hunks.count(b"\n+"), hunks.count(b"\n-")

    @cached_property
    def lines(self) -> list[DiffLine]:
        lines, old, new = [], 0, 0
        for text in (self.hunks or b"").decode(errors="backslashreplace").removesuffix("\n").split("\n"):
            sign = text[:1] or " "
            if sign == "@" and (hunk := _HUNK.match(text)):
                old, new = int(hunk[1]), int(hunk[2])
                lines.append(DiffLine(sign, old, new, text))
            else:
                lines.append(DiffLine(sign, old, new, text[1:]))
                old += sign in " -"
                new += sign in " +"
        return lines if self.hunks else []

    @cached_property
    def counterparts(self) -> dict[int, DiffLine]:
        """By a line's index: the added or removed line nearby that is most like it."""
        found: dict[int, DiffLine] = {}
        for change in re.finditer(r"(-+)(\++)", "".join([line.sign for line in self.lines])):
            words = {n: set(re.findall(r"\w+|\S", self.lines[n].text[:500])) for n in range(*change.span())}
            offset, added = len(change[1]), range(*change.span(2))
            steps = _NEARBY if len(change[0]) <= _LONGEST_SEARCHED else [0]
            near = ((n, n + offset + step) for n in range(*change.span(1)) for step in steps)
            pairs = [(n, other) for n, other in near if other in added and words[n] & words[other]]
            likeness = {(a, b): len(words[a] & words[b]) / len(words[a] | words[b]) for a, b in pairs}
            for removed, other in sorted(pairs, key=likeness.__getitem__, reverse=True):
                if removed not in found and other not in found:
                    found[removed], found[other] = self.lines[other], self.lines[removed]
        return found

    def place_of(self, number: int, removed: str | None = None) -> int:
        """The index of the line with this new number, or of the removed line that starts so. Else -1."""
        here = [(index, line) for index, line in enumerate(self.lines) if max(1, line.new) == number]
        gone = [index for index, line in here if line.sign == "-" and quoted(line.text) == removed]
        kept = [index for index, line in here if line.sign in " +"]
        return [*gone, *kept, -1][0]

    @property
    def fingerprint(self) -> str:
        """Stands for its mode and each run of changed lines, with the line and the function before that run.

        A clean rebase keeps it. The first 20 characters are those of the fourth release, which knew less.
        """
        changed = re.findall(rb"(?:\n .*)?(?:\n[-+].*)+", self.hunks or b"")
        name = os.fsencode(f"{self.path} {'' if changed else self.blobs}")
        functions, function = [], ""
        for part in _CONTEXT_OR_RUN.finditer(self.hunks or b""):
            line = (part[1] or b"").decode(errors="backslashreplace")
            if not line:
                functions.append(function.strip().encode()[:50].strip())
            elif line.startswith("@"):
                function = line.split("@@", 2)[-1]
            elif re.match(DEFINITION, line[1:]):
                function = line
        return sha256(b"".join([name, *changed])).hexdigest()[:20] + name_for(self.blobs[-6:], *functions)[:8]

    def why_folded(self, own: tuple[str, ...]) -> str:
        """`own` are the prefixes of the guild's files."""
        if self.hunks is None or (self.link.base and self.hunks.count(b"\n") > _MANY_LINES):
            return "very large"
        if self.link.kind == "file":
            return ""
        if self.path.startswith(own):
            return "a guild record"
        return "a lock file" if _LOCK_FILE.search(f"/{self.path}") else ""

    def take(self, section: bytes, *, whole: bool = True) -> None:
        """`section` is its part of a patch."""
        for known in ("lines", "counterparts"):
            vars(self).pop(known, None)
        head, found, rest = section.partition(b"\n@@ ")
        self.hunks = b"@@ " + (rest if whole else rest.rpartition(b"\n")[0]) if found else b""
        binary = f"binary, or over {LARGEST_COMPARED // 2**20} MiB" if b"\nBinary files " in head else None
        cut = None if whole else f"cut off after {MOST_BYTES // 2**20} MiB"
        garbled = None if self.hunks.decode(errors="ignore").encode() == self.hunks else "not UTF-8"
        self.about = dotted(dict.fromkeys([*self.about.split(" · "), binary, cut, garbled]))


def read_diff(repository: Repository, link: CodeLink, limit: int = MOST_BYTES) -> list[DiffFile]:
    """Raises `GitError`."""
    if link.kind == "file":
        read_file_diff(repository, file := DiffFile(link, link.ref))
        return [file]
    if not link.base:
        return []
    output, _, whole = repository.compare("--raw", "--patch", link.base, link.head, limit=limit + 2**20)
    listing, _, patch = output.partition(b"\0\0")
    sections = re.split(rb"(?m)^(?=diff --git )", patch)[1 : None if whole else -1][::-1]
    files = []
    for file, parts in _listed(link, listing):
        if len(sections) >= parts:
            own = [sections.pop() for _ in range(parts)]
            file.patch = b"".join(own)
            file.take(b"".join(_without_second_head(own)))
        files.append(file)
    return files


def read_file_diff(repository: Repository, file: DiffFile, *options: str) -> None:
    """Read one file's diff. A file that the link does not change is shown whole, as context."""
    link = file.link
    paths = [f":(top,literal){path}" for path in (file.path, file.old_path) if path]
    compared = f"--unified={file.context}", *options, link.base or repository.empty_tree, link.head
    patch, _, whole = repository.compare(*compared, "--", *paths, limit=MOST_BYTES)
    file.patch = patch if whole else b""
    file.take(patch if link.base else patch.replace(b"\n+", b"\n "), whole=whole)


def read_patch(repository: Repository, link: CodeLink) -> list[DiffFile]:
    """For `git apply`, so with binary files too. A file that is beyond the limits has no `patch`."""
    files, room = read_diff(repository, link), MOST_BYTES
    for file in (each for each in files if b"\nBinary files " in each.patch and not each.hunks):
        file.patch = b""
        if room > 0:
            read_file_diff(repository, file, "--binary")
            room -= len(file.patch)
    return files


def without_white_space(repository: Repository, files: list[DiffFile]) -> None:
    """Read these files again, with the changes of white space left out."""
    for file in (each for each in files if each.hunks and each.link.base):
        read_file_diff(repository, file, "--ignore-all-space")
        file.about = dotted([file.about, None if file.hunks else "only white space changed"])


def patch_text(files: list[DiffFile]) -> str:
    """For a pager, with all that a terminal would obey made visible."""
    lines = []
    for file in files:
        old, new = printable(file.old_path or file.path), printable(file.path)
        about = dotted([file.about, "very large, and not read" if file.hunks is None else None])
        lines += [f"diff --git a/{old} b/{new}", *filter(None, [about]), f"--- a/{old}", f"+++ b/{new}"]
        lines += [each.text if each.sign == "@" else each.sign + each.text for each in file.lines]
    return "".join("\t".join(map(literal, line.split("\t"))) + "\n" for line in lines)


def _listed(link: CodeLink, listing: bytes) -> Iterator[tuple[DiffFile, int]]:
    """The files of a raw listing, each with how many sections of the patch it has."""
    parts = iter(os.fsdecode(listing).split("\0"))
    for facts in parts:
        if facts.count(" ") != 4 or not (path := next(parts, "")):
            return
        old_mode, mode, old_id, id, status = facts.removeprefix(":").split(" ")
        old_path, about = "", _STATUSES.get(status, "")
        if status.startswith("R"):
            old_path, path = path, next(parts, "")
            about = f"renamed from {printable(old_path)}"
        new_mode = status[0] in "MR" and old_mode != mode
        about = dotted([about, f"mode {old_mode[-3:]} → {mode[-3:]}" if new_mode else None, _MODES.get(mode)])
        yield DiffFile(link, path, old_path, about, blobs=f"{old_id} {id} {mode}"), 2 if status == "T" else 1


def _without_second_head(sections: list[bytes]) -> list[bytes]:
    """A file that changes its type is deleted in one section and made in the next."""
    return [sections[0], *(b"@@ " + each.partition(b"\n@@ ")[2] for each in sections[1:] if b"\n@@ " in each)]
