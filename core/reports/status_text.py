"""A status in words: as Markdown, and on one line."""

from collections.abc import Mapping
from typing import Any

from guildboard.core.base.text import dotted, literal
from guildboard.core.kernel import Envelope
from guildboard.core.reports import envelope_text, markdown
from guildboard.core.reports.lock import lock_words
from guildboard.core.reports.report import Report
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
