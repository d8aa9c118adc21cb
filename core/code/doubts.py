"""What speaks against merging a request's changes. The user may merge all the same."""

from collections.abc import Iterator, Sequence

from guildboard.core.code.evidence import Evidence, guild_prefixes
from guildboard.core.rows.row import Row
from guildboard.core.text import listed
from guildboard.core.views.checks import unmet_checks
from guildboard.core.views.in_git import why_not_accepted
from guildboard.core.views.rounds import next_rounds
from guildboard.core.views.tables import Tables


def doubts_about(tables: Tables, request: Row, shown: Evidence, required: Sequence[str]) -> Iterator[str]:
    """`required` are the names of the checks that must have passed."""
    if why := why_not_accepted(request, shown.delivery):
        yield why
    own = guild_prefixes(shown.repository, tables.snapshot.root)
    if records := [file.path for each in shown.changes for file in each.files if file.path.startswith(own)]:
        yield f"it changes the guild's own files: {listed(records)}"
    if later := [each.id for each in next_rounds(tables, request)]:
        yield f"a later round follows it: {listed(later)}"
    yield from unmet_checks(tables, request, shown.changes, required)
    for change in shown.changes:
        yield from change.cautions
