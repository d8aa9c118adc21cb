"""The `thread` report."""

import re
from typing import cast

from guildboard.core.kernel import Envelope
from guildboard.core.reports import markdown, shapes
from guildboard.core.reports.report import Report, view_report
from guildboard.core.rows.row import Row
from guildboard.core.text import dotted, headline, literal
from guildboard.core.times import age
from guildboard.core.views.board import Board
from guildboard.core.views.thread import Thread, thread

_DEEPEST_LIST = 6


def thread_report(board: Board, status: Envelope, start: Row) -> Report:
    found = thread(board, start)
    data: shapes.ThreadJson = {
        "items": [
            cast(shapes.ItemJson, {**each.row.summary(), "depth": each.depth}) for each in found.branches
        ],
        "links": [{"from": source, "to": target} for source, target in found.links],
    }

    def body() -> list[str]:
        lines = [""]
        for row, arrow, depth, _ in found.branches:
            said = dotted(
                [f"{arrow} {row.id}".strip(), row.state, age(row.at, board.now), headline(row.title, 100)]
            )
            lines.append(f"{'  ' * min(depth, _DEEPEST_LIST)}- {markdown.inline(said)}")
        return [*lines, "", *_mermaid(found)]

    shown = len(found.branches)
    return view_report("thread", f"Thread of {start.id}", data, body, board, status, found.size, shown)


def _mermaid(found: Thread) -> list[str]:
    nodes = {branch.row.id: f"n{number}" for number, branch in enumerate(found.branches)}
    lines = ["```mermaid", "graph LR"]
    for row in (branch.row for branch in found.branches):
        label = "<br>".join(map(_label, (f"{row.id} · {row.state}", headline(row.title, 40))))
        lines.append(f'  {nodes[row.id]}["{label}"]')
    lines += [f"  {nodes[source]} --> {nodes[target]}" for source, target in found.links]
    return [*lines, "```"]


def _label(text: str) -> str:
    """Mermaid reads quotes, brackets, backticks, tags and more inside a label. A code is only a character."""
    return re.sub(r"[!-+/:-@\[-`{-~]", lambda found: f"#{ord(found[0])};", literal(text))
