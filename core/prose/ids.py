"""Finding record ids in prose."""

import re

from guildboard.core.kinds import DAY_AND_NUMBER, KINDS, SLUG

_PREFIXES = "|".join(kind.numbering.prefix for kind in KINDS if kind.numbering and kind.numbering.prefix)
# ASCII, since Japanese touches an id without a space. The tail starts with a literal, which scans fast.
_TAIL = re.compile(r"-\d\d-\d\d-\d{3,4}(?!\d)", re.ASCII)
_HEAD = re.compile(rf"(?<!\w)(?:{_PREFIXES}|{SLUG}/)?\d{{4}}\Z", re.ASCII)
_LONGEST_HEAD = 70
_YEAR_DIGITS = 4
_YEAR = re.compile(rf"(?={DAY_AND_NUMBER}).{{5}}")

ANY_GAME = "*/"
"""Put before a play's id where the game is not said."""


def ids_in(text: str) -> list[str]:
    """Each id once, in order, with its prefix (`i-`, `rev-`, `ctx-`) or its game."""
    found = {}
    for tail in _TAIL.finditer(text):
        start = tail.start()
        prefixed = text.endswith(("-", "/"), 0, max(0, start - _YEAR_DIGITS))
        reach = _LONGEST_HEAD if prefixed else _YEAR_DIGITS
        if head := _HEAD.search(text, max(0, start - reach), start):
            found[head[0] + tail[0]] = True
    return list(found)


def findings_in(text: str) -> list[str]:
    """An entry that stands alone, as in `e-002 of rev-…`, belongs to every review that the text names."""
    reviews = [each for each in ids_in(text) if each.startswith("rev-")]
    entries = re.findall(r"(?:(rev-[\d-]{14,15})/|(?<![\w/-]))(e-\d{3,4})(?!\d)", text, re.ASCII)
    return [f"{review}/{entry}" for own, entry in entries for review in ([own] if own else reviews)]


def bare(reference: str) -> str:
    return reference.rpartition("/")[2]


def short_id(record_id: str) -> str:
    """Without its year, as a list shows it: `i-12-25-0002`."""
    return _YEAR.sub("", record_id, 1)


def shown_as(record_id: str) -> set[str]:
    """Every form in which the screen may show this id."""
    return {record_id, short_id(record_id), bare(record_id), short_id(bare(record_id))}
