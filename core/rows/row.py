"""A row: what lists, counts, Needs me, links and activity know of a record.

It holds only what `marshal` can store, and knows no board, actor or clock. What is needed for just a few
rows at a time stays packed, which makes a large root quick to load and small in memory.
"""

import marshal
from array import array
from collections.abc import Iterable, Mapping, Sequence
from sys import intern
from typing import Any, NamedTuple
from zlib import crc32

from guildboard.core.base.doc import Role
from guildboard.core.base.text import fold, searchable
from guildboard.core.base.times import DAY, UNKNOWN_TIME, epoch
from guildboard.core.facets import MAY_NEED_SOMEONE
from guildboard.core.prose.code import CodeSaid

_EVENT_BREAK, _VERBS_BREAK = "\x1e", "\x1f"
_BREAKS_AS_BLANKS = str.maketrans(_EVENT_BREAK + _VERBS_BREAK, "  ")
_EVENT_BYTE, _VERBS_BYTE = _EVENT_BREAK.encode(), _VERBS_BREAK.encode()
Order = tuple[Any, ...]
"""A rank, a time and an id. Unique within a list, so it also serves as a paging cursor."""

TROUBLE_SECONDS = 7 * DAY
"""How long work that has ended can still need someone."""
WATCHED_SECONDS = 30 * DAY
"""How long after its end a request is followed in git."""

_TYPED_FACETS = ("area:", "lense:", "tag:", "from:", "to:")


class Cell(NamedTuple):
    """A column before the title. A narrow list drops the last ones."""

    text: str
    role: Role
    width: int


class Event(NamedTuple):
    """One step in a record's timeline."""

    number: int
    """Stays the same as the record grows."""
    at: str | None
    by: str
    mark: str
    role: Role
    verb: str
    gist: str = ""
    """Its own words, where the record's title would not tell it from the others."""


def plain_verb(verb: str) -> str:
    """An event's verb for the screen. `devil` is the lense of a verdict for which nobody has chosen one."""
    act, _, lense = verb.partition(" · ")
    return act if lense in ("", "devil") else f"{act} (lense {lense})"


EventWithTexts = tuple[Event, Sequence[str]]


class Cause(NamedTuple):
    """A reason for which the row may need someone. `views.needs` makes a `Need` of it if it is yours, now."""

    reason: str
    since: str | None
    names: tuple[str, ...] = ()
    by: str | None = None
    """Who failed the work or rejected it, or who has gone silent."""
    rank: int = 0
    note: str = ""
    expires: float = 0
    """When it stops mattering, if it does."""


class Milestones(NamedTuple):
    """The steps of a request. Times are in seconds, and 0 where the step was not taken."""

    workers: tuple[tuple[str, str | None], ...]
    """Each whose part is open, with their latest act on it. `views.signs` adds what other records say."""
    reviewer: str | None
    """Who is named to review it, until someone has."""
    created: float
    decided: float
    started: float
    closed: float
    outcome: str
    """The words with which it was closed."""
    warnings: tuple[str, ...]


class Row(NamedTuple):
    kind: str
    id: str
    state: str
    at: str | None
    order: Order
    done: bool
    """Closed work, which is shown dimmed."""
    latest: float
    """The time of its newest event."""
    facets: tuple[str, ...]
    """Each `key:value` that a filter or a view selects by."""
    references: tuple[str, ...]
    times: bytes
    """The time of each event, as doubles."""
    packed: bytes
    name: str
    """Its id and title, made `searchable`."""
    source_id: str = ""
    """Empty for a row that has no file."""
    key: str = ""
    """The record that it is, or is a part of."""
    digest: bytes = b""
    fingerprint: bytes = b""
    """Tells a snooze whether the file has changed. Only a record that may need someone has one."""
    search: str = ""
    """Its `row_text`. Empty where the index has that: see `store.texts`."""

    @property
    def subject(self) -> "Row":
        """What a list's entry is about: the thing that its actions, links and detail belong to."""
        return self

    @property
    def part(self) -> str | None:
        """The message or the entry within the record."""
        return self.id.removeprefix(f"{self.key}/") if self.key and self.id != self.key else None

    @property
    def label(self) -> str:
        """What to call it among other records: a message's id tells a person nothing."""
        return f"mail from {self.fields['from']}" if self.kind == "message" else self.id

    @property
    def facts(self) -> "_Facts":
        return _Facts(*marshal.loads(self.packed))

    @property
    def title(self) -> str:
        return self.facts.title

    @property
    def fields(self) -> dict[str, Any]:
        """What `list` gives beside the id, kind, title, state and time."""
        return self.facts.fields

    @property
    def cells(self) -> list[Cell]:
        return [Cell(*each) for each in self.facts.cells]

    @property
    def brief(self) -> list[Cell]:
        """The cells for a list that mixes kinds."""
        return [Cell(*each) for each in self.facts.brief]

    @property
    def events(self) -> list[Event]:
        """By number."""
        return [Event(*each) for each in self.facts.events]

    @property
    def causes(self) -> list[Cause]:
        return [Cause(*each) for each in self.facts.causes]

    @property
    def milestones(self) -> Milestones:
        """Only a request has it."""
        return Milestones(*self.facts.milestones)

    @property
    def code(self) -> CodeSaid:
        return CodeSaid.of(self.facts.code)

    def values(self, key: str) -> list[str]:
        prefix = f"{key}:"
        return [facet.removeprefix(prefix) for facet in self.facets if facet.startswith(prefix)]

    def with_events(self, events: Sequence[Event]) -> "Row":
        facts = self.facts._replace(events=_plain(events))
        return self._replace(times=_times(events).tobytes(), packed=marshal.dumps(tuple(facts)))

    def with_cells(self, cells: Sequence[Cell]) -> "Row":
        return self._replace(packed=marshal.dumps(tuple(self.facts._replace(cells=_plain(cells)))))

    def summary(self) -> dict[str, Any]:
        """For `list`."""
        facts = self.facts
        common = {"id": self.id, "kind": self.kind, "title": facts.title, "state": self.state, "at": self.at}
        return {**common, **facts.fields}


