"""The rows of what needs a fix: files that cannot be read, and commands that ended badly."""

from guildboard.core.base.text import dotted, headline
from guildboard.core.base.times import epoch
from guildboard.core.prose.ids import ids_in
from guildboard.core.rows.row import TROUBLE_SECONDS, Cell, Rank, Row, by_name, new_row, oldest_first
from guildboard.core.store.contents import Problem
from guildboard.core.tasks.tables import Tables
from guildboard.core.user.runs import Run


def trouble_rows(tables: Tables) -> list[Row]:
    errors = (problem for problem in tables.snapshot.problems if problem.severity == "error")
    return [*map(problem_row, errors), *_run_rows(tables)]


def _run_rows(tables: Tables) -> list[Row]:
    """The commands that ended badly: for whoever steers, and for whoever pressed the key."""
    running = {run.name for run in tables.viewer.runs if run.state == "running"}
    return [
        _run_row(run)
        for run in tables.viewer.runs
        if run.needs_a_fix and (run.state != "held" or run.entry in running)
        if tables.now.timestamp() - epoch(run.at) < TROUBLE_SECONDS
        if tables.steers or tables.actor is None or (run.actor == tables.actor and not run.rule)
    ]


def _run_row(run: Run) -> Row:
    about = dotted([run.actor and f"for {run.actor}", run.record])
    fields = {
        "command": run.command,
        "actor": run.actor,
        "record": run.record,
        "output": run.output,
        "log": str(run.log),
    }
    return new_row(
        "run",
        f"run-{run.name}",
        run.state,
        title=headline(dotted([f"{run.command} {run.ending}", about])),
        at=run.at,
        order=oldest_first(Rank.PROBLEM, run.at, run.name),
        cells=[Cell("✗ command", "bad", 9)],
        fields=fields,
        references=ids_in(run.record),
    )


def problem_row(problem: Problem) -> Row:
    where = "" if problem.source_id == "content_root" else f"{problem.path}: "
    return new_row(
        "problem",
        problem.path,
        "unreadable" if problem.severity == "error" else "warning",
        title=where + headline(problem.message),
        order=by_name(Rank.PROBLEM, problem.path),
        cells=[Cell("✗ error", "bad", 8)],
    )
