"""What a form says that it is about, and how each row of a bulk action fared."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from guildboard.core.actions.action import Action
from guildboard.core.actions.perform import Outcome
from guildboard.core.base.doc import Doc, Line, Span
from guildboard.core.base.text import count, dotted, headline
from guildboard.core.live.outbox import Results
from guildboard.core.rows.row import Row
from guildboard.core.views.board import Board
from guildboard.core.views.warnings import early_warnings, question_warnings

_LISTED_ABOVE = 6


def subjects(
    action: Action[Any], rows: Sequence[Row], hidden: Collection[str], done: Iterable[str]
) -> list[Line]:
    """What a form is about. `done` are the steps that an earlier try has written."""
    doc = Doc()
    doc.labelled("already written, and not written again:", ", ".join(done), "warn")
    doc.prose(_heading(action, rows, hidden), "title")
    list_rows(doc, _hidden_first(rows, hidden)[:_LISTED_ABOVE], hidden, 120 if len(rows) == 1 else 50)
    if len(rows) > _LISTED_ABOVE:
        doc.prose(f"and {len(rows) - _LISTED_ABOVE:,} more, listed below (pagedown)", "faint")
    return doc.lines


def warnings(action: Action[Any], board: Board, rows: Sequence[Row]) -> list[Line]:
    doc = Doc()
    for row in rows:
        early = board.work(row).why_early if action.verb == "approve" else []
        whose = f"{row.id}: " if len(rows) > 1 else ""
        for warning in [*early, *(question_warnings if whose else early_warnings)(board, row)]:
            doc.prose(f"▲ {whose}{warning}", "warn")
    return doc.lines


def appendix(rows: Sequence[Row], hidden: Collection[str]) -> list[Line]:
    doc = Doc()
    if rest := _hidden_first(rows, hidden)[_LISTED_ABOVE:]:
        doc.line()
        list_rows(doc, rest, hidden, 50)
    return doc.lines


def results_lines(results: Results, total: int, *, written: bool) -> list[Line]:
    doc, results = Doc(), list(results)  # the writing thread may be adding to them
    failed = sum(not isinstance(result, Outcome) for _, result in results)
    progress = f"{len(results) - failed:,} of {total:,} {'done' if written else 'about to be written'}"
    doc.prose(dotted([progress, f"{failed:,} failed" if failed else None]), "title")
    if len(results) < total:
        doc.prose("Closing this stops the rest.", "faint")
    for intent, result in results:
        if not isinstance(result, Outcome):
            doc.line(("✗ ", "bad"), (f"{intent.target}", "link"))
            doc.prose(str(result), "bad", indent=2)
        elif written:
            doc.line(("✓ ", "good"), dotted([result.summary, *result.notices]))
        else:
            doc.line(("» ", "warn"), f"will {intent.action.doing} {intent.target}")
    return doc.lines


def _heading(action: Action[Any], rows: Sequence[Row], hidden: Collection[str]) -> str:
    unseen = f", {len(hidden):,} hidden" if hidden else ""
    if action.one_write:
        owners = " and ".join(dict.fromkeys(row.key for row in rows))
        return f"{count(len(rows), 'message')} in the inbox of {owners}{unseen}"
    return f"{count(len(rows), 'marked row')}{unseen}" if len(rows) > 1 or hidden else ""


def _hidden_first(rows: Sequence[Row], hidden: Collection[str]) -> list[Row]:
    return sorted(rows, key=lambda row: row.id not in hidden)


def list_rows(doc: Doc, rows: Sequence[Row], hidden: Collection[str], length: int) -> None:
    for row in rows:
        mark: Span = "hidden  " if row.id in hidden else "", "warn"
        doc.line((f"{row.id}  ", "link"), mark, headline(row.title, length))
