"""Everything that is linked to a record, in both directions and at any depth."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import all_rounds
from guildboard.core.views.board import Board
from guildboard.core.views.links import Link, links

MOST_SHOWN = 200
_ENDS = ("request", "message")


class Branch(NamedTuple):
    row: Row
    arrow: str
    """How its parent is linked to it."""
    depth: int
    drawing: str
    """The tree's lines to the left of it."""


class Thread(NamedTuple):
    branches: list[Branch]
    """The nearest records, in the order of a tree."""
    links: list[tuple[str, str]]
    """Among those: who names whom."""
    size: int


def thread(board: Board, start: Row) -> Thread:
    """Breadth first, so that each record hangs by its shortest way from the start, and only once.

    That of a request starts with its task's rounds. It names other tasks and mail, and does not enter them.
    """
    rounds = all_rounds(board, start) if start.kind == "request" else []
    others = [row for row in rounds if row.id != start.id]
    task = {row.id for row in rounds}
    seen = {start.id, *task}
    shown: dict[str, list[Link]] = {id: [] for id in seen}
    shown[start.id] = [Link(row.id, "out" if row.id < start.id else "in", row) for row in others]
    named = []
    waiting = deque([start, *others])
    while waiting:
        row = waiting.popleft()
        for link in links(board, row):
            if link.row is None:
                continue
            if link.direction != "in" and row.id in shown:
                named.append((row.id, link.id))
            is_own = not task or row.id in task
            if link.id not in seen and (is_own or (row.kind not in _ENDS and link.row.kind == "message")):
                seen.add(link.id)
                waiting.append(link.row)
                if len(shown) < MOST_SHOWN:
                    shown[row.id].append(link)
                    shown[link.id] = []
    branches = [Branch(start, "", 0, ""), *_below(start, shown, 1, "")]
    return Thread(branches, [pair for pair in named if pair[1] in shown], len(seen))


def _below(parent: Row, children: dict[str, list[Link]], depth: int, lines: str) -> Iterator[Branch]:
    for link in children[parent.id]:
        assert link.row
        last = link is children[parent.id][-1]
        yield Branch(link.row, link.arrow, depth, lines + ("└" if last else "├"))
        yield from _below(link.row, children, depth + 1, lines + ("  " if last else "│ "))
