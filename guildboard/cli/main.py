"""The entry point: the workbench, the demo, and how errors end a run."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

import click

from guildboard import __version__
from guildboard.cli import common, reports, roots
from guildboard.cli.common import Call, OutputError, complain, emit, read_only, together, with_call
from guildboard.core.base import collector
from guildboard.core.base.errors import GuildboardError, NoGuildError, RefusedError, UsageError
from guildboard.core.base.folders import close_old_folders
from guildboard.core.base.text import json_text
from guildboard.core.store.root import Root

_INTERRUPTED = 130
_DATED = ("status", "list", "search", "show", "team", "thread", "digest", "changes")

_screen_options = together(
    together(common.reporting, read_only, common.with_code),
    click.option("--no-watch", "paused", is_flag=True, help="Start paused; `r` reads again."),
    click.option("--poll", is_flag=True, help="Read regularly, for mounts that send no events."),
    click.option("--theme", metavar="T", help="dark, light, high-contrast, terminal, or one of your own."),
)


def _has_terminal() -> bool:
    can_draw = os.environ.get("TERM") != "dumb"
    return can_draw and all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def _run_screen(call: Call, *, every_root: bool = False, **options: Any) -> None:
    root: Root | Path | None
    try:
        root = None if every_root else call.root
    except NoGuildError as error:
        root = error.folder
    if call.settings.rules:
        from guildboard.core.commands.rules import check_filters

        check_filters(call.settings)

    from guildboard.tui.app import GuildboardApp
    from guildboard.tui.launch import Launch

    app = GuildboardApp(Launch(root, call.session, read_only=call.read_only, **options))
    try:
        app.run()
    finally:
        last_words = app.finish()
        for text in last_words:
            complain(text)
    sys.exit(1 if last_words else app.return_code or 0)


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@_screen_options
@common.at_revision
@click.option("--all", "every_root", is_flag=True, help="The overview of all registered roots.")
@click.version_option(__version__, message="guildboard %(version)s")
@click.pass_context
def guildboard(context: click.Context, /, **options: Any) -> None:
    """Watch and triage a guild-cli content root. With no command, opens the workbench."""
    call = context.ensure_object(Call)
    command = context.invoked_subcommand or ("--all" if options["every_root"] else "status")
    if call.revision is not None and command not in _DATED:
        failure = RefusedError if command == "do" else UsageError
        raise failure(f"--at shows one root's past, read-only, and does not go with {command}")
    if context.invoked_subcommand:
        if options["every_root"] and command != "global":
            complain(f"--all does nothing for {command}, which reads one root; `guildboard global` reads all")
        return
    if _has_terminal() and call.form != "json":
        _run_screen(call, **options)
    elif options["every_root"]:
        context.invoke(roots.global_)
    else:
        call.show(reports.read_status(call))


@guildboard.command()
@click.option("--keep", metavar="DIR", type=common.ANY_PATH, help="Make the guild in DIR and leave it.")
@_screen_options
@with_call
def demo(call: Call, /, keep: str | None, **options: Any) -> None:
    """The workbench on a made-up guild in which simulated agents work."""
    from guildboard.core.demo.seed import OPERATOR, agents_at_work, demo_root

    call.named_actor = call.named_actor or OPERATOR
    call.session.also_steering.append(OPERATOR)
    with demo_root(keep, call.clock()) as call.root:
        if not _has_terminal() or call.form == "json":
            call.show(reports.read_status(call))
            return
        with agents_at_work(call.root):
            _run_screen(call, **options)


@guildboard.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@common.located
def completion(shell: str) -> None:
    """A script that completes commands, actions and flags. Source it from your shell's start-up file."""
    from click.shell_completion import get_completion_class

    completer_class = get_completion_class(shell)
    assert completer_class
    completer = completer_class(guildboard, {}, "guildboard", "_GUILDBOARD_COMPLETE")
    script = completer.source_template % completer.source_vars()
    if shell == "zsh":
        first, _, rest = script.partition("\n")
        script = f"{first}\n(( $+functions[compdef] )) || {{ autoload -Uz compinit && compinit -i; }}\n{rest}"
    elif shell == "bash":  # macOS has bash 3.2, which knows neither `nosort` nor `compopt`
        either = r"\g<0> 2>/dev/null || complete -o default \1"
        script = re.sub(r"(?m)complete -o nosort (.*)$", either, script)
        script = re.sub(r"(?m)compopt .*$", r"\g<0> 2>/dev/null", script)
    emit(script + "\n")


class _Actions(click.Group):
    """It imports the actions only once one is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from guildboard.core.actions.catalog import ACTIONS

        return list(ACTIONS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        from guildboard.cli.do import command_for
        from guildboard.core.actions.catalog import ACTIONS

        return command_for(ACTIONS[cmd_name]) if cmd_name in ACTIONS else None


@guildboard.group(cls=_Actions, subcommand_metavar="ACTION [TARGET] [--FIELD VALUE]...")
@together(common.formatted, read_only)
def do() -> None:
    """One write."""


guildboard.commands.update(common.COMMANDS.commands)


def run(arguments: Sequence[str], call: Call) -> NoReturn:
    as_json = "--format=json" in arguments or ("--format", "json") in pairwise(arguments)
    close_old_folders()
    try:
        sys.exit(guildboard.main(arguments, "guildboard", standalone_mode=False, obj=call))
    except click.Abort:
        sys.exit(_INTERRUPTED)
    except click.ClickException as error:
        if not as_json:
            error.show()
            sys.exit(error.exit_code)
        failure: GuildboardError = UsageError(error.format_message())
    except GuildboardError as error:
        failure = error
    except OSError as error:  # from click, which prints help and the version itself
        common.discard_output()
        failure = OutputError(str(error))
    if not (as_json and _reported_as_json(failure)):
        complain(str(failure))
    sys.exit(failure.exit_status)


def _reported_as_json(failure: GuildboardError) -> bool:
    report = {"ok": False, "error": {"code": failure.code, "message": str(failure)}}
    with suppress(OutputError):
        return not isinstance(failure, OutputError) and emit(json_text(report) + "\n")
    return False


def main() -> NoReturn:
    with collector.short_run():
        run(sys.argv[1:], Call())
