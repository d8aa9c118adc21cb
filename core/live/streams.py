"""Changes as streams: those of a list for `watch`, and those of the lock for `lock --watch`."""

import os
import queue
import threading
import time
from collections.abc import Generator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from guildboard.core.base.programs import Stop
from guildboard.core.base.text import dotted, json_text
from guildboard.core.base.times import Clock
from guildboard.core.kernel import Envelope
from guildboard.core.live.lock_monitor import LockMonitor
from guildboard.core.live.root_monitor import RootMonitor
from guildboard.core.live.watcher import EventSource
from guildboard.core.reports import envelope_text, markdown
from guildboard.core.rows.row import Row
from guildboard.core.session import Session
from guildboard.core.store.lock import Lock
from guildboard.core.store.root import Root
from guildboard.core.views.activity import ActivityRow
from guildboard.core.views.board import Board, Listed
from guildboard.core.views.needs import Need
from guildboard.core.views.query import looks_back_to, matching_rows

_LOOK_SECONDS = 0.25


class RowChange(NamedTuple):
    change: Literal["ready", "entered", "changed", "alert"]
    item: dict[str, Any]
    """Empty where it is about no row."""
    envelope: Envelope


def row_changes(
    root: Root, session: Session, view: str, query: str, existing: bool, seconds: float | None, stop: Stop
) -> Generator[RowChange]:
    """Ends when `seconds` are up, or `stop` says so. `ready` comes once the root has been read."""
    woken = threading.Event()
    monitor = RootMonitor(root, session, woken.set, marks_as_seen=False)
    deadline = None if seconds is None else time.monotonic() + seconds
    board = monitor.latest.board
    matching_rows(board, view, query)  # a bad filter is an error at once
    known: dict[object, Row] | None = None
    alert: object = ([], [])
    monitor.start()
    try:
        while deadline is None or time.monotonic() < deadline or known is None:
            if stop():
                return
            woken.wait(_LOOK_SECONDS)
            woken.clear()
            before, board = board, monitor.latest.board
            if not board.settled:
                continue
            envelope = board.envelope(session.clock(), session.window)
            if known is None:
                yield RowChange("ready", {}, envelope)
            if alert != (alert := (envelope.alert_reasons, envelope.alert_source_ids)):
                yield RowChange("alert", {}, envelope)
            if known is not None and board.change_key == before.change_key:
                continue
            rows: Sequence[Listed] = matching_rows(board, view, query)
            monitor.code.want([row.subject.id for row in rows], looks_back_to(query), view == "unclaimed")
            for row in rows if known is not None or existing else ():
                was = (known or {}).get(_identity(row))
                if was is None or _has_changed(was, row) or _code_has_changed(before, board, row.subject):
                    yield RowChange("entered" if was is None else "changed", board.summary(row), envelope)
            # Rows that were only unreadable for a while do not enter again.
            unread = known if known and not envelope.complete else {}
            known = unread | {_identity(row): row.subject for row in rows}
    finally:
        monitor.stop()


def _identity(row: Listed) -> object:
    which = row.when if isinstance(row, ActivityRow) else row.reason if isinstance(row, Need) else None
    return row.subject.id, row.subject.kind, which


def _has_changed(was: Row, row: Listed) -> bool:
    now = row.subject
    return not isinstance(row, ActivityRow) and was.packed != now.packed and was.facts != now.facts


def _code_has_changed(before: Board, after: Board, row: Row) -> bool:
    works = [each.work(row) for each in (before, after) if row.kind == "request"]
    said = [(each.merge, [check.result for check in each.known.checks]) for each in works if each.merge]
    return len(said) == 2 and said[0] != said[1]


def lock_changes(root: Root, clock: Clock, *, stop: Stop) -> Generator[Lock]:
    """The lock now, then after each change. One that was too brief to read has no holder."""
    seen: queue.SimpleQueue[Lock] = queue.SimpleQueue()
    monitor = LockMonitor(root.config.content_root, clock, seen.put)
    events = EventSource(False, lambda _: None, monitor.look)
    first, there = monitor.current, True
    try:
        events.arm(root, clock())
        yield first
        while not stop():
            with suppress(queue.Empty):
                yield seen.get(timeout=_LOOK_SECONDS)
                continue
            events.arm(root, clock())
            monitor.look()
            if there != (there := os.path.isdir(root.config.content_root)):
                yield monitor.current
    finally:
        events.stop()


def watch_line(change: str, item: dict[str, Any], envelope: Envelope, form: str) -> str:
    """`item` is empty when it is the alert that changed."""
    if form == "json":
        line = {"change": change, **item, "projection_envelope": envelope.as_json()}
        return json_text(line, indent=None) + "\n"
    if item:
        words = f"{change} " + dotted(item.get(key) for key in ("id", "reason", "state", "title", "note"))
    else:
        judged = envelope_text.in_words(envelope)
        words = f"🔴 projection alerts: {judged}" if envelope.alert else f"the alert is over: {judged}"
    return f"{envelope.served_at} {markdown.escape(words)}\n"
