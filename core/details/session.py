"""The detail of a session event."""

from guildboard.core.details.page import Page
from guildboard.core.records.session import SessionEvent
from guildboard.core.rows.session import full_events


def describe(page: Page, event: SessionEvent) -> None:
    page.timeline(full_events(event))
