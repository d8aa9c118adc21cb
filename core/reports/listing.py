"""The `list` report."""

import base64
import json
from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime

from guildboard.core.base.errors import UsageError
from guildboard.core.base.text import Json, dotted
from guildboard.core.base.times import age
from guildboard.core.kernel import Coverage, Envelope
from guildboard.core.reports import envelope_text, markdown
from guildboard.core.reports.report import Report, derived
from guildboard.core.tasks.tables import by_order
from guildboard.core.views.board import VIEWS, Board, Listed
from guildboard.core.views.needs import set_aside
from guildboard.core.views.query import matching_rows

_COLUMNS = "root reason id state merge severity by place executors age title note"


def list_report(
    board: Board, status: Envelope, view: str, query: str, limit: int | None = None, cursor: str | None = None
) -> Report:
    aside = set_aside(board, view)
    available = len(board.rows(view)) + sum(aside.values())
    page, has_more = page_of(board, view, query, limit, cursor)
    paged = limit is not None or cursor is not None
    own = len(page) if paged else available
    uncovered = board.snapshot.uncovered.get(VIEWS[view].kinds[0])
    expected = own if paged or (status.coverage.expected_count is not None and not uncovered) else None
    coverage = Coverage("page" if paged else "content_root", expected, own, (), len(page), available)
    envelope = derived(f"list.{view.replace('-', '_')}", status, coverage)
    items = [board.summary(row) for row in page]
    next_cursor = _cursor(view, page[-1]) if has_more else None
    listing = {"items": items, "has_more": has_more, "next_cursor": next_cursor, **aside}

    def body() -> list[str]:
        if uncovered:
            return ["", f"{markdown.escape(uncovered)}.", *(item_table(items, board.now) if items else ())]
        if not items:
            nothing = "Nothing needs you" if view == "needs-me" and not available else "No rows"
            return ["", f"{nothing} in what could be read." if envelope.alert else f"{nothing}."]
        lines = item_table(items, board.now)
        return [*lines, "", f"Next page: `--cursor {next_cursor}`"] if has_more else lines

    said = board.actor and f"as {board.actor}", query, *(f"{n:,} {why}" for why, n in aside.items() if n)
    title = dotted([f"{view} in {board.snapshot.root.name}", *said])
    return Report(title[0].upper() + title[1:], listing, envelope, body, envelope_text.omissions(status))


def page_of(
    board: Board, view: str, query: str, limit: int | None, cursor: str | None
) -> tuple[Sequence[Listed], bool]:
    """The rows, and whether more follow. A cursor holds the last row's order, so new rows shift nothing."""
    rows = matching_rows(board, view, query)
    start = 0 if cursor is None else _after(rows, view, cursor)
    page = rows[start : start + limit if limit else None]
    return page, start + len(page) < len(rows)


def item_table(items: Sequence[Json], now: datetime) -> list[str]:
    rows = [dict(item) for item in items]
    for row in rows:
        row.update(age=row["at"] and age(row["at"], now), executors=", ".join(row.get("executors", ())))
    used = [name for name in _COLUMNS.split() if any(row.get(name) for row in rows)]
    return markdown.table([*map(str.capitalize, used)], ([*map(row.get, used)] for row in rows))


def _cursor(view: str, last: Listed) -> str:
    return base64.urlsafe_b64encode(json.dumps([view, *last.order]).encode()).decode().rstrip("=")


def _after(rows: Sequence[Listed], view: str, cursor: str) -> int:
    try:
        made_for, *order = json.loads(base64.urlsafe_b64decode(cursor + "=="))
        if made_for == view and len(order) >= 3:
            return bisect_right(rows, tuple(order), key=by_order)
    except (ValueError, TypeError, RecursionError):
        pass
    raise UsageError(f"--cursor is not one that `list {view}` gave out")
