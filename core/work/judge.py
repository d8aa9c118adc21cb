"""The one judge of where a task stands. Rows, Needs me, the Digest, waits and the merge only read it."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from typing import NamedTuple, get_args

from guildboard.core.base.doc import Role
from guildboard.core.base.text import listed
from guildboard.core.base.times import stamp_of
from guildboard.core.facets import HANDED
from guildboard.core.git.changes import CodeChange, Merge, Since
from guildboard.core.prose.code import Verdict
from guildboard.core.rows.row import TROUBLE_SECONDS, WATCHED_SECONDS, Cause, Row
from guildboard.core.tasks.rounds import Ending, Holdup
from guildboard.core.user.runs import Run
from guildboard.core.work.checks import Check

JUDGED_REASONS = ("check", "merge", "rejected", "review")
"""The reasons of Needs me that `Work.causes` gives, in place of a row's own."""
ANYONE = "*"
"""Among a cause's names: whoever steers."""


class Stage(Enum):
    """Where a task stands, with the word, mark and colour for that. It is derived, and never stored."""

    PENDING = "pending", "●", "warn"
    WAITING = "waiting", "‖", "faint"
    APPROVED = "approved", "◆", "accent"
    TO_START = "to start", "◆", "accent"
    EXECUTING = "executing", "▶", "accent"
    WORKING = "working", "▶", "accent"
    COMPLETED = "completed", "✓", "good", Ending.COMPLETED
    TO_CHECK = "to check", "●", "warn"
    REJECTED = "rejected", "✗", "bad"
    TO_MERGE = "to merge", "→", "warn"
    CONFLICTS = "conflicts", "!", "bad"
    MERGED = "merged", "✓", "good", Ending.MERGED
    REVERTED = "reverted", "↺", "bad", Ending.REVERTED
    DONE = "done", "✓", "good", Ending.COMPLETED
    FOLLOWED = "followed", "↳", "faint"
    HANDED_ON = "handed on", "↳", "faint", Ending.FAILED
    FAILED = "failed", "✗", "bad", Ending.FAILED
    DENIED = "denied", "✗", "faint", Ending.DENIED
    CANCELLED = "cancelled", "○", "faint", Ending.DENIED

    def __init__(self, word: str, mark: str, role: Role, ending: Ending = Ending.GOING_ON) -> None:
        self.word, self.mark, self.role, self.ending = word, mark, role, ending


class Acceptance(Enum):
    ACCEPTED = 1
    NOT_GIVEN = 2
    LAPSED = 3
    """The change is no longer the one that had an ok."""
    NOT_COMPARED = 4
    """git has yet to compare the change with the latest ok."""


class InGit(NamedTuple):
    """What git says of one request."""

    changes: tuple[CodeChange, ...] = ()
    since: tuple[Since | None, ...] = ()
    """For each change, what it has gained since the latest verdict of anyone."""
    state_when_asked: str = ""
    verdicts_when_asked: int = 0
    missing: tuple[str, ...] = ()
    """The branches that its executors name, and that are not here."""

    @property
    def is_guessed(self) -> bool:
        return any(each.certainty == "guessed" and each.commits for each in self.changes)

    @property
    def lacks(self) -> str:
        """Why work that has no commits may still have code."""
        if any(each.merge != "empty" for each in self.changes):
            return ""
        if edited := [path for each in self.changes for path in each.uncommitted]:
            return f"its edits are not committed: {listed(edited)}"
        return f"its branch {listed(self.missing)} is not here" if self.missing else ""

    @property
    def has_nothing_to_merge(self) -> bool:
        return self.state_when_asked == "completed" and self.merge in (None, "empty") and not self.lacks

    @property
    def merge(self) -> Merge | None:
        return min((each.merge for each in self.changes), key=get_args(Merge).index, default=None)

    @property
    def is_open(self) -> bool:
        return any(each.is_open for each in self.changes)

    @property
    def conflicts(self) -> list[str]:
        return list(dict.fromkeys(path for each in self.changes for path in each.conflicts))


class Known(NamedTuple):
    """All that is known of one round of a task."""

    request: Row
    now: float
    later: Sequence[Row] = ()
    hold: Holdup | None = None
    trunk: str | None = None
    """None where there is no repository."""
    in_git: InGit | None = None
    """None until git has been asked about the request in its present state."""
    checks: Sequence[Check] = ()
    clashes: Mapping[str, Sequence[str]] = {}
    """By another request's id, the paths in which their changes would conflict."""
    refusal: Run | None = None
    """Why its last merge did not land."""
    is_awaited: bool = False
    """Whether a pending request waits for it."""


