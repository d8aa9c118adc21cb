"""The projection envelope's kernel: the only place that judges fresh, complete and alert.

It takes facts that are known to be well formed. `core.envelope` checks those that come from outside.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

SCHEMA_VERSION: Literal["loopx_projection_envelope_v0"] = "loopx_projection_envelope_v0"
DEFAULT_WINDOW = 300
MAX_SOURCES = 32
MAX_REFS = 8

ReadStatus = Literal["read", "missing", "unreadable", "not_read"]

_ENVELOPE_REASON = {
    "stale": "stale_sources",
    "unreadable": "unreadable_sources",
    "partially_unreadable": "unreadable_sources",
    "missing": "missing_required_sources",
    "not_read": "missing_required_sources",
}


class Source(NamedTuple):
    """One thing that was read."""

    source_id: str
    via: str | None = None
    required: bool = True
    read_status: ReadStatus = "read"
    last_read_at: str | None = None
    source_updated_at: str | None = None
    window_seconds: int = DEFAULT_WINDOW
    item_count: int | None = None
    missing_count: int = 0
    unreadable_count: int = 0
    staleness_seconds: int | None = None
    """Set by `judge`."""

    @property
    def label(self) -> str:
        return f"{self.via}/{self.source_id}" if self.via else self.source_id

    @property
    def status(self) -> str:
        if self.read_status != "read":
            return self.read_status
        return "stale" if (self.staleness_seconds or 0) > self.window_seconds else "fresh"

    @property
    def alert_reasons(self) -> list[str]:
        status = self.status
        reasons = []
        if status in ("stale", "unreadable") or (self.required and status in ("missing", "not_read")):
            reasons.append(status)
        if self.unreadable_count and status != "unreadable":
            reasons.append("partially_unreadable")
        return reasons

    @property
    def alert(self) -> bool:
        return bool(self.alert_reasons)

    def as_json(self) -> dict[str, Any]:
        facts = self._asdict()
        if self.via is None:
            del facts["via"]
        return {**facts, "status": self.status, "alert": self.alert, "alert_reasons": self.alert_reasons}


class Omission(NamedTuple):
    """Records that exist and are not in the view."""

    reason: str
    number: int
    refs: Sequence[str] = ()


class Coverage(NamedTuple):
    """How much of its scope the view holds."""

    scope: str
    expected_count: int | None
    included_count: int
    omitted: Sequence[Omission] = ()
    shown_count: int | None = None
    available_count: int | None = None

    @property
    def truncated(self) -> bool:
        if self.shown_count is None or self.available_count is None:
            return False
        return self.available_count > self.shown_count


class Upstream(NamedTuple):
    """A projection that this one was derived from."""

    projection: str
    observed_at: str
    complete: bool


class Envelope(NamedTuple):
    """How old a view is and how much it leaves out."""

    projection: str
    observed_at: str
    served_at: str
    age_seconds: int
    served_from_cache: bool
    fresh: bool
    complete: bool
    alert: bool
    alert_reasons: list[str]
    alert_source_ids: list[str]
    sources: list[Source]
    coverage: Coverage
    upstream: list[Upstream]

    @property
    def oldest_read_seconds(self) -> int:
        """A view is as old as its oldest read."""
        return max([self.age_seconds, *(source.staleness_seconds or 0 for source in self.sources)])

    def as_json(self) -> dict[str, Any]:
        coverage = self.coverage
        omitted = [{"reason": why, "count": n, "refs": list(refs)} for why, n, refs in coverage.omitted]
        return {
            "schema_version": SCHEMA_VERSION,
            **self._asdict(),
            "sources": [source.as_json() for source in self.sources],
            "coverage": {
                **coverage._asdict(),
                "omitted": omitted,
                "truncated": coverage.truncated,
                "complete": self.complete,
            },
            "upstream": [parent._asdict() for parent in self.upstream],
        }


def judge(
    projection: str,
    observed_at: str,
    served_at: str,
    sources: Sequence[Source],
    coverage: Coverage,
    parents: Sequence[Envelope] = (),
    upstream: Sequence[Upstream] = (),
) -> Envelope:
    """The view inherits the sources of its `parents`, so it is as old and as incomplete as they are.

    A stored view has `upstream` instead, whose rows are among its `sources` already.
    """
    inherited = [row._replace(via=row.via or each.projection) for each in parents for row in each.sources]
    upstream = [*upstream, *(Upstream(each.projection, each.observed_at, each.complete) for each in parents)]
    aged = [
        row._replace(staleness_seconds=_seconds(row.last_read_at, served_at)) if row.last_read_at else row
        for row in (*sources, *inherited)
    ]
    source_reasons = {_ENVELOPE_REASON[reason] for source in aged for reason in source.alert_reasons}
    complete = (
        coverage.expected_count is not None
        and coverage.included_count >= coverage.expected_count
        and not coverage.omitted
        and all(parent.complete for parent in upstream)
    )
    reasons = sorted(source_reasons if complete else {*source_reasons, "incomplete_coverage"})
    return Envelope(
        projection=projection,
        observed_at=observed_at,
        served_at=served_at,
        age_seconds=_seconds(observed_at, served_at),
        served_from_cache=False,
        fresh=not source_reasons,
        complete=complete,
        alert=bool(reasons),
        alert_reasons=reasons,
        alert_source_ids=[source.label for source in aged if source.alert],
        sources=aged,
        coverage=coverage,
        upstream=list(upstream),
    )


def _seconds(start: str, end: str) -> int:
    return max(0, int((datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()))
