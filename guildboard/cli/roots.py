"""The commands that start a root, register it, or read many."""

import sys
from pathlib import Path

import click

from guildboard.cli.common import (
    ANY_PATH,
    Call,
    complain,
    emit,
    formatted,
    located,
    reporting,
    with_call,
    with_code,
)
from guildboard.core.base import collector
from guildboard.core.base.errors import RefusedError, UsageError
from guildboard.core.base.text import Json, as_name, dotted, json_text, literal, printable
from guildboard.core.store.root import find_root

group = click.Group()


@group.command()
@click.argument("directory", metavar="[DIR]", type=ANY_PATH, required=False)
@click.option("--member", "members", metavar="NAME", multiple=True, help="Who steers, and gets mail.")
@click.option("--host", "hosts", metavar="NAME", multiple=True, help="Who steers, with no inbox.")
@formatted
@with_call
def init(call: Call, directory: str | None, hosts: tuple[str, ...], members: tuple[str, ...]) -> None:
    """Start a guild: write guild.config.yaml in DIR, or here."""
    from guildboard.core.actions.guild import start_guild
    from guildboard.core.git.runner import lies_in_repository

    if not (hosts or members):
        raise UsageError("say who steers the guild, with --member NAME or --host NAME")
    if call.read_only:
        raise RefusedError("--read-only disables every write")
    root = start_guild(Path(directory or call.start or "."), hosts, members)
    _done(call, f"wrote {printable(root.config_path)}")
    if call.form != "json" and lies_in_repository(root.config_path.parent):
        emit("Next, `guildboard agents` writes into AGENTS.md what your agents need to know.\n")


@group.command()
@click.option("--print", "only_print", is_flag=True, help="Print the block, and write nothing.")
@click.option("--remove", is_flag=True, help="Take the block out again.")
@reporting
@with_code
@with_call
def agents(call: Call, only_print: bool, remove: bool) -> None:
    """Write how to work in this guild into the repository's AGENTS.md."""
    from guildboard.core.commands.instructions import block_for, changed_words, write_block
    from guildboard.core.commands.runner import home_of, lead_of
    from guildboard.core.work.evidence import code_repository

    if only_print and remove:
        raise UsageError("give --print or --remove, and not both")
    if call.read_only and not only_print:
        raise RefusedError("--read-only disables every write")
    board, _ = call.read()
    has_code = board.code.has_repository
    trunk = printable(call.surveyor.branches(call.root).trunk_name) if has_code else ""
    block = block_for(home_of(call.root), lead_of(board), trunk or "the trunk")
    if only_print:
        emit((json_text({"ok": True, "summary": block}) if call.form == "json" else block) + "\n")
    else:
        top = code_repository(call.root, call.session).top if has_code else call.root.config_path.parent
        _done(call, changed_words(write_block(top, "" if remove else block), removed=remove))


@group.group()
@located
def roots() -> None:
    """The registry of roots that `global` and --all read."""


@roots.command()
@click.argument("name")
@click.argument("directory", metavar="DIR", type=ANY_PATH)
@formatted
@with_call
def add(call: Call, name: str, directory: str) -> None:
    """Register the content root that is found from DIR."""
    from guildboard.core.user.registry import add_root

    root = find_root(directory)
    add_root(as_name(name), root)
    _done(call, f"registered {as_name(name)}: {printable(root.config.content_root)}")


@roots.command()
@click.argument("name")
@formatted
@with_call
def remove(call: Call, name: str) -> None:
    """Forget a root. Its files are not touched."""
    from guildboard.core.user.registry import remove_root

    remove_root(as_name(name))
    _done(call, f"removed {as_name(name)}")


def _done(call: Call, summary: str) -> None:
    emit((json_text({"ok": True, "summary": summary}) if call.form == "json" else literal(summary)) + "\n")


@roots.command("list")
@reporting
@with_call
def list_(call: Call) -> None:
    """Each registered root, and whether it is there."""
    from guildboard.core.reports.across import roots_report
    from guildboard.core.reports.all_roots import RegistryReader

    call.show(roots_report(RegistryReader(call.session).read(stores=()), call.clock(), call.window))


@group.command("global")
@click.argument("kind", type=click.Choice(["summary", "needs-me", "decisions", "risks"]), default="summary")
@reporting
@with_call
def global_(call: Call, kind: str = "summary") -> None:
    """One report across all registered roots."""
    print_global(call, kind)


def print_global(call: Call, kind: str = "summary") -> None:
    from guildboard.core.reports.across import global_report
    from guildboard.core.reports.all_roots import RegistryReader

    call.show(global_report(RegistryReader(call.session).read(), kind, call.clock(), call.window))


@group.command()
@click.option("--once", is_flag=True, help="Start what is due, wait for it, and exit.")
@click.option("--dry-run", is_flag=True, help="Only list what is due.")
@click.option("--existing", is_flag=True, help="Rows that were there when a rule was first seen are due too.")
@formatted
@with_call
def dispatch(call: Call, once: bool, dry_run: bool, existing: bool) -> None:
    """Run the rules of your settings for every registered root, with no screen."""
    from guildboard.core.commands.rules import check_filters, registered
    from guildboard.core.live.dispatching import dispatch_all

    if call.read_only and not dry_run:
        raise RefusedError("--read-only runs no command")
    if not call.settings.rules:
        raise RefusedError("your settings have no `rules`")
    check_filters(call.settings)
    for name in sorted({rule.root for rule in call.settings.rules} - {"*", *registered()}):
        complain(f"a rule names {name}, which is not registered; use `guildboard roots add {name} DIR`")

    collector.long_run()
    troubles: list[str] = []

    def trouble(text: str) -> None:
        troubles.append(text)
        complain(text)

    for root, what, run in dispatch_all(call.session, trouble, once=once, existing=existing, dry_run=dry_run):
        event: Json = {
            "event": what,
            "root": root,
            "command": run.command,
            "actor": run.actor,
            "id": run.record,
            "reason": run.values.get("GUILDBOARD_REASON", ""),
            "ending": run.ending or None,
        }
        words = dotted(
            [f"{what} {run.command} for {run.actor} on {run.record or 'the trunk'} in {root}", run.ending]
        )
        emit((json_text(event, None) if call.form == "json" else literal(words)) + "\n")
        troubles += [words] if run.ending and once else []
    sys.exit(1 if troubles else 0)
