"""Keeps a root watched, or says why it is polled instead."""

import errno
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from guildboard.core.live.watcher import Hints, Watcher, directories_to_watch
from guildboard.core.store.root import Root

_RETRY_SECONDS = 30


class EventSource:
    def __init__(
        self, poll: bool, on_hints: Callable[[Hints], None], on_lock: Callable[[bool], None]
    ) -> None:
        self._poll = poll
        self._callbacks = (on_hints, on_lock)
        self._watcher: Watcher | None = None
        self._failed_at: datetime | None = None
        self.trouble = ""
        """Why there are no events, when that was not asked for."""

    @property
    def watching(self) -> bool:
        return self._watcher is not None

    def arm(self, root: Root, now: datetime, *, again: bool = False) -> bool:
        """Watch what is there now. True if a directory came, went or was replaced, or watching resumed."""
        if self._poll or (self._failed_at and abs((now - self._failed_at).total_seconds()) < _RETRY_SECONDS):
            return False
        old = self._watcher
        changed = old is None or old.directories != directories_to_watch(root)
        if changed or again:
            try:
                self._watcher = Watcher(root, *self._callbacks)
            except FileNotFoundError:  # went away just now; the next tick sees what is left
                return True
            except OSError as error:
                limit = error.errno in (errno.ENOSPC, errno.EMFILE)
                self.fail("the inotify limit is reached" if limit else f"cannot watch: {error.strerror}", now)
                return True
            self._failed_at = None
            self.trouble = ""
            if old:
                old.stop()
        return changed

    def fail(self, trouble: str, now: datetime) -> None:
        self.stop()
        self.trouble = trouble
        self._failed_at = now

    def stop(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            with suppress(OSError):
                watcher.stop()
