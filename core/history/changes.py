"""Which records differ from a commit. Only files whose bytes differ are read from it."""

import hashlib
import os
import posixpath
from collections.abc import Iterator
from typing import Literal, NamedTuple

from guildboard.core.base.errors import UnreadableError
from guildboard.core.base.times import Clock
from guildboard.core.git.runner import Repository
from guildboard.core.history.copies import CommitFiles, Tree, tree_of
from guildboard.core.history.edits import Edit, differences, edits, same
from guildboard.core.kinds import KINDS, Kind
from guildboard.core.rows.row import Row
from guildboard.core.store.contents import RecordFile
from guildboard.core.store.files import Files
from guildboard.core.store.parsing import Parsed, parse_file
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Commit, Root
from guildboard.core.store.scan import is_record_name
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.store.yaml_load import load

ChangeKind = Literal["rewritten", "removed", "added", "advanced"]
CHANGE_KINDS: tuple[ChangeKind, ...] = ("rewritten", "removed", "added", "advanced")
ALARMING = CHANGE_KINDS[:2]


class RecordChange(NamedTuple):
    how: ChangeKind
    kind: Kind | None
    """None for the config."""
    key: str
    row: Row | None
    """As it is now, or as it last was. An inbox has no row of its own."""
    edits: tuple[Edit, ...] = ()

    @property
    def source_id(self) -> str:
        return self.kind.source_id if self.kind else "config"


class Changes(NamedTuple):
    before: Snapshot
    """Of the commit, with only the records that may differ."""
    items: list[RecordChange]
    """The rewritten and the removed come first."""
    not_compared: list[str]
    """The files that cannot be read, then or now."""
    ignored: int
    """How many new files git ignores. They are outside git, and not among the items."""


class HashingFiles:
    """Notes git's id for each file that is read, so that one pass serves the reader and the comparison."""

    def __init__(self, files: Files, hash_name: str) -> None:
        self._read, self._hash = files.read, getattr(hashlib, hash_name)
        self.list, self.just_created = files.list, files.just_created
        self.ids: dict[str, str] = {}

    def read(self, path: str, *, follow: bool = False) -> bytes:
        data = self._read(path, follow=follow)
        self.ids[path] = self._hash(b"blob %d\0%b" % (len(data), data)).hexdigest()
        return data


