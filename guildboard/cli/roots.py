"""The commands that start a root, register it, or read many."""

import sys
from pathlib import Path

import click

from guildboard.cli import common
from guildboard.cli.common import COMMANDS, Call, command, complain, emit, formatted, reporting
from guildboard.core.base import collector
from guildboard.core.base.errors import RefusedError, UsageError
from guildboard.core.base.text import as_name, dotted, json_text, literal, printable
from guildboard.core.store.root import find_root


@command(formatted)
@click.argument("directory", metavar="[DIR]", type=common.ANY_PATH, required=False)
@click.option("--member", "members", metavar="NAME", multiple=True, help="Who steers, and gets mail.")
@click.option("--host", "hosts", metavar="NAME", multiple=True, help="Who steers, with no inbox.")
def init(call: Call, directory: str | None, hosts: tuple[str, ...], members: tuple[str, ...]) -> None:
    """Start a guild: write guild.config.yaml in DIR, or here."""
    from guildboard.core.actions.guild import start_guild
    from guildboard.core.git.runner import lies_in_repository

    if not (hosts or members):
        raise UsageError("say who steers the guild, with --member NAME or --host NAME")
    call.refuse_if_read_only()
    root = start_guild(Path(directory or call.start or "."), hosts, members)
    call.say(f"wrote {printable(root.config_path)}")
    if call.form != "json" and lies_in_repository(root.config_path.parent):
        emit("Next, `guildboard agents` writes into AGENTS.md what your agents need to know.\n")


@command(reporting, common.with_code)
@click.option("--print", "only_print", is_flag=True, help="Print the block, and write nothing.")
@click.option("--remove", is_flag=True, help="Take the block out again.")
def agents(call: Call, only_print: bool, remove: bool) -> None:
    """Write how to work in this guild into the repository's AGENTS.md."""
    from guildboard.core.commands.instructions import block_for, changed_words, write_block
    from guildboard.core.commands.runner import home_of, lead_of
    from guildboard.core.work.evidence import code_repository

    if only_print and remove:
        raise UsageError("give --print or --remove, and not both")
    if not only_print:
        call.refuse_if_read_only()
    board, _ = call.read()
    has_code = board.code.has_repository
    trunk = printable(call.surveyor.branches(call.root).trunk_name) if has_code else ""
    block = block_for(home_of(call.root), lead_of(board), trunk or "the trunk")
    if only_print:
        emit((json_text({"ok": True, "summary": block}) if call.form == "json" else block) + "\n")
    else:
        top = code_repository(call.root, call.session).top if has_code else call.root.config_path.parent
        call.say(changed_words(write_block(top, "" if remove else block), removed=remove))


@COMMANDS.group()
@common.located
def roots() -> None:
    """The registry of roots that `global` and --all read."""


@command(formatted, group=roots)
@click.argument("name")
@click.argument("directory", metavar="DIR", type=common.ANY_PATH)
def add(call: Call, name: str, directory: str) -> None:
    """Register the content root that is found from DIR."""
    from guildboard.core.user.registry import add_root

    root = find_root(directory)
    add_root(as_name(name), root)
    call.say(f"registered {as_name(name)}: {printable(root.config.content_root)}")


@command(formatted, group=roots)
@click.argument("name")
def remove(call: Call, name: str) -> None:
    """Forget a root. Its files are not touched."""
    from guildboard.core.user.registry import remove_root

    remove_root(as_name(name))
    call.say(f"removed {as_name(name)}")


@command(reporting, name="list", group=roots)
def list_(call: Call) -> None:
    """Each registered root, and whether it is there."""
    from guildboard.core.reports.across import RegistryReader, roots_report

    call.show(roots_report(RegistryReader(call.session).read(stores=()), call.clock(), call.window))


@command(reporting, name="global")
@click.argument("kind", type=click.Choice(["summary", "needs-me", "decisions", "risks"]), default="summary")
def global_(call: Call, kind: str) -> None:
    """One report across all registered roots."""
    from guildboard.core.reports.across import RegistryReader, global_report

    call.show(global_report(RegistryReader(call.session).read(), kind, call.clock(), call.window))


@command(formatted)
@click.option("--once", is_flag=True, help="Start what is due, wait for it, and exit.")
@click.option("--dry-run", is_flag=True, help="Only list what is due.")
@click.option("--existing", is_flag=True, help="Rows that were there when a rule was first seen are due too.")
def dispatch(call: Call, once: bool, dry_run: bool, existing: bool) -> None:
    """Run the rules of your settings for every registered root, with no screen."""
    from guildboard.core.commands.rules import check_filters, registered
    from guildboard.core.live.dispatching import dispatch_all

    if not dry_run:
        call.refuse_if_read_only("runs no command")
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
        event = {"event": what, "root": root, "command": run.command, "actor": run.actor, "id": run.record}
        why = {"reason": run.values.get("GUILDBOARD_REASON", ""), "ending": run.ending or None}
        subject = run.record or "the trunk"
        words = dotted([f"{what} {run.command} for {run.actor} on {subject} in {root}", run.ending])
        emit((json_text(event | why, None) if call.form == "json" else literal(words)) + "\n")
        troubles += [words] if run.ending and once else []
    sys.exit(1 if troubles else 0)
