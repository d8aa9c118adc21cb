"""The JSON of each report, without its envelope. The schema is generated from these."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from guildboard.core.kinds import KINDS


class InboxCountsJson(TypedDict):
    unread: int
    total: int
    mine: int


# Each state with its number of records; null for a store that cannot be listed.
CountsJson = TypedDict(
    "CountsJson",
    {
        **{kind.listed_as: dict[str, int] | None for kind in KINDS if kind.counted},  # type: ignore[misc]
        "inbox": InboxCountsJson | None,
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


class CacheJson(TypedDict):
    hit: bool
    miss_reason: str | None


class StatusJson(TypedDict):
    counts: CountsJson
    lock: LockStateJson
    problems: list[ProblemJson]
    cache: NotRequired[CacheJson]


class ItemJson(TypedDict):
    id: str
    kind: str
    title: str
    state: str
    at: str | None
    reason: NotRequired[str]
    severity: NotRequired[str | None]
    root: NotRequired[str]


class ListingJson(TypedDict):
    items: list[ItemJson]
    has_more: bool
    next_cursor: str | None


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


class ErrorJson(TypedDict):
    code: str
    message: str


class FailureJson(TypedDict):
    ok: Literal[False]
    error: ErrorJson
