"""From a file's name and bytes to its record and its rows. Nothing here touches the disk."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from guildboard.core.errors import UnreadableError
from guildboard.core.facets import MAY_NEED_SOMEONE
from guildboard.core.kinds import Kind
from guildboard.core.records.base import Place, Record
from guildboard.core.store.contents import digest_of, fingerprint_of
from guildboard.core.store.files import printable
from guildboard.core.store.opened import Parsed
from guildboard.core.store.packing import Packed, pack, pack_broken
from guildboard.core.store.yaml_load import line_of_key, load


def parse_file(kind: Kind, name: str, data: bytes) -> Parsed:
    """Raises `UnreadableError`."""
    value = load(data)
    record, warnings = _record(kind, name, data, value)
    return Parsed(kind, name, digest_of(kind, name, data), record, value, warnings)


parse_recent = lru_cache(maxsize=8)(parse_file)
"""For the screen, where the cursor walks through the messages of one inbox."""


def parse_packed(kind: Kind, files: Sequence[tuple[str, bytes]]) -> list[Packed]:
    """All files take a step before any takes the next. Its code then stays in the CPU's caches."""
    packed: dict[str, Packed] = {}
    values = []
    for name, data in files:
        try:
            values.append((name, data, load(data)))
        except UnreadableError as error:
            packed[name] = pack_broken(str(error), error.line)
    records = []
    for name, data, value in values:
        try:
            records.append((name, data, *_record(kind, name, data, value)))
        except UnreadableError as error:
            packed[name] = pack_broken(str(error), error.line)
    rows_of = kind.code("rows").rows
    for name, data, record, warnings in records:
        rows = list(rows_of(record))
        fingerprint = fingerprint_of(kind, name, data) if rows and MAY_NEED_SOMEONE in rows[0].facets else b""
        packed[name] = pack(record.key, record.revision, warnings, fingerprint, rows)
    return [packed[name] for name, _ in files]


def _record(kind: Kind, name: str, data: bytes, value: Any) -> tuple[Record, tuple[str, ...]]:
    shown = name if name.isascii() else printable(name)
    folder, _, file_name = shown.rpartition("/")
    try:
        record, warnings = kind.code("rows").MODEL.parse(value, Place(folder, file_name.rpartition(".")[0]))
    except UnreadableError as error:
        error.line = line_of_key(data, error.key)
        raise
    if not kind.file_name.fullmatch(file_name):
        odd = "is not UTF-8" if shown != name else "is off guild-cli's pattern"
        warnings = (f"the file's name {odd}, so guild-cli does not list it", *warnings)
    return record, warnings
