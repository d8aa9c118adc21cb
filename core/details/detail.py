"""A row's whole detail: its own description, then its links, warnings and unknown keys."""

from typing import Any

from guildboard.core.base.doc import Doc, Span
from guildboard.core.base.errors import NotFoundError
from guildboard.core.base.text import gist, headline, without_colours
from guildboard.core.details.code import describe_code
from guildboard.core.details.page import Page
from guildboard.core.details.short import describe_member
from guildboard.core.details.trouble import describe_problem, describe_run, problem_of
from guildboard.core.kinds import TROUBLES
from guildboard.core.records.base import plain
from guildboard.core.store.opened import Opened
from guildboard.core.store.parsing import Parsed
from guildboard.core.views.board import Board
from guildboard.core.views.links import dead_end, links
from guildboard.core.work.checks import run_words
from guildboard.core.work.evidence import Evidence

_MOST_LINKS = 30
_MOST_RUNS = 8


def detail(board: Board, opened: Opened, *, unfolded: bool = True, code: Evidence | None = None) -> Doc:
    row, parsed = opened.row, opened.parsed
    page = Page(board, row, unfolded)
    if opened.outdated:
        page.prose("▲ The file has changed since the lists were read. This is how it is now.", "warn")
    if opened.trouble or (parsed and opened.content is None):
        page.prose(row.title, "title")
        page.prose(f"▲ {opened.absence}", "bad")
    elif parsed:
        parsed.kind.code("details").describe(parsed.record, page)
    elif row.kind in TROUBLES:
        (describe_run if row.kind == "run" else describe_problem)(page)
    elif row.kind == "member":
        describe_member(None, page)
    else:
        page.prose(row.id, "title")
        page.prose(f"A {row.kind} {row.title}.")
    if code:
        describe_code(page, code, board.actor)
    _runs(page)
    _links(page)
    if parsed:
        _warnings(page, parsed)
        if row.part is None and parsed.record.model_extra:
            page.heading("Unknown keys")
            page.unknown_keys(parsed.record.model_extra)
    return page


def stored(board: Board, opened: Opened) -> dict[str, Any]:
    """For `show`: the stored keys."""
    row = opened.row
    if row.kind in TROUBLES:
        return row.fields if row.kind == "run" else problem_of(board, row)._asdict()
    if not row.source_id:
        return {"name": row.id, "category": "host"} if row.kind == "member" else {"name": row.id}
    if opened.content is None:
        raise NotFoundError(f"{row.id}: {opened.absence}")
    return dict(plain(opened.content))


def _runs(page: Page) -> None:
    runs = page.board.runs_on(page.row)
    if runs:
        page.heading("Your commands")
    for run in runs[:_MOST_RUNS]:
        page.line((f"{run.command} ", "link"), run_words(run), (f"  {page.time(run.at)}", "faint"))
        page.prose(gist(without_colours(run.output).strip().rpartition("\n")[2]), "faint", indent=2)


def _links(page: Page) -> None:
    linked = links(page.board, page.row)
    if linked:
        page.heading("Linked")
    for link in linked[:_MOST_LINKS]:
        if link.row is None:
            page.line((f"{link.arrow} {link.id} ", "faint"), (dead_end(page.board), "warn"))
            continue
        state: Span = (f"{link.row.state} ", "faint" if link.row.done else "warn")
        page.line((f"{link.arrow} {link.row.label} ", "link"), state, (headline(link.row.title, 48), "faint"))
    if len(linked) > _MOST_LINKS:
        page.prose(f"and {len(linked) - _MOST_LINKS:,} more", "faint")
    if page.board.snapshot.loading:
        page.prose("▲ Records that have not been read yet may link here.", "warn")


def _warnings(page: Page, parsed: Parsed) -> None:
    contents = page.board.snapshot.stores[parsed.kind].contents
    path = contents.locate(parsed.name)
    twin = f"duplicate id {page.row.id} "
    if warnings := [each for each in contents.problems if each.path == path or twin in each.message]:
        page.heading("Warnings")
        for warning in warnings:
            page.prose(f"▲ {warning.path}: {warning.message}", "warn")
