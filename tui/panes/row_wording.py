"""What one row of a list says. The title comes first, and the other columns give way to it."""

from rich.cells import cell_len

from guildboard.core.references import short_id
from guildboard.core.rows.row import Cell, Row
from guildboard.core.spans import Span
from guildboard.core.text import headline
from guildboard.core.times import age
from guildboard.core.views.board import VIEWS
from guildboard.core.views.departures import what_happened
from guildboard.core.views.needs import Need
from guildboard.core.views.warnings import flagged_cells
from guildboard.tui.cells import fit, showable, width_of
from guildboard.tui.panes.list_state import ListPicture

LEAST_TITLE = 46
"""Columns, with the ellipsis."""
_WIDTH_FOR_IDS = 100


def row_spans(state: ListPicture, index: int, width: int) -> list[Span]:
    frame = state.frame
    board, row = frame.board, state.row_at(index)
    subject = row.subject
    new = board.is_new(row)
    timeless = not row.at and subject.kind in ("problem", "lense", "member")
    since = subject.fields.get("state_since", row.at) if row is subject else row.at
    when = " " if timeless else f" {('•' if new else '') + age(since, frame.now):>4} "
    departed = row is state.departed
    remark = _remark(state, index)
    room = width - 1 - len(when) - width_of([remark])
    cells: list[Cell] = []
    for cell in flagged_cells(board, row):
        # The first says the state, which a remark says better.
        least = LEAST_TITLE if cells or remark[0] else 8
        if room - cell.width - 1 < least:
            break
        cells.append(cell)
        room -= cell.width + 1
    if room < 2:
        return [(" ", ""), (fit(remark[0], width - 1), "warn")]

    spans: list[Span] = [("■" if subject.id in state.marks else " ", "accent")]
    # In Directory a row's name is a cell, and matters more than its title.
    least = 8 if all(kind.in_directory for kind in VIEWS[state.view].kinds) else LEAST_TITLE
    for cell in cells:
        text = showable(cell.text)
        more = max(0, cell_len(text) - cell.width)
        if more and room - more < least:  # cut short, it would be a second ellipsis
            text, more = "", 0
        room -= more
        spans.append((fit(text, cell.width + more) + " ", "faint" if departed else cell.role))
    dimmed = departed or (subject.done and row is subject)
    title: Span = (fit(row.title, room), "faint" if dimmed else "")
    return [*spans, remark, title, (when, "link" if new else "faint")]


def titled(left: Span, row: Row, right: list[Span], width: int) -> list[Span]:
    """A line of Team or Digest. The id stands before the title on a screen that has room for both."""
    id: Span = (f"{short_id(row.id)} " if width >= _WIDTH_FOR_IDS else "", "faint")
    if width - width_of([left, id, *right]) < LEAST_TITLE:
        id = ("", "")
    return [left, id, (fit(row.title, width - width_of([left, id, *right])), ""), *right]


def has_cause(state: ListPicture, index: int) -> bool:
    row = state.row_at(index)
    return isinstance(row, Need) and bool(row.cause.note)


def cause_spans(state: ListPicture, index: int, width: int) -> list[Span]:
    """The second line of a row of Needs me: why the work failed, or what the reviewer said."""
    row = state.row_at(index)
    assert isinstance(row, Need)
    return [(" " * (row.cells[0].width + 2), ""), (headline(row.cause.note), "faint")]


def _remark(state: ListPicture, index: int) -> Span:
    row, frame = state.row_at(index), state.frame
    if row is state.departed:
        return f"↳ {what_happened(frame.board, row.subject)} · ", "warn"
    waiting = frame.waiting.get(row.subject.id)
    return f"» {waiting} · " if waiting else "", "warn"
