"""A row's whole detail: its own description, then its links, warnings and unknown keys."""

from guildboard.core.text import headline
from guildboard.core.views.board import Board
from guildboard.core.views.doc import Doc
from guildboard.core.views.item import Item, Row
from guildboard.core.views.links import links

_MOST_LINKS = 30


def detail(board: Board, row: Row, *, unfolded: bool = True) -> Doc:
    row, doc = row.subject, Doc()
    row.describe(doc, board, unfolded)
    if linked := links(board, row):
        doc.heading("Linked")
        for link in linked[:_MOST_LINKS]:
            if link.row is None:
                doc.line((f"{link.arrow} {link.id} ", "faint"), (link.dead_end(board), "warn"))
            else:
                name = (
                    f"mail from {next(iter(link.row.facet('from')))}"
                    if link.row.kind == "message"
                    else link.id
                )
                doc.line((f"{link.arrow} {name} ", "link"), (headline(link.row.title, 48), "faint"))
        if len(linked) > _MOST_LINKS:
            doc.prose(f"and {len(linked) - _MOST_LINKS:,} more", "faint")
    if isinstance(row, Item):
        path = board.snapshot.path_of(row.file)
        contents = board.snapshot.holdings[row.file.store].contents
        twin = f"duplicate id {row.id} "
        if warnings := [each for each in contents.problems if each.path == path or twin in each.message]:
            doc.heading("Warnings")
            for warning in warnings:
                doc.prose(f"▲ {warning.path}: {warning.message}", "warn")
        if row.part is None and row.record.model_extra:
            doc.heading("Unknown keys")
            doc.unknown(row.record.model_extra)
    return doc
