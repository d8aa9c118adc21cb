"""The filter: words and `key:value` terms, all of which must hold."""

import math
import re
from array import array
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from operator import not_

from guildboard.core.base.errors import UsageError
from guildboard.core.base.text import fold, headline, searchable
from guildboard.core.base.times import epoch, parse_moment
from guildboard.core.facets import JOINED, UNCHECKED
from guildboard.core.kinds import KINDS, SEVERITY_ALIASES, SEVERITY_WORDS, VERDICT_ALIASES, VERDICT_WORDS
from guildboard.core.rows.row import Row, event_texts, having
from guildboard.core.tasks.tables import by_order
from guildboard.core.views.activity import Activity, ActivityRow
from guildboard.core.views.board import Board, Listed
from guildboard.core.views.needs import Need, queue
from guildboard.core.views.reasons import REASONS
from guildboard.core.work.judge import Stage

KEYS = (
    *("state", "from", "by"),
    *dict.fromkeys(key for kind in KINDS for key in kind.filter_keys),
    *("reason", "since", "until", "is"),
)
Test = Callable[[Listed], bool]

_TERM = re.compile(r'(-?)(?:([a-z]+):(?!//))?(?:"([^"]*)"?|(\S*))', re.IGNORECASE)
_STATES = [state for kind in KINDS for state in (*kind.states, *kind.tolerated)]
_MERGES = {"unmerged": ("unmerged", "conflicts"), "conflicting": ("conflicts",)}
_MERGES |= {"merged": ("merged",), "reverted": ("reverted",)}
_WORDS: dict[str, Sequence[str]] = {
    "state": list(dict.fromkeys([*_STATES, "unreadable"])),
    "severity": (*SEVERITY_WORDS, "info"),
    "verdict": VERDICT_WORDS,
    "reason": list(REASONS),
    "is": ("unread", "mine", "new", "snoozed", "unchecked", "asking", "waiting", *_MERGES),
}
_ALIASES = {"state": {"in-progress": "in_progress"}, "severity": SEVERITY_ALIASES, "verdict": VERDICT_ALIASES}
_INVOLVED = ("from", "to", "executor", "reviewer", JOINED)


class _LastSearch:
    """The rows that the last filter found, with their texts, so that a longer query need not fetch them."""

    rows: Sequence[Listed] | None = None
    texts: list[bytes]


class Filter:
    def __init__(self, query: str, board: Board) -> None:
        """Raises `UsageError` for a term that makes no sense."""
        self._board = board
        self._terms = _terms(query)
        self._tests = self._key_tests(board)
        self._words = [
            (not minus, [searchable(value).encode("latin-1") for value in values])
            for minus, key, values in self._terms
            if values and not key
        ]

    def candidates(self, view: str) -> Sequence[Listed]:
        """The view's rows. Snoozed and waiting ones are in Needs me only for a filter that names them."""
        board = self._board
        is_set = any(values for _, _, values in self._terms)
        named = {value for minus, key, values in self._terms if key == "is" and not minus for value in values}
        if view == "needs-me" and named & {"snoozed", "waiting"}:
            hidden = [*queue(board).snoozed, *queue(board).waiting]
            return sorted([*board.rows(view), *hidden], key=by_order)
        return board.rows("rounds" if view == "tasks" and is_set else view)

    def kept(self, rows: Sequence[Listed]) -> Sequence[Listed]:
        for wanted, test in self._tests:
            rows = _kept(rows, [test(row) is wanted for row in rows])
        if not self._words:
            return rows
        from guildboard.core.store.texts import texts_of  # the first frame has no use for SQLite

        if isinstance(rows, Activity):
            subjects = list({id(row): row for row in rows.subjects}.values())
            texts = texts_of(self._board.snapshot, subjects)
            bits = dict(zip(map(id, subjects), map(self._judge_events, subjects, texts), strict=True))
            events = zip(rows.subjects, rows.slots, strict=True)
            return rows.where([bits[id(row)] >> slot & 1 for row, slot in events])
        last = self._board.once("last search", _LastSearch)
        if rows is last.rows:
            texts = last.texts
        else:
            texts = texts_of(self._board.snapshot, [row if type(row) is Row else row.subject for row in rows])
        for wanted, options in self._words:
            found = map(any, zip(*(having(word, texts) for word in options), strict=True))
            kept = list(found if wanted else map(not_, found))
            if not all(kept):
                rows, texts = _kept(rows, kept), list(compress(texts, kept))
        last.rows, last.texts = rows, texts
        return rows

    def _judge_events(self, row: Row, text: bytes) -> int:
        """A bit for each of the row's events that has the words."""
        if any(wanted and not any(word in text for word in options) for wanted, options in self._words):
            return 0
        events = event_texts(text, searchable(row.id).encode("latin-1"))
        # A broadcast's other copies have no event of sending.
        if row.kind == "message" and row.events[0].number:
            events = events[1:]
        return sum(
            all(any(word in event for word in options) is wanted for wanted, options in self._words) << slot
            for slot, event in enumerate(events)
        )

    def _key_tests(self, board: Board) -> list[tuple[bool, Test]]:
        tests: list[tuple[bool, Test]] = []
        spans: list[tuple[float, float]] = []
        for minus, key, values in self._terms:
            if key in ("since", "until"):
                moments = [parse_moment(value, board.now, f"{key}:") for value in _checked(key, values)]
                span = (min(moments), math.inf) if key == "since" else (-math.inf, max(moments))
                if minus:
                    tests.append((False, _happened_within(*span)))
                else:
                    spans.append(span)
            elif key:
                tests.append((not minus, _test(key, values, board)))
        if spans:  # together, since and until mean one span
            starts, ends = zip(*spans, strict=True)
            tests.append((True, _happened_within(max(starts), min(ends))))
        return tests


