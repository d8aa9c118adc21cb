"""docs/guide.md as printed, and the screens that lead a newcomer to it."""

import re

import pytest

from scripts import guide
from tests.support.git import git
from tests.support.guild import Guild, ago
from tests.support.screen import MIDDLE, NARROW, WIDE, on_terminal


@pytest.mark.slow
@pytest.mark.parametrize("size", [NARROW, MIDDLE])
async def test_the_guide_leads_from_an_empty_folder_to_a_pushed_change(tmp_path, size):
    await guide.play(tmp_path, size)
    assert "sum(map" in git(tmp_path / "origin.git", "show", "main:tide.py")


async def test_an_empty_guild_says_what_to_do_next_and_help_has_the_steps(tmp_path, cli):
    cli("init", tmp_path / "new", "--member", "mika")
    async with on_terminal(Guild(tmp_path / "new"), "mika") as screen:
        for words in ("hands out the first task", "guildboard agents", "? then t"):
            assert words in screen.text
        await screen.press("? t G")
        assert "I merges the commit" in screen.text


@pytest.mark.parametrize(
    ("key", "rare"), [("x", "thank"), ("x", "witness"), ("+", "fast-track"), ("+", "fact")]
)
async def test_a_rare_action_is_found_by_typing(guild, key, rare):
    guild.request()
    async with on_terminal(guild, size=WIDE) as screen:
        await screen.press(key)
        menu = screen.bench.dialogs.open[-1]
        assert not [each for each in menu._options if rare in each.label]
        await screen.type(rare)
        assert rare in screen.part(menu._rows)


def test_skipped_lenses_are_one_row_of_activity(guild, cli):
    skip = {"at": ago(hours=3), "by": "cy", "persona": "red-team", "kind": "skip", "text": "no such code"}
    guild.review(*(skip | {"id": f"e-00{n}", "lense": f"lense{n}"} for n in range(1, 10)))
    items = cli.json("list", "activity", "--root", guild.path)["items"]
    assert [each["state"] for each in items] == ["skipped 9 lenses", "opened"]


async def test_ten_agents_with_two_tasks_each_fit(coding):
    for number in range(10):
        name = f"agent{number}"
        coding.guild.write(f"members/{name}.yaml", {"name": name, "category": "core", "active": True})
        coding.commit(f"{name}/work", {f"{name}.py": "x\n"})
        coding.done(f"on {name}/work", 2 * number + 1, name, state="executing", action="A long title " * 9)
        coding.guild.request(2 * number + 2, "approved", "boss", ago(minutes=1), "boss", executor=name)
    coding.guild.request(30, action="a pending one")
    async with on_terminal(coding.guild, "boss", MIDDLE) as screen:
        await screen.press("8")
        assert (
            len(re.findall(r"agent\d/work · silent 18m", screen.text))
            == screen.text.count("has not started")
            == 10
        )
        assert "1 to decide" in screen.text
        assert "a pending one" not in screen.text
        assert "24h" not in screen.text
