"""The detail of a row that has no record: a file that cannot be read, or a command that ended badly."""

from contextlib import suppress
from pathlib import Path

from guildboard.core.base.errors import UnreadableError
from guildboard.core.base.text import without_colours
from guildboard.core.details.page import Page
from guildboard.core.kinds import BY_SOURCE
from guildboard.core.rows.row import Row
from guildboard.core.store.contents import Problem
from guildboard.core.views.board import Board

_LINES_BEFORE = 2
_LINES_AFTER = 6
_LONGEST_LINE = 300


def problem_of(board: Board, row: Row) -> Problem:
    repaired = Problem("", row.id, "warning", "It is no longer unreadable.")
    return next((problem for problem in board.snapshot.problems if problem.path == row.id), repaired)


def file_of(board: Board, problem: Problem) -> Path | None:
    """None where the problem is no file's, or the file could not even be opened."""
    snapshot = board.snapshot
    if problem.source_id == "config":
        return snapshot.root.config_path
    if kind := BY_SOURCE.get(problem.source_id):
        contents = snapshot.stores[kind].contents
        for name, file in contents.gaps.broken.items():
            if file.digest and contents.locate(name) == problem.path:
                return snapshot.config.directory(kind.directory) / name
    return None


def describe_problem(page: Page) -> None:
    problem = problem_of(page.board, page.row)
    page.prose("The content root" if problem.source_id == "content_root" else problem.path, "title")
    page.prose(problem.message, "bad" if problem.severity == "error" else "warn")
    if problem.severity != "error":
        return
    page.gap()
    if path := file_of(page.board, problem):
        with suppress(FileNotFoundError, UnreadableError):
            _excerpt(page, page.board.snapshot.root.files.read(str(path), follow=True), problem.line)
    page.gap()
    if problem.source_id == "config":
        page.prose("Its last good settings stay in use for reading. Nothing is written meanwhile.", "faint")
    else:
        page.prose("What it holds is missing from every list until it can be read.", "faint")


def _excerpt(page: Page, data: bytes, bad: int | None) -> None:
    lines = data.splitlines()
    middle = min(bad or 1, len(lines))
    for number in range(max(1, middle - _LINES_BEFORE), min(len(lines), middle + _LINES_AFTER) + 1):
        text = lines[number - 1][:_LONGEST_LINE].decode(errors="backslashreplace")
        wrong = bad is not None and number == middle
        page.line((f"{'▶' if wrong else ' '}{number:>4} │ ", "faint"), (text, "bad" if wrong else ""), hang=8)


def describe_run(page: Page) -> None:
    fields = page.row.fields
    page.prose(page.row.title, "title")
    page.labelled("log:", fields["log"])
    if fields["output"]:
        page.heading("The end of its output")
        page.prose(without_colours(fields["output"]))
