"""What a list says: its title, why it is empty, and each row's cells, title, age and second line."""

from bisect import bisect_left
from collections.abc import Sequence

from rich.cells import cell_len

from guildboard.core.base.doc import Line, Span, in_lines, separated
from guildboard.core.base.text import count, headline
from guildboard.core.base.times import age
from guildboard.core.reports.envelope_text import alarms
from guildboard.core.rows.layout import Rank
from guildboard.core.rows.row import Cell, Row, plain_verb
from guildboard.core.tasks.rounds import shown_title
from guildboard.core.views.activity import Activity, ActivityRow, sparkline
from guildboard.core.views.board import VIEWS, Board, Listed
from guildboard.core.views.needs import Need, queue, set_aside
from guildboard.core.views.news import what_happened
from guildboard.core.views.warnings import flagged_cells
from guildboard.core.work.checks import check_mark
from guildboard.tui.panes.list_state import ListPicture
from guildboard.tui.spans import LEAST_TITLE, fit, leaves_room, showable, titled, width_of

_LEAST_BESIDE_A_NAME = 8
"""Of the title, beside a cell without which the row could not be understood."""
_BORDER_CELLS = 6


def certainty(board: Board, view: str) -> str:
    """What follows a count: nothing if its stores were counted, `…` while they load, else `?`."""
    stores = [board.snapshot.stores[kind] for kind in VIEWS[view].kinds]
    if all(store.counted for store in stores):
        git = board.code.status if view == "needs-me" and board.steers else None
        return "…" if git == "not_read" else "?" if git == "unreadable" else ""
    return "…" if any(store.reading.status == "not_read" for store in stores) else "?"


def title(heading: str, first_view: str, picture: ListPicture) -> list[Span]:
    board, view, focused = picture.frame.board, picture.view, picture.focused
    rows = board.rows(view)
    doubt = certainty(board, view)
    broken = _broken(rows)
    aside = set_aside(board, view)
    urgent, word = _urgent(board, view)
    everyone = view == "all-mail" or (view == "inbox" and board.role != "member")
    parts: list[Span] = [
        (heading, "heading" if focused else "title"),
        ("all" if everyone else "" if view == first_view else view, "accent"),
        (_marks(picture) if picture.query else "", "accent"),  # ahead of a long filter, which may be cut
        (f"{urgent:,} {word}" if urgent and word else "", "warn"),
        (f"{broken:,} unreadable" if broken else "", "bad"),
    ]
    if picture.query:
        whole_size = len(board.rows("rounds")) if view == "tasks" else len(rows) + sum(aside.values())
        parts.append((f"{len(picture.rows):,} of {_number(whole_size, doubt)}", ""))
        parts.append((f"/{picture.query}", "accent"))
    else:
        if view != "findings" or doubt:
            size = len(rows) - broken - (_bundled(rows) if view == "directory" else 0)
            in_all = " in all" if urgent and word else ""
            parts.append((_number(size, doubt) + in_all, "warn" if urgent and not word else "faint"))
        parts.append((_marks(picture), "accent"))
    parts += [(f"{n:,} {why}", "link" if why == "snoozed" else "faint") for why, n in aside.items() if n]
    parts.append((f"↕ {picture.order}" if picture.order else "", "accent"))
    if isinstance(rows, Activity):
        whole = separated([*parts, (sparkline(rows, board.now.timestamp()), "link")])
        if width_of(whole) <= picture.width - _BORDER_CELLS:
            return whole
    return separated(parts)


def badge(board: Board, view: str) -> str:
    urgent, _ = _urgent(board, view)
    doubt = certainty(board, view)
    return _number(urgent, doubt) if urgent or doubt else ""


def why_empty(picture: ListPicture) -> list[Line]:
    """If the bar alerts, so does this text, since the list may only seem empty."""
    frame = picture.frame
    text = _emptiness(picture) + _invitation(picture)
    if not frame.envelope.alert:
        return [Line(((text, "faint"),)), *_next_steps(picture)]
    alerts = separated(alarms(frame.envelope, named=0))
    return [Line((("▲ ", "bad"), *alerts, (f": {text}", "faint")))]


