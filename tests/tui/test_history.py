"""The branch in the header, the changes, the past and the other worktrees."""

from guildboard.core.user.registry import read_registry
from tests.support.git import commit, git
from tests.support.guild import Guild, ago
from tests.support.screen import NARROW, opened


async def test_the_header_counts_and_the_changes_lead_to_the_record(guild):
    git(guild.path, "init")
    key = guild.issue()
    async with opened(guild, size=NARROW) as screen:
        await screen.until("main · 5 records not committed")
        commit(guild.path)
        await screen.press("r")
        await screen.until("main · all records committed")
        guild.issue(text="other words")
        await screen.until("1 record not committed · ▲ 1 altered")
        await screen.press("C")
        await screen.until("text: issue 1 → other words")
        await screen.press("f enter")
        assert screen.selected == key


async def test_nothing_is_said_outside_a_repository_until_asked(guild):
    async with opened(guild) as screen:
        assert "git" not in screen.text
        await screen.press("C")
        await screen.until("repository")


async def test_the_palette_opens_the_past_where_nothing_can_be_written(guild):
    key = guild.request(at=ago(days=3, minutes=7))
    commit(guild.path, "first night", at=ago(days=3))
    guild.do("request.approve", key)
    async with opened(guild, size=NARROW) as screen:
        await screen.until("1 record not committed")
        await screen.command("first night")
        await screen.until("THE PAST: 2026-12-23 00:00")
        await screen.loaded()
        assert "decide" in screen.cursor_line
        assert "7m" in screen.cursor_line
        assert "lock:" not in screen.text
        await screen.press("a")
        assert "this is the past" in screen.text
        await screen.press("escape q")
        await screen.until("lock: free")


async def test_another_worktree_is_named_opened_and_registered(guild, tmp_path):
    commit(guild.path)
    git(guild.path, "worktree", "add", tmp_path / "side")
    Guild(tmp_path / "side").request(action="only on the side")
    async with opened(guild) as screen:
        await screen.until("all records committed")
        await screen.press("e")
        assert "the worktree side has its own copy" in screen.text
        await screen.press("escape")
        await screen.command("worktree register")
        await screen.press("enter")
        assert list(read_registry().roots) == ["side"]
        await screen.command("worktree open")
        await screen.until("only on the side")


async def test_the_overview_shows_a_shared_record_once(guild, tmp_path, cli):
    guild.request(action="in both")
    commit(guild.path)
    git(guild.path, "worktree", "add", tmp_path / "side")
    for name in ("crew", "side"):
        cli("roots", "add", name, tmp_path / name)
    async with opened(None) as screen:
        await screen.until("crew, side")
        assert screen.text.count("in both") == 1
