"""Other copies of a root: as of a commit, for the same reader that reads the disk, and in worktrees."""

import os
import re
import threading
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from guildboard.core.base.errors import GitError, GuildboardError, UnreadableError
from guildboard.core.git.runner import SUBMODULE, Repository, real
from guildboard.core.kinds import KINDS, PLAYS, Kind, Numbering
from guildboard.core.rows.row import Row
from guildboard.core.store.files import MAX_BYTES, SYMLINK, Form
from guildboard.core.store.root import Commit, Root, has_stores
from guildboard.core.store.snapshot import Snapshot

Family = tuple[Path, str]
"""A repository, and a content root's place in each of its worktrees."""
Tree = Mapping[str, tuple[str, str]]
"""Each file's path, with its mode and object id."""

_FOLDER = "040000"
_LINK = "120000"
_READ_AHEAD = 500


class CommitFiles:
    def __init__(self, repository: Repository, tree: Tree, shown: Callable[[str], bool] = bool) -> None:
        """Folders are listed whole, and files only if their name is `shown`."""
        self._repository = repository
        self._tree = tree
        self._folders: dict[str, dict[str, Form]] = {}
        self._ahead: dict[str, bytes | None] = {}
        self._guard = threading.Lock()
        for path, (mode, _) in tree.items():
            folder, _, name = path.rpartition(os.sep)
            entries = self._folders.get(folder) or self._folder(folder)
            if shown(name):
                entries[name] = "link" if mode == _LINK else "folder" if mode == SUBMODULE else "file"

    def list(self, folder: str) -> dict[str, Form]:
        if folder not in self._folders:
            raise self._absence(folder)
        return self._folders[folder]

    def read(self, path: str, *, follow: bool = False) -> bytes:
        if path in self._folders:
            raise UnreadableError("is a directory, not a regular file")
        if path not in self._tree:
            raise self._absence(path)
        if self._tree[path][0] == _LINK:
            raise UnreadableError(SYMLINK)
        with self._guard:
            if path not in self._ahead:
                self._read_ahead(path)
            data = self._ahead[path]
        if data is None:
            raise UnreadableError(f"is not in this clone, or is over the limit of {MAX_BYTES // 2**20} MiB")
        return data

    def just_created(self, path: str) -> bool:
        return False

    def _folder(self, path: str) -> dict[str, Form]:
        if path not in self._folders:
            self._folders[path] = {}
            parent, _, name = path.rpartition(os.sep)
            if parent:
                self._folder(parent)[name] = "folder"
        return self._folders[path]

    def _absence(self, path: str) -> Exception:
        """What lies behind a link or in a submodule is unknown, which is not the same as absent."""
        places = (Path(path), *Path(path).parents)
        if any(str(place) in self._tree for place in places):
            return UnreadableError("is behind a symlink, a file or a submodule in that commit")
        if not self._repository.holds(Path(path)) and Path(path).suffix != ".yaml":
            return UnreadableError("lies outside the repository")
        return FileNotFoundError(path)

    def _read_ahead(self, path: str) -> None:
        """The reader goes through a folder in order, and one `git` for each file would take minutes."""
        folder, _, name = path.rpartition(os.sep)
        names = [*self._folders[folder]]
        start = names.index(name) + 1 if name in self._folders[folder] else len(names)
        following = (f"{folder}{os.sep}{each}" for each in names[start : start + _READ_AHEAD])
        paths = [path, *(each for each in following if each in self._tree)]
        try:
            blobs = self._repository.blobs([self._tree[each][1] for each in paths])
            self._ahead = dict(zip(paths, blobs, strict=False))
        except GitError as error:
            raise UnreadableError(str(error)) from None


def repository_of(root: Root) -> Repository:
    """Raises `NotFoundError`."""
    folder = root.config.content_root
    return Repository.around(folder if os.path.isdir(folder) else root.config_path.parent)


