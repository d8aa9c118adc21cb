"""Needs me: one queue across all stores."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from guildboard.core.kinds import KINDS
from guildboard.core.rows.row import Ask, Cell, Order, Row
from guildboard.core.spans import Role
from guildboard.core.times import DAY, epoch
from guildboard.core.views.tables import Tables

REASONS: dict[str, Role] = {
    "fix": "bad",
    "decide": "warn",
    "review": "accent",
    "finish": "accent",
    "start": "accent",
    "respond": "warn",
    "read": "link",
    "finding": "bad",
    "resume": "accent",
    "triage": "good",
}
_RANKS = {reason: rank * 10 for rank, reason in enumerate(REASONS)}
_CONCERN_DAYS = 30


class Need(NamedTuple):
    order: Order
    subject: Row
    ask: Ask
    since: float

    @classmethod
    def of(cls, row: Row, ask: Ask) -> "Need":
        since = epoch(ask.since)
        return cls((_RANKS[ask.reason] + ask.rank, since, *row.tiebreak), row, ask, since)

    @property
    def reason(self) -> str:
        return self.ask.reason

    @property
    def id(self) -> str:
        return self.subject.id

    @property
    def title(self) -> str:
        return self.subject.title

    @property
    def state(self) -> str:
        return self.subject.state

    @property
    def at(self) -> str | None:
        """Since when it has been waiting."""
        return self.ask.since

    @property
    def cells(self) -> list[Cell]:
        return [Cell(self.reason, REASONS[self.reason], 7), *self.subject.brief]

    def summary(self) -> dict[str, Any]:
        return {**self.subject.summary(), "at": self.at, "reason": self.reason}


def needs(tables: Tables) -> list[Need]:
    return [need for need in _candidates(tables) if _holds(need, tables)]


def _candidates(tables: Tables) -> list[Need]:
    """What each row can tell by itself. Closed work is unpacked only if it is recent or awaits the actor."""
    actor, host = tables.actor, tables.role == "host"
    horizon = (tables.now.timestamp() // DAY - _CONCERN_DAYS - 1) * DAY
    awaited = f"awaits:{actor}"

    def pick(rows: list[Row]) -> list[Need]:
        possible = [row for row in rows if not row.done or row.latest >= horizon or awaited in row.facets]
        return [need for row in possible for need in _needs_of(row, actor, host)]

    return tables.derived(("needs", actor, host, horizon), KINDS, pick)


def _needs_of(row: Row, actor: str | None, host: bool) -> Iterator[Need]:
    return (Need.of(row, ask) for ask in row.asks if _is_for(ask, actor, host))


def _is_for(ask: Ask, actor: str | None, host: bool) -> bool:
    match ask.reason:
        case "decide":
            return host or actor not in ask.names
        case "finding" | "resume" | "triage":
            return True
    return actor in ask.names


def _holds(need: Need, tables: Tables) -> bool:
    """What depends on the time, or on other records."""
    return need.ask.reason != "respond" or unanswered(need.subject, need.ask, tables)


def unanswered(request: Row, concern: Ask, tables: Tables) -> bool:
    """guild-cli's rule: a concern is answered by a later request or issue of an author that names it."""
    raised = epoch(concern.since)
    if (tables.now.timestamp() - raised) // DAY > _CONCERN_DAYS:
        return False
    for mention in tables.mentions(request):
        other = mention.source
        if f"answers:{request.id}" in other.facets:
            filing = other.events[0]
            if filing.by in concern.names and epoch(filing.at) > raised:
                return False
    return True
