"""The detail of a file that cannot be read."""

from guildboard.core.details.page import Page
from guildboard.core.rows.row import Row
from guildboard.core.store.contents import Problem
from guildboard.core.views.board import Board


def problem_of(board: Board, row: Row) -> Problem:
    repaired = Problem("", row.id, "warning", "It is no longer unreadable.")
    return next((problem for problem in board.snapshot.problems if problem.path == row.id), repaired)


def describe_problem(page: Page) -> None:
    problem = problem_of(page.board, page.row)
    page.prose("The content root" if problem.source_id == "content_root" else problem.path, "title")
    page.gap()
    page.prose(problem.message, "bad" if problem.severity == "error" else "warn")
    page.gap()
    if problem.severity != "error":
        return
    if problem.source_id == "config":
        page.prose("Its last good settings stay in use for reading. Nothing is written meanwhile.", "faint")
    else:
        page.prose("What it holds is missing from every list until it can be read.", "faint")
