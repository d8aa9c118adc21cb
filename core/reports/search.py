"""The `search` report."""

from functools import partial

from guildboard.core.base.doc import unstyled
from guildboard.core.base.text import dotted, headline
from guildboard.core.details.hits import hit_in, lines_of
from guildboard.core.kernel import Envelope
from guildboard.core.reports import markdown
from guildboard.core.reports.report import Report, view_report
from guildboard.core.views.board import Board
from guildboard.core.views.query import matching_rows, words_of


def search_report(board: Board, status: Envelope, query: str, limit: int | None) -> Report:
    found, words = matching_rows(board, "everything", query), words_of(query)
    rows = [row.subject for row in found[:limit]]
    read = partial(lines_of, board.snapshot)
    items = [{**board.summary(row), "match": unstyled(hit_in(row, words, read).spans)} for row in rows]

    def body() -> list[str]:
        lines = [""]
        for item in items:
            name = dotted([item["id"], item["kind"], headline(item["title"], 100)])
            lines += [f"- {markdown.inline(name)}", f"  - {markdown.inline(item['match'])}"]
        return lines if items else ["", "No match in what could be read." if status.alert else "No match."]

    title = f"Search in {board.snapshot.root.name}: {query}"
    return view_report("search", title, {"items": items}, body, status, len(found), len(items))
