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
