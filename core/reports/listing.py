"""The `list` and `search` reports."""

import base64
import json
from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any, cast

from guildboard.core.base.doc import unstyled
from guildboard.core.base.errors import UsageError
from guildboard.core.base.text import dotted, headline
from guildboard.core.base.times import age
from guildboard.core.details.hits import hit_in, lines_of
from guildboard.core.kernel import Coverage, Envelope
from guildboard.core.reports import envelope_text, markdown, shapes
from guildboard.core.reports.report import Report, derived, view_report
from guildboard.core.tasks.tables import by_order
from guildboard.core.views.board import VIEWS, Board, Listed
from guildboard.core.views.needs import queue
from guildboard.core.views.query import matching_rows, words_of

_COLUMNS = ("root", "reason", "id", "state", "merge", "severity", "by", "executors", "age", "title", "note")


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


def item_table(items: Sequence[shapes.ItemJson], now: datetime) -> list[str]:
    rows: list[dict[str, Any]] = [
        {
            **item,
            "age": item["at"] and age(item["at"], now),
            "executors": ", ".join(item.get("executors", ())),
        }
        for item in items
    ]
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
