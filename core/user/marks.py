"""What the user has marked on a root: their last look, snoozes, files as read, and assigned changes.

These are ours alone, and no part of the root.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from guildboard.core.base.errors import BadConfigError
from guildboard.core.base.folders import name_for
from guildboard.core.base.text import is_name, printable
from guildboard.core.base.times import epoch, parse_time, stamp, stamp_of
from guildboard.core.rows.row import Row
from guildboard.core.store.root import Root
from guildboard.core.user.files import locked, read_state, root_folder, root_state, write_state

_MOST_KEPT = 5000
_OLD_LENGTH = 20

ReadMark = Literal["seen", "read"]


def _of_actor(part: str, root: Root, actor: str | None) -> Path:
    return root_folder(part, root.config_path) / f"{name_for(actor)}.json"


def _of_root(part: str, root: Root) -> Path:
    return root_state(part, root.config_path, ".json")


def last_look(root: Root, actor: str | None) -> datetime | None:
    """If this is lost, nothing counts as new."""
    return read_state(_of_actor("looked", root, actor), lambda stored: parse_time(stored["looked_at"]))


def record_look(root: Root, actor: str | None, moment: datetime) -> None:
    with suppress(OSError):
        write_state(_of_actor("looked", root, actor), {"looked_at": stamp(moment)})


def remembered_actor(root: Root) -> str | None:
    path = root_folder("looked", root.config_path) / "actor.json"
    return read_state(path, lambda stored: stored["actor"] if is_name(stored["actor"]) else None)


def remember_actor(root: Root, actor: str) -> None:
    with suppress(OSError):
        write_state(root_folder("looked", root.config_path) / "actor.json", {"actor": actor})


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
    return read_state(_of_actor("snoozed", root, actor), _snoozes) or {}


def save_snoozes(root: Root, actor: str | None, changes: Mapping[str, Snooze | None], now: datetime) -> None:
    """None wakes a row."""
    path = _of_actor("snoozed", root, actor)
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


def _snoozes(stored: dict[str, Any]) -> dict[str, Snooze]:
    return {
        id: Snooze(epoch(each["until"]) if each["until"] else None, each["fingerprint"])
        for id, each in stored["snoozes"].items()
    }


def read_marks(root: Root, wanted: Iterable[str] = ()) -> dict[str, ReadMark]:
    """By `DiffFile.fingerprint`. A mark of the fourth release goes to the first `wanted` one that it fits."""
    marks: dict[str, ReadMark] = read_state(_of_root("read", root), lambda it: dict(it["files"])) or {}
    for each in wanted:
        if old := marks.pop(each[:_OLD_LENGTH], None):
            set_read_marks(root, [each], marks.setdefault(each, old))
    return marks


def set_read_marks(root: Root, fingerprints: Iterable[str], mark: ReadMark) -> None:
    # A home that cannot be written must not stop the work.
    with suppress(OSError), locked(_of_root("read", root).with_suffix(".lock"), 1):
        fresh = dict.fromkeys(fingerprints, mark)
        replaced = {*fresh, *(each[:_OLD_LENGTH] for each in fresh)}
        kept = [each for each in read_marks(root).items() if each[0] not in replaced]
        write_state(_of_root("read", root), {"files": dict([*kept, *fresh.items()][-_MOST_KEPT:])})


class Assignment(NamedTuple):
    at: float
    commits: list[str]
    """Empty, with no place, for "no code"."""
    place: str = ""
    """The branch or the worktree that was chosen, which is followed if its commits are rewritten."""


def read_assignments(root: Root, *, to_replace: bool = False) -> dict[str, Assignment]:
    """By a request's id."""
    return read_state(_of_root("assigned", root), _assignments, to_replace=to_replace) or {}


def _assignments(stored: dict[str, Any]) -> dict[str, Assignment]:
    return {id: Assignment(*each) for id, each in stored["requests"].items()}


def assign(root: Root, id: str, assignment: Assignment | None) -> None:
    """None leaves the request to the usual rules again. A commit is taken from any other request."""
    path, taken = _of_root("assigned", root), assignment.commits if assignment else []
    try:
        with locked(path.with_suffix(".lock"), 10):
            others = [each for each in read_assignments(root, to_replace=True).items() if each[0] != id]
            kept = {key: each for key, each in others if not (each.commits and {*each.commits} <= {*taken})}
            write_state(path, {"requests": kept | ({id: assignment} if assignment else {})})
    except OSError as error:
        raise BadConfigError(f"the choice cannot be kept in the state folder: {error.strerror}") from None
