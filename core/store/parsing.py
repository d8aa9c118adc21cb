"""From a file's name and bytes to its record and its rows. Nothing here touches the disk."""

from functools import lru_cache
from typing import Any, NamedTuple

from guildboard.core.base.errors import UnreadableError
from guildboard.core.base.text import printable
from guildboard.core.facets import MAY_NEED_SOMEONE
from guildboard.core.kinds import Kind, Place
from guildboard.core.store.contents import digest_of, fingerprint_of, precedence
from guildboard.core.store.packing import Packed, pack, pack_broken
from guildboard.core.store.yaml_load import line_of_key, load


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
        return pack_broken(str(error), error.line)
    rows = list(kind.code("rows").rows(record))
    fingerprint = fingerprint_of(kind, name, data) if rows and MAY_NEED_SOMEONE in rows[0].facets else b""
    return pack(record.key, record.revision, warnings, fingerprint, rows)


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
