"""The detail of a ctx fact."""

from guildboard.core.details.page import Page
from guildboard.core.records.ctx import Ctx
from guildboard.core.rows.ctx import happenings


def describe(page: Page, ctx: Ctx) -> None:
    page.prose(ctx.fact)
    page.gap()
    page.facts(tags=", ".join(ctx.tags), supersedes=ctx.supersedes)
    page.timeline(happenings(ctx))
