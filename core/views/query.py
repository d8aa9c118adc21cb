"""The filter: words and `key:value` terms, all of which must hold."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from guildboard.core.errors import UsageError
from guildboard.core.records import agora, devil, issue, request
from guildboard.core.text import fold, headline
from guildboard.core.times import DAY, HOUR, MINUTE, epoch
from guildboard.core.views.activity import Event
from guildboard.core.views.board import Board
from guildboard.core.views.item import Row
from guildboard.core.views.needs import REASONS

KEYS = (
    *("state", "from", "by", "to", "executor", "severity", "area"),
    *("lense", "verdict", "game", "tag", "reason", "since", "is"),
)
Test = Callable[[Row], bool]

_TERM = re.compile(r'(-?)(?:([a-z]+):(?!//))?(?:"([^"]*)"?|(\S*))', re.IGNORECASE)
_UNITS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_STATES = [
    *(
        word
        for each in (request, issue, agora, devil)
        for word in (*each.STATES.words, *each.STATES.tolerated)
    ),
    *("paused", "unread", "read", "unreadable", "active", "inactive", "host", "quest", "sandbox"),
    *("custom", "bundled", "config", "fact"),
]
_WORDS: dict[str, Sequence[str]] = {
    "state": list(dict.fromkeys(_STATES)),
    "severity": (*issue.SEVERITIES.words, "info"),
    "verdict": request.VERDICTS.words,
    "reason": list(REASONS),
    "is": ("unread", "mine", "new"),
}
_CANONICAL: dict[str, Callable[[str], str]] = {
    "state": lambda word: word.replace("-", "_"),
    "severity": issue.SEVERITIES.canonical,
    "verdict": request.VERDICTS.canonical,
}


def filtered(rows: Sequence[Row], query: str, board: Board) -> Sequence[Row]:
    """The rows that match. Raises `UsageError` for a term that makes no sense."""
    tests: list[tuple[bool, Test]] = []
    words: list[tuple[bool, list[bytes]]] = []
    for minus, key, quoted, unquoted in _TERM.findall(fold(query).decode()):
        values = [quoted] if quoted else [value for value in unquoted.split(",") if value]
        if key:
            tests.append((not minus, _test(key, values, board)))
        elif values:
            words.append((not minus, [value.encode() for value in values]))
    for wanted, options in words:
        if len(options) == 1:  # by far the commonest term, and a call for each row would double its cost
            word = options[0]
            rows = [row for row in rows if (word in row.search) is wanted]
        else:
            rows = [row for row in rows if any(map(row.search.__contains__, options)) is wanted]
    for wanted, test in tests:
        rows = [row for row in rows if test(row) is wanted]
    return rows


def narrowing(old: str, new: str) -> str | None:
    """The words of `new` that the rows matching `old` must still pass. None if other rows may match too."""
    if not fold(new).startswith(fold(old)) or re.search(rb'[:,"]|(?<!\S)-', fold(new)):
        return None
    return " ".join(word for word in new.split() if word not in old.split())


def expanded(query: str, saved: Mapping[str, str]) -> str:
    """`@name` stands for the saved filter of that name. Any other `@word` is text."""
    return re.sub(r"(?<!\S)@(\S+)", lambda found: saved.get(found[1], found[0]), query)


def _test(key: str, values: list[str], board: Board) -> Test:
    if key not in KEYS:
        raise UsageError(
            f'{headline(key, 30)}: is not a filter key; use {", ".join(KEYS)}, or "quotes" for text'
        )
    if not values:
        raise UsageError(f"{key}: needs a value" + (f": {', '.join(_WORDS[key])}" if key in _WORDS else ""))
    values = [_CANONICAL.get(key, str)(value) for value in values]
    for value in values:
        if key in _WORDS and value not in _WORDS[key]:
            close = [word for word in _WORDS[key] if word.startswith(value)] or _WORDS[key]
            raise UsageError(f"{key}:{headline(value, 30)} is not known; use {', '.join(close)}")
    if key == "since":
        start = min(_moment(value, board.now) for value in values)
        active = board.active_since(start)
        return lambda row: (
            row.when >= start if isinstance(row, Event) else row.id in active or _late(row, start)
        )
    if key == "is":
        checks = [_quality(value, board) for value in values]
        return checks[0] if len(checks) == 1 else lambda row: any(check(row) for check in checks)
    wanted = {*values, *["medium"] * ("med" in values and key == "severity")}
    return lambda row: not wanted.isdisjoint(row.facet(key))


def _late(row: Row, start: float) -> bool:
    """For the rows that have no events of their own."""
    return row.subject.kind in ("finding", "member") and epoch(row.at) >= start


def _quality(value: str, board: Board) -> Test:
    actor = board.actor
    if value == "unread":
        return lambda row: row.subject.state == "unread"
    if value == "new":
        return board.is_new
    if actor is None:
        raise UsageError("is:mine needs an actor")
    return lambda row: row.involves(actor)


def _moment(value: str, now: datetime) -> float:
    if span := re.fullmatch(r"([0-9]{1,9})([smhdw])", value):
        return now.timestamp() - int(span[1]) * _UNITS[span[2]]
    try:
        return datetime.fromisoformat(value.upper()).astimezone().timestamp()
    except (ValueError, OverflowError):
        raise UsageError(
            f"since:{headline(value, 30)} is neither a span (30m, 2d) nor a date (2026-12-01)"
        ) from None
