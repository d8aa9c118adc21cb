"""The searchable text of rows. It is the largest part of a root, so it stays in the index."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

from guildboard.core.errors import UnreadableError
from guildboard.core.kinds import BY_SOURCE, Kind
from guildboard.core.rows.row import Row
from guildboard.core.rows.row_text import row_text
from guildboard.core.store import parsing
from guildboard.core.store.contents import digest_of
from guildboard.core.store.index import Index
from guildboard.core.store.packing import unpack_texts
from guildboard.core.store.snapshot import Snapshot

_FIRST_PIECE = 100
_LARGEST_PIECE = 900


def texts_of(snapshot: Snapshot, rows: Sequence[Row]) -> Iterator[list[tuple[Row, bytes]]]:
    """Each row with its text, in order and in pieces. What the index lacks is parsed from its file again."""
    with closing(Index(snapshot.root.identity)) as index:
        start, size = 0, _FIRST_PIECE
        by_id: dict[bytes, dict[str, bytes]] = {}
        """For a file of many rows, which may be spread over all the pieces."""
        while piece := rows[start : start + size]:
            wanted: dict[str, dict[bytes, str]] = {}
            for row in piece:
                if not (row.search or row.digest in by_id):
                    wanted.setdefault(row.source_id, {})[row.digest] = row.key
            single: dict[bytes, bytes] = {}
            for source_id, keys in wanted.items():
                kind = BY_SOURCE[source_id]
                for digest, texts in _of_files(snapshot, index, kind, keys).items():
                    if len(texts) == 1:
                        single[digest] = texts[0]
                    else:
                        file = snapshot.records(kind).get(keys[digest])
                        ids = [row.id for row in file.rows] if file and file.digest == digest else []
                        by_id[digest] = dict(zip(ids, texts, strict=False))
            yield [(row, single.get(row.digest) or _own(row, by_id)) for row in piece]
            start, size = start + size, min(3 * size, _LARGEST_PIECE)


def _of_files(
    snapshot: Snapshot, index: Index, kind: Kind, keys: dict[bytes, str]
) -> dict[bytes, list[bytes]]:
    found = {digest: unpack_texts(packed) for digest, packed in index.find(kind, "texts", keys).items()}
    again = {}
    for digest in keys.keys() - found.keys():
        found[digest] = []
        with suppress(KeyError, FileNotFoundError, UnreadableError):
            name = snapshot.records(kind)[keys[digest]].name
            data = snapshot.root.files.read(str(snapshot.config.directory(kind.directory) / name))
            again[digest_of(kind, name, data)] = packed = parsing.parse_packed(kind, name, data)
            texts = unpack_texts(packed[1])
            if digest in again or len(texts) == 1:  # the parts of a changed file may be in another order
                found[digest] = texts
    if again:
        index.keep(kind, again)
    return found


def _own(row: Row, by_id: dict[bytes, dict[str, bytes]]) -> bytes:
    """A row whose text is neither in the index nor any longer in its file is searched by its name."""
    if row.search:
        return row.search.encode("latin-1")
    return by_id[row.digest].get(row.id) or row_text([row.id, row.title]).encode("latin-1")
