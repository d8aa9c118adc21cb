"""The `search` report."""

from functools import partial
from typing import cast

from guildboard.core.base.doc import unstyled
from guildboard.core.base.text import dotted, headline
from guildboard.core.details.hits import hit_in, lines_of
from guildboard.core.kernel import Envelope
from guildboard.core.reports import markdown, shapes
from guildboard.core.reports.report import Report, view_report
from guildboard.core.views.board import Board
from guildboard.core.views.query import matching_rows, words_of


def search_report(board: Board, status: Envelope, query: str, limit: int | None) -> Report:
    found, words = matching_rows(board, "everything", query), words_of(query)
    rows = [row.subject for row in found[:limit]]
    matches = [unstyled(hit_in(row, words, partial(lines_of, board.snapshot)).spans) for row in rows]
    items = [
        cast(shapes.HitJson, {**board.summary(row), "match": match})
        for row, match in zip(rows, matches, strict=True)
    ]

    def body() -> list[str]:
        lines = [""]
        for item in items:
            name = dotted([item["id"], item["kind"], headline(item["title"], 100)])
            lines += [f"- {markdown.inline(name)}", f"  - {markdown.inline(item['match'])}"]
        return lines if items else ["", "No match in what could be read." if status.alert else "No match."]

    title = f"Search in {board.snapshot.root.name}: {query}"
    return view_report("search", title, {"items": items}, body, status, len(found), len(items))
