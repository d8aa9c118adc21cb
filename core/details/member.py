"""The detail of a member, or of a host, who has no file."""

from guildboard.core.base.text import count, dotted
from guildboard.core.base.times import age
from guildboard.core.details.page import Page
from guildboard.core.records.member import Member
from guildboard.core.views.directory import last_acts, person


def describe(page: Page, member: Member | None) -> None:
    row = person(page.board, page.row.id)
    fields = row.fields
    load = count(fields["open_requests"], "open request")
    if member:
        page.prose(dotted([row.id, member.display_name]), "title")
        page.facts(
            role=page.board.snapshot.role(row.id) or "no member to guild-cli", category=member.category
        )
        page.facts(load=load, unread=f"{fields['unread']:,}")
    else:
        page.prose(row.id, "title")
        page.facts(role="host, with no inbox")
        page.facts(load=load)
    page.heading("Last activity")
    if last := last_acts(page.board).get(row.id):
        page.prose(f"{page.time(last.at)} ({age(last.at, page.board.now)})  {last.title}")
    else:
        page.prose("None in the records that were read.", "faint")
    page.gap()
