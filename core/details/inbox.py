"""The detail of a message."""

from guildboard.core.details.page import Page
from guildboard.core.records.inbox import Inbox


def describe(page: Page, inbox: Inbox) -> None:
    message = inbox.part(page.row.part)
    assert message
    page.facts(
        from_=message.from_,
        to=message.to,
        type=None if message.type == "message" else message.type,
        sent=page.time(message.at),
        invoked_by=message.invoked_by,
    )
    page.labelled("related", message.related)
    if message.expects_response:
        page.prose("! expects a response", "warn")
    page.gap()
    page.prose(message.text)
    page.gap()
    if message.read:
        page.facts(read=page.time(message.read_at), by=message.read_by)
    page.unknown_keys(message.unknown)
