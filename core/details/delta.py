"""The detail of a delta."""

from guildboard.core.details.page import Page
from guildboard.core.records.delta import Delta
from guildboard.core.rows.delta import happenings


def describe(page: Page, delta: Delta) -> None:
    page.prose(delta.text)
    page.gap()
    page.facts(source=delta.source, candidate=delta.candidate)
    page.timeline(happenings(delta))
