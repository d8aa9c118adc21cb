"""What the user's checks have said. A result belongs to a tree: the trunk's, or that with a change merged."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from guildboard.core.base.doc import Role, Span
from guildboard.core.base.text import without_colours
from guildboard.core.git.branches import GitCommit
from guildboard.core.git.changes import CodeChange
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import earlier_rounds
from guildboard.core.tasks.tables import Tables
from guildboard.core.user.runs import Run

CheckResult = Literal["running", "passed", "failed", "unable", "unknown"]
Results = dict[str, dict[str, Run]]
"""The latest run of each command: by a tree, by a head and the trunk's commit, or by a record."""
_MARKS: dict[CheckResult, tuple[str, Role]] = {
    "failed": ("✗", "bad"),
    "unable": ("!", "warn"),
    "unknown": ("?", "warn"),
    "running": ("»", "accent"),
    "passed": ("✓", "good"),
}
"""The gravest first."""
_LAST_LINES = 15


class Check(NamedTuple):
    run: Run
    older: str = ""
    """What has changed since, so that this result no longer counts."""
    trunk_was_red: bool = False

    @property
    def result(self) -> CheckResult:
        counts = not (self.older or self.trunk_was_red)
        return next((each for each in _MARKS if each == self.run.state and counts), "unknown")

    @property
    def has_failed(self) -> bool:
        """Whether or not the change is to blame."""
        return self.run.state == "failed" and not self.older

    @property
    def text(self) -> str:
        if self.older:
            return f"{self.run.command} ran for an older {self.older}: {run_words(self.run)}"
        if self.trunk_was_red:
            return f"{self.run.command} failed on the trunk already, and this does not mend it"
        return f"{self.run.command} {run_words(self.run)}"

    @property
    def words(self) -> Span:
        mark, role = _MARKS[self.result]
        return f"{mark} {self.text}", role

    def summary(self) -> dict[str, Any]:
        run, is_old = self.run, bool(self.older)
        return {"command": run.command, "commit": run.commit, "result": self.result, "outdated": is_old}


def results_of(runs: Iterable[Run]) -> Results:
    found: Results = {}
    for run in (each for each in runs if each.commit and each.state in _MARKS):
        for key in filter(None, (run.record, *((run.tree, run.commit + run.onto) if run.recipe else ()))):
            found.setdefault(key, {})[run.command] = run
    return found


def results_for(results: Results, change: CodeChange) -> dict[str, Run]:
    """By command. A merge driver can make the real tree differ from the one that was foreseen."""
    own = results.get(change.head + change.onto, {}) if change.is_open else {}
    return results.get(change.tree, {}) | own


def checks_of(
    tables: Tables, request: Row, changes: Sequence[CodeChange], trunk: Sequence[GitCommit]
) -> list[Check]:
    """Each command's result for each change as it would land, or did, or else its latest on the task."""
    if not ((results := known_results(tables)) and changes):
        return []
    current = [run for each in changes for run in results_for(results, each).values()]
    rounds = [*earlier_rounds(tables, request)[::-1], request]
    if not request.done:  # until it has work of its own, its branch is that of the round before
        current, rounds = [run for run in current if run.record == request.id], [request]
    old = {name: run for row in rounds for name, run in results.get(row.id, {}).items()}
    heads, trees = {each.head for each in changes if each.is_open}, {each.id: each.tree for each in trunk}

    def was_red(run: Run) -> bool:
        before = results.get(trees.get(run.onto, ""), {}).get(run.command)
        return run.state == "failed" and before is not None and before is not run and before.state == "failed"

    return [Check(run, trunk_was_red=was_red(run)) for run in current] + [
        Check(run, "commit" if run.commit not in heads else "trunk" if run.recipe else "command")
        for name, run in old.items()
        if heads and all(each.command != name for each in current)
    ]


def checks_of_trunk(tables: Tables, trunk: Sequence[GitCommit]) -> list[Check]:
    """Each command's result for the newest of these commits that has one."""
    found: dict[str, Check] = {}
    for number, commit in enumerate(trunk):
        for name, run in known_results(tables).get(commit.tree, {}).items():
            found.setdefault(name, Check(run, "commit" if number else ""))
    return list(found.values())


def first_failure(tables: Tables, trunk: Sequence[GitCommit], command: str) -> tuple[GitCommit, Run]:
    results = known_results(tables)
    runs = [(each, run) for each in trunk if (run := results.get(each.tree, {}).get(command))]
    since_it_passed = takewhile(lambda pair: pair[1].state != "passed", runs)
    return [pair for pair in since_it_passed if pair[1].state == "failed"][-1]


def check_mark(checks: Sequence[Check]) -> Span:
    """For a row or the header: the gravest result, with the start of its command's name."""
    if (gravest := min(checks, key=lambda each: list(_MARKS).index(each.result), default=None)) is None:
        return "", ""
    mark, role = _MARKS[gravest.result]
    return f" {mark} {gravest.run.command[:5]}{' older' if gravest.older else ''}", role


def refusal_of(tables: Tables, changes: Sequence[CodeChange]) -> Run | None:
    """The note of why the last merge of these changes did not land."""
    refused = tables.once("refusals", lambda: [run for run in tables.viewer.runs if run.state == "refused"])
    heads = {each.head for each in changes if each.is_open} if refused else ()
    return next((run for run in refused if run.commit in heads), None)


def run_words(run: Run) -> str:
    merged = f" merged into {run.onto[:7]}" if run.onto not in ("", run.commit) else ""
    return (run.ending or run.state) + (f" on {run.commit[:7]}{merged}" if run.commit else "")


def last_lines(run: Run) -> str:
    return "\n".join(without_colours(run.output).strip().split("\n")[-_LAST_LINES:])


def known_results(tables: Tables) -> Results:
    return tables.once("results", lambda: results_of(tables.viewer.runs))
