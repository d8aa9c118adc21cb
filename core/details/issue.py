"""The detail of an issue."""

from guildboard.core.details.page import Page
from guildboard.core.records.issue import Issue
from guildboard.core.rows.issue import full_events


def describe(page: Page, issue: Issue) -> None:
    page.facts(severity=issue.severity, area=issue.area, from_=issue.from_, invoked_by=issue.invoked_by)
    page.gap()
    page.prose(issue.text)
    page.timeline(full_events(issue))
