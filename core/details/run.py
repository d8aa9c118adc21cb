"""The detail of a command that ended badly."""

from typing import Any

from guildboard.core.base.text import without_colours
from guildboard.core.details.page import Page
from guildboard.core.rows.row import Row
from guildboard.core.views.board import Board


def stored(board: Board, row: Row) -> dict[str, Any]:
    return row.fields


def describe(page: Page) -> None:
    fields = page.row.fields
    page.prose(page.row.title, "title")
    page.labelled("log:", fields["log"])
    if fields["output"]:
        page.heading("The end of its output")
        page.prose(without_colours(fields["output"]))
