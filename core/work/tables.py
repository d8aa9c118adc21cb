"""The tables of the records, together with what git says of their work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from guildboard.core.base.times import MINUTE
from guildboard.core.git.branches import GitCommit
from guildboard.core.git.origin import Origin
from guildboard.core.kernel import DEFAULT_WINDOW, Envelope, ReadStatus
from guildboard.core.rows.row import Row
from guildboard.core.store.snapshot import Reading, Snapshot
from guildboard.core.tasks.rounds import Holdup, awaited, hold, next_rounds
from guildboard.core.tasks.tables import Tables, Viewer
from guildboard.core.user.runs import Run
from guildboard.core.work.checks import Check, checks_of, checks_of_trunk, first_failure, refusal_of
from guildboard.core.work.judge import InGit, Known, Work, judge


@dataclass(frozen=True)
class CodeState:
    """What git says of a root's requests. As it is by default, there is no repository."""

    has_repository: bool = False
    status: ReadStatus | None = None
    """None while no request needs git."""
    trouble: str = ""
    trunk: str = ""
    latest: Sequence[GitCommit] = ()
    """The trunk's last commits, the newest first."""
    origin: Origin | None = None
    in_git: Mapping[str, InGit] = field(default_factory=dict)
    """By a request's id. Old closed work is here only once it has been asked for."""
    clashes: Mapping[str, Mapping[str, tuple[str, ...]]] = field(default_factory=dict)
    """By the ids of two requests, the paths in which their changes would conflict."""
    pairs_left_out: int = 0
    comparing: int = 0
    """How many requests git has yet to be asked about, since the branches last moved."""
    unclaimed: Sequence[Row] | None = None
    """The commits and the edited worktrees that no task has. None unless they are wanted."""
    read_at: datetime | None = field(default=None, compare=False)


class WorkTables(Tables):
    def __init__(
        self,
        snapshot: Snapshot,
        viewer: Viewer,
        now: datetime,
        previous: Self | None = None,
        code: CodeState = CodeState(),
    ) -> None:
        super().__init__(snapshot, viewer, now, previous)
        self.code = code
        self._judged: dict[str, Work] = previous._judged if previous else {}
        """Shared with later tables, each of which judges a request again only if more is known."""

    @property
    def settled(self) -> bool:
        """Whether the records have been read, and git has answered."""
        return not self.snapshot.loading and self.code.status != "not_read"

    def learn(self, code: CodeState) -> None:
        """Take git's answers, before anyone else has been given these tables."""
        self.code, self._memo = code, {}

    def envelope(
        self, now: datetime, window: int = DEFAULT_WINDOW, git_failed: bool = False, fetching: bool = False
    ) -> Envelope:
        """Origin is a source only where the user has asked for it to be followed, and that has failed."""
        status = "unreadable" if git_failed else self.code.status
        read_at = self.code.read_at if status == "read" else None
        sources = [Reading(status, read_at).source("git")] if status else []
        if fetching and self.code.origin and self.code.origin.failure:
            sources.append(Reading("unreadable").source("origin"))
        return self.snapshot.envelope(now, window, sources)

    def hold(self, request: Row) -> Holdup | None:
        return hold(self, request, lambda last: self.work(last).ending)

    def checks(self, row: Row) -> Sequence[Check]:
        return self.work(row).known.checks if row.kind == "request" and self.viewer.runs else ()

    @property
    def trunk_checks(self) -> list[Check]:
        return self.once("trunk checks", lambda: checks_of_trunk(self, self.code.latest))

    def first_to_fail(self, command: str) -> tuple[GitCommit, Run, str]:
        """For a red trunk: the oldest commit that fails since the last that passed, its run and its task."""
        commit, run = first_failure(self, self.code.latest, command)
        landed = (
            id
            for id, found in sorted(self.code.in_git.items(), reverse=True)
            if any(commit.id in (*each.landed_as, *each.commits) for each in found.changes)
        )
        return commit, run, next(landed, "")

    def runs_on(self, row: Row) -> list[Run]:
        """Its checks, then every other run on it, the latest first."""
        own = (run for run in self.viewer.runs[::-1] if run.record == row.id and not run.is_notice)
        return list({run.name: run for run in (*(each.run for each in self.checks(row)), *own)}.values())

    def work(self, request: Row, asked_anew: InGit | None = None) -> Work:
        """Where a request stands, by what git said last or by what was `asked_anew`."""
        code, found = self.code, asked_anew or self.code.in_git.get(request.id)
        found = found if found and found.state_when_asked == request.state else None
        changes = found.changes if found else ()
        known = Known(
            request,
            self.now.timestamp() // MINUTE * MINUTE,
            next_rounds(self, request),
            self.hold(request),
            code.trunk if code.has_repository else None,
            found,
            checks_of(self, request, changes, code.latest),
            code.clashes.get(request.id, {}),
            refusal_of(self, changes),
            request.id in awaited(self),
        )
        if (work := self._judged.get(request.id)) is None or work.known != known:
            work = self._judged[request.id] = judge(known)
        return work
