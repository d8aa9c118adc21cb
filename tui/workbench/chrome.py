"""What the header, the bar and the footer say of one root."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from guildboard.core.spans import Span
from guildboard.core.store.lock import Lock
from guildboard.core.text import dotted, headline
from guildboard.core.views.board import Board, Listed
from guildboard.core.views.needs import Need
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
    board: Board, read_only: str | None, more: Sequence[BarItem], help_hint: BarItem, width: int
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
    return spread([*items, *more], [help_hint], width)


def git_items(state: "GitState | None") -> list[BarItem]:
    if state is None:
        return []
    if state.uncommitted or not state.whole:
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


def footer_items(parts: "Parts", quit_label: str, width: int) -> Sequence[BarItem]:
    deck, pane, targets = parts.deck, parts.deck.pane, parts.selection.targets
    labels = {"undo": "undo"} if parts.root.outbox.waiting else {}
    labels |= {} if parts.root.read_only_because else _remedies(pane.under_cursor)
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
    labels["actions"] = "actions"
    if pane.next_view:
        labels["switch"] = pane.next_view.replace("-", " ")
    usual = ("filter", "thread", "refresh", "sources", "lock", "mark", "order", "zoom")
    labels |= {name: name for name in (("refresh", "sources") if pane.whole_width else usual)}
    labels["quit"] = quit_label
    right = [parts.screen.hint("palette", "commands")] if width >= 120 else []
    return spread([parts.screen.hint(*each) for each in labels.items()], right, width)


def _remedies(row: Listed | None) -> dict[str, str]:
    if row and row.subject.kind == "run":
        return {"start": "run it again", "deny": "dismiss"}
    if isinstance(row, Need):
        return {**_REMEDIES[row.label], "snooze": "snooze"} if row.label in _REMEDIES else {}
    return _REMEDIES["fix"] if row and row.subject.kind == "problem" else {}
