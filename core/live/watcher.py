"""Keeping a root watched. Events say what to read, never that nothing else changed."""

import errno
import os
import sys
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from guildboard.core.kinds import KINDS, Kind
from guildboard.core.store.lock import LOCK_NAME
from guildboard.core.store.root import Config, Root
from guildboard.core.store.scan import is_record_name

_RETRY_SECONDS = 30
# Without a filter, opening a file is an event too, and every read of ours would ask for another.
_WANTED: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileDeletedEvent, events.FileMovedEvent),
    *(events.FileModifiedEvent, events.FileAttribEvent, events.EventsLostEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent, events.DirAttribEvent),
]


@dataclass
class Hints:
    """What to read again."""

    files: dict[Kind, set[str]] = field(default_factory=dict)
    stores: set[Kind] = field(default_factory=set)
    config: bool = False
    lost: bool = False
    """The system dropped events."""

    def __bool__(self) -> bool:
        return bool(self.files or self.stores or self.config or self.lost)

    def update(self, other: "Hints") -> None:
        for store, names in other.files.items():
            self.files.setdefault(store, set()).update(names)
        self.stores |= other.stores
        self.config |= other.config
        self.lost |= other.lost


class Places:
    """Tells which store a path belongs to."""

    def __init__(self, config: Config) -> None:
        directories = [(store, str(config.directory(store.directory))) for store in KINDS]
        spelled = ((store, each) for store, path in directories for each in {path, os.path.realpath(path)})
        self._prefixes = [(store, os.path.join(path, "")) for store, path in spelled]

    def hints(self, path: str, *, is_directory: bool = False) -> Hints:
        found = Hints()
        for store, prefix in self._prefixes:
            if prefix.startswith(path + os.sep):
                found.stores.add(store)
            elif path.startswith(prefix):
                *folders, name = parts = path.removeprefix(prefix).split(os.sep)
                if len(folders) > store.nested or any(part.startswith(".") for part in parts):
                    continue
                if is_directory or (store.nested and not folders):  # there, a symlink may pose as a folder
                    found.stores.add(store)
                elif is_record_name(name):
                    found.files.setdefault(store, set()).add("/".join(parts))
        return found


class Watcher(events.FileSystemEventHandler):
    """Both callbacks run on watchdog's thread; `on_lock` is told whether the file was just created."""

    def __init__(self, root: Root, on_hints: Callable[[Hints], None], on_lock: Callable[[bool], None]):
        """Raises `OSError` when the system will not watch."""
        self._on_hints = on_hints
        self._on_lock = on_lock
        self._places = Places(root.config)
        self._configs = {str(root.config_path), os.path.realpath(root.config_path)}
        self._lock_path = os.path.join(os.path.realpath(root.config.content_root), LOCK_NAME)
        self.directories = directories_to_watch(root)
        if sys.platform == "darwin" and any(map(_has_two_spellings, self.directories)):
            raise OSError(errno.EILSEQ, "macOS may drop every event under a name with accents")
        self._observer: BaseObserver = Observer()
        self._observer.start()
        try:
            for path, (_, recursive) in self.directories.items():
                self._observer.schedule(self, path, recursive=recursive, event_filter=_WANTED)
        except OSError:
            self.stop()
            raise

    def stop(self) -> None:
        self._observer.stop()
        self._observer.join()

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._on_hints(Hints(lost=True))
            return
        source, destination = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
        for path in filter(None, (source, destination)):
            if path == self._lock_path:
                self._on_lock(path == destination or event.event_type == events.EVENT_TYPE_CREATED)
            elif path in self._configs:
                self._on_hints(Hints(config=True))
            elif hints := self._places.hints(path, is_directory=event.is_directory):
                self._on_hints(hints)


class EventSource:
    def __init__(self, poll: bool, on_hints: Callable[[Hints], None], on_lock: Callable[[bool], None]):
        self._poll = poll
        self._callbacks = (on_hints, on_lock)
        self._watcher: Watcher | None = None
        self._failed_at: datetime | None = None
        self.trouble = ""
        """Why there are no events, when that was not asked for."""

    @property
    def watching(self) -> bool:
        return self._watcher is not None

    def arm(self, root: Root, now: datetime, *, again: bool = False) -> bool:
        """Watch what is there now. True if a directory came, went or was replaced, or watching resumed."""
        if self._poll or (self._failed_at and abs((now - self._failed_at).total_seconds()) < _RETRY_SECONDS):
            return False
        old = self._watcher
        changed = old is None or old.directories != directories_to_watch(root)
        if changed or again:
            try:
                self._watcher = Watcher(root, *self._callbacks)
            except FileNotFoundError:  # went away just now; the next tick sees what is left
                return True
            except OSError as error:
                limit = error.errno in (errno.ENOSPC, errno.EMFILE)
                self.fail("the inotify limit is reached" if limit else f"cannot watch: {error.strerror}", now)
                return True
            self._failed_at = None
            self.trouble = ""
            if old:
                old.stop()
        return changed

    def fail(self, trouble: str, now: datetime) -> None:
        self.stop()
        self.trouble = trouble
        self._failed_at = now

    def stop(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            with suppress(OSError):
                watcher.stop()


def _has_two_spellings(path: str) -> bool:
    """watchdog compares the composed one with what the system reports, which may be either."""
    return unicodedata.normalize("NFC", path) != unicodedata.normalize("NFD", path)


def directories_to_watch(root: Root) -> dict[str, tuple[tuple[int, int], bool]]:
    """Each with its identity and whether to descend. Only stores do: a root often holds `node_modules`."""
    content_root = root.config.content_root
    configs = root.config_path, Path(os.path.realpath(root.config_path))
    wanted = dict.fromkeys((content_root, *(each.parent for each in configs)), False)
    for store in KINDS:
        directory = root.config.directory(store.directory)
        for above in (each for each in directory.parents if each.is_relative_to(content_root)):
            wanted.setdefault(above, False)
        # Setting up a recursive watch lists every file, and there are few state folders.
        wanted[directory] = store.folders == "game" or wanted.get(directory, False)
        if store.lifecycle:
            with suppress(OSError), os.scandir(directory) as listing:
                wanted |= {Path(each): False for each in listing if each.is_dir(follow_symlinks=False)}
    found = {}
    for path, recursive in wanted.items():
        try:
            facts = path.stat()
        except OSError:
            continue
        if os.path.isdir(path) and os.access(path, os.R_OK):
            found[os.path.realpath(path)] = ((facts.st_dev, facts.st_ino), recursive)
    return found
