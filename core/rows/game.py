"""A game as a row and a timeline."""

from collections.abc import Iterator

from guildboard.core.base.text import headline
from guildboard.core.records.agora import Game
from guildboard.core.records.base import texts
from guildboard.core.rows.row import Rank, Row, by_name, directory_cells, new_row
from guildboard.core.rows.timeline import FullEvent, events_of, references_in

MODEL = Game


def rows(game: Game) -> Iterator[Row]:
    yield new_row(
        "game",
        game.slug,
        game.kind,
        title=headline(game.title),
        at=game.created_at,
        order=by_name(Rank.GAME, game.slug),
        cells=directory_cells("game", "good", game.slug),
        fields={"from": game.created_by, "game": game.slug},
        facets={"game": [game.slug.lower()], "from": [game.created_by]},
        events=events_of(full_events(game)),
        references=references_in(game.title, game.description),
        texts=texts(game),
    )


def full_events(game: Game) -> Iterator[FullEvent]:
    yield FullEvent(0, game.created_at, game.created_by, "●", "good", "created")
