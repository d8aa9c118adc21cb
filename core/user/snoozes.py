"""The rows that an actor has put off. They are ours alone, and no part of the root."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from guildboard.core.base.errors import BadConfigError
from guildboard.core.base.folders import name_for
from guildboard.core.base.text import printable
from guildboard.core.base.times import epoch, stamp_of
from guildboard.core.rows.row import Row
from guildboard.core.store.root import Root
from guildboard.core.user.files import read_state, root_folder, write_state


class Snooze(NamedTuple):
    until: float | None
    """None for as long as the record stays as it is. A change ends any snooze."""
    fingerprint: str

    def holds(self, row: Row, now: float) -> bool:
        return self.fingerprint == fingerprint(row) and (self.until is None or now < self.until)


def fingerprint(row: Row) -> str:
    """A message does not change when other mail arrives, nor a finding when another is closed."""
    return row.fingerprint.hex() if row.fingerprint and not row.part else f"{row.state} {row.title}"


def read_snoozes(root: Root, actor: str | None) -> dict[str, Snooze]:
    """If they cannot be read, their rows show again, which hides nothing."""
    return read_state(_path(root, actor), _snoozes) or {}


def save_snoozes(root: Root, actor: str | None, changes: Mapping[str, Snooze | None], now: datetime) -> None:
    """None wakes a row."""
    path = _path(root, actor)
    before = read_state(path, _snoozes, to_replace=True) or {}
    snoozes = {
        id: {"until": snooze.until and stamp_of(snooze.until), "fingerprint": snooze.fingerprint}
        for id, snooze in {**before, **changes}.items()
        if snooze and (snooze.until is None or snooze.until > now.timestamp())
    }
    try:
        write_state(path, {"snoozes": snoozes})
    except OSError as error:
        raise BadConfigError(f"{printable(path)} cannot be saved: {error.strerror}") from None


def _path(root: Root, actor: str | None) -> Path:
    return root_folder("snoozed", root.config_path) / f"{name_for(actor)}.json"


def _snoozes(stored: dict[str, Any]) -> dict[str, Snooze]:
    return {
        id: Snooze(epoch(each["until"]) if each["until"] else None, each["fingerprint"])
        for id, each in stored["snoozes"].items()
    }
