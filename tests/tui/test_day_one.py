"""From an empty folder to a working guild, by keys alone."""

from guildboard.core import kinds
from guildboard.core.session import Session
from guildboard.core.user.settings import Settings
from guildboard.tui.app import GuildboardApp
from guildboard.tui.launch import Launch
from tests.support.guild import Guild, finding
from tests.support.screen import WIDE, Display, opened


async def make_guild(folder):
    guild = Guild(folder)
    app = GuildboardApp(Launch(folder, Session(None, Settings(undo_seconds=0)), reading_seconds=0))
    async with app.run_test(size=WIDE) as pilot:
        screen = Display(pilot)

        async def fill(command, *answers):
            before = guild.files()
            await screen.command(command)
            for answer in answers:
                await screen.type(answer)
                await screen.press("tab")
            await screen.press("enter")
            await screen.until(lambda: not screen.bench.parts.root.outbox.unfinished)
            assert guild.files() != before
            assert not (folder / ".guild-lock").exists()

        await screen.until("There is no guild here")
        await screen.press("enter")
        await screen.type("zoe")
        await screen.press("enter")
        await screen.until("fresh · complete")
        await screen.press("1")
        assert "+" in screen.list
        await fill("new member", "ben")
        await fill("fast-track", "paint the hull", "rust")
        await fill("new game", "design", "", "The design")
        await fill("new play")
        await fill("new review", "f", "src/app.py")
        await screen.press("5")
        await screen.until(lambda: screen.state.count)
        await fill("devil: conclude", "all is well", "nothing applies")
    assert not app.shared.faults
    return guild


async def test_a_guild_is_made_by_keys_alone(tmp_path):
    guild = await make_guild(tmp_path)
    assert list(guild.records(kinds.MEMBERS)) == ["ben", "zoe"]
    for kind, state in (
        (kinds.REQUESTS, "completed"),
        (kinds.PLAYS, "playing"),
        (kinds.REVIEWS, "concluded"),
    ):
        assert [each.state for each in guild.records(kind).values()] == [state]


async def test_the_real_guild_cli_accepts_it(tmp_path, guild_cli):
    guild = await make_guild(tmp_path)
    assert "ben" in guild_cli(guild, "guild", "list")
    assert "paint the hull" in guild_cli(guild, "gate", "list", "--state", "completed", actor="zoe")
    assert "playing" in guild_cli(guild, "agora", "list")
    assert "concluded" in guild_cli(guild, "devil", "list")
    assert '"findings": []' in guild_cli(guild, "gate", "doctor", "--format", "json")


async def test_concluding_a_review_is_one_form(guild):
    key = guild.review(finding(text="the name is unquoted"))
    async with opened(guild) as screen:
        await screen.press("5 n")
        await screen.until("injection ✓")
        await screen.press("escape c")
        assert "■ e-001 high: the name is unquoted" in " ".join(screen.text.split())
        await screen.type("one is left")
        await screen.press("enter")
        await screen.type("does not apply")
        await screen.press("enter")
        await screen.until(lambda: guild.value(f"devil/reviews/{key}.yaml")["state"] == "concluded")
    assert guild.value(f"devil/reviews/{key}.yaml")["conclusion"]["unresolved"] == ["e-001"]
