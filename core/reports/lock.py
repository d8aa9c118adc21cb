"""The `lock` report."""

import os
from datetime import datetime

from guildboard.core.base.text import Json, json_text
from guildboard.core.base.times import fine_duration, stamp
from guildboard.core.kernel import Coverage, ReadStatus, Source, judge
from guildboard.core.reports import markdown
from guildboard.core.reports.report import Report
from guildboard.core.store.lock import Lock, holder_name
from guildboard.core.store.root import Root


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
