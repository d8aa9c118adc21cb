"""From an id to its row, and from a row to those that it names or that name it, at any depth."""

import re
from collections import deque
from collections.abc import Iterator
from operator import attrgetter
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from guildboard.core.base.errors import AmbiguousError, NotFoundError
from guildboard.core.base.groups import grouped
from guildboard.core.base.text import headline
from guildboard.core.kinds import BY_SOURCE, INBOXES, KINDS, PLAYS, REVIEWS
from guildboard.core.prose.ids import ANY_GAME, bare, shown_as
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import all_rounds
from guildboard.core.views.board import Board
from guildboard.core.views.needs import problem_row, trouble_rows

MOST_SHOWN = 200
_ENDS = ("request", "message")
_MOST_CANDIDATES = 20
_LINKED = [kind for kind in KINDS if kind.numbering and kind.linked and kind is not PLAYS]
_NAMED = [kind for kind in KINDS if not kind.numbering and kind.in_directory]


class Link(NamedTuple):
    id: str
    direction: Literal["out", "in", "both"]
    row: Row | None
    """None when the id leads nowhere."""

    @property
    def arrow(self) -> str:
        return {"out": "→", "in": "←", "both": "↔"}[self.direction]


def dead_end(board: Board) -> str:
    """What to say of an id that no row has."""
    if board.snapshot.loading:
        return "has not been read yet"
    unread = any(problem.severity == "error" for problem in board.snapshot.problems)
    return "leads nowhere" + (" among the files that could be read" if unread else "")


def resolve(board: Board, reference: str) -> list[Row]:
    """What an id in prose means: a request before a play, and every play that it could be."""
    if play := board.row(PLAYS, reference):
        return [play]
    if not reference.startswith(ANY_GAME):
        for kind in _LINKED:
            if row := board.row(kind, bare(reference)):
                return [row]
    return list(board.plays_by_id.get(bare(reference), ()))


def links(board: Board, row: Row) -> list[Link]:
    """Outgoing links in the order of the text, then backlinks by id."""
    incoming = {
        mention.source.id: mention.source
        for reference, mentions in grouped(board.mentions(row), attrgetter("written")).items()
        if any((target.id, target.kind) == (row.id, row.kind) for target in resolve(board, reference))
        for mention in mentions
    }
    found: dict[str, Link] = {}
    for reference in row.references:
        targets = resolve(board, reference)
        for target in targets:
            found[target.id] = Link(target.id, "both" if target.id in incoming else "out", target)
        if not targets:
            found[bare(reference)] = Link(bare(reference), "out", None)
    for key in sorted(incoming):
        found.setdefault(key, Link(key, "in", incoming[key]))
    found.pop(row.id, None)
    return list(found.values())


def lookup(board: Board, text: str) -> Row:
    """The row with this id, or else the only one whose id has this part. Raises if there is not just one."""
    exact = _exact(board, text) or _exact(board, text.rpartition("#")[0])
    candidates = exact or _shown(board, text) or _partial(board, text)
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise NotFoundError("; ".join([f"{text} {dead_end(board)}", *_why_unread(board, text)]))
    lines = [f"{text} could be:"]
    for row in candidates[:_MOST_CANDIDATES]:
        name = f"{row.kind}:{row.id}" if row.id == text else row.id
        lines.append(f"{name}  {headline(row.title, 60)}")
    if len(candidates) > _MOST_CANDIDATES:
        lines.append(f"and {len(candidates) - _MOST_CANDIDATES:,} more")
    raise AmbiguousError("\n  ".join(lines))


def _why_unread(board: Board, text: str) -> list[str]:
    """The cause for each unreadable file that is named after a part of this id."""
    parts = re.split("[:/#]", text)
    return [
        f"{problem.path}: {problem.message}"
        for problem in board.snapshot.problems
        if problem.severity == "error" and PurePosixPath(problem.path).stem in parts
    ]


def _exact(board: Board, text: str) -> list[Row]:
    noun, _, name = text.partition(":")
    for kind in KINDS:
        if noun == kind.noun and name:
            found = [row for row in _exact(board, name) if row.kind == noun]
            return found or [row for row in [board.row(kind, name)] if row]
    holder, _, part = text.partition("/")
    for kind in (INBOXES, REVIEWS):
        file = board.snapshot.records(kind).get(holder)
        if file and part and (parts := [row for row in file.rows if row.id == text]):
            return parts[:1]
    warned = (problem_row(problem) for problem in board.snapshot.problems if problem.path == text)
    if troubles := [row for row in (*trouble_rows(board), *warned) if row.id == text]:
        return troubles[:1]
    found = [row for row in resolve(board, text) if row.id == text or not part]
    if [row.kind for row in found] == ["request"]:
        found += resolve(board, ANY_GAME + text)
    if not text[:1].isalpha():
        found = found or [row for kind in KINDS if not kind.linked and (row := board.row(kind, text))]
    if found or not text[:1].isalpha():
        return found
    return [row.subject for kind in _NAMED for row in board.rows(kind.listed_as) if row.id == text]


def _shown(board: Board, text: str) -> list[Row]:
    """Those that a list shows under this short id. A kind that prose can mean comes first."""
    found = [row for row in _partial(board, text[-9:]) if text in shown_as(row.id)]
    return [row for row in found if BY_SOURCE[row.source_id].linked] or found


def _partial(board: Board, text: str) -> list[Row]:
    kinds = [kind for kind in KINDS if kind is not INBOXES and kind.noun != "member"]
    files = (file for kind in kinds for key, file in board.snapshot.records(kind).items() if text in key)
    return sorted((file.rows[0] for file in files), key=lambda row: row.id)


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
