"""The merges and reverts that the user has confirmed. Each is tested and lands in turn, on one thread."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from guildboard.core.base import programs
from guildboard.core.base.errors import ConflictError, GuildboardError, RefusedError, StoppedError
from guildboard.core.base.text import gist, listed, printable
from guildboard.core.commands import runner
from guildboard.core.details.code import moved_words
from guildboard.core.git.changes import CodeChange
from guildboard.core.git.merging import check_trunk, land, merge_aside
from guildboard.core.live.code_monitor import CodeMonitor
from guildboard.core.live.repeating import Repeating
from guildboard.core.session import Session
from guildboard.core.store.opened import open_row
from guildboard.core.store.root import Root
from guildboard.core.user.runs import Run, all_runs, running_checks, turn_to_test
from guildboard.core.user.settings import for_root
from guildboard.core.views.board import Board
from guildboard.core.work.checks import Check, results_for, results_of
from guildboard.core.work.proposal import Proposal, unaccepted_below

_MOST_TRIES = 5
_LOOK_SECONDS = 0.05
_RECHECK_SECONDS = 2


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

    @property
    def verb(self) -> str:
        return "revert" if self.proposal.why_reverted else "merge"

    @property
    def done(self) -> str:
        return "reverted" if self.proposal.why_reverted else "merged"

    @property
    def is_of_work(self) -> bool:
        return not (self.proposal.why_reverted or self.proposal.is_a_pull)

    def is_cancelled(self) -> bool:
        return self.step == "cancelled"


class _CheckFailedError(RefusedError):
    def __init__(self, check: Check) -> None:
        super().__init__(check.text)
        self.output = check.run.output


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
        self._session, self._board, self._code = session, board, code
        self._read_again, self._changed = read_again, changed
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
            soon = f"will {landing.verb} {f'in {seconds}s' if counting else 'soon'}"
            return soon if landing.step == "waiting" and seconds > 0 else "landing"

        return {each.id: label(each) for each in self.queue}

    def new_run(self, proposal: Proposal, change: CodeChange, command: str = "merge") -> Run:
        opened = open_row(self._board().snapshot, proposal.request)
        return runner.new_run(self._session, self._board(), command, opened, "merge", change)

    def check_unchanged(self, proposal: Proposal) -> list[CodeChange]:
        """The changes as they stand now. Raises `ConflictError` if they or the verdicts are other ones."""
        if proposal.is_a_pull:
            return list(proposal.changes)
        opened = open_row(self._board().snapshot, proposal.request).as_it_is()
        if opened.trouble or opened.row.code.verdicts != proposal.request.code.verdicts:
            raise ConflictError(opened.trouble or "it has had another verdict since you confirmed")
        changes = self._code.look(opened, linking=False).changes
        wanted = ("merged",) if proposal.why_reverted else ("unmerged", "conflicts")
        now = [each for each in changes if each.merge in wanted]
        if [each.head for each in now] != proposal.heads:
            raise ConflictError(moved_words(proposal.changes, now))
        if [each.reverts for each in now] != [each.reverts for each in proposal.changes]:
            raise ConflictError("a part of its task has been reverted or put back since you confirmed")
        if new := set(unaccepted_below(self._board(), now)) - set(proposal.doubts):
            raise ConflictError(min(new))
        return now

    def _end_of_a_wait(self) -> datetime:
        return self._session.clock() + timedelta(seconds=self._session.settings.undo_seconds)

    def _work(self) -> None:
        with ExitStack() as turn:
            has_turn = False
            while landing := next((each for each in self.queue[:1] if each.step == "queued"), None):
                try:
                    self._forget_refusals(landing)
                    if landing.proposal.checks and not has_turn:
                        self._take_turn(landing, turn)
                        has_turn = True
                    is_own = "merge" in self._session.settings.commands and landing.is_of_work
                    landing.outcome = self._run_own_command(landing) if is_own else self._merge(landing)
                    landing.landed = True
                except StoppedError:
                    continue
                except Exception as error:
                    self._note_refusal(landing, error)
                self._read_again(landing.id)
                with self._guard:
                    self.queue = [each for each in self.queue if each is not landing]
                self.ended.append(landing)
                self._changed()

    def _merge(self, landing: Landing) -> str:
        proposal, root = landing.proposal, self._root
        joinings = proposal.joinings(squashing=for_root(self._session.settings.merge_by, root) == "squash")
        for _ in range(_MOST_TRIES):
            self.check_unchanged(proposal)
            branches = self._code.surveyor.branches(root)
            check_trunk(branches, pulling=proposal.is_a_pull)
            is_ahead = proposal.is_a_pull and branches.holds(proposal.heads[0], branches.trunk.local)
            commit = proposal.heads[0] if is_ahead else merge_aside(branches, joinings, landing.is_cancelled)
            onto, tree = branches.trunk.local, branches.commit(commit).tree
            self._test(landing, proposal.changes[0]._replace(onto=onto, tree=tree), commit)
            self.check_unchanged(proposal)
            self._step(landing, "moving the trunk")
            if land(branches, commit):
                labels = listed([each.label for each in proposal.changes])
                return f"{landing.done} {labels}" + ("" if proposal.is_a_pull else f" of {landing.id}")
            self._step(landing, "queued")
        raise ConflictError(f"{printable(branches.trunk_name)} kept moving, {_MOST_TRIES} times")

    def _run_own_command(self, landing: Landing) -> str:
        for change in self.check_unchanged(landing.proposal):
            self._test(landing, change)
        self.check_unchanged(landing.proposal)
        self._step(landing, "moving the trunk")
        for change in landing.proposal.changes:
            run = self.new_run(landing.proposal, change)
            job = runner.invocation(self._session, self._root, run)
            status, said = programs.run_unattended(job.command, job.folder, job.environment)
            if status:
                raise GuildboardError(f"your command merge ended with {status}\n{said}")
        return f"ran your command merge on {landing.proposal.changes[0].label} of {landing.id}"

    def _take_turn(self, landing: Landing, held: ExitStack) -> None:
        """From now on rules start no check, since each landing would make its result an older one."""
        while not landing.is_cancelled():
            with suppress(TimeoutError):
                held.enter_context(turn_to_test(self._root.config_path))
                return
            time.sleep(_LOOK_SECONDS)
        raise StoppedError("it was cancelled")

    def _test(self, landing: Landing, change: CodeChange, made: str = "") -> None:
        """Raises `RefusedError` unless each check passes on the tree of the change, which is `made`."""
        for name in landing.proposal.checks:
            if name not in self._session.settings.checks:
                raise RefusedError(f"your settings no longer have the check {name}")
            run = self.new_run(landing.proposal, change, name)
            run = replace(run, made=made, onto=change.onto)
            if (run := self._result(landing, change, run)).state == "passed":
                continue
            was_red = False
            if run.state == "failed":
                trunk = runner.trunk_as_change(self._code.surveyor.branches(self._root).commit(change.onto))
                of_trunk = runner.new_run(self._session, self._board(), name, None, "", trunk)
                was_red = self._result(landing, trunk, of_trunk).state == "failed"
            raise _CheckFailedError(Check(run, trunk_was_red=was_red))

    def _result(self, landing: Landing, change: CodeChange, run: Run) -> Run:
        """The result that is known for this tree, or else that of `run`."""
        looked_at = time.monotonic()

        def given_up() -> bool:
            nonlocal looked_at
            if time.monotonic() - looked_at > _RECHECK_SECONDS:
                self.check_unchanged(landing.proposal)
                looked_at = time.monotonic()
            return landing.is_cancelled()

        while True:
            results = results_of(self._session.runs(self._root))
            of_the_tree = results.get(change.tree, {}) if run.made else results_for(results, change)
            if (known := of_the_tree.get(run.command)) and known.state in ("passed", "failed"):
                return known
            if not (others := running_checks(self._root.config_path)):
                break
            runner.wait_for(others[0], given_up)
        return runner.run_check(self._session, self._root, run, given_up)

    @property
    def _root(self) -> Root:
        return self._board().snapshot.root

    def _step(self, landing: Landing, step: Literal["queued", "moving the trunk"]) -> None:
        with self._guard:
            if landing.is_cancelled() or self._stopped.is_set():
                landing.step = "cancelled"
                raise StoppedError("it was cancelled")
            landing.step = step

    def _note_refusal(self, landing: Landing, error: Exception) -> None:
        """Stored as a run, so that its row says so until the next try, and `O` shows all of it."""
        proposal, cause = landing.proposal, str(error) if isinstance(error, GuildboardError) else repr(error)
        landing.outcome = f"{landing.id} was not {landing.done}: {gist(cause, 300)}"
        run = self.new_run(proposal, proposal.changes[0])
        run = replace(run, command=landing.verb, state="refused", output=getattr(error, "output", cause))
        with suppress(OSError):
            if not landing.is_of_work:  # it has no row of its own in Needs me
                replace(run, ending=f"did not land: {gist(cause, 300)}").save()
            else:
                replace(run, ending=gist(cause, 300), commit=proposal.heads[0]).save()

    def _forget_refusals(self, landing: Landing) -> None:
        for run in all_runs(self._root.config_path):
            if (run.state, run.record) == ("refused", landing.id):
                run.remove()
