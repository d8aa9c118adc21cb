"""The searchable text of rows. It is the largest part of a root, so it stays in the index."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

from guildboard.core.errors import UnreadableError
from guildboard.core.kinds import BY_SOURCE, Kind
from guildboard.core.rows.row import VERBS_BREAK, Row
from guildboard.core.store import parsing
from guildboard.core.store.contents import digest_of
from guildboard.core.store.index import Index
from guildboard.core.store.packing import unpack_texts
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.text import searchable

_FIRST_PIECE = 100
_LARGEST_PIECE = 900


def texts_of(snapshot: Snapshot, rows: Sequence[Row]) -> Iterator[list[tuple[Row, bytes]]]:
    """Each row with its text, in order and in pieces. What the index lacks is parsed from its file again."""
    with closing(Index(snapshot.root.config_path)) as index:
        start, size = 0, _FIRST_PIECE
        while piece := rows[start : start + size]:
            wanted: dict[str, dict[bytes, str]] = {}
            for row in piece:
                if not row.search:
                    wanted.setdefault(row.source_id, {})[row.digest] = row.key
            found: dict[bytes, list[bytes]] = {}
            for source_id, keys in wanted.items():
                found |= _of_files(snapshot, index, BY_SOURCE[source_id], keys)
            yield [(row, row.search.encode("latin-1") or _own(row, found[row.digest])) for row in piece]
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
            found[digest] = unpack_texts(packed[1])
    if again:
        index.keep(kind, again)
    return found


def _own(row: Row, texts: list[bytes]) -> bytes:
    """A row's text starts with its id. One whose file has just gone is searched by its name."""
    if len(texts) == 1 and row.id == row.key:
        return texts[0]
    id = searchable(row.id).encode("latin-1")
    own = (text for text in texts if text.startswith(id) and text[len(id) : len(id) + 1] < b" ")
    return next(own, texts[0] if texts and row.id == row.key else (row.name + VERBS_BREAK).encode("latin-1"))
