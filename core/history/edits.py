"""How a record differs from all that guild-cli's verbs could have made of it."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from guildboard.core import kinds
from guildboard.core.base.text import key_path
from guildboard.core.history.verbs import as_saved, replayed
from guildboard.core.kinds import Kind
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
_MOST_ALIGNED = 1000
_ABSENT: Any = object()


class Edit(NamedTuple):
    field: str
    """As in `reviews[0].verdict`."""
    old: Any
    """None where it was put in."""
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


def edits(before: Parsed, after: Parsed) -> list[Edit]:
    """Empty if verbs can make the one from the other."""
    kind, new = before.kind, after.raw or {}
    expected = replayed(before, new)
    found = differences(expected, new, kind)
    if found and not same(expected, before.raw):  # a verb has run, so the record may have been saved anew
        found = min(found, differences(as_saved(before, expected, new), new, kind), key=len)
    return found


def differences(old: Any, new: Any, kind: Kind | None = None) -> list[Edit]:
    found = []
    for place, was, now in _differences(old, new, ()):
        is_dropped = now is _ABSENT and kind is not None and _unknown_to_0_4(kind, place)
        was, now = (None if each is _ABSENT else each for each in (was, now))
        found.append(Edit(key_path(place), was, now, is_dropped))
    return found


def _unknown_to_0_4(kind: Kind, place: Place) -> bool:
    known = _KEPT_BY_0_4.get(kind, {}).get("" if len(place) == 1 else str(place[0]))
    return known is not None and len(place) in (1, 3) and place[-1] not in known.split()


def _differences(old: Any, new: Any, place: Place) -> Iterator[tuple[Place, Any, Any]]:
    if same(old, new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _differences(old.get(key, _ABSENT), new.get(key, _ABSENT), (*place, str(key)))
    elif isinstance(old, list) and isinstance(new, list):
        for number, was, now in _aligned(old, new):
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
            yield start + offset, entry, standing[offset] if offset < len(standing) else _ABSENT
        put_in = enumerate(standing[end - start :], new_start + end - start)
        yield from ((number, _ABSENT, entry) for number, entry in put_in)
