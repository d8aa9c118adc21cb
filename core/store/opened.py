"""A row with its whole record: what the user sees, and decides on."""

from typing import Any, NamedTuple

from guildboard.core.kinds import Kind
from guildboard.core.rows.row import Row
from guildboard.core.store.contents import precedence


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


class Opened(NamedTuple):
    row: Row
    parsed: Parsed | None = None
    trouble: str = ""
    """Why there is no record, for a row that has a file."""

    @property
    def outdated(self) -> bool:
        """Whether the file has changed since the row was read."""
        return self.parsed is not None and self.parsed.digest != self.row.digest
