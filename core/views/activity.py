"""One timeline of everything that happened in every store."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from operator import attrgetter
from typing import Any, NamedTuple, overload

from guildboard.core.base.groups import grouped
from guildboard.core.base.text import bars
from guildboard.core.base.times import DAY, HOUR, duration
from guildboard.core.kinds import INBOXES, KINDS
from guildboard.core.prose.ids import short_id
from guildboard.core.rows.layout import actor_cell
from guildboard.core.rows.row import Cell, Event, Order, Row
from guildboard.core.tasks.tables import Tables

_FEW = 6000


class ActivityRow(NamedTuple):
    subject: Row
    slot: int
    """Which of the subject's events it is."""
    when: float

    @property
    def event(self) -> Event:
        return self.subject.events[self.slot]

    @property
    def id(self) -> str:
        return f"{self.subject.id}#{self.event.number}"

    @property
    def order(self) -> Order:
        return (0, -self.when, self.subject.id, -self.event.number)

    @property
    def title(self) -> str:
        event = self.event
        where = f" in {short_id(self.subject.id)}" if event.gist else ""
        return f"{event.verb}{where}: {event.gist or self.subject.title}"

    @property
    def state(self) -> str:
        return self.event.verb

    @property
    def at(self) -> str | None:
        return self.event.at

    @property
    def cells(self) -> list[Cell]:
        event = self.event
        return [Cell(f"{event.mark} {self.subject.kind}", event.role, 9), actor_cell(event.by)]

    def summary(self) -> dict[str, Any]:
        own = {"id": self.id, "title": self.title, "state": self.state, "at": self.at}
        return {**self.subject.summary(), **own, "by": self.event.by, "record": self.subject.id}


class Activity(Sequence[ActivityRow]):
    """Newest first. There are several events for each record, so they are kept as three columns."""

    def __init__(self, subjects: list[Row], slots: "array[int]", ages: "array[float]") -> None:
        self.subjects = subjects
        self.slots = slots
        self._ages = ages
        """Negated times, which ascend."""

    @classmethod
    def of(cls, rows: list[Row]) -> "Activity":
        # Laid out backwards, so that a stable sort and one reversal leave ties by id, latest event first.
        rows = sorted((row for row in rows if row.times), key=_identity, reverse=True)
        times = array("d", b"".join([row.times for row in rows]))
        subjects: list[Row] = []
        slots = array("I")
        for row in rows:
            size = len(row.times) // times.itemsize
            subjects += [row] * size
            slots.extend(range(size))
        order = sorted(range(len(times)), key=times.__getitem__)
        order.reverse()
        ages = array("d", (-times[n] for n in order))
        return cls([subjects[n] for n in order], array("I", map(slots.__getitem__, order)), ages)

    def updated(self, left: list[Row], joined: list[Row]) -> "Activity":
        if not left and not joined:
            return self
        new = Activity.of(joined)
        cuts = [(self._place(*event), False) for event in new]
        cuts += [(self._place(*event), True) for event in Activity.of(left)]
        result = self[:]
        # From the end, so that the places hold. Where a file's events are as they were, nothing moves.
        for old_part, new_part in reversed(_splices(sorted(cuts))):
            result.subjects[old_part] = new.subjects[new_part]
            result.slots[old_part] = new.slots[new_part]
            result._ages[old_part] = new._ages[new_part]
        return result

    def where(self, kept: Sequence[int]) -> "Activity":
        slots, ages = array("I", compress(self.slots, kept)), array("d", compress(self._ages, kept))
        return Activity(list(compress(self.subjects, kept)), slots, ages)

    def count_after(self, moment: float) -> int:
        return bisect_left(self._ages, -moment)

    def between(self, start: float, end: float) -> "Activity":
        """Both ends are included."""
        return self[self.count_after(end) : bisect_right(self._ages, -start)]

    def __len__(self) -> int:
        return len(self.subjects)

    def __iter__(self) -> Iterator[ActivityRow]:
        return map(ActivityRow, self.subjects, self.slots, (-age for age in self._ages))

    @overload
    def __getitem__(self, index: int) -> ActivityRow: ...

    @overload
    def __getitem__(self, index: slice) -> "Activity": ...

    def __getitem__(self, index: int | slice) -> "ActivityRow | Activity":
        if isinstance(index, slice):
            return Activity(self.subjects[index], self.slots[index], self._ages[index])
        return ActivityRow(self.subjects[index], self.slots[index], -self._ages[index])

    def _place(self, row: Row, slot: int, when: float) -> int:
        start = bisect_left(self._ages, -when)
        end = bisect_right(self._ages, -when, start)
        rows, slots, wanted = self.subjects, self.slots, (_identity(row), -slot)
        return bisect_left(range(end), wanted, start, key=lambda n: (_identity(rows[n]), -slots[n]))


def _splices(cuts: list[tuple[int, bool]]) -> list[tuple[slice, slice]]:
    """For each run of neighbouring cuts, the old events that leave and the new ones that take their place.

    A cut is a place, and whether the event there leaves. If not, the next new event joins there.
    """
    splices: list[tuple[slice, slice]] = []
    joined = 0
    for place, leaves in cuts:
        start, first = place, joined
        if splices and splices[-1][0].stop == place:
            start, first = (part.start for part in splices.pop())
        if not leaves:
            joined += 1
        splices.append((slice(start, place + 1 if leaves else place), slice(first, joined)))
    return splices


def activity(tables: Tables) -> Activity:
    others = [kind for kind in KINDS if kind is not INBOXES]

    def build() -> tuple[Activity, set[Row]]:
        mail = _mail(tables)
        return Activity.of([*mail, *(row for kind in others for row in tables.unsorted(kind))]), mail

    def update(old: tuple[Activity, set[Row]]) -> tuple[Activity, set[Row]]:
        events, old_mail = old
        left, joined = tables.difference(others)
        mail = old_mail
        if any(tables.difference([INBOXES])):
            mail = _mail(tables)
            left += old_mail - mail
            joined += mail - old_mail
        return (events.updated(left, joined), mail) if len(left) + len(joined) <= _FEW else build()

    return tables.table("activity", build, update)[0]


def _mail(tables: Tables) -> set[Row]:
    """Every message, with the copies of a broadcast folded into one act of sending."""
    found = set()
    for rows in grouped(tables.unsorted(INBOXES), attrgetter("at")).values():
        if len(rows) == 1:
            found.add(rows[0])
            continue
        for copies in grouped(rows, lambda row: (row.title, *row.values("from"))).values():
            found.update(_folded(sorted(copies, key=_identity)))
    return found


def _folded(copies: list[Row]) -> list[Row]:
    recipients = len({row.key for row in copies})
    if recipients < len(copies) or recipients == 1:
        return copies
    first, *rest = copies
    sent, *later = first.events
    broadcast = first.with_events([sent._replace(verb=f"broadcast to {recipients}"), *later])
    return [broadcast, *(row.with_events(row.events[1:]) for row in rest)]


def sparkline(events: Activity, now: float, buckets: int = 24) -> str:
    """Events for each hour, or for each day where the last hours were quiet."""
    for step in (HOUR, DAY, 30 * DAY):
        edges = [events.count_after(now - step * n) for n in range(buckets, -1, -1)]
        sizes = [older - newer for older, newer in pairwise(edges)]
        if any(sizes):
            return f"{bars(sizes)} {duration(step * buckets)}"
    return ""


def _identity(row: Row) -> tuple[str, str]:
    return row.id, row.kind
