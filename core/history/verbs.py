"""What guild-cli's verbs, of any version from 0.4 to 0.8, can make of a record.

Each function replays on the old value what the new one claims was done, as far as a verb could have done it.
Whatever then still differs from the new value is an edit.
"""

from collections.abc import Callable
from typing import Any

from guildboard.core import kinds
from guildboard.core.base.times import epoch
from guildboard.core.kinds import SEVERITY_ALIASES, VERDICT_ALIASES, VERDICT_WORDS, Kind
from guildboard.core.records.base import Raw
from guildboard.core.records.member import CAPACITY
from guildboard.core.records.request import CLAIM_KEYS, CLOSURE_KEYS, LEGACY_EXECUTOR_KEYS, WITNESS_KEYS
from guildboard.core.store.parsing import Parsed

_NEXT_STATES = {
    "pending": ("approved", "denied"),
    "approved": ("executing",),
    "executing": ("completed", "failed"),
}
_FINDING = "severity severity_rationale status dismissal_reason dismissal_note resolved_by_commit"
_SHAPES = {
    "status_log": ("state by at", "note invoked_by executing_at_cwd cliff"),
    "reviews": ("by lense verdict comment at", "invoked_by"),
    "thanks": ("by to at", "reason invoked_by"),
    "state_log": ("state by at", "invoked_by note"),
    "notes": ("by text at", "invoked_by"),
    "messages": ("from to text at", "type read related invoked_by expects_response read_at read_by"),
    "moves": ("id at by text", ""),
    "suspensions": ("at by cliff invitation", ""),
    "resumes": ("at by", "note"),
    "entries": ("id at by persona lense kind text", f"lense_source addresses stages {_FINDING}"),
    "re_run_history": ("at by source", ""),
    "conclusion": ("at by synthesis", "unresolved"),
    "delivered": ("to at by", "note"),
}
"""The texts that a new entry must have, and the other keys that it may have."""
_CLOSINGS = {"resolved": ("resolved_by_commit",), "dismissed": ("dismissal_reason", "dismissal_note")}


def replayed(before: Parsed, new: Raw) -> Raw:
    """The records of other kinds are written once."""
    replay = _REPLAYS.get(before.kind)
    return replay(dict(before.raw or {}), new, before.record) if replay else dict(before.raw or {})


def as_saved(before: Parsed, value: Raw, new: Raw) -> Raw:
    """guild-cli rebuilds a request or an issue at each save, with its defaults and its own spellings."""
    if before.kind not in (kinds.REQUESTS, kinds.ISSUES):
        return value
    saved = {key: item for key, item in value.items() if item not in (None, [], {})}
    saved.setdefault("state", before.record.state)
    saved.setdefault("created_at", saved.pop("created", None) or new.get("created_at"))
    if before.kind is kinds.ISSUES:
        return {**saved, "severity": _canonical(saved.get("severity"), SEVERITY_ALIASES)}

    saved |= {"action": before.record.action, "reason": before.record.reason}
    for key in ("status_log", "reviews"):
        now = _list(new, key)
        saved[key] = [_with_time(each, now[n : n + 1]) for n, each in enumerate(_list(saved, key))]
    for n, each in enumerate(saved["reviews"]):
        if isinstance(each, dict):
            saved["reviews"][n] = {**each, "verdict": _canonical(each.get("verdict"), VERDICT_ALIASES)}
    closure, log = CLOSURE_KEYS.get(str(saved["state"])), saved["status_log"]
    if closure and log and isinstance(log[-1], dict) and (note := log[-1].get("note") or saved.get(closure)):
        saved |= {closure: note, "status_log": [*log[:-1], {**log[-1], "note": note}]}
    if "mutation_seq" not in new:  # it counts writes, and says nothing
        saved.pop("mutation_seq", None)
    return saved


def _canonical(word: Any, aliases: dict[str, str]) -> str:
    return aliases.get(str(word).strip().lower(), str(word).strip().lower())


def _with_time(entry: Any, saved: list[Any]) -> Any:
    """An entry that has no time gets that of the save."""
    timeless = isinstance(entry, dict) and "at" not in entry and saved and isinstance(saved[0], dict)
    return {**entry, "at": saved[0].get("at")} if timeless and "at" in saved[0] else entry


def _list(value: Raw, key: str) -> list[Any]:
    items = value.get(key)
    return items if isinstance(items, list) else []


def _well_formed(key: str, entry: Any) -> bool:
    required, optional = (words.split() for words in _SHAPES[key])
    if not isinstance(entry, dict) or not entry.keys() <= {*required, *optional}:
        return False
    return all(isinstance(entry.get(name), str) for name in required)


