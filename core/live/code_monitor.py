"""Follows git on a thread of its own: the work of all requests, and all the code of the record in view."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from guildboard.core.base.errors import NotFoundError
from guildboard.core.live.repeating import Repeating
from guildboard.core.session import Session
from guildboard.core.store.opened import Opened
from guildboard.core.views.board import Board
from guildboard.core.work.evidence import Evidence
from guildboard.core.work.survey import Surveyor, Wanted
from guildboard.core.work.tables import CodeState

_REST_SECONDS = 0.12
_LOOK_SECONDS = 1.5
"""How soon a branch that has moved is noticed."""
_IN_VIEW_SECONDS = 10
"""How soon an edit in the worktree of the record in view is."""
_MOST_RESTS = 4
_Publish = Callable[[CodeState], object]


class CodeMonitor(Repeating):
    def __init__(
        self, board: Callable[[], Board], session: Session, publish: _Publish, changed: Callable[[], None]
    ) -> None:
        """`changed` is called when there is more on the record in view."""
        super().__init__("code")
        self._board, self._session, self._publish, self._changed = board, session, publish, changed
        self.surveyor = Surveyor(session)
        self._wanted = Wanted()
        self._in_view: Opened | None = None
        self._known: tuple[object, Evidence | None] = None, None
        self._looked: object = None
        self._published: CodeState | None = None
        self._anew = self._is_asked = False
        self._awaited: deque[tuple[str, Future[None]]] = deque()
        self.paused = False
        self.trouble = ""
        """Why git could not answer about the record in view."""

    def ask_anew(self) -> None:
        self._anew = True
        self.wake()

    def answer_now(self, id: str) -> Future[None]:
        """Ask about this request before any other. The future is done once the answer has been published."""
        self._awaited.append((id, future := Future[None]()))
        future.set_running_or_notify_cancel()
        self._looked = None
        self.wake()
        return future

    def want(self, ids: Sequence[str], since: float, unclaimed: bool = False) -> None:
        """Say what is in sight, so that git is asked about that first, even if it is old."""
        old, known = self._wanted, self._published.in_git.keys() if self._published else set(ids)
        self._wanted = Wanted(ids, since, unclaimed)
        if since < old.since or unclaimed > old.unclaimed or (ids != old.ids and not known >= set(ids)):
            self._is_asked = True
            self.wake()

    def about(self, opened: Opened) -> Evidence | None:
        """What is known so far."""
        if opened.parsed and (self._in_view is None or self._key(self._in_view) != self._key(opened)):
            self._in_view = opened
            self.wake()
        key, evidence = self._known
        return evidence if key == self._key(opened) else None

    def look(self, opened: Opened, *, linking: bool = True) -> Evidence:
        """Ask git now, on the caller's thread. Raises `NotFoundError` where there is no repository."""
        key = self._key(opened)
        evidence, known = self.surveyor.look(self._board(), opened, linking=linking), self._known
        if linking:
            self._known = key, evidence
        elif known[0] == key and known[1] and known[1].heads != evidence.heads:
            self._known, self._looked = (None, None), None
            self.wake()
        return evidence

    def _work(self) -> None:
        board = self._board()
        if board.snapshot.loading:
            return
        is_due = not (self.paused and self._published) or self._anew or self._is_asked or self._awaited
        if self._anew:
            self.surveyor.forget()
            self._published = self._looked = None
        self._anew = self._is_asked = False
        awaited = {future: id for id, future in (self._awaited.popleft() for _ in range(len(self._awaited)))}
        try:
            wanted = self._wanted._replace(ids=[*awaited.values(), *self._wanted.ids])
            for state in self.surveyor.survey(board, wanted, thorough=True) if is_due else ():
                self._share(state)
                while awaited:
                    awaited.popitem()[0].set_result(None)
                self._look_at_the_record_in_view(board)
                if self._awaited or self._stopped.is_set() or (state.comparing and self._is_asked):
                    return  # it begins again with what is wanted now
        except Exception as error:  # whatever it was, old facts must not stay on screen
            self.surveyor.forget()
            self._share(CodeState(True, "unreadable", str(error)))
        self._look_at_the_record_in_view(board)

    def _share(self, state: CodeState) -> None:
        """An equal state is passed on only now and then, so that its age stays true."""
        last = self._published
        aged = last and last.read_at and state.read_at and abs((state.read_at - last.read_at).total_seconds())
        if state == last and (aged or 0) < min(_IN_VIEW_SECONDS * 3, self._session.window / 4):
            return
        self._published = state
        self._publish(state)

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
        is_woken = self._awaited or self._is_asked or self._woken.wait(_LOOK_SECONDS)
        for _ in range(_MOST_RESTS if is_woken else 0):
            self._woken.clear()
            is_due = self._stopped.is_set() or self._published is None or self._awaited
            if is_due or not self._woken.wait(_REST_SECONDS):
                return

    def _key(self, opened: Opened) -> object:
        return opened.row.id, opened.parsed and opened.parsed.digest, self._board().actor
