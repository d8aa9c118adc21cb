"""What the commands share: finding the root and the actor, and printing."""

import math
import os
import select
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from guildboard.core.base.errors import GuildboardError, RefusedError
from guildboard.core.base.text import as_name, json_text, literal, literal_lines, printable
from guildboard.core.base.times import Clock, utc_now
from guildboard.core.store.root import Root, ambient_actor, find_root
from guildboard.core.user.settings import Settings, read_settings
from guildboard.core.views.board import Listed

if TYPE_CHECKING:
    from guildboard.core.kernel import Envelope
    from guildboard.core.reports.report import Report
    from guildboard.core.session import Session
    from guildboard.core.views.board import Board, Listed
    from guildboard.core.work.survey import Surveyor

F = TypeVar("F", bound=Callable[..., Any])
STRICT_ALERT = 3
ANY_PATH = click.Path(readable=False)
"""For a shell to complete. Whoever opens it says what is wrong with it."""


class OutputError(GuildboardError):
    pass


@dataclass
class Call:
    """One run of a command."""

    start: str | None = None
    named_actor: str | None = None
    form: str = "markdown"
    strict: bool = False
    read_only: bool = False
    no_index: bool = False
    revision: str | None = None
    code: str = ""
    clock: Clock = utc_now

    @cached_property
    def root(self) -> Root:
        if self.revision is None:
            return find_root(self.start)
        from guildboard.core.history.copies import root_at

        return root_at(find_root(self.start), self.revision)

    @cached_property
    def actor(self) -> str | None:
        return as_name(printable(self.named_actor or "")) or ambient_actor()

    @cached_property
    def settings(self) -> Settings:
        return replace(read_settings(), index=False) if self.no_index else read_settings()

    @property
    def window(self) -> int:
        return self.settings.stale_window

    @cached_property
    def session(self) -> "Session":
        from guildboard.core.session import Session

        return Session(self.actor, self.settings, self.clock, self.code)

    def read(
        self,
        wanted: "Callable[[Board], Iterable[Listed]]" = lambda _: (),
        since: float = math.inf,
        *,
        thorough: bool = False,
        unclaimed: bool = False,
    ) -> "tuple[Board, Envelope]":
        """git is asked about the followed work, the `wanted` rows, and all that ended `since`.

        With `thorough`, it is also asked about worktrees and about changes that would collide.
        """
        from guildboard.core.views.board import Board
        from guildboard.core.work.survey import Wanted

        board = Board(self.session.reader(self.root).read(), self.session.viewer(self.root), self.clock())
        has_code = self.surveyor.before_asking(self.root).has_repository
        ids = [row.subject.id for row in wanted(board)] if has_code else []
        self.surveyor.inform(board, Wanted(ids, since, unclaimed), thorough=thorough)
        return board, board.envelope(self.clock(), self.window)

    @cached_property
    def surveyor(self) -> "Surveyor":
        from guildboard.core.work.survey import Surveyor

        return Surveyor(self.session)

    def refuse_if_read_only(self, because: str = "disables every write") -> None:
        if self.read_only:
            raise RefusedError(f"--read-only {because}")

    def say(self, summary: str) -> None:
        """Print what was done."""
        text = json_text({"ok": True, "summary": summary}) if self.form == "json" else literal(summary)
        emit(f"{text}\n")

    def show(self, report: "Report", text: str | None = None) -> None:
        if self.revision is not None:
            report = report._replace(as_of=self.root.as_of)
        emit(report.render(self.form) if text is None else text)
        if self.strict and report.alert:
            sys.exit(STRICT_ALERT)


def emit(text: str) -> bool:
    """False once nobody reads the output, as after `| head`. Raises `OutputError` if it cannot be written."""
    if sys.stdout is None:
        raise OutputError("the output is closed")
    unsent = memoryview(text.encode(errors="backslashreplace"))
    try:
        while unsent:  # an unbuffered stream may take only a part
            unsent = unsent[sys.stdout.buffer.write(unsent) :]
        sys.stdout.flush()
    except OSError as error:
        discard_output()
        if isinstance(error, BrokenPipeError):
            return False
        raise OutputError(f"the output cannot be written: {error.strerror}") from None
    return True


def reader_has_gone() -> bool:
    """For a stream with nothing to say, which would otherwise learn this only from its next line."""
    if sys.stdout is None or not hasattr(select, "poll"):
        return False
    output = select.poll()
    with suppress(OSError):  # the output is no file
        output.register(sys.stdout, select.POLLERR | select.POLLHUP)
    # macOS answers POLLNVAL for a device that it cannot poll, such as /dev/null.
    return any(events & (select.POLLERR | select.POLLHUP) for _, events in output.poll(0))


def discard_output() -> None:
    """Or Python would fail on it again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(text: str) -> None:
    with suppress(OSError):
        click.echo(f"guildboard: {literal_lines(text)}", err=True)


def _kept(name: str, attribute: str, **details: Any) -> Callable[[F], F]:
    """An option that lands on the `Call`, so it works before the command's name as well as after."""

    def keep(context: click.Context, _: click.Parameter, value: object) -> None:
        if value is not None and value is not False:
            setattr(context.ensure_object(Call), attribute, value)

    return click.option(name, expose_value=False, callback=keep, **details)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


read_only = _kept("--read-only", "read_only", is_flag=True, help="Refuse every write.")
located = together(
    _kept("--root", "start", metavar="DIR", type=ANY_PATH, help="Look for the content root from DIR."),
    _kept("--actor", "named_actor", metavar="NAME", help="Who you are (default: GUILD_ACTOR, .guild-actor)."),
    _kept("--no-index", "no_index", is_flag=True, help="Parse every file, and keep nothing."),
)
_format = _kept("--format", "form", type=click.Choice(["markdown", "json"]), help="Default: markdown.")
formatted = together(located, _format)
reporting = together(formatted, _kept("--strict", "strict", is_flag=True, help="Exit 3 on an alert."))
at_revision = _kept("--at", "revision", metavar="REV", help="The root as of this git revision.")
with_code = _kept("--code", "code", metavar="DIR", help="The repository that the records speak of.")
dated = together(reporting, at_revision)
with_call = click.make_pass_decorator(Call, ensure=True)
COMMANDS = click.Group()


def command(
    *options: Callable[[Any], Any], name: str | None = None, group: click.Group = COMMANDS
) -> Callable[[F], F]:
    """Declare a command that is given the `Call`. Help lists these shared options after its own."""

    def declare(function: F) -> F:
        made = group.command(name)(with_call(function))
        made.params += click.command("shared")(together(*options)(lambda: None)).params
        return cast(F, made)

    return declare
