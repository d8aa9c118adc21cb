"""Private worktrees, in which merges are made aside and checks run. Only here do we ever reset or clean.

Each shares the repository's objects, refs and config, but is not registered in it, so that nothing lists it.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path

from guildboard.core.base.errors import GitError
from guildboard.core.base.folders import FOLDERS, make_folder, name_for
from guildboard.core.base.programs import Stop
from guildboard.core.base.text import listed
from guildboard.core.git.runner import SUBMODULE, Repository, real, run_as_user
from guildboard.core.git.standing import NOBODY
from guildboard.core.user.files import locked

_WHOLE_AND_QUIET = {
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "core.fsmonitor": "",
    "submodule.recurse": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_OF_THAT_CHECKOUT = ("core.worktree", "core.bare", "core.sparse", "index.sparse", "include")


class PrivateWorktree:
    def __init__(self, repository: Repository, folder: Path, stop: Stop) -> None:
        """`repository` is the user's checkout, whose settings apply. `stop` ends any call of git."""
        self.folder = folder
        self.git = repository._replace(top=folder)
        self._users = repository
        self._stop = stop

    def run(self, *arguments: str, hooks: bool = True) -> None:
        """Run git here as the user, or without `hooks` as nobody. Raises `GitError` and `StoppedError`."""
        settings = self._settings if hooks else self._settings | NOBODY | {"core.hookspath": os.devnull}
        run_as_user(self.folder, *arguments, settings=settings, stop=self._stop)

    def check_out(self, commit: str) -> None:
        """Hold exactly this commit, detached. Ignored files stay, unless the folder must be made anew."""
        try:
            self._reset(commit)
        except (GitError, OSError):
            if self.folder.exists():
                shutil.rmtree(self.folder)
            self._reset(commit)

    def add_submodules(self) -> None:
        """Check out the submodules that the user has, each from their own copy. Raises `GitError`."""
        if not (self.folder / ".gitmodules").exists():
            return
        for path, mode, commit in self.git.files("HEAD", "-r"):
            if mode == SUBMODULE and os.path.lexists(self._users.top / path / ".git"):
                users = Repository.around(self._users.top / path)
                inner = PrivateWorktree(users, self.folder / path, self._stop)
                inner.check_out(commit)
                inner.add_submodules()

    def _reset(self, commit: str) -> None:
        own = self.folder / ".git"
        make_folder(own)
        # A lock or a half-made merge may be left. The index is kept, so that only what differs is written.
        for left in (each for each in own.iterdir() if each.name != "index"):
            shutil.rmtree(left) if left.is_dir() else left.unlink()
        (own / "commondir").write_bytes(os.fsencode(self._users.common) + b"\n")
        (own / "HEAD").write_text(f"{commit}\n")
        (own / "reftable").mkdir()  # where a repository of that format keeps this worktree's HEAD
        self.run("update-ref", "--no-deref", "HEAD", commit, hooks=False)
        # Python trusts its bytecode if the source has the same size, and the same time to the second.
        for folder in {os.path.dirname(path) for path in self.git.ask("ls-files", "-z", "*.py").names}:
            if real(cached := self.folder / folder / "__pycache__").is_relative_to(real(self.folder)):
                shutil.rmtree(cached, ignore_errors=True)
        self.run("read-tree", "--reset", "-u", commit, hooks=False)
        self.run("clean", "-ffdq", hooks=False)
        # git exits with 0 when a partial clone lacks a file's content.
        if missing := self.git.ask("ls-files", "-z", "--deleted").names:
            raise GitError(f"git could not write {listed(missing)}")

    @cached_property
    def _settings(self) -> dict[str, str]:
        """What makes git act here as in the user's checkout, where `includeIf` may set an identity."""
        theirs, ours = self._users.config(), self.git.config()
        found = {key: value for key, value in theirs.items() if ours.get(key) != value}
        if hooks := theirs.get("core.hookspath"):
            found["core.hookspath"] = os.path.join(self._users.top, os.path.expanduser(hooks))
        kept = {key: value for key, value in found.items() if not key.startswith(_OF_THAT_CHECKOUT)}
        return kept | _WHOLE_AND_QUIET


@contextmanager
def private_worktree(repository: Repository, stop: Stop = lambda: False) -> Iterator[PrivateWorktree]:
    """The first of the repository's pool that nobody is using. Raises `OSError`."""
    pool = FOLDERS.cache / "worktrees" / name_for(repository.common)
    for number in count(1):
        lock = locked(pool / f"{number}.lock", 0)
        with suppress(TimeoutError):
            lock.acquire()
            break
    try:
        yield PrivateWorktree(repository, pool / str(number), stop)
    finally:
        lock.release()
