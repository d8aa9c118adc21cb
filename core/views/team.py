"""Who is doing what, and who is waiting for whom."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Literal, NamedTuple

from guildboard.core.base.times import DAY, HOUR, MINUTE, UNKNOWN_TIME, epoch
from guildboard.core.facets import AFTER, AWAITS, UNREVIEWED, WORKS
from guildboard.core.kinds import REQUESTS
from guildboard.core.rows.row import Row
from guildboard.core.user.runs import Run
from guildboard.core.views.directory import last_acts
from guildboard.core.views.signs import Question, open_questions, questions, signs_of_life
from guildboard.core.work.judge import Stage
from guildboard.core.work.tables import WorkTables

Relation = Literal["executing", "to_start", "to_review", "to_decide", "waiting"]
RELATIONS: tuple[Relation, ...] = ("executing", "to_start", "to_review", "to_decide", "waiting")
FRESH_SECONDS = 5 * MINUTE


class Duty(NamedTuple):
    """One person's part in one request."""

    name: str
    relation: Relation
    id: str
    request: Row
    on: tuple[str, ...] = ()
    """Whom they wait for."""
    sign: float = UNKNOWN_TIME
    """Their last sign of life on it. Only a lane's duties have it."""
    question: Question | None = None


class Lane(NamedTuple):
    name: str
    role: str
    last_seen: str | None
    band: str
    """`fresh`, `in-progress`, `stale` or `idle`."""
    resting: bool
    duties: dict[Relation, list[Duty]]
    hours: list[int]
    """How much they did in each of the last 24 hours."""
    running: list[Run]


def lanes(tables: WorkTables) -> list[Lane]:
    """The members, then the hosts, each by name: the order ranks nobody."""
    hours = _hours(tables)
    return [_lane(tables, name, hours.get(name, [0] * 24)) for name in tables.snapshot.actors]


def all_duties(tables: WorkTables) -> list[Duty]:
    steerers = tables.steerers

    def pick(rows: list[Row]) -> list[Duty]:
        open_rows = [row for row in rows if not row.done or UNREVIEWED in row.facets]
        return [duty for row in open_rows for duty in _duties(row, steerers)]

    return tables.derived(("duties", steerers), [REQUESTS], pick, _duty_order)


def _duty_order(duty: Duty) -> tuple[str, ...]:
    return duty.name, duty.relation, duty.id


def _duties(request: Row, steerers: tuple[str, ...]) -> Iterator[Duty]:
    id, waiting = request.id, set(request.values("from"))
    if request.state == "pending":
        awaited = list(steerers)
        waiting.update(request.values(WORKS))
        yield from (Duty(name, "to_decide", id, request) for name in set(steerers))
    elif request.done:
        awaited = request.values(AWAITS)
        yield from (Duty(name, "to_review", id, request) for name in awaited)
    else:
        awaited = request.values(WORKS)
        relation: Relation = "executing" if request.state == "executing" else "to_start"
        yield from (Duty(name, relation, id, request) for name in awaited)
    for name in waiting:
        others = tuple(each for each in awaited if each != name)
        if others or not awaited:
            yield Duty(name, "waiting", id, request, others)


def _lane(tables: WorkTables, name: str, hours: list[int]) -> Lane:
    table = all_duties(tables)
    duties = {}
    for relation in RELATIONS:
        wanted: tuple[str, ...] = (name, relation)
        beyond: tuple[str, ...] = (name, f"{relation}\0")
        start = bisect_left(table, wanted, key=_duty_order)
        duties[relation] = table[start : bisect_left(table, beyond, start, key=_duty_order)]
    last = last_acts(tables)[name]
    for relation in ("executing", "to_start"):
        duties[relation] = [_with_signs(tables, duty) for duty in duties[relation]]
    duties["to_decide"] = [duty for duty in duties["to_decide"] if not _is_waiting(tables, duty.request)]
    duties["waiting"] = list(_waits(tables, name, duties["waiting"]))
    now, limit = tables.now.timestamp(), tables.viewer.stall_seconds
    # Work that waits for an answer is not stale, however long that takes.
    signs = [
        min(now - each.sign, limit - 1) if each.question else now - each.sign
        for each in (*duties["executing"], *duties["to_start"])
    ]
    silence, band = max(signs, default=0), "idle"
    if signs:
        band = "stale" if silence >= limit else "fresh" if silence < FRESH_SECONDS else "in-progress"
    resting = last is not None and last.subject.kind == "session" and last.subject.state != "wake"
    running = [run for run in tables.viewer.runs if (run.state, run.actor) == ("running", name)]
    role, last_seen = tables.snapshot.role(name) or "", last.at if last else None
    return Lane(name, role, last_seen, band, resting, duties, hours, running)


def _is_waiting(tables: WorkTables, request: Row) -> bool:
    """Only what names a prerequisite is judged, since a large guild has thousands of pending requests."""
    return bool(request.values(AFTER)) and tables.work(request).stage is Stage.WAITING


def _with_signs(tables: WorkTables, duty: Duty) -> Duty:
    own = (each for each in open_questions(tables, duty.request) if each.name == duty.name)
    sign = signs_of_life(tables, duty.request).get(duty.name, UNKNOWN_TIME)
    return duty._replace(sign=sign, question=next(own, None))


def _waits(tables: WorkTables, name: str, duties: list[Duty]) -> Iterator[Duty]:
    """Nobody waits for someone who waits for their answer."""
    asked = {each.request or each.row.id: each for each in questions(tables) if each.name == name}
    blocked = {(each.request, each.name) for each in questions(tables) if name in each.to}
    for duty in (each for each in duties if each.id not in asked):
        on = tuple(each for each in duty.on if (duty.id, each) not in blocked)
        if on or not duty.on:
            yield duty._replace(on=on)
    for id, each in asked.items():
        yield Duty(name, "waiting", id, tables.row(REQUESTS, id) or each.row, each.to, question=each)


def _hours(tables: WorkTables) -> dict[str, list[int]]:
    start = tables.now.timestamp() - DAY
    found: dict[str, list[int]] = {}
    for row in tables.active_since(start):
        for event in row.events:
            if 0 <= (passed := epoch(event.at) - start) <= DAY:
                found.setdefault(event.by, [0] * 24)[min(23, int(passed // HOUR))] += 1
    return found
