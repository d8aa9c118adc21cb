"""The searchable text of rows. It is the largest part of a root, so it is fetched when a filter needs it."""

import marshal
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

from guildboard.core.base.errors import UnreadableError
from guildboard.core.kinds import KINDS, Kind
from guildboard.core.rows.row import Row, row_text
from guildboard.core.store import parsing
from guildboard.core.store.contents import RecordFile, digest_of
from guildboard.core.store.index import Index
from guildboard.core.store.snapshot import Snapshot

_FILES_IN_A_QUERY = 900


def texts_of(snapshot: Snapshot, rows: Sequence[Row]) -> list[bytes]:
    """The text of each row, in order. It stays in memory until its file changes."""
    known = snapshot.texts
    found = [row.search.encode("latin-1") or known.get(row.digest) for row in rows]
    if None in found:
        _fetch(snapshot, [row for row, text in zip(rows, found, strict=True) if text is None])
        found = [row.search.encode("latin-1") or known.get(row.digest) for row in rows]
    return [text if type(text) is bytes else _part(row, text) for row, text in zip(rows, found, strict=True)]


def _part(row: Row, by_id: Any) -> bytes:
    """A row whose text is neither in the index nor any longer in its file is searched by its name."""
    text: bytes | None = (by_id or {}).get(row.id)
    return text or row_text([row.id, row.title]).encode("latin-1")


def _fetch(snapshot: Snapshot, rows: Sequence[Row]) -> None:
    """From the index. What that lacks is parsed from its file again."""
    wanted = {row.digest: row for row in rows}
    with closing(Index(snapshot.root.identity)) as index:
        for kind in KINDS:
            records = snapshot.records(kind)
            files = (records.get(row.key) for row in wanted.values() if row.source_id == kind.source_id)
            current = [file for file in files if file and file.digest in wanted]
            for start in range(0, len(current), _FILES_IN_A_QUERY):
                piece = current[start : start + _FILES_IN_A_QUERY]
                found = index.find(kind, "texts", [file.digest for file in piece])
                for file in piece:
                    if packed := found.get(file.digest) or _parsed_again(snapshot, kind, file):
                        texts = marshal.loads(packed)
                        by_id = dict(zip((row.id for row in file.rows), texts, strict=True))
                        snapshot.texts[file.digest] = texts[0] if len(texts) == 1 else by_id


def _parsed_again(snapshot: Snapshot, kind: Kind, file: RecordFile) -> bytes | None:
    with suppress(FileNotFoundError, UnreadableError):
        data = snapshot.root.files.read(str(snapshot.config.directory(kind.directory) / file.name))
        if digest_of(kind, file.name, data) == file.digest:
            return parsing.parse_packed(kind, file.name, data)[1]
    return None
