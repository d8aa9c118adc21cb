"""Follows git on a thread of its own: the work of all requests, and all the code of the record in view."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from guildboard.core.base.errors import NotFoundError
from guildboard.core.git.changes import CodeState
from guildboard.core.live.repeating import Repeating
from guildboard.core.session import Session
from guildboard.core.store.opened import Opened
from guildboard.core.views.board import Board
from guildboard.core.work.evidence import Evidence
from guildboard.core.work.survey import Surveyor

_REST_SECONDS = 0.12
_LOOK_SECONDS = 1.5
"""How soon a branch that has moved is noticed."""
_IN_VIEW_SECONDS = 10
"""How soon an edit in the worktree of the record in view is."""
_MOST_RESTS = 4
_MANY_WANTED = 200


class CodeMonitor(Repeating):
    def __init__(
        self,
        board: Callable[[], Board],
        session: Session,
        publish: Callable[[CodeState], object],
        changed: Callable[[], None],
    ) -> None:
        """`publish` gets each new state. `changed` is called when there is more on the record in view."""
        super().__init__("code")
        self._board = board
        self._session = session
        self._publish = publish
        self._changed = changed
        self.surveyor = Surveyor(session, self.wake)
        self._in_view: Opened | None = None
        self._known: tuple[object, Evidence | None] = None, None
        self._asked: object = None
        self._looked: object = None
        self._published: CodeState | None = None
        self._looking = threading.Lock()
        self._anew = False
        self._awaited: deque[Future[None]] = deque()
        self.paused = False
        self.trouble = ""
        """Why git could not answer about the record in view."""

    def ask_anew(self) -> None:
        self._anew = True
        self.wake()

    def answer_now(self) -> Future[None]:
        """The future is done once a survey that began after this call has been published."""
        self._awaited.append(future := Future[None]())
        self.wake()
        return future

    def about(self, opened: Opened) -> Evidence | None:
        """What is known so far."""
        if opened.parsed and (self._in_view is None or self._key(self._in_view) != self._key(opened)):
            self._in_view = opened
            self.wake()
        key, evidence = self._known
        return evidence if key == self._key(opened) else None

    def look(self, opened: Opened, *, linking: bool = True) -> Evidence:
        """Ask git now, on the caller's thread. Raises `NotFoundError` where there is no repository."""
        from guildboard.core.work.finder import find_evidence  # it needs the models, and the lists do not

        with self._looking:
            board, key = self._board(), self._key(opened)
            branches = self.surveyor.branches(board.snapshot.root)
            known = self._known[1] if self._known[0] == key else None
            asked = key, board.snapshot.records_key, branches.listing
            may_be_edited = known and any(each.folder for each in known.changes)
            if known and asked == self._asked and not (known.trouble or may_be_edited):
                return known
            evidence = find_evidence(branches, board, opened, linking=linking)
            if linking:
                self._known, self._asked = (key, evidence), asked
            elif known and known.heads != evidence.heads:
                self._known, self._looked = (None, None), None
                self.wake()
            return evidence

    def _work(self) -> None:
        board = self._board()
        if board.snapshot.loading:
            return
        anew, self._anew = self._anew, False
        if anew:
            self.surveyor.forget()
            self._published = self._looked = self._asked = None
        awaited = [self._awaited.popleft() for _ in range(len(self._awaited))]
        try:
            self._survey(board, anew or bool(awaited))
        except Exception as error:  # whatever it was, old facts must not stay on screen
            self.surveyor.forget()
            self._share(CodeState(True, "unreadable", str(error)))
        for future in awaited:
            future.set_result(None)
        self._look_at_the_record_in_view(board)

    def _survey(self, board: Board, anew: bool) -> None:
        before = self._published
        if self.paused and before and not (anew or self.surveyor.wanted):
            return
        if before and len(self.surveyor.wanted) > _MANY_WANTED:
            self._share(replace(before, status="not_read"))
        if self._share(self.surveyor.survey(board)):
            self._look_at_the_record_in_view(board)
            self._share(self.surveyor.with_clashes(board))

    def _share(self, state: CodeState) -> bool:
        """An equal state is passed on only now and then, so that its age stays true."""
        last = self._published
        aged = last and last.read_at and state.read_at and abs((state.read_at - last.read_at).total_seconds())
        if state == last and (aged or 0) < min(_IN_VIEW_SECONDS * 3, self._session.window / 4):
            return False
        self._published = state
        self._publish(state)
        return True

    def _look_at_the_record_in_view(self, board: Board) -> None:
        before, in_view = (self._known, self.trouble), self._in_view
        turn = self._session.clock().timestamp() // _IN_VIEW_SECONDS
        looked = in_view and self._key(in_view), board.snapshot.records_key, self.surveyor.listing, turn
        if in_view is None or looked == self._looked:
            return
        self._looked = looked
        try:
            self.trouble = self.look(in_view).trouble
        except Exception as error:
            self._known, self.trouble = (None, None), "" if isinstance(error, NotFoundError) else str(error)
        if (self._known, self.trouble) != before:
            self._changed()

    def _wait_until_next_run(self, cooldown_seconds: float) -> None:
        """While the cursor moves, it waits for it to come to rest, though not for ever."""
        for _ in range(_MOST_RESTS if self._awaited or self._woken.wait(_LOOK_SECONDS) else 0):
            self._woken.clear()
            if (
                self._stopped.is_set()
                or self._published is None
                or self._awaited
                or not self._woken.wait(_REST_SECONDS)
            ):
                return

    def _key(self, opened: Opened) -> object:
        return opened.row.id, opened.parsed and opened.parsed.digest, self._board().actor
