"""One viewer's boards of a root, with what is new to them. Only the reading thread changes it."""

from collections import deque
from datetime import datetime

from guildboard.core.base.collector import building_rows
from guildboard.core.session import Session
from guildboard.core.store.snapshot import Snapshot
from guildboard.core.user.marks import record_look
from guildboard.core.views.board import Board
from guildboard.core.views.needs import Need, queue
from guildboard.core.views.news import arrivals, failed_checks, new_needs
from guildboard.core.work.tables import CodeState


class Lookout:
    def __init__(self, session: Session, snapshot: Snapshot, code: CodeState, *, marks_as_seen: bool) -> None:
        """Only a workbench on screen `marks_as_seen`, which updates the time of the user's last look."""
        self._session = session
        self._is_past = snapshot.root.as_of is not None
        self._marks_as_seen = marks_as_seen and not self._is_past
        self._viewer = session.viewer(snapshot.root)
        self._arrived: frozenset[str] = frozenset()
        self.code = code
        """What git has said last."""
        self.watching = True
        """Whether changes reach the board as they happen."""
        self.is_complete = False
        """Until then, a board has only the tables that the first screen needs."""
        self.news: deque[Need] = deque(maxlen=1000)
        """What has entered Needs me, for whoever tells the user."""
        self.board = Board(snapshot, self._viewer, session.clock(), None, code).prepare(all_of_it=False)

    def set_actor(self, actor: str) -> None:
        self.remember_look()
        self._session = self._session.acting_as(actor)
        self._viewer = self._session.viewer(self.board.snapshot.root)

    def reload(self) -> None:
        """Read the settings and the snoozes again."""
        anew = self._session.viewer(self.board.snapshot.root)
        self._viewer = anew._replace(looked_at=self._viewer.looked_at)

    def mark_seen(self) -> None:
        self._viewer = self._viewer._replace(looked_at=self.remember_look() or self._viewer.looked_at)
        self._arrived = frozenset()

    def remember_look(self) -> datetime | None:
        """Without a watcher, the user has seen the root only as it was at the oldest read."""
        board = self.board
        times = [store.reading.at for store in board.snapshot.stores.values()]
        if not (all(times) and self._marks_as_seen):
            return None
        moment = board.snapshot.observed_at if self.watching else min(at for at in times if at)
        record_look(board.snapshot.root, board.actor, moment)
        return moment

    def follow(self, snapshot: Snapshot, *, paused: bool) -> Board:
        """The board of this snapshot. It is the last one again if nothing would differ."""
        before, now = self.board, self._session.clock()
        is_same = snapshot is before.snapshot and self.code is before.code
        if snapshot.root.config_path != before.snapshot.root.config_path:
            self._viewer = self._session.viewer(snapshot.root)
        viewer = self._viewer._replace(runs=() if self._is_past else self._session.runs(snapshot.root))
        # While paused, silence may only mean that we have not looked.
        overdue = not (paused or self._is_past) and now.timestamp() >= queue(before).changes_at
        if is_same and not overdue and (viewer, self._arrived) == (before.viewer, before.arrived):
            return before
        with building_rows():
            board = Board(snapshot, viewer, now, None if before.snapshot.loading else before, self.code)
            board.prepare(all_of_it=self.is_complete)
        # What a change of actor or a snooze brings into the queue is no news. A failed command is.
        same_viewer = viewer._replace(runs=before.viewer.runs) == before.viewer
        new = [*new_needs(before, board), *failed_checks(before, board)] if same_viewer else []
        self._arrived = board.arrived = self._arrived | arrivals(before, board) | {each.id for each in new}
        self.news += new
        self.board = board
        return board

    def complete(self) -> None:
        """Replace the board by one that has every table, as all later ones will."""
        self.is_complete = True
        first = self.board
        with building_rows():
            board = Board(first.snapshot, first.viewer, first.now, first, first.code).prepare()
        board.arrived = first.arrived
        self.board = board
