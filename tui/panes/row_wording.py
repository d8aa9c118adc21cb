"""What one row of a list says: its cells, its title, its age, and a second line where it needs one."""

from rich.cells import cell_len

from guildboard.core.base.doc import Span
from guildboard.core.base.text import headline
from guildboard.core.base.times import age
from guildboard.core.rows.row import Cell, plain_verb
from guildboard.core.tasks.rounds import shown_title
from guildboard.core.views.activity import ActivityRow
from guildboard.core.views.board import Listed
from guildboard.core.views.needs import Need
from guildboard.core.views.news import what_happened
from guildboard.core.views.warnings import flagged_cells
from guildboard.core.work.checks import check_mark
from guildboard.tui.cells import LEAST_TITLE, fit, leaves_room, showable, titled, width_of
from guildboard.tui.panes.list_state import ListPicture

_LEAST_BESIDE_A_NAME = 8
"""Of the title, beside a cell without which the row could not be understood."""


def first_line(picture: ListPicture, index: int, width: int) -> list[Span]:
    row = picture.row_at(index)
    mark: Span = ("■" if row.subject.id in picture.marks else " ", "accent")
    when, remark = _age(picture, row), _remark(picture, row)
    if remark:
        remark = f"{remark} · " if _remark_fits(picture, row, width) else remark[:2]
    dimmed = row is picture.departed or (row.subject.done and row is row.subject)
    if isinstance(row, ActivityRow):
        title = row.title.replace(row.event.verb, plain_verb(row.event.verb), 1)
    else:
        title = shown_title(picture.frame.board, row.subject)
    if isinstance(row, Need) and not row.is_question and (severity := row.subject.fields.get("severity")):
        title = f"{severity}: {title}"
    check = check_mark(picture.frame.board.checks(row.subject))
    cells = _cells(picture, row, width - width_of([mark, (remark, ""), when]), remarked=bool(remark))
    return titled([mark, *cells, (remark, "warn")], (title, "faint" if dimmed else ""), [check, when], width)


def has_second_line(picture: ListPicture, index: int, width: int) -> bool:
    row = picture.row_at(index)
    return (isinstance(row, Need) and bool(row.cause.note)) or not _remark_fits(picture, row, width)


def second_line(picture: ListPicture, index: int, width: int) -> list[Span]:
    """A remark that found no room beside the title, or else why the row is in Needs me."""
    row = picture.row_at(index)
    if isinstance(row, Need) and _remark_fits(picture, row, width):
        return [(" " * (row.cells[0].width + 2), ""), (headline(row.cause.note), "faint")]
    return [(f" {_remark(picture, row)}", "warn")]


def _cells(picture: ListPicture, row: Listed, room: int, *, remarked: bool) -> list[Span]:
    """As many as the title leaves room for. None is cut short, which would be a second ellipsis."""

    def least_title(number: int, cell: Cell) -> int:
        says_the_state = number == 0 and not remarked
        return _LEAST_BESIDE_A_NAME if says_the_state or cell.text == row.id else LEAST_TITLE

    shown: list[Cell] = []
    for number, cell in enumerate(flagged_cells(picture.frame.board, row)):
        if room - cell.width - 1 < least_title(number, cell):
            break
        shown.append(cell)
        room -= cell.width + 1
    spans: list[Span] = []
    for number, cell in enumerate(shown):
        text = showable(cell.text)
        overhang = max(0, cell_len(text) - cell.width)
        if overhang and room - overhang < least_title(number, cell):
            text, overhang = "", 0
        room -= overhang
        role = "faint" if row is picture.departed else cell.role
        spans.append((f"{fit(text, cell.width + overhang)} ", role))
    return spans


def _age(picture: ListPicture, row: Listed) -> Span:
    subject, frame = row.subject, picture.frame
    if not row.at and subject.kind in ("problem", "lense", "member"):
        return " ", "faint"
    new = frame.board.is_new(row)
    since = subject.fields.get("state_since", row.at) if row is subject else row.at
    return f" {('•' if new else '') + age(since, frame.now):>4} ", "link" if new else "faint"


def _remark(picture: ListPicture, row: Listed) -> str:
    """A sign and a space, then what has happened to the row or is about to."""
    if row is picture.departed:
        return f"↳ {what_happened(picture.frame.board, row.subject)}"
    waiting = picture.frame.waiting.get(row.subject.id)
    return f"» {waiting}" if waiting else ""


def _remark_fits(picture: ListPicture, row: Listed, width: int) -> bool:
    remark = _remark(picture, row)
    return not remark or leaves_room([(f" {remark} · ", ""), _age(picture, row)], row.title, width)
