"""Holds one root's panes, and routes each command to whoever carries it out."""

from __future__ import annotations

import asyncio
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

from guildboard.core.envelope import Envelope
from guildboard.core.errors import RefusedError
from guildboard.core.live.follower import Follower
from guildboard.core.spans import Line
from guildboard.core.store.root import Root
from guildboard.core.text import count, headline
from guildboard.core.views.board import Board
from guildboard.core.views.item import Row
from guildboard.tui import sheets
from guildboard.tui.desk import Desk
from guildboard.tui.workbench.display import Display
from guildboard.tui.workbench.finder import Finder
from guildboard.tui.workbench.palette import Palette
from guildboard.tui.workbench.pane import VIEWS_OF_PANES, Pane
from guildboard.tui.workbench.triage import Triage

if TYPE_CHECKING:
    from guildboard.tui.app import GuildboardApp

_PATIENCE_SECONDS = 1.0


class Workbench(Desk):
    def __init__(self, app: GuildboardApp, root: Root) -> None:
        super().__init__(app)
        launch, shell = self.launch, self.shell
        self.follower = Follower(
            root,
            launch.actor,
            app.changed,
            self.clock,
            paused=launch.paused,
            poll=launch.poll,
            window=self.window,
        )
        self.update = self.follower.latest
        self.follower.start()
        self.panes = [
            Pane(views, rows.place, self.board)
            for views, rows in zip(VIEWS_OF_PANES, shell.panes, strict=True)
        ]
        self.focus(0)
        self.display, self.finder, self.triage = Display(self), Finder(self), Triage(self)
        self._refresh: Future[None] | None = None
        shell.single = False
        self.commands |= {
            **{f"pane_{number}": partial(self.focus, number) for number in range(len(self.panes))},
            "previous_pane": lambda: self.focus(shell.pane - 1),
            "next_pane": lambda: self.focus(shell.pane + 1),
            "switch": lambda: self.pane.set_view(self.next_view),
            "open": self._into_detail,
            "leave": self._leave,
            "mark": self._mark,
            "mark_seen": lambda: self.settled(self.follower.mark_seen()),
            "refresh": self._read_again,
            "pause": lambda: self.settled(self.follower.set_paused(self.update.mode != "paused")),
            "sources": self._sources,
            "lock": self._lock,
            "quit": app.exit if launch.root else lambda: app.sit_at(None),
            **self.finder.commands,
            **self.triage.commands,
            **Palette(self).commands,
        }

    @property
    def board(self) -> Board:
        return self.update.board

    @property
    def envelope(self) -> Envelope:
        return self.board.snapshot.envelope(self.clock(), self.window)

    @property
    def pane(self) -> Pane:
        return self.panes[self.shell.pane]

    @property
    def next_view(self) -> str:
        views = self.pane.views
        return views[(views.index(self.pane.view) + 1) % len(views)]

    @property
    def refreshing(self) -> bool:
        return self._refresh is not None and not self._refresh.done()

    def selection(self) -> Row:
        if self.pane.selected is None:
            raise RefusedError("there is no row here")
        return self.pane.selected

    def focus(self, number: int) -> None:
        super().focus(number % len(self.panes))
        self.pane.entered = True

    async def settled(self, reading: Future[None], patience: float | None = _PATIENCE_SECONDS) -> None:
        """Hold the next key until the screen shows the result, unless the reader is busy for long."""
        await asyncio.wait([asyncio.wrap_future(reading)], timeout=patience)
        self.absorb()

    def absorb(self) -> None:
        before, self.update = self.board, self.follower.latest
        if self.board is not before:
            for pane in self.panes:
                pane.show(self.board)
            self._announce(before)
        self.tick()

    def tick(self) -> None:
        self.paint()
        for dialog in self.shell.dialogs:
            dialog.tick()

    def paint(self) -> None:
        self.display.everything()

    def close(self) -> None:
        self.triage.stop()
        self.follower.stop()

    def _announce(self, before: Board) -> None:
        if (
            self.launch.settings.notify in ("off", False)
            or before.snapshot.loading
            or before.actor != self.board.actor
        ):
            return
        known = {(row.order[0], row.id) for row in before.rows("needs-me")}
        if new := [row for row in self.board.rows("needs-me") if (row.order[0], row.id) not in known]:
            self.app.announce(f"{count(len(new), 'new item')}: {headline(new[0].title, 80)}")

    def _leave(self) -> None:
        shell, pane = self.shell, self.pane
        if shell.in_detail:
            shell.in_detail = False
        elif shell.zoomed:
            shell.zoomed = False
        elif pane.marks:
            pane.marks = {}
        else:
            pane.set_query("")

    def _mark(self) -> None:
        row, marks = self.selection().subject, self.pane.marks
        if marks.pop(row.id, None) is None:
            marks[row.id] = row
        self.shell.panes[self.shell.pane].move("down")

    async def _read_again(self) -> None:
        if not self.refreshing:
            self._refresh = self.follower.refresh()
            self._refresh.add_done_callback(lambda _: self.app.changed())

    async def _sources(self) -> None:
        def lines() -> list[Line]:
            snapshot = self.board.snapshot
            uncovered = [f"present, and not covered: {', '.join(snapshot.uncovered)}"] * bool(
                snapshot.uncovered
            )
            return sheets.source_lines(self.envelope, snapshot.problems, [*self.update.notices, *uncovered])

        await self.sheet("Sources", lines, {"refresh": ("refresh", self._read_again)}, opener="sources")

    async def _lock(self) -> None:
        def lines() -> list[Line]:
            locks = self.follower.locks
            return sheets.lock_lines(locks.current, locks.history, self.clock(), self.follower.has_events)

        clear = partial(self.attempt, self.triage.clear_lock)
        await self.sheet("Lock", lines, {"close": ("clear a stale lock", clear)}, opener="lock")