def _next_steps(picture: ListPicture) -> list[Line]:
    """For a guild in which nothing has happened yet."""
    frame, board = picture.frame, picture.frame.board
    if picture.view != "needs-me" or not _invitation(picture):
        return []
    steps = [f"{frame.key('help')} then {frame.key('switch')} shows a whole day, step by step."]
    if not set(board.snapshot.members) - {board.actor, *board.steerers}:
        steps.insert(0, "No agent has joined yet. `guildboard agents` tells them how; + adds one by hand.")
    return in_lines("\n".join(steps), "faint")


def _invitation(picture: ListPicture) -> str:
    """The key that makes this pane's first record."""
    frame = picture.frame
    board, view = frame.board, picture.view
    if picture.query or certainty(board, view) or VIEWS[view].kinds[0] in board.snapshot.uncovered:
        return ""
    first = VIEWS[view].invitation(board)
    return f" {frame.key('new') or frame.key('actions')} {first}." if first else ""


def _emptiness(picture: ListPicture) -> str:
    frame = picture.frame
    board, view = frame.board, picture.view
    kinds, noun = VIEWS[view].kinds, VIEWS[view].plural or view
    contents = board.snapshot.stores[kinds[0]].contents
    doubt = certainty(board, view)
    if doubt == "…":
        return "Still reading…"
    if doubt and view != "needs-me":
        return "This could not be read, so what it holds is unknown."
    if picture.query and (rows := board.rows(view)):
        return f"None of {count(len(rows), 'row')} matches the filter."
    if kinds[0] in board.snapshot.uncovered:
        return board.snapshot.uncovered[kinds[0]]
    if view == "needs-me" and (snoozed := queue(board).snoozed):
        return f"Nothing but {len(snoozed):,} snoozed. The filter is:snoozed lists them."
    if view == "needs-me":
        return "Nothing was waiting in what was read." if frame.envelope.alert else "Nothing needs you."
    if len(kinds) == 1 and contents.gaps.absent:
        return f"No {noun}: there is no {contents.path}/ directory yet."
    if view == "inbox" and board.role == "member":
        return f"No mail for {board.actor}."
    return f"No {noun}." if view == "findings" else f"No {noun} yet."


def _marks(picture: ListPicture) -> str:
    if not picture.marks:
        return ""
    hidden = len(picture.marks - {row.subject.id for row in picture.rows})
    return f"{len(picture.marks):,} marked" + (f", {hidden:,} hidden" if hidden else "")


def _urgent(board: Board, view: str) -> tuple[int, str]:
    """How many of a view's rows call for attention, and the word for them."""
    if view == "activity":
        return board.new_count, "new"
    if view == "directory":  # it is folded, and its rows may not be built yet
        return 0, ""
    rows = board.rows(view)
    if view in ("reviews", "findings"):
        found = len(board.rows("findings")) - _broken(board.rows("findings"))
        return found, "open finding" if found == 1 else "open findings"
    if state := VIEWS[view].urgent_state:
        start = _broken(rows)  # they sort first, after the files that cannot be read
        rows = board.rows("requests") if view == "rounds" else rows
        end = bisect_left(rows, True, start, key=lambda row: row.state != state)
        return end - start - (len(queue(board).waiting) if state == "pending" else 0), state
    return (len(rows) if view == "needs-me" else 0), ""


def _broken(rows: Sequence[Listed]) -> int:
    """How many unreadable files head the list. Needs me has none, since there they are `fix` rows."""
    return bisect_left(rows, True, key=lambda row: not isinstance(row, Row) or row.kind != "problem")


def _bundled(rows: Sequence[Listed]) -> int:
    """The lenses that come with guild-cli are listed, but are no part of this guild."""
    return sum(row.order[0] == Rank.BUNDLED_LENSE for row in rows)


def _number(value: int, doubt: str) -> str:
    if not doubt:
        return f"{value:,}"
    return f"{value:,}+{doubt}" if value else doubt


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
