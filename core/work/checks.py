"""What the user's commands have said of a request's change. A result belongs to its commit."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from guildboard.core.base.doc import Role, Span
from guildboard.core.git.changes import CodeChange
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import earlier_rounds
from guildboard.core.tasks.tables import Tables
from guildboard.core.user.runs import NOT_STARTED, Run

CheckResult = Literal["running", "passed", "failed", "unknown"]
_RAN = ("running", "passed", "failed", "unknown")
_MARKS: dict[CheckResult, tuple[str, Role]] = {
    "failed": ("✗", "bad"),
    "unknown": ("?", "warn"),
    "running": ("»", "accent"),
    "passed": ("✓", "good"),
}
"""The gravest first."""


class Check(NamedTuple):
    run: Run
    is_old: bool
    """Whether the head has moved on since."""

    @property
    def result(self) -> CheckResult:
        state = self.run.state
        if self.is_old or self.run.ending.startswith(NOT_STARTED):
            return "unknown"
        return state if state in ("running", "passed", "failed") else "unknown"

    @property
    def words(self) -> Span:
        run, (mark, role) = self.run, _MARKS[self.result]
        if self.is_old:
            return f"{mark} {run.command} ran for an older commit, {run.commit[:7]}", role
        return f"{mark} {run.command} {run.ending or run.state} on {run.commit[:7]}", role

    def summary(self) -> dict[str, Any]:
        run = self.run
        return {"command": run.command, "commit": run.commit, "result": self.result, "outdated": self.is_old}


def checks_of(tables: Tables, request: Row, changes: Sequence[CodeChange]) -> list[Check]:
    """Each command's latest run on each head, or else its latest on the task."""
    runs = _by_commit_and_record(tables)
    if not (runs and changes):
        return []
    current = {(run.command, run.commit): run for each in changes for run in runs.get(each.head, ())}
    rounds = [*earlier_rounds(tables, request)[::-1], request]
    if not request.done:  # until it has work of its own, its branch is that of the round before
        current, rounds = {key: run for key, run in current.items() if run.record == request.id}, [request]
    old = {run.command: run for row in rounds for run in runs.get(row.id, ())}
    for command, _ in current:
        old.pop(command, None)
    return [*(Check(run, False) for run in current.values()), *(Check(run, True) for run in old.values())]


def check_mark(checks: Sequence[Check]) -> Span:
    """For a row: the gravest result, with the start of its command's name."""
    gravest = min(checks, key=lambda each: list(_MARKS).index(each.result), default=None)
    return (f" {gravest.words[0][0]} {gravest.run.command[:5]}", gravest.words[1]) if gravest else ("", "")


def refusal_of(tables: Tables, changes: Sequence[CodeChange]) -> str:
    """Why the last merge of these changes did not land."""
    refused = tables.once("refusals", lambda: [run for run in tables.viewer.runs if run.state == "refused"])
    return next((run.ending for run in refused for each in changes if each.head == run.commit), "")


def run_words(run: Run) -> str:
    return (run.ending or run.state) + (f" on {run.commit[:7]}" if run.commit else "")


def _by_commit_and_record(tables: Tables) -> dict[str, list[Run]]:
    def group() -> dict[str, list[Run]]:
        groups: dict[str, list[Run]] = {}
        for run in (each for each in tables.viewer.runs if each.commit and each.state in _RAN):
            groups.setdefault(run.commit, []).append(run)
            groups.setdefault(run.record, []).append(run)
        return groups

    return tables.once("checks", group)
