"""An issue as a row, a timeline and a detail."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from guildboard.core.records.issue import STATES, Issue
from guildboard.core.spans import Role
from guildboard.core.text import headline
from guildboard.core.views.doc import Doc
from guildboard.core.views.item import SEVERITY_RANKS, Cell, Happening, Item, Order, severity_cell, short_id

if TYPE_CHECKING:
    from guildboard.core.views.board import Board

_LOOKS: dict[str, tuple[str, Role]] = {
    "open": ("●", "warn"),
    "in_progress": ("▶", "accent"),
    "deferred": ("‖", "faint"),
    "resolved": ("✓", "good"),
    "wontfix": ("✗", "faint"),
}


class IssueItem(Item[Issue]):
    __slots__ = ()
    kind = "issue"

    def _order(self) -> Order:
        if self.record.closed:
            return self._ranked(100)
        rank = STATES.words.index(self.state) * 10 + SEVERITY_RANKS[self.record.severity]
        return self._ranked(rank, oldest_first=True)

    @property
    def title(self) -> str:
        return headline(self.record.text)

    @property
    def state(self) -> str:
        return self.record.state

    @property
    def at(self) -> str | None:
        return self.record.created_at

    @property
    def done(self) -> bool:
        return self.record.closed

    def cells(self, board: Board) -> list[Cell]:
        mark, role = _LOOKS[self.state]
        state = Cell(f"{mark} {self.state}", role, 13)
        return [state, severity_cell(self.record.severity), Cell(short_id(self.id), "faint", 12)]

    def brief(self) -> list[Cell]:
        return [severity_cell(self.record.severity)._replace(width=10), Cell(self.record.area, "actor", 6)]

    def facet(self, key: str) -> Collection[str | None]:
        match key:
            case "from":
                return (self.record.from_,)
            case "severity":
                return (self.record.severity,)
            case "area":
                return (self.record.area.lower(),)
        return super().facet(key)

    def prose(self) -> Iterable[str | None]:
        return (self.record.text, *super().prose())

    def happenings(self) -> Iterator[Happening]:
        issue = self.record
        yield Happening(0, issue.created_at, issue.from_, "●", "warn", "opened")
        for n, step in enumerate(issue.state_log, 1):
            verb = "reopened" if step.state == "open" else step.state
            yield Happening(n, step.at, step.by, *_LOOKS[step.state], verb, step.note, step)
        for n, note in enumerate(issue.notes, 1001):
            yield Happening(n, note.at, note.by, "✎", "", "note", note.text, note)

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        issue = self.record
        doc.facts(severity=issue.severity, area=issue.area, from_=issue.from_, invoked_by=issue.invoked_by)
        doc.gap()
        doc.prose(issue.text)
        self.timeline(doc, board)

    def summary(self) -> dict[str, Any]:
        return {**super().summary(), "severity": self.record.severity}
