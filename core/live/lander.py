"""The merges that the user has confirmed. They land in order, on a thread that holds up no other write."""

import math
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from guildboard.core.base import programs
from guildboard.core.base.errors import ConflictError, GuildboardError, StoppedError
from guildboard.core.base.text import gist, printable
from guildboard.core.commands import runner
from guildboard.core.details.code import moved_words
from guildboard.core.git.merging import check_trunk, land, merge_aside
from guildboard.core.live.code_monitor import CodeMonitor
from guildboard.core.live.repeating import Repeating
from guildboard.core.session import Session
from guildboard.core.store.opened import open_row
from guildboard.core.user.runs import Run, all_runs
from guildboard.core.user.settings import for_root
from guildboard.core.views.board import Board
from guildboard.core.work.proposal import Proposal, unaccepted_below

_MOST_TRIES = 5


@dataclass(eq=False)
class Landing:
    proposal: Proposal
    due: datetime
    """When the wait for an undo ends."""
    step: Literal["waiting", "queued", "moving the trunk", "cancelled"] = "waiting"
    outcome: str = ""
    landed: bool = False

    @property
    def id(self) -> str:
        return self.proposal.request.id


class Lander(Repeating):
    def __init__(
        self,
        session: Session,
        board: Callable[[], Board],
        code: CodeMonitor,
        read_again: Callable[[str], None],
        changed: Callable[[], None],
    ) -> None:
        """When a landing has ended, `read_again` and then `changed` are called on its thread."""
        super().__init__("landing")
        self._session = session
        self._board = board
        self._code = code
        self._read_again = read_again
        self._changed = changed
        self._guard = threading.Lock()
        self.queue: list[Landing] = []
        self.ended: deque[Landing] = deque()
        """Those that the screen has yet to tell of."""

    def add(self, proposals: list[Proposal]) -> None:
        due = self._end_of_a_wait()
        with self._guard:
            self.queue = [*self.queue, *(Landing(each, due) for each in proposals)]
        self.tick()

    def wait_anew(self) -> None:
        for landing in (each for each in self.queue if each.step == "waiting"):
            landing.due = self._end_of_a_wait()

    def tick(self, unanswered_since: datetime | None = None) -> None:
        """End each wait that is over, unless input from before its end may still cancel that landing."""
        now = min(self._session.clock(), unanswered_since or self._session.clock())
        for landing in self.queue:
            if landing.step == "waiting" and landing.due <= now:
                landing.step = "queued"
                self.wake()

    def cancel(self, wanted: Callable[[Landing], bool] = lambda _: True) -> list[Landing]:
        """Returns those that were still in time. None of them will land."""
        with self._guard:
            stopped = [each for each in self.queue if each.step != "moving the trunk" and wanted(each)]
            for each in stopped:
                each.step = "cancelled"
            self.queue = [each for each in self.queue if each not in stopped]
        return stopped

    def stop(self) -> None:
        self.cancel()
        super().stop()

    def labels(self, *, counting: bool) -> dict[str, str]:
        """For each row that is to land, what is about to happen."""

        def label(landing: Landing) -> str:
            seconds = math.ceil((landing.due - self._session.clock()).total_seconds())
            soon = f"will merge in {seconds}s" if counting else "will merge soon"
            return soon if landing.step == "waiting" and seconds > 0 else "landing"

        return {each.id: label(each) for each in self.queue}

    def new_run(self, proposal: Proposal, number: int = 0) -> Run:
        """A run of the user's own command `merge` on one of the changes, or the note of why ours failed."""
        board, change = self._board(), proposal.changes[number]
        opened = open_row(board.snapshot, proposal.request)
        return runner.new_run(self._session, board, "merge", opened, "merge", change)

    def check_unchanged(self, proposal: Proposal) -> None:
        """Raises `ConflictError` if the branch or the verdicts are no longer those that were confirmed."""
        opened = open_row(self._board().snapshot, proposal.request).as_it_is()
        if opened.trouble or opened.row.code.verdicts != proposal.request.code.verdicts:
            raise ConflictError(opened.trouble or "it has had another verdict since you confirmed")
        now = [each for each in self._code.look(opened, linking=False).changes if each.is_open]
        if [each.head for each in now] != proposal.heads:
            raise ConflictError(moved_words(proposal.changes, now))
        if new := set(unaccepted_below(self._board(), now)) - set(proposal.doubts):
            raise ConflictError(min(new))

    def _end_of_a_wait(self) -> datetime:
        return self._session.clock() + timedelta(seconds=self._session.settings.undo_seconds)

    def _work(self) -> None:
        while landing := next((each for each in self.queue[:1] if each.step == "queued"), None):
            try:
                self._forget_refusals(landing)
                own = "merge" in self._session.settings.commands
                landing.outcome = self._run_own_command(landing) if own else self._merge(landing)
                landing.landed = True
            except StoppedError:
                continue
            except Exception as error:
                self._note_refusal(landing, str(error) if isinstance(error, GuildboardError) else repr(error))
            self._read_again(landing.id)
            with self._guard:
                self.queue = [each for each in self.queue if each is not landing]
            self.ended.append(landing)
            self._changed()

    def _wait_until_next_run(self, cooldown_seconds: float) -> None:
        self._woken.wait(1)

    def _merge(self, landing: Landing) -> str:
        proposal, root = landing.proposal, self._board().snapshot.root
        joinings = proposal.joinings(squashing=for_root(self._session.settings.merge_by, root) == "squash")
        for _ in range(_MOST_TRIES):
            self.check_unchanged(proposal)
            branches = self._code.surveyor.branches(root)
            check_trunk(branches)
            commit = merge_aside(branches, joinings, lambda: landing.step == "cancelled")
            self.check_unchanged(proposal)
            self._step(landing, "moving the trunk")
            if land(branches, commit):
                return f"merged {', '.join(each.label for each in proposal.changes)} of {landing.id}"
            self._step(landing, "queued")
        raise ConflictError(f"{printable(branches.trunk_name)} kept moving, {_MOST_TRIES} times")

    def _run_own_command(self, landing: Landing) -> str:
        self.check_unchanged(landing.proposal)
        self._step(landing, "moving the trunk")
        for number in range(len(landing.proposal.changes)):
            run = self.new_run(landing.proposal, number)
            job = runner.invocation(self._session, self._board().snapshot.root, run)
            status, said = programs.run_unattended(job.command, job.folder, job.environment)
            if status:
                raise GuildboardError(f"your command merge ended with {status}\n{said}")
        return f"ran your command merge on {landing.proposal.changes[0].label} of {landing.id}"

    def _step(self, landing: Landing, step: Literal["queued", "moving the trunk"]) -> None:
        with self._guard:
            if landing.step == "cancelled" or self._stopped.is_set():
                landing.step = "cancelled"
                raise StoppedError("it was cancelled")
            landing.step = step

    def _note_refusal(self, landing: Landing, cause: str) -> None:
        """Stored as a run, so that its row says so until the next try, and `O` shows all of it."""
        landing.outcome = f"{landing.id} was not merged: {gist(cause, 300)}"
        run = replace(self.new_run(landing.proposal), state="refused", ending=gist(cause, 300), output=cause)
        with suppress(OSError):
            replace(run, commit=landing.proposal.heads[0]).save()

    def _forget_refusals(self, landing: Landing) -> None:
        for run in all_runs(self._board().snapshot.root.config_path):
            if (run.state, run.record) == ("refused", landing.id):
                run.remove()
