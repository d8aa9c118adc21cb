"""Asks git about the record in view, on a thread of its own, once the cursor has come to rest."""

from collections.abc import Callable

from guildboard.core.code.evidence import Evidence, code_repository
from guildboard.core.code.finder import CodeFinder
from guildboard.core.errors import NotFoundError
from guildboard.core.live.repeating import Repeating
from guildboard.core.session import Session
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import Root

_REST_SECONDS = 0.12
_LOOK_SECONDS = 10
"""How often a branch that moves with no change to the record is noticed."""


class CodeMonitor(Repeating):
    def __init__(self, root: Root, session: Session, changed: Callable[[], None]) -> None:
        super().__init__("code")
        self._root = root
        self._session = session
        self._changed = changed
        self._in_view: tuple[Opened, str | None] | None = None
        self._known: tuple[object, Evidence | None] = None, None
        self.trouble = ""
        """Why git could not answer the last question."""

    def about(self, opened: Opened, actor: str | None) -> Evidence | None:
        """What is known so far. `changed` is called when there is more."""
        if opened.parsed and (self._in_view is None or _key(*self._in_view) != _key(opened, actor)):
            self._in_view = opened, actor
            self.wake()
        key, evidence = self._known
        return evidence if key == _key(opened, actor) else None

    def look(self, opened: Opened, actor: str | None) -> Evidence:
        """Ask git now, on the caller's thread. Raises `NotFoundError` where there is no repository."""
        return CodeFinder(code_repository(self._root, self._session), self._root).evidence(opened, actor)

    def _work(self) -> None:
        before = self._known, self.trouble
        try:
            if in_view := self._in_view:
                self._known, self.trouble = (_key(*in_view), self.look(*in_view)), ""
        except Exception as error:  # whatever it was, old links must not stay on screen
            self._known, self.trouble = (None, None), "" if isinstance(error, NotFoundError) else str(error)
        if (self._known, self.trouble) != before:
            self._changed()

    def _wait_until_next_run(self, cooldown_seconds: float) -> None:
        seconds = max(_LOOK_SECONDS, cooldown_seconds)
        while self._woken.wait(seconds) and not self._stopped.is_set():
            self._woken.clear()
            seconds = _REST_SECONDS


def _key(opened: Opened, actor: str | None) -> object:
    return opened.row.id, opened.parsed and opened.parsed.digest, actor
