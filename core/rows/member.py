"""A member's file as a row. `views.directory` adds what the other stores know of them."""

from collections.abc import Iterator

from guildboard.core.facets import NOT_LOADED
from guildboard.core.records.member import Member
from guildboard.core.rows.row import Rank, Row, by_name, new_row

MODEL = Member


def rows(member: Member) -> Iterator[Row]:
    state = "active" if member.active else "inactive"
    title = member.display_name or ""
    flags = [] if member.loads_in_guild_cli else [NOT_LOADED]
    yield new_row(
        "member",
        member.name,
        state,
        title=title,
        order=by_name(Rank.MEMBER, member.name),
        cells=[],
        flags=flags,
    )
