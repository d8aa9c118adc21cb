"""The detail of a delta."""

from guildboard.core.details.page import Page
from guildboard.core.records.delta import Delta
from guildboard.core.rows.delta import full_events


def describe(page: Page, delta: Delta) -> None:
    page.prose(delta.text)
    page.gap()
    page.facts(source=delta.source, candidate=delta.candidate)
    page.timeline(full_events(delta))
