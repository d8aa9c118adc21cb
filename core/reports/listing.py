"""The `list` report."""

import base64
import json
from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

from guildboard.core.base.errors import UsageError
from guildboard.core.base.text import dotted
from guildboard.core.base.times import age
from guildboard.core.kernel import Coverage, Envelope
from guildboard.core.reports import envelope_text, markdown, shapes
from guildboard.core.reports.report import Report, derived
from guildboard.core.tasks.tables import by_order
from guildboard.core.views.board import VIEWS, Board, Listed
from guildboard.core.views.needs import queue
from guildboard.core.views.query import matching_rows

_COLUMNS = (
    "root",
    "reason",
    "id",
    "state",
    "merge",
    "severity",
    "by",
    "place",
    "executors",
    "age",
    "title",
    "note",
)


def list_report(
    board: Board,
    status: Envelope,
    view: str,
    query: str = "",
    limit: int | None = None,
    cursor: str | None = None,
) -> Report:
    snoozed = len(queue(board).snoozed) if view == "needs-me" else 0
    waiting = len(queue(board).waiting) if view == "needs-me" else 0
    available = len(board.rows(view)) + snoozed + waiting
    page, has_more = page_of(board, view, query, limit, cursor)
    paged = limit is not None or cursor is not None
    own = len(page) if paged else available
    counted = (
        status.coverage.expected_count is not None and VIEWS[view].kinds[0] not in board.snapshot.uncovered
    )
    coverage = Coverage(
        scope="page" if paged else "content_root",
        expected_count=own if paged or counted else None,
        included_count=own,
        shown_count=len(page),
        available_count=available,
    )
    envelope = derived(f"list.{view.replace('-', '_')}", status, coverage)
    items = [cast(shapes.ItemJson, board.summary(row)) for row in page]
    next_cursor = _cursor(view, page[-1]) if has_more else None
    listing: shapes.ListingJson = {"items": items, "has_more": has_more, "next_cursor": next_cursor}
    if view == "needs-me":
        listing["snoozed"], listing["waiting"] = snoozed, waiting

    def body() -> list[str]:
        if uncovered := board.snapshot.uncovered.get(VIEWS[view].kinds[0]):
            return ["", f"{markdown.escape(uncovered)}.", *(item_table(items, board.now) if items else ())]
        if not items:
            nothing = "Nothing needs you" if view == "needs-me" and not available else "No rows"
            return ["", f"{nothing} in what could be read." if envelope.alert else f"{nothing}."]
        lines = item_table(items, board.now)
        return [*lines, "", f"Next page: `--cursor {next_cursor}`"] if has_more else lines

    title = dotted(
        [
            f"{view} in {board.snapshot.root.name}",
            board.actor and f"as {board.actor}",
            query,
            f"{snoozed:,} snoozed" if snoozed else None,
            f"{waiting:,} waiting" if waiting else None,
        ]
    )
    return Report(title[0].upper() + title[1:], listing, envelope, body, envelope_text.omissions(status))


def page_of(
    board: Board, view: str, query: str, limit: int | None, cursor: str | None
) -> tuple[Sequence[Listed], bool]:
    """The rows, and whether more follow. A cursor holds the last row's order, so new rows shift nothing."""
    rows = matching_rows(board, view, query)
    start = 0 if cursor is None else _after(rows, view, cursor)
    page = rows[start : start + limit if limit else None]
    return page, start + len(page) < len(rows)


def item_table(items: Sequence[shapes.ItemJson], now: datetime) -> list[str]:
    rows: list[dict[str, Any]] = [dict(item) for item in items]
    for row in rows:
        row.update(age=row["at"] and age(row["at"], now), executors=", ".join(row.get("executors", ())))
    used = [name for name in _COLUMNS if any(row.get(name) for row in rows)]
    return markdown.table(
        [name.capitalize() for name in used], ([row.get(name) for name in used] for row in rows)
    )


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
