"""Facts about commits. Each is a function of their ids, so it is worked out once and cached."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

from guildboard.core.base.folders import FOLDERS, name_for
from guildboard.core.git.runner import Repository, git_version
from guildboard.core.user.files import read_state, write_state

T = TypeVar("T")

_MOST_KEPT = 8000


class CommitFacts:
    """Values are JSON, so a tuple comes back as a list. Several threads may share one."""

    def __init__(self, path: Path, made_by: str) -> None:
        self._path = path
        self._made_by = made_by
        self._known: dict[str, Any] = read_state(path, lambda stored: dict(stored[made_by])) or {}
        self._changed = False

    def get(self, *key: object) -> Any:
        return self._known.get(_name(key))

    def put(self, value: T, *key: object) -> T:
        if self._known.pop(_name(key), None) != value:
            self._changed = True
        self._known[_name(key)] = value
        return value

    def remember(self, work: Callable[[], Any], *key: object) -> Any:
        name = _name(key)
        if (known := self._known.pop(name, None)) is None:
            return self.put(work(), *key)
        self._known[name] = known
        return known

    def save(self) -> None:
        """Write the cache, with the facts that were used last."""
        if self._changed:
            self._changed = False
            self._known = dict(list(self._known.items())[-_MOST_KEPT:])
            with suppress(OSError):  # a cache that cannot be written only costs time
                write_state(self._path, {self._made_by: self._known.copy()}, synced=False)


def facts_of(repository: Repository) -> CommitFacts:
    """A repository's cache. An upgrade of guildboard or git empties it, as does deepening a clone."""
    shallow = repository.common / "shallow"
    made_by = name_for(_own_source(), git_version(), shallow.exists() and shallow.stat().st_mtime_ns)
    return _facts(FOLDERS.cache / "code" / f"{name_for(repository.common)}.json", made_by)


_facts = lru_cache(maxsize=16)(CommitFacts)


@cache
def _own_source() -> int:
    paths = (path for name in ("git", "work") for path in (Path(__file__).parents[1] / name).glob("*.py"))
    return crc32(b"".join(path.read_bytes() for path in sorted(paths)))


def _name(key: Iterable[object]) -> str:
    return " ".join(map(str, key))
