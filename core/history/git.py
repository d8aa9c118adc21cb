"""Running `git`. Only commands that read objects and refs are used, since they run no filter or driver."""

import hashlib
import os
import re
import subprocess
import tempfile
from collections.abc import Generator, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from guildboard.core.errors import NotFoundError
from guildboard.core.store.files import MAX_BYTES, printable
from guildboard.core.store.root import Commit
from guildboard.core.text import headline

_NO_HOOKS = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
_GIT = ("git", "--no-pager", "--no-optional-locks", "--no-replace-objects", *_NO_HOOKS)
# A partial clone would fetch what it lacks, through whatever program its config names.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_USERS_OWN = ("GIT_CONFIG", "GIT_CEILING_", "GIT_DISCOVERY_", "GIT_EXEC_")
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short")
LARGEST_COMPARED = 2 * 2**20
"""git treats a larger file as binary, and so does not read it."""
_OBJECT_ID = re.compile(rb"[0-9a-f]{40,64}")
_LAST_SECOND = 253402214400  # in the year 9999


class Repository(NamedTuple):
    top: Path
    """Of this worktree."""
    common: Path
    """The git directory that all its worktrees share."""
    hash_name: str

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        """Raises `NotFoundError`, which says why there is none."""
        facts = ("--path-format=absolute", "--show-object-format", "--git-common-dir", "--show-toplevel")
        answer = os.fsdecode(_run(folder, "rev-parse", *facts))
        hash_name, common, top = answer.removesuffix("\n").split("\n", 2)
        return cls(Path(top), Path(common), hash_name)

    @property
    def branch(self) -> str:
        try:
            name = os.fsdecode(_run(self.top, "symbolic-ref", "HEAD")).strip()
            return printable(name.removeprefix("refs/heads/"))
        except NotFoundError:
            return f"detached at {self.commit('HEAD').id[:7]}"

    @property
    def position(self) -> object:
        """Differs after a commit, a checkout or a new worktree. It is one call, so it can be polled."""
        return self.answer("worktree", "list", "--porcelain")

    @property
    def merging(self) -> bool:
        return self.object_id("MERGE_HEAD") is not None

    def holds(self, path: Path) -> bool:
        return real(path).is_relative_to(self.top)

    def ignored(self, paths: Sequence[str]) -> list[str]:
        """Those of them that git ignores."""
        inside = {os.fsencode(real(path)): path for path in paths if self.holds(Path(path))}
        listing = self.answer("check-ignore", "-z", "--stdin", given=b"\0".join(inside)) if inside else b""
        return [inside[each] for each in listing.split(b"\0") if each in inside]

    def commit(self, revision: str) -> Commit:
        # In two steps, since `:/words` would take the suffix for more words.
        found = self.object_id(revision)
        if not (commit_id := found and self.object_id(f"{found}^{{commit}}")):
            shallow = " (this clone is shallow)" if (self.common / "shallow").exists() else ""
            raise NotFoundError(f"git knows no commit {headline(printable(revision), 80)!r} here{shallow}")
        name = re.split(r"[~^@:]", revision)[0]
        both = all(self.object_id(f"refs/{folder}/{name}") for folder in ("tags", "heads"))
        note = f"the tag {printable(name)}, not the branch heads/{printable(name)}" if both else ""
        return self._commits("--max-count=1", commit_id)[0]._replace(note=note)

    def recent(self, folder: Path, most: int) -> list[Commit]:
        """Those that changed something in `folder`."""
        return self._commits(f"--max-count={most}", "HEAD", "--", self._pathspec(folder))

    def tree(self, commit: Commit, folders: Sequence[Path]) -> Iterator[tuple[str, str, str]]:
        """The path, mode and object id of each file."""
        listing = _run(self.top, "ls-tree", "-r", "-z", commit.id, "--", *map(self._pathspec, folders))
        top = os.path.join(self.top, "")
        for line in os.fsdecode(listing).split("\0")[:-1]:
            facts, _, path = line.partition("\t")
            yield top + path.replace("/", os.sep), facts[:6], facts.rpartition(" ")[2]

    def blobs(self, ids: Sequence[str]) -> Generator[bytes | None, None, None]:
        """In order, up to one that is missing or too large, which is None."""
        given = "".join(f"{each}\n" for each in ids).encode()
        with _start(self.top, ["cat-file", "--batch"], given, subprocess.DEVNULL) as process:
            assert process.stdout
            for _ in ids:
                header = process.stdout.readline().split()
                if len(header) != 3 or int(header[2]) > MAX_BYTES:
                    yield None
                    return
                data = process.stdout.read(int(header[2]) + 1)
                yield data[:-1] if len(data) > int(header[2]) else None

    def compare(self, *arguments: str, limit: int) -> tuple[bytes, bool]:
        """At most `limit` bytes of `diff-tree`, and whether that is all. Raises `NotFoundError`."""
        limited = ("--bare", "-c", f"core.bigFileThreshold={LARGEST_COMPARED}")
        command = [*limited, "diff-tree", "-r", "-z", "-M", *_PLAIN_DIFF, *arguments]
        # With no worktree and no index, an agent's .gitattributes cannot hide a file as binary.
        unattributed = {"GIT_INDEX_FILE": str(self.common / "no index"), "GIT_ATTR_SOURCE": self.empty_tree}
        settings = {"GIT_DIR": str(self.common), **unattributed}
        with _start(self.common, command, b"", subprocess.DEVNULL, settings) as process:
            assert process.stdout
            output = process.stdout.read(limit + 1)
            if len(output) > limit:
                process.kill()
        if process.returncode and len(output) <= limit:
            raise NotFoundError("git cannot compare these commits; this clone may lack their files")
        return output[:limit], len(output) <= limit

    @property
    def empty_tree(self) -> str:
        return hashlib.new(self.hash_name, b"tree 0\0").hexdigest()

    def worktrees(self) -> list[Path]:
        lines = os.fsdecode(self.answer("worktree", "list", "--porcelain", "-z")).split("\0")
        return [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]

    def _pathspec(self, folder: Path) -> str:
        return f":(top,literal){'/'.join(real(folder).relative_to(self.top).parts)}"

    def object_id(self, revision: str) -> str | None:
        if "\0" in revision:
            return None
        answer = self.answer("rev-parse", "--quiet", "--verify", "--end-of-options", revision).strip()
        return answer.decode() if _OBJECT_ID.fullmatch(answer) else None

    def _commits(self, *selection: str) -> list[Commit]:
        listing = self.answer("rev-list", "--encoding=UTF-8", "--format=%H %ct %s", *selection)
        lines = (line.split(" ", 2) for line in listing.decode(errors="replace").split("\n")[1::2])
        return [
            Commit(id, datetime.fromtimestamp(min(int(seconds or 0), _LAST_SECOND), UTC), subject)
            for id, seconds, subject in lines
        ]

    def answer(self, *arguments: str, given: bytes = b"") -> bytes:
        """Empty where git says no."""
        try:
            return _run(self.top, *arguments, given=given)
        except NotFoundError:
            return b""


def real(path: Path | str) -> Path:
    """git knows a path only without its symlinks."""
    return Path(os.path.realpath(path))


def _start(
    folder: Path, arguments: Sequence[str], given: bytes, stderr: int, settings: Mapping[str, str] = {}
) -> "subprocess.Popen[bytes]":
    # Inside a hook, GIT_DIR and the like would name another repository than the root's.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_USERS_OWN)
    }
    try:
        # From a file, since a pipe would fill while git waits for us to read its answers.
        with tempfile.TemporaryFile() if given else open(os.devnull, "rb") as stdin:
            if given:
                stdin.write(given)
                stdin.seek(0)
            command = [*_GIT, "-C", str(folder), *arguments]
            return subprocess.Popen(
                command,
                env={**environment, **_OFFLINE, **settings},
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
    except OSError as error:
        raise NotFoundError(f"this needs the `git` program, which cannot be run: {error.strerror}") from None


def _run(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    with _start(folder, arguments, given, subprocess.PIPE) as process:
        output, said = process.communicate()
    if process.returncode:
        raise NotFoundError(f"git said: {headline(said.decode(errors='replace').strip(), 300)}")
    return output
