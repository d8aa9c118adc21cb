"""The reports that give the words of records: `show`, `thread` and `search`."""

import re
from functools import partial

from guildboard.core.base.doc import Line, unstyled
from guildboard.core.base.text import Json, dotted, headline, literal
from guildboard.core.base.times import age
from guildboard.core.details.conversation import conversation
from guildboard.core.details.detail import detail, stored
from guildboard.core.details.hits import hit_in, lines_of
from guildboard.core.kernel import Coverage, Envelope
from guildboard.core.reports import envelope_text, markdown
from guildboard.core.reports.report import Report, derived, view_report
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import open_row
from guildboard.core.views.board import Board
from guildboard.core.views.links import Thread, links, thread
from guildboard.core.views.query import matching_rows, words_of

_DEEPEST_LIST = 6

# Mermaid refuses a graph with more of either.
_MOST_EDGES = 500
_MOST_CHARACTERS = 50_000


def show_report(board: Board, status: Envelope, row: Row) -> Report:
    opened, title = open_row(board.snapshot, row), dotted([row.id, row.kind, row.state])
    linked = [
        {"id": id, "direction": way, "found": bool(to), "kind": to and to.kind, "title": to and to.title}
        for id, way, to in links(board, row)
    ]
    shown = {"kind": row.kind, "record": stored(board, opened), "links": linked}
    envelope, omitted = derived("show", status, Coverage("record", 1, 1)), envelope_text.omissions(status)
    return Report(title, shown, envelope, lambda: markdown.paragraphs(detail(board, opened).lines), omitted)


def thread_report(board: Board, status: Envelope, start: Row) -> Report:
    found = thread(board, start)
    data: Json = {
        "items": [{**board.summary(each.row), "depth": each.depth} for each in found.branches],
        "links": [{"from": source, "to": target} for source, target in found.links],
    }

    def body() -> list[str]:
        lines = [""]
        for row, arrow, depth, _ in found.branches:
            name = f"{arrow} {row.id}".strip()
            said = dotted([name, row.state, age(row.at, board.now), headline(row.title, 100)])
            lines.append(f"{'  ' * min(depth, _DEEPEST_LIST)}- {markdown.inline(said)}")
        told = [line for each in conversation(board, found) for line in (*each.lines(board), Line(()))]
        return [*lines, "", "## What was said", *markdown.paragraphs(told), *_mermaid(found)]

    shown = len(found.branches)
    return view_report("thread", f"Thread of {start.id}", data, body, status, found.size, shown)


def _mermaid(found: Thread) -> list[str]:
    """Where not all fits, the links of the tree come first, so that the graph stays in one piece."""
    nodes = {branch.row.id: f"n{number}" for number, branch in enumerate(found.branches)}
    tree, parents = set(), {}
    for row, _, depth, _ in found.branches:
        parents[depth] = row.id
        tree.add(frozenset((row.id, parents.get(depth - 1))))
    drawn = set(sorted(found.links, key=lambda link: frozenset(link) not in tree)[:_MOST_EDGES])
    edges = [f"  {nodes[link[0]]} --> {nodes[link[1]]}" for link in found.links if link in drawn]

    left_out = []
    if len(edges) < len(found.links):
        left_out.append(f"{len(found.links) - len(edges):,} of {len(found.links):,} links")
    lines = ["graph LR", *(_node(nodes, each.row, titled=True) for each in found.branches), *edges]
    if len("\n".join(lines)) > _MOST_CHARACTERS:
        lines = ["graph LR", *(_node(nodes, each.row, titled=False) for each in found.branches), *edges]
        left_out.append("the titles")
    remark = ["", f"The graph leaves out {' and '.join(left_out)}, or Mermaid would not draw it."]
    return ["```mermaid", *lines, "```", *(remark if left_out else ())]


def _node(nodes: dict[str, str], row: Row, *, titled: bool) -> str:
    parts = [f"{row.id} · {row.state}", headline(row.title, 40)] if titled else [row.id]
    return f'  {nodes[row.id]}["{"<br>".join(map(_label, parts))}"]'


def _label(text: str) -> str:
    """Mermaid reads quotes, brackets, backticks, tags and more inside a label. A code is only a character."""
    return re.sub(r"[!-+/:-@\[-`{-~]", lambda found: f"#{ord(found[0])};", literal(text))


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
