"""Throwaway checkouts. Each borrows the repository's objects, and the repository knows nothing of it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from guildboard.core.base.folders import FOLDERS
from guildboard.core.git.runner import Repository, lend_objects, run_git
from guildboard.core.user.files import is_locked, locked


def checkout_folder(name: str) -> Path:
    return FOLDERS.cache / "checkouts" / name


@contextmanager
def checked_out(repository: Path, commit: str, folder: Path) -> Iterator[None]:
    """Also removes those that a killed process has left. Raises `GuildboardError` and `OSError`."""
    source = Repository.around(repository)
    with locked(folder.with_suffix(".lock"), 10):
        for left in [each for each in folder.parent.iterdir() if each.is_dir()]:
            if not is_locked(left.with_suffix(".lock")):
                _remove(left)
        try:
            options = "--quiet", "--template=", f"--object-format={source.hash_name}"
            run_git(folder.parent, "init", *options, folder.name)
            lend_objects(source.common, folder / ".git")
            with suppress(FileNotFoundError):
                shutil.copy(source.common / "shallow", folder / ".git")
            run_git(folder, "checkout", "--quiet", "--detach", commit)
            yield
        finally:
            _remove(folder)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()