class Work(NamedTuple):
    known: Known
    verdict: Verdict | None
    acceptance: Acceptance
    objection: str
    """Why it does not count as accepted."""
    stage: Stage
    ending: Ending
    causes: Sequence[Cause]

    @property
    def changes(self) -> Sequence[CodeChange]:
        return self.known.in_git.changes if self.known.in_git else ()

    @property
    def merge(self) -> Merge | None:
        return self.known.in_git.merge if self.known.in_git else None

    @property
    def is_open(self) -> bool:
        """Whether it has a change that the trunk lacks, and that no later round has taken up."""
        return any(each.is_open for each in self.changes) and not self.known.later

    @property
    def conflict(self) -> str:
        paths = self.known.in_git.conflicts if self.known.in_git else ()
        return f"conflicts with {self.known.trunk} in {listed(paths, 20)}" if paths else ""

    @property
    def may_be_elsewhere(self) -> bool:
        """Whether it is completed with no commit here, and nobody has said that there is none."""
        is_empty = self.merge in (None, "empty") and self.stage is not Stage.DONE
        return self.known.request.state == "completed" and is_empty

    @property
    def failure(self) -> Run | None:
        """The check that fails because of its change, or else what stopped its last merge."""
        failed = (each.run for each in self.known.checks if each.result == "failed" and self.is_open)
        return next(failed, self.known.refusal)

    @property
    def why_early(self) -> list[str]:
        """The warning for whoever approves a request that still waits."""
        return [self.known.hold.why] if self.known.hold and self.stage is Stage.WAITING else []

    @property
    def merged_otherwise(self) -> str:
        """How merged work departs from what was accepted. Its last round speaks for the task."""
        is_guessed = self.known.in_git and self.known.in_git.is_guessed
        if self.merge != "merged" or self.known.later or is_guessed or not self.objection:
            return ""
        if self.acceptance is Acceptance.LAPSED:
            return f"what was merged differs from what was accepted: {self.objection}"
        return "merged, and never accepted" + (f": {self.objection}" if self.verdict else "")

    def warnings(self) -> Iterator[str]:
        if self.is_open and self.conflict:
            yield f"it {self.conflict}"
        for other, paths in self.known.clashes.items() if self.is_open else ():
            yield f"its change would conflict with that of {other}, in {listed(paths)}"
        left = [path for each in self.changes for path in each.uncommitted]
        if left and self.known.request.state == "completed" and not self.known.later:
            yield f"completed with edits that are not committed: {listed(left)}"

    def obstacles(self) -> Iterator[str]:
        """What stands between it and the trunk, beside its checks."""
        yield from filter(None, [self.objection])
        if self.known.later:
            yield f"a later round follows it: {listed([each.id for each in self.known.later])}"
        yield from (caution for each in self.changes if each.is_open for caution in each.cautions)


def judge(known: Known) -> Work:
    verdict, steps = known.request.code.verdict, known.request.milestones
    acceptance, objection = _acceptance(known, verdict)
    own = [each for each in known.request.causes if each.reason in JUDGED_REASONS]
    own = [each for each in own if not 0 < each.expires < known.now]
    work = Work(known, verdict, acceptance, objection, Stage.COMPLETED, Ending.GOING_ON, own)
    since = max([steps.closed, *(max(each.merged_at, each.committed_at) for each in work.changes)])
    is_recent = known.now <= since + (WATCHED_SECONDS if work.is_open else TROUBLE_SECONDS)
    if (doubt := _doubt(work)) and (is_recent or known.is_awaited):
        at = stamp_of(max(since, verdict.at if verdict else 0))
        unseen = [each._replace(note=doubt) for each in own if each.reason != "rejected"]
        work = work._replace(causes=unseen or [Cause("check", at, (ANYONE,), note=doubt)])
    work = work._replace(stage=_stage(work))
    is_followed = known.now <= steps.closed + WATCHED_SECONDS
    return work._replace(ending=_ending(work), causes=_causes(work, is_followed))


def _acceptance(known: Known, verdict: Verdict | None) -> tuple[Acceptance, str]:
    if verdict is None:
        return Acceptance.NOT_GIVEN, "nobody has accepted it"
    if verdict.verdict != "ok":
        return Acceptance.NOT_GIVEN, f"the latest verdict is {verdict.by}'s {verdict.verdict}"
    found = known.in_git or InGit()
    if found.is_guessed:
        return Acceptance.NOT_GIVEN, "its change is only a guess"
    is_as_judged = all(each.head.startswith(verdict.commits) for each in found.changes)
    size = sum(len(each.commits) for each in found.changes)
    has_grown = verdict.covers is not None and verdict.covers < size
    if has_grown and (is_as_judged or not verdict.covers):
        return Acceptance.LAPSED, f"it has more commits than {verdict.by} was shown"
    if all(each.head.startswith(verdict.commits) for each in found.changes if each.merge != "empty"):
        return Acceptance.ACCEPTED, ""
    if found.verdicts_when_asked != len(known.request.code.verdicts):
        return Acceptance.NOT_COMPARED, ""
    moved = [each for each in found.since if each and each.files != ()]
    if files := [file.path for each in moved for file in each.files or ()]:
        return Acceptance.LAPSED, f"{listed(files)} changed since {verdict.by} accepted it"
    if moved:
        return Acceptance.LAPSED, f"it cannot be compared with what {verdict.by} accepted"
    return Acceptance.ACCEPTED, ""


