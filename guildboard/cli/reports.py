"""The commands that read one root, or a saved report."""

import sys
from contextlib import closing
from functools import partial
from typing import IO, TYPE_CHECKING

import click

from guildboard.cli import common
from guildboard.cli.common import COMMANDS, Call, command, complain, dated, emit, reporting
from guildboard.core.base import collector
from guildboard.core.base.errors import NotFoundError, UsageError
from guildboard.core.base.text import json_text, printable
from guildboard.core.base.times import parse_moment, parse_span
from guildboard.core.kinds import KINDS

if TYPE_CHECKING:
    from guildboard.core.reports.report import Report
    from guildboard.core.rows.row import Row
    from guildboard.core.views.board import Board

_OF_STORES = (kind.listed_as for kind in KINDS)
LISTS = ("needs-me", *_OF_STORES, "inbox", "sent", "findings", "activity", "unclaimed")
_RECORD = click.argument("record_id", metavar="ID")
_one_list = common.together(
    click.argument("kind", type=click.Choice(LISTS, case_sensitive=False)),
    click.option("--filter", "query", default="", metavar="Q", help="Words and key:value terms, or @saved."),
)


def read_status(call: Call) -> "Report":
    from guildboard.core.reports import status

    return status.read_status(*call.read())


@command(dated)
@click.option(
    "--use-projection-cache", "cached", is_flag=True, help="Reuse a recent result, with its true age."
)
@click.option("--cache-ttl", "ttl", type=click.FloatRange(0), default=120, metavar="S", help="Default: 120.")
@click.option("--oneline", "brief", is_flag=True, help="One line for a tmux or shell prompt.")
def status(call: Call, cached: bool, ttl: float, brief: bool) -> None:
    """Counts, the lock and problem files."""
    from guildboard.core.reports.status_text import oneline

    if cached and call.revision is None:
        from guildboard.core.reports.saved import cached_status

        window, read = call.window, partial(read_status, call)
        report = cached_status(call.root, call.actor, call.clock(), window, ttl, read)
    else:
        report = read_status(call)
    call.show(report, oneline(report, call.actor) + "\n" if brief else None)


def _find(call: Call, board: "Board", text: str) -> "Row":
    from guildboard.core.reports.envelope_text import in_words
    from guildboard.core.views.links import lookup

    try:
        return lookup(board, printable(text).strip())
    except NotFoundError as error:
        status = board.envelope(call.clock(), call.window)
        raise NotFoundError(f"{error} ({in_words(status)})" if status.alert else str(error)) from None


@command(_one_list, dated, name="list")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="At most N rows.")
@click.option("--cursor", metavar="C", help="Go on from the page that gave this cursor.")
def list_(call: Call, kind: str, query: str, limit: int | None, cursor: str | None) -> None:
    """The rows of one pane."""
    from guildboard.core.reports.listing import list_report, page_of
    from guildboard.core.views.query import expanded, looks_back_to

    query = expanded(printable(query), call.settings.filters)
    since, unclaimed = looks_back_to(query), kind == "unclaimed"
    read = call.read(lambda board: page_of(board, kind, query, limit, cursor)[0], since, unclaimed=unclaimed)
    call.show(list_report(*read, kind, query, limit, cursor))


@command(dated)
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="At most N hits.")
def search(call: Call, words: tuple[str, ...], limit: int | None) -> None:
    """Every record of every kind that matches a filter, the newest first."""
    from guildboard.core.reports.records import search_report
    from guildboard.core.views.query import expanded, looks_back_to, matching_rows

    query = expanded(printable(" ".join(words)), call.settings.filters)
    read = call.read(lambda board: matching_rows(board, "everything", query)[:limit], looks_back_to(query))
    call.show(search_report(*read, query, limit))


@command(_RECORD, dated)
def show(call: Call, record_id: str) -> None:
    """One record, with its links."""
    from guildboard.core.reports.records import show_report

    board, status = call.read(lambda board: [_find(call, board, record_id)], thorough=True)
    call.show(show_report(board, status, _find(call, board, record_id)))


@command(dated)
def team(call: Call) -> None:
    """Who is doing what, and who waits for whom."""
    from guildboard.core.reports.team import team_report

    call.show(team_report(*call.read(unclaimed=True)))


