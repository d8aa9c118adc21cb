"""The `global` and `roots list` reports."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any, cast

from guildboard.core.envelope import seal
from guildboard.core.reports import markdown, shapes, verdict
from guildboard.core.reports.lock import lock_state, lock_words
from guildboard.core.reports.records import item_table
from guildboard.core.reports.report import Report
from guildboard.core.reports.survey import Standing, Survey
from guildboard.core.store import layout
from guildboard.core.store.files import printable
from guildboard.core.store.lock import LOCK_NAME
from guildboard.core.times import stamp
from guildboard.core.views.board import Board
from guildboard.core.views.counts import counts
from guildboard.core.views.item import ProblemRow
from guildboard.core.views.needs import last_concern, unanswered

Items = Iterator[dict[str, Any]]
_GRAVE = ("critical", "high")


def _needs(board: Board) -> Items:
    return (row.summary() for row in board.rows("needs-me"))


def _decisions(board: Board) -> Items:
    return (item.summary() for item in board.live_requests if item.state == "pending")


def _risks(board: Board) -> Items:
    for problem in board.snapshot.problems:
        yield {**ProblemRow(problem).summary(), "reason": "problem", "severity": problem.severity}
    lock = board.snapshot.lock
    if lock.stuck(board.now):
        said = {
            "title": lock_words(lock_state(lock)),
            "state": lock.state,
            "at": lock.since and stamp(lock.since),
        }
        yield {"id": LOCK_NAME, "kind": "lock", **said, "reason": "stuck_lock"}
    for row in board.rows("findings"):
        if any(severity in _GRAVE for severity in row.facet("severity")):
            yield {**row.summary(), "reason": "finding"}
    for item in board.items(layout.ISSUES):
        if item.state in ("open", "in_progress") and item.record.severity in _GRAVE:
            yield {**item.summary(), "reason": "issue"}
    for item in board.items(layout.REQUESTS):
        if (raised := last_concern(item.record)) and unanswered(item, raised, board):
            yield {**item.summary(), "at": raised, "reason": "unanswered_concern"}


_LISTS: dict[str, Callable[[Board], Items]] = {"needs-me": _needs, "decisions": _decisions, "risks": _risks}


def global_report(survey: Survey, kind: str, now: datetime, window: int) -> Report:
    envelope = survey.envelope(now, window, f"global.{kind.replace('-', '_')}")
    if kind == "summary":
        summary: shapes.Summary = {"roots": [summarise(each, now, window) for each in survey.standings]}
        return Report(
            "All roots", summary, envelope, lambda: _trouble(survey) + _summary_table(survey, now, window)
        )
    items = [
        cast(shapes.Item, {"root": each.name, **item})
        for each in survey.standings
        if each.available_board
        for item in _LISTS[kind](each.available_board)
    ]
    across: shapes.Across = {"items": items, "roots": [_state(each) for each in survey.standings]}

    def body() -> list[str]:
        nothing = ["", "None in what could be read." if envelope.alert else "None."]
        return _trouble(survey) + (item_table(items, now) if items else nothing)

    return Report(f"{kind.capitalize()} across all roots", across, envelope, body)


def roots_report(survey: Survey, now: datetime, window: int) -> Report:
    """Certifies the registry and that each root is there, not what the roots hold."""
    whole = survey.envelope(now, window).model_dump(mode="json")
    gone = [each for each in whole["coverage"]["omitted"] if each["reason"] == "unavailable_root"]
    there = sum(not each.cause for each in survey.standings)
    coverage = {**whole["coverage"], "included_count": there, "omitted": gone}
    envelope = seal({**whole, "projection": "roots", "sources": whole["sources"][:1], "coverage": coverage})
    roots: shapes.Roots = {"roots": [_state(each) for each in survey.standings]}
    rows = [(each["name"], each["path"], each["cause"] or "available") for each in roots["roots"]]
    return Report(
        "Registered roots",
        roots,
        envelope,
        lambda: markdown.table(["Name", "Path", "State"], rows) if rows else _trouble(survey),
    )


def summarise(standing: Standing, now: datetime, window: int) -> shapes.RootSummary:
    board = standing.available_board
    envelope = standing.board.snapshot.envelope(now, window) if standing.board else None
    return {
        **_state(standing),
        "alert": envelope.alert if envelope else True,
        "alert_reasons": envelope.alert_reasons
        if envelope
        else ["incomplete_coverage", "unreadable_sources"],
        "needs_me": len(board.rows("needs-me")) if board else None,
        "counts": cast(shapes.Counts, counts(board.snapshot, board.actor)) if board else None,
        "lock": lock_state(board.snapshot.lock) if board else None,
    }


def headline_counts(summary: shapes.RootSummary) -> dict[str, str]:
    """The few numbers that stand for a root; `?` where a store could not be listed."""
    counted: Any = summary["counts"] or {}
    wanted = {
        "pending": ("requests", "pending"),
        "open issues": ("issues", "open"),
        "unread": ("inbox", "unread"),
    }
    found = {label: (counted.get(store) or {}).get(state) for label, (store, state) in wanted.items()}
    return {
        label: "?" if n is None else f"{n:,}"
        for label, n in {"need me": summary["needs_me"], **found}.items()
    }


def _state(standing: Standing) -> shapes.RootState:
    folder = standing.board.snapshot.config.content_root if standing.board else standing.config_path.parent
    return {
        "name": standing.name,
        "path": printable(folder),
        "available": not standing.cause,
        "cause": standing.cause,
    }


def _trouble(survey: Survey) -> list[str]:
    causes = [
        survey.cause,
        *(f"{each.name} is unavailable: {each.cause}" for each in survey.standings if each.cause),
    ]
    return [line for cause in causes if cause for line in ("", markdown.escape(cause))]


def _summary_table(survey: Survey, now: datetime, window: int) -> list[str]:
    rows = []
    for each in survey.standings:
        summary, board = summarise(each, now, window), each.available_board
        words = verdict.verdict(board.snapshot.envelope(now, window)) if board else [("unavailable", "bad")]
        lock = lock_words(summary["lock"]) if summary["lock"] else "?"
        rows.append(
            [each.name, " · ".join(text for text, _ in words), *headline_counts(summary).values(), lock]
        )
    header = ["Root", "View", "Need me", "Pending", "Open issues", "Unread", "Lock"]
    return markdown.table(header, rows) if rows else []
