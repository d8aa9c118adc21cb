"""Needs me: one queue across all stores."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from guildboard.core.records.request import Request
from guildboard.core.spans import Role
from guildboard.core.times import DAY, epoch
from guildboard.core.views.doc import Doc
from guildboard.core.views.issues import IssueItem
from guildboard.core.views.item import SEVERITY_RANKS, Cell, Item, ProblemRow, Row
from guildboard.core.views.mail import MessageItem
from guildboard.core.views.plays import PlayItem
from guildboard.core.views.references import ids_in
from guildboard.core.views.requests import RequestItem
from guildboard.core.views.reviews import FindingItem, ReviewItem, severity_rank

if TYPE_CHECKING:
    from guildboard.core.views.board import Board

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

Needed = RequestItem | IssueItem | MessageItem | PlayItem | ReviewItem | FindingItem | ProblemRow


class Need(Row):
    __slots__ = ("_since", "item", "reason")
    kind = "need"

    def __init__(self, reason: str, item: Needed, severity: int = 0, since: str | None = None) -> None:
        self.reason, self.item, self._since = reason, item, since or item.at
        self.order = (_RANKS[reason] + severity, epoch(self._since), *item.order[2:])

    @property
    def id(self) -> str:
        return self.item.id

    @property
    def title(self) -> str:
        return self.item.title

    @property
    def state(self) -> str:
        return self.item.state

    @property
    def at(self) -> str | None:
        """Since when it has been waiting."""
        return self._since

    @property
    def subject(self) -> Row:
        return self.item

    @property
    def search(self) -> bytes:
        return self.item.search

    def cells(self, board: Board) -> list[Cell]:
        item = self.item
        warned = isinstance(item, RequestItem) and any(item.warnings(board))
        reason = Cell(self.reason + "▲" * warned, REASONS[self.reason], 7)
        return [reason] if isinstance(item, ProblemRow) else [reason, *item.brief()]

    def facet(self, key: str) -> Collection[str | None]:
        return (self.reason,) if key == "reason" else self.item.facet(key)

    def involves(self, actor: str) -> bool:
        return self.item.involves(actor)

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        self.item.describe(doc, board, unfolded)

    def summary(self) -> dict[str, Any]:
        return {**self.item.summary(), "at": self.at, "reason": self.reason}


def needs_of(item: Item[Any], actor: str | None, host: bool) -> Iterator[Need]:
    """What the item alone can tell. A `respond` may yet prove answered."""
    if isinstance(item, RequestItem):
        yield from _request_needs(item, actor, host)
    elif isinstance(item, IssueItem) and item.record.state == "open":
        yield Need("triage", item, SEVERITY_RANKS[item.record.severity])
    elif isinstance(item, MessageItem) and item.record.owner == actor and not item.message.read:
        yield Need("read", item)
    elif isinstance(item, PlayItem) and item.record.state == "suspended":
        yield Need("resume", item)
    elif isinstance(item, ReviewItem) and not item.record.concluded:
        for finding in FindingItem.of(item.file):
            yield Need("finding", finding, severity_rank(finding.entry))
        if item.record.paused:
            yield Need("resume", item)


def _request_needs(item: RequestItem, actor: str | None, host: bool) -> Iterator[Need]:
    request = item.record
    since = request.status_log[-1].at if request.status_log else None
    if request.state == "pending":
        if host or request.from_ != actor:
            yield Need("decide", item)
    elif request.state == "completed":
        if actor and request.auto_review == actor and not request.reviews:
            yield Need("review", item, since=since)
    elif request.live and (mine := request.slice_of(actor)) and mine.open:
        yield Need("finish" if request.state == "executing" else "start", item, since=since)
    if request.reviews and actor in request.authors and (raised := last_concern(request)):
        yield Need("respond", item, since=raised)


def last_concern(request: Request) -> str | None:
    times = [review.at for review in request.reviews if review.verdict in ("concern", "reject")]
    return max(filter(epoch, times), key=epoch, default=None)


def unanswered(item: Row, raised: str | None, board: Board) -> bool:
    """guild-cli's rule: a concern is answered by a later request or issue of an author that names it."""
    assert isinstance(item, RequestItem)
    if (board.now.timestamp() - epoch(raised)) // DAY > _CONCERN_DAYS:
        return False
    for other in board.mentions(item):
        if isinstance(other, RequestItem):
            record, log = other.record, other.record.status_log
            said = [record.action, record.reason, *(each.note or "" for each in log)]
            said += [review.comment for review in record.reviews]
            created = log[0].at if log else record.created_at
        elif isinstance(other, IssueItem):
            said, created = [other.record.text], other.at
        else:
            continue
        later = other.record.from_ in item.record.authors and epoch(created) > epoch(raised)
        if later and item.id in ids_in(" ".join(said)):
            return False
    return True
