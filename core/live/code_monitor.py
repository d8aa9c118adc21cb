"""Asks git about the record in view, on a thread of its own, once the cursor has come to rest."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue

from guildboard.core.code.evidence import Evidence, code_repository
from guildboard.core.code.finder import CodeFinder
from guildboard.core.errors import GuildboardError, NotFoundError
from guildboard.core.git import Repository
from guildboard.core.session import Session
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import Root

_REST_SECONDS = 0.12
_LOOK_SECONDS = 10
"""How often a branch that moves with no change to the record is noticed."""
_SEARCH_SECONDS = 60
"""How often a repository is looked for where there was none."""
_REMEMBERED = 64

_Lookup = tuple[Opened, str | None]
"""A record, and the actor whose reviews count."""


class CodeMonitor:
    def __init__(self, root: Root, session: Session, changed: Callable[[], None]) -> None:
        self._root = root
        self._session = session
        self._changed = changed
        self._in_view: _Lookup | None = None
        self._asked: SimpleQueue[tuple[_Lookup, Future[Evidence] | None] | None] = SimpleQueue()
        self._known: dict[object, Evidence] = {}
        self._repository: Repository | None = None
        self._finder: CodeFinder | None = None
        self._current: set[object] = set()
        """Those of `_known` that were found with the branches as they are now."""
        self._next_search = 0.0
        self.trouble = ""
        """Why git could not answer the last question."""
        self._thread = threading.Thread(target=self._run, name="code", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._asked.put(None)

    def about(self, opened: Opened, actor: str | None) -> Evidence | None:
        """What is known so far. `changed` is called when there is more."""
        lookup = opened, actor
        if opened.parsed and (self._in_view is None or _key(self._in_view) != _key(lookup)):
            self._in_view = lookup
            self._asked.put((lookup, None))
        return self._known.get(_key(lookup))

    def ask(self, opened: Opened, actor: str | None) -> Future[Evidence]:
        """Looks at once. The future fails with `NotFoundError` where there is no repository."""
        future: Future[Evidence] = Future()
        future.set_running_or_notify_cancel()
        self._asked.put(((opened, actor), future))
        return future

    def _run(self) -> None:
        waiting: _Lookup | None = None
        while True:
            try:
                asked = self._asked.get(timeout=_REST_SECONDS if waiting else _LOOK_SECONDS)
            except Empty:
                if self._in_view and (self._repository or time.monotonic() > self._next_search):
                    self._answer(self._in_view, Future())
                waiting = None
                continue
            if asked is None:
                return
            waiting, future = asked
            if future:
                self._answer(waiting, future)

    def _answer(self, lookup: _Lookup, future: Future[Evidence]) -> None:
        key, before = _key(lookup), self._known.get(_key(lookup))
        try:
            self._repository = self._repository or code_repository(self._root, self._session)
            finder = CodeFinder(self._repository, self._root)
            if not self._finder or finder.state != self._finder.state or len(self._known) > _REMEMBERED:
                self._finder, self._current = finder, set()
                self._known = {key: before} if before else {}
            if key not in self._current:
                self._known[key] = self._finder.evidence(*lookup)
                self._current.add(key)
            self.trouble = ""
            future.set_result(self._known[key])
        except Exception as error:  # whatever it was, old links must not stay on screen
            self._repository = self._finder = None
            self._known = {}
            self._next_search = time.monotonic() + _SEARCH_SECONDS
            self.trouble = "" if isinstance(error, NotFoundError) else str(error)
            known = isinstance(error, GuildboardError)
            future.set_exception(error if known else GuildboardError(repr(error)))
        if self._known.get(key) != before:
            self._changed()


def _key(lookup: _Lookup) -> object:
    opened, actor = lookup
    return opened.row.id, opened.parsed and opened.parsed.digest, actor
