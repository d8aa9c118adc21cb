"""`status --use-projection-cache`: a recent result, judged again for its true age."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from guildboard.core.base.folders import FOLDERS, name_for
from guildboard.core.base.text import Json
from guildboard.core.base.times import stamp
from guildboard.core.envelope import judge_again
from guildboard.core.kernel import Envelope
from guildboard.core.reports.report import Report
from guildboard.core.reports.schema import STATUS
from guildboard.core.reports.status_text import status_report
from guildboard.core.store.root import Root
from guildboard.core.user.files import is_our_format, write_state


def cached_status(
    root: Root, actor: str | None, now: datetime, window: int, ttl: float, read: Callable[[], Report]
) -> Report:
    name = name_for(root.identity, os.path.realpath(root.config.content_root), actor, window)
    path = FOLDERS.cache / "status" / f"{name}.json"
    if not isinstance(found := _stored(path, now, ttl), str):
        return status_report(root, {**found[0], "cache": {"hit": True, "miss_reason": None}}, found[1])
    report = read()
    with suppress(OSError):  # a cache that cannot be written only costs time
        write_state(path, report.as_json(), synced=False)
    assert report.envelope
    status = {**report.data, "cache": {"hit": False, "miss_reason": found}}
    return status_report(root, status, report.envelope)


def _stored(path: Path, now: datetime, ttl: float) -> tuple[Json, Envelope] | str:
    """The entry, or the reason for a miss."""
    try:
        stored = json.loads(path.read_bytes())
        if not is_our_format(stored["version"]):
            return "other_version"
        status = TypeAdapter(STATUS).validate_python(stored, strict=True)
    except FileNotFoundError:
        return "no_entry"
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return "corrupt"
    if stored.get("projection_envelope") is None:
        return "missing_projection_envelope"
    try:
        envelope = judge_again(stored["projection_envelope"], stamp(now))
    except ValueError:
        return "invalid_projection_envelope"
    # An entry from the future was made before the clock stepped back, so its age is unknown.
    if not 0 <= (now - datetime.fromisoformat(envelope.observed_at)).total_seconds() < ttl:
        return "expired"
    return status, envelope
