"""The lock's changes as a stream, for `lock --watch`."""

import os
import queue
from collections.abc import Callable, Generator
from contextlib import suppress

from guildboard.core.live.lock_monitor import LockMonitor
from guildboard.core.live.source import EventSource
from guildboard.core.store.lock import Lock
from guildboard.core.store.root import Root
from guildboard.core.times import Clock

_LOOK_SECONDS = 0.25


def lock_changes(root: Root, clock: Clock, *, stop: Callable[[], bool]) -> Generator[Lock]:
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
