"""What the user's commands have said of a request's change. A result belongs to its commit."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from guildboard.core.base.spans import Role, Span
from guildboard.core.git.changes import CodeChange
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import earlier_rounds
from guildboard.core.tasks.tables import Tables
from guildboard.core.user.runs import NOT_STARTED, Run
from guildboard.core.views.in_git import known_changes

CheckResult = Literal["running", "passed", "failed", "unknown"]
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


def checks_of(tables: Tables, request: Row, changes: Sequence[CodeChange] | None = None) -> list[Check]:
    """Each command's latest run on each head, or else its latest on the task."""
    runs = _by_commit_and_record(tables)
    if not runs or request.kind != "request":
        return []
    changes = known_changes(tables, request) if changes is None else changes
    current = {(run.command, run.commit): run for each in changes for run in runs.get(each.head, ())}
    rounds = [*earlier_rounds(tables, request)[::-1], request] if changes else []
    old = {run.command: run for row in rounds for run in runs.get(row.id, ())}
    for command, _ in current:
        old.pop(command, None)
    return [*(Check(run, False) for run in current.values()), *(Check(run, True) for run in old.values())]


def check_mark(tables: Tables, request: Row) -> Span:
    """For its row: the gravest result, with the start of its command's name."""
    gravest = min(checks_of(tables, request), key=lambda each: list(_MARKS).index(each.result), default=None)
    return (f" {gravest.words[0][0]} {gravest.run.command[:5]}", gravest.words[1]) if gravest else ("", "")


def unmet_checks(
    tables: Tables, request: Row, changes: Sequence[CodeChange], required: Sequence[str]
) -> Iterator[str]:
    """Those that failed, and the `required` ones that have not passed on each head."""
    checks = checks_of(tables, request, changes)
    results = {(each.run.command, each.run.commit): each.result for each in checks}
    for head in (each.head for each in changes if each.is_open):
        for name in dict.fromkeys([*required, *(name for name, _ in results)]):
            result = results.get((name, head))
            if result == "failed" or (result != "passed" and name in required):
                yield f"{name} has not passed on {head[:7]}"


def runs_on(tables: Tables, row: Row) -> list[Run]:
    """Its checks, then every other run on it, the latest first."""
    own = (run for run in tables.viewer.runs[::-1] if run.record == row.id and not run.is_notice)
    return list({run.name: run for run in (*(each.run for each in checks_of(tables, row)), *own)}.values())


def refusal_of(tables: Tables, request: Row) -> Run | None:
    """Why the last merge of its present change did not land."""
    heads = [each.head for each in known_changes(tables, request)]
    return next((run for run in tables.viewer.runs if run.state == "refused" and run.commit in heads), None)


def run_words(run: Run) -> str:
    return (run.ending or run.state) + (f" on {run.commit[:7]}" if run.commit else "")


def _by_commit_and_record(tables: Tables) -> dict[str, list[Run]]:
    def group() -> dict[str, list[Run]]:
        groups: dict[str, list[Run]] = {}
        for run in (each for each in tables.viewer.runs if each.commit and not each.is_notice):
            if run.state == "refused":
                continue
            groups.setdefault(run.commit, []).append(run)
            groups.setdefault(run.record, []).append(run)
        return groups

    return tables.once("checks", group)
