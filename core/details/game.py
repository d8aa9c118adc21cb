"""The detail of a game."""

from guildboard.core.base.text import count
from guildboard.core.details.page import Page
from guildboard.core.kinds import PLAYS
from guildboard.core.records.agora import Game
from guildboard.core.rows.game import full_events


def describe(page: Page, game: Game) -> None:
    plays = [play for play in page.board.records(PLAYS) if play.id.startswith(f"{game.slug}/")]
    open_plays = sum(not play.done for play in plays)
    page.prose(game.title or game.slug, "title")
    page.facts(kind=game.kind, holds=f"{count(len(plays), 'play')}, {open_plays:,} open")
    page.gap()
    page.prose(game.description)
    page.timeline(full_events(game))