def matching_rows(board: Board, view: str, query: str) -> Sequence[Listed]:
    """Raises `UsageError` for a term that makes no sense."""
    wanted = Filter(query, board)
    return wanted.kept(wanted.candidates(view))


def looks_back_to(query: str) -> float:
    """Since when git must be asked about work. A filter that selects by what git says needs old work too."""
    return 0 if any(key == "is" and _MERGES.keys() & values for _, key, values in _terms(query)) else math.inf


def words_of(query: str) -> list[str]:
    """The words that a matching row must have, folded."""
    return [value for minus, key, values in _terms(query) if not (minus or key) for value in values]


def narrows(old: str, new: str) -> bool:
    """Whether a row that lacks the words of `old` lacks those of `new` too."""
    return fold(new).startswith(fold(old)) and not re.search(r'[:,"]|(?<!\S)-', fold(new))


def _terms(query: str) -> list[tuple[str, str, list[str]]]:
    return [
        (minus, key, [quoted] if quoted else [value for value in unquoted.split(",") if value])
        for minus, key, quoted, unquoted in _TERM.findall(fold(query))
    ]


def expanded(query: str, saved: Mapping[str, str]) -> str:
    """`@name` stands for the saved filter of that name. Any other `@word` is text."""
    return re.sub(r"(?<!\S)@(\S+)", lambda found: saved.get(found[1], found[0]), query)


def _kept(rows: Sequence[Listed], kept: Sequence[int]) -> Sequence[Listed]:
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
    if value in _MERGES:
        return lambda row: row.subject.kind == "request" and board.work(row.subject).merge in _MERGES[value]
    if value == "waiting":
        return lambda row: row.subject.kind == "request" and board.work(row.subject).stage is Stage.WAITING
    if value in ("asking", "snoozed"):
        awake, asleep, *_ = queue(board)
        needs = asleep if value == "snoozed" else [each for each in (*awake, *asleep) if each.is_question]
        ids = {need.id for need in needs}
        return lambda row: row.subject.id in ids
    actor = board.actor
    if actor is None:
        raise UsageError("is:mine needs an actor")
    involved, acted = {f"{key}:{actor}" for key in _INVOLVED}, f"by:{actor}"

    def own_event(row: Listed) -> bool:
        return isinstance(row, ActivityRow) and acted in row.subject.facets and row.event.by == actor

    return lambda row: not involved.isdisjoint(row.subject.facets) or own_event(row)
