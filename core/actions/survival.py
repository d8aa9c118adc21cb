"""Whether what we wrote is still in its file. guild-cli 0.4 ignores the lock, and can save over it."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from guildboard.core.actions.perform import Outcome
from guildboard.core.base.errors import GuildboardError, NotFoundError, UnreadableError
from guildboard.core.kinds import REQUESTS, Kind
from guildboard.core.records.base import Raw
from guildboard.core.records.inbox import CAPACITY
from guildboard.core.records.request import LIVE_STATES
from guildboard.core.store.config import Config
from guildboard.core.store.files import read_file
from guildboard.core.store.yaml_load import load
from guildboard.core.write.documents import open_document

_MAY_ADVANCE = (("read", False), ("status", "open"))
_SET_ONCE = ("concluded_at", "conclusion", "delivered", "claimed_at")


class Trace(NamedTuple):
    """What one write added to one record."""

    kind: Kind
    key: str
    entries: list[tuple[str, Raw]]
    """Each with the list that it went into."""
    keys: list[str]
    data: bytes
    path: Path


def traces(outcome: Outcome) -> list[Trace]:
    found = []
    for change in outcome.changes:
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
