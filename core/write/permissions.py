"""Giving what we create the access that its place has, so that it shuts out nobody who shares the root."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_READ = 0o444
_READ_AND_WRITE = 0o666


def copy_access(source: Path, path: Path) -> None:
    """For a file that takes the place of `source`."""
    facts = source.stat()
    _copy_owner(facts, path)
    path.chmod(stat.S_IMODE(facts.st_mode))


def share_like_folder(path: Path) -> None:
    """A new file or folder is open to those who may write in its folder, whatever our umask is."""
    folder = path.parent.stat()
    shared = sum(bits for bits in (0o070, 0o007) if folder.st_mode & bits & 0o222)
    _widen(path, folder, folder.st_mode & shared & (0o777 if path.is_dir() else _READ_AND_WRITE))


def readable_like_folder(path: Path) -> None:
    """For the lock, which guild-cli would take for stale if it could not read it."""
    folder = path.parent.stat()
    _widen(path, folder, (folder.st_mode | folder.st_mode << 2) & _READ)


def _widen(path: Path, folder: os.stat_result, bits: int) -> None:
    _copy_owner(folder, path)
    with suppress(OSError):  # some file systems have no modes
        path.chmod(stat.S_IMODE(path.stat().st_mode) | bits)


def _copy_owner(facts: os.stat_result, path: Path) -> None:
    """Only root may give a file away, but anyone may give it to a group of their own."""
    for owner in (facts.st_uid, -1) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(path, owner, facts.st_gid)
            return
