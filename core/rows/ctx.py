"""A ctx fact as a row and a timeline."""

from collections.abc import Iterator

from guildboard.core.base.text import headline
from guildboard.core.base.times import epoch
from guildboard.core.facets import SUPERSEDES
from guildboard.core.records.base import texts
from guildboard.core.records.notes import Ctx
from guildboard.core.rows.row import Rank, Row, directory_cells, new_row
from guildboard.core.rows.timeline import FullEvent, events_of, references_in

MODEL = Ctx


def rows(ctx: Ctx) -> Iterator[Row]:
    tags = [tag.lower() for tag in ctx.tags]
    first_tag = ctx.tags[0] if ctx.tags else "~"
    yield new_row(
        "ctx",
        ctx.id,
        "fact",
        title=headline(ctx.fact),
        at=ctx.created_at,
        order=(Rank.FACT, 0.0, first_tag, -epoch(ctx.created_at), ctx.id),
        cells=directory_cells("ctx", "link", " ".join(ctx.tags)),
        fields={"from": ctx.created_by, "tags": list(ctx.tags)},
        facets={
            "tag": [part for tag in tags for part in (tag, *tag.split(":"))],
            "from": [ctx.created_by],
            SUPERSEDES: [ctx.supersedes] if ctx.supersedes != ctx.id else [],
        },
        events=events_of(full_events(ctx)),
        references=references_in(ctx.supersedes, ctx.fact),
        texts=texts(ctx),
    )


def full_events(ctx: Ctx) -> Iterator[FullEvent]:
    yield FullEvent(0, ctx.created_at, ctx.created_by, "✎", "", "recorded")
