"""The one runner of `git`. A call gives an answer, a "no" or a `GitError`, and has a time limit.

Only commands that read objects and refs run in the repository, since they start no filter or driver.
"""

import hashlib
import io
import os
import re
import subprocess
import tempfile
import threading
import time
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from guildboard.core.base import programs
from guildboard.core.base.errors import GitError, NotFoundError
from guildboard.core.base.folders import make_folder
from guildboard.core.base.programs import Stop
from guildboard.core.base.text import headline, printable
from guildboard.core.store.files import MAX_BYTES
from guildboard.core.store.root import Commit

OLDEST = (2, 34)
SECONDS = 60.0
SUBMODULE = "160000"
"""The mode of its entry in a tree."""
LARGEST_COMPARED = 2 * 2**20
"""git treats a larger file as binary, and so does not read it."""

DEFINITION = (
    "^([ \t]*(async|class|def|fn|func|function|private|protected|pub|public|static) .*|[A-Za-z_$].*)$"
)
"""A line that starts a function or a class. git's own rule knows none that is indented."""
_NO_HOOKS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_GIT = ("git", "--no-pager", "--no-optional-locks", "--no-replace-objects", *_NO_HOOKS)
# A partial clone would fetch what it lacks, through whatever program its config names.
_FIXED = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "LC_ALL": "C"}
_USERS_OWN = re.compile(
    "(?!GIT_)|GIT_(?:CONFIG|CEILING_|DISCOVERY_|EXEC_|AUTHOR_|COMMITTER_|SSH|SSL_|ASKPASS|PROXY_|HTTP_|LFS_)"
)
_NO_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
_SCRATCH_CONFIG = f"""[core]
repositoryformatversion = 1
bare = true
bigFileThreshold = {LARGEST_COMPARED}
attributesFile = none
[diff "default"]
xfuncname = "{DEFINITION}"
[extensions]
objectformat = {{}}
"""
_SCRATCH_GUARD = threading.Lock()
_LAST_SECOND = 253402214400  # in the year 9999


class Answer(NamedTuple):
    output: bytes
    yes: bool = True
    whole: bool = True
    """False if it was cut off at the limit."""

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")

    @property
    def names(self) -> list[str]:
        """The parts of an answer to `-z`."""
        return os.fsdecode(self.output).split("\0")[:-1]


