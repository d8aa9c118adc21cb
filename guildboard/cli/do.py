"""`guildboard do`: a command for each declared action."""

from typing import TYPE_CHECKING, Any

import click

from guildboard.cli.common import Call, emit, formatted, read_only, with_call
from guildboard.core.errors import RefusedError
from guildboard.core.text import dotted, json_text, literal, literal_lines

if TYPE_CHECKING:
    from guildboard.core.actions.action import Action
    from guildboard.core.actions.perform import Outcome
    from guildboard.core.reports.shapes import WrittenJson


class _Actions(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        from guildboard.core.actions.catalog import ACTIONS

        return list(ACTIONS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        from guildboard.core.actions.catalog import ACTIONS

        return _command(ACTIONS[cmd_name]) if cmd_name in ACTIONS else None


@click.group(cls=_Actions, subcommand_metavar="ACTION [TARGET] [--FIELD VALUE]...")
@formatted
@read_only
def do() -> None:
    """One write."""


def _command(action: "Action[Any]") -> click.Command:
    @click.command(action.id, help=action.effect)
    @click.option("--dry-run", is_flag=True, help="Print the diff and write nothing.")
    @formatted
    @read_only
    @with_call
    def command(call: Call, /, dry_run: bool, subject: str | None = None, **given: str | None) -> None:
        from guildboard.core.actions.perform import Intent, perform, rehearse

        if call.read_only and not dry_run:
            raise RefusedError("--read-only disables every write")
        answers = {name.replace("_", "-"): value for name, value in given.items() if value is not None}
        intent = Intent(action, call.actor, subject and subject.strip(), answers)
        take = rehearse if dry_run else perform
        _print(call, action, take(call.root, intent, call.clock), dry_run)

    options = [
        click.Option([f"--{field.name}"], metavar="VALUE", help=dotted([field.need, field.hint]))
        for field in action.fields
    ]
    target = [click.Argument(["subject"], metavar="TARGET")] if action.target else []
    command.params[:0] = [*target, *options]
    return command


def _print(call: Call, action: "Action[Any]", outcome: "Outcome", dry_run: bool) -> None:
    if call.form != "json":
        summary = f"dry run, nothing written: {outcome.summary}" if dry_run else outcome.summary
        lines = [summary, *(f"note: {notice}" for notice in outcome.notices)]
        emit(
            "".join(f"{literal(line)}\n" for line in lines) + (literal_lines(outcome.diff) if dry_run else "")
        )
        return
    relative = call.root.config.relative
    written: WrittenJson = {
        "ok": True,
        "action": action.id,
        "id": outcome.results[0].id,
        "summary": outcome.summary,
        "notices": outcome.notices,
        "written": [relative(path) for path in outcome.written],
        "removed": [relative(path) for path in outcome.removed],
        "dry_run": dry_run,
    }
    emit(json_text({**written, "diff": outcome.diff} if dry_run else written) + "\n")
