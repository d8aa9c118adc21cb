"""A custom lense as a row."""

from collections.abc import Iterator

from guildboard.core.base.text import headline
from guildboard.core.records.base import texts
from guildboard.core.records.devil import Lense
from guildboard.core.rows.row import Rank, Row, by_name, directory_cells, new_row

MODEL = Lense


def rows(lense: Lense) -> Iterator[Row]:
    yield new_row(
        "lense",
        lense.name,
        "custom",
        title=headline(lense.title),
        order=by_name(Rank.CUSTOM_LENSE, lense.name),
        cells=directory_cells("lense", "warn", lense.name),
        facets={"lense": [lense.name.lower()]},
        texts=texts(lense),
    )
