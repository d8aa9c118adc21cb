"""What the bar says of the envelope and the lock."""

import os

import pytest

from guildboard.core.base.times import utc_now
from tests.support.guild import dead_pid
from tests.support.screen import opened


async def test_the_sources_name_a_store_that_is_not_covered(guild, monkeypatch):
    monkeypatch.setenv("GUILD_DELTA_LEDGER", "ledger.md")
    async with opened(guild) as screen:
        await screen.press("e")
        assert "GUILD_DELTA_LEDGER replaces delta/" in screen.text


async def test_a_broken_file_turns_the_bar_and_repair_clears_it(guild):
    key = guild.issue()
    async with opened(guild) as screen:
        guild.write(f"issues/{key}.yaml", "id: [\n")
        await screen.until("unreadable: issues · incomplete 3/4")
        await screen.press("e")
        assert f"✗ issues/{key}.yaml" in screen.text
        assert "unreadable: issues · incomplete 3/4 · watching" in screen.text
        guild.issue()
        await screen.until("fresh · complete · watching")


async def test_paused_an_edit_shows_on_r_and_not_before_and_the_view_turns_stale(guild):
    path = guild.path / f"issues/{guild.issue(text='before')}.yaml"
    async with opened(guild, paused=True) as screen:
        stored = path.stat()
        path.write_bytes(path.read_bytes().replace(b"before", b"after!"))
        os.utime(path, ns=(stored.st_atime_ns, stored.st_mtime_ns))
        guild.lock()
        await screen.until("lock: ben")
        await screen.later(301)
        assert "read 5m ago · stale: content_root" in screen.text
        assert "after!" not in screen.text
        await screen.press("r")
        await screen.until(lambda: "after!" in screen.list and "after!" in screen.detail)
        await screen.until("fresh · complete")
        await screen.press("p")
        await screen.until("watching")


async def test_nothing_needs_you_never_comes_without_the_alert(guild):
    async with opened(guild, paused=True) as screen:
        assert "Nothing needs you." in screen.list
        await screen.press("2")
        assert "there is no issues/ directory yet" in screen.text
        await screen.press("0")
        await screen.later(301)
        assert "▲ stale: Nothing was waiting in what was read." in screen.list


@pytest.mark.parametrize("size", [(20, 6), (40, 10), (60, 15), (119, 33), (120, 34)])
async def test_at_any_size_the_alert_keeps_its_place(demo, size):
    demo.write("issues/i-2026-12-25-0099.yaml", "{")
    demo.lock(actor="x" * 100)
    async with opened(demo, "mika") as screen:
        await screen.pilot.resize_terminal(*size)
        for keys in ("j", "enter", "escape v", "escape ?", "escape ctrl+p", "escape /"):
            await screen.press(keys)
            assert "unreadable" in screen.part(screen.bench.bar.line)
            assert screen.part(screen.bench.bar.line) in screen.text


async def test_the_lock_ticks_warns_and_a_dead_holder_is_told_apart(guild):
    guild.lock(host="elsewhere", cwd="/srv/crew")
    async with opened(guild) as screen:
        screen.clock.now = utc_now()
        await screen.later(30)
        assert "▲ lock: ben gate approve 3" in screen.text
        assert "pid alive, held over 10s, other host: unreliable" in screen.text
        await screen.press("L")
        assert "/srv/crew" in screen.text
        guild.lock(dead_pid(), actor="cy")
        await screen.until("stale: pid dead")
        assert "ben gate approve" in screen.text.split("Recent holders")[1]
        await screen.press("c enter")
        await screen.until("lock: free")
        assert not (guild.path / ".guild-lock").exists()
