"""`--all`: each registered root with its counts, alert and lock."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from textual.containers import Container, Vertical
from textual.widget import Widget

from guildboard.core.doc import Doc
from guildboard.core.errors import RefusedError
from guildboard.core.live.registry_monitor import RegistryMonitor
from guildboard.core.reports.across import folded, headline_counts, items_across, needs
from guildboard.core.reports.all_roots import RootStatus
from guildboard.core.reports.envelope_text import judgement, read_age
from guildboard.core.reports.shapes import ItemJson
from guildboard.core.spans import Line, Span, separated
from guildboard.core.views.warnings import flagged_cells
from guildboard.tui import internals
from guildboard.tui.base_screen import BaseScreen
from guildboard.tui.cells import fit, width_of
from guildboard.tui.dialogs import texts
from guildboard.tui.dialogs.text_dialog import TextDialog
from guildboard.tui.launch import Shared
from guildboard.tui.widgets.envelope_bar import BarState, lock_spans
from guildboard.tui.widgets.row_list import RowList
from guildboard.tui.widgets.segment_bar import BarItem, spread
from guildboard.tui.widgets.text_view import TextView
from guildboard.tui.workbench.screen import WorkbenchScreen

_MOST_NEEDS = 30


class OverviewScreen(BaseScreen):
    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        self._monitor = RegistryMonitor(self.session, self.post_change, paused=shared.launch.paused)
        self._update = self._monitor.latest
        self.roots = RowList(shared.span_styles)
        self.roots.active = True
        self.roots.aim = self._aim
        self._recovered: set[Path] = set()
        self.roots.add_class("-focused")
        self.detail = TextView(shared.span_styles, id="detail")
        self.detail.frame = self.detail

    def in_body(self) -> Sequence[Widget]:
        return [Container(Vertical(self.roots, id="list"), self.detail, id="roots")]

    def command_targets(self) -> Sequence[object]:
        return [self.roots, self]

    @property
    def _statuses(self) -> Sequence[RootStatus]:
        return self._update.roots.statuses if self._update.roots else ()

    @property
    def _selected(self) -> RootStatus | None:
        return self._statuses[self.roots.cursor.index] if self._statuses else None

    def start(self) -> None:
        self._monitor.start()

    def stop(self) -> None:
        self._monitor.stop()

    def apply_update(self) -> None:
        name = self._selected.name if self._selected else None
        self._update = self._monitor.latest
        for each in self._statuses:
            if each.board and each.config_path not in self._recovered:
                self._recovered.add(each.config_path)
                self.shared.outbox().recover(each.board.snapshot.root)
        self.shared.outbox().tick()
        self._select(name)

    def _select(self, name: str | None) -> None:
        names = [each.name for each in self._statuses]
        cursor = self.roots.cursor
        cursor.index = names.index(name) if name in names else max(0, min(cursor.index, len(names) - 1))

    def show_state(self) -> None:
        roots, actor = self._update.roots, self.session.actor
        who: Span = (f"as {actor}", "actor") if actor else ("no actor", "warn")
        name = BarItem([(" guildboard  ", "heading"), ("all roots  ", "title"), who])
        self.header.show(partial(spread, [name], [self.hint("help", "help")]))
        internals.set_terminal_title(self.app, "guildboard · all roots")
        size = f"{len(self._statuses):,}" if roots and not roots.cause else ""
        self.roots.border_title = self.span_styles.content(separated([("Roots", "heading"), (size, "faint")]))
        empty: Span = ("Still reading…", "faint")
        if roots:
            none = "No root is registered; use `guildboard roots add NAME DIR`."
            empty = (roots.cause, "bad") if roots.cause else (none, "faint")
            envelope = roots.envelope(self.session.clock(), self.session.window)
            mode = "paused" if self._monitor.paused else "polling"
            self.bar.show(BarState(envelope, mode, notices=self._update.notices))
        self.roots.show_rows(len(self._statuses), self._row, [Line((empty,))])
        selected = self._selected
        self.detail.border_title = self.span_styles.content([(selected.name if selected else "", "title")])
        self.detail.show(self._describe(selected) if selected else [])

    def hints(self, width: int) -> Sequence[BarItem]:
        return [self.hint(name, name) for name in ("open", "refresh", "pause", "sources", "quit")]

    def _aim(self, index: int) -> Callable[[], None]:
        return partial(self._select, self._statuses[index].name)

    async def action_open(self) -> None:
        status = self._selected
        if status is None:
            raise RefusedError("there is no root")
        if status.available_board is None:
            raise RefusedError(f"{status.name} is unavailable: {status.cause}")
        was_paused = self._monitor.paused
        self._monitor.paused = True
        await self.visit(WorkbenchScreen(self.shared, status.available_board.snapshot.root, "all roots"))
        self._monitor.paused = was_paused
        self._monitor.refresh()

    def action_detail_down(self) -> None:
        self.detail.action_move("page_down")

    def action_detail_up(self) -> None:
        self.detail.action_move("page_up")

    def action_refresh(self) -> None:
        self._monitor.refresh()

    def action_pause(self) -> None:
        self._monitor.paused = not self._monitor.paused
        if not self._monitor.paused:
            self._monitor.refresh()

    async def action_sources(self) -> None:
        def lines() -> list[Line]:
            roots = self._update.roots
            if roots is None:
                return []
            causes = [roots.cause, *(f"{each.name}: {each.cause}" for each in roots.statuses if each.cause)]
            envelope = roots.envelope(self.session.clock(), self.session.window)
            return texts.source_lines(envelope, (), [*filter(None, causes), *self._update.notices])

        await self.dialogs.ask(TextDialog(self.shared, "Sources", lines, opener="sources"))

    def _judgement(self, status: RootStatus, *, brief: bool) -> list[Span]:
        if (unwritten := self.shared.outbox().unwritten(status.config_path)) and brief:
            return [(f"✗ {len(unwritten):,} not written", "bad")]
        if status.available_board is None:
            return [(f"▲ unavailable: {status.cause}", "bad")]
        envelope = status.available_board.snapshot.envelope(self.session.clock(), self.session.window)
        mark: Span = ("▲ ", "bad") if envelope.alert else ("● ok" if brief else "● ", "good")
        if brief:
            return [mark, *separated(span for span in judgement(envelope, named=0) if span[1] != "good")]
        return [mark, *separated([*judgement(envelope), (read_age(envelope), "faint")])]

    def _row(self, index: int, width: int) -> list[Span]:
        if index >= len(self._statuses):
            return []
        status = self._statuses[index]
        longest = max(len(each.name) for each in self._statuses)
        spans: list[Span] = [
            (f" {fit(status.name, longest)}  ", "title"),
            *self._judgement(status, brief=True),
        ]
        if status.available_board is None:
            return spans
        counted = list(headline_counts(self._update.summaries[index]).items())[: 4 if width >= 110 else 2]
        spans.append((" " * max(2, longest + 12 - width_of(spans)), ""))
        spans += [(f"{number:>4} {label} ", "faint" if number == "0" else "") for label, number in counted]
        lock = status.available_board.snapshot.lock
        return [*spans, (" ", ""), *lock_spans(lock, lock.read_at, width - width_of(spans) - 1)]

    def _folded_needs(self, copies: Sequence[RootStatus]) -> list[ItemJson]:
        board = copies[0].board
        assert board
        return board.once("needs in worktrees", lambda: folded(items_across(copies, needs)))

    def _describe(self, status: RootStatus) -> list[Line]:
        doc, board = Doc(), status.available_board
        doc.line(*self._judgement(status, brief=False))
        doc.prose(self._update.summaries[self.roots.cursor.index]["path"], "faint")
        for entry in self.shared.outbox().unwritten(status.config_path):
            doc.prose(f"✗ {entry.headline}", "bad")
        copies = [each for each in self._statuses if each.family and each.family == status.family]
        width = max(20, self.detail.size.width - 10)
        if len(copies) > 1:
            items = self._folded_needs(copies)
            doc.heading(
                f"Needs me in {len(copies)} worktrees · {min(len(items), _MOST_NEEDS)} of {len(items):,}"
            )
            for item in items[:_MOST_NEEDS]:
                doc.line((fit(item["reason"], 9), "accent"), fit(item["title"], width).rstrip())
                doc.prose(item["root"], "faint", indent=9)
        elif board and (rows := board.rows("needs-me")):
            doc.heading(f"Needs me · {min(len(rows), _MOST_NEEDS)} of {len(rows):,}")
            for row in rows[:_MOST_NEEDS]:
                cell = flagged_cells(board, row)[0]
                doc.line((fit(cell.text, 9), cell.role), fit(row.title, width).rstrip())
        return doc.lines
