"""The words by which one request refers to another. They are in its reason, where agents read them too."""

import re

from guildboard.core.kinds import DAY_AND_NUMBER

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
