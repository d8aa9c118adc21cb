"""One pass over a store, or over some of its files. Bytes are always read; only parsing is skipped."""

import os
import time
from collections.abc import Collection, Iterable, Iterator
from hashlib import sha256
from itertools import accumulate, chain

from guildboard.core.base.errors import UnreadableError
from guildboard.core.store.contents import BrokenFile, Contents, Gaps, RecordFile, digest_of
from guildboard.core.store.files import SYMLINK
from guildboard.core.store.index import Index
from guildboard.core.store.parsing import FileResult, Packed, unpack
from guildboard.core.store.root import Root
from guildboard.core.store.workers import Done, ReadFile, Workers, batched

_SECOND_LOOK_SECONDS = 0.05
_FILES_IN_A_PIECE = 200
_FILES_IN_A_TRANSACTION = 2000
"""Keys are random, so each transaction writes most pages of their tree again."""


def is_record_name(name: str) -> bool:
    return name[0] != "." and (name.endswith(".yaml") or name.lower().endswith((".yaml", ".yml")))


class Scan:
    def __init__(self, previous: Contents, root: Root, index: Index | None, workers: Workers) -> None:
        self._previous, self._index, self._workers = previous, index, workers
        self._is_today = root.as_of is None
        self._kind = previous.kind
        self._source = root.files
        directory = root.config.directory(self._kind.directory)
        self._prefix = os.path.join(directory, "")
        self._not_a_record = root.config_path.name if root.config_path.parent == directory else None
        self._files: dict[str, RecordFile] = {}
        self._broken: dict[str, BrokenFile] = {}
        self._unlisted: dict[str, str] = {}
        self._skipped: set[str] = set()
        self._vanished: set[str] = set()
        self._absent = False
        self._came: list[RecordFile] = []

    def holds_more_than(self, files: int) -> bool:
        """Lists no more folders than it takes to know."""
        return any(total > files for total in accumulate(map(len, self._listings())))

    def live(self) -> Contents:
        """Open work alone."""
        self._take([name for folder in self._kind.live for name in self._list(folder)[0]])
        return self._contents(self._previous.files)

    def everything(self) -> Iterator[None]:
        """Pauses after each piece of the store. `whole` then gives the result."""
        gone: list[str] = []
        yield from self._take_in_pieces(self._listing(), gone)
        if gone:
            self._look_again(gone)

    def whole(self) -> Contents:
        self._retry_empty()
        if self._index and self._is_today and not self._unlisted:
            self._index.prune(self._kind, len(self._files) + len(self._broken), self._digests)
        return self._contents(self._previous.files)

    def only(self, names: Collection[str]) -> Contents:
        """Read these files again, and keep what is known of the rest."""
        wanted = {copy for name in names for copy in self._places(name) if copy != self._not_a_record}
        gaps = self._previous.gaps
        self._files = self._previous.files.copy()
        self._broken, self._unlisted = dict(gaps.broken), dict(gaps.unlisted)
        self._skipped, self._vanished = set(gaps.skipped), set(gaps.vanished - wanted)
        self._absent = gaps.absent
        listable = [name for name in wanted if self._unlisted.keys().isdisjoint(("", _folder(name)))]
        for name in listable:
            self._files.pop(name, None)
            self._broken.pop(name, None)
        self._take(sorted(listable, key=lambda name: self._stage(_folder(name))))
        self._retry_empty()
        return self._contents(wanted)

    def _contents(self, looked_at: Iterable[str]) -> Contents:
        before, files = self._previous, self._files
        absent = self._absent and not files and not self._broken
        gaps = Gaps(self._broken, self._unlisted, frozenset(self._skipped), frozenset(self._vanished), absent)
        gone = []
        if len(before.files) + len(self._came) != len(files):
            known = filter(None, map(before.files.get, looked_at))
            gone = [file for file in known if files.get(file.name) is not file]
        if not self._came and not gone and gaps == before.gaps:
            return before
        table = before.table.updated(self._kind, gone, self._came)
        return Contents(self._kind, before.path, files, gaps, table)

    def _stage(self, folder: str) -> int:
        lifecycle = self._kind.lifecycle
        return lifecycle.index(folder) if folder in lifecycle else len(lifecycle)

    def _places(self, name: str) -> list[str]:
        return [name, *(f"{folder}/{name.rpartition('/')[2]}" for folder in self._kind.lifecycle)]

    def _listing(self) -> list[str]:
        return list(chain.from_iterable(self._listings()))

    def _listings(self) -> Iterator[list[str]]:
        """The record files of each folder."""
        names, folders = self._list("")
        if "" in self._unlisted:
            return
        yield [name for name in names if name != self._not_a_record] if self._not_a_record else names
        # Records only move forward, so listing in lifecycle order cannot miss one that moves meanwhile.
        for folder in sorted({*folders, *self._kind.lifecycle}, key=lambda name: (self._stage(name), name)):
            if folder not in self._unlisted:
                yield self._list(folder)[0]

    def _list(self, folder: str) -> tuple[list[str], list[str]]:
        """The record files and the folders in it."""
        try:
            entries = self._source.list((self._prefix + folder).rstrip(os.sep) or os.sep)
        except FileNotFoundError:
            self._absent = self._absent or not folder
            return [], []
        except UnreadableError as error:
            self._unlisted[folder] = error.cause
            return [], []
        names, folders = [], []
        prefix = f"{folder}/" if folder else ""
        holds_folders = self._kind.nested and not folder
        for name, form in entries.items():
            if is_record_name(name):
                names.append(prefix + name)
            elif name[0] == ".":
                continue
            elif holds_folders and form == "link":
                self._unlisted[name] = SYMLINK
            elif holds_folders and form == "folder":
                folders.append(name)
            elif form == "folder":
                self._skipped.add(prefix + name)
        # Files that were made one after the other lie together on the disk, and their rows in our lists.
        return sorted(names), folders

    def _digests(self) -> list[bytes]:
        return [file.digest for files in (self._files, self._broken) for file in files.values()]

    def _take(self, names: list[str]) -> None:
        for _ in self._take_in_pieces(names, []):
            pass

    def _take_in_pieces(self, names: list[str], gone: list[str]) -> Iterator[None]:
        """Those that are not there are added to `gone`."""
        unkept: dict[bytes, Packed] = {}
        if not self._previous.files:
            self._workers.expect(len(names) - (self._index.size(self._kind) if self._index else 0))
        for start in range(0, len(names), _FILES_IN_A_PIECE):
            yield
            changed = self._changed(names[start : start + _FILES_IN_A_PIECE], gone)
            unknown = self._not_indexed(self._index, changed) if self._index else changed
            self._add_parsed(self._workers.give(self._kind, unknown), unkept)
        self._add_parsed(self._workers.rest(), unkept)
        self._keep(unkept)

    def _add_parsed(self, done: Done, unkept: dict[bytes, Packed]) -> None:
        in_memory = not (self._index and self._index.usable)
        for (name, digest, _), packed in done:
            rows, texts = packed
            self._add(unpack(self._kind.source_id, name, digest, rows, texts if in_memory else None))
            unkept[digest] = packed
            if len(unkept) == _FILES_IN_A_TRANSACTION:
                self._keep(unkept)

    def _keep(self, files: dict[bytes, Packed]) -> None:
        if self._index and files:
            self._index.keep(self._kind, files)
        files.clear()

    def _not_indexed(self, index: Index, files: Iterable[ReadFile]) -> Iterator[ReadFile]:
        """Takes those that the index has, and yields the rest."""
        source_id = self._kind.source_id
        for batch in batched(self._kind, files):
            found = index.find(self._kind, "rows", [digest for _, digest, _ in batch])
            for name, digest, data in batch:
                if packed := found.get(digest):
                    self._add(unpack(source_id, name, digest, packed, None))
                else:
                    yield name, digest, data

    def _changed(self, names: Iterable[str], gone: list[str]) -> Iterator[ReadFile]:
        """Reads every file, takes those that are as they were, and yields the rest."""
        kind, read, prefix = self._kind, self._source.read, self._prefix
        known, broken = self._previous.files, self._previous.gaps.broken
        for name in names:
            try:
                data = read(prefix + name)
            except FileNotFoundError:
                gone.append(name)
                continue
            except UnreadableError as error:
                self._broken[name] = BrokenFile(name, b"", str(error))
                continue
            file = known.get(name)
            if file and file.digest.endswith(sha256(data).digest()):  # its place is the same
                self._files[name] = file
                continue
            digest = digest_of(kind, name, data)
            if name in broken and broken[name].digest == digest:
                self._broken[name] = broken[name]
            else:
                yield name, digest, data

    def _add(self, file: FileResult) -> None:
        if isinstance(file, BrokenFile):
            self._broken[file.name] = file
        else:
            self._files[file.name] = file
            self._came.append(file)

    def _has(self, name: str) -> bool:
        return name in self._files or name in self._broken

    def _look_again(self, gone: list[str]) -> None:
        self._take([name for name in self._listing() if not self._has(name)])
        self._vanished.update(name for name in gone if not any(map(self._has, self._places(name))))

    def _retry_empty(self) -> None:
        """guild-cli creates a file at its final name and fills it afterwards."""
        for _ in range(3):
            young = [
                name
                for name, file in self._broken.items()
                if file.digest == digest_of(self._kind, name, b"")
                and self._source.just_created(self._prefix + name)
            ]
            if not young:
                return
            time.sleep(_SECOND_LOOK_SECONDS)
            for name in young:
                del self._broken[name]
            self._take(young)


def _folder(name: str) -> str:
    return name.rpartition("/")[0]
