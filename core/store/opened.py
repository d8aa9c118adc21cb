"""A row with its whole record, from its file as it is now: what the user sees, and decides on."""

from typing import Any, NamedTuple

from guildboard.core.base.errors import NotFoundError, UnreadableError
from guildboard.core.kinds import BY_SOURCE
from guildboard.core.rows.row import Row
from guildboard.core.store.parsing import Parsed, parse_recent
from guildboard.core.store.snapshot import Snapshot


class Opened(NamedTuple):
    row: Row
    parsed: Parsed | None = None
    trouble: str = ""
    """Why there is no record, for a row that has a file."""

    @property
    def record(self) -> Any:
        return self.parsed.record if self.parsed else None

    @property
    def content(self) -> Any:
        """What the row stands for: the record, or its message or entry. None if that is not there."""
        return self.record.part(self.row.part) if self.parsed and self.row.part else self.record

    @property
    def absence(self) -> str:
        """Why there is no `content`."""
        return self.trouble or "it is no longer in its file"

    @property
    def outdated(self) -> bool:
        """Whether the file has changed since the row was read."""
        return self.parsed is not None and self.parsed.digest != self.row.digest

    def as_it_is(self) -> "Opened":
        """With the row that its record now makes, if it is `outdated`."""
        if not (self.parsed and self.outdated):
            return self
        rows = self.parsed.kind.code("rows").rows(self.parsed.record)
        row = next((each for each in rows if each.id == self.row.id), self.row)
        return self._replace(row=row._replace(source_id=self.row.source_id, key=self.row.key))


def open_row(snapshot: Snapshot, row: Row) -> Opened:
    if not row.source_id:
        return Opened(row)
    try:
        return Opened(row, _parse(snapshot, row))
    except NotFoundError as error:
        return Opened(row, None, str(error))
    except UnreadableError as error:
        return Opened(row, None, f"its file cannot be read now: {error}")


def _parse(snapshot: Snapshot, row: Row) -> Parsed:
    kind = BY_SOURCE[row.source_id]
    directory = snapshot.config.directory(kind.directory)
    file = snapshot.records(kind).get(row.key)
    listed = file.name if file else f"{row.key}.yaml"
    for name in (listed, *(f"{folder}/{row.key}.yaml" for folder in reversed(kind.lifecycle))):
        try:
            return parse_recent(kind, name, snapshot.root.files.read(str(directory / name)))
        except FileNotFoundError:
            continue
    raise NotFoundError("its file is gone")
