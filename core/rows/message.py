"""An inbox as a row for each message."""

import re
from collections.abc import Iterator

from guildboard.core.base.text import URL, headline
from guildboard.core.base.times import epoch
from guildboard.core.facets import HAS_QUESTION, QUESTION
from guildboard.core.prose.code import CodeSaid, naming
from guildboard.core.records.base import texts
from guildboard.core.records.member import Inbox, Mail
from guildboard.core.rows.layout import Rank, actor_cell, id_cell, newest_first, oldest_first
from guildboard.core.rows.row import Cause, Cell, Event, Row, new_row
from guildboard.core.rows.timeline import references_in

_ASKS = re.compile(r"""\uff1f|\S\?["')*`]*(?:\s|$)""")


def rows(inbox: Inbox) -> Iterator[Row]:
    for message, identity in zip(inbox.messages, inbox.identities, strict=True):
        yield _row(message, inbox.owner, f"{inbox.owner}/{identity}")


def _row(message: Mail, owner: str, id: str) -> Row:
    events = [Event(0, message.at, message.from_, "→", "accent", f"wrote to {owner}")]
    if message.read and message.read_at:
        events.append(Event(1, message.read_at, message.read_by or owner, "○", "faint", "marked read"))
    state = Cell("○ read", "faint", 8) if message.read else Cell("● unread", "warn", 8)
    label = "reply due" if message.expects_response else message.type
    references = references_in(message.related, message.text)
    named = naming(message.text, message.from_, epoch(message.at)) if references else None
    return new_row(
        "message",
        id,
        "read" if message.read else "unread",
        title=headline(message.text),
        at=message.at,
        order=newest_first(Rank.READ_OR_CONCLUDED, message.at, id)
        if message.read
        else oldest_first(Rank.OPEN, message.at, id),
        done=message.read,
        cells=[state, actor_cell(message.from_), Cell(f"→ {owner}", "faint", 8)],
        brief=[id_cell(label), actor_cell(message.from_, 13)],
        fields={"from": message.from_, "to": owner, "type": message.type},
        facets={"from": [message.from_], "to": [owner]},
        flags=[
            QUESTION if message.type.strip().lower() == "question" else None,
            HAS_QUESTION if references and _ASKS.search(URL.sub(" ", message.text)) else None,
        ],
        events=[(event, ()) for event in events],
        references=references,
        causes=[] if message.read else [Cause("read", message.at, (owner,))],
        code=CodeSaid((named,)) if named else None,
        texts=texts(message),
    )
