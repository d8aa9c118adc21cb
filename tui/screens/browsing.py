"""One root, live: its panes, the record in view, and every command that changes nothing there."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import Future
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import TYPE_CHECKING

from textual.dom import DOMNode
from textual.widget import Widget

from guildboard.core.errors import NotFoundError, RefusedError
from guildboard.core.reports.report import Report
from guildboard.core.rows.row import Row
from guildboard.core.spans import Line, Span, separated
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import Root
from guildboard.core.text import headline
from guildboard.core.times import age
from guildboard.core.views.board import Board
from guildboard.core.views.links import dead_end, links
from guildboard.core.views.needs import Need
from guildboard.core.views.news import announcement, worth_telling
from guildboard.core.views.query import expanded
from guildboard.tui import internals
from guildboard.tui.inputs import RowClicked
from guildboard.tui.launch import Shared
from guildboard.tui.panes.deck import PaneDeck
from guildboard.tui.panes.list_pane import ListPane
from guildboard.tui.panes.pane import Frame, Pane
from guildboard.tui.screens.base import BaseScreen
from guildboard.tui.screens.chrome import bar_state, header_items, terminal_title
from guildboard.tui.widgets.row_list import RowList
from guildboard.tui.widgets.segment_bar import BarItem

if TYPE_CHECKING:
    from guildboard.core.live.root_monitor import RootMonitor

_PATIENCE_SECONDS = 1.0
_ONE_BURST = timedelta(seconds=5)
_FILTER_EXAMPLE = "words, state:pending, -from:ada, since:2d, is:new"


class BrowsingScreen(BaseScreen):
    """What the first frame does not need is imported where it is used: models, watcher and dialogs."""

    def __init__(self, shared: Shared, root: Root) -> None:
        super().__init__(shared)
        self._root = root
        self.deck = PaneDeck(shared.span_styles)
        self.saved_filters = dict(self.session.settings.filters)
        self.opened: Opened | None = None
        """The selected row's record, as the detail shows it."""
        self.opened_at_first: Opened | None = None
        """The same, as it was when the cursor came to it."""
        self._refresh: Future[None] | None = None
        self._detail_shown: object = None
        self._told_at: datetime | None = None

    def above_body(self) -> Sequence[Widget]:
        return [self.deck.strip]

    def in_body(self) -> Sequence[Widget]:
        return [self.deck]

    def command_targets(self) -> Sequence[DOMNode]:
        deck = self.deck
        return [deck.detail, deck.pane, deck, self] if deck.in_detail else [deck.pane, deck, self]

    @cached_property
    def monitor(self) -> "RootMonitor":
        from guildboard.core.live.root_monitor import RootMonitor

        launch = self.shared.launch
        return RootMonitor(self._root, self.session, self.post_change, paused=launch.paused, poll=launch.poll)

    @property
    def board(self) -> Board:
        return self.update.board

    @property
    def read_only_because(self) -> str | None:
        if self._root.as_of:
            return f"this is the past, as of {self._root.as_of.label}"
        return "guildboard was started with --read-only" if self.shared.launch.read_only else None

    @property
    def list_pane(self) -> ListPane:
        if not isinstance(self.deck.pane, ListPane):
            raise RefusedError(f"this is no list; {self.shared.keymap.key('open')} leads to the record")
        return self.deck.pane

    def selection(self) -> Row:
        if (row := self.deck.pane.selected) is None:
            raise RefusedError("there is no row here")
        return row

    def waiting(self) -> dict[str, str]:
        return {}

    def header_additions(self) -> list[BarItem]:
        return []

    def remarks(self) -> list[str]:
        """For the list of sources."""
        return list(self.update.notices)

    def frame(self) -> Frame:
        now = self.session.clock()
        envelope = self.board.snapshot.envelope(now, self.session.window)
        now = self._root.as_of.at if self._root.as_of else now
        return Frame(self.board, envelope, now, self.waiting(), self.shared.keymap.key, self.span_styles.name)

    def start(self) -> None:
        self.update = self.monitor.latest
        self.monitor.start()

    def stop(self) -> None:
        self.monitor.stop()

    def apply_update(self) -> None:
        self.update = self.monitor.latest
        news = self.monitor.news
        self._announce([news.popleft() for _ in range(len(news))])

    def _announce(self, new: list[Need]) -> None:
        notify, now = self.session.settings.notify, self.session.clock()
        told = worth_telling(new, notify)
        if not told or (self._told_at and abs(now - self._told_at) < _ONE_BURST):
            return
        self._told_at = now
        if notify == "terminal":
            internals.write_to_terminal(self.app, f"\x1b]9;guildboard: {announcement(told)}\x07")
        if notify != "terminal" or os.environ.get("TMUX") or os.environ.get("STY"):  # which swallow OSC 9
            self.app.bell()

    async def caught_up(self, reading: Future[None], patience: float | None = _PATIENCE_SECONDS) -> None:
        """Hold the next key until the screen shows the result, unless the reader is busy for long."""
        await asyncio.wait([asyncio.wrap_future(reading)], timeout=patience)
        self.tick()

    def show_state(self) -> None:
        frame, deck = self.frame(), self.deck
        self.body.set_class(deck.wide, "-wide")
        self.header.display = not deck.tiny
        more, help_hint = self.header_additions(), self.hint("help", "help")
        self.header.show(partial(header_items, self.board, self.read_only_because, more, help_hint))
        refreshing = self._refresh is not None and not self._refresh.done()
        state = bar_state(frame, self.update, self.monitor.locks.current, refreshing=refreshing)
        stuck = not self._root.as_of and self.monitor.locks.current.stuck(frame.now)
        self.bar.show(state, lock_below=stuck and not (deck.wide or deck.tiny))
        internals.set_terminal_title(self.app, terminal_title(self.board))
        deck.show(frame)
        self._show_detail(frame)

    def _show_detail(self, frame: Frame) -> None:
        deck = self.deck
        row = None if deck.pane.whole_width else deck.pane.selected
        if row is None:
            self.opened = self.opened_at_first = self._detail_shown = None
            deck.detail.show_record(None, [], [])
            return
        from guildboard.core.details.detail import detail
        from guildboard.core.store.opened import open_row

        before = self.opened
        shown = (frame.signature, deck.in_detail)
        departed = isinstance(deck.pane, ListPane) and deck.pane.state.departed is not None
        if (
            before is None
            or before.row != row
            or ((departed or before.trouble) and shown != self._detail_shown)
        ):
            self.opened = open_row(self.board.snapshot, row)
        assert self.opened
        if before is None or before.row.id != row.id:
            self.opened_at_first = self.opened
        if self.opened is before and shown == self._detail_shown:
            return
        self._detail_shown = shown
        title: list[Span] = [
            (row.id, "heading" if deck.in_detail else "title"),
            (row.state, ""),
            (age(row.at, frame.now) if row.at else "", "faint"),
        ]
        lines = detail(self.board, self.opened, unfolded=deck.in_detail).lines
        deck.detail.show_record(row.id, separated(title), lines)

    def on_row_list_clicked(self, message: RowList.Clicked) -> None:
        pane, index = message.row_list, message.index
        assert isinstance(pane, Pane)

        def select() -> None:
            self.deck.enter(pane)
            if index is not None:
                pane.point(index)

        self.shared.inputs.put(RowClicked(select, opens=message.clicks > 1))

    async def action_filter(self) -> None:
        from guildboard.tui.dialogs.filter_line import FilterLine

        if self.deck.in_detail:
            detail = self.deck.detail
            await self.dialogs.ask(
                FilterLine(self.span_styles, detail.search, "text", detail.find, detail.jump)
            )
            return
        pane = self.list_pane
        line = FilterLine(
            self.span_styles, pane.state.query, _FILTER_EXAMPLE, self.apply_filter, pane.action_move
        )
        await self.dialogs.ask(line)

    def apply_filter(self, query: str) -> None:
        self.list_pane.state.set_query(expanded(query, self.saved_filters).strip())

    async def action_follow(self) -> None:
        found = links(self.board, self.selection())
        likely = [link for link in found if link.direction != "in"] or found
        if len(likely) != 1:
            await self.action_links()
        elif likely[0].row is None:
            raise NotFoundError(f"{likely[0].id} {dead_end(self.board)}")
        else:
            self.deck.go_to(likely[0].row)

    async def action_links(self) -> None:
        from guildboard.tui.flows import finding

        if row := await self.dialogs.ask(finding.link_picker(self.span_styles, self.board, self.selection())):
            self.deck.go_to(row)

    async def action_thread(self) -> None:
        from guildboard.core.views.thread import thread
        from guildboard.tui.dialogs.thread_dialog import ThreadDialog

        dialog = ThreadDialog(self.shared, thread(self.board, self.selection()), self.frame().now)
        if row := await self.dialogs.ask(dialog):
            self.deck.go_to(row)

    def action_mark(self) -> None:
        pane = self.list_pane
        pane.toggle_mark(self.opened or Opened(self.selection()))

    def action_copy_id(self) -> None:
        pane = self.deck.pane
        ids = list(pane.state.marks if isinstance(pane, ListPane) else ()) or [self.selection().id]
        self.copy("\n".join(ids), headline(", ".join(ids), 200))

    async def action_save_filter(self) -> None:
        from guildboard.tui.flows import keeping

        query = self.list_pane.state.query
        if name := await keeping.save_filter(self.dialogs, self.span_styles, query):
            self.saved_filters[name] = query

    async def action_mark_seen(self) -> None:
        await self.caught_up(self.monitor.mark_seen())

    def action_refresh(self) -> None:
        if self._refresh is None or self._refresh.done():
            self._refresh = self.monitor.refresh()
            self._refresh.add_done_callback(lambda _: self.post_change())

    async def action_pause(self) -> None:
        await self.caught_up(self.monitor.set_paused(self.update.mode != "paused"))

    async def action_sources(self) -> None:
        from guildboard.tui.dialogs import texts
        from guildboard.tui.dialogs.text_dialog import TextDialog

        def lines() -> list[Line]:
            return texts.source_lines(self.frame().envelope, self.board.snapshot.problems, self.remarks())

        dialog = TextDialog(self.shared, "Sources", lines, {"refresh": "refresh"}, opener="sources")
        async with self.dialogs.showing(dialog):
            while await self.dialogs.answer(dialog):
                self.action_refresh()

    async def action_theme(self) -> None:
        from guildboard.tui.flows import keeping

        await keeping.choose_theme(self.dialogs, self.shared)

    def action_copy_markdown(self) -> None:
        report = self._report()
        self.copy(report.render("markdown"), f"with its envelope: {report.title}")

    def action_copy_json(self) -> None:
        report = self._report()
        self.copy(report.render("json"), f"with its envelope: {report.title}")

    async def action_save_view(self) -> None:
        from guildboard.tui.flows import keeping

        pane = self.deck.pane
        name = pane.state.view if isinstance(pane, ListPane) else pane.heading.split()[-1].lower()
        suggestion = f"~/guildboard-{name}-{self.session.clock().astimezone():%Y%m%d-%H%M%S}.md"
        content_root = self.board.snapshot.config.content_root
        await keeping.save_view(self.dialogs, self.span_styles, suggestion, content_root, self._report)

    def _report(self) -> Report:
        from guildboard.core.reports.show import show_report

        frame = self.frame()
        if self.deck.in_detail:
            report = show_report(frame.board, frame.envelope, self.selection())
        else:
            report = self.deck.pane.report(frame)
        return report._replace(as_of=self._root.as_of)
