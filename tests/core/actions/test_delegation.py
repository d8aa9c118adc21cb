"""Executors and their slices, as each generation of guild-cli reads them."""

import pytest

from guildboard.core import kinds
from guildboard.core.base.errors import RefusedError
from tests.support.guild import ago


def created(guild, **fields):
    return guild.do("request.create", action="paint", reason="rust", **fields)


def test_one_executor_is_written_under_both_keys(guild):
    key = created(guild, executors="ben").results[0].id
    record = guild.value(f"requests/pending/{key}.yaml")
    assert record["executor"] == "ben"
    assert "ben" in str(record["executors"])


def test_several_executors_come_with_a_warning_about_old_versions(guild):
    outcome = created(guild, executors="ben,cy")
    assert "executor" not in guild.value(f"requests/pending/{outcome.results[0].id}.yaml")
    assert any("0.6" in notice for notice in outcome.notices)


@pytest.mark.parametrize(
    "executors", [["ben", "cy"], [{"name": each, "status": "pending"} for each in ("ben", "cy")]]
)
def test_an_executor_closes_only_their_own_slice(guild, executors):
    key = guild.request(state="executing", executors=executors)
    with pytest.raises(RefusedError):
        guild.do("request.fail", key, actor="ada", reason="not mine")
    guild.do("request.complete", key, actor="ben")
    assert guild.records(kinds.REQUESTS)[key].state == "executing"
    verb = guild.snapshot().records(kinds.REQUESTS)[key].rows[0].events[-1].verb
    assert "complete" in verb
    assert "slice" in verb
    guild.do("request.complete", key, actor="cy")
    assert guild.records(kinds.REQUESTS)[key].state == "completed"


def test_a_lone_executor_key_is_a_plain_transition(guild):
    key = guild.request(state="executing", executor="ben")
    guild.do("request.complete", key, actor="cy")
    assert guild.records(kinds.REQUESTS)[key].state == "completed"


def test_unassigned_work_is_its_authors_to_finish(guild, cli):
    key = guild.request(state="executing", author="ada", at=ago(minutes=1))
    [item] = cli.json("list", "needs-me", "--root", guild.path, "--actor", "ada")["items"]
    assert (item["id"], item["reason"]) == (key, "finish")


@pytest.mark.parametrize(
    ("file", "name", "actor"), [("dave.yaml", "leysia", "leysia"), ("erin.yml", "erin", "erin")]
)
def test_someone_whom_guild_cli_rejects_can_neither_act_nor_get_mail(guild, file, name, actor):
    guild.write(f"members/{file}", {"name": name, "category": "core", "active": True})
    key = guild.request()
    assert any(file in problem.path for problem in guild.snapshot().problems)
    with pytest.raises(RefusedError):
        guild.do("request.approve", key, actor=actor)
    with pytest.raises(RefusedError):
        guild.do("inbox.send", to=actor, text="hello")


def test_self_approve_in_another_case_falls_back_with_a_warning(guild):
    guild.write("guild.config.yaml", "host_names: [boss]\nfeatures:\n  self_approve: Forbidden\n")
    assert any("self_approve" in problem.message for problem in guild.snapshot().problems)
    guild.do("request.approve", guild.request(author="ada"))


def test_the_real_gate_sees_the_executor_and_finishes_the_work(guild, guild_cli):
    key = created(guild, executors="ben").results[0].id
    guild.do("request.approve", key, actor="boss")
    assert key in guild_cli(guild, "gate", "list", "--state", "approved", "--executor", "ben")
    guild_cli(guild, "gate", "execute", key, "--by", "ben")
    assert key in guild_cli(guild, "gate", "list", "--state", "executing", "--executor", "ben")
    guild_cli(guild, "gate", "complete", key, "--by", "ben")
    assert guild.records(kinds.REQUESTS)[key].state == "completed"
