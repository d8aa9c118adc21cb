"""What the header, the bar and the footer say of one root."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from guildboard.core.spans import Span
from guildboard.core.store.lock import Lock
from guildboard.core.text import dotted, headline
from guildboard.core.views.board import Board, Listed
from guildboard.core.views.needs import Need
from guildboard.tui.cells import width_of
from guildboard.tui.panes.pane import Frame
from guildboard.tui.panes.wording import certainty
from guildboard.tui.widgets.envelope_bar import BarState, lock_spans
from guildboard.tui.widgets.segment_bar import BarItem, spread

if TYPE_CHECKING:
    from guildboard.core.live.git_monitor import GitState
    from guildboard.core.live.root_monitor import Update
    from guildboard.tui.workbench.parts import Parts

_REMEDIES = {
    "fix": {"edit": "edit"},
    "failed": {"follow_up": "follow up"},
    "rejected": {"follow_up": "follow up"},
    "respond": {"follow_up": "follow up"},
    "stalled": {"follow_up": "reassign", "reply": "mail executor", "abort": "abort"},
    "asks": {"reply": "answer"},
    "check": {"review": "review"},
    "finding": {"follow_up": "follow up"},
}
"""The keys that clear a row of Needs me."""
_ONLY_AS_A_REMEDY = ("follow_up", "abort", "reply")


def header_items(
    board: Board, read_only: str | None, more: Sequence[BarItem], width: int
) -> Sequence[BarItem]:
    who: list[Span] = [("as ", "faint"), (board.actor, "actor")] if board.actor else [("no actor", "warn")]
    if board.viewer.remembered:
        who.append((" (remembered)", "faint"))
    if board.role == "host":
        who.append((" (host)", "faint"))
    elif board.steers:
        who.append((" (steers)", "faint"))
    elif board.actor and not board.role and not certainty(board, "members"):
        who.append((" (neither member nor host)", "warn"))
    items = [
        BarItem([(" guildboard  ", "heading"), (f"{board.snapshot.root.name}  ", "title")]),
        BarItem(who, "actor"),
    ]
    if read_only:
        items.append(BarItem([("  read-only", "warn")]))
    return spread([*items, *more], [], width)


def git_items(state: "GitState | None") -> list[BarItem]:
    if state is None:
        return []
    if not (state.uncommitted or state.whole):
        said = "not all compared"
    elif state.uncommitted:
        said = f"{state.uncommitted:,}{'' if state.whole else '+'} not committed"
    else:
        said = "" if state.ignored else "all committed"
    said = dotted([said, f"{state.ignored:,} outside git" if state.ignored else None])
    parts: list[Span] = [
        (f"  {headline(state.branch, 24)}", "accent"),
        (" · merging" if state.merging else "", "warn"),
        (f" · {said}", "faint"),
        (f" · ▲ {state.alarming:,} altered" if state.alarming else "", "bad"),
    ]
    return [BarItem([part], "changes") for part in parts if part[0]]


def bar_state(frame: Frame, update: "Update", lock: Lock, *, refreshing: bool) -> BarState:
    snapshot = frame.board.snapshot

    def lock_words(width: int) -> list[Span]:
        if past := snapshot.root.as_of:
            return [(f"THE PAST: {past.label}", "warn")]
        if snapshot.content_root.status in ("missing", "unreadable"):
            return [("lock: unknown", "faint")]
        return lock_spans(lock, frame.now, width)

    mode = "reading" if refreshing else "" if snapshot.root.as_of else update.mode
    return BarState(frame.envelope, mode, snapshot.warning_count, update.notices, lock_words)


def terminal_title(board: Board) -> str:
    size = "…" if board.snapshot.loading else f"{len(board.rows('needs-me'))}{certainty(board, 'needs-me')}"
    root = board.snapshot.root
    past = f" as of {root.as_of.label}" if root.as_of else ""
    return f"({size}) guildboard · {root.name}{past}"


def footer_items(parts: "Parts", nested: bool, width: int) -> Sequence[BarItem]:
    """The row's keys give way to those that lead to all others, and to those that an alert calls for."""
    root = parts.root
    always = {"actions": "actions", "filter": "filter", "help": "help"}
    if parts.deck.pane.whole_width:
        del always["filter"]
    if root.frame().envelope.alert or root.update.mode == "paused":
        always |= {"refresh": "refresh", "sources": "sources"}
    if root.lock.state != "free":
        always["lock"] = "lock"
    if nested:
        always["quit"] = "back"
    last = [parts.screen.hint(*each) for each in always.items()]
    room = width - sum(width_of(item.spans) for item in last)
    first = [parts.screen.hint(*each) for each in row_keys(parts).items()]
    widths = accumulate(width_of(item.spans) for item in first)
    return [*(item for item, used in zip(first, widths, strict=True) if used <= room), *last]


def pane_keys(parts: "Parts") -> list[str]:
    """Those that help lists first, after the row's."""
    pane = parts.deck.pane
    keys = ["actions", "new", "search"] if pane.whole_width else ["actions", "new", "filter", "search"]
    keys += ["thread", "mark", "open"] if pane.selected and not pane.whole_width else []
    keys += ["switch"] if pane.next_view else []
    return [*keys, "order"] if pane.view and not pane.view.fixed_order else keys


def row_keys(parts: "Parts") -> dict[str, str]:
    """Each command that would do something here, with a word for what. The remedy is first."""
    deck, pane, targets = parts.deck, parts.deck.pane, parts.selection.targets
    labels = {"undo": "undo"} if parts.root.outbox.waiting else {}
    labels |= {} if parts.root.read_only_because else remedies(pane.under_cursor)
    if parts.selection.code and parts.selection.code.links:
        labels["diff"] = "diff"
    offered = parts.triage.offered(targets[0]) if targets else {}
    labels |= {
        key: label for key, label in offered.items() if key not in _ONLY_AS_A_REMEDY or label == "reply"
    }
    if pane.whole_width and pane.selected:
        labels["open"] = "go to it"
    if deck.in_detail or deck.zoomed:
        labels["leave"] = "back"
    if pane.selected and pane.selected.references:
        labels["follow"] = "follow"
    if deck.trail:
        labels["back"] = "go back"
    if pane.whole_width and pane.next_view:
        labels["switch"] = pane.next_view
    return labels


def remedies(row: Listed | None) -> dict[str, str]:
    if row and row.subject.kind == "run":
        return {"start": "run it again", "deny": "dismiss"}
    if isinstance(row, Need):
        return {**_REMEDIES[row.label], "snooze": "snooze"} if row.label in _REMEDIES else {}
    return _REMEDIES["fix"] if row and row.subject.kind == "problem" else {}
