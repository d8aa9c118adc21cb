"""From an id to its row, and from a row to the rows that it names or that name it."""

from dataclasses import dataclass
from typing import Any, Literal

from guildboard.core.errors import AmbiguousError, NotFoundError
from guildboard.core.store import layout
from guildboard.core.text import headline
from guildboard.core.views.board import ITEMS, Board
from guildboard.core.views.item import Item, ProblemRow, Row
from guildboard.core.views.mail import MessageItem
from guildboard.core.views.references import ANY_GAME, bare
from guildboard.core.views.reviews import FindingItem

_MOST_CANDIDATES = 20


@dataclass(frozen=True)
class Link:
    id: str
    direction: Literal["out", "in", "both"]
    row: Row | None
    """None when the id leads nowhere."""

    @property
    def arrow(self) -> str:
        return {"out": "→", "in": "←", "both": "↔"}[self.direction]

    def dead_end(self, board: Board) -> str:
        if self.id.startswith(("o-", "delta-")):
            return "is in a store that guildboard does not read"
        if board.snapshot.loading:
            return "has not been read yet"
        unread = any(problem.severity == "error" for problem in board.snapshot.problems)
        return "leads nowhere" + (" among the files that could be read" if unread else "")


def resolve(board: Board, reference: str) -> list[Item[Any]]:
    """What an id in prose means: a request before a play, and every play that it could be."""
    snapshot, wanted = board.snapshot, bare(reference)
    plays = snapshot.records(layout.PLAYS)
    if reference in plays:
        return [ITEMS[layout.PLAYS](plays[reference])]
    if not reference.startswith(ANY_GAME):
        for store in (layout.REQUESTS, layout.ISSUES, layout.REVIEWS, layout.CTX):
            if file := snapshot.records(store).get(wanted):
                return [ITEMS[store](file)]
    return list(board.plays_by_id.get(wanted, ()))


def links(board: Board, row: Row) -> list[Link]:
    """Outgoing links in the order of the text, then backlinks by id."""
    row = row.subject
    written: dict[str, list[Item[Any]]] = {}
    for mention in board.mentions_as_written(row):
        written.setdefault(mention.order[1], []).append(mention.source)
    incoming = {
        source.id: source
        for reference, sources in written.items()
        if any(target.id == row.id for target in resolve(board, reference))
        for source in sources
    }
    found: dict[str, Link] = {}
    for reference in row.references():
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
    candidates = _exact(board, text) or _exact(board, text.rpartition("#")[0]) or _partial(board, text)
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise NotFoundError(f"{text} {Link(text, 'out', None).dead_end(board)}")
    names = [f"{row.kind}:{row.id}" if row.id == text else row.id for row in candidates]
    listed = [f"{name}  {headline(row.title, 60)}" for name, row in zip(names, candidates, strict=True)]
    more = [f"and {len(listed) - _MOST_CANDIDATES:,} more"] * (len(listed) > _MOST_CANDIDATES)
    raise AmbiguousError("\n  ".join([f"{text} could be:", *listed[:_MOST_CANDIDATES], *more]))


def _exact(board: Board, text: str) -> list[Row]:
    snapshot = board.snapshot
    kind, _, name = text.partition(":")
    if kind in ("member", "game", "lense", "request") and name:
        return [row for row in _exact(board, name) if row.kind == kind]
    holder, _, part = text.partition("/")
    if inbox := snapshot.records(layout.INBOXES).get(holder if part else ""):
        return [message for message in MessageItem.of(inbox) if message.part == part]
    if review := snapshot.records(layout.REVIEWS).get(holder if part else ""):
        ids = [entry.id for entry in review.record.entries]
        return [FindingItem(review, ids.index(part))] if part in ids else []
    if problems := [ProblemRow(problem) for problem in snapshot.problems if problem.path == text]:
        return [problems[0]]
    found: list[Row] = [row for row in resolve(board, text) if row.id == text or not part]
    if [row.kind for row in found] == ["request"]:
        found += resolve(board, ANY_GAME + text)
    if found or not text[:1].isalpha():
        return found
    views = ["games", "lenses", *["members"] * (text in snapshot.actors)]
    return [row for view in views for row in board.rows(view) if row.id == text]


def _partial(board: Board, text: str) -> list[Row]:
    stores = [store for store in ITEMS if store is not layout.INBOXES]
    files = [file for store in stores for key, file in board.snapshot.records(store).items() if text in key]
    return sorted((ITEMS[file.store](file) for file in files), key=lambda row: row.id)
