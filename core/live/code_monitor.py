"""Asks git about the record in view, on a thread of its own, once the cursor has come to rest."""

import threading
from collections.abc import Callable

from guildboard.core.code.branches import Branches
from guildboard.core.code.evidence import Evidence, code_repository
from guildboard.core.code.finder import find_evidence
from guildboard.core.errors import GitError, NotFoundError
from guildboard.core.git import Repository
from guildboard.core.live.repeating import Repeating
from guildboard.core.session import Session
from guildboard.core.store.opened import Opened
from guildboard.core.views.board import Board

_REST_SECONDS = 0.12
_LOOK_SECONDS = 1.5
"""How soon a branch that has moved is noticed."""


class CodeMonitor(Repeating):
    def __init__(self, board: Callable[[], Board], session: Session, changed: Callable[[], None]) -> None:
        super().__init__("code")
        self._board = board
        self._session = session
        self._changed = changed
        self._in_view: Opened | None = None
        self._known: tuple[object, Evidence | None] = None, None
        self._asked: object = None
        self._repository: Repository | None = None
        self._looking = threading.Lock()
        self.trouble = ""
        """Why git could not answer the last question."""

    def about(self, opened: Opened) -> Evidence | None:
        """What is known so far. `changed` is called when there is more."""
        if opened.parsed and (self._in_view is None or self._key(self._in_view) != self._key(opened)):
            self._in_view = opened
            self.wake()
        key, evidence = self._known
        return evidence if key == self._key(opened) else None

    def look(self, opened: Opened, *, linking: bool = True) -> Evidence:
        """Ask git now, on the caller's thread. Raises `NotFoundError` where there is no repository."""
        with self._looking:
            board, branches = self._board(), self._branches()
            key = self._key(opened)
            asked = key, branches.listing, board.snapshot.change_key
            if self._known[1] and asked == self._asked:
                return self._known[1]
            evidence = find_evidence(branches, board, opened, linking=linking)
            if linking:
                self._known, self._asked = (key, evidence), asked
            elif self._known[0] == key:
                self._known = None, None
                self.wake()
            return evidence

    def _branches(self) -> Branches:
        try:
            self._repository = self._repository or code_repository(self._board().snapshot.root, self._session)
            return Branches(self._repository)
        except GitError:
            self._repository = None
            raise

    def _work(self) -> None:
        before = self._known, self.trouble
        try:
            if in_view := self._in_view:
                self.look(in_view)
                self.trouble = ""
        except Exception as error:  # whatever it was, old links must not stay on screen
            self._known, self.trouble = (None, None), "" if isinstance(error, NotFoundError) else str(error)
        if (self._known, self.trouble) != before:
            self._changed()

    def _wait_until_next_run(self, cooldown_seconds: float) -> None:
        seconds = max(_LOOK_SECONDS, cooldown_seconds)
        while self._woken.wait(seconds) and not self._stopped.is_set():
            self._woken.clear()
            seconds = _REST_SECONDS

    def _key(self, opened: Opened) -> object:
        return opened.row.id, opened.parsed and opened.parsed.digest, self._board().actor
