"""The `envelope` report: how old and how whole a saved report is now."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from guildboard.core.base.errors import UnreadableError
from guildboard.core.base.times import duration, parse_time, stamp
from guildboard.core.envelope import judge_again
from guildboard.core.kernel import SCHEMA_VERSION
from guildboard.core.reports import markdown
from guildboard.core.reports.report import Report
from guildboard.core.store.root import Commit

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
