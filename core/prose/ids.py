"""Record ids in prose, and the words by which one request follows another or waits for it."""

import re

from guildboard.core.kinds import DAY_AND_NUMBER, KINDS, SLUG

_ID = rf"{DAY_AND_NUMBER}(?![\d/])"
_FLAGS = re.ASCII | re.IGNORECASE
_FOLLOWS = re.compile(rf"Follows ({_ID})[.:]?\s*", _FLAGS)
_WAITS = r"(?<![^\W_])(?:after|depends[\s_-]+on|blocked[\s_-]+by)"
_BULLET = r"\n[ \t]*(?:[-*+•]|\d{1,2}[.)])[ \t]+"
_BETWEEN = r"(?:[\s:`*_#,&\[\]]|requests?\b|and\b|\([^()\n]{0,200}\))++"
_AFTER = re.compile(rf"{_WAITS}((?:{_BETWEEN}{_ID})+)", _FLAGS)
_AFTER_A_LIST = re.compile(rf"{_WAITS}[ \t:*_]*+\n?((?:{_BULLET}.*)+)", _FLAGS)
_CARRIED = re.compile(rf"\n\nThe brief of {_ID}")
_ISSUE_PREFIX = re.compile(rf"Fix issue i-{_ID}: ")

SO_FAR = "\n\nThe work so far is on the branch "
STARTED_TO_ABORT = "started only to be aborted"
HANDED_ON = "handed on as "
"""How the reason of an abort starts, when the work goes to someone else."""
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


def followed_id(reason: str) -> str | None:
    found = _FOLLOWS.match(reason)
    return found[1] if found else None


def without_brief(reason: str) -> tuple[str, str]:
    """What a round asks for itself, and the earlier brief that it carries."""
    found = _CARRIED.search(reason)
    return (reason[: found.start()], reason[found.start() + 2 :]) if found else (reason, "")


def prerequisites_in(reason: str) -> list[str]:
    """The ids of the requests that it waits for. A brief that is carried over has had its wait."""
    own = without_brief(reason)[0]
    items = (item for found in _AFTER_A_LIST.findall(own) for item in re.split(_BULLET, found))
    named = _AFTER.findall("\n.".join([own, *(f"after {item}" for item in items)]))
    return list(dict.fromkeys(re.findall(_ID, re.sub(r"\(.*?\)", "", " ".join(named)), re.ASCII)))


def with_prerequisites(reason: str, ids: list[str]) -> str:
    """The words go first, but behind those that make it a round."""
    words = "".join(f"After {id}. " for id in ids if id not in prerequisites_in(reason))
    found = _FOLLOWS.match(reason)
    return f"Follows {found[1]}. {words}{reason[found.end() :]}" if found and words else words + reason


def short_title(title: str) -> str:
    """The id in a promoted issue's action would fill a row."""
    return _ISSUE_PREFIX.sub("Fix: ", title, 1) if title.startswith("Fix issue") else title