@command(_RECORD, dated)
def thread(call: Call, record_id: str) -> None:
    """Everything that is linked to a record, at any depth."""
    from guildboard.core.reports.records import thread_report
    from guildboard.core.views.links import thread

    start = partial(_find, call, text=record_id)
    board, status = call.read(lambda board: (each.row for each in thread(board, start(board)).branches))
    call.show(thread_report(board, status, start(board)))


@command(dated)
@click.option("--since", default="7d", metavar="T", help="A span before --until, or a date. Default: 7d.")
@click.option("--until", default="0s", metavar="T", help="A span ago, or a date or time. Default: now.")
def digest(call: Call, since: str, until: str) -> None:
    """What failed, what was finished, and how long work waited."""
    from guildboard.core.reports.digest import digest_report

    now = call.root.as_of.at if call.root.as_of else call.clock()
    end = parse_moment(until, now, "--until ")
    span = parse_span(since.strip().lower())
    start = parse_moment(since, now, "--since ") if span is None else end - span
    if start > end:
        raise UsageError("--since is after --until")
    call.show(digest_report(*call.read(since=start), start, end))


@command(dated)
@click.argument("since", metavar="[REV]", default="HEAD")
def changes(call: Call, since: str) -> None:
    """The records that differ from a git commit, HEAD by default."""
    from guildboard.core.reports.changes import read_changes

    call.show(read_changes(call.root, since, call.session))


@command(_RECORD, reporting, common.with_code)
@click.option("--patch", is_flag=True, help="With the diff of each.")
def evidence(call: Call, record_id: str, patch: bool) -> None:
    """The commits, branches and files that a record leads to."""
    from guildboard.core.reports.evidence import evidence_report

    board, envelope = call.read()
    call.show(evidence_report(board, envelope, _find(call, board, record_id), call.surveyor, patch=patch))


@command(_one_list, common.formatted)
@click.option("--once", is_flag=True, help="Exit 0 after the first row.")
@click.option("--existing", is_flag=True, help="Count the rows that are there at the start as entering.")
@click.option("--timeout", type=click.FloatRange(0), metavar="S", help="Exit 1 after S seconds.")
def watch(call: Call, kind: str, query: str, once: bool, existing: bool, timeout: float | None) -> None:
    """Print a line whenever a row enters a list or changes, or the alert does."""
    from guildboard.core.live.streams import row_changes, watch_line
    from guildboard.core.views.query import expanded

    collector.long_run()
    query = expanded(printable(query), call.settings.filters)
    is_gone = common.reader_has_gone
    changes = row_changes(call.root, call.session, kind, query, existing, timeout, is_gone)
    with closing(changes):
        for change, item, envelope in changes:
            if change == "ready":
                complain(f"watching {kind} in {call.root.name}")
            elif not emit(watch_line(change, item, envelope, call.form)) or (once and item):
                return
    if not is_gone():
        complain(f"timed out after {timeout:g} s")
        sys.exit(1)


@command(reporting)
@click.option("--watch", is_flag=True, help="Print a line for each change, until interrupted.")
def lock(call: Call, watch: bool) -> None:
    """Who holds the write lock."""
    from guildboard.core.reports.status_text import lock_line, lock_report
    from guildboard.core.store.lock import read_lock

    if not watch:
        now = call.clock()
        call.show(lock_report(call.root, read_lock(call.root.config.content_root, now), now, call.window))
        return
    from guildboard.core.live.streams import lock_changes

    collector.long_run()
    with closing(lock_changes(call.root, call.clock, stop=common.reader_has_gone)) as changes:
        for change in changes:
            if not emit(lock_line(call.root, change, call.clock(), call.window, call.form)):
                return


@command(reporting)
@click.argument("file", type=click.Path(allow_dash=True, readable=False))
def envelope(call: Call, file: str) -> None:
    """How old and how whole a saved JSON report is now. FILE may be - for stdin."""
    from guildboard.core.reports.saved import MAX_REPORT_BYTES, saved_report

    name = "stdin" if file == "-" else printable(file)
    stream: IO[bytes]
    try:
        with click.open_file(file, "rb") as stream:
            data = stream.read(MAX_REPORT_BYTES + 1)
    except OSError as error:
        raise NotFoundError(f"{name} cannot be read: {error.strerror}") from None
    call.show(saved_report(name, data, call.clock()))


@COMMANDS.command()
@common.located
def schema() -> None:
    """The JSON Schema of every report."""
    from guildboard.core.reports.schema import schema

    emit(json_text(schema()) + "\n")
