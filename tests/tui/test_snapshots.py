"""Appearance. After `make test ARGS=--snapshot-update`, look at each picture that changed."""

import psutil
import pytest

from tests.support.guild import ago
from tests.support.screen import MIDDLE, NARROW, WIDE, Display, make_app


async def unreadable(screen, guild):
    guild.write("issues/i-2026-12-25-0004.yaml", "<<<<<<< HEAD\n")
    await screen.until("incomplete")
    await screen.press("g")


async def stale(screen, guild):
    await screen.press("p")
    screen.bench.parts.root.monitor.stop()  # a jump of the test's clock would pass for sleep
    await screen.later(360)


async def missing(screen, guild):
    guild.path.rename(guild.path.with_name("away"))
    await screen.until("the content root is gone")


async def locked(screen, guild):
    guild.lock(started_at=ago(seconds=14), actor="wren")
    await screen.until("lock: wren")


VIEWS = {"team": "8", "digest": "9", "thread": "0 j j j j T"}
CASES = {
    **{f"pane-{number}": (NARROW, "dark", str(number), None) for number in range(10)},
    "thread": (NARROW, "dark", "0 j j j j T", None),
    **{
        f"{name}-{size[0]}": (size, "dark", keys, None)
        for name, keys in VIEWS.items()
        for size in (MIDDLE, WIDE)
    },
    "unreadable": (NARROW, "dark", "", unreadable),
    "stale": (NARROW, "dark", "", stale),
    "missing": (NARROW, "dark", "", missing),
    "locked": (WIDE, "dark", "1 j j j j j", locked),
    "wide-light": (WIDE, "light", "5", None),
    "form-light": (NARROW, "light", "j j v c", None),
    "menu-high-contrast": (NARROW, "high-contrast", "x", None),
    "no-color": (NARROW, "dark", "space", None),
}


@pytest.mark.parametrize("name", CASES)
def test_appearance(snap_compare, demo, monkeypatch, name):
    size, theme, keys, then = CASES[name]
    monkeypatch.setattr(psutil, "boot_time", lambda: 0)
    if name == "no-color":
        monkeypatch.setenv("NO_COLOR", "1")

    async def prepare(pilot):
        screen = Display(pilot)
        await screen.loaded()
        await screen.press(keys)
        if then:
            await then(screen, demo)

    assert snap_compare(make_app(demo, "mika", theme=theme), terminal_size=size, run_before=prepare)