class Repository(NamedTuple):
    top: Path
    """The top folder of this worktree."""
    common: Path
    """The git directory that all its worktrees share."""
    hash_name: str
    trunk: str = ""
    """The branch that the user has named as its trunk, if any."""

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        """Raises `NotFoundError` where there is none or no git, and `GitError` where it cannot be read."""
        facts = ("--path-format=absolute", "--show-object-format", "--git-common-dir", "--show-toplevel")
        if not lies_in_repository(folder):
            raise NotFoundError(f"{printable(folder)} is not in a git repository")
        if (found := git_version()) < OLDEST:
            raise GitError("this needs git {}.{} or later, and yours is {}.{}".format(*OLDEST, *found))
        try:
            hash_name, common, top = run_git(folder, "rev-parse", *facts).text.split("\n", 2)
        except GitError as error:
            raise NotFoundError(str(error)) if "not a git repository (or" in str(error) else error from None
        return cls(Path(top), Path(common), hash_name)

    def ask(self, *arguments: str, given: bytes = b"", limit: int | None = None) -> Answer:
        return run_git(self.top, *arguments, given=given, limit=limit)

    def scratch(self, *words: str, given: bytes = b"", limit: int | None = None, **settings: str) -> Answer:
        """Ask in a git directory of our own, which borrows the objects and takes any that git writes.

        No config, attribute or hook of the repository reaches it, so none can hide a change.
        """
        folder = _scratch_folder(self.common, self.hash_name)
        settings |= {"GIT_DIR": str(folder), "GIT_SHALLOW_FILE": str(self.common / "shallow"), **_NO_CONFIG}
        start = Path(settings.get("GIT_WORK_TREE", folder))
        return run_git(start, *words, given=given, limit=limit, **settings)

    def compare(self, *arguments: str, limit: int | None = None) -> Answer:
        return self.scratch("diff-tree", "-r", "-z", "-M", *arguments, limit=limit)

    def changed_by(self, parents: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
        """The paths in which each of these commits differs from the parent that is given for it."""
        given = "".join(f"{' '.join([id, *parent])}\n" for id, parent in parents.items()).encode()
        found: dict[str, list[str]] = {id: [] for id in parents}
        paths: list[str] = []
        for name in self.scratch("diff-tree", "--stdin", "-r", "-z", "--name-only", given=given).names:
            if name in found:
                paths = found[name]
            else:
                paths.append(name)
        return found

    def config(self) -> dict[str, str]:
        """The settings that the user's config files give in this worktree."""
        parts = iter(self.ask("config", "--list", "--show-scope", "-z").names)
        scoped = zip(parts, parts, strict=True)
        found = (entry.partition("\n") for scope, entry in scoped if scope != "command")
        return {key: value if given else "true" for key, given, value in found}

    @property
    def empty_tree(self) -> str:
        return hashlib.new(self.hash_name, b"tree 0\0").hexdigest()

    @property
    def branch(self) -> str:
        found = self.ask("symbolic-ref", "--quiet", "HEAD")
        name = found.text.removeprefix("refs/heads/")
        return printable(name) if found.yes else f"detached at {self.commit('HEAD').id[:7]}"

    def worktrees(self) -> str:
        """git's list of the worktrees, which differs after any commit or checkout."""
        return self.ask("worktree", "list", "--porcelain").text

    def holds(self, path: Path) -> bool:
        return self.place_of(path) is not None

    def place_of(self, path: Path) -> str | None:
        """The path from the top of the worktree, or None for one outside it."""
        path = real(path)
        for above in [self.top] if path.is_relative_to(self.top) else (path, *path.parents):
            with suppress(OSError):
                if above.samefile(self.top):  # git may spell it in another letter case or Unicode form
                    return "/".join(path.relative_to(above).parts)
        return None

    def ignored(self, paths: Sequence[str]) -> list[str]:
        """The paths among these that git ignores."""
        inside = {f"./{place}": path for path in paths if (place := self.place_of(Path(path)))}
        given = b"\0".join(map(os.fsencode, inside))
        names = self.ask("check-ignore", "-z", "--stdin", given=given).names if inside else []
        return [inside[each] for each in names if each in inside]

    def object_id(self, revision: str) -> str | None:
        if "\0" in revision:
            return None
        found = self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", revision).text
        return found if re.fullmatch("[0-9a-f]{40,64}", found) else None

    def commit(self, revision: str) -> Commit:
        """Raises `NotFoundError`."""
        found = self.object_id(revision)
        if not (commits := self._commits("--max-count=1", found) if found else []):
            shallow = " (this clone is shallow)" if (self.common / "shallow").exists() else ""
            raise NotFoundError(f"git knows no commit {headline(printable(revision), 80)!r} here{shallow}")
        name = re.split(r"[~^@:]", revision)[0]
        both = all(self.object_id(f"refs/{folder}/{name}") for folder in ("tags", "heads"))
        note = f"the tag {printable(name)}, not the branch heads/{printable(name)}" if both else ""
        return commits[0]._replace(note=note)

    def recent(self, folder: Path, most: int) -> list[Commit]:
        """The commits that changed something in `folder`."""
        place = self.place_of(folder) or ""
        paths = {f":(top,literal,icase){unicodedata.normalize(form, place)}" for form in ("NFC", "NFD")}
        return self._commits(f"--max-count={most}", "--ignore-missing", "HEAD", "--", *paths)

    def files(self, tree: str, *options: str) -> Iterator[tuple[str, str, str]]:
        """The path, mode and object id of each entry of a tree."""
        for line in self.ask("ls-tree", "-z", *options, tree).names:
            facts, _, path = line.partition("\t")
            yield path, facts[:6], facts.rpartition(" ")[2]

    def blobs(self, ids: Sequence[str]) -> list[bytes | None]:
        """The contents of the first blobs, up to 16 MiB. None for a first one that is missing or larger."""
        given = "".join(f"{each}\n" for each in ids).encode()
        answer = io.BytesIO(self.ask("cat-file", "--batch", given=given, limit=MAX_BYTES + 200).output)
        found: list[bytes | None] = []
        while len(header := answer.readline().split()) == 3:
            if len(data := answer.read(int(header[2]) + 1)) <= int(header[2]):
                break
            found.append(data[:-1])
        return found or [None]

    def _commits(self, *selection: str) -> list[Commit]:
        form = "--encoding=UTF-8", "--no-commit-header", "--format=%H %ct %s"
        listing = self.ask("rev-list", *form, *selection)
        lines = (line.split(" ", 2) for line in listing.output.decode(errors="replace").split("\n")[:-1])
        return [
            Commit(id, datetime.fromtimestamp(min(int(seconds or 0), _LAST_SECOND), UTC), subject)
            for id, seconds, subject in lines
        ]


def lies_in_repository(folder: Path) -> bool:
    """Whether git is worth asking. It costs no process."""
    return any(os.path.lexists(above / ".git") for above in (real(folder), *real(folder).parents))


def real(path: Path | str) -> Path:
    """git knows a path only without its symlinks."""
    return Path(os.path.realpath(path))


def git_version() -> tuple[int, ...]:
    return _version_on(os.environ.get("PATH"))


@cache
def _version_on(search_path: str | None) -> tuple[int, ...]:
    """`search_path` is only the key under which the answer is kept."""
    return tuple(map(int, re.findall(r"\d+", run_git(Path(os.sep), "version").text)[:2]))


def users_environment() -> dict[str, str]:
    """Inside a hook, GIT_DIR and the like would name another repository than the one that we mean."""
    return {name: value for name, value in os.environ.items() if _USERS_OWN.match(name)}


def as_options(settings: Mapping[str, str]) -> list[str]:
    return [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]


def run_as_user(
    folder: Path, *words: str, settings: Mapping[str, str] = {}, stop: Stop = lambda: False, given: str = ""
) -> None:
    """Run git with the user's config, identity and hooks. Raises `GitError` with the end of its output."""
    command = ["git", *as_options(settings), *words]
    status, said = programs.run_unattended(command, folder, users_environment(), stop, given)
    if status:
        raise GitError(f"git {words[0]} failed: {said or f'it ended with {status}'}")


def run_git(
    folder: Path, *arguments: str, given: bytes = b"", limit: int | None = None, **settings: str
) -> Answer:
    """Exit status 1 with no error printed is a "no". `settings` go into the environment."""
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(given)  # to a file, since a pipe would fill while git waits for us to read
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                [*_GIT, "-C", str(folder), *arguments],
                env=users_environment() | _FIXED | settings,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise NotFoundError("this needs the `git` program, which is not installed") from None
        except OSError as error:
            raise GitError(f"git cannot be run: {error.strerror}") from None
        started, watchdog = time.monotonic(), threading.Timer(SECONDS, programs.end, [process])
        watchdog.daemon = True
        watchdog.start()
        with process:
            assert process.stdout
            output = process.stdout.read(-1 if limit is None else limit + 1)
        watchdog.cancel()
        stderr.seek(0)
        said = stderr.read(2000).decode(errors="replace").strip()
    if limit is not None and len(output) > limit:
        return Answer(output[:limit], whole=False)
    if process.returncode < 0 and time.monotonic() - started >= SECONDS:
        raise GitError(f"git {arguments[0]} did not finish in {SECONDS:g} s, and was stopped")
    if process.returncode not in (0, 1) or (process.returncode and re.search("(?m)^(error|fatal):", said)):
        raise GitError(f"git said: {headline(said, 300) or f'nothing, and ended with {process.returncode}'}")
    return Answer(output, yes=not process.returncode)


def temporary_folder(*key: object) -> Path:
    """The temporary folder for a key, which is removed when we exit. The system may empty it sooner."""
    # Of two threads that made one at once, the second would have it removed while git works in it.
    with _SCRATCH_GUARD:
        return Path(_temporary(*key).name)


_temporary = cache(lambda *key: tempfile.TemporaryDirectory(prefix="guildboard-git-"))


def _scratch_folder(common: Path, hash_name: str) -> Path:
    """Made again if a part is missing, since systems clear out old temporary files."""
    folder, parts = temporary_folder(common), ("HEAD", "refs", "objects/info/alternates", "config")
    with _SCRATCH_GUARD:
        if not all((folder / name).exists() for name in parts):
            make_folder(folder / "objects/info")
            make_folder(folder / "refs")
            (folder / "HEAD").write_text("ref: refs/heads/none\n")
            (folder / "objects/info/alternates").write_bytes(os.fsencode(common / "objects") + b"\n")
            (folder / "config").write_text(_SCRATCH_CONFIG.format(hash_name))
    return folder
