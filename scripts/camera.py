"""Drives the real app by keys, and takes pictures of it."""

import html
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from rich.cells import cell_len
from textual.pilot import Pilot

from guildboard.tui.app import GuildboardApp
from guildboard.tui.launch import Launch

_PATIENCE_SECONDS = 30


class Camera:
    def __init__(self, app: GuildboardApp, pilot: Pilot[None]) -> None:
        self._app, self._pilot = app, pilot

    async def play(self, script: str) -> None:
        """Keys separated by spaces, and free text in quotes."""
        for part in re.findall(r"'[^']*'|\S+", script):
            await self._pilot.press(*(part[1:-1] if part[0] == "'" else [part]))
            await self.until(lambda: self._app.shared.inputs.idle)

    async def until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(re.sub(r"\n\s*", "\n", self.text))
            await self._pilot.pause(0.05)
        await self._pilot.pause()

    async def shows(self, words: str) -> None:
        await self.until(lambda: words in self.text)

    @property
    def text(self) -> str:
        drawn = re.sub("<[^>]*>", "", self.picture("").partition("</defs>")[2])
        return html.unescape(drawn).replace("\xa0", " ")

    def picture(self, title: str) -> str:
        picture = self._app.export_screenshot(title=title, simplify=True)
        # A picture in a README cannot load web fonts anyway.
        picture = re.sub(r'url\("https://[^)]*\) format\("\w+"\)', 'local("Fira Code")', picture)
        picture = picture.replace("font-variant-east-asian: full-width;", "font-variant-ligatures: none;")
        return re.sub(r'(?<=textLength=")([\d.]+)([^>]*>)([^<]+)', _as_wide_as_its_cells, picture)


def _as_wide_as_its_cells(found: re.Match[str]) -> str:
    """Rich gives each character one cell, so a browser would squeeze Japanese into half its room."""
    length, rest, escaped = found.groups()
    text = html.unescape(escaped)
    return f"{float(length) * cell_len(text) / len(text):g}{rest}{escaped}"


@asynccontextmanager
async def filming(launch: Launch, size: tuple[int, int]) -> AsyncIterator[Camera]:
    app = GuildboardApp(launch)
    async with app.run_test(size=size) as pilot:
        camera = Camera(app, pilot)
        await camera.until(lambda: app.shared.inputs.idle and "loading" not in camera.text)
        yield camera
