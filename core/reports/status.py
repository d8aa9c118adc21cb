"""The `status` report, from a read or from the cache. A hit imports no record model."""

import json
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, cast

from pydantic import TypeAdapter

from guildboard.core.envelope import Envelope, serve
from guildboard.core.reports import markdown, verdict
from guildboard.core.reports.lock import lock_state, lock_words
from guildboard.core.reports.report import Report
from guildboard.core.reports.shapes import Counts, Problem, Status
from guildboard.core.store.root import Root
from guildboard.core.text import dotted, literal
from guildboard.core.times import Clock, stamp
from guildboard.core.user.files import FOLDERS, FORMAT_VERSION, name_for, replace_file

if TYPE_CHECKING:
    from guildboard.core.store.snapshot import Snapshot


class _MissError(Exception):
    """Its argument is the reason."""


def status_of(snapshot: "Snapshot", actor: str | None) -> Status:
    from guildboard.core.views.counts import counts

    return {
        "counts": cast(Counts, counts(snapshot, actor)),
        "lock": lock_state(snapshot.lock),
        "problems": [cast(Problem, asdict(problem)) for problem in snapshot.problems],
    }


def read_status(root: Root, actor: str | None, clock: Clock, window: int) -> Report:
    from guildboard.core.store.reader import Reader

    snapshot = Reader(root, clock).read()
    return _report(root, status_of(snapshot, actor), snapshot.envelope(clock(), window))


def cached_status(root: Root, actor: str | None, clock: Clock, window: int, ttl: float) -> Report:
    name = name_for(root.config_path, root.config.content_root, actor, window)
    path = FOLDERS.user_cache_path / "status" / f"{name}.json"
    try:
        status, envelope = _hit(path.read_bytes(), clock(), ttl)
        return _report(root, {**status, "cache": {"hit": True, "miss_reason": None}}, envelope)
    except FileNotFoundError:
        reason = "no_entry"
    except OSError:
        reason = "corrupt"
    except _MissError as miss:
        reason = str(miss)
    report = read_status(root, actor, clock, window)
    with suppress(OSError):  # a cache that cannot be written only costs time
        replace_file(path, json.dumps({"version": FORMAT_VERSION, **report.as_json()}))
    assert report.envelope
    status = cast(Status, {**report.data, "cache": {"hit": False, "miss_reason": reason}})
    return _report(root, status, report.envelope)


def _hit(data: bytes, now: datetime, ttl: float) -> tuple[Status, Envelope]:
    try:
        stored = json.loads(data)
        if stored["version"] != FORMAT_VERSION:
            raise _MissError("other_version")
        status = TypeAdapter(Status).validate_python(stored, strict=True)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise _MissError("corrupt") from None
    if stored.get("projection_envelope") is None:
        raise _MissError("missing_projection_envelope")
    try:
        envelope = serve(stored["projection_envelope"], stamp(now))
    except ValueError:
        raise _MissError("invalid_projection_envelope") from None
    # An entry from the future was made before the clock stepped back, so its age is unknown.
    if not 0 <= (now - datetime.fromisoformat(envelope.observed_at)).total_seconds() < ttl:
        raise _MissError("expired")
    return status, envelope


def _report(root: Root, status: Status, envelope: Envelope) -> Report:
    def body() -> list[str]:
        def tally(counted: dict[str, int] | None) -> str:
            return (
                "unknown" if counted is None else ", ".join(f"{n:,} {state}" for state, n in counted.items())
            )

        counts = cast(dict[str, dict[str, int] | None], status["counts"])
        lines = markdown.table(["Store", "Counts"], [(name, tally(each)) for name, each in counts.items()])
        lines += ["", f"Lock: {markdown.escape(lock_words(status['lock']))}"]
        if cache := status.get("cache"):
            lines += ["", "Cache: hit" if cache["hit"] else f"Cache: miss ({cache['miss_reason']})"]
        if problems := [(each["severity"], each["path"], each["message"]) for each in status["problems"]]:
            lines += ["", "## Problems", *markdown.table(["Severity", "Path", "Cause"], problems)]
        return lines

    return Report(f"Status of {root.name}", status, envelope, body)


def oneline(report: Report, actor: str | None) -> str:
    """For a prompt: the alert and the age come first, so they survive being cut."""
    status, envelope = cast(Status, report.data), report.envelope
    assert envelope
    counts, lock = status["counts"], status["lock"]["state"]
    requests, issues, inbox = counts["requests"], counts["issues"], counts["inbox"]
    words = " ".join(text for text, role in verdict.verdict(envelope, named=0) if role != "good")
    parts = [
        f"▲ {words}" if envelope.alert else "fresh",
        verdict.read_age(envelope).removeprefix("read "),
        f"{requests.get('pending', '?') if requests else '?'} pending",
        f"{issues.get('open', '?') if issues else '?'} open",
        f"{(inbox['mine'] if actor else inbox['unread']) if inbox else '?'} unread",
        None if lock == "free" else f"lock {lock}",
    ]
    return literal(dotted(parts))
