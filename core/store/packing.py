"""A parsed file as bytes, which is how it lies in the index and comes back from a worker."""

import marshal
from typing import Any, NamedTuple

from guildboard.core.rows.row import Row
from guildboard.core.store.contents import BrokenFile, RecordFile

ParsedFile = RecordFile | BrokenFile
_new: Any = tuple.__new__  # a third of the cost of calling a NamedTuple


class Packed(NamedTuple):
    digest: bytes
    rows: bytes
    texts: bytes
    """Apart, since they are half of the size and only a filter needs them."""


def pack(file: ParsedFile) -> Packed:
    if isinstance(file, BrokenFile):
        return Packed(file.digest, marshal.dumps((file[1:], None)), marshal.dumps(()))
    rows = tuple(row[:-1] for row in file.rows)
    texts = tuple(row.search for row in file.rows)
    return Packed(file.digest, marshal.dumps((file[1:-1], rows)), marshal.dumps(texts))


def unpack(name: str, packed_rows: bytes, packed_texts: bytes | None) -> ParsedFile:
    head, rows = marshal.loads(packed_rows)
    if rows is None:
        return BrokenFile(name, *head)
    texts = marshal.loads(packed_texts) if packed_texts else ("",) * len(rows)
    if len(rows) == 1:
        rows = (_new(Row, rows[0] + texts),)
    else:
        rows = tuple([_new(Row, (*row, text)) for row, text in zip(rows, texts, strict=True)])
    file: RecordFile = _new(RecordFile, (name, *head, rows))
    return file
