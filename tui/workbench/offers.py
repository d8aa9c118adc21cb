"""Which keys would do something here. The footer, the menu and help all start with those."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from guildboard.core.kinds import TROUBLES
from guildboard.core.views.board import Listed
from guildboard.core.views.needs import Need
from guildboard.core.work.judge import Stage
from guildboard.tui.spans import width_of
from guildboard.tui.widgets.segment_bar import BarItem

if TYPE_CHECKING:
    from guildboard.tui.workbench.parts import Parts

_ONLY_AS_A_REMEDY = ("follow_up", "abort", "reply")
"""They work on many rows, and would crowd the footer. On a message, replying is the usual thing."""


def footer_items(parts: "Parts", nested: bool, width: int) -> Sequence[BarItem]:
    """The row's keys give way to those that lead to all others, and to those that an alert calls for."""
    root = parts.root
    always = {"actions": "actions", "filter": "filter", "refresh": "refresh", "help": "help"}
    if parts.deck.pane.whole_width:
        del always["filter"]
    if root.frame().envelope.alert or root.update.mode == "paused":
        always["sources"] = "sources"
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
    labels = {"undo": "undo"} if parts.root.outbox.waiting or parts.root.lander.queue else {}
    if not (parts.root.read_only_because or pane.state.departed):
        labels |= _for_origin(parts) | dict(remedies(pane.under_cursor))
    if (code := parts.selection.code) and (code.changes or code.links):
        labels["diff"] = "diff"
    if targets and parts.root.board.runs_on(targets[0].row):
        labels["output"] = "output"
    for key, label in parts.triage.offered(targets[0]).items() if targets else ():
        if key not in _ONLY_AS_A_REMEDY or targets[0].row.kind == "message":
            labels[key] = label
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


def _for_origin(parts: "Parts") -> dict[str, str]:
    """A fetch where the work may be on the remote, and a push once nothing else is to be done."""
    board, row = parts.root.board, parts.deck.pane.selected
    if board.code.origin is None:
        return {}
    if row is None or row.kind != "request":
        return {"push": "push"} if row is None and board.code.origin.ahead else {}
    work, is_merged_there = board.work(row), "merge" in parts.screen.session.settings.commands
    is_wanted = work.may_be_elsewhere or (is_merged_there and work.stage is Stage.TO_MERGE)
    return {"fetch": "fetch"} if is_wanted else {}


def remedies(row: Listed | None) -> Mapping[str, str]:
    """The keys that clear a row."""
    if isinstance(row, Need):
        return {**row.remedies, "snooze": "snooze"} if row.remedies else {}
    return TROUBLES[row.subject.kind].remedies if row and row.subject.kind in TROUBLES else {}
