"""The projection envelope kernel: the only place that judges fresh, complete and alert.

Readers hand `seal` their facts. `serve` judges a stored envelope again, later.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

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


def _with_offset(text: str) -> str:
    if datetime.fromisoformat(text).tzinfo is None:
        raise ValueError("a timestamp needs an explicit offset")
    return text


Timestamp = Annotated[str, AfterValidator(_with_offset)]
Identifier = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_.]{0,63}$")]
Count = Annotated[int, Field(ge=0)]


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, defer_build=True)


class _SourceFacts(_Model):
    source_id: Identifier
    via: Identifier | None = Field(default=None, exclude_if=lambda via: via is None)
    required: bool = True
    read_status: ReadStatus
    last_read_at: Timestamp | None = None
    source_updated_at: Timestamp | None = None
    window_seconds: int = Field(default=DEFAULT_WINDOW, gt=0)
    item_count: Count | None = None
    missing_count: Count = 0
    unreadable_count: Count = 0

    @model_validator(mode="after")
    def _time_fits_status(self) -> Self:
        if self.read_status == "read" and self.last_read_at is None:
            raise ValueError("a source that was read needs last_read_at")
        if self.read_status == "not_read" and self.last_read_at is not None:
            raise ValueError("a source that was not read cannot have last_read_at")
        return self

    @property
    def label(self) -> str:
        return f"{self.via}/{self.source_id}" if self.via else self.source_id


class Source(_SourceFacts):
    """One thing that was read, and the verdict on it."""

    staleness_seconds: int | None
    status: Literal["fresh", "stale", "missing", "unreadable", "not_read"]
    alert: bool
    alert_reasons: list[str]


class Omission(_Model):
    """Records that exist and are not in the view."""

    reason: str = Field(pattern=r"^[a-z][a-z0-9_.:-]{0,63}$")
    count: int = Field(gt=0)
    refs: list[Annotated[str, Field(min_length=1, max_length=128)]] = Field(default=[], max_length=MAX_REFS)


class _CoverageFacts(_Model):
    scope: Identifier
    expected_count: Count | None = None
    included_count: Count
    omitted: list[Omission] = Field(default=[], max_length=16)
    shown_count: Count | None = None
    available_count: Count | None = None


class Coverage(_CoverageFacts):
    """How much of its scope the view holds."""

    truncated: bool
    complete: bool


class Upstream(_Model):
    """A projection that this one was derived from."""

    projection: Identifier
    observed_at: Timestamp
    complete: bool


class Envelope(_Model):
    """How old a view is and how much it leaves out."""

    schema_version: Literal["loopx_projection_envelope_v0"]
    projection: Identifier
    observed_at: Timestamp
    served_at: Timestamp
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


class _Facts(_Model):
    projection: Identifier
    observed_at: Timestamp
    served_at: Timestamp | None = None
    sources: list[_SourceFacts] = Field(max_length=MAX_SOURCES)
    coverage: _CoverageFacts
    upstream: list[Upstream] = Field(default=[], max_length=4)


def seal(request: Mapping[str, Any]) -> Envelope:
    """Judge a reader's facts. Raises `ValueError` on bad input."""
    facts = _Facts.model_validate({**_json_object(request), "upstream": []})
    stored = request.get("upstream") or []
    if not isinstance(stored, list) or len(stored) > 4:
        raise ValueError("upstream must be a list of at most 4 envelopes")
    sources, upstream = list(facts.sources), []
    for parent in map(_stored_facts, stored):
        sources += [row.model_copy(update={"via": row.via or parent.projection}) for row in parent.sources]
        upstream.append(
            Upstream(projection=parent.projection, observed_at=parent.observed_at, complete=_complete(parent))
        )
    return _judge(facts.model_copy(update={"sources": sources, "upstream": upstream}), from_cache=False)


def serve(envelope: Mapping[str, Any] | Envelope, served_at: str) -> Envelope:
    """Judge a stored envelope again from its facts alone. Raises `ValueError` on bad input."""
    if not isinstance(served_at, str):
        raise ValueError("served_at must be a timestamp")
    facts = _stored_facts(envelope).model_copy(update={"served_at": _with_offset(served_at)})
    return _judge(facts, from_cache=True)


def _json_object(value: object) -> Mapping[str, Any]:
    if isinstance(value, Envelope):
        return value.model_dump(mode="json")
    if not isinstance(value, Mapping):
        raise ValueError("expected a JSON object")
    return value


def _stored_facts(envelope: object) -> _Facts:
    stored = _json_object(envelope)
    if stored.get("schema_version") != SCHEMA_VERSION:
        raise ValueError(f"schema_version must be {SCHEMA_VERSION}")
    return _Facts.model_validate({**stored, "served_at": None})


def _seconds(start: str, end: str) -> int:
    return max(0, int((datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()))


def _complete(facts: _Facts) -> bool:
    coverage = facts.coverage
    return (
        coverage.expected_count is not None
        and coverage.included_count >= coverage.expected_count
        and not coverage.omitted
        and all(parent.complete for parent in facts.upstream)
    )


def _judge_source(facts: _SourceFacts, served_at: str) -> Source:
    staleness = None if facts.last_read_at is None else _seconds(facts.last_read_at, served_at)
    status: str = facts.read_status
    if status == "read":
        status = "stale" if (staleness or 0) > facts.window_seconds else "fresh"
    reasons = []
    if status in ("stale", "unreadable") or (facts.required and status in ("missing", "not_read")):
        reasons.append(status)
    if facts.unreadable_count and status != "unreadable":
        reasons.append("partially_unreadable")
    verdict = {"staleness_seconds": staleness, "status": status, "alert": bool(reasons)}
    return Source.model_validate({**vars(facts), **verdict, "alert_reasons": reasons})


def _judge(facts: _Facts, *, from_cache: bool) -> Envelope:
    if len(facts.sources) > MAX_SOURCES:
        raise ValueError(f"an envelope holds at most {MAX_SOURCES} sources")
    if len({source.label for source in facts.sources}) != len(facts.sources):
        raise ValueError("sources must be unique by via and source_id")
    served_at = facts.served_at or facts.observed_at
    sources = [_judge_source(source, served_at) for source in facts.sources]
    source_reasons = {_ENVELOPE_REASON[reason] for source in sources for reason in source.alert_reasons}
    complete = _complete(facts)
    reasons = sorted(source_reasons if complete else {*source_reasons, "incomplete_coverage"})
    shown, available = facts.coverage.shown_count, facts.coverage.available_count
    truncated = shown is not None and available is not None and available > shown
    return Envelope(
        schema_version=SCHEMA_VERSION,
        projection=facts.projection,
        observed_at=facts.observed_at,
        served_at=served_at,
        age_seconds=_seconds(facts.observed_at, served_at),
        served_from_cache=from_cache,
        fresh=not source_reasons,
        complete=complete,
        alert=bool(reasons),
        alert_reasons=reasons,
        alert_source_ids=[source.label for source in sources if source.alert],
        sources=sources,
        coverage=Coverage(**vars(facts.coverage), truncated=truncated, complete=complete),
        upstream=facts.upstream,
    )