def tree_of(repository: Repository, commit: Commit, root: Root) -> Tree:
    """With each path as the root spells it, which may be through a symlink."""
    places = (root.config_path.parent, root.config.content_root, root.config_path)
    moved = (path for path in root.config.paths.values() if not str(path).isascii() and not path.is_symlink())
    inside = {place: name for place in (*places, *moved) if (name := repository.place_of(place)) is not None}
    tree: dict[str, tuple[str, str]] = {}
    listed: dict[str, list[tuple[str, str, str]]] = {}
    for place, name in inside.items() or [(repository.top, "")]:
        for above in (place, *place.parents):  # the links that lead here are followed, and are no files
            tree.pop(str(above), None)
        if entry := _entry_at(repository, commit, name):
            if entry[0] != _FOLDER:
                tree[str(place)] = entry
            elif entry[1] not in listed:
                listed[entry[1]] = list(repository.files(entry[1], "-r"))
            below, files = os.path.join(place, ""), listed.get(entry[1], ())
            tree |= {below + path.replace("/", os.sep): (mode, id) for path, mode, id in files}
    return tree


def _entry_at(repository: Repository, commit: Commit, place: str) -> tuple[str, str] | None:
    """Its mode and object id. On macOS git and the disk can spell a name in another case or Unicode form."""
    entry = _FOLDER, commit.id
    for part in filter(None, place.split("/")):
        if entry[0] != _FOLDER:
            return None
        entries = {name: (mode, id) for name, mode, id in repository.files(entry[1])}
        forms = {unicodedata.normalize("NFC", name).casefold(): each for name, each in entries.items()}
        if not (found := entries.get(part) or forms.get(unicodedata.normalize("NFC", part).casefold())):
            return None
        entry = found
    return entry


def root_at(root: Root, revision: str) -> Root:
    """Raises `NotFoundError`. Where the commit has no config, today's says where the stores are."""
    repository = repository_of(root)
    commit = repository.commit(revision)
    files = CommitFiles(repository, tree_of(repository, commit, root))
    return Root(root.config_path, root.config, files, as_of=commit)


def family_of(root: Root) -> Family | None:
    with suppress(GuildboardError):
        repository = repository_of(root)
        return repository.common, repository.place_of(root.config.content_root) or ""
    return None


def other_copies(repository: Repository, root: Root) -> Iterator[tuple[str, Root]]:
    """Each with its worktree's name. One whose config points at our content root has no copy of its own."""
    place = repository.place_of(root.config_path)
    for top in map(Path, re.findall("(?m)^worktree (.*)", repository.worktrees()) if place else ()):
        path = top / str(place)
        with suppress(GuildboardError):
            copy = Root.at(path)
            is_there = os.path.exists(path) or has_stores(path.parent)
            if is_there and real(copy.config.content_root) != real(root.config.content_root):
                yield top.name, copy


def clashes(snapshots: Mapping[str, Snapshot]) -> Iterator[tuple[str, Row, list[str]]]:
    """Among one family's roots: each root's record for an id that others give to another record."""
    for kind in (kind for kind in KINDS if isinstance(kind.ids, Numbering)):
        tables = {name: snapshot.records(kind) for name, snapshot in snapshots.items()}
        for key in sorted({key for table in tables.values() for key in table}):
            files = {name: table[key] for name, table in tables.items() if key in table}
            if len({file.digest for file in files.values()}) == 1:
                continue
            rows = {name: row for name, file in files.items() for row in file.rows[:1] if row.id == key}
            births = {name: _birth(kind, row) for name, row in rows.items()}
            for name, birth in births.items():
                if others := [other for other in births if births[other] != birth]:
                    yield name, rows[name], others


def _birth(kind: Kind, row: Row) -> object:
    """What no verb changes. A play's title is its latest move."""
    return [(event.at, event.by) for event in row.events[:1]], "" if kind is PLAYS else row.title
