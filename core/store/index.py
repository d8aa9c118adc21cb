"""The rows of files that were parsed before, by the digest of their bytes.

It is only a cache. Whatever goes wrong with it is a miss, and an entry is believed only if its checksum,
which covers its key, is right.
"""

import os
import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, cast, get_args
from zlib import crc32

from guildboard.core.base.folders import FOLDERS, make_folder, name_for
from guildboard.core.kinds import KINDS, Kind
from guildboard.core.store.parsing import Packed, code_version

Table = list[tuple[object, ...]]

FORMAT_VERSION = 1
_Part = Literal["rows", "texts"]
_BUSY_SECONDS = 0.1
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")


class Index:
    """Of one root, for one thread."""

    def __init__(self, config_path: Path) -> None:
        self._config_path = config_path
        self._folder = FOLDERS.cache / "index" / name_for(config_path)
        self._path = self._folder / f"format-{FORMAT_VERSION}.sqlite3"
        self._connection: sqlite3.Connection | None = None
        self._failed = False
        self._tidied = False

    @property
    def usable(self) -> bool:
        return not self._failed

    def find(self, kind: Kind, part: _Part, digests: Iterable[bytes]) -> dict[bytes, bytes]:
        """The packed rows of the files that are in the index."""
        version = code_version()
        keys, table = [version + digest for digest in digests], f"{kind.source_id}_{part}"
        query = f"SELECT key, checksum, value FROM {table} WHERE key IN ({', '.join('?' * len(keys))})"
        return {
            key[len(version) :]: value
            for key, checksum, value in self._select(query, *keys)
            if type(key) is bytes and type(value) is bytes and crc32(value, crc32(key)) == checksum
        }

    def size(self, kind: Kind) -> int:
        """Entries of other versions count too."""
        counted = self._select(f"SELECT count(*) FROM {kind.source_id}_rows")
        return cast(int, counted[0][0]) if counted else 0

    def keep(self, kind: Kind, by_digest: Mapping[bytes, Packed]) -> None:
        rows = [_entry(digest, packed) for digest, (packed, _) in by_digest.items()]
        texts = [_entry(digest, packed) for digest, (_, packed) in by_digest.items()]
        self._change(kind, "INSERT OR REPLACE INTO {} VALUES (?, ?, ?)", rows, texts)

    def prune(self, kind: Kind, size: int, digests: Callable[[], Collection[bytes]]) -> None:
        """Drop all but these, of which there are `size`."""
        table = f"{kind.source_id}_rows"
        if self.size(kind) > size:
            alive = {(code_version() + digest,) for digest in digests()}
            gone = [key for key in self._select(f"SELECT key FROM {table}") if key not in alive]
            self._change(kind, "DELETE FROM {} WHERE key = ?", gone, gone)

    def close(self) -> None:
        """After each read. The next one starts afresh, whatever went wrong in this one."""
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None
        self._failed = False

    def _select(self, query: str, *values: bytes) -> Table:
        with self._surviving():
            if not self._failed:
                return self._database().execute(query, values).fetchall()
        return []

    def _change(self, kind: Kind, statement: str, rows: Table, texts: Table) -> None:
        with self._surviving():
            if not self._failed:
                with self._database() as database:
                    database.executemany(statement.format(f"{kind.source_id}_rows"), rows)
                    database.executemany(statement.format(f"{kind.source_id}_texts"), texts)

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """After a failure there is no index for the rest of the read. A damaged one is made anew."""
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError, MemoryError) as error:
            self.close()
            self._failed = True
            cause = getattr(error, "sqlite_errorname", "")
            if cause.startswith(_DAMAGE) or not (cause or isinstance(error, OSError)):
                shutil.rmtree(self._folder, ignore_errors=True)

    def _database(self) -> sqlite3.Connection:
        if self._connection:
            return self._connection
        if not self._tidied:
            self._tidied = True
            _forget_gone_roots(self._folder.parent)
        if not self._path.exists():
            make_folder(self._folder)
            (self._folder / "root").touch(0o600)
            (self._folder / "root").write_bytes(os.fsencode(self._config_path.parent))
            self._path.touch(0o600)
        database = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, check_same_thread=False)
        self._connection = database
        database.text_factory = bytes
        database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -8000")
        if database.execute("PRAGMA user_version").fetchone() != (_schema_number(),):
            database.executescript(_schema())
        return database


def _schema_number() -> int:
    return crc32(" ".join(kind.source_id for kind in KINDS).encode()) >> 1


def _schema() -> str:
    tables = (f"{kind.source_id}_{part}" for kind in KINDS for part in get_args(_Part))
    creation = "".join(f"CREATE TABLE IF NOT EXISTS {name} (key UNIQUE, checksum, value);" for name in tables)
    # With a write-ahead log, a process that writes holds up none that reads.
    modes = "PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL"
    return f"{modes}; BEGIN IMMEDIATE; {creation} PRAGMA user_version = {_schema_number()}; COMMIT"


def _entry(digest: bytes, value: bytes) -> tuple[object, ...]:
    key = code_version() + digest
    return key, crc32(value, crc32(key)), value


def _forget_gone_roots(indexes: Path) -> None:
    for marker in indexes.glob("*/root"):
        with suppress(OSError, ValueError):
            root = marker.read_bytes()
            if root and not os.path.exists(root):
                shutil.rmtree(marker.parent)