class _Facts(NamedTuple):
    title: str
    fields: dict[str, Any]
    cells: tuple[Any, ...]
    brief: tuple[Any, ...]
    events: tuple[Any, ...]
    causes: tuple[Any, ...]
    milestones: tuple[Any, ...]
    code: tuple[Any, ...]
    text_sum: int
    """So that two rows with the same facts have the same text."""


def new_row(
    kind: str,
    id: str,
    state: str,
    *,
    title: str,
    order: Order,
    cells: Sequence[Cell],
    at: str | None = None,
    done: bool = False,
    brief: Sequence[Cell] = (),
    fields: Mapping[str, Any] = {},
    facets: Mapping[str, Iterable[str | None]] = {},
    flags: Iterable[str | None] = (),
    events: Sequence[EventWithTexts] = (),
    references: Iterable[str] = (),
    causes: Sequence[Cause] = (),
    milestones: Milestones | tuple[()] = (),
    code: CodeSaid | None = None,
    texts: Iterable[str] | None = None,
) -> Row:
    """`flags` are whole facets. A filter's words search `texts`, by default the title and the state."""
    named = {f"{key}:{value}" for key, values in facets.items() for value in values if value}
    named.update([fold(each) for each in named if not each.isascii() and each.startswith(_TYPED_FACETS)])
    steps = [event for event, _ in events]
    named.update([f"by:{event.by}" for event in steps])
    named.update([f"state:{state}", *filter(None, flags)])
    if causes:
        named.add(MAY_NEED_SOMEONE)
    times = _times(steps)
    verbs = [(f"{event.by} {event.verb}", own) for event, own in events]
    search = row_text([id, *((title, state) if texts is None else texts)], verbs)
    lists = map(_plain, (cells, brief, steps, causes))
    text_sum = crc32(search.encode("latin-1"))
    facts: Any = (title, fields, *lists, tuple(milestones), code.plain() if code else (), text_sum)
    return Row(
        intern(kind),
        id,
        intern(state),
        at,
        order,
        done,
        latest=max(times, default=UNKNOWN_TIME),
        facets=tuple(map(intern, sorted(named))),
        references=tuple(dict.fromkeys(references)),
        times=times.tobytes(),
        packed=marshal.dumps(facts),
        name=searchable(id, title),
        search=search,
    )


def _plain(items: Any) -> tuple[tuple[Any, ...], ...]:
    return tuple(map(tuple, items)) if items else ()


def _times(events: Iterable[Event]) -> "array[float]":
    return array("d", [epoch(event.at) for event in events])


def row_text(texts: Iterable[str], events: Sequence[tuple[str, Sequence[str]]] = ()) -> str:
    """Each event is its actor and verb, with its own texts. Those are not repeated among the record's."""
    told = {text for _, own in events for text in own}
    words = [searchable(*(text for text in dict.fromkeys(texts) if text not in told))]
    words += [searchable(*own) if own else "" for _, own in events]
    verbs = [searchable(verb) for verb, _ in events]
    return _joined(words) + _VERBS_BREAK + _joined(verbs)


def having(word: bytes, texts: Sequence[bytes]) -> list[bool]:
    """Whether each text has the word before its verbs, which are ours and not the record's."""
    return [(at := text.find(word)) >= 0 and at < text.rfind(_VERBS_BYTE) for text in texts]


def event_texts(text: bytes, id: bytes) -> list[bytes]:
    """An event has its own words, its actor, its verb and the id. The first has the record's words too."""
    words, _, verbs = text.partition(_VERBS_BYTE)
    record, *own = words.split(_EVENT_BYTE)
    pairs = zip(own, verbs.split(_EVENT_BYTE), strict=False)
    return [b"\n".join([id if slot else record, *pair]) for slot, pair in enumerate(pairs)]


def _joined(parts: list[str]) -> str:
    text = _EVENT_BREAK.join(parts)
    if _VERBS_BREAK in text or text.count(_EVENT_BREAK) >= len(parts):  # someone's text holds a break
        return _EVENT_BREAK.join(part.translate(_BREAKS_AS_BLANKS) for part in parts)
    return text
