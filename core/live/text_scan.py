"""Looks for a filter's words on a thread of its own, and gives the rows as they are found."""

import threading
import time
from collections.abc import Callable, Sequence

from guildboard.core.views.board import Board, Listed
from guildboard.core.views.query import Filter

_DRAWING_SECONDS = 0.012
"""The key that started the scan is drawn first, since the two threads take turns at the processor."""
_FIRST_ROWS = 1000
_SHOWN_EVERY_SECONDS = 0.15


class TextScan:
    def __init__(
        self, wanted: Filter, rows: Sequence[Listed], board: Board, changed: Callable[[], None]
    ) -> None:
        self.found: Sequence[Listed] | None = None
        """So far. None until the first rows have been looked at."""
        self.done = threading.Event()
        self._cancelled = threading.Event()
        self._changed = changed
        threading.Thread(target=self._run, args=[wanted, rows, board], name="scan", daemon=True).start()

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self, wanted: Filter, rows: Sequence[Listed], board: Board) -> None:
        try:
            if self._cancelled.wait(_DRAWING_SECONDS):
                return
            due = 0.0
            for _ in wanted.learn(board, wanted.unknown(rows)):
                if self._cancelled.is_set():
                    return
                if time.monotonic() > due:
                    self.found = wanted.kept(rows if due else rows[:_FIRST_ROWS], board)
                    due = time.monotonic() + _SHOWN_EVERY_SECONDS
                    self._changed()
            self.found = wanted.kept(rows, board)
        finally:
            self.done.set()
            self._changed()
