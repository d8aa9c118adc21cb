"""The user's words until they are in a record: drafts as they are typed, and then confirmed actions."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from guildboard.core.base.folders import FOLDERS, name_for
from guildboard.core.base.text import json_text
from guildboard.core.rows.row import Row
from guildboard.core.store.root import Root, real_config
from guildboard.core.user.files import locked, read_state, root_state, write_state

if TYPE_CHECKING:
    from filelock import FileLock


class DraftKey(NamedTuple):
    """The form that a draft belongs to."""

    root: Path
    action: str
    targets: tuple[str, ...]

    @classmethod
    def of(cls, root: Root, action: str, rows: Iterable[Row]) -> "DraftKey":
        return cls(root.identity, action, tuple(row.id for row in rows))

    @property
    def folder(self) -> Path:
        return root_state("drafts", self.root)


@dataclass(eq=False)
class Draft:
    key: DraftKey
    fields: dict[str, str] = field(default_factory=dict)
    name: str = field(default_factory=lambda: f"{time.time_ns():x}")
    """A later draft has a greater one."""
    from_earlier_run: bool = False

    @property
    def path(self) -> Path:
        return self.key.folder / f"{name_for(*self.key[1:])}-{self.name}.json"


class Drafts:
    """A form can have several, as when an action is taken back after the next one was begun."""

    def __init__(self) -> None:
        self._typed: dict[Path, Draft] = {}
        """Those that were changed in this run."""
        self._unsaved: set[Draft] = set()

    def newest(self, key: DraftKey) -> Draft:
        """An empty one, if that form has none."""
        return max(self._of(key), key=lambda draft: draft.name, default=Draft(key))

    def put_back(self, key: DraftKey, fields: Mapping[str, str]) -> Draft:
        """Make these answers the form's newest draft."""
        for same in [each for each in self._of(key) if each.fields == fields]:
            self.keep(same, {})
        self.keep(draft := Draft(key), fields)
        return draft

    def keep(self, draft: Draft, fields: Mapping[str, str]) -> None:
        """Store what the draft holds now. With no text in any field, it is removed."""
        fields = dict(fields) if any(fields.values()) else {}
        if fields == draft.fields:
            return
        draft.fields = fields
        self._typed[draft.path] = draft
        self._unsaved.discard(draft)
        try:
            if fields:
                stored = {"action": draft.key.action, "targets": draft.key.targets, "fields": fields}
                write_state(draft.path, stored, synced=False)
            else:
                draft.path.unlink(missing_ok=True)
        except OSError:  # a home that cannot be written must not stop the work
            self._unsaved.add(draft)

    def after_a_crash(self) -> str | None:
        """What to tell the user of the drafts of this run. It has the text of any that is not on disk."""
        if unsaved := [draft.fields for draft in self._unsaved if draft.fields]:
            return f"what you had typed:\n{json_text(unsaved)}"
        typed = any(draft.fields for draft in self._typed.values())
        return "what you had typed is kept; open the same form again" if typed else None

    def _of(self, key: DraftKey) -> list[Draft]:
        found = {}
        with suppress(OSError):
            for path in key.folder.glob(f"{name_for(*key[1:])}-*.json"):
                fields = read_state(path, lambda it: {key: str(text) for key, text in it["fields"].items()})
                found[path] = Draft(key, fields or {}, path.stem.rpartition("-")[2], from_earlier_run=True)
        found |= {path: draft for path, draft in self._typed.items() if draft.key == key}
        return [draft for draft in found.values() if draft.fields]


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
