"""Confirmed actions in the state folder, from their confirmation until they are written or given up."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guildboard.core.base.folders import FOLDERS, name_for
from guildboard.core.store.root import real_config
from guildboard.core.user.files import locked, read_state, write_state

if TYPE_CHECKING:
    from filelock import FileLock


@dataclass(eq=False)
class Confirmed:
    root: str
    """The path of its config."""
    action: str
    label: str
    actor: str | None
    target: str | None
    parts: list[str]
    answers: dict[str, str]
    at: str
    cause: str = ""
    """Why it is not in its file, once that is known."""
    receipt: dict[str, Any] | None = None
    done: dict[str, str] = field(default_factory=dict)
    """The steps that are written, each with its id."""
    owner: str = ""
    name: str = field(default_factory=lambda: os.urandom(8).hex())

    def is_of(self, identity: Path) -> bool:
        return real_config(self.root) == identity

    @property
    def headline(self) -> str:
        return f"{self.label} {self.target or ''}".strip() + f" {self.cause}"

    @property
    def text(self) -> str:
        answers = (f"{name}: {value}" for name, value in self.answers.items() if value)
        return "\n".join([self.headline, *answers])


class OutboxFiles:
    """Those of one workbench. It holds a lock while it runs, which the system frees however it ends."""

    def __init__(self) -> None:
        self._owner = os.urandom(8).hex()
        self._running: FileLock | None = None

    def store(self, entry: Confirmed) -> None:
        """Raises `OSError`."""
        if self._running is None:
            lock = _lock_of(self._owner)
            lock.acquire()
            self._running = lock
        entry.owner = self._owner
        write_state(_path(entry), asdict(entry))

    def remove(self, entry: Confirmed) -> None:
        with suppress(OSError):
            _path(entry).unlink()

    def left_behind(self, identity: Path) -> Iterator[Confirmed]:
        """By workbenches that have ended. A file that we cannot understand is left alone."""
        for path in _folder().glob("*/*.json"):  # an entry may spell its root through a symlink
            entry = read_state(path, lambda stored: Confirmed(**stored))
            if entry and entry.is_of(identity) and entry.owner != self._owner and str(entry.owner).isalnum():
                with suppress(OSError):
                    with _lock_of(entry.owner) as lock:
                        Path(lock.lock_file).unlink(missing_ok=True)
                    yield entry

    def close(self) -> None:
        if self._running and self._running.is_locked:
            self._running.release()
            with suppress(OSError):
                os.unlink(self._running.lock_file)


def _folder() -> Path:
    return FOLDERS.state / "outbox"


def _path(entry: Confirmed) -> Path:
    return _folder() / name_for(entry.root) / f"{entry.name}.json"


def _lock_of(owner: str) -> "FileLock":
    return locked(_folder() / f"{owner}.lock", 0)