def _doubt(work: Work) -> str:
    """Why completed work is to be looked at, whether or not it has had a verdict."""
    known, verdict, found = work.known, work.verdict, work.known.in_git
    if known.request.state != "completed" or found is None or known.later:
        return ""
    words = [each.verdict for each in known.request.code.verdicts]
    if found.merge == "merged" and not (found.is_guessed or "ok" in words or words[-1:] == ["concern"]):
        return "already on the trunk" + (", though it was rejected" if verdict else "")
    if words[-1:] not in ([], ["ok"]):
        return ""
    if found.is_guessed:
        return f"its change is only a guess{', and already on the trunk' if found.merge == 'merged' else ''}"
    had_nothing = verdict is not None and verdict.covers == 0
    if found.merge not in (None, "empty"):
        objection = work.objection if work.acceptance is Acceptance.LAPSED else ""
        if found.is_open or had_nothing or not objection:
            return objection
        # What the user merged all the same, they have seen. What was committed on the trunk, they have not.
        direct = (each for each in found.changes if not each.branch and each.head in each.landed_as)
        has_grown = verdict and any(each.authored_at > verdict.at for each in direct)
        return f"already on the trunk, and {objection}" if has_grown else ""
    if had_nothing:
        return ""
    return found.lacks or ("no change was found" if known.is_awaited or not verdict else "")


def _stage(work: Work) -> Stage:
    """guild-cli's own state, where git has said nothing."""
    known, verdict, found, state = work.known, work.verdict, work.known.in_git, work.known.request.state
    is_asked = any(each.reason != "rejected" for each in work.causes)
    if known.hold and known.hold.until:
        return Stage.WAITING
    if known.trunk is not None and state in ("approved", "executing"):
        return Stage.TO_START if state == "approved" else Stage.WORKING
    if state != "completed" or found is None or found.merge == "unknown":
        return Stage.HANDED_ON if HANDED in known.request.facets else Stage[state.upper()]
    if found.merge == "reverted":
        return Stage.REVERTED
    if is_asked and not known.later:
        return Stage.TO_CHECK
    is_rejected = verdict is not None and verdict.verdict == "reject"
    rejection_stands = is_rejected and work.causes and not known.later
    if found.merge == "merged" and not (found.is_guessed or rejection_stands):
        return Stage.MERGED
    if is_rejected or known.later:
        return Stage.REJECTED if is_rejected else Stage.FOLLOWED
    if found.is_open and work.acceptance is Acceptance.ACCEPTED:
        return Stage.CONFLICTS if found.conflicts else Stage.TO_MERGE
    if found.is_open or found.is_guessed:
        return Stage.TO_CHECK
    return Stage.DONE if verdict and (verdict.verdict, verdict.covers) == ("ok", 0) else Stage.COMPLETED


def _ending(work: Work) -> Ending:
    """In a repository, only merged work and work with nothing to merge release what waits for them."""
    is_rejected = work.verdict is not None and work.verdict.verdict == "reject"
    if work.stage is Stage.TO_CHECK and work.merge == "merged" and work.known.in_git:
        return Ending.GOING_ON if is_rejected or work.known.in_git.is_guessed else Ending.MERGED
    is_unsure = work.known.trunk is not None or is_rejected
    return Ending.GOING_ON if work.stage is Stage.COMPLETED and is_unsure else work.stage.ending


def _causes(work: Work, is_followed: bool) -> Sequence[Cause]:
    """Why it may need someone. Accepted work asks to be merged for as long as it `is_followed` in git."""
    known = work.known
    if work.verdict and work.stage in (Stage.TO_MERGE, Stage.CONFLICTS) and is_followed:
        note = "it fails once merged" if work.failure else ""
        if known.refusal and work.failure is known.refusal:
            note = f"not merged: {known.refusal.ending}"
        return [Cause("merge", stamp_of(work.verdict.at), note=work.conflict or note)]
    if work.stage is Stage.REVERTED and not known.later:
        change = next(each for each in work.changes if each.merge == "reverted")
        is_recent = known.now <= change.merged_at + TROUBLE_SECONDS
        return [Cause("reverted", stamp_of(change.merged_at), note=change.note)] if is_recent else []
    return [] if known.later or work.stage is Stage.MERGED else work.causes
