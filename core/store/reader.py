"""Turns a root into snapshots. It writes nothing there and never takes the lock."""

from collections.abc import Collection, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from datetime import timedelta

from guildboard.core.base.collector import building_rows
from guildboard.core.base.errors import BadConfigError, GuildboardError, UnreadableError
from guildboard.core.base.times import Clock, utc_now
from guildboard.core.kernel import ReadStatus
from guildboard.core.kinds import GAMES, INBOXES, KINDS, LENSES, MEMBERS, REQUESTS, Kind
from guildboard.core.store.contents import Contents, Gaps, Problem, RecordTable
from guildboard.core.store.index import Index
from guildboard.core.store.lock import Lock, read_lock
from guildboard.core.store.root import STORE_FOLDERS, Root, find_root, read_config
from guildboard.core.store.scan import Scan
from guildboard.core.store.snapshot import Reading, Snapshot, StoreState
from guildboard.core.store.workers import Workers

_LARGE_STORE = 2000
"""In files. A smaller root is shown whole, in one go."""
_READ_EARLY = (MEMBERS, INBOXES, GAMES, LENSES)
"""The mail, and what forms offer a choice of."""


class Reader:
    """Not thread-safe: one read is in flight at a time, so an older one can never land last."""

    def __init__(self, root: Root, clock: Clock = utc_now, index: Index | None = None) -> None:
        self._index = index
        self._clock = clock
        self._had_config = False
        self._revisited: dict[Kind, set[str]] = {}
        """The files that were read again while whole stores were being read."""
        now = clock()
        self.snapshot = Snapshot(root, now, Reading(), Reading(), _blank(root), Lock(now))

    def read(self, kinds: Iterable[Kind] = KINDS) -> Snapshot:
        """List these stores and read every byte in them."""
        with self._reading() as workers:
            if self._read_root():
                kinds = KINDS
            for _ in self._read_stores(kinds, workers):
                pass
        return self.snapshot

    def load(self) -> Generator[Snapshot]:
        """The first read. While a large root is read, it yields its mail and open work again and again.

        The caller may `revisit` files between two snapshots. The last snapshot is whole.
        """
        with self._reading() as workers:
            self._read_root()
            scans = (self._scan(kind, workers) for kind in KINDS)
            large = self._has_root and any(scan.holds_more_than(_LARGE_STORE) for scan in scans)
            if large:
                self._put(StoreState(self._scan(REQUESTS, workers).live()))
                for _ in self._read_stores(_READ_EARLY, workers):
                    pass
            for _ in self._read_stores(KINDS, workers):
                if large:
                    yield self.snapshot
        yield self.snapshot

    def revisit(self, names: Mapping[Kind, Collection[str]]) -> Snapshot:
        """Read some files again. Their store keeps the time of its last whole read."""
        with self._reading() as workers:
            for kind, store in self.snapshot.stores.items():
                is_shown_early = kind.live and self._has_root and self.snapshot.loading
                if names.get(kind):
                    self._revisited.setdefault(kind, set()).update(names[kind])
                if names.get(kind) and (store.reading.status == "read" or is_shown_early):
                    self._put(StoreState(self._scan(kind, workers).only(names[kind]), store.reading))
        return self.snapshot

    def shift(self, step: timedelta) -> None:
        """Move every read time with a clock that was set back, so that no read looks younger than it is."""

        def moved(reading: Reading) -> Reading:
            return reading._replace(at=reading.at + step) if reading.at else reading

        before = self.snapshot
        self.snapshot = replace(
            before,
            observed_at=before.observed_at + step,
            content_root=moved(before.content_root),
            config_file=moved(before.config_file),
            stores={kind: each._replace(reading=moved(each.reading)) for kind, each in before.stores.items()},
            lock=before.lock._replace(read_at=before.lock.read_at + step),
        )

    @contextmanager
    def _reading(self) -> Iterator[Workers]:
        index = closing(self._index) if self._index else nullcontext()
        with building_rows(), index, closing(Workers()) as workers:
            yield workers

    def _scan(self, kind: Kind, workers: Workers) -> Scan:
        return Scan(self.snapshot.stores[kind].contents, self.snapshot.root, self._index, workers)

    @property
    def _has_root(self) -> bool:
        return self.snapshot.content_root.status == "read"

    def _read_stores(self, kinds: Iterable[Kind], workers: Workers) -> Iterator[None]:
        """Pauses now and then. The stores enter the snapshot together, at the end."""
        if not self._has_root:
            return
        self._revisited = {}
        stores = []
        # Read the large stores first, so that the workers they start can also parse the small ones.
        for kind in sorted(kinds, key=lambda kind: not kind.counted):
            started, scan = self._clock(), self._scan(kind, workers)
            yield from scan.everything()
            contents = scan.whole()
            reading = Reading("unreadable") if "" in contents.gaps.unlisted else Reading("read", started)
            stores.append(StoreState(contents, reading))
            # A root that went away meanwhile must not pass for a run of empty stores.
            if not contents.files and _root_status(self.snapshot.root, "read")[0] != "read":
                self._read_root()
                return
        for store in stores:
            self._put(store)
        if self._revisited:  # a store may have read them before they changed
            self.revisit(self._revisited)

    def _put(self, store: StoreState) -> None:
        if self.snapshot.texts:
            before = self.snapshot.stores[store.contents.kind].contents.table
            for file in store.contents.table.difference(before)[0]:
                self.snapshot.texts.pop(file.digest, None)
        stores = {**self.snapshot.stores, store.contents.kind: store}
        self.snapshot = replace(self.snapshot, stores=stores, observed_at=self._clock())

    def _read_root(self) -> bool:
        """Read the config, the root's own listing and the lock. True if every store must be read anew."""
        before, now = self.snapshot, self._clock()
        root, lost = _followed(before.root)
        root, config_file = self._read_config(root)
        config = root.config
        status: ReadStatus
        status, cause = ("missing", lost) if lost else _root_status(root, config_file.status)
        moved = (config.content_root, config.paths) != (before.config.content_root, before.config.paths)
        returned = status == "read" and before.content_root.status in ("missing", "unreadable")
        if status == "read":
            stores = _blank(root) if moved or returned else before.stores
            content_root = Reading("read", now)
        else:
            stores = _blank(root, status)
            content_root = Reading(status, None, (Problem("content_root", ".", "error", cause),))
        lock = Lock(now) if root.as_of else read_lock(config.content_root, now)
        self.snapshot = Snapshot(root, now, content_root, config_file, stores, lock, before.texts)
        return moved or returned

    def _read_config(self, root: Root) -> tuple[Root, Reading]:
        """While the config is broken or gone, the last good one stays in use."""
        now = self._clock()
        path = root.config.relative(root.config_path)
        try:
            config = read_config(root.config_path, root.files)
        except FileNotFoundError:
            gone = Problem("config", path, "warning", "is gone; its last settings stay in use")
            return root, Reading("missing", None, (gone,) if self._had_config else ())
        except BadConfigError as error:
            cause, line = str(error.__cause__), getattr(error.__cause__, "line", None)
            return root, Reading("unreadable", None, (Problem("config", path, "error", cause, line),))
        self._had_config = True
        warnings = tuple(Problem("config", path, "warning", warning) for warning in config.warnings)
        return root._replace(config=config), Reading("read", now, warnings)


def _followed(root: Root) -> tuple[Root, str]:
    """The root that `--root` leads to now, or why there is none."""
    if not (root.link and root.repointed):
        return root, ""
    try:
        return find_root(root.link[0]), ""
    except GuildboardError as error:
        return root, f"--root now leads elsewhere: {error}"


def _root_status(root: Root, config_status: ReadStatus) -> tuple[ReadStatus, str]:
    try:
        names = root.files.list(str(root.config.content_root))
    except FileNotFoundError:
        return "missing", f"the content root is {'not in that commit' if root.as_of else 'gone'}"
    except UnreadableError as error:
        return "unreadable", f"the content root {error.cause}"
    if config_status == "missing" and STORE_FOLDERS.isdisjoint(names):
        return "missing", "the content root has neither a config nor a store"
    return "read", ""


def _blank(root: Root, status: ReadStatus = "not_read") -> dict[Kind, StoreState]:
    def empty(kind: Kind) -> Contents:
        path = root.config.relative(root.config.directory(kind.directory))
        return Contents(kind, path, {}, Gaps(), RecordTable())

    return {kind: StoreState(empty(kind), Reading(status)) for kind in KINDS}
