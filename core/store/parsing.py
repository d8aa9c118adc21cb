"""From a file's name and bytes to its record and its rows. Nothing here touches the disk."""

from functools import lru_cache
from sys import intern

from guildboard.core.errors import UnreadableError
from guildboard.core.kinds import Kind
from guildboard.core.records.base import Place
from guildboard.core.store.contents import BrokenFile, RecordFile, digest_of
from guildboard.core.store.files import printable
from guildboard.core.store.opened import Parsed
from guildboard.core.store.yaml_load import line_of_key, load


def parse_file(kind: Kind, name: str, data: bytes) -> Parsed:
    """Raises `UnreadableError`."""
    value = load(data)
    try:
        record, warnings = kind.code("rows").MODEL.parse(value, _place(name))
    except UnreadableError as error:
        error.line = line_of_key(data, error.key)
        raise
    if not kind.file_name.fullmatch(name.rpartition("/")[2]):
        odd = "is not UTF-8" if printable(name) != name else "is off guild-cli's pattern"
        warnings = (f"the file's name {odd}, so guild-cli does not list it", *warnings)
    return Parsed(kind, name, digest_of(kind, name, data), record, value, warnings)


parse_recent = lru_cache(maxsize=8)(parse_file)
"""For the screen, where the cursor walks through the messages of one inbox."""


def parse_rows(kind: Kind, name: str, data: bytes) -> RecordFile | BrokenFile:
    try:
        parsed = parse_file(kind, name, data)
    except UnreadableError as error:
        return BrokenFile(name, digest_of(kind, name, data), str(error), error.line)
    key, revision = parsed.record.key, parsed.record.revision
    rows = tuple(
        row._replace(source_id=intern(kind.source_id), key=key, digest=parsed.digest)
        for row in kind.code("rows").rows(parsed.record)
    )
    return RecordFile(name, parsed.digest, key, revision, parsed.warnings, rows)


def _place(name: str) -> Place:
    folder, _, file_name = (name if name.isascii() else printable(name)).rpartition("/")
    return Place(folder, file_name.rpartition(".")[0])
