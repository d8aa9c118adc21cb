"""Opens dialogs and waits for their answers, so that a command reads from top to bottom."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from textual import events
from textual.widget import Widget

from guildboard.core.errors import GuildboardError
from guildboard.core.spans import Role
from guildboard.tui.dialogs.dialog import Dialog, T
from guildboard.tui.dialogs.notice import Notice
from guildboard.tui.inputs import HintClicked
from guildboard.tui.launch import Shared
from guildboard.tui.widgets.flash import Flash


class DialogStack:
    def __init__(self, shared: Shared, body: Widget, flash: Flash, changed: Callable[[], None]) -> None:
        """Dialogs lie over `body`, or on a line below `flash`. `changed` is called after each key."""
        self._shared = shared
        self._body = body
        self._flash = flash
        self._changed = changed
        self.open: list[Dialog[Any]] = []

    def flash(self, text: str, role: Role = "") -> None:
        self._flash.say(text, role)

    async def ask(self, dialog: Dialog[T]) -> T | None:
        async with self.showing(dialog):
            return await self.answer(dialog)

    async def tell(self, title: str, text: str) -> None:
        await self.ask(Notice(self._shared.span_styles, title, text))

    @asynccontextmanager
    async def showing(self, dialog: Dialog[Any]) -> AsyncIterator[None]:
        if self.open:
            self.open[-1].display = False
        self.open.append(dialog)
        self._body.set_class(dialog.has_class("-form"), "-form")
        screen = self._body.screen
        await (
            screen.mount(dialog, after=self._flash)
            if dialog.has_class("-inline")
            else self._body.mount(dialog)
        )
        dialog.take_focus()
        self._changed()
        try:
            yield
        except Exception:
            await self._close(dialog)
            raise
        await self._close(dialog)  # not when cancelled: the app is then taking the screen down itself

    async def answer(self, dialog: Dialog[T]) -> T | None:
        """A dialog that is showing can be asked again and again."""
        dialog.answered = False
        self._changed()
        while not dialog.answered:
            item = await self._shared.inputs.next()
            self.flash("")
            try:
                if isinstance(item, HintClicked):
                    await dialog.take_key(events.Key(item.target, None))
                elif isinstance(item, events.Key):
                    await dialog.take_key(item)
                elif isinstance(item, events.Paste):
                    dialog.take_paste(item.text)
            except GuildboardError as error:
                self.flash(str(error), "warn")
            self._changed()
        return dialog.answer

    async def _close(self, dialog: Dialog[Any]) -> None:
        self.open.remove(dialog)
        self._body.screen.set_focus(None)
        await dialog.remove()
        if self.open:
            below = self.open[-1]
            self._body.set_class(below.has_class("-form"), "-form")
            below.display = True
            below.take_focus()
