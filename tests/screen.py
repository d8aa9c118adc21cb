"""Drives the real app with Textual's pilot, and reads what it drew."""

import asyncio
import time
from contextlib import asynccontextmanager

from guildboard.core.user.settings import read_settings
from guildboard.tui.app import GuildboardApp, Launch
from tests.guild import FakeClock

WIDE, NARROW = (160, 48), (80, 24)


def make_app(guild, actor="ada", **options):
    options.setdefault("clock", FakeClock())
    return GuildboardApp(Launch(guild and guild.root, actor, read_settings(), **options))


class Screen:
    def __init__(self, pilot):
        self.pilot, self.app, self.clock = pilot, pilot.app, pilot.app.launch.clock
        self.keys = 0

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def part(self, widget):
        return "\n".join(widget.render_line(y).text for y in range(widget.size.height))

    @property
    def detail(self):
        return self.part(self.app.shell.detail)

    @property
    def list(self):
        return self.part(self.app.shell.panes[self.app.shell.pane])

    @property
    def selected(self):
        return self.app.desk.pane.selected.id

    async def press(self, keys):
        """Keys separated by spaces. Each one is counted."""
        self.keys += len(keys.split())
        await self.pilot.press(*keys.split())
        await self.pilot.pause()

    async def type(self, text):
        """Free text, which is not counted."""
        await self.pilot.press(*text)
        await self.pilot.pause()

    async def until(self, wanted, patience=20):
        deadline = time.monotonic() + patience
        while not (wanted() if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, f"{wanted!r} never showed:\n{self.text}"
            await asyncio.sleep(0.01)
        await self.pilot.pause()

    async def loaded(self):
        await self.until(lambda: self.app.desk and "loading" not in self.text and "reading…" not in self.text)

    async def later(self, seconds):
        self.clock.advance(seconds)
        self.app.desk.tick()
        await self.pilot.pause()


@asynccontextmanager
async def opened(guild, actor="ada", size=WIDE, **options):
    async with make_app(guild, actor, **options).run_test(size=size) as pilot:
        screen = Screen(pilot)
        await screen.loaded()
        yield screen
