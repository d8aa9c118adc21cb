"""One record's new bytes, and the steps that put them on disk all at once or not at all."""

import difflib
import os
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from guildboard.core.base.errors import GuildboardError, PartialError, UnreadableError
from guildboard.core.base.text import printable
from guildboard.core.kinds import Kind
from guildboard.core.store.files import read_file

_READ = 0o444
_READ_AND_WRITE = 0o666


class RacedError(Exception):
    """A writer that ignores the lock got there first. Nothing was changed."""


@dataclass(frozen=True)
class Change:
    path: Path
    data: bytes
    expected: Mapping[Path, bytes | None]
    """What `path` and the record's other places must still hold; None for nothing. The others are emptied."""
    source: Path | None = None
    """The file that `data` was patched from."""
    record: tuple[Kind, str] | None = None
    """The kind and the id of what it holds."""

    @property
    def removed(self) -> list[Path]:
        return [path for path, data in self.expected.items() if data is not None and path != self.path]

    def diff(self, base: Path) -> str:
        def name(side: str, path: Path | None) -> str:
            return f"{side}/{printable(path.relative_to(base).as_posix())}" if path else "/dev/null"

        def between(old: Path | None, new: Path | None) -> str:
            before = (self.expected[old] if old else None) or b""
            was, now = ([*map(bytes.decode, it.splitlines())] for it in (before, self.data if new else b""))
            lines = difflib.unified_diff(was, now, name("a", old), name("b", new), lineterm="")
            return "".join(f"{line}\n" for line in lines)

        others = (between(path, None) for path in self.removed if path != self.source)
        return between(self.source, self.path) + "".join(others)

    def apply(self) -> None:
        filled = temporary_file(self.path, self.data, self._give_access)
        with _directories(self.path.parent), filled as temporary:
            if read_file(temporary) != self.data:
                raise GuildboardError("the disk did not keep what was written")
            for path in self.expected:
                self._check(path)
            if self.expected[self.path] is not None:
                os.replace(temporary, self.path)
            else:
                try:
                    os.link(temporary, self.path)
                except FileExistsError:
                    raise RacedError from None
            _sync_directory(self.path.parent)
            self._remove_copies()

    def _give_access(self, path: Path) -> None:
        if self.source is None:
            share_like_folder(path)
            return
        try:
            _copy_owner(facts := self.source.stat(), path)
            path.chmod(stat.S_IMODE(facts.st_mode))
        except FileNotFoundError:
            raise RacedError from None

    def _check(self, path: Path) -> None:
        try:
            found = read_file(path)
        except FileNotFoundError:
            found = None
        except UnreadableError:
            raise RacedError from None
        if found != self.expected[path]:
            raise RacedError

    def _remove_copies(self) -> None:
        # The source goes last, so that until the end the new file can be taken back.
        try:
            for path in sorted(self.removed, key=lambda path: path == self.source):
                self._check(path)
                path.unlink()
        except (OSError, RacedError) as error:
            if self.expected[self.path] is not None:
                said = f"wrote {self.path.name}, but an older copy could not be removed"
                raise PartialError(said) from error
            self.path.unlink()
            raise


@contextmanager
def temporary_file(
    beside: Path, data: bytes, give_access: Callable[[Path], None], *, durable: bool = True
) -> Iterator[Path]:
    """A filled file, named as guild-cli names its own so that every reader skips it."""
    path = beside.with_name(f".tmp-{os.getpid()}-{os.urandom(6).hex()}-{beside.name}")
    try:
        with path.open("xb") as file:
            give_access(path)
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


@contextmanager
def _directories(folder: Path) -> Iterator[None]:
    """Create `folder`, and take back what was created if the write then fails."""
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    try:
        for each in reversed(missing):
            with suppress(FileExistsError):
                each.mkdir()
                share_like_folder(each)
        yield
    except BaseException:
        for each in missing:
            with suppress(OSError):
                each.rmdir()
        raise


def _sync_directory(folder: Path) -> None:
    """So that a power cut cannot keep the removal of the old copy and lose the new one."""
    with suppress(OSError):  # Windows cannot open a directory
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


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
