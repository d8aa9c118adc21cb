"""The JSON of each report, without its envelope. The schema is generated from these."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict


class InboxCounts(TypedDict):
    unread: int
    total: int
    mine: int


class Counts(TypedDict):
    """Each state with its number of records; null for a store that cannot be listed."""

    requests: dict[str, int] | None
    issues: dict[str, int] | None
    plays: dict[str, int] | None
    reviews: dict[str, int] | None
    inbox: InboxCounts | None


class LockState(TypedDict):
    """`holder` has the lock file's known fields, which are untrusted text."""

    state: Literal["free", "held", "stale"]
    holder: dict[str, Any] | None
    rule: str | None
    held_seconds: float | None


class Problem(TypedDict):
    source_id: str
    path: str
    severity: Literal["error", "warning"]
    message: str


class Cache(TypedDict):
    hit: bool
    miss_reason: str | None


class Status(TypedDict):
    counts: Counts
    lock: LockState
    problems: list[Problem]
    cache: NotRequired[Cache]


class Item(TypedDict):
    id: str
    kind: str
    title: str
    state: str
    at: str | None
    reason: NotRequired[str]
    severity: NotRequired[str | None]
    root: NotRequired[str]


class Listing(TypedDict):
    items: list[Item]
    has_more: bool
    next_cursor: str | None


class Link(TypedDict):
    id: str
    direction: Literal["out", "in", "both"]
    found: bool
    kind: str | None
    title: str | None


class Shown(TypedDict):
    kind: str
    record: dict[str, Any]
    links: list[Link]


class RootState(TypedDict):
    name: str
    path: str
    available: bool
    cause: str | None


class Roots(TypedDict):
    roots: list[RootState]


class RootSummary(RootState):
    alert: bool
    alert_reasons: list[str]
    needs_me: int | None
    counts: Counts | None
    lock: LockState | None


class Summary(TypedDict):
    roots: list[RootSummary]


class Across(Roots):
    items: list[Item]


class Written(TypedDict):
    ok: Literal[True]
    action: str
    id: str | None
    summary: str
    notices: list[str]
    written: list[str]
    removed: list[str]
    dry_run: bool
    diff: NotRequired[str]


class Error(TypedDict):
    code: str
    message: str


class Failure(TypedDict):
    ok: Literal[False]
    error: Error
