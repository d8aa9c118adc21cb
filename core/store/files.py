"""Where files come from: the interface that the reader sees, and the disk behind it."""

import errno
import os
import stat
import time
from pathlib import Path
from typing import Literal, Protocol

from guildboard.core.base.errors import DeniedError, UnreadableError
from guildboard.core.base.text import printable

MAX_BYTES = 16 * 1024 * 1024
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
SYMLINK = "is a symlink, which guild-cli refuses inside a store"
_JUST_CREATED_SECONDS = 2

Form = Literal["file", "folder", "link"]


class Files(Protocol):
    """`list` and `read` raise `FileNotFoundError` for what is not there, else `UnreadableError`."""

    def list(self, folder: str) -> dict[str, Form]: ...

    def read(self, path: str, *, follow: bool = False) -> bytes: ...

    def just_created(self, path: str) -> bool:
        """Whether a writer may still be about to fill it."""


def read_file(path: str | os.PathLike[str], limit: int = MAX_BYTES, *, follow: bool = False) -> bytes:
    """A regular file's bytes, without hanging on a FIFO, following a link or swallowing a disk."""
    try:
        if not (follow or _NO_FOLLOW) and os.path.islink(path):
            raise UnreadableError(SYMLINK)
        descriptor = os.open(path, _FLAGS if follow else _FLAGS | _NO_FOLLOW)
        try:
            facts = os.fstat(descriptor)
            if not stat.S_ISREG(facts.st_mode):
                kind = "a directory" if stat.S_ISDIR(facts.st_mode) else "a FIFO or another special file"
                raise UnreadableError(f"is {kind}, not a regular file")
            data, size = b"", facts.st_size
            # The size only says how much to ask for: the file may be growing.
            while size <= limit and (more := os.read(descriptor, size + 1)):
                data += more
                if len(data) == facts.st_size:
                    break
                size = max(size, len(data))
            if size > limit:
                raise UnreadableError(f"is larger than the limit of {limit // 2**20} MiB")
            return data
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path)) from None
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise UnreadableError(SYMLINK) from None
        failure = UnreadableError if error.errno == errno.ENXIO else DeniedError  # the first is a socket
        raise failure(f"cannot be read: {error.strerror}") from None


class DiskFiles:
    read = staticmethod(read_file)

    def list(self, folder: str) -> dict[str, Form]:
        try:
            with os.scandir(folder) as listing:
                return {
                    each.name: "link" if each.is_symlink() else "folder" if each.is_dir() else "file"
                    for each in listing
                }
        except FileNotFoundError:
            for path in (Path(folder), *Path(folder).parents):
                if path.is_symlink() and not path.exists():
                    where = "is" if str(path) == folder else f"is in {printable(path.name)},"
                    raise UnreadableError(f"{where} a symlink that leads nowhere") from None
            raise
        except OSError as error:
            raise UnreadableError(f"cannot be listed: {error.strerror}") from None

    def just_created(self, path: str) -> bool:
        try:
            return abs(time.time() - os.path.getmtime(path)) < _JUST_CREATED_SECONDS
        except OSError:
            return True


DISK = DiskFiles()
