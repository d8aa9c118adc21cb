"""What the workbench is made of, and what a group of commands is."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from inspect import isawaitable
from typing import Any, TypeVar

from guildboard.core.actions.catalog import situation
from guildboard.core.actions.fields import Field
from guildboard.core.base.doc import Doc, Line, Span
from guildboard.core.base.text import count
from guildboard.core.live.lander import Landing
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import Opened
from guildboard.core.store.root import Root
from guildboard.core.user.unsent import DraftKey
from guildboard.core.work.proposal import Proposal
from guildboard.tui.base_screen import BaseScreen
from guildboard.tui.dialogs.dialog import TextDialog
from guildboard.tui.dialogs.form import Form
from guildboard.tui.dialogs.picker import Option, Options, Picker
from guildboard.tui.panes.deck import PaneDeck
from guildboard.tui.workbench.open_root import OpenRoot
from guildboard.tui.workbench.selection import Selection
from guildboard.tui.workbench.triage import Triage

Command = Callable[[], Awaitable[object]]

T = TypeVar("T")
_PATIENCE_SECONDS = 1.0


@dataclass(frozen=True)
class Parts:
    screen: BaseScreen
    root: OpenRoot
    deck: PaneDeck
    selection: Selection
    triage: Triage
    visit: Callable[[Root], Awaitable[None]]
    """Shows another root until the user leaves it."""
    groups: list["CommandGroup"] = field(default_factory=list)


class CommandGroup:
    """A binding whose action is `name` runs the method `action_name` of the first group that has one."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self.screen, self.root, self.deck = parts, parts.screen, parts.root, parts.deck
        self.selection, self.triage, self.dialogs = parts.selection, parts.triage, parts.screen.dialogs
        self.shared, self.session = self.screen.shared, self.screen.session
        self.span_styles, self.key = self.shared.span_styles, self.shared.keymap.key

    def palette(self) -> Sequence[Option[Command]]:
        """What it adds to the palette, beside its bindings."""
        return ()

    def palette_for(self, text: str) -> Sequence[Option[Command]]:
        """What it makes of the text that is typed in the palette."""
        return ()

    def menu(self) -> Sequence[Option[Command]]:
        """What it adds to the actions for the selection."""
        return ()

    async def act_on(self, key: str, row: Row) -> bool:
        """True if it has taken an action's key for a row that is no record."""
        return False

    def tick(self) -> None:
        """Time has passed, or another thread has something new."""

    def landed(self, landing: Landing) -> None:
        """A merge or a revert has ended, well or not."""

    def banner(self) -> Sequence[Line]:
        """A lasting condition, for the line above the bar."""
        return ()

    def form(
        self,
        name: str,
        text: Callable[[], list[Line]],
        fields: Sequence[Field] = (),
        on: Opened | None = None,
    ) -> Form:
        """A form for what is no action on a record. It starts with its draft, if it has one."""
        draft = self.shared.drafts.newest(DraftKey.of(self.root.location, name, [on.row] if on else []))
        weighed = situation(self.root.snapshot, self.root.board.actor, on)
        return Form(self.shared, name, lambda _: text(), fields, weighed, draft)

    def land(self, proposals: list[Proposal]) -> None:
        """Hand them to the lander, which first waits for an undo."""
        self.root.lander.add(proposals)
        self.screen.set_timer(self.session.settings.undo_seconds or 0.01, self.screen.tick)
        what = proposals[0].request.id if len(proposals) == 1 else count(len(proposals), "row")
        verb = "revert" if proposals[0].why_reverted else "merge"
        self.dialogs.flash(f"» will {verb} {what} · {self.key('undo')} takes it back")

    def offer_on_requests(self, name: str, about: str, refusal: str | None) -> list[Option[Command]]:
        """The menu's entry for a binding that is for requests."""
        on_requests = any(each.row.kind == "request" for each in self.selection.targets)
        return [Option(name, getattr(self, f"action_{name}"), about, self.key(name), refusal)] * on_requests

    async def pick(self, title: str, options: Options[T], prompt: str = "") -> T | None:
        return await self.dialogs.ask(Picker(self.span_styles, title, options, prompt))

    async def show(
        self, title: str, lines: Sequence[Line], offers: Mapping[str, str], *, unexpected: bool = False
    ) -> str | None:
        """Show a text, and return the command that the user chose among `offers`."""
        dialog = TextDialog(self.shared, title, lambda: lines, offers)
        return await self.dialogs.ask(dialog, unexpected=unexpected)

    async def confirmed(self, what: str, paragraphs: Sequence[Span]) -> bool:
        """Show these, and ask whether to do `what`."""
        doc = Doc()
        for text, role in paragraphs:
            doc.prose(text, role)
        return bool(await self.show(f"{what.capitalize()}?", doc.lines, {"open": what}, unexpected=True))

    async def caught_up(self, reading: Future[None]) -> None:
        """Hold the next key until the screen shows the result, unless the reader is busy for long."""
        await asyncio.wait([asyncio.wrap_future(reading)], timeout=_PATIENCE_SECONDS)
        self.screen.tick()


def using(option: Option[Any], use: Callable[[Any], object]) -> Option[Command]:
    """The option as a command of the palette, which hands its value to `use`."""

    async def command() -> None:
        if isawaitable(result := use(option.value)):
            await result

    return replace(option, value=command)
