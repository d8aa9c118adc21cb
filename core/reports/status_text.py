"""A status in words, as Markdown and on one line, and the lock's part of it, which is also a report."""

import os
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from guildboard.core.base.text import Json, dotted, json_text, literal
from guildboard.core.base.times import fine_duration, stamp
from guildboard.core.kernel import Coverage, Envelope, ReadStatus, Source, judge
from guildboard.core.reports import envelope_text, markdown
from guildboard.core.reports.report import Report
from guildboard.core.store.lock import Lock, holder_name
from guildboard.core.store.root import Root


def status_report(root: Root, status: Mapping[str, Any], envelope: Envelope) -> Report:
    def body() -> list[str]:
        counts = [(name, _tally(each)) for name, each in status["counts"].items() if name != "needs_me"]
        lines = markdown.table(["Store", "Counts"], counts)
        snoozed = f", and {status['snoozed']:,} snoozed" if status.get("snoozed") else ""
        lines += ["", f"Needs me: {status['counts'].get('needs_me', '?')}{snoozed}"]
        if status["lock"]:
            lines += ["", f"Lock: {markdown.escape(lock_words(status['lock']))}"]
        if cache := status.get("cache"):
            lines += ["", "Cache: hit" if cache["hit"] else f"Cache: miss ({cache['miss_reason']})"]
        if problems := [(each["severity"], each["path"], each["message"]) for each in status["problems"]]:
            lines += ["", "## Problems", *markdown.table(["Severity", "Path", "Cause"], problems)]
        return lines

    return Report(f"Status of {root.name}", status, envelope, body)


def oneline(report: Report, actor: str | None) -> str:
    """For a prompt: the alert and the age come first, so they survive being cut."""
    counts, lock, envelope = report.data["counts"], report.data["lock"], report.envelope
    assert envelope
    unreadable = envelope_text.alerting(envelope).get("unreadable", [])

    def number(store: str, state: str) -> str:
        found = (counts[store] or {}).get(state)
        doubtful = found == 0 and state != "mine" and store in unreadable
        return "?" if found is None or doubtful else str(found)

    words = " ".join(text for text, _ in envelope_text.alarms(envelope, named=0))
    parts = [
        f"the past, as of {report.as_of.label}" if report.as_of else None,
        f"▲ {words}" if envelope.alert else "fresh",
        envelope_text.read_age(envelope).removeprefix("read "),
        f"{counts.get('needs_me', '?')} need me",
        f"{number('requests', 'pending')} pending",
        f"{number('issues', 'open')} open",
        f"{number('inbox', 'mine' if actor else 'unread')} unread",
        f"lock {lock['state']}" if lock and lock["state"] != "free" else None,
    ]
    return literal(dotted(parts))


def _tally(counted: Mapping[str, int | None] | None) -> str:
    if counted is None:
        return "unknown"
    return ", ".join(f"{'?' if n is None else f'{n:,}'} {state}" for state, n in counted.items())


def lock_state(lock: Lock) -> Json:
    if lock.state == "free":
        return {"state": "free", "holder": None, "rule": None, "held_seconds": None}
    rule = f"{lock.rule} (another host: unreliable)" if lock.on_another_host else lock.rule
    held = round(lock.held_for(lock.read_at), 3) if lock.since else None
    return {"state": lock.state, "holder": lock.holder, "rule": rule, "held_seconds": held}


def lock_words(lock: Json) -> str:
    if lock["state"] == "free":
        return "free"
    held = "" if lock["held_seconds"] is None else f" for {fine_duration(lock['held_seconds'])}"
    stale = "stale, " if lock["state"] == "stale" else ""
    return f"{stale}held by {holder_name(lock['holder'] or {})}{held} ({lock['rule']})"


def lock_report(root: Root, lock: Lock, now: datetime, window: int) -> Report:
    # With the root gone or closed to us, the absence of a lock file proves nothing.
    folder = root.config.content_root
    readable = os.access(folder, os.X_OK)
    status: ReadStatus = "read" if readable else "unreadable" if os.path.isdir(folder) else "missing"
    read_at = stamp(lock.read_at) if readable else None
    source = Source("content_root", read_status=status, last_read_at=read_at, window_seconds=window)
    sources = [source, source._replace(source_id="lock", required=False)]
    envelope = judge("lock", stamp(lock.read_at), stamp(now), sources, Coverage("lock", 1, int(readable)))
    state = lock_state(lock)

    def body() -> list[str]:
        fields = markdown.table(["Field", "Value"], lock.holder.items()) if lock.holder else []
        return ["", f"Lock: {markdown.escape(lock_words(state))}", *fields]

    return Report(f"Lock of {root.name}", state, envelope, body)


def lock_line(root: Root, lock: Lock, now: datetime, window: int, form: str) -> str:
    """The report on one line."""
    report = lock_report(root, lock, now, window)
    if form == "json":
        return json_text(report.as_json(), indent=None) + "\n"
    alert = "🔴 projection alerts: the content root cannot be read"
    words = alert if report.alert else lock_words(lock_state(lock))
    return f"{stamp(lock.read_at)} {markdown.escape(words)}\n"
