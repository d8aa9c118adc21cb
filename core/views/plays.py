"""A play as a row, a timeline and a detail."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from guildboard.core.records.agora import Play, Resume, Suspension
from guildboard.core.spans import Role
from guildboard.core.store.layout import GAMES
from guildboard.core.text import count, headline
from guildboard.core.times import local_time
from guildboard.core.views.doc import Doc
from guildboard.core.views.item import Cell, Happening, Item, Order, actor_cell, short_id
from guildboard.core.views.references import ids_in

if TYPE_CHECKING:
    from guildboard.core.views.board import Board

_LOOKS: dict[str, tuple[str, Role]] = {
    "suspended": ("‖", "warn"),
    "playing": ("▶", "accent"),
    "concluded": ("✓", "good"),
}


class PlayItem(Item[Play]):
    __slots__ = ()
    kind = "play"

    def _order(self) -> Order:
        return self._ranked(list(_LOOKS).index(self.state), oldest_first=self.state == "suspended")

    @property
    def title(self) -> str:
        play = self.record
        gist = play.cliff.cliff if play.cliff else play.moves[0].text if play.moves else "no moves yet"
        return headline(f"{play.game}: {gist}")

    @property
    def state(self) -> str:
        return self.record.state

    @property
    def at(self) -> str | None:
        return self.record.cliff.at if self.record.cliff else self.record.started_at

    @property
    def done(self) -> bool:
        return self.state == "concluded"

    def cells(self, board: Board) -> list[Cell]:
        mark, role = _LOOKS[self.state]
        return [Cell(f"{mark} {self.state}", role, 11), *self.brief()]

    def brief(self) -> list[Cell]:
        return [Cell(short_id(self.record.id), "faint", 10), actor_cell(self.record.started_by)]

    def facet(self, key: str) -> Collection[str | None]:
        match key:
            case "from":
                return (self.record.started_by,)
            case "game":
                return (self.record.game.lower(),)
        return super().facet(key)

    def involves(self, actor: str) -> bool:
        return actor in self.facet("by")

    def references(self) -> list[str]:
        return [*super().references(), *invited(self.record.suspensions)]

    def happenings(self) -> Iterator[Happening]:
        play = self.record
        yield Happening(0, play.started_at, play.started_by, "●", "accent", "started")
        for n, move in enumerate(play.moves, 1):
            yield Happening(n, move.at, move.by, "▶", "accent", f"move {move.id}", move.text, move)
        yield from pauses(play.suspensions, play.resumes)
        if play.state == "concluded":
            by = play.concluded_by or "unknown"
            yield Happening(900_000, play.concluded_at, by, "✓", "good", "concluded", play.concluded_note)

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        play = self.record
        describe_cliff(doc, board, play.cliff)
        game = board.snapshot.records(GAMES).get(play.game)
        doc.prose(game.record.title or play.game if game else play.game, "title")
        doc.facts(game=play.game, started_by=play.started_by, holds=count(len(play.moves), "move"))
        self.timeline(doc, board)


def invited(suspensions: tuple[Suspension, ...]) -> list[str]:
    return ids_in(" ".join(each.invitation for each in suspensions))


def pauses(suspensions: tuple[Suspension, ...], resumes: tuple[Resume, ...]) -> Iterator[Happening]:
    for n, pause in enumerate(suspensions, 700_001):
        yield Happening(n, pause.at, pause.by, "‖", "warn", "suspended", pause.cliff, pause)
    for n, resume in enumerate(resumes, 800_001):
        yield Happening(n, resume.at, resume.by, "▶", "accent", "resumed", resume.note, resume)


def describe_cliff(doc: Doc, board: Board, cliff: Suspension | None) -> None:
    if cliff:
        doc.line(
            ("‖ Cliff", "warn"), (f"  {cliff.by}  ", "actor"), (local_time(cliff.at, board.now), "faint")
        )
        doc.prose(cliff.cliff, indent=2)
        doc.line(("→ Invitation", "warn"))
        doc.prose(cliff.invitation, indent=2)
        doc.gap()
