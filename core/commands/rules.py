"""Which rules apply to a root, and which of an actor's rows each one is for."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from guildboard.core.base.errors import BadConfigError, SettingError, UsageError
from guildboard.core.base.folders import name_for
from guildboard.core.base.times import utc_now
from guildboard.core.commands.agents import answers_to, is_at_work
from guildboard.core.commands.ledger import entry_for, ledger_path
from guildboard.core.commands.runner import trunk_as_change
from guildboard.core.git.changes import CodeChange
from guildboard.core.git.runner import real
from guildboard.core.kinds import REQUESTS
from guildboard.core.rows.row import Cause, Row
from guildboard.core.store.opened import open_row
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root, default_config
from guildboard.core.tasks.tables import Viewer
from guildboard.core.user.files import mistake, read_state, write_state
from guildboard.core.user.registry import read_registry
from guildboard.core.user.settings import Rule, Settings, read_settings, settings_path
from guildboard.core.views.board import Board
from guildboard.core.views.needs import Need
from guildboard.core.views.query import expanded, matching_rows
from guildboard.core.work.checks import known_results, results_for

_LONGEST_ANSWER = 8000


class Job(NamedTuple):
    need: Need | None
    """None for a check of the trunk."""
    change: CodeChange | None = None
    """For a check."""
    answers: Sequence[str] = ()
    """For an agent that is started again."""


def check_filters(settings: Settings) -> None:
    """Raises `BadConfigError`, which names the rule's line."""
    for number, rule in enumerate(settings.rules):
        nowhere = Reader(Root(Path(), default_config(Path()))).snapshot
        board = Board(nowhere, Viewer(rule.actors[0]), utc_now())
        try:
            matching_rows(board, "needs-me", expanded(rule.filter, settings.filters))
        except UsageError as error:
            raise mistake(settings_path(), SettingError(("rules", number, "filter"), str(error))) from None


def registered() -> dict[str, Path]:
    with suppress(FileNotFoundError):
        return read_registry().roots
    return {}


def names_of(config_path: Path) -> list[str]:
    return [name for name, path in registered().items() if real(path) == real(config_path)]


def rules_of(settings: Settings, config_path: Path) -> list[Rule]:
    """None for a root that is not registered, since it may be someone else's."""
    names = names_of(config_path) if settings.rules else []
    return [rule for rule in settings.rules if names and rule.root in ("*", *names)]


def required_checks(settings: Settings, config_path: Path) -> list[str]:
    commands = dict.fromkeys(rule.command for rule in rules_of(settings, config_path))
    return [name for name in commands if name in settings.checks]


def rule_key(rule: Rule, settings: Settings) -> str:
    """It names the rule's ledger. An edit of the rule, or of a saved filter in it, makes it a new rule."""
    key = name_for(rule.root, expanded(rule.filter, settings.filters), rule.command)
    as_written = name_for(rule.root, rule.filter, rule.command)
    if key != as_written and not ledger_path(key).exists():
        with suppress(OSError):  # the third release named it by the filter as written
            os.rename(ledger_path(as_written), ledger_path(key))
    return key


def retire_edited_rules(settings: Settings) -> None:
    """Forget the rules that have left the settings, so that one that comes back finds no backlog due."""
    path, keys = ledger_path("in-force"), sorted({rule_key(rule, settings) for rule in settings.rules})
    before = read_state(path, lambda stored: list(stored["rules"])) or []
    with suppress(OSError, BadConfigError):
        if before != keys and read_settings().rules == settings.rules:
            for key in set(before) - set(keys):
                ledger_path(key).unlink(missing_ok=True)
            write_state(path, {"rules": keys})


def _check_jobs(name: str, digest: str, board: Board, needs: list[Need]) -> dict[str, Job]:
    """The trees that have no result: accepted work first, and the trunk last unless it may be to blame."""
    if not board.code.latest:
        return {}
    trunk, results = trunk_as_change(board.code.latest[0]), known_results(board)
    jobs = [
        Job(need, each)
        for need in sorted(needs, key=lambda need: need.reason != "merge")
        if need.subject.kind == "request"
        for each in board.work(need.subject).changes
        if each.merge == "unmerged" and each.onto == trunk.head
    ]
    runs = [results_for(results, job.change).get(name) for job in jobs if job.change]
    is_suspect = any(run and run.state == "failed" for run in runs)
    return {
        f"tree {change.tree or change.head + change.onto} {digest}": job
        for job in ([Job(None, trunk), *jobs] if is_suspect else [*jobs, Job(None, trunk)])
        if (change := job.change) and name not in results_for(results, change)
    }


def jobs_for(rule: Rule, settings: Settings, board: Board) -> dict[str, Job]:
    """By their entries in a ledger. A check has one for each tree."""
    command = settings.commands[rule.command]
    rows = matching_rows(board, "needs-me", expanded(rule.filter, settings.filters))
    needs = [row for row in rows if isinstance(row, Need)]
    needs = [need for need in needs if not command.kinds or need.subject.kind in command.kinds]
    if command.is_check:
        return _check_jobs(rule.command, command.digest, board, needs)
    # A failure starts neither the command that failed, nor any command if it answered a failure itself.
    muted = {
        f"run-{run.name}"
        for run in board.viewer.runs
        if run.command == rule.command or run.values.get("GUILDBOARD_KIND") == "run"
    }
    jobs = {entry_for(need): Job(need) for need in needs if need.id not in muted}
    return dict(_answered(rule.command, board)) | jobs if command.worktree else jobs


def _answered(command: str, board: Board) -> Iterator[tuple[str, Job]]:
    """A job for each request that this agent was started on, has asked about, and has had an answer on."""
    for id in {run.record for run in board.viewer.runs if (run.command, run.actor) == (command, board.actor)}:
        request = board.row(REQUESTS, id)
        if request and is_at_work(board, request) and (pairs := list(answers_to(board, request))):
            texts = ((_text(board, asked), _text(board, answer)) for asked, answer in pairs)
            said = [f"You asked: {asked}\nThe answer: {answer}" for asked, answer in texts]
            need = Need.of(request, Cause("start", pairs[0][1].at))
            yield f"answer {id} {max(asked.at or '' for asked, _ in pairs)}", Job(need, answers=said)


def _text(board: Board, row: Row) -> str:
    message = open_row(board.snapshot, row).content if row.kind == "message" else None
    return str(getattr(message, "text", f"see `guildboard show {row.id}`"))[:_LONGEST_ANSWER]
