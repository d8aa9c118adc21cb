"""The detail of a play."""

from guildboard.core.base.text import count
from guildboard.core.details.page import Page
from guildboard.core.kinds import GAMES
from guildboard.core.records.agora import Play, Suspension
from guildboard.core.rows.play import full_events


def describe(page: Page, play: Play) -> None:
    describe_cliff(page, play.cliff)
    game = page.board.row(GAMES, play.game)
    page.prose(game.title if game and game.title else play.game, "title")
    page.facts(game=play.game, started_by=play.started_by, holds=count(len(play.moves), "move"))
    page.timeline(full_events(play))


def describe_cliff(page: Page, cliff: Suspension | None) -> None:
    if cliff:
        page.line(("‖ Cliff", "warn"), (f"  {cliff.by}  ", "actor"), (page.time(cliff.at), "faint"))
        page.prose(cliff.cliff, indent=2)
        page.line(("→ Invitation", "warn"))
        page.prose(cliff.invitation, indent=2)
        page.gap()
