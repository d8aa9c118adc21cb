"""Puts the workbench's state on the shell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from guildboard.core.actions.offers import actions_on, why_not
from guildboard.core.spans import Span, separated
from guildboard.core.times import age
from guildboard.core.views.detail import detail
from guildboard.tui.bar import envelope_spans, lock_spans
from guildboard.tui.cells import width_of
from guildboard.tui.widgets.pieces import Piece, hint, spread
from guildboard.tui.workbench import wording

if TYPE_CHECKING:
    from guildboard.tui.workbench.workbench import Workbench


class Display:
    def __init__(self, bench: Workbench) -> None:
        self._bench, self._shell = bench, bench.shell
        self._drawn: dict[object, object] = {}

    def everything(self) -> None:
        """Each part is drawn again only if what it shows has changed."""
        bench, shell = self._bench, self._shell
        shell.lay_out()
        self.bar()
        board, ages = bench.board, int(bench.clock().timestamp()) // 20
        seen = (board.snapshot.substance, board.actor, len(board.new_events))
        common = (*seen, bench.look.name, ages, self._envelope.alert_reasons)
        for number, pane in enumerate(bench.panes):
            own = (pane.view, pane.query, len(pane.rows), len(pane.marks), number == shell.pane)
            if self._differs(number, *common, *own):
                self._pane(number)
        if self._differs("header", *common, shell.pane, bench.pane.view):
            shell.header.show(self._header)
            shell.strip.show(self._strip)
        widget, row = shell.panes[shell.pane], bench.pane.selected
        if self._differs("selection", *common, shell.pane, shell.in_detail, row, len(bench.pane.rows)):
            for each in shell.panes:
                place = f"{each.place.cursor + 1:,}/{each.count:,}" if each is widget and each.count else ""
                if place != (each.border_subtitle or ""):
                    each.border_subtitle = place
            widget.refresh()
            self._detail()
        shell.show_hints(self._footer)

    def bar(self) -> None:
        bench, shell = self._bench, self._shell
        now, lock, update = bench.clock(), bench.follower.locks.current, bench.update
        envelope = self._envelope = bench.envelope
        warnings = sum(problem.severity == "warning" for problem in bench.board.snapshot.problems)
        mode = "reading" if bench.refreshing else update.mode

        def locked(width: int) -> list[Span]:
            if bench.board.snapshot.content_root.status in ("missing", "unreadable"):
                return [("lock: unknown", "faint")]
            return lock_spans(lock, now, width)

        def pieces(width: int) -> Sequence[Piece]:
            right = [] if shell.lock_has_own_line else [*locked(width // 2), (" ", "")]
            least = width_of(envelope_spans(envelope, mode, warnings, (), 46))
            left = envelope_spans(
                envelope, mode, warnings, update.notices, max(least, width - width_of(right) - 1)
            )
            if width_of(left) > width:
                left = envelope_spans(envelope, mode, warnings, update.notices, width)
            return spread([Piece(left, "sources")], [Piece(right, "lock")], width)

        shell.bar.show(pieces)
        shell.lock_line.show(
            lambda width: [Piece([(" " * (1 if lock.stuck(now) else 3), ""), *locked(width - 3)], "lock")]
        )

    def _differs(self, part: object, *state: object) -> bool:
        before, self._drawn[part] = self._drawn.get(part), state
        return before != state

    def _pane(self, number: int) -> None:
        bench, widget = self._bench, self._shell.panes[number]
        pane = bench.panes[number]
        rows, now = pane.rows, bench.clock()
        widget.border_title = bench.look.content(wording.title(number, pane, number == self._shell.pane))
        widget.show(
            len(rows),
            lambda index, width: wording.row_spans(rows[index], pane, now, width),
            () if rows else wording.why_empty(pane, self._envelope),
        )

    def _detail(self) -> None:
        bench, widget = self._bench, self._shell.detail
        row = bench.pane.selected
        if self._differs("subject", row and row.subject.id):
            widget.go_to(0)
        if row is None:
            widget.border_title = ""
            widget.show([])
            return
        subject = row.subject
        parts: list[Span] = [
            (subject.id, "heading" if self._shell.in_detail else "title"),
            (subject.state, ""),
            (age(subject.at, bench.clock()) if subject.at else "", "faint"),
        ]
        widget.border_title = bench.look.content(separated(parts))
        widget.show(detail(bench.board, row, unfolded=self._shell.in_detail).lines)

    def _header(self, width: int) -> Sequence[Piece]:
        bench = self._bench
        board = bench.board
        unknown = board.actor and not board.role and not wording.certainty(board, "members")
        who: list[Span] = (
            [("no actor", "warn")] if board.actor is None else [("as ", "faint"), (board.actor, "actor")]
        )
        who.append(
            (" (neither member nor host)", "warn")
            if unknown
            else (" (host)" * (board.role == "host"), "faint")
        )
        left = [
            Piece([(" guildboard  ", "heading"), (f"{board.snapshot.root.name}  ", "title")]),
            Piece(who, "actor"),
            Piece([("  read-only" * bench.launch.read_only, "warn")]),
        ]
        return spread(left, [bench.hint("help", "help")], width)

    def _strip(self, width: int) -> Sequence[Piece]:
        for brevity, gap in ((0, 2), (1, 2), (1, 1), (2, 2), (2, 1), (3, 1)):
            tabs = [
                Piece(
                    [(" " * (gap if n else 1), ""), *wording.tab(n, pane, n == self._shell.pane, brevity)],
                    f"pane_{n}",
                )
                for n, pane in enumerate(self._bench.panes)
            ]
            if sum(width_of(piece.spans) for piece in tabs) <= width:
                break
        return tabs

    def _footer(self, width: int) -> Sequence[Piece]:
        bench = self._bench
        pane, board = bench.pane, bench.board
        row = next(iter(pane.marks.values()), pane.selected)
        offered: dict[str, str] = {}
        for action in actions_on(row) if row and not bench.launch.read_only else ():
            if action.key and not why_not(action, board.snapshot, board.actor, row):
                offered.setdefault(action.key, action.label)
        hints = [bench.hint(*each) for each in offered.items()]
        hints += [bench.hint("leave", "back")] * (self._shell.in_detail or self._shell.zoomed)
        hints += [bench.hint("follow", "follow")] * bool(pane.selected and pane.selected.subject.references())
        hints += [bench.hint("back", "go back")] * bool(bench.finder.trail)
        hints.append(bench.hint("actions", "actions"))
        if len(pane.views) > 1 and (pane.views[0] != "inbox" or board.role == "member"):
            hints.append(bench.hint("switch", bench.next_view.replace("-", " ")))
        hints += [bench.hint(name, name) for name in ("filter", "refresh", "sources", "lock", "mark", "zoom")]
        hints.append(hint(bench.keymap.key("quit"), "quit" if bench.launch.root else "all roots", "quit"))
        return spread(hints, [bench.hint("palette", "commands")] * (width >= 120), width)
