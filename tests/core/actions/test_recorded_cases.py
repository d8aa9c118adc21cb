"""Every action against what guild-cli 0.4.0 did from the same root."""

import difflib
import re
from datetime import datetime
from pathlib import Path

import pytest

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.base.errors import GuildboardError
from tests.support.guild import FakeClock, Guild
from tests.support.recorded import CASES

# The only lines that an action has a reason to replace. Everything else may only be added.
REPLACEABLE = re.compile(r"\s*(state: \w+|status: open|read: false|version: \d+|\w+: \[\])")


def test_every_case_is_present():
    assert len(CASES) == 85 + 24


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_recorded_case(case, tmp_path, monkeypatch):
    guild = Guild(tmp_path)
    for name, text in case["start"]["root"].items():
        guild.write(name, text)
    before = guild.files()
    if case.get("ambient_actor"):
        monkeypatch.setenv("GUILD_ACTOR", case["ambient_actor"])
    answers = {name: str(value) for name, value in case["fields"].items()}
    intent = Intent(ACTIONS[case["action"]], case["actor"] or case["ambient_actor"], case["target"], answers)
    clock = FakeClock(datetime.fromisoformat(case["start"]["now"]))

    if case["refused"]:
        with pytest.raises(GuildboardError):
            perform(guild.root, intent, clock)
        assert guild.files() == before
        return
    perform(guild.root, intent, clock)

    after = guild.files()
    changed = [name for name in after if after[name] != before.get(name)]
    assert {name: guild.value(name) for name in changed} == case["written"]
    assert sorted(before.keys() - after.keys()) == sorted(case["removed"])
    for name in changed:
        moved_from = next((old for old in case["removed"] if Path(old).name == Path(name).name), name)
        old, new = before.get(moved_from, b"").decode().split("\n"), after[name].decode().split("\n")
        lost = [line[2:] for line in difflib.ndiff(old, new) if line.startswith("- ")]
        assert [line for line in lost if not REPLACEABLE.fullmatch(line)] == []
