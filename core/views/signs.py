"""Signs of life, and questions that wait for an answer: one rule for Needs me, Team and the warnings."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from guildboard.core.base.groups import grouped
from guildboard.core.base.times import MINUTE, UNKNOWN_TIME, epoch
from guildboard.core.facets import HAS_QUESTION, QUESTION, WORKS
from guildboard.core.kinds import INBOXES, REQUESTS
from guildboard.core.rows.row import Row
from guildboard.core.views.directory import last_acts
from guildboard.core.work.tables import WorkTables


class Question(NamedTuple):
    """Mail that asks something, or else the last thing that a member with executing work did."""

    row: Row
    """A message or an issue."""
    name: str
    request: str
    """Empty if it names none."""
    to: tuple[str, ...]

    @property
    def waits(self) -> bool:
        return self.row.state in ("unread", "open")


def signs_of_life(tables: WorkTables, request: Row) -> dict[str, float]:
    """For each whose part is open: their last act on it, commit or edit, or record that names it.

    Silence counts at most from when the request entered its state, or their question was dealt with.
    A time in the future is no sign.
    """
    latest = tables.now.timestamp() + MINUTE  # clocks differ a little
    signs = {name: epoch(sign) for name, sign in request.milestones.workers}
    if request.latest > latest:
        past = [(epoch(each.at), each) for each in request.events if epoch(each.at) <= latest]
        steps = (at for at, each in past if each.verb in ("created", "approved", request.state))
        floor, anyone = max(steps, default=UNKNOWN_TIME), not request.values("executor")
        for name in signs:
            signs[name] = max([floor, *(at for at, each in past if anyone or each.by == name)])
    for mention in tables.mentions(request):
        for first in mention.source.events[:1]:
            if first.by in signs and epoch(first.at) <= latest:
                signs[first.by] = max(signs[first.by], epoch(first.at))
    for change in tables.work(request).changes if request.id in tables.code.in_git else ():
        times = [at for at in (change.committed_at, change.edited_at) if at <= latest]
        for name in signs.keys() & {change.executor} if request.values("executor") else signs:
            signs[name] = max([signs[name], *times])
    for each in _by_request(tables).get(request.id, ()):
        dealt_with = not each.waits and epoch(each.row.at) < each.row.latest <= latest
        if dealt_with and each.name in signs:
            signs[each.name] = max(signs[each.name], each.row.latest)
    return signs


def questions(tables: WorkTables) -> list[Question]:
    return [each for each in all_questions(tables) if each.waits]


def all_questions(tables: WorkTables) -> list[Question]:
    def find() -> list[Question]:
        found = {each.row.id: each for each in _last_words(tables)}
        for each in _asking_mail(tables):
            found[each.row.id] = each if each.request else found.get(each.row.id, each)
        return list(found.values())

    return tables.once("questions", find)


def open_questions(tables: WorkTables, request: Row) -> list[Question]:
    """Those about it that wait for the actor, or for whoever steers. Only they explain a silence."""
    deciders = {tables.actor, *tables.steerers}
    waiting = (each for each in _by_request(tables).get(request.id, ()) if each.waits)
    return [each for each in waiting if each.row.kind == "issue" or deciders.intersection(each.to)]


def _by_request(tables: WorkTables) -> dict[str, list[Question]]:
    return tables.once("questions by request", lambda: grouped(all_questions(tables), attrgetter("request")))


def _asking_mail(tables: WorkTables) -> Iterator[Question]:
    mail = tables.where("asking", INBOXES, lambda row: QUESTION in row.facets or HAS_QUESTION in row.facets)
    by_time = grouped(mail, lambda row: (row.at, *row.values("from")))
    for row in mail:
        sender = row.fields["from"]
        named = next((id for id in row.references if tables.row(REQUESTS, id)), "")
        is_direct = sender != row.key and _is_direct(row, by_time[row.at, *row.values("from")])
        if is_direct and (named or QUESTION in row.facets):
            yield Question(row, sender, named, (row.key,))


def _last_words(tables: WorkTables) -> Iterator[Question]:
    executing = tables.with_facet(REQUESTS, "state:executing")
    for name in tables.snapshot.members if executing else ():
        last = last_acts(tables)[name]
        sent = _sent_at(tables, name, last.subject, last.when) if last else []
        work = [row.id for row in executing if f"{WORKS}:{name}" in row.facets] if sent else []
        for row in sent if work else ():
            named = [id for id in row.references if id in work]
            if row.kind == "issue" and named:
                yield Question(row, name, named[0], tables.steerers)
            elif row.kind == "message" and row.key != name and _is_direct(row, sent):
                yield Question(row, name, [*named, work[-1]][0], (row.key,))


def _sent_at(tables: WorkTables, name: str, last: Row, when: float) -> list[Row]:
    """The mail and issues that the member sent at that time."""
    rows = tables.by_recency
    start = bisect_left(rows, True, key=lambda row: row.latest <= when)
    end = bisect_left(rows, True, start, key=lambda row: row.latest < when)
    own = (row for row in dict.fromkeys([last, *rows[start:end]]) if f"from:{name}" in row.facets)
    return [row for row in own if row.kind in ("message", "issue") and epoch(row.at) == when]


def _is_direct(message: Row, sent: list[Row]) -> bool:
    """A broadcast may have any type, but its copies share a time."""
    copies = sum(row.kind == "message" and row.title == message.title for row in sent)
    return copies == 1 and message.fields["type"] != "broadcast"
