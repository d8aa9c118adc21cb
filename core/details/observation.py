"""The detail of an observation."""

from guildboard.core.details.page import Page
from guildboard.core.records.observation import Observation
from guildboard.core.rows.observation import full_events


def describe(page: Page, seen: Observation) -> None:
    page.facts(kind=seen.kind, source=seen.source, for_=seen.subject)
    page.timeline(full_events(seen))
    page.heading("Report")
    page.unknown_keys(seen.envelope if isinstance(seen.envelope, dict) else {"envelope": seen.envelope})
