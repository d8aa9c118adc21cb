"""Changing a collection in flow style (`[a, b]`, `{a: b}`) in place, so that the rest keeps its spelling."""

import re
from typing import Any, NamedTuple

from guildboard.core.base.text import json_text

_GAP = r"(?:[ \t\r\n]|(?<![^ \t\r\n])#[^\r\n]*)*"
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*\'"""
_PLAIN = r"(?:[^ \t\r\n,\[\]{}:]|:(?![ \t\r\n,\[\]{}])|[ \t\r\n]+(?=[^ \t\r\n#,\[\]{}:]))+"
_PROPERTIES = rf"(?:[&!][^ \t\r\n,\[\]{{}}]*{_GAP})*"
_SKIP_GAP = re.compile(_GAP)
_SKIP_PROPERTIES = re.compile(_PROPERTIES)
_SCALAR = re.compile(rf"{_QUOTED}|{_PLAIN}|", re.DOTALL)


class UnpatchableError(Exception):
    """The text is not laid out in a way that can be changed in place."""


class _FlowMember(NamedTuple):
    start: int
    value_start: int
    """After the key, if it has one."""
    end: int


def same(old: Any, new: Any) -> bool:
    """Unlike `==`, tells true from 1, and holds for NaN."""
    return old is new or repr(old) == repr(new)


def successors(old: list[Any], new: list[Any]) -> list[int | None]:
    """Where in `new` each old item went. Items leave at the front or anywhere, or change in place."""
    left = next((n for n, item in enumerate(old) if new and item is new[0]), 0)
    if len(new) >= len(old) - left:
        return [None] * left + list(range(len(old) - left))
    places: list[int | None] = []
    taken = 0
    for item in old:
        kept = taken < len(new) and same(item, new[taken])
        places.append(taken if kept else None)
        taken += kept
    return places


def patch_flow(text: str, start: int, old: Any, new: Any) -> str:
    """`text` with the collection that follows `start` changed from `old` to `new`."""
    opening = _skip(_SKIP_PROPERTIES, text, _skip(_SKIP_GAP, text, start))
    if text[opening : opening + 1] != ("{" if isinstance(old, dict) else "["):
        raise UnpatchableError
    members, _ = _members(text, opening)
    if len(members) != len(old) or not members:
        raise UnpatchableError
    texts = _mapping(text, members, old, new) if isinstance(old, dict) else _list(text, members, old, new)
    return text[: members[0].start] + _joined(text, members, texts) + text[members[-1].end :]


def _mapping(text: str, members: list[_FlowMember], old: Any, new: Any) -> list[tuple[int | None, str]]:
    places = {key: number for number, key in enumerate(old)}
    texts: list[tuple[int | None, str]] = []
    for key, value in new.items():
        if key in places:
            member = members[places[key]]
            changed = _changed(text[member.value_start : member.end], old[key], value)
            texts.append((places[key], text[member.start : member.value_start] + changed))
        else:
            texts.append((None, f"{_inline(key)}: {_inline(value)}"))
    return texts


def _list(text: str, members: list[_FlowMember], old: Any, new: Any) -> list[tuple[int | None, str]]:
    texts: list[tuple[int | None, str]] = [
        (number, _changed(text[member.start : member.end], old[number], new[place]))
        for number, (member, place) in enumerate(zip(members, successors(old, new), strict=True))
        if place is not None
    ]
    return [*texts, *((None, _inline(item)) for item in new[len(texts) :])]


def _changed(text: str, old: Any, new: Any) -> str:
    if same(old, new):
        return text
    if old and new and type(old) is type(new) and isinstance(old, dict | list):
        return patch_flow(text, 0, old, new)
    return _inline(new) if text else f" {_inline(new)}"


def _joined(text: str, members: list[_FlowMember], texts: list[tuple[int | None, str]]) -> str:
    """Each old member keeps the comma, line break or comment that came before it."""
    parts = []
    for number, member_text in texts:
        parts += [text[members[number - 1].end : members[number].start] if number else ", ", member_text]
    return "".join(parts[1:])


def _inline(value: Any) -> str:
    """JSON is flow style too, and keeps a file that was JSON so."""
    return json_text(value, indent=None)


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    assert found
    return found.end()


def _node_end(text: str, at: int) -> int:
    at = _skip(_SKIP_PROPERTIES, text, at)
    return _members(text, at)[1] if text[at : at + 1] in ("[", "{") else _skip(_SCALAR, text, at)


def _members(text: str, opening: int) -> tuple[list[_FlowMember], int]:
    """Those of the collection that opens here, and where it ends."""
    members = []
    at = _skip(_SKIP_GAP, text, opening + 1)
    while text[at : at + 1] not in ("]", "}"):
        start = value_start = at
        end = _node_end(text, at)
        at = _skip(_SKIP_GAP, text, end)
        if text[at : at + 1] == ":":
            value_start = _skip(_SKIP_GAP, text, at + 1)
            end = _node_end(text, value_start)
            at = _skip(_SKIP_GAP, text, end)
        if text[at : at + 1] == ",":
            at = _skip(_SKIP_GAP, text, at + 1)
        elif text[at : at + 1] not in ("]", "}"):
            raise UnpatchableError
        members.append(_FlowMember(start, value_start, end))
    return members, at + 1
