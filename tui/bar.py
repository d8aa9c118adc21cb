"""The envelope bar and the lock, worded to fit. When it is narrow, alerts keep their place."""

from collections.abc import Sequence
from datetime import datetime

from guildboard.core.envelope import Envelope
from guildboard.core.reports.verdict import read_age, verdict
from guildboard.core.spans import Role, Span, separated
from guildboard.core.store.lock import LONG_HOLD_SECONDS, Lock
from guildboard.core.text import count
from guildboard.core.times import duration, fine_duration
from guildboard.tui.cells import clipped, width_of


def envelope_spans(
    envelope: Envelope, mode: str, warnings: int, notices: Sequence[str], width: int
) -> list[Span]:
    mark: Span = (" ▲ ", "bad") if envelope.alert else (" ● ", "good")
    age: Span = (read_age(envelope), "")
    brief: Span = (duration(envelope.oldest_read_seconds), "")
    how: Span = (mode, "faint" if mode == "watching" else "warn")
    warned: Span = (count(warnings, "warning") if warnings else "", "warn")
    said: list[Span] = [(notice, "warn") for notice in notices]
    wordings = [
        *([age, *verdict(envelope, named=named), warned, how, *said] for named in (3, 1)),
        [brief, *verdict(envelope, named=1), warned, how, *said],
        [brief, *verdict(envelope, named=0), warned, how, *said],
    ]
    for wording in wordings:
        if width_of(spans := [mark, *separated(wording)]) <= width:
            return spans
    words = sorted(verdict(envelope, named=0), key=lambda span: span[1] == "good")
    ordered = [*words, brief] if envelope.alert else [brief, *words]
    return clipped([mark, *separated([*ordered, how, *said, warned], " ")], width)


def lock_spans(lock: Lock, now: datetime, width: int) -> list[Span]:
    if lock.state == "free":
        return [("lock: free", "faint")]
    held = lock.held_for(now)
    role: Role = "bad" if lock.state == "stale" else "warn" if lock.stuck(now) else "accent"
    state = f"stale: {lock.rule}" if lock.state == "stale" else lock.rule
    extras = [f"held over {LONG_HOLD_SECONDS}s"] * (role == "warn") + [
        "other host: unreliable"
    ] * lock.on_another_host
    start: Span = ("▲ lock: " if lock.stuck(now) else "lock: ", role)
    end: Span = (f" {fine_duration(int(held))}, {', '.join([state, *extras])}", role)
    # The holder's name is anyone's text, and must not push the verdict out of sight.
    return clipped([start, *clipped([(lock.who, role)], max(8, width - width_of([start, end]))), end], width)
