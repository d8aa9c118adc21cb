"""Whether a write has reached its file, and is still there: guild-cli 0.4 ignores the lock."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from guildboard.core.base.errors import GuildboardError, NotFoundError, UnreadableError
from guildboard.core.kinds import BY_SOURCE, REQUESTS, Kind
from guildboard.core.records.base import Raw
from guildboard.core.records.member import CAPACITY
from guildboard.core.records.request import LIVE_STATES, Request
from guildboard.core.store.files import read_file
from guildboard.core.store.root import Config
from guildboard.core.store.yaml_load import load
from guildboard.core.write.change import Change
from guildboard.core.write.documents import open_document

_MAY_ADVANCE = (("read", False), ("status", "open"))
_SET_ONCE = ("concluded_at", "conclusion", "delivered", "claimed_at")


class Receipt(NamedTuple):
    source_id: str
    key: str
    last: bool
    """Whether this is the action's last file."""
    marks: dict[str, int] = {}
    """Texts that the record holds at least this often afterwards."""
    entries_before: int | None = None
    """Where gate does the writing: how many entries the actor had in the request."""
    step: str = ""
    """Empty in a receipt of the third release."""


def receipt_for(change: Change, now: str, step: str, *, last: bool) -> Receipt | None:
    """The time of the write marks it best, since it survives when guild-cli saves the record again."""
    if change.record is None:
        return None
    before = (change.source and change.expected[change.source]) or b""
    marks = [now.encode()]
    if change.data.count(marks[0]) == before.count(marks[0]):
        added = Counter(change.data.splitlines()) - Counter(before.splitlines())
        marks = [line.strip() for line in added]
    kind, key = change.record
    counted = {each.decode(): change.data.count(each) for each in marks}
    return Receipt(kind.source_id, key, last, counted, step=step)


def reached_disk(config: Config, receipt: Receipt, actor: str) -> bool:
    with suppress(GuildboardError, OSError):
        document = open_document(config, BY_SOURCE[receipt.source_id], receipt.key)
        if receipt.entries_before is not None:
            return entries_by(actor, document.record) > receipt.entries_before
        found = (document.data.count(mark.encode()) >= n for mark, n in receipt.marks.items())
        return bool(receipt.marks) and all(found)
    return False


def entries_by(actor: str, request: Request) -> int:
    """Counted by name, so that another's write at the same moment is not taken for ours."""
    steps = [(step.by, step.invoked_by) for step in request.status_log]
    return sum(actor in names for names in steps) + sum(review.by == actor for review in request.reviews)


class Trace(NamedTuple):
    """What one write added to one record."""

    kind: Kind
    key: str
    entries: list[tuple[str, Raw]]
    """Each with the list that it went into."""
    keys: list[str]
    data: bytes
    path: Path


def traces(changes: Iterable[Change]) -> list[Trace]:
    found = []
    for change in changes:
        if change.record is None:
            continue
        before = load(change.expected[change.source] or b"") if change.source else {}
        after = load(change.data)
        entries = [
            (name, item)
            for name, items in after.items()
            if isinstance(items, list) and name != "executors"  # 0.4 drops that key at every save
            for item in items
            if isinstance(item, dict) and item not in (before.get(name) or ())
        ]
        keys = [key for key in _SET_ONCE if key in after and key not in before]
        found.append(Trace(*change.record, entries, keys, change.data, change.path))
    return found


def is_gone(config: Config, trace: Trace) -> bool:
    """False too where it cannot be told: a file that is unreadable has an alert of its own."""
    with suppress(FileNotFoundError, UnreadableError):
        if not trace.kind.lifecycle and read_file(trace.path) == trace.data:
            return False
    try:
        now = open_document(config, trace.kind, trace.key).raw
    except NotFoundError:
        return config.directory(trace.kind.directory).is_dir()
    except (GuildboardError, OSError):
        return False
    over = trace.kind is REQUESTS and now.get("state") not in LIVE_STATES  # which clears a claim
    missing_key = not over and any(key not in now for key in trace.keys)
    return missing_key or not all(_holds(now.get(name) or [], entry) for name, entry in trace.entries)


def _holds(items: list[Any], entry: Raw) -> bool:
    lasting = [pair for pair in entry.items() if pair not in _MAY_ADVANCE]
    mappings = [item for item in items if isinstance(item, dict)]
    if any(all(item.get(key) == value for key, value in lasting) for item in mappings):
        return True
    # A full inbox drops its oldest mail.
    return len(mappings) >= CAPACITY and str(entry.get("at")) <= str(mappings[0].get("at"))
