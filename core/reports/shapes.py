"""The JSON of each report, without its envelope. The schema is generated from these."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from guildboard.core.git.changes import Certainty, Merge
from guildboard.core.kinds import KINDS
from guildboard.core.work.checks import CheckResult


class InboxCountsJson(TypedDict):
    """`mine` is null while the actor's inbox cannot be read."""

    unread: int
    total: int
    mine: int | None


# Each state with its number of records; null for a store that cannot be listed.
CountsJson = TypedDict(
    "CountsJson",
    {
        **{kind.listed_as: dict[str, int] | None for kind in KINDS if kind.counted},  # type: ignore[misc]
        "inbox": InboxCountsJson | None,
        "needs_me": NotRequired[int],  # an entry of the first release's cache lacks it
    },
)


class LockStateJson(TypedDict):
    """`holder` has the lock file's known fields, which are untrusted text."""

    state: Literal["free", "held", "stale"]
    holder: dict[str, Any] | None
    rule: str | None
    held_seconds: float | None


class ProblemJson(TypedDict):
    source_id: str
    path: str
    severity: Literal["error", "warning"]
    message: str
    line: NotRequired[int | None]


class CacheJson(TypedDict):
    hit: bool
    miss_reason: str | None


class EditJson(TypedDict):
    field: str
    old: Any
    new: Any
    cause: str | None


class ChangeJson(TypedDict):
    id: str
    change: Literal["rewritten", "removed", "added", "advanced"]
    kind: str
    state: str | None
    title: str
    edits: list[EditJson]


class ChangesJson(TypedDict):
    since: dict[str, str]
    items: list[ChangeJson]
    not_compared: list[str]
    ignored: int


class FileCountJson(TypedDict):
    """The counts are null for a file that is binary, or too large to compare."""

    path: str
    added: int | None
    removed: int | None


class CodeLinkJson(TypedDict):
    kind: Literal["commit", "branch", "file"]
    ref: str
    why: str
    subject: str
    commit: str
    line: int | None
    note: str | None
    files: list[FileCountJson]
    patch: NotRequired[str]


class SinceJson(TypedDict):
    """`files` is null if that commit is not in the repository."""

    commit: str
    files: list[FileCountJson] | None
    by: str


class CodeChangeJson(TypedDict):
    branch: str | None
    base: str | None
    head: str
    why: str
    executor: str | None
    notes: list[str]
    files: list[FileCountJson]
    since_review: SinceJson | None
    commits: list[str]
    certainty: Certainty
    merge: Merge
    conflicts: list[str]
    uncommitted: int
    patch: NotRequired[str]


class EvidenceJson(TypedDict):
    code: list[CodeChangeJson]
    items: list[CodeLinkJson]
    unresolved: list[str]
    error: NotRequired[str]
    """Why git could not be read."""


class HitJson(TypedDict):
    id: str
    kind: str
    title: str
    match: str


class SearchJson(TypedDict):
    items: list[HitJson]


class StatusJson(TypedDict):
    counts: CountsJson
    lock: LockStateJson | None
    """Null only with `--at`."""
    problems: list[ProblemJson]
    snoozed: NotRequired[int]
    cache: NotRequired[CacheJson]


class CheckJson(TypedDict):
    command: str
    commit: str
    result: CheckResult
    outdated: bool


ItemJson = TypedDict(
    "ItemJson",
    {
        "id": str,
        "kind": str,
        "title": str,
        "state": str,
        "at": str | None,
        "reason": NotRequired[str],
        "note": NotRequired[str],
        "asks": NotRequired[str],
        "from": NotRequired[str],
        "with": NotRequired[list[str]],
        "to": NotRequired[str | None],
        "by": NotRequired[str],
        "executors": NotRequired[list[str]],
        "auto_review": NotRequired[str | None],
        "state_since": NotRequired[str | None],
        "severity": NotRequired[str | None],
        "area": NotRequired[str],
        "lense": NotRequired[str],
        "lenses": NotRequired[list[str]],
        "verdicts": NotRequired[list[str]],
        "verdict": NotRequired[str | None],
        "stage": NotRequired[str],
        "merge": NotRequired[Merge | None],
        "checks": NotRequired[list[CheckJson]],
        "troubles": NotRequired[list[str]],
        "place": NotRequired[str],
        "game": NotRequired[str],
        "tags": NotRequired[list[str]],
        "depth": NotRequired[int],
        "root": NotRequired[str],
        "also_in": NotRequired[list[str]],
    },
)


class ListingJson(TypedDict):
    items: list[ItemJson]
    has_more: bool
    next_cursor: str | None
    waiting: NotRequired[int]
    snoozed: NotRequired[int]


class LinkJson(TypedDict):
    id: str
    direction: Literal["out", "in", "both"]
    found: bool
    kind: str | None
    title: str | None


class ShownJson(TypedDict):
    kind: str
    record: dict[str, Any]
    links: list[LinkJson]


class WaitingJson(TypedDict):
    id: str
    on: list[str]


class LaneJson(TypedDict):
    name: str
    last_seen: str | None
    band: Literal["fresh", "in-progress", "stale", "idle"]
    resting: bool
    executing: list[str]
    to_start: list[str]
    to_review: list[str]
    to_decide: list[str]
    waiting: list[WaitingJson]
    running: list[dict[str, str]]


class TeamJson(TypedDict):
    members: list[LaneJson]
    hosts: list[LaneJson]


ThreadLinkJson = TypedDict("ThreadLinkJson", {"from": str, "to": str})


class ThreadJson(TypedDict):
    items: list[ItemJson]
    links: list[ThreadLinkJson]


class WaitJson(TypedDict):
    count: int
    median_seconds: float | None
    p90_seconds: float | None


class DayJson(TypedDict):
    date: str
    opened: int
    closed: int


class DigestJson(TypedDict):
    since: str | None
    until: str | None
    created: list[str]
    completed: list[str]
    failed: list[str]
    denied: list[str]
    unchecked: list[str]
    handed_on: list[str]
    merged: list[str]
    unmerged: list[str]
    reverted: list[str]
    waits: dict[Literal["decide", "start", "finish"], WaitJson]
    days: list[DayJson]
    needs_me: list[str]
    grave: list[str]
    verdicts: dict[str, str]
    period: Literal["day", "week", "month", "year"]
    periods: list[DayJson]


class WatchedJson(TypedDict):
    """One line. For a row, it has that row's fields too."""

    change: Literal["entered", "changed", "alert"]


class RootStateJson(TypedDict):
    name: str
    path: str
    available: bool
    cause: str | None


class RootsJson(TypedDict):
    roots: list[RootStateJson]


class RootSummaryJson(RootStateJson):
    alert: bool
    alert_reasons: list[str]
    needs_me: int | None
    counts: CountsJson | None
    lock: LockStateJson | None


class SummaryJson(TypedDict):
    roots: list[RootSummaryJson]


class AcrossJson(RootsJson):
    items: list[ItemJson]


class WrittenJson(TypedDict):
    ok: Literal[True]
    action: str
    id: str | None
    summary: str
    notices: list[str]
    written: list[str]
    removed: list[str]
    dry_run: bool
    diff: NotRequired[str]


class DispatchedJson(TypedDict):
    """`event` is due, started, finished, failed, unknown or limit."""

    event: str
    root: str
    command: str
    actor: str
    id: str
    reason: str
    ending: str | None


class ErrorJson(TypedDict):
    code: str
    message: str


class FailureJson(TypedDict):
    ok: Literal[False]
    error: ErrorJson
