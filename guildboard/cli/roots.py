"""The commands that start a root, register it, or read many."""

from pathlib import Path

import click

from guildboard.cli.common import Call, emit, formatted, located, reporting, with_call
from guildboard.core.errors import RefusedError, UsageError
from guildboard.core.store.files import printable
from guildboard.core.store.root import find_root
from guildboard.core.text import as_name, json_text, literal


@click.command()
@click.argument("directory", metavar="[DIR]", type=click.Path(readable=False), required=False)
@click.option("--member", "members", metavar="NAME", multiple=True, help="Who steers, and gets mail.")
@click.option("--host", "hosts", metavar="NAME", multiple=True, help="Who steers, with no inbox.")
@formatted
@with_call
def init(call: Call, directory: str | None, hosts: tuple[str, ...], members: tuple[str, ...]) -> None:
    """Start a guild: write guild.config.yaml in DIR, or here."""
    from guildboard.core.actions.guild import start_guild

    if not (hosts or members):
        raise UsageError("say who steers the guild, with --member NAME or --host NAME")
    if call.read_only:
        raise RefusedError("--read-only disables every write")
    root = start_guild(Path(directory or call.start or "."), hosts, members)
    _done(call, f"wrote {printable(root.config_path)}")


@click.group()
@located
def roots() -> None:
    """The registry of roots that `global` and --all read."""


@roots.command()
@click.argument("name")
@click.argument("directory", metavar="DIR", type=click.Path(readable=False))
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


@click.command("global")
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
