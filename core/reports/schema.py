"""The shape of each report's JSON, and the one schema that they make."""

from typing import Any, Literal, NotRequired

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from guildboard.core.envelope import EnvelopeModel
from guildboard.core.git.changes import Certainty, Merge
from guildboard.core.kinds import KINDS
from guildboard.core.work.checks import CheckResult


def _shape(name: str, about: str | None = None, /, **fields: object) -> Any:
    """A JSON object. A field that is named like a keyword ends with an underscore."""
    shape = TypedDict(f"{name}Json", {key.rstrip("_"): each for key, each in fields.items()})  # type: ignore[misc]
    shape.__doc__ = about
    return shape


def _all(names: str, value: object) -> dict[str, object]:
    return dict.fromkeys(names.split(), value)


def _optional(names: str, value: object) -> dict[str, object]:
    return _all(names, NotRequired[value])


def _list(shape: object) -> Any:
    return list[shape]  # type: ignore[valid-type]


_INBOX = _shape(
    "InboxCounts",
    "`mine` is null while the actor's inbox cannot be read.",
    **_all("unread total", int),
    mine=int | None,
)
_COUNTS = _shape(
    "Counts",
    **{kind.listed_as: dict[str, int] | None for kind in KINDS if kind.counted},
    inbox=_INBOX | None,
    needs_me=NotRequired[int],  # an entry of the first release's cache lacks it
)
_LOCK = _shape(
    "LockState",
    "`holder` has the lock file's known fields, which are untrusted text.",
    state=Literal["free", "held", "stale"],
    holder=dict[str, Any] | None,
    rule=str | None,
    held_seconds=float | None,
)
_PROBLEM = _shape(
    "Problem",
    **_all("source_id path", str),
    severity=Literal["error", "warning"],
    message=str,
    line=NotRequired[int | None],
)
STATUS = _shape(
    "Status",
    counts=_COUNTS,
    lock=_LOCK | None,
    problems=_list(_PROBLEM),
    snoozed=NotRequired[int],
    cache=NotRequired[_shape("Cache", hit=bool, miss_reason=str | None)],
)
_CHANGE = _shape(
    "Change",
    id=str,
    change=Literal["rewritten", "removed", "added", "advanced"],
    kind=str,
    state=str | None,
    title=str,
    edits=_list(_shape("Edit", field=str, old=Any, new=Any, cause=str | None)),
)
_CHANGES = _shape("Changes", since=dict[str, str], items=_list(_CHANGE), not_compared=list[str], ignored=int)
_BINARY = "The counts are null for a file that is binary, or too large to compare."
_FILES = _list(_shape("FileCount", _BINARY, path=str, added=int | None, removed=int | None))
_GONE = "`files` is null if that commit is not in the repository."
_CODE_LINK = _shape(
    "CodeLink",
    kind=Literal["commit", "branch", "file"],
    **_all("ref why subject commit", str),
    line=int | None,
    note=str | None,
    files=_FILES,
    patch=NotRequired[str],
)
_CODE_CHANGE = _shape(
    "CodeChange",
    **_all("branch base executor", str | None),
    **_all("head why", str),
    **_all("notes commits conflicts", list[str]),
    files=_FILES,
    since_review=_shape("Since", _GONE, commit=str, files=_FILES | None, by=str) | None,
    certainty=Certainty,
    merge=Merge,
    uncommitted=int,
    patch=NotRequired[str],
)
_EVIDENCE = _shape(
    "Evidence",
    code=_list(_CODE_CHANGE),
    items=_list(_CODE_LINK),
    unresolved=list[str],
    error=NotRequired[str],
)
_ITEM = _shape(
    "Item",
    **_all("id kind title state", str),
    at=str | None,
    **_optional("reason note asks from by area lense stage place game root", str),
    **_optional("to auto_review state_since severity verdict", str | None),
    **_optional("with executors lenses verdicts troubles tags also_in", list[str]),
    merge=NotRequired[Merge | None],
    checks=NotRequired[_list(_shape("Check", command=str, commit=str, result=CheckResult, outdated=bool))],
    depth=NotRequired[int],
)
_LISTING = _shape(
    "Listing", items=_list(_ITEM), has_more=bool, next_cursor=str | None, **_optional("waiting snoozed", int)
)
_LINK = _shape(
    "Link", id=str, direction=Literal["out", "in", "both"], found=bool, **_all("kind title", str | None)
)
_LANE = _shape(
    "Lane",
    name=str,
    last_seen=str | None,
    band=Literal["fresh", "in-progress", "stale", "idle"],
    resting=bool,
    **_all("executing to_start to_review to_decide", list[str]),
    waiting=_list(_shape("Waiting", id=str, on=list[str])),
    running=list[dict[str, str]],
)
_WAIT = _shape("Wait", count=int, median_seconds=float | None, p90_seconds=float | None)
_DIGEST = _shape(
    "Digest",
    **_all("since until", str | None),
    **_all("created completed failed denied unchecked handed_on merged unmerged reverted", list[str]),
    **_all("needs_me grave", list[str]),
    **_all("days periods", _list(_shape("Day", date=str, opened=int, closed=int))),
    waits=dict[Literal["decide", "start", "finish"], _WAIT],  # type: ignore[valid-type]
    verdicts=dict[str, str],
    period=Literal["day", "week", "month", "year"],
)
_OF_A_ROOT = {"name": str, "path": str, "available": bool, "cause": str | None}
_ROOTS = _list(_shape("RootState", **_OF_A_ROOT))
_SUMMARY = _shape(
    "RootSummary",
    **_OF_A_ROOT,
    alert=bool,
    alert_reasons=list[str],
    needs_me=int | None,
    counts=_COUNTS | None,
    lock=_LOCK | None,
)
_ONE_LINE = "One line. For a row, it has that row's fields too."
_WITH_ENVELOPE = {
    "status": STATUS,
    "list": _LISTING,
    "show": _shape("Shown", kind=str, record=dict[str, Any], links=_list(_LINK)),
    "team": _shape("Team", members=_list(_LANE), hosts=_list(_LANE)),
    "thread": _shape("Thread", items=_list(_ITEM), links=_list(_shape("ThreadLink", from_=str, to=str))),
    "digest": _DIGEST,
    "changes": _CHANGES,
    "evidence": _EVIDENCE,
    "search": _shape("Search", items=_list(_shape("Hit", id=str, kind=str, title=str, match=str))),
    "watch": _shape("Watched", _ONE_LINE, change=Literal["entered", "changed", "alert"]),
    "lock": _LOCK,
    "roots": _shape("Roots", roots=_ROOTS),
    "global-summary": _shape("Summary", roots=_list(_SUMMARY)),
    "global": _shape("Across", roots=_ROOTS, items=_list(_ITEM)),
}
_WITHOUT = {
    "do": _shape(
        "Written",
        ok=Literal[True],
        **_all("action summary", str),
        id=str | None,
        **_all("notices written removed", list[str]),
        dry_run=bool,
        diff=NotRequired[str],
    ),
    "dispatch": _shape(
        "Dispatched",
        "`event` is due, started, finished, failed, unknown or limit.",
        **_all("event root command actor id reason", str),
        ending=str | None,
    ),
    "error": _shape("Failure", ok=Literal[False], error=_shape("Error", code=str, message=str)),
}
_AS_OF = {"type": "object", "required": ["commit", "at", "subject"], "description": "Only with `--at`."}


def schema() -> dict[str, Any]:
    """Each report is `#/$defs/<its name>`."""
    models = {**_WITH_ENVELOPE, **_WITHOUT, "": EnvelopeModel}
    adapters: Any = [(name, "validation", TypeAdapter(each)) for name, each in models.items()]
    found, whole = TypeAdapter.json_schemas(adapters)
    reports = {name: found[name, "validation"] for name in models}
    envelope = reports.pop("")

    def carrying(value: dict[str, Any]) -> dict[str, Any]:
        properties = {"projection_envelope": value, "as_of": _AS_OF}
        return {"type": "object", "properties": properties, "required": ["projection_envelope"]}

    reports |= {name: {"allOf": [reports[name], carrying(envelope)]} for name in _WITH_ENVELOPE}
    reports["envelope"] = carrying({"anyOf": [envelope, {"type": "null"}]})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "guildboard reports",
        "anyOf": [{"$ref": f"#/$defs/{name}"} for name in reports],
        "$defs": {**reports, **whole["$defs"]},
    }
