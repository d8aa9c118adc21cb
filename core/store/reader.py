"""Turns a root into snapshots. It writes nothing and never takes the lock."""

import gc
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from typing import Any

from guildboard.core.envelope import ReadStatus
from guildboard.core.errors import BadConfigError
from guildboard.core.records.request import LIVE_STATES
from guildboard.core.store import layout
from guildboard.core.store.config import read_config
from guildboard.core.store.contents import Contents, Problem
from guildboard.core.store.layout import STORES, Store
from guildboard.core.store.lock import Lock, read_lock
from guildboard.core.store.root import Root, has_stores
from guildboard.core.store.scan import BATCH, Scan
from guildboard.core.store.snapshot import Holding, Reading, Snapshot
from guildboard.core.times import Clock, utc_now

_URGENT = (layout.MEMBERS, layout.INBOXES, layout.REQUESTS)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Records hold no cycles, and the collector would triple the cost of building them in bulk."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > 100_000:
            gc.freeze()
        if was_on:
            gc.enable()


class Reader:
    """Not thread-safe: one read is in flight at a time, so an older one can never land last."""

    def __init__(self, root: Root, clock: Clock = utc_now) -> None:
        self._clock = clock
        self._had_config = False
        self._unfinished: dict[Store[Any], Scan[Any]] = {}
        now = clock()
        self.snapshot = Snapshot(root, now, Reading(), Reading(), _blank(root), Lock(now))

    def read(self, stores: Iterable[Store[Any]] = STORES) -> Snapshot:
        """List these stores and read every byte in them."""
        with collector_paused():
            if self._read_root():
                stores = STORES
            for store in stores:
                for _ in self._walk(store):
                    pass
        return self.snapshot

    def load(self) -> Iterator[Snapshot]:
        """The first read, in stages: mail and live requests, then the rest in batches."""
        self._read_root()
        unshown, urgent = 0, True
        for store in dict.fromkeys((*_URGENT, *STORES)):
            for scan, folder, batch in self._walk(store):
                was_urgent, urgent = urgent, store in _URGENT and folder in ("", *LIVE_STATES)
                # A small root is shown whole, in one go.
                if not urgent and unshown + batch > BATCH and (unshown or was_urgent):
                    unshown = 0
                    self.snapshot, self._unfinished = (
                        self._with(store, Holding(scan.contents())),
                        {store: scan},
                    )
                    yield self.snapshot
                    self._unfinished = {}
                unshown += batch
        yield self.snapshot

    def revisit(self, names: Mapping[Store[Any], Collection[str]]) -> Snapshot:
        """Read some files again, also between the stages of `load`. That makes no source any younger."""
        with collector_paused():
            for store, holding in self.snapshot.holdings.items():
                if names.get(store) and store in self._unfinished:
                    scan = self._unfinished[store]
                    scan.reread(names[store])
                elif names.get(store) and holding.reading.status == "read":
                    scan = self._scan(store)
                    scan.revisit(names[store])
                else:
                    continue
                self.snapshot = self._with(store, Holding(scan.contents(), holding.reading))
        return self.snapshot

    def shift(self, step: timedelta) -> None:
        """Move every read time with a clock that was set back, so that no read looks younger than it is."""

        def moved(reading: Reading) -> Reading:
            return replace(reading, at=reading.at + step) if reading.at else reading

        before = self.snapshot
        self.snapshot = replace(
            before,
            observed_at=before.observed_at + step,
            content_root=moved(before.content_root),
            config_file=moved(before.config_file),
            holdings={
                store: replace(each, reading=moved(each.reading)) for store, each in before.holdings.items()
            },
            lock=replace(before.lock, read_at=before.lock.read_at + step),
        )

    def _scan(self, store: Store[Any]) -> Scan[Any]:
        root = self.snapshot.root
        previous = self.snapshot.holdings[store].contents
        return Scan(previous, root.config.directory(store.directory), root.config_path)

    def _walk(self, store: Store[Any]) -> Iterator[tuple[Scan[Any], str, int]]:
        if self.snapshot.content_root.status != "read":
            return
        started, scan = self._clock(), self._scan(store)
        for folder, batch in scan.walk():
            yield scan, folder, batch
        contents = scan.contents()
        reading = Reading("unreadable") if "" in contents.unlisted else Reading("read", started)
        self.snapshot = self._with(store, Holding(contents, reading))
        # A root that went away meanwhile must not pass for a run of empty stores.
        if not contents.files and not os.path.isdir(self.snapshot.config.content_root):
            self._read_root()

    def _with(self, store: Store[Any], holding: Holding[Any]) -> Snapshot:
        holdings = {**self.snapshot.holdings, store: holding}
        return replace(self.snapshot, holdings=holdings, observed_at=self._clock())

    def _read_root(self) -> bool:
        """Read the config, the root's own listing and the lock. True if every store must be read anew."""
        before, now = self.snapshot, self._clock()
        root, config_file = self._read_config()
        config = root.config
        status, cause = _root_status(root, config_file.status)
        holdings = before.holdings
        moved = (config.content_root, config.paths) != (before.config.content_root, before.config.paths)
        returned = status == "read" and before.content_root.status in ("missing", "unreadable")
        if status != "read":
            holdings = _blank(root, status)
            content_root = Reading(status, None, (Problem("content_root", ".", "error", cause),))
        else:
            holdings = _blank(root) if moved or returned else holdings
            content_root = Reading("read", now)
        uncovered = tuple(name for name in layout.UNCOVERED_STORES if os.path.isdir(config.directory(name)))
        lock = read_lock(config.content_root, now)
        self.snapshot = Snapshot(root, now, content_root, config_file, holdings, lock, uncovered)
        return moved or returned

    def _read_config(self) -> tuple[Root, Reading]:
        """While the config is broken or gone, the last good one stays in use."""
        root, now = self.snapshot.root, self._clock()
        path = root.config.relative(root.config_path)
        try:
            config = read_config(root.config_path)
        except FileNotFoundError:
            gone = Problem("config", path, "warning", "is gone; its last settings stay in use")
            return root, Reading("missing", None, (gone,) if self._had_config else ())
        except BadConfigError as error:
            return root, Reading(
                "unreadable", None, (Problem("config", path, "error", str(error.__cause__)),)
            )
        self._had_config = True
        warnings = tuple(Problem("config", path, "warning", warning) for warning in config.warnings)
        return replace(root, config=config), Reading("read", now, warnings)


def _root_status(root: Root, config_status: ReadStatus) -> tuple[ReadStatus, str]:
    try:
        with os.scandir(root.config.content_root):
            pass
    except (FileNotFoundError, NotADirectoryError):
        return "missing", "the content root is gone"
    except OSError as error:
        return "unreadable", f"the content root cannot be listed: {error.strerror}"
    if config_status == "missing" and not has_stores(root.config.content_root):
        return "missing", "the content root has neither a config nor a store"
    return "read", ""


def _blank(root: Root, status: ReadStatus = "not_read") -> dict[Store[Any], Holding[Any]]:
    config = root.config
    return {
        store: Holding(Contents(store, config.relative(config.directory(store.directory))), Reading(status))
        for store in STORES
    }
