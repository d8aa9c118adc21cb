"""One JSON Schema for everything that the commands print."""

from typing import Any

from pydantic import TypeAdapter

from guildboard.core.envelope import EnvelopeModel
from guildboard.core.reports import shapes

_WITH_ENVELOPE = {
    "status": shapes.StatusJson,
    "list": shapes.ListingJson,
    "show": shapes.ShownJson,
    "team": shapes.TeamJson,
    "thread": shapes.ThreadJson,
    "digest": shapes.DigestJson,
    "changes": shapes.ChangesJson,
    "evidence": shapes.EvidenceJson,
    "search": shapes.SearchJson,
    "watch": shapes.WatchedJson,
    "lock": shapes.LockStateJson,
    "roots": shapes.RootsJson,
    "global-summary": shapes.SummaryJson,
    "global": shapes.AcrossJson,
}
_AS_OF = {"type": "object", "required": ["commit", "at", "subject"], "description": "Only with `--at`."}


def schema() -> dict[str, Any]:
    """Each report is `#/$defs/<its name>`."""
    models: dict[str, Any] = {
        **_WITH_ENVELOPE,
        "do": shapes.WrittenJson,
        "dispatch": shapes.DispatchedJson,
        "error": shapes.FailureJson,
        "": EnvelopeModel,
    }
    found, whole = TypeAdapter.json_schemas(
        [(name, "validation", TypeAdapter(each)) for name, each in models.items()]
    )
    reports = {name: found[name, "validation"] for name in models}
    envelope = reports.pop("")

    def carrying(value: dict[str, Any]) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {"projection_envelope": value, "as_of": _AS_OF},
            "required": ["projection_envelope"],
        }

    reports |= {name: {"allOf": [reports[name], carrying(envelope)]} for name in _WITH_ENVELOPE}
    reports["envelope"] = carrying({"anyOf": [envelope, {"type": "null"}]})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "guildboard reports",
        "anyOf": [{"$ref": f"#/$defs/{name}"} for name in reports],
        "$defs": {**reports, **whole["$defs"]},
    }
