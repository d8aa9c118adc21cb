"""The detail of a custom lense."""

from guildboard.core.details.page import Page
from guildboard.core.records.devil import Lense


def describe(page: Page, lense: Lense) -> None:
    page.prose(lense.title or lense.name, "title")
    page.facts(delegate=lense.delegate, ingests=", ".join(lense.ingest_sources))
    page.gap()
    page.prose(lense.description)
    for example in lense.examples:
        page.labelled("example:", example)
