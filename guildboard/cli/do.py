"""`guildboard do`: a command for each declared action."""

import sys
from typing import Any

import click

from guildboard.cli.common import Call, OutputError, complain, emit, formatted, read_only, together, with_call
from guildboard.core.actions.action import Action
from guildboard.core.actions.context import Result
from guildboard.core.actions.fields import Field, units
from guildboard.core.actions.gate import Gate
from guildboard.core.actions.perform import Intent, Outcome, named_target, perform, rehearse, target_record
from guildboard.core.actions.request_log import TEXT_LIMIT
from guildboard.core.base.errors import GitError, NotFoundError, RefusedError, UsageError
from guildboard.core.base.text import Json, dotted, json_text, literal, literal_lines
from guildboard.core.kinds import REQUESTS
from guildboard.core.prose.code import split_commits
from guildboard.core.prose.ids import prerequisites_in
from guildboard.core.store.files import MAX_BYTES
from guildboard.core.store.opened import open_row
from guildboard.core.work.evidence import may_have_code


def command_for(action: Action[Any]) -> click.Command:
    @click.command(action.id, help=action.description)
    @click.option("--dry-run", is_flag=True, help="Print the diff and write nothing.")
    @together(formatted, read_only, with_call)
    def command(call: Call, /, dry_run: bool, subject: str | None = None, **given: str | None) -> None:

        if not dry_run:
            call.refuse_if_read_only()
        answers = {name.replace("_", "-"): value for name, value in given.items() if value is not None}
        intent = Intent(action, call.actor, subject and subject.strip(), _with_input(action, answers))
        intent = _on_its_code(call, intent)
        early = _why_early(call, intent)
        take = rehearse if dry_run else perform
        outcome = take(call.root, intent, call.clock, gate=Gate.of(call.settings))
        outcome.results.extend(Result("", notices=(warning,)) for warning in early)
        try:
            heard = emit(_report(call, action, outcome, dry_run))
        except OutputError:
            if dry_run:
                raise
            heard = False
        if not (heard or dry_run):  # it still succeeds, since a script that tried again would write twice
            complain(f"{outcome.summary}. That was written, but the output could not be")

    options = [_option(field) for field in action.fields]
    target = [click.Argument(["subject"], metavar="TARGET")] if action.target else []
    command.params[:0] = [*target, *options]
    return command


def _option(field: Field) -> click.Option:
    text = dotted([field.need, field.hint, "- reads standard input" if field.takes_input else None])
    bare: dict[str, Any] = {"is_flag": False, "flag_value": field.bare_value} if field.bare_value else {}
    return click.Option([f"--{field.name}"], metavar="VALUE", help=text, **bare)


def _with_input(action: Action[Any], answers: dict[str, str]) -> dict[str, str]:
    """As in gate, `-` stands for standard input."""
    dashed = [field.name for field in action.fields if field.takes_input and answers.get(field.name) == "-"]
    if not dashed:
        return answers
    if len(dashed) > 1:
        raise UsageError(f"only one field can read standard input, not --{' and --'.join(dashed)}")
    data = sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
    if len(data) > MAX_BYTES:
        raise RefusedError(f"--{dashed[0]} is larger than the limit of {MAX_BYTES // 2**20} MiB")
    return {**answers, dashed[0]: data.decode("utf-8-sig", "surrogateescape").rstrip("\r\n")}


def _on_its_code(call: Call, intent: Intent) -> Intent:
    """A verdict gains the commit that the branch has now, unless it names its own."""

    action, comment = intent.action, intent.answers.get("comment", "")
    if not (action.with_code and action.target and may_have_code(call.root, call.session)):
        return intent
    board, _ = call.read()
    try:
        row = board.row(action.target, named_target(intent, board.snapshot)[0])
        shown = call.surveyor.look(board, open_row(board.snapshot, row)).in_git if row else None
    except NotFoundError:
        return intent
    except GitError as error:
        complain(f"the verdict names no commit, since {error}")
        return intent
    # No form has shown a guess, or said that there is nothing to merge.
    if shown is None or shown.is_guessed or shown.has_nothing_to_merge:
        return intent
    answers = action.with_code(intent.answers, shown)
    keeps_its_own = split_commits(comment)[1] or units(answers["comment"]) > TEXT_LIMIT
    return intent._replace(answers={**answers, "comment": comment} if keeps_its_own else answers)


def _why_early(call: Call, intent: Intent) -> list[str]:
    """The warning for approving a request that still waits. Empty for any other action or request."""

    if intent.action.id != "request.approve":
        return []
    request = target_record(call.root, intent, call.clock)
    if not prerequisites_in(request.reason):  # most name no other work, and need no read of the guild or git
        return []
    board, _ = call.read()
    row = board.row(REQUESTS, request.id)
    return board.work(row).why_early if row else []


def _report(call: Call, action: Action[Any], outcome: Outcome, dry_run: bool) -> str:
    if call.form != "json":
        summary = f"dry run, nothing written: {outcome.summary}" if dry_run else outcome.summary
        lines = [summary, *(f"note: {notice}" for notice in outcome.notices)]
        diff = literal_lines(outcome.diff) if dry_run else ""
        return "".join(f"{literal(line)}\n" for line in lines) + diff
    relative = call.root.config.relative
    written: Json = {
        "ok": True,
        "action": action.id,
        "id": outcome.results[0].id,
        "summary": outcome.summary,
        "notices": outcome.notices,
        "written": [relative(path) for path in outcome.written],
        "removed": [relative(path) for path in outcome.removed],
        "dry_run": dry_run,
    }
    return json_text({**written, "diff": outcome.diff} if dry_run else written) + "\n"
