"""What a form says that it is about, and how each row of a bulk action fared."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from guildboard.core.actions.action import Action
from guildboard.core.actions.fields import Situation
from guildboard.core.actions.perform import Outcome
from guildboard.core.base.doc import Doc, Line, Span
from guildboard.core.base.text import count, dotted, headline
from guildboard.core.live.outbox import Results
from guildboard.core.rows.row import Row
from guildboard.core.views.board import Board
from guildboard.core.views.warnings import early_warnings, question_warnings

_LISTED_ABOVE = 6
_QUOTED_LENGTH = 400


def preamble(
    action: Action[Any],
    board: Board,
    rows: Sequence[Row],
    hidden: Collection[str],
    situation: Situation[Any],
    undo_seconds: float,
    command: Callable[[Mapping[str, str]], str],
    answers: Mapping[str, str],
    code: Sequence[Line],
) -> list[Line]:
    doc = Doc()
    if heading := _heading(action, rows, hidden):
        doc.prose(heading, "title")
    _list(doc, _hidden_first(rows, hidden)[:_LISTED_ABOVE], hidden, 120 if len(rows) == 1 else 50)
    if len(rows) > _LISTED_ABOVE:
        doc.prose(f"and {len(rows) - _LISTED_ABOVE:,} more, listed below (pagedown)", "faint")
    doc.lines += code
    for row in rows:
        early = board.work(row).why_early if action.verb == "approve" else []
        whose = f"{row.id}: " if len(rows) > 1 else ""
        others = question_warnings(board, row) if whose else early_warnings(board, row)
        for warning in [*early, *others]:
            doc.prose(f"▲ {whose}{warning}", "warn")
    if len(rows) <= 1:
        for label, text in action.quotes(situation, answers).items():
            doc.labelled(f"{label}:", headline(text, _QUOTED_LENGTH))
    for caution in action.cautions(answers):
        doc.prose(f"▲ {caution}", "warn")
    doc.labelled("runs:" if len(rows) <= 1 else "runs, for the first:", command(answers))
    who: list[Span] = [("as ", "faint"), (f"{situation.actor}  ", "actor")] if situation.actor else []
    wait = f", after {undo_seconds:g} s to undo" if undo_seconds else ""
    doc.line(*who, (action.effect, "faint"), (f" Final{wait}." if action.is_final(answers) else "", "warn"))
    if any(field.place != "command" for field in action.fields):
        doc.gap()
    return doc.lines


def appendix(rows: Sequence[Row], hidden: Collection[str]) -> list[Line]:
    doc = Doc()
    if rest := _hidden_first(rows, hidden)[_LISTED_ABOVE:]:
        doc.line()
        _list(doc, rest, hidden, 50)
    return doc.lines


def steps_written(done: Mapping[str, str]) -> list[Line]:
    doc = Doc()
    doc.labelled("already written, and not written again:", ", ".join(done), "warn")
    return doc.lines


def results_lines(results: Results, total: int, *, written: bool) -> list[Line]:
    doc = Doc()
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


def _list(doc: Doc, rows: Sequence[Row], hidden: Collection[str], length: int) -> None:
    for row in rows:
        doc.line(
            (f"{row.id}  ", "link"),
            ("hidden  " if row.id in hidden else "", "warn"),
            headline(row.title, length),
        )
