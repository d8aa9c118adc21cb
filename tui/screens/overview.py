"""`--all`: each registered root with its counts, alert and lock."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual.containers import Container, Vertical
from textual.widget import Widget

from guildboard.core.base.doc import Doc, Line, Span, separated
from guildboard.core.base.errors import RefusedError
from guildboard.core.live.registry_monitor import RegistryMonitor
from guildboard.core.reports.across import RootStatus, headline_counts
from guildboard.core.reports.envelope_text import alarms, judgement, read_age
from guildboard.core.user.unsent import Confirmed
from guildboard.core.views.needs import Need, queue
from guildboard.core.views.warnings import flagged_cells
from guildboard.tui.base_screen import BaseScreen
from guildboard.tui.dialogs import texts
from guildboard.tui.dialogs.dialog import TextDialog
from guildboard.tui.inputs import RowClicked
from guildboard.tui.internals.driver import set_terminal_title
from guildboard.tui.launch import Shared
from guildboard.tui.spans import fit, titled, width_of
from guildboard.tui.widgets.envelope_bar import BarState, lock_spans
from guildboard.tui.widgets.row_list import RowList
from guildboard.tui.widgets.segment_bar import BarItem, spread
from guildboard.tui.widgets.text_view import TextView
from guildboard.tui.workbench.screen import WorkbenchScreen


class _Waiting(NamedTuple):
    need: Need
    roots: list[RootStatus]
    """The worktrees that have it, the selected one first."""


class OverviewScreen(BaseScreen):
    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        self._monitor = RegistryMonitor(self.session, self.post_change, paused=shared.launch.paused)
        self._update = self._monitor.latest
        self.roots = RowList(shared.span_styles)
        self.roots.active = True
        self.roots.aim = lambda index: partial(self._select, self._statuses[index].name)
        self._recovered: set[Path] = set()
        self.roots.add_class("-focused")
        self.facts = TextView(shared.span_styles, id="facts")
        self.queue = RowList(shared.span_styles)
        self.queue.aim = lambda index: partial(self._select_need, self._needs[index])
        self._needs: list[_Waiting] = []
        self._queue_of: RootStatus | None = None
        self.in_body = [Container(Vertical(self.roots, self.facts, self.queue, id="list"), id="roots")]

    def command_targets(self) -> Sequence[object]:
        return [self.in_use(), self]

    def in_use(self) -> Widget:
        return self.queue if self.queue.active else self.roots

    @property
    def _still(self) -> bool:
        return self.session.settings.still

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
        news = self._monitor.news
        self.announcer.tell([news.popleft() for _ in range(len(news))])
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
        boards = [each.available_board for each in self._statuses]
        needs = sum(len(board.rows("needs-me")) for board in boards if board)
        total = f"{needs}{'?' if None in boards else ''}" if roots else "…"
        set_terminal_title(self.app, f"({total}) guildboard · all roots")
        size = f"{len(self._statuses):,}" if roots and not roots.cause else ""
        self.roots.border_title = self.span_styles.content(separated([("Roots", "heading"), (size, "faint")]))
        empty: Span = ("Still reading…", "faint")
        if roots:
            none = "No root is registered; use `guildboard roots add NAME DIR`."
            empty = (roots.cause, "bad") if roots.cause else (none, "faint")
            envelope = roots.envelope(self.session.clock(), self.session.window)
            mode = "paused" if self._monitor.paused else "polling"
            self.bar.show(BarState(envelope, mode, notices=self._update.notices, still=self._still))
        self.roots.show_rows(len(self._statuses), self._row, [Line((empty,))])
        selected = self._selected
        self.roots.styles.height = min(max(1, len(self._statuses)), 8) + 2
        self.facts.show(self._describe(selected) if selected else [])
        if self._queue_of is not selected or selected is None:
            self._queue_of = selected
            self._show_queue(selected)
        self.queue.refresh()
        for widget in (self.roots, self.queue):
            widget.set_class((widget is self.queue) == self.queue.active, "-focused")

    def _show_queue(self, status: RootStatus | None) -> None:
        """Among the worktrees of one root, an identical record is listed once."""
        kept = self._needs[self.queue.cursor.index] if self._needs and self.queue.active else None
        family = status and status.family
        copies = [each for each in self._statuses if family and each.family == family and each is not status]
        found: dict[object, _Waiting] = {}
        for each in [status, *copies] if status else ():
            for need in queue(each.available_board).needs if each.available_board else ():
                identity = need.id, need.reason, need.subject.digest
                found.setdefault(identity, _Waiting(need, [])).roots.append(each)
        self._needs = sorted(found.values(), key=lambda each: each.need.order)
        self._select_need(kept)
        where = f"Needs me in {len(copies) + 1} worktrees" if copies else "Needs me"
        title = separated([(where, "heading"), (f"{len(self._needs):,}", "faint")])
        self.queue.border_title = self.span_styles.content(title)
        self.queue.show_rows(len(self._needs), partial(_need_row, self._needs, bool(copies)))

    def _select_need(self, wanted: _Waiting | None) -> None:
        ids = [each.need.id for each in self._needs]
        place = ids.index(wanted.need.id) if wanted and wanted.need.id in ids else self.queue.cursor.index
        self.queue.cursor.index = max(0, min(place, len(ids) - 1)) if wanted else 0

    def hints(self, width: int) -> Sequence[BarItem]:
        other = self.hint("next_pane", "roots" if self.queue.active else "queue")
        rest = (self.hint(name, name) for name in ("refresh", "pause", "sources", "quit"))
        return [self.hint("open", "open"), other, *rest]

    def clicked(self, click: RowClicked) -> None:
        self.queue.active = click.widget is self.queue
        click.select()

    def action_next_pane(self) -> None:
        self.queue.active = not self.queue.active

    action_previous_pane = action_next_pane

    async def action_open(self) -> None:
        waiting = self._needs[self.queue.cursor.index] if self.queue.active and self._needs else None
        status = waiting.roots[0] if waiting else self._selected
        if status is None:
            raise RefusedError("there is no root")
        if status.available_board is None:
            raise RefusedError(f"{status.name} is unavailable: {status.cause}")
        was_paused = self._monitor.paused
        self._monitor.paused = True
        root, start_at = status.available_board.snapshot.root, waiting and waiting.need
        await self.visit(WorkbenchScreen(self.shared, root, nested=True, start_at=start_at))
        self._monitor.was_away = True
        self._monitor.paused = was_paused
        self._monitor.wake()

    def action_refresh(self) -> None:
        self._monitor.wake()

    def action_pause(self) -> None:
        self._monitor.paused = not self._monitor.paused
        if not self._monitor.paused:
            self._monitor.wake()

    async def action_sources(self) -> None:
        def lines() -> list[Line]:
            roots = self._update.roots
            if roots is None:
                return []
            causes = [roots.cause, *(f"{each.name}: {each.cause}" for each in roots.statuses if each.cause)]
            envelope = roots.envelope(self.session.clock(), self.session.window)
            remarks = [*filter(None, causes), *self._update.notices]
            return texts.source_lines(envelope, (), remarks, still=self._still)

        await self.dialogs.ask(TextDialog(self.shared, "Sources", lines, opener="sources"))

    def _unwritten(self, status: RootStatus) -> list[Confirmed]:
        return self.shared.outbox().unwritten(status.board.snapshot.root) if status.board else []

    def _judgement(self, status: RootStatus, *, brief: bool) -> list[Span]:
        if (unwritten := self._unwritten(status)) and brief:
            return [(f"✗ {len(unwritten):,} not written", "bad")]
        if status.available_board is None:
            return [(f"▲ unavailable: {status.cause}", "bad")]
        envelope = status.available_board.envelope(self.session.clock(), self.session.window)
        mark: Span = ("▲ ", "bad") if envelope.alert else ("● ok" if brief else "● ", "good")
        if brief:
            return [mark, *separated(alarms(envelope, named=0))]
        return [mark, *separated([*judgement(envelope), (read_age(envelope, still=self._still), "faint")])]

    def _row(self, index: int, width: int) -> list[Span]:
        if index >= len(self._statuses):
            return []
        status = self._statuses[index]
        longest = max(len(each.name) for each in self._statuses)
        name: Span = f" {fit(status.name, longest)}  ", "title"
        spans = [name, *self._judgement(status, brief=True)]
        if status.available_board is None:
            return spans
        counted = list(headline_counts(self._update.summaries[index]).items())[: 4 if width >= 110 else 2]
        spans.append((" " * max(2, longest + 12 - width_of(spans)), ""))
        spans += [(f"{number:>4} {label} ", "faint" if number == "0" else "") for label, number in counted]
        lock, room = status.available_board.snapshot.lock, width - width_of(spans) - 1
        return [*spans, (" ", ""), *lock_spans(lock, lock.read_at, room, still=self._still)]

    def _describe(self, status: RootStatus) -> list[Line]:
        doc = Doc()
        doc.line(*self._judgement(status, brief=False))
        doc.prose(self._update.summaries[self.roots.cursor.index]["path"], "faint")
        for entry in self._unwritten(status):
            doc.prose(f"✗ {entry.headline}", "bad")
        return doc.lines


def _need_row(needs: Sequence[_Waiting], with_roots: bool, index: int, width: int) -> list[Span]:
    need, roots = needs[index]
    assert roots[0].board
    cell = flagged_cells(roots[0].board, need)[0]
    where: Span = (f" {', '.join(sorted(each.name for each in roots))} " if with_roots else "", "faint")
    return titled([(f" {fit(cell.text, 9)}", cell.role)], (need.title, ""), [where], width, spare=[where])