class Comparison:
    """With one commit, or with nothing where there is none yet. It can be asked again as the root changes."""

    def __init__(self, repository: Repository, commit: Commit | None, root: Root, clock: Clock) -> None:
        self.commit = commit
        self.root = root
        self.files = HashingFiles(root.files, repository.hash_name)
        self._repository = repository
        self._clock = clock
        self._tree: Tree = tree_of(repository, commit, root) if commit else {}
        self._differing: dict[bytes, bool] = {}
        """By digest."""
        self._compared: dict[tuple[bytes, bytes], tuple[Edit, ...] | None] = {}
        """By both digests. None where only the layout differs."""

    def changes(self, now: Snapshot) -> Changes:
        touched = self._touched(now)

        def shown(name: str) -> bool:
            return _stem(name) in touched or not is_record_name(name)

        files = CommitFiles(self._repository, self._tree, shown)
        before = Reader(Root(now.root.config_path, now.config, files, as_of=self.commit), self._clock).read()
        items: list[RecordChange] = []
        stores = (store.contents for snapshot in (before, now) for store in snapshot.stores.values())
        not_compared = [each.locate(name) for each in stores for name in each.gaps.broken]
        for kind in KINDS:
            items += self._of_store(kind, before, now, touched, not_compared)
        items += self._of_config(files, now.root, not_compared)

        added = {_path_of(now, change): change for change in items if change.how == "added"}
        ignored = {id(added[path]) for path in self._repository.ignored(list(added))}
        items = [change for change in items if id(change) not in ignored]
        items.sort(key=lambda change: (CHANGE_KINDS.index(change.how), change.source_id, change.key))
        return Changes(before, items, sorted(set(not_compared)), len(ignored))

    def _of_config(self, then: Files, root: Root, not_compared: list[str]) -> Iterator[RecordChange]:
        """It is an item too, since it decides who is a host."""
        if not self._repository.holds(root.config_path):
            return
        name, values = root.config.relative(root.config_path), []
        for files in (then, root.files):
            try:
                values.append(load(files.read(str(root.config_path), follow=True), alone=True) or {})
            except FileNotFoundError:
                values.append(None)
            except UnreadableError:
                not_compared.append(name)
                return
        old, new = values
        if (old is None) != (new is None):
            yield RecordChange("added" if old is None else "removed", None, name, None)
        elif found := differences(old, new):
            yield RecordChange("rewritten", None, name, None, tuple(found))

    def _touched(self, now: Snapshot) -> set[str]:
        """File names without folder and suffix, since a request moves, and a record may have copies."""
        unseen = set(self._tree)
        touched = set()
        known, self._differing = self._differing, {}
        for kind, store in now.stores.items():
            prefix = os.path.join(now.config.directory(kind.directory), "")
            for name, file in store.contents.files.items():
                path = prefix + name
                unseen.discard(path)
                differs = known[file.digest] if file.digest in known else self._differs(path)
                self._differing[file.digest] = differs
                if differs:
                    touched.add(_stem(name))
        self.files.ids.clear()
        return touched | {_stem(os.path.basename(path)) for path in unseen}

    def _differs(self, path: str) -> bool:
        if path not in self._tree:
            return True
        try:
            if path not in self.files.ids:
                self.files.read(path)
        except (FileNotFoundError, UnreadableError):
            return True
        return self.files.ids.pop(path) != self._tree[path][1]

    def _of_store(
        self, kind: Kind, before: Snapshot, now: Snapshot, touched: set[str], not_compared: list[str]
    ) -> Iterator[RecordChange]:
        old, new = before.records(kind), now.records(kind)
        keys = old.keys() | {key for key, file in new.items() if _stem(file.name) in touched}
        for key in keys:
            was, is_now = old.get(key), new.get(key)
            if was and is_now:
                try:
                    yield from filter(None, [self._compare(kind, before, was, now, is_now)])
                except (FileNotFoundError, UnreadableError):  # changed again just now
                    not_compared.append(now.stores[kind].contents.locate(is_now.name))
                continue
            file = was or is_now
            assert file
            if _may_hide(now if was else before, kind, file.name):
                not_compared.append(now.stores[kind].contents.locate(file.name))
            else:
                yield RecordChange("removed" if was else "added", kind, key, _own_row(file))

    def _compare(
        self, kind: Kind, before: Snapshot, was: RecordFile, now: Snapshot, is_now: RecordFile
    ) -> RecordChange | None:
        pair = was.digest, is_now.digest
        if pair not in self._compared and was.digest != is_now.digest:
            old, new = _parsed(before, kind, was), _parsed(now, kind, is_now)
            self._compared[pair] = None if same(old.raw, new.raw) else tuple(edits(old, new))
        edited = self._compared.get(pair)
        found = (*(edited or ()), *_misplaced(kind, before, now, was.key))
        if edited is None and not found:
            return None
        return RecordChange("rewritten" if found else "advanced", kind, was.key, _own_row(is_now), found)


def _misplaced(kind: Kind, before: Snapshot, now: Snapshot, key: str) -> Iterator[Edit]:
    """The one move that a verb makes is that of a request to the folder of its state, as it saves it."""
    old, new = (
        [table.winners[key], *table.losers.get(key, ())]
        for table in (snapshot.stores[kind].contents.table for snapshot in (before, now))
    )
    saved = kind.lifecycle and new[0].revision != old[0].revision
    home = f"{new[0].rows[0].state}/{key}.yaml" if saved else None
    known = {file.name for file in old}
    for file in new:
        if file.name != home and (file.name not in known or (saved and file is new[0])):
            locate = now.stores[kind].contents.locate
            yield Edit("file", locate(home or old[0].name), locate(file.name))


def _path_of(now: Snapshot, change: RecordChange) -> str:
    if change.kind is None:
        return str(now.root.config_path)
    return str(now.config.directory(change.kind.directory) / now.records(change.kind)[change.key].name)


def _stem(name: str) -> str:
    return posixpath.basename(name).rpartition(".")[0]


def _own_row(file: RecordFile) -> Row | None:
    return file.rows[0] if file.rows and file.rows[0].id == file.key else None


def _parsed(snapshot: Snapshot, kind: Kind, file: RecordFile) -> Parsed:
    path = snapshot.config.directory(kind.directory) / file.name
    return parse_file(kind, file.name, snapshot.root.files.read(str(path)))


def _may_hide(snapshot: Snapshot, kind: Kind, name: str) -> bool:
    """Whether a record that this snapshot lacks could be in what it failed to read."""
    store = snapshot.stores[kind]
    gaps = store.contents.gaps
    if gaps.unlisted or store.reading.status in ("unreadable", "not_read"):
        return True
    places = [name, *(f"{folder}/{posixpath.basename(name)}" for folder in kind.lifecycle)]
    return any(place in gaps.broken for place in places)
