"""One pass over a store, or over some of its files. Bytes are always read; only parsing is skipped."""

import os
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Generic

from guildboard.core.errors import UnreadableError
from guildboard.core.store.contents import Broken, Contents, Filed, digest, understand
from guildboard.core.store.files import read_file
from guildboard.core.store.layout import R

BATCH = 2500
_JUST_CREATED_SECONDS = 2
_SECOND_LOOK_SECONDS = 0.05


def is_record_name(name: str) -> bool:
    return name[0] != "." and (name.endswith(".yaml") or name.lower().endswith((".yaml", ".yml")))


class Scan(Generic[R]):
    def __init__(self, previous: Contents[R], directory: Path, config_path: Path) -> None:
        self._previous = previous
        self._store = previous.store
        self._prefix = os.path.join(directory, "")
        self._not_a_record = config_path.name if config_path.parent == directory else None
        self._files: dict[str, Filed[R]] = {}
        self._broken: dict[str, Broken] = {}
        self._unlisted: dict[str, str] = {}
        self._skipped: set[str] = set()
        self._vanished: set[str] = set()
        self._absent = False
        self._came: list[Filed[R]] = []
        self._revisited: Collection[str] | None = None

    def walk(self) -> Iterator[tuple[str, int]]:
        """Read every file, pausing before each batch with its folder and size."""
        gone: list[str] = []
        for folder, names in self._listings():
            for start in range(0, len(names), BATCH):
                batch = names[start : start + BATCH]
                yield folder, len(batch)
                gone += [name for name in batch if not self._read(name)]
        if gone:
            self._look_again(gone)
        self._retry_empty()

    def revisit(self, names: Collection[str]) -> None:
        """Read these files again, and keep what is known of the rest."""
        before = self._previous
        self._files, self._broken = before.files.copy(), dict(before.broken)
        self._unlisted, self._skipped = dict(before.unlisted), set(before.skipped)
        self._vanished, self._absent = set(before.vanished), before.absent
        self._revisited = self.reread(names)

    def reread(self, names: Collection[str]) -> set[str]:
        """Also in a pause of `walk`, right after `contents`. Returns every place that was looked at."""
        wanted = {
            copy for name in names for copy in (name, *self._copies(name)) if copy != self._not_a_record
        }
        self._vanished -= wanted
        for name in sorted(wanted, key=lambda name: self._stage(name.rpartition("/")[0])):
            folder = name.rpartition("/")[0]
            if "" not in self._unlisted and folder not in self._unlisted:
                self._files.pop(name, None)
                self._broken.pop(name, None)
                self._read(name)
        self._retry_empty()
        return wanted

    def contents(self) -> Contents[R]:
        """The very same object as before when nothing differs, so that nothing is derived again."""
        before = self._previous
        absent = self._absent and not self._files and not self._broken
        rest = (dict(self._broken), dict(self._unlisted), frozenset(self._skipped), frozenset(self._vanished))
        files, came = self._files, self._came
        gone = []
        if len(before.files) + len(came) != len(files):
            names = before.files if self._revisited is None else filter(before.files.get, self._revisited)
            gone = [before.files[name] for name in names if files.get(name) is not before.files[name]]
        unchanged = (before.broken, before.unlisted, before.skipped, before.vanished)
        if came or gone or absent != before.absent or rest != unchanged:
            kept = files if self._revisited else files.copy()  # a walk may go on
            self._previous = Contents(
                self._store, before.path, kept, *rest, absent, before.tally.updated(gone, came)
            )
            self._came = []
        return self._previous

    def _stage(self, folder: str) -> int:
        lifecycle = self._store.lifecycle
        return lifecycle.index(folder) if folder in lifecycle else len(lifecycle)

    def _copies(self, name: str) -> list[str]:
        return [f"{folder}/{name.rpartition('/')[2]}" for folder in self._store.lifecycle]

    def _listings(self) -> Iterator[tuple[str, list[str]]]:
        names, folders = self._list("")
        yield "", names
        if "" in self._unlisted:
            return
        # Records only move forward, so listing in lifecycle order cannot miss one that moves meanwhile.
        for folder in sorted({*folders, *self._store.lifecycle}, key=lambda name: (self._stage(name), name)):
            if folder not in self._unlisted:
                yield folder, self._list(folder)[0]

    def _list(self, folder: str) -> tuple[list[str], list[str]]:
        names, folders = [], []
        prefix = f"{folder}/" if folder else ""
        holds_folders = self._store.nested and not folder
        path = (self._prefix + folder).rstrip(os.sep) or os.sep
        try:
            with os.scandir(path) as listing:
                for each in listing:
                    name = each.name
                    if is_record_name(name):
                        names.append(prefix + name)
                    elif name[0] == ".":
                        continue
                    elif holds_folders and each.is_symlink():
                        self._unlisted[name] = "is a symlink, which guild-cli refuses inside a store"
                    elif holds_folders and each.is_dir():
                        folders.append(name)
                    elif each.is_dir(follow_symlinks=False):
                        self._skipped.add(prefix + name)
        except FileNotFoundError:
            if os.path.islink(path):
                self._unlisted[folder] = "is a symlink that leads nowhere"
            elif not folder:
                self._absent = True
        except OSError as error:
            self._unlisted[folder] = f"cannot be listed: {error.strerror}"
        return sorted(name for name in names if name != self._not_a_record), folders

    def _read(self, name: str) -> bool:
        """False if the file is not there."""
        fingerprint = b""
        try:
            data = read_file(self._prefix + name)
            fingerprint = digest(data)
            known = self._previous.files.get(name)
            if known is not None and known.digest == fingerprint:
                self._files[name] = known
            elif (broken := self._previous.broken.get(name)) and broken.digest == fingerprint:
                self._broken[name] = broken
            else:
                self._files[name] = understand(self._store, name, data, fingerprint)[0]
                self._came.append(self._files[name])
        except FileNotFoundError:
            return False
        except UnreadableError as error:
            self._broken[name] = Broken(fingerprint, str(error))
        return True

    def _look_again(self, gone: list[str]) -> None:
        for _, names in self._listings():
            for name in names:
                if name not in self._files and name not in self._broken:
                    self._read(name)
        for name in gone:
            if not any(copy in self._files or copy in self._broken for copy in (name, *self._copies(name))):
                self._vanished.add(name)

    def _retry_empty(self) -> None:
        """guild-cli creates a file at its final name and fills it afterwards."""
        empty = digest(b"")
        for _ in range(3):
            young = [
                name for name, file in self._broken.items() if file.digest == empty and self._young(name)
            ]
            if not young:
                return
            time.sleep(_SECOND_LOOK_SECONDS)
            for name in young:
                del self._broken[name]
                self._read(name)

    def _young(self, name: str) -> bool:
        try:
            return abs(time.time() - os.path.getmtime(self._prefix + name)) < _JUST_CREATED_SECONDS
        except OSError:
            return True
