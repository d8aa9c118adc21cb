"""A recorded day of real coding: each of its moments gives what its `expected.json` has."""

import pytest

from guildboard.core.base.times import utc_now
from tests.support.git import needs_trial_merges

MOMENTS = ["16:13:30", "16:15:10", "16:17:45", "16:18:40", "16:19:20", "16:26:00", "16:37:00", "16:40:00"]


def paths(files):
    return [file["path"] for file in files]


@needs_trial_merges
@pytest.mark.parametrize("moment", MOMENTS)
def test_a_moment(real_day, cli, moment):
    guild, expected = real_day(moment)
    cli.clock.now = utc_now()

    def ask(*words):
        return cli.json(*words, "--root", guild.path, "--actor", "mika", "--strict")

    completed = [item["id"] for item in ask("list", "requests", "--filter", "state:completed")["items"]]
    found = {id: changes for id in completed if (changes := ask("evidence", id)["code"])}
    assert found.keys() == expected["code"].keys()
    for id, [change] in found.items():
        wanted = expected["code"][id]
        ends = change["branch"], change["base"][:7], change["head"][:7]
        assert ends == (wanted["branch"], wanted["base"], wanted["head"]), id
        assert paths(change["files"]) == wanted["files"], id
        assert (change["merge"], change["conflicts"]) == (wanted["merge"], wanted["conflicts"]), id
        if "since_review" in wanted:
            assert paths(change["since_review"]["files"]) == wanted["since_review"], id

    needs = ask("list", "needs-me")["items"]
    assert [item["asks"] for item in needs if "asks" in item] == expected["asks"]
    for reason in ("decide", "check", "merge"):
        assert sorted(item["id"] for item in needs if item["reason"] == reason) == expected["queue"][reason]


HABITS = ["01:55:30", "01:57:00", "01:59:45", "02:04:03", "02:06:50", "02:12:00", "02:12:50", "02:17:00"]
ON_THE_TRUNK = {"merged": "has it", "unmerged": "lacks it", "conflicts": "lacks it", "reverted": "reverted"}


@needs_trial_merges
@pytest.mark.parametrize("moment", HABITS)
def test_a_moment_of_agents_with_habits(real_habits, cli, moment):
    guild, expected = real_habits(moment)

    def ask(*words):
        return cli.json(*words, "--root", guild.path, "--actor", "mika", "--strict")

    stages, found = {item["id"]: item["stage"] for item in ask("list", "requests")["items"]}, {}
    for id, wanted in expected.items():
        changes = ask("evidence", id)["code"]
        found[id] = {"commits": [commit for each in changes for commit in each["commits"]]}
        if found[id]["commits"]:
            [change] = changes
            found[id]["trunk"] = ON_THE_TRUNK[change["merge"]]
        elif any(each["uncommitted"] for each in changes):
            found[id]["why_none"] = "uncommitted"
        else:
            found[id]["why_none"] = "missing" if wanted.get("why_none") == "missing" else "no code"
            assert stages[id] != "done"
    assert found == expected


def test_an_aborted_round_leaves_its_task_merged(real_habits, cli):
    guild, _ = real_habits("02:17:00")
    where, key = ("--root", guild.path, "--actor", "mika"), "2026-12-30-0008"
    assert [each["stage"] for each in cli.json("list", "requests", *where)["items"] if each["id"] == key] == [
        "merged"
    ]
    assert key not in [each["id"] for each in cli.json("list", "needs-me", *where)["items"]]
    assert {key, "2026-12-30-0004"} <= set(cli.json("digest", *where)["merged"])