def _append(value: Raw, new: Raw, key: str, allowed: Callable[[Raw], object] = bool) -> list[Raw]:
    """Takes over the entries beyond the old ones, up to the first that no verb writes."""
    added = []
    for entry in _list(new, key)[len(_list(value, key)) :]:
        if not (_well_formed(key, entry) and allowed(entry)):
            break
        added.append(entry)
    if added:
        value[key] = [*_list(value, key), *added]
    return added


def _take(value: Raw, new: Raw, *keys: str) -> None:
    for key in keys:
        value.pop(key, None)
        value.update({key: new[key]} if key in new else {})


def _request(value: Raw, new: Raw, request: Any) -> Raw:
    state = request.state
    working = {each.name for each in request.executors if each.open}
    closed: dict[str, str] = {}

    def step(entry: Raw) -> bool:
        nonlocal state
        to = entry["state"]
        if to == state and state in kinds.REQUESTS.live and entry["by"] in working:
            working.remove(entry["by"])
            closed[entry["by"]] = entry["at"]
            return True
        ends_wave = closed and not working and state in kinds.REQUESTS.live and to in ("completed", "failed")
        lacks_its_reason = to in ("denied", "failed") and not entry.get("note")
        if lacks_its_reason or not (ends_wave or to in _NEXT_STATES.get(state, ())):
            return False
        state = to
        return True

    steps = _append(value, new, "status_log", step)
    _append(value, new, "reviews", lambda entry: entry["verdict"] in VERDICT_WORDS)
    _append(value, new, "thanks")
    if steps:
        value["state"] = state
    if steps and state in CLOSURE_KEYS:
        for key in (*CLAIM_KEYS, *WITNESS_KEYS):
            value.pop(key, None)
        said = {CLOSURE_KEYS[state]: steps[-1].get("note"), "cliff": steps[-1].get("cliff")}
        value |= {key: text for key, text in said.items() if text}
    writes = new.get("mutation_seq")
    if request.live and isinstance(writes, int) and writes > request.mutation_seq:
        _stakes(value, new, request, still_live=state in kinds.REQUESTS.live)
    _executors(value, new, request, closed)
    return value


def _stakes(value: Raw, new: Raw, request: Any, *, still_live: bool) -> None:
    """A claim or a witness logs nothing, and only counts up."""
    _take(value, new, "mutation_seq", *(WITNESS_KEYS if still_live else ()))
    if still_live and request.state != "executing" and isinstance(new.get("claimed_at"), str):
        changeable = CLAIM_KEYS[2:] if request.claimed_by else CLAIM_KEYS
        _take(value, new, *(key for key in changeable if key in new))


def _executors(value: Raw, new: Raw, request: Any, closed: dict[str, str]) -> None:
    """Later versions fold `executor` into `executors`, and 0.4 drops that. Neither may change a name."""
    names = [each.name for each in request.executors]
    old_items = _list(value, "executors") or names
    items = _list(new, "executors")
    if len(items) == len(old_items):
        slices = [_slice(was, now, closed) for was, now in zip(old_items, items, strict=True)]
        value.update({"executors": slices} if slices else {})
    stored = [value[key] for key in LEGACY_EXECUTOR_KEYS if key in value]
    if names and stored and all([each] == names for each in stored):
        named = "executor" in new or new.keys().isdisjoint(("executors", *LEGACY_EXECUTOR_KEYS))
        kept = {"executor": names[0]} if named else {}
        if "executors" not in new and all(each.open for each in request.executors):
            value.pop("executors", None)
        for key in LEGACY_EXECUTOR_KEYS:
            if key not in new:
                value.pop(key, None)
        value |= kept


def _slice(was: Any, now: Any, closed: dict[str, str]) -> Any:
    """A bare name and a slice that is `unknown` are the same."""
    old, new = ({"name": each, "status": "unknown"} if isinstance(each, str) else each for each in (was, now))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return was
    if old == new:
        return now
    at = closed.get(str(old.get("name")))
    if at and new.get("status") in ("completed", "failed"):
        return {**old, **{key: new[key] for key in ("status", "note") if key in new}, "completed_at": at}
    return was


def _issue(value: Raw, new: Raw, issue: Any) -> Raw:
    state = issue.state

    def step(entry: Raw) -> bool:
        nonlocal state
        allowed = ("open",) if state == "resolved" else kinds.ISSUES.states
        if entry["state"] == state or entry["state"] not in allowed:
            return False
        state = entry["state"]
        return True

    if _append(value, new, "state_log", step):
        value["state"] = state
    _append(value, new, "notes")
    return value


