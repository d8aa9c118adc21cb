"""The `show` report."""

from guildboard.core.base.text import dotted
from guildboard.core.details.detail import detail, stored
from guildboard.core.kernel import Coverage, Envelope
from guildboard.core.reports import envelope_text, markdown, shapes
from guildboard.core.reports.report import Report, derived
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import open_row
from guildboard.core.views.board import Board
from guildboard.core.views.links import Link, links


def show_report(board: Board, status: Envelope, row: Row) -> Report:
    opened = open_row(board.snapshot, row)
    shown: shapes.ShownJson = {
        "kind": row.kind,
        "record": stored(board, opened),
        "links": [_link(link) for link in links(board, row)],
    }
    return Report(
        dotted([row.id, row.kind, row.state]),
        shown,
        derived("show", status, Coverage("record", 1, 1)),
        lambda: markdown.paragraphs(detail(board, opened).lines),
        envelope_text.omissions(status),
    )


def _link(link: Link) -> shapes.LinkJson:
    return {
        "id": link.id,
        "direction": link.direction,
        "found": link.row is not None,
        "kind": link.row.kind if link.row else None,
        "title": link.row.title if link.row else None,
    }
