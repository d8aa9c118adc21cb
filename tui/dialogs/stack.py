"""Opens dialogs and waits for their answers, so that a command reads from top to bottom."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from textual import events
from textual.timer import Timer
from textual.widget import Widget

from guildboard.core.base.doc import Line, Role, in_lines
from guildboard.core.base.errors import GuildboardError
from guildboard.tui.dialogs.dialog import Dialog, ReadingDialog, T
from guildboard.tui.inputs import HintClicked, Input, in_words, moment
from guildboard.tui.launch import Shared
from guildboard.tui.spans import SpanStyles
from guildboard.tui.widgets.segment_bar import BarItem, hint
from guildboard.tui.widgets.text_view import TextView

_SECONDS = 8
_MARKS: dict[Role, str] = {"good": "✓ ", "warn": "! ", "bad": "✗ "}
_HANG_SECONDS = 0.25
"""Nobody reacts to a shorter wait, so what is typed in one was meant for what comes next."""


class Notice(Dialog[bool]):
    """Its answer is true for enter."""

    def __init__(self, styles: SpanStyles, title: str, text: str, ignored: Callable[[Input], None]) -> None:
        super().__init__(styles, title)
        self._ignored = ignored
        self.parts = [view := TextView(styles, "surface")]
        view.show(in_lines(text.rstrip("\n"), "warn"))

    def hints(self) -> Sequence[BarItem]:
        return [hint("enter esc", "close; other keys do nothing", "escape")]

    async def take_key(self, event: events.Key) -> None:
        if event.key in ("enter", "escape"):
            self.finish(event.key == "enter")
        else:
            self._ignored(event)

    def take_paste(self, text: str) -> None:
        self._ignored(events.Paste(text))


class Flash(TextView):
    _timer: Timer | None = None

    def say(self, text: str, role: Role = "") -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_SECONDS, lambda: self.say("")) if text else None
        self.show(in_lines(text and _MARKS.get(role, "") + text, role))


class DialogStack:
    def __init__(self, shared: Shared, body: Widget, flash: Flash, changed: Callable[[], None]) -> None:
        """Dialogs lie over `body`, or on a line below `flash`. `changed` is called after each key."""
        self._shared, self._body, self._flash, self._changed = shared, body, flash, changed
        self._dropped: list[Input] = []
        self.dropped = TextView(shared.span_styles, id="dropped")
        self.open: list[Dialog[Any]] = []
        self.on_drop: Callable[[], None] = lambda: None

    def flash(self, text: str, role: Role = "") -> None:
        self._flash.say(text, role)

    def clear(self) -> None:
        """The user has pressed a key, and so has seen what was said."""
        self.flash("")
        if not self.open:
            self._dropped = []
            self.dropped.show([])

    async def surprise(self) -> None:
        """The screen now asks or refuses something unexpected, so nothing typed ahead may answer it."""
        self._changed()
        await self._body.screen.wait_for_refresh()
        self._shared.inputs.drop_before(moment() + self._shared.launch.reading_seconds, self._drop)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Drops what is typed at a form while it hangs, which must not go on to another record."""
        started = moment()
        try:
            yield
        finally:
            has_hung = moment() - started > _HANG_SECONDS
            for item in self._shared.inputs.take_out_since(started) if has_hung else ():
                self._drop(item)

    async def ask(self, dialog: Dialog[T], *, unexpected: bool = False) -> T | None:
        async with self.showing(dialog):
            if unexpected:
                await self.surprise()
            return await self.answer(dialog)

    async def during(self, dialog: ReadingDialog[Any], work: Callable[[Callable[[], bool]], T]) -> T:
        """Show a dialog while `work` runs on a thread. Its argument says whether the user has closed it."""
        closed, dialog.closers = threading.Event(), ()  # only esc, since an enter may have been typed ahead
        async with self.showing(dialog):
            closing = asyncio.create_task(self.answer(dialog))
            closing.add_done_callback(lambda _: closed.set())
            timer = dialog.set_interval(_HANG_SECONDS, dialog.tick)
            try:
                return await asyncio.to_thread(work, closed.is_set)
            finally:
                timer.stop()
                closing.cancel()
                self._shared.inputs.busy()

    async def tell(self, title: str, text: str) -> None:
        await self.ask(Notice(self._shared.span_styles, title, text, self._drop), unexpected=True)

    @asynccontextmanager
    async def showing(self, dialog: Dialog[Any]) -> AsyncIterator[None]:
        if self.open and not dialog.has_class("-inline"):
            self.open[-1].display = False
        self.open.append(dialog)
        self._body.set_class(dialog.has_class("-form"), "-form")
        if dialog.has_class("-inline"):
            await self._body.screen.mount(dialog, after=self._flash)
        else:
            await self._body.mount(dialog)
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
            self.clear()
            dialog.refused = False
            try:
                await _give(dialog, item)
            except GuildboardError as error:
                self.flash(str(error), "warn")
                dialog.refused = not (isinstance(item, events.Key) and item.key != "enter")
            if dialog.refused:
                await self.surprise()
            self._changed()
        return dialog.answer

    def _drop(self, item: Input) -> None:
        self._dropped.append(item)
        first, *rest = in_words(self._dropped).split("\n")
        said = Line((("dropped, as it was typed ahead: ", "warn"), (first, "")))
        self.dropped.show([said, *(Line(((line, ""),)) for line in rest)])
        self.on_drop()

    async def _close(self, dialog: Dialog[Any]) -> None:
        self.open.remove(dialog)
        self._body.screen.set_focus(None)
        await dialog.remove()
        if self.open:
            below = self.open[-1]
            self._body.set_class(below.has_class("-form"), "-form")
            below.display = True
            below.take_focus()


async def _give(dialog: Dialog[Any], item: Input) -> None:
    if isinstance(item, HintClicked):
        await dialog.take_key(events.Key(item.target, None))
    elif isinstance(item, events.Key):
        await dialog.take_key(item)
    elif isinstance(item, events.Paste):
        dialog.take_paste(item.text)
    elif dialog in item.widget.ancestors:
        item.select()
        dialog.text_changed()
        if item.opens:
            await dialog.take_key(events.Key("enter", None))
