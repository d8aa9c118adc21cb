"""`seal` and `serve`: the kernel for facts that come from outside, which must be checked first."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from guildboard.core import kernel
from guildboard.core.kernel import DEFAULT_WINDOW, MAX_REFS, MAX_SOURCES, SCHEMA_VERSION, Envelope, ReadStatus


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


class SourceModel(_SourceFacts):
    """One thing that was read, and the verdict on it."""

    staleness_seconds: int | None
    status: Literal["fresh", "stale", "missing", "unreadable", "not_read"]
    alert: bool
    alert_reasons: list[str]


class OmissionModel(_Model):
    """Records that exist and are not in the view."""

    reason: str = Field(pattern=r"^[a-z][a-z0-9_.:-]{0,63}$")
    count: int = Field(gt=0)
    refs: list[Annotated[str, Field(min_length=1, max_length=128)]] = Field(default=[], max_length=MAX_REFS)


class _CoverageFacts(_Model):
    scope: Identifier
    expected_count: Count | None = None
    included_count: Count
    omitted: list[OmissionModel] = Field(default=[], max_length=16)
    shown_count: Count | None = None
    available_count: Count | None = None


class CoverageModel(_CoverageFacts):
    """How much of its scope the view holds."""

    truncated: bool
    complete: bool


class UpstreamModel(_Model):
    """A projection that this one was derived from."""

    projection: Identifier
    observed_at: Timestamp
    complete: bool


class EnvelopeModel(_Model):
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
    sources: list[SourceModel]
    coverage: CoverageModel
    upstream: list[UpstreamModel]


class _EnvelopeFacts(_Model):
    projection: Identifier
    observed_at: Timestamp
    served_at: Timestamp | None = None
    sources: list[_SourceFacts] = Field(max_length=MAX_SOURCES)
    coverage: _CoverageFacts
    upstream: list[UpstreamModel] = Field(default=[], max_length=4)


def seal(request: Mapping[str, Any]) -> EnvelopeModel:
    """Judge a reader's facts. Raises `ValueError` on bad input."""
    facts = _EnvelopeFacts.model_validate({**_json_object(request), "upstream": []})
    stored = request.get("upstream") or []
    if not isinstance(stored, list) or len(stored) > 4:
        raise ValueError("upstream must be a list of at most 4 envelopes")
    parents = [_judged(_stored_facts(each)) for each in stored]
    own = _judged(facts)
    sealed = kernel.judge(own.projection, own.observed_at, own.served_at, own.sources, own.coverage, parents)
    return EnvelopeModel.model_validate(_within_bounds(sealed).as_json())


def serve(envelope: Mapping[str, Any] | EnvelopeModel, served_at: str) -> EnvelopeModel:
    """Judge a stored envelope again from its facts alone. Raises `ValueError` on bad input."""
    return EnvelopeModel.model_validate(judge_again(envelope, served_at).as_json())


def judge_again(envelope: object, served_at: str) -> Envelope:
    if not isinstance(served_at, str):
        raise ValueError("served_at must be a timestamp")
    facts = _stored_facts(envelope).model_copy(update={"served_at": _with_offset(served_at)})
    return _within_bounds(_judged(facts))._replace(served_from_cache=True)


def _json_object(value: object) -> Mapping[str, Any]:
    if isinstance(value, EnvelopeModel):
        return value.model_dump(mode="json")
    if not isinstance(value, Mapping):
        raise ValueError("expected a JSON object")
    return value


def _stored_facts(envelope: object) -> _EnvelopeFacts:
    stored = _json_object(envelope)
    if stored.get("schema_version") != SCHEMA_VERSION:
        raise ValueError(f"schema_version must be {SCHEMA_VERSION}")
    return _EnvelopeFacts.model_validate({**stored, "served_at": None})


def _judged(facts: _EnvelopeFacts) -> Envelope:
    omitted = [kernel.Omission(each.reason, each.count, each.refs) for each in facts.coverage.omitted]
    return kernel.judge(
        facts.projection,
        facts.observed_at,
        facts.served_at or facts.observed_at,
        [kernel.Source(**vars(source)) for source in facts.sources],
        kernel.Coverage(**{**vars(facts.coverage), "omitted": omitted}),
        upstream=[kernel.Upstream(**vars(parent)) for parent in facts.upstream],
    )


def _within_bounds(envelope: Envelope) -> Envelope:
    if len(envelope.sources) > MAX_SOURCES:
        raise ValueError(f"an envelope holds at most {MAX_SOURCES} sources")
    if len({source.label for source in envelope.sources}) != len(envelope.sources):
        raise ValueError("sources must be unique by via and source_id")
    return envelope
