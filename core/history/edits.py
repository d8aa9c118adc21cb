"""What a record said before and says no longer, leaving out all that a guild-cli verb does."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from guildboard.core import kinds
from guildboard.core.kinds import Kind
from guildboard.core.records.inbox import CAPACITY
from guildboard.core.store.parsing import Parsed

Place = tuple[str | int, ...]

_KEPT_BY_0_4 = {
    kinds.REQUESTS: {
        "": "id from action reason state created_at status_log reviews thanks executor auto_review target "
        "with promoted_from completion_note deny_reason failure_reason",
        "status_log": "state by at note invoked_by",
        "reviews": "by lense verdict comment at invoked_by",
        "thanks": "by to at reason invoked_by",
    },
    kinds.ISSUES: {
        "": "id from severity area text state created_at invoked_by notes state_log",
        "notes": "by text at invoked_by",
        "state_log": "state by at invoked_by",
    },
}
"""It rebuilds these records from the keys that it knows, at the top and in each list's entries."""
_NEXT_STATES = {
    "pending": ("approved", "denied", "executing", "completed", "failed"),
    "approved": ("executing", "completed", "failed"),
    "executing": ("completed", "failed"),
}
_CLAIM = ("claimed_by", "claimed_at", "claimed_by_session", "claim_note")
_WITNESSING = ("witnesses", "witness_notes", "witness_sessions", "witness_updated_at")
_COUNTERS = ("version", "mutation_seq")
_EMPTY: tuple[Any, ...] = (None, "", [], {})
_MOST_ALIGNED = 1000


class Edit(NamedTuple):
    field: str
    """As in `reviews[0].verdict`."""
    old: Any
    new: Any
    """None where it was dropped."""
    dropped_on_save: bool = False
    """Whether guild-cli 0.4 does this to every record that it saves."""


def same(old: Any, new: Any) -> bool:
    """Unlike `==`, this tells 1 from true, and takes a NaN for itself."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(same(value, new[key]) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(same, old, new))
    return repr(old) == repr(new)


def state_of(parsed: Parsed) -> str | None:
    """A request whose file gives no state takes its folder's."""
    return getattr(parsed.record, "state", None)


def edits(before: Parsed, after: Parsed) -> list[Edit]:
    kind, old, new = before.kind, dict(before.raw or {}), dict(after.raw or {})
    found = []
    old_state, new_state = state_of(before), state_of(after)
    if old_state != new_state and not _may_move(kind, old_state, new_state):
        found.append(Edit("state", old_state, new_state))
    for key in _changed_by_verbs(kind, old, new, new_state):
        old.pop(key, None)
    if kind is kinds.INBOXES:
        old["messages"] = _untrimmed(old.get("messages"), new.get("messages"))
    if kind is kinds.REQUESTS and "executors" in new:
        old["executors"], new["executors"] = _slices(old.get("executors")), _slices(new["executors"])
    for place, was, now in _differences(old, new, ()):
        if not _closes(place, was, now):
            found.append(Edit(_spelled(place), was, now, now is None and _unknown_to_0_4(kind, place)))
    return found


def _may_move(kind: Kind, old: str | None, new: str | None) -> bool:
    return new in _NEXT_STATES.get(old or "", ()) if kind is kinds.REQUESTS else old != "concluded"


def _changed_by_verbs(kind: Kind, old: dict[Any, Any], new: dict[Any, Any], state: str | None) -> list[str]:
    keys = ["state", *_COUNTERS] if state else [*_COUNTERS]
    if kind is kinds.REQUESTS:
        closed = state not in _NEXT_STATES
        if closed or "mutation_seq" in new:  # or it was 0.4, which drops them all
            keys += _WITNESSING
        if closed:
            keys += _CLAIM
        elif new.get("claimed_by") == old.get("claimed_by"):
            keys += _CLAIM[2:]
    return keys


def _untrimmed(old: Any, new: Any) -> Any:
    """A full inbox drops its oldest mail."""
    if not (isinstance(old, list) and isinstance(new, list) and len(new) >= CAPACITY):
        return old
    oldest_left = _identity(new[0])
    return old[next((n for n, each in enumerate(old) if _identity(each) == oldest_left), len(old)) :]


def _slices(executors: Any) -> Any:
    """A flat list becomes one of mappings when its first slice closes."""
    if not isinstance(executors, list):
        return executors
    return [{"name": each} if isinstance(each, str) else each for each in executors]


def _closes(place: Place, old: Any, new: Any) -> bool:
    where = place[::2] if len(place) == 3 else ()
    if where == ("messages", "read"):
        return new is True
    if where == ("entries", "status"):
        return old == "open" and new in ("resolved", "dismissed")
    return where == ("executors", "status") and old in ("pending", "unknown") and new is not None


def _unknown_to_0_4(kind: Kind, place: Place) -> bool:
    known = _KEPT_BY_0_4.get(kind, {}).get("" if len(place) == 1 else str(place[0]))
    return known is not None and len(place) in (1, 3) and place[-1] not in known.split()


def _differences(old: Any, new: Any, place: Place) -> Iterator[tuple[Place, Any, Any]]:
    """A new key, or an entry at a list's end, takes nothing back and is left out."""
    if old in _EMPTY or same(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from _differences(value, new.get(key), (*place, str(key)))
    elif isinstance(old, list) and isinstance(new, list):
        for number, was, now in _aligned(old, new):
            if was is None:
                yield (*place, number), None, now
            else:
                yield from _differences(was, now, (*place, number))
    else:
        yield place, old, new


def _identity(entry: Any) -> str:
    keys = ("id", "name", "at", "by", "from")
    return repr([entry.get(key) for key in keys] if isinstance(entry, dict) else entry)


def _aligned(old: list[Any], new: list[Any]) -> Iterator[tuple[int, Any, Any]]:
    """Each old entry with what became of it. One dropped entry must not make all later ones differ."""
    before, after = [*map(_identity, old)], [*map(_identity, new)]
    blocks = [("replace", 0, len(old), 0, len(new))]
    if before != after[: len(old)] and max(len(old), len(new)) <= _MOST_ALIGNED:
        blocks = [*SequenceMatcher(None, before, after, autojunk=False).get_opcodes()]
    for _, start, end, new_start, new_end in blocks:
        standing = new[new_start:new_end]
        for offset, entry in enumerate(old[start:end]):
            yield start + offset, entry, standing[offset] if offset < len(standing) else None
        if end < len(old):
            yield from ((end, None, slipped_in) for slipped_in in standing[end - start :])


def _spelled(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).removeprefix(".")
