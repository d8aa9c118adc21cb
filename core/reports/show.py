"""The `show` report."""

from guildboard.core.base.text import dotted
from guildboard.core.details.detail import detail, stored
from guildboard.core.kernel import Coverage, Envelope
from guildboard.core.reports import envelope_text, markdown
from guildboard.core.reports.report import Report, derived
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import open_row
from guildboard.core.views.board import Board
from guildboard.core.views.links import links


def show_report(board: Board, status: Envelope, row: Row) -> Report:
    opened, title = open_row(board.snapshot, row), dotted([row.id, row.kind, row.state])
    linked = [
        {"id": id, "direction": way, "found": bool(to), "kind": to and to.kind, "title": to and to.title}
        for id, way, to in links(board, row)
    ]
    shown = {"kind": row.kind, "record": stored(board, opened), "links": linked}
    envelope, omitted = derived("show", status, Coverage("record", 1, 1)), envelope_text.omissions(status)
    return Report(title, shown, envelope, lambda: markdown.paragraphs(detail(board, opened).lines), omitted)
