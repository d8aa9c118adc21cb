"""Stored reports, judged again for their true age: `envelope`, and `status --use-projection-cache`."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from guildboard.core.base.errors import UnreadableError
from guildboard.core.base.folders import FOLDERS, name_for
from guildboard.core.base.text import Json
from guildboard.core.base.times import duration, parse_time, stamp
from guildboard.core.envelope import judge_again
from guildboard.core.kernel import SCHEMA_VERSION, Envelope
from guildboard.core.reports import markdown
from guildboard.core.reports.report import Report
from guildboard.core.reports.schema import STATUS
from guildboard.core.reports.status_text import status_report
from guildboard.core.store.root import Commit, Root
from guildboard.core.user.files import is_our_format, write_state

MAX_REPORT_BYTES = 128 * 2**20


def saved_report(name: str, data: bytes, now: datetime) -> Report:
    if len(data) > MAX_REPORT_BYTES:
        raise UnreadableError(f"{name} is larger than the limit of {MAX_REPORT_BYTES // 2**20} MiB")
    try:
        stored = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"{name} is not JSON ({error}); save the report with --format json") from None
    title = f"Envelope of {name}"
    past = _commit(stored)
    if isinstance(stored, dict) and stored.get("schema_version") != SCHEMA_VERSION:
        stored = stored.get("projection_envelope")
    if not isinstance(stored, dict):
        return Report(title, {}, None, list)
    try:
        envelope = judge_again(stored, stamp(now))
    except ValueError as error:
        said = f"What it holds as one is invalid: {markdown.escape(_cause(error))}"
        return Report(title, {}, None, lambda: ["", said])

    def body() -> list[str]:
        rows = []
        for each in envelope.sources:
            age = None if each.staleness_seconds is None else duration(each.staleness_seconds)
            rows.append((each.label, each.status, age, each.item_count, ", ".join(each.alert_reasons)))
        return markdown.table(["Source", "Status", "Age", "Items", "Alerts"], rows) if rows else []

    return Report(title, {}, envelope, body, as_of=past)


def _commit(stored: Any) -> Commit | None:
    """Of a report that was made with `--at`."""
    with suppress(LookupError, TypeError):
        past = stored["as_of"]
        if at := parse_time(past["at"]):
            return Commit(str(past["commit"]), at, str(past["subject"]))
    return None


def _cause(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"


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
