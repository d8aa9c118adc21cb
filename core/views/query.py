"""The filter: words and `key:value` terms, all of which must hold."""

import math
import re
from array import array
from collections.abc import Callable, Mapping, Sequence
from itertools import compress

from guildboard.core.errors import UsageError
from guildboard.core.facets import JOINED, UNCHECKED
from guildboard.core.kinds import KINDS
from guildboard.core.rows.row import Row
from guildboard.core.text import fold, headline, searchable
from guildboard.core.times import epoch, parse_moment
from guildboard.core.views.activity import Activity, ActivityRow
from guildboard.core.views.board import Board, Listed
from guildboard.core.views.needs import REASONS, Need, queue
from guildboard.core.views.ordering import by_order
from guildboard.core.words import SEVERITY_ALIASES, SEVERITY_WORDS, VERDICT_ALIASES, VERDICT_WORDS

KEYS = (
    *("state", "from", "by"),
    *dict.fromkeys(key for kind in KINDS for key in kind.filter_keys),
    *("reason", "since", "until", "is"),
)
Test = Callable[[Listed], bool]

_TERM = re.compile(r'(-?)(?:([a-z]+):(?!//))?(?:"([^"]*)"?|(\S*))', re.IGNORECASE)
_STATES = [state for kind in KINDS for state in (*kind.states, *kind.tolerated)]
_WORDS: dict[str, Sequence[str]] = {
    "state": list(dict.fromkeys([*_STATES, "unreadable"])),
    "severity": (*SEVERITY_WORDS, "info"),
    "verdict": VERDICT_WORDS,
    "reason": list(REASONS),
    "is": ("unread", "mine", "new", "snoozed", "unchecked", "asking"),
}
_ALIASES = {"state": {"in-progress": "in_progress"}, "severity": SEVERITY_ALIASES, "verdict": VERDICT_ALIASES}
_INVOLVED = ("from", "to", "executor", "reviewer", JOINED)


def matching_rows(board: Board, view: str, query: str) -> Sequence[Listed]:
    """Snoozed rows are in Needs me only for a filter that asks for them."""
    rows = board.rows(view)
    terms = _TERM.findall(fold(query))
    if view == "needs-me" and any(
        key == "is" and "snoozed" in quoted + bare for _, key, quoted, bare in terms
    ):
        rows = sorted([*rows, *queue(board).snoozed], key=by_order)
    return filtered(rows, query, board)


def filtered(rows: Sequence[Listed], query: str, board: Board) -> Sequence[Listed]:
    """The rows that match. Raises `UsageError` for a term that makes no sense."""
    tests: list[tuple[bool, Test]] = []
    words: list[tuple[bool, list[str]]] = []
    spans: list[tuple[float, float]] = []
    for minus, key, quoted, unquoted in _TERM.findall(fold(query)):
        values = [quoted] if quoted else [value for value in unquoted.split(",") if value]
        if key in ("since", "until"):
            moments = [parse_moment(value, board.now, f"{key}:") for value in _checked(key, values)]
            span = (min(moments), math.inf) if key == "since" else (-math.inf, max(moments))
            if minus:
                tests.append((False, _happened_within(*span)))
            else:
                spans.append(span)
        elif key:
            tests.append((not minus, _test(key, values, board)))
        elif values:
            words.append((not minus, [searchable(value) for value in values]))
    if spans:  # together, since and until mean one span
        tests.append((True, _happened_within(max(start for start, _ in spans), min(end for _, end in spans))))
    for wanted, options in words:
        rows = _kept(rows, _containing(_subjects(rows), options, wanted))
    for wanted, test in tests:
        rows = _kept(rows, [test(row) is wanted for row in rows])
    return rows


def narrowing(old: str, new: str) -> str | None:
    """The words of `new` that the rows matching `old` must still pass. None if other rows may match too."""
    if not fold(new).startswith(fold(old)) or re.search(r'[:,"]|(?<!\S)-', fold(new)):
        return None
    return " ".join(word for word in new.split() if word not in old.split())


