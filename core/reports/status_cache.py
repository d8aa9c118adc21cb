"""`status --use-projection-cache`: a recent result, judged again for its true age."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import cast

from pydantic import TypeAdapter

from guildboard.core.base.folders import FOLDERS, name_for
from guildboard.core.base.times import stamp
from guildboard.core.envelope import judge_again
from guildboard.core.kernel import Envelope
from guildboard.core.reports.report import Report
from guildboard.core.reports.shapes import StatusJson
from guildboard.core.reports.status_text import status_report
from guildboard.core.store.root import Root
from guildboard.core.user.files import is_our_format, write_state


class _MissError(Exception):
    """Its argument is the reason."""


def cached_status(
    root: Root, actor: str | None, now: datetime, window: int, ttl: float, read: Callable[[], Report]
) -> Report:
    name = name_for(root.identity, os.path.realpath(root.config.content_root), actor, window)
    path = FOLDERS.cache / "status" / f"{name}.json"
    try:
        status, envelope = _hit(path.read_bytes(), now, ttl)
        return status_report(root, {**status, "cache": {"hit": True, "miss_reason": None}}, envelope)
    except FileNotFoundError:
        reason = "no_entry"
    except OSError:
        reason = "corrupt"
    except _MissError as miss:
        reason = str(miss)
    report = read()
    with suppress(OSError):  # a cache that cannot be written only costs time
        write_state(path, report.as_json(), synced=False)
    assert report.envelope
    status = cast(StatusJson, {**report.data, "cache": {"hit": False, "miss_reason": reason}})
    return status_report(root, status, report.envelope)


def _hit(data: bytes, now: datetime, ttl: float) -> tuple[StatusJson, Envelope]:
    try:
        stored = json.loads(data)
        if not is_our_format(stored["version"]):
            raise _MissError("other_version")
        status = TypeAdapter(StatusJson).validate_python(stored, strict=True)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise _MissError("corrupt") from None
    if stored.get("projection_envelope") is None:
        raise _MissError("missing_projection_envelope")
    try:
        envelope = judge_again(stored["projection_envelope"], stamp(now))
    except ValueError:
        raise _MissError("invalid_projection_envelope") from None
    # An entry from the future was made before the clock stepped back, so its age is unknown.
    if not 0 <= (now - datetime.fromisoformat(envelope.observed_at)).total_seconds() < ttl:
        raise _MissError("expired")
    return status, envelope
