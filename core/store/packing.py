"""A parsed file as bytes, which is how it lies in the index and comes back from a worker."""

import marshal
from collections.abc import Sequence
from typing import Any

from guildboard.core.rows.row import Row
from guildboard.core.store.contents import BrokenFile, RecordFile

FileResult = RecordFile | BrokenFile
Packed = tuple[bytes, bytes]
"""Its rows, and their texts: those are half of the size, and stay in the index until a filter needs them."""

_OWN_FIELDS = Row._fields.index("source_id")
"""The later ones come from the file, or from the texts."""
_new: Any = tuple.__new__  # a third of the cost of calling a NamedTuple


def pack(
    key: str,
    revision: int | tuple[int, ...],
    warnings: tuple[str, ...],
    fingerprint: bytes,
    rows: Sequence[Row],
) -> Packed:
    plain = [row[:_OWN_FIELDS] for row in rows]
    # As a `str`, each byte of a Japanese word would be stored as two.
    texts = [row.search.encode("latin-1") for row in rows]
    return marshal.dumps((key, revision, warnings, fingerprint, plain)), marshal.dumps(texts)


def pack_broken(cause: str, line: int | None) -> Packed:
    return marshal.dumps((cause, line)), marshal.dumps([])


def unpack_texts(packed_texts: bytes) -> list[bytes]:
    texts: list[bytes] = marshal.loads(packed_texts)
    return texts


def unpack(source_id: str, name: str, digest: bytes, packed: bytes, packed_texts: bytes | None) -> FileResult:
    parts = marshal.loads(packed)
    if len(parts) == 2:
        return BrokenFile(name, digest, *parts)
    key, revision, warnings, fingerprint, plain = parts
    texts = marshal.loads(packed_texts) if packed_texts else [b""] * len(plain)
    rows: tuple[Row, ...]
    if len(plain) == 1:
        rows = (_new(Row, plain[0] + (source_id, key, digest, fingerprint, texts[0].decode("latin-1"))),)
    else:
        shared = (source_id, key, digest, fingerprint)
        pairs = zip(plain, texts, strict=True)
        rows = tuple([_new(Row, (*own, *shared, text.decode("latin-1"))) for own, text in pairs])
    file: RecordFile = _new(RecordFile, (name, digest, key, revision, warnings, rows))
    return file
