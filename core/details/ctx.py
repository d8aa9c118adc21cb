"""The detail of a ctx fact."""

from guildboard.core.details.page import Page
from guildboard.core.facets import SUPERSEDES
from guildboard.core.records.ctx import Ctx
from guildboard.core.rows.ctx import full_events


def describe(page: Page, ctx: Ctx) -> None:
    successors = (each.source for each in page.board.mentions(page.row))
    if newer := [row.id for row in successors if f"{SUPERSEDES}:{ctx.id}" in row.facets]:
        page.prose(f"▲ superseded by {', '.join(newer)}", "warn")
    page.prose(ctx.fact)
    page.gap()
    page.facts(tags=", ".join(ctx.tags), supersedes=ctx.supersedes)
    page.timeline(full_events(ctx))