def expanded(query: str, saved: Mapping[str, str]) -> str:
    """`@name` stands for the saved filter of that name. Any other `@word` is text."""
    return re.sub(r"(?<!\S)@(\S+)", lambda found: saved.get(found[1], found[0]), query)


def _subjects(rows: Sequence[Listed]) -> Sequence[Row]:
    if isinstance(rows, Activity):
        return rows.subjects
    return [row if type(row) is Row else row.subject for row in rows]


def _containing(rows: Sequence[Row], options: list[str], wanted: bool) -> list[bool]:
    if len(options) > 1:
        return [any(map(row.search.__contains__, options)) is wanted for row in rows]
    word = options[0]  # by far the commonest term, and a call for each row would double its cost
    return [(word in row.search) is wanted for row in rows]


def _kept(rows: Sequence[Listed], kept: list[bool]) -> Sequence[Listed]:
    return rows.where(kept) if isinstance(rows, Activity) else list(compress(rows, kept))


def _test(key: str, values: list[str], board: Board) -> Test:
    values = _checked(key, values)
    if key == "is":
        checks = [_quality(value, board) for value in values]
        return checks[0] if len(checks) == 1 else lambda row: any(check(row) for check in checks)
    if key == "reason":
        return lambda row: isinstance(row, Need) and row.reason in values
    if key == "severity" and "med" in values:
        values.append("medium")
    facets = {f"{key}:{value}" for value in values}
    if key == "by":
        return lambda row: not facets.isdisjoint(row.subject.facets) and _by_one_of(row, values)
    return lambda row: not facets.isdisjoint(row.subject.facets)


def _checked(key: str, values: list[str]) -> list[str]:
    if key not in KEYS:
        known = ", ".join(KEYS)
        raise UsageError(f'{headline(key, 30)}: is not a filter key; use {known}, or "quotes" for text')
    if not values:
        raise UsageError(f"{key}: needs a value" + (f": {', '.join(_WORDS[key])}" if key in _WORDS else ""))
    values = [_ALIASES.get(key, {}).get(value, value) for value in values]
    for value in values:
        if key in _WORDS and value not in _WORDS[key]:
            close = [word for word in _WORDS[key] if word.startswith(value)] or _WORDS[key]
            raise UsageError(f"{key}:{headline(value, 30)} is not known; use {', '.join(close)}")
    return values


def _by_one_of(row: Listed, names: Sequence[str]) -> bool:
    """An event has one actor, whoever else acted on its record."""
    return not isinstance(row, ActivityRow) or row.event.by in names


def _happened_within(start: float, end: float) -> Test:
    def test(row: Listed) -> bool:
        if isinstance(row, ActivityRow):
            return start <= row.when <= end
        subject = row.subject
        if subject.times and subject.latest < start:
            return False
        times = array("d", subject.times) if subject.times else [epoch(row.at)]
        return any(time and start <= time <= end for time in times)

    return test


def _quality(value: str, board: Board) -> Test:
    if value == "unread":
        return lambda row: row.subject.state == "unread"
    if value == "new":
        return board.is_new
    if value == "unchecked":
        return lambda row: UNCHECKED in row.subject.facets
    if value == "asking":
        asking = {need.id for need in (*queue(board).needs, *queue(board).snoozed) if need.asks}
        return lambda row: row.subject.id in asking
    if value == "snoozed":
        snoozed = {need.id for need in queue(board).snoozed}
        return lambda row: row.subject.id in snoozed
    actor = board.actor
    if actor is None:
        raise UsageError("is:mine needs an actor")
    involved = {f"{key}:{actor}" for key in _INVOLVED}
    acted = f"by:{actor}"

    def own_event(row: Listed) -> bool:
        return isinstance(row, ActivityRow) and acted in row.subject.facets and row.event.by == actor

    return lambda row: not involved.isdisjoint(row.subject.facets) or own_event(row)
