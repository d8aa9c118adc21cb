"""The workbench: one root, live. It composes its parts, ticks and draws."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from textual.widget import Widget

from guildboard.core.store.root import Root
from guildboard.core.views.needs import Need
from guildboard.tui.base_screen import BaseScreen
from guildboard.tui.inputs import RowClicked
from guildboard.tui.internals.driver import set_terminal_title
from guildboard.tui.launch import Shared
from guildboard.tui.panes.deck import PaneDeck
from guildboard.tui.panes.pane import Pane
from guildboard.tui.widgets.segment_bar import BarItem
from guildboard.tui.widgets.text_view import TextView
from guildboard.tui.workbench import chrome, offers
from guildboard.tui.workbench.sightings import Sightings

if TYPE_CHECKING:
    from guildboard.core.live.root_monitor import RootMonitor
    from guildboard.tui.workbench.parts import Parts


_LOOK_SECONDS = 0.02
_READING_ALONE_SECONDS = 0.3
_ASKING_GIT_SECONDS = 1.0
"""How long the first lists wait for git, whose rows would otherwise appear above the cursor."""


class WorkbenchScreen(BaseScreen):
    parts: "Parts"
    _monitor: "RootMonitor"

    def __init__(self, shared: Shared, root: Root, nested: bool = False, start_at: Need | None = None):
        super().__init__(shared)
        self._root, self._start_at = root, start_at
        self._nested = nested
        """Whether quitting leads back to another screen."""
        self._assembled = False
        self._sightings = Sightings()
        self._banner = TextView(shared.span_styles, "surface", id="banner")
        self.deck = PaneDeck(shared.span_styles)
        self.above_body, self.in_body, self.above_bar = [self.deck.strip], [self.deck], [self._banner]

    def start(self) -> None:
        from guildboard.core.live.root_monitor import RootMonitor  # the first frame has no use for it

        how = {"paused": self.shared.launch.paused, "poll": self.shared.launch.poll}
        self._monitor = RootMonitor(self._root, self.session, self.post_change, **how)
        self._first_update = self._monitor.latest
        self._monitor.start()

    def stop(self) -> None:
        if self._assembled:
            self.parts.root.stop()
        self._monitor.stop()

    def apply_update(self) -> None:
        if self._assembled:
            self.announcer.tell(self.parts.root.poll())
            self.parts.triage.tick()
            while ended := self.parts.root.lander.ended:
                landing = ended.popleft()
                self.dialogs.flash(landing.outcome, "good" if landing.landed else "bad")
                for group in self.parts.groups:
                    group.landed(landing)
            for group in self.parts.groups:
                group.tick()

    def show_state(self) -> None:
        root, deck = self.parts.root if self._assembled else None, self.deck
        update, lock = root.update if root else self._first_update, self._monitor.locks.current
        frame = root.frame() if root else chrome.frame_of(self.shared, update.board)
        self.body.set_class(deck.wide, "-wide")
        self.header.display = not deck.tiny
        read_only = chrome.why_read_only(self.shared, self._root)
        git = chrome.git_items(frame.board, root.git if root else None)
        self.header.show(partial(chrome.header_items, frame.board, read_only, git))
        stuck = not self._root.as_of and lock.stuck(frame.now)
        state = chrome.bar_state(frame, update, lock, refreshing=bool(root and root.refreshing))
        self.bar.show(state, lock_below=stuck and not (deck.wide or deck.tiny))
        set_terminal_title(self.app, chrome.terminal_title(frame.board))
        deck.show(frame)
        if self._start_at and frame.board.settled:
            deck.panes[0].state.keep(self._start_at)
            self._start_at = None
            deck.show(frame)
        self._monitor.code.want(*deck.requests_in_sight())
        deck.strip.display &= not any(each.covers_panes for each in self.dialogs.open)
        if root:
            self._banner.show([line for group in self.parts.groups for line in group.banner()])
            self.parts.selection.show(frame)
        opened = self.parts.selection.opened if root else None
        self._sightings.drew(frame.board, opened, idle=self.shared.inputs.idle)
        if not self.dialogs.open:
            self.set_focus(deck.pane.key_widget)

    async def run(self) -> None:
        """The lists come first. Keys wait in their queue for the models, actions and dialogs."""
        started = time.monotonic()
        while not (board := self._monitor.latest.board).settled:
            patience = _READING_ALONE_SECONDS if board.snapshot.loading else _ASKING_GIT_SECONDS
            if time.monotonic() - started > patience:
                break
            await asyncio.sleep(_LOOK_SECONDS / 4)
        self._first_update = self._monitor.latest
        self.tick()
        await self.wait_for_refresh()
        from guildboard.tui.workbench.commands import assemble

        self.parts = assemble(self, self.deck, self._monitor, self._sightings, self._visit_root)
        self.parts.root.start()
        self._assembled = True
        self.tick()
        while self._start_at:  # a key must not land on the first row instead of the chosen one
            await asyncio.sleep(_LOOK_SECONDS)
        await super().run()

    def hints(self, width: int) -> Sequence[BarItem]:
        return offers.footer_items(self.parts, self._nested, width) if self._assembled else ()

    def keys_here(self) -> Mapping[str, str]:
        row_keys = offers.row_keys(self.parts)
        return row_keys | {name: "" for name in offers.pane_keys(self.parts) if name not in row_keys}

    def command_targets(self) -> Sequence[object]:
        deck = self.deck
        return [*([deck.detail] if deck.in_detail else []), deck.pane, deck, *self.parts.groups, self]

    def in_use(self) -> Widget:
        return self.deck.detail if self.deck.in_detail else self.deck.pane

    def offers(self, command: str) -> bool:
        return True

    def clicked(self, click: RowClicked) -> None:
        if isinstance(click.widget, Pane):
            self.deck.enter(click.widget)
        click.select()

    async def _visit_root(self, root: Root) -> None:
        viewer = self.parts.root.board.viewer
        session = self.session.acting_as(viewer.actor)
        shared = replace(self.shared, launch=self.shared.launch._replace(session=session))
        await self.visit(WorkbenchScreen(shared, root, nested=True))
