"""Which changes of a file the user has marked as read, and which have been on screen."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from guildboard.core.store.root import Root
from guildboard.core.user.files import locked, read_state, root_state, write_state

_MOST_KEPT = 5000
_OLD_LENGTH = 20

ReadMark = Literal["seen", "read"]


def read_marks(root: Root, wanted: Iterable[str] = ()) -> dict[str, ReadMark]:
    """By `DiffFile.fingerprint`. A mark of the fourth release goes to the first `wanted` one that it fits."""
    marks: dict[str, ReadMark] = read_state(_path(root), lambda stored: dict(stored["files"])) or {}
    for each in wanted:
        if old := marks.pop(each[:_OLD_LENGTH], None):
            set_read_marks(root, [each], marks.setdefault(each, old))
    return marks


def set_read_marks(root: Root, fingerprints: Iterable[str], mark: ReadMark) -> None:
    # A home that cannot be written must not stop the work.
    with suppress(OSError), locked(_path(root).with_suffix(".lock"), 1):
        fresh = dict.fromkeys(fingerprints, mark)
        replaced = {*fresh, *(each[:_OLD_LENGTH] for each in fresh)}
        kept = [each for each in read_marks(root).items() if each[0] not in replaced]
        write_state(_path(root), {"files": dict([*kept, *fresh.items()][-_MOST_KEPT:])})


def _path(root: Root) -> Path:
    return root_state("read", root.config_path, ".json")
