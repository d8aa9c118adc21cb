"""What the header, the bar and the terminal's title say of one root."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from guildboard.core.base.doc import Span
from guildboard.core.base.text import dotted, headline
from guildboard.core.store.lock import Lock
from guildboard.core.store.root import Root
from guildboard.core.views.board import Board
from guildboard.core.work.checks import check_mark
from guildboard.tui.launch import Shared
from guildboard.tui.panes.list_state import Frame
from guildboard.tui.panes.wording import certainty
from guildboard.tui.widgets.envelope_bar import BarState, lock_spans
from guildboard.tui.widgets.segment_bar import BarItem, spread

if TYPE_CHECKING:
    from guildboard.core.live.git_monitor import GitState
    from guildboard.core.live.root_monitor import Update


def frame_of(
    shared: Shared, board: Board, waiting: Mapping[str, str] = {}, git_failed: bool = False
) -> Frame:
    session, past = shared.launch.session, board.snapshot.root.as_of
    now = session.clock()
    envelope = board.envelope(now, session.window, git_failed, bool(session.settings.fetch_minutes))
    keys, theme = shared.keymap.key, shared.span_styles.name
    return Frame(board, envelope, past.at if past else now, waiting, keys, theme, session.settings.still)


def why_read_only(shared: Shared, root: Root) -> str | None:
    if root.as_of:
        return f"this is the past, as of {root.as_of.label}"
    return "guildboard was started with --read-only" if shared.launch.read_only else None


def header_items(board: Board, read_only: str | None, more: Sequence[BarItem], width: int) -> list[BarItem]:
    who: list[Span] = [("as ", "faint"), (board.actor, "actor")] if board.actor else [("no actor", "warn")]
    if board.viewer.remembered:
        who.append((" (remembered)", "faint"))
    if board.role == "host":
        who.append((" (host)", "faint"))
    elif board.steers:
        who.append((" (steers)", "faint"))
    elif board.actor and not board.role and not certainty(board, "members"):
        who.append((" (neither member nor host)", "warn"))
    name = BarItem([(" guildboard  ", "heading"), (f"{board.snapshot.root.name}  ", "title")])
    mode = [BarItem([("  read-only", "warn")])] if read_only else []
    return spread([name, BarItem(who, "actor"), *mode, *more], [], width)


def trunk_items(board: Board) -> list[BarItem]:
    """The trunk's result, and how it stands to its remote."""
    origin, parts = board.code.origin, [check_mark(board.trunk_checks)]
    if origin:
        parts.append((" · fetch failed" if origin.failure else "", "bad"))
        parts.append((f" · {origin.words}", "warn" if origin.ahead or origin.behind else "faint"))
    name: Span = f"  {headline(board.code.trunk, 24)}", "accent"
    said = [part for part in parts if part[0]]
    return [BarItem([part], "sources") for part in (name, *said)] if said else []


def git_items(board: Board, state: "GitState | None") -> list[BarItem]:
    """The trunk, then the branch that is checked out and its records."""
    trunk = trunk_items(board)
    if state is None:
        return trunk
    noun = "record" if state.uncommitted == 1 and state.whole else "records"
    if not (state.uncommitted or state.whole):
        said = "unknown whether all records are committed"
    elif state.uncommitted:
        said = f"{state.uncommitted:,}{'' if state.whole else '+'} {noun} not committed"
    else:
        said = "" if state.ignored else "all records committed"
    said = dotted([said, f"{state.ignored:,} outside git" if state.ignored else None])
    parts: list[Span] = [
        ("" if trunk and state.branch == board.code.trunk else f"  {headline(state.branch, 24)}", "accent"),
        (" · merging" if state.merging else "", "warn"),
        (f" · {said}", "faint"),
        (f" · ▲ {state.alarming:,} altered" if state.alarming else "", "bad"),
    ]
    return trunk + [BarItem([part], "changes") for part in parts if part[0]]


def bar_state(frame: Frame, update: "Update", lock: Lock, *, refreshing: bool) -> BarState:
    snapshot = frame.board.snapshot

    def lock_words(width: int) -> list[Span]:
        if past := snapshot.root.as_of:
            return [(f"THE PAST: {past.label}", "warn")]
        if snapshot.content_root.status in ("missing", "unreadable"):
            return [("lock: unknown", "faint")]
        return lock_spans(lock, frame.now, width, still=frame.still)

    mode = "reading" if refreshing else "" if snapshot.root.as_of else update.mode
    return BarState(frame.envelope, mode, snapshot.warning_count, update.notices, lock_words, frame.still)


def terminal_title(board: Board) -> str:
    size = "…" if board.snapshot.loading else f"{len(board.rows('needs-me'))}{certainty(board, 'needs-me')}"
    root = board.snapshot.root
    past = f" as of {root.as_of.label}" if root.as_of else ""
    return f"({size}) guildboard · {root.name}{past}"