def _inbox(value: Raw, new: Raw, inbox: Any) -> Raw:
    old, now = _list(value, "messages"), _list(new, "messages")
    left = old[_trimmed(old, now) :]
    kept = [_marked(was, each) for was, each in zip(left, now, strict=False)] + left[len(now) :]
    after = {**value, "messages": kept}
    writes = len(_append(after, new, "messages")) + (kept != left)
    counted = isinstance(new.get("version"), int) and new["version"] >= inbox.version + writes
    return {**after, "version": new["version"]} if writes and counted else value


def _trimmed(old: list[Any], new: list[Any]) -> int:
    """How many of the oldest messages a full inbox has dropped for later ones."""
    if len(new) != CAPACITY or not all(isinstance(each, dict) for each in (*old, *new)):
        return 0
    said = [[each.get(key) for key in ("from", "at", "text")] for each in (new[0], *old)]
    if said[0] in said[1:]:
        return said[1:].index(said[0])
    newest = max((epoch(str(each.get("at"))) for each in old), default=0)
    return len(old) if all(epoch(str(each.get("at"))) >= newest for each in new) else 0


def _marked(was: Any, now: Any) -> Any:
    are_messages = isinstance(was, dict) and isinstance(now, dict)
    if not are_messages or was.get("read") is True or now.get("read") is not True:
        return was
    stamps = {key: now.get(key) for key in ("read_at", "read_by")}
    return {**was, "read": True, **stamps} if all(isinstance(each, str) for each in stamps.values()) else was


def _pauses(value: Raw, new: Raw, *, most_open: int) -> bool:
    """True if the record was suspended or resumed."""
    before = _list(value, "suspensions"), _list(value, "resumes")
    room = len(_list(new, "resumes")) + most_open
    suspended = _append(value, {"suspensions": _list(new, "suspensions")[:room]}, "suspensions")
    answerable = max(len(_list(value, "suspensions")), len(before[1]))
    return bool(_append(value, {"resumes": _list(new, "resumes")[:answerable]}, "resumes") or suspended)


def _play(value: Raw, new: Raw, play: Any) -> Raw:
    if play.state == "concluded":
        return value
    paused = _pauses(value, new, most_open=1)
    if paused:
        waiting = len(_list(value, "suspensions")) > len(_list(value, "resumes"))
        value["state"] = "suspended" if waiting else "playing"
    if paused or play.state == "playing":
        _append(value, new, "moves")
    is_signed = all(isinstance(new.get(key), str) for key in ("concluded_at", "concluded_by"))
    if new.get("state") == "concluded" and is_signed:
        _take(value, new, "state", "concluded_at", "concluded_by", "concluded_note")
    return value


def _review(value: Raw, new: Raw, review: Any) -> Raw:
    if review.concluded:
        return value
    if entries := _list(value, "entries"):
        now = _list(new, "entries")
        value["entries"] = [*map(_settled, entries, now), *entries[len(now) :]]
    _append(value, new, "entries")
    _append(value, new, "re_run_history")
    _pauses(value, new, most_open=len(_list(new, "suspensions")))  # guild-cli lets one suspend twice
    if value.get("state") == "suspended" and new.get("state") == "open":  # a form that only hand edits have
        value["state"] = "open"
    if new.get("state") == "concluded" and _well_formed("conclusion", new.get("conclusion")):
        _take(value, new, "state", "conclusion")
    return value


def _settled(was: Any, now: Any) -> Any:
    if not (isinstance(was, dict) and isinstance(now, dict)) or was.get("status") != "open":
        return was
    keys = _CLOSINGS.get(str(now.get("status")))
    if keys is None or (now["status"] == "dismissed" and "dismissal_reason" not in now):
        return was
    return {**was, **{key: now[key] for key in ("status", *keys) if key in now}}


def _delta(value: Raw, new: Raw, delta: Any) -> Raw:
    if not delta.delivered and _well_formed("delivered", new.get("delivered")):
        _take(value, new, "delivered")
    return value


_REPLAYS: dict[Kind, Callable[[Raw, Raw, Any], Raw]] = {
    kinds.REQUESTS: _request,
    kinds.ISSUES: _issue,
    kinds.INBOXES: _inbox,
    kinds.PLAYS: _play,
    kinds.REVIEWS: _review,
    kinds.DELTA: _delta,
}
