"""The detail of a message."""

from guildboard.core.base.doc import Span
from guildboard.core.base.text import headline
from guildboard.core.base.times import epoch
from guildboard.core.details.page import Page
from guildboard.core.kinds import INBOXES
from guildboard.core.records.inbox import Inbox

_AROUND = 3


def describe(inbox: Inbox, page: Page) -> None:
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
    _exchange(page, message.from_, inbox.owner)


def _exchange(page: Page, sender: str, owner: str) -> None:
    """What the two wrote to each other just before and after."""
    rows = {
        row.id: row
        for writer, reader in ((sender, owner), (owner, sender))
        if (file := page.board.snapshot.records(INBOXES).get(reader))
        for facet in [f"from:{writer}"]
        for row in file.rows
        if facet in row.facets
    }
    if len(rows) < 2 or page.row.id not in rows:
        return
    ids = sorted(rows, key=lambda id: epoch(rows[id].at))
    at = ids.index(page.row.id)
    page.heading(f"Between {sender} and {owner}")
    for row in (rows[id] for id in ids[max(0, at - _AROUND) : at + _AROUND + 1]):
        this = row.id == page.row.id
        head: Span = (f"{'▶' if this else ' '} {page.time(row.at)}  ", "faint")
        text: Span = ("this message", "faint") if this else (headline(row.title, 200), "")
        page.line(head, (f"{row.fields['from']}  ", "actor"), text, starts_entry=True)
