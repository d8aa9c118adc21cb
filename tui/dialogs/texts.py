"""The text of the sources and lock dialogs."""

from collections.abc import Sequence
from datetime import datetime

from guildboard.core.base.doc import Doc, Line, Role, Span, separated
from guildboard.core.base.text import count, dotted
from guildboard.core.base.times import fine_duration, local_time, stamp, ticking
from guildboard.core.kernel import Envelope
from guildboard.core.live.lock_monitor import Hold
from guildboard.core.reports import envelope_text
from guildboard.core.store.contents import Problem
from guildboard.core.store.lock import FIELDS, LONG_HOLD_SECONDS, Lock

_MOST_PROBLEMS = 200


def source_lines(
    envelope: Envelope, problems: Sequence[Problem], remarks: Sequence[str], *, still: bool
) -> list[Line]:
    doc = Doc()
    age: Span = (envelope_text.read_age(envelope, still=still), "")
    doc.line(*separated([age, *envelope_text.judgement(envelope, named=32)]))
    for remark in (*(f"omitted {each}" for each in envelope_text.omissions(envelope)), *remarks):
        doc.prose(remark, "warn")
    for severity in ("error", "warning"):
        found = [problem for problem in problems if problem.severity == severity]
        if severity == "warning":
            _source_table(doc, envelope, still)
        if found:
            doc.heading(count(len(found), severity))
        if len(found) > _MOST_PROBLEMS:
            doc.prose(f"These are the first {_MOST_PROBLEMS}; `guildboard status` lists all.", "faint")
        for problem in found[:_MOST_PROBLEMS]:
            doc.line(("✗ ", "bad") if severity == "error" else ("▲ ", "warn"), (problem.path, "title"))
            doc.prose(problem.message, indent=2)
    return doc.lines


def _source_table(doc: Doc, envelope: Envelope, still: bool) -> None:
    doc.heading(f"{'Source':<16}{'Status':<13}{'Age':>5}{'Files':>9}")
    for source in envelope.sources:
        role: Role = "bad" if source.alert else "good" if source.status == "fresh" else "faint"
        status = f"{'▲' if source.alert else '●'} {source.status.replace('not_read', 'loading')}"
        age = "" if source.staleness_seconds is None else ticking(source.staleness_seconds, still=still)
        files = "" if source.item_count is None else f"{source.item_count:,}"
        lost = {"unreadable": source.unreadable_count, "vanished": source.missing_count}
        doc.line(
            f"{source.source_id:<16}",
            (f"{status:<13}", role),
            f"{age:>5}{files:>9}  ",
            (dotted(f"{n:,} {word}" for word, n in lost.items() if n), "bad"),
            ("" if source.required else "optional", "faint"),
        )


def lock_lines(lock: Lock, history: Sequence[Hold], now: datetime, watching: bool, still: bool) -> list[Line]:
    doc = Doc()
    if lock.state == "free":
        doc.prose("● The lock is free.", "good")
    else:
        said = lock.describe(now, still=still)
        doc.line((f"▲ {said}", "bad") if lock.stuck(now) else (f"● {said}", "accent"), hang=0)
        if lock.state == "stale":
            doc.prose("The next writer reclaims it, or you can clear it now.")
        elif lock.stuck(now):
            doc.prose(f"It has been held for over {LONG_HOLD_SECONDS} s. Every other write fails meanwhile.")
        doc.gap()
        for name in FIELDS:
            if name in lock.holder:
                doc.line((f"{name:<19}", "faint"), str(lock.holder[name]))
    doc.heading("Recent holders")
    for hold in history:
        held = "?" if hold.seconds is None else fine_duration(hold.seconds)
        ending = hold.lock.rule if hold.lock.state == "stale" or hold.seconds is None else ""
        when: Span = local_time(stamp(hold.ended), now, "%H:%M:%S"), "faint"
        doc.line(when, f" {held:>7}  ", (hold.lock.who, "actor"), (f"  {ending}", "faint"))
    if not history:
        doc.prose("None since guildboard started.", "faint")
    if not watching:
        doc.prose("Without file events, a lock that lasts under a second can be missed.", "warn")
    return doc.lines
