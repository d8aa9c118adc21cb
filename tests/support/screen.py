"""Drives the real app with Textual's pilot, and reads what it drew."""

import asyncio
import signal
import time
from contextlib import asynccontextmanager
from dataclasses import replace

from textual import events

from guildboard.core.session import Session
from guildboard.core.user.settings import read_settings
from guildboard.tui.app import GuildboardApp
from guildboard.tui.launch import Launch
from tests.support.emulator import EmulatedDriver, has_painted, whole_redraw
from tests.support.guild import FakeClock

WIDE, MIDDLE, NARROW = (160, 48), (120, 34), (80, 24)


def make_app(guild, actor="ada", *, clock=None, undo=0, reading_seconds=0, **options):
    """Unless the test asks for a wait, a final action is written at once and the user reads in no time."""
    session = Session(actor, replace(read_settings(), undo_seconds=undo), clock or FakeClock())
    take_up = session.take_up_settings

    def keeping_the_wait(check):
        if changed := take_up(check):
            session.use(replace(session.settings, undo_seconds=undo))
        return changed

    session.take_up_settings = keeping_the_wait
    return GuildboardApp(Launch(guild and guild.root, session, reading_seconds=reading_seconds, **options))


class Display:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.clock = pilot.app.shared.launch.session.clock
        self.keys = 0

    @property
    def bench(self):
        return self.app.screen

    @property
    def terminal(self):
        """None unless the app was opened on an emulated one."""
        return getattr(self.app._driver, "screen", None)

    @property
    def text(self):
        if self.terminal:
            return self.terminal.text
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def part(self, widget):
        return "\n".join(widget.render_line(y).text for y in range(widget.size.height))

    @property
    def detail(self):
        return self.part(self.bench.deck.detail)

    @property
    def list(self):
        return self.part(self.bench.deck.pane)

    @property
    def cursor_line(self):
        return next(line for line in self.list.split("\n") if "▌" in line)

    @property
    def selected(self):
        return self.bench.deck.pane.selected.id

    @property
    def state(self):
        return self.bench.deck.pane.state

    async def press(self, keys):
        """Keys separated by spaces. Each one is counted."""
        self.keys += len(keys.split())
        for key in keys.split():
            self.send(key)
            await self.settled()

    async def type(self, text):
        """Free text, which is not counted."""
        for character in text:
            self.send(character)
        await self.settled()

    async def burst(self, keys):
        """All of them arrive before the first is dealt with."""
        for key in keys.split():
            self.send(key)
        await self.settled()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settled()

    async def command(self, words):
        """From the palette."""
        await self.press("ctrl+p")
        await self.type(words)
        await self.press("enter")

    def send(self, key):
        character = " " if key == "space" else key if len(key) == 1 else None
        self.app.post_message(events.Key("space" if key == " " else key, character))

    async def settled(self):
        await self.until(
            lambda: self.ended or (not self.app.message_queue_size and self.app.shared.inputs.idle)
        )
        if self.terminal:
            await self.painted()

    async def painted(self):
        await self.until(lambda: self.ended or has_painted(self.app), pause=False)

    async def assert_as_if_redrawn(self):
        await self.painted()
        pairs = zip(self.terminal.rows, whole_redraw(self.app), strict=True)
        wrong = [f"{shown[0]}\n{right[0]}" for shown, right in pairs if shown != right]
        assert not wrong, "each line as it is shown, and as it should be:\n" + "\n".join(wrong)

    @property
    def ended(self):
        return self.app.return_code is not None

    async def until(self, wanted, patience=20, *, pause=True):
        deadline = time.monotonic() + patience
        await asyncio.sleep(0)
        while not (wanted() if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, f"{wanted!r} never showed:\n{self.text}"
            await asyncio.sleep(0.002)
        if pause and not self.ended:
            await self.pilot.pause(0)

    async def loaded(self):
        await self.settled()
        await self.until(lambda: "loading" not in self.text and "reading…" not in self.text)
        parts = getattr(self.app.screen, "parts", None)
        await self.until(lambda: parts is None or parts.root.board.code.status != "not_read")

    async def later(self, seconds):
        self.clock.advance(seconds)
        self.bench.tick()
        await self.pilot.pause(0)


@asynccontextmanager
async def opened(guild, actor="ada", size=WIDE, *, emulated=False, **options):
    app, interrupt = make_app(guild, actor, **options), signal.getsignal(signal.SIGINT)
    app.driver_class = EmulatedDriver
    async with app.run_test(size=size, headless=not emulated) as pilot:
        signal.signal(signal.SIGINT, interrupt)  # the app takes it, and ctrl+c is meant for pytest
        screen = Display(pilot)
        await screen.loaded()
        yield screen
    if app.shared.faults:
        raise app.shared.faults[0]


def on_terminal(guild, actor="ada", size=NARROW, **options):
    """As `opened`, but `text` is what an emulated terminal makes of all that was sent."""
    return opened(guild, actor, size, emulated=True, **options)
