"""From a file's name and bytes to its record and its rows, and those as bytes for the index or a worker."""

import marshal
import os
import sys
from functools import cache, lru_cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, cast

from guildboard.core.base.errors import UnreadableError
from guildboard.core.base.text import printable
from guildboard.core.facets import MAY_NEED_SOMEONE
from guildboard.core.kinds import Kind, Place
from guildboard.core.rows.row import Row
from guildboard.core.store.contents import BrokenFile, RecordFile, digest_of, fingerprint_of, precedence
from guildboard.core.store.yaml_load import line_of_key, load

_CORE = Path(__file__).parents[1]
_PACKAGES = ("", "base", "prose", "records", "rows", "store")
_LIBRARIES = {"pydantic": "pydantic", "yaml12": "py_yaml12"}
FileResult = RecordFile | BrokenFile
Packed = tuple[bytes, bytes]
"""Its rows, and their texts: those are half of the size, and stay in the index until a filter needs them."""

_OWN_FIELDS = Row._fields.index("source_id")
"""The later ones come from the file, or from the texts."""
_new: Any = tuple.__new__  # a third of the cost of calling a NamedTuple


class Parsed(NamedTuple):
    kind: Kind
    name: str
    """Relative to the store's directory."""
    digest: bytes
    record: Any
    raw: Any
    """The value that the record was built from."""
    warnings: tuple[str, ...]

    @property
    def precedence(self) -> tuple[Any, ...]:
        return precedence(self.kind, self.name, self.record.key, self.record.revision)


def parse_file(kind: Kind, name: str, data: bytes) -> Parsed:
    """Raises `UnreadableError`."""
    value = load(data)
    record, warnings = _record(kind, name, data, value)
    return Parsed(kind, name, digest_of(kind, name, data), record, value, warnings)


parse_recent = lru_cache(maxsize=8)(parse_file)
"""For the screen, where the cursor walks through the messages of one inbox."""


def parse_packed(kind: Kind, name: str, data: bytes) -> Packed:
    try:
        record, warnings = _record(kind, name, data, load(data))
    except UnreadableError as error:
        return marshal.dumps((str(error), error.line)), marshal.dumps([])
    rows = list(kind.code("rows").rows(record))
    fingerprint = fingerprint_of(kind, name, data) if rows and MAY_NEED_SOMEONE in rows[0].facets else b""
    plain = record.key, record.revision, warnings, fingerprint, [row[:_OWN_FIELDS] for row in rows]
    # As a `str`, each byte of a Japanese word would be stored as two.
    return marshal.dumps(plain), marshal.dumps([row.search.encode("latin-1") for row in rows])


def _record(kind: Kind, name: str, data: bytes, value: Any) -> tuple[Any, tuple[str, ...]]:
    shown = name if name.isascii() else printable(name)
    folder, _, file_name = shown.rpartition("/")
    try:
        record, warnings = kind.model.parse(value, Place(folder, file_name.rpartition(".")[0]))
    except UnreadableError as error:
        error.line = line_of_key(data, error.key)
        raise
    if not kind.file_name.fullmatch(file_name):
        odd = "is not UTF-8" if shown != name else "is off guild-cli's pattern"
        warnings = (f"the file's name {odd}, so guild-cli does not list it", *warnings)
    return record, warnings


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
    return cast(RecordFile, _new(RecordFile, (name, digest, key, revision, warnings, rows)))


@cache
def code_version() -> bytes:
    """All that a row depends on, apart from its file: our source, our parsers and Python."""
    version = blake2b(sys.version.encode(), digest_size=8)
    for package in _PACKAGES:
        for name in sorted(os.listdir(_CORE / package)):
            if name.endswith(".py"):
                version.update((_CORE / package / name).read_bytes())
    for module, distribution in _LIBRARIES.items():
        # The folder's name has the version, and `importlib.metadata` would cost more than a small read.
        spec = find_spec(module)
        assert spec and spec.origin
        installed = sorted(os.listdir(Path(spec.origin).parents[1]))
        version.update(ascii([name for name in installed if name.startswith(distribution)]).encode())
    return version.digest()
