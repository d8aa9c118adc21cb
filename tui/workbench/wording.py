"""What a pane says: its title, its rows, and why it is empty."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime

from guildboard.core.envelope import Envelope
from guildboard.core.reports.verdict import verdict
from guildboard.core.spans import Line, Span, separated
from guildboard.core.text import count
from guildboard.core.times import age
from guildboard.core.views.activity import sparkline
from guildboard.core.views.board import VIEWS, Board
from guildboard.core.views.index import position
from guildboard.core.views.item import Row
from guildboard.tui.cells import fit
from guildboard.tui.keys import PANES
from guildboard.tui.shell import ALWAYS_OPEN
from guildboard.tui.workbench.pane import Pane

_WAITING = {
    "requests": "pending",
    "issues": "open",
    "inbox": "unread",
    "all-mail": "unread",
    "plays": "suspended",
}
_NONE = {"inbox": "mail", "all-mail": "mail", "findings": "open findings", "ctx": "ctx facts"}
_SHORT_NAMES = ("Needs", "Reqs", "Issues", "Inbox", "Plays", "Revs", "Act", "Dir")
_LEAST_TITLE = 26


def waiting(board: Board, view: str) -> tuple[int, str]:
    """How many of a view's rows call for attention, and the word for them."""
    rows = board.rows(view)
    if view == "activity":
        return len(board.new_events), "new"
    if view in ("reviews", "findings"):
        found = len(board.rows("findings")) - _broken(board.rows("findings"))
        return found, "open finding" if found == 1 else "open findings"
    if state := _WAITING.get(view):
        # They sort first, after the files that cannot be read.
        return bisect_left(rows, True, _broken(rows), key=lambda row: row.state != state) - _broken(
            rows
        ), state
    return (len(rows) if view == "needs-me" else 0), ""


def _broken(rows: Sequence[Row]) -> int:
    return position(rows, (0,))


def certainty(board: Board, view: str) -> str:
    """What follows a count: nothing if its stores were counted, `…` while they load, else `?`."""
    holdings = [board.snapshot.holdings[store] for store in VIEWS[view]]
    if all(holding.counted for holding in holdings):
        return ""
    return "…" if any(holding.reading.status == "not_read" for holding in holdings) else "?"


def _number(value: int, doubt: str) -> str:
    return f"{value:,}" if not doubt else f"{value:,}+{doubt}" if value else doubt


def title(number: int, pane: Pane, focused: bool) -> list[Span]:
    board, view = pane.board, pane.view
    rows, doubt = board.rows(view), certainty(board, view)
    broken = _broken(rows)
    urgent, word = waiting(board, view)
    everyone = view == "all-mail" or (view == "inbox" and board.role != "member")
    parts: list[Span] = [
        (f"{number} {PANES[number]}", "heading" if focused else "title"),
        ("all" if everyone else "" if view == pane.views[0] else view, "accent"),
        (f"{urgent:,} {word}" if urgent and word else "", "warn"),
        (f"{broken:,} unreadable" if broken else "", "bad"),
    ]
    if pane.query:
        parts += [(f"{len(pane.rows):,} of {_number(len(rows), doubt)}", ""), (f"/{pane.query}", "accent")]
    elif view != "findings" or doubt:
        parts.append((_number(len(rows) - broken, doubt), "warn" if urgent and not word else "faint"))
    parts.append((f"{len(pane.marks):,} marked" if pane.marks else "", "accent"))
    if view == "activity":
        parts.append((sparkline(rows, board.now.timestamp()), "link"))
    collapsed = number >= ALWAYS_OPEN and not focused
    return [(" " * collapsed, ""), *separated(parts), (" " * collapsed, "")]


def tab(number: int, pane: Pane, focused: bool, brevity: int) -> list[Span]:
    """The pane in the strip of a narrow terminal: its name in full, shortened, or left out."""
    urgent, doubt = waiting(pane.board, pane.view)[0], certainty(pane.board, pane.view)
    name = (PANES[number], _SHORT_NAMES[number], _SHORT_NAMES[number] * focused, "")[brevity]
    label = f"{number} {name}".strip()
    counted = f"·{_number(urgent, doubt)}" if urgent or doubt else ""
    return [(label, "chosen" if focused else "faint"), (counted, "warn")]


def row_spans(row: Row, pane: Pane, now: datetime, width: int) -> list[Span]:
    board = pane.board
    flag: Span = ("■" if row.subject.id in pane.marks else " ", "accent")
    timeless = not row.at and row.subject.kind in ("problem", "lense", "member")
    new = board.is_new(row)
    when = " " if timeless else f" {'•' * new + age(row.at, now):>4} "
    room = width - 1 - len(when)
    spans = [flag]
    for n, cell in enumerate(row.cells(board)):
        if room - cell.width - 1 < (_LEAST_TITLE if n else 8):
            break
        spans.append((fit(cell.text, cell.width) + " ", cell.role))
        room -= cell.width + 1
    return [*spans, (fit(row.title, room), "faint" if row.done else ""), (when, "link" if new else "faint")]


def why_empty(pane: Pane, envelope: Envelope) -> list[Line]:
    """A conclusion never comes without the alert that qualifies it."""
    board, view = pane.board, pane.view
    holding = board.snapshot.holdings[VIEWS[view][0]]
    if certainty(board, view) == "…":
        text = "Still reading…"
    elif certainty(board, view) and view != "needs-me":
        text = "This could not be read, so what it holds is unknown."
    elif pane.query and (rows := board.rows(view)):
        text = f"None of {count(len(rows), 'row')} matches the filter."
    elif view == "needs-me":
        text = "Nothing was waiting in what was read." if envelope.alert else "Nothing needs you."
    elif len(VIEWS[view]) == 1 and holding.contents.absent:
        text = f"No {_NONE.get(view, view)}: there is no {holding.contents.path}/ directory yet."
    elif view == "inbox" and board.role == "member":
        text = f"No mail for {board.actor}."
    else:
        text = f"No {_NONE.get(view, view)} yet." if view != "findings" else "No open findings."
    alerts = separated(span for span in verdict(envelope, named=0) if span[1] != "good")
    return [Line((("▲ ", "bad"), *alerts, (f": {text}", "faint")) if envelope.alert else ((text, "faint"),))]
