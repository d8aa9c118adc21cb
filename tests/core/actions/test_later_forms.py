"""The actions that guild-cli gained after 0.4, and creating records from many processes."""

import subprocess
import sys

import pytest

from guildboard.core import kinds
from guildboard.core.base.errors import GuildboardError, RefusedError
from guildboard.core.kinds import BUNDLED_LENSES
from tests.support import CHECKOUT
from tests.support.guild import finding


@pytest.mark.parametrize(
    ("state", "steps"), [("approved", ["executing", "failed"]), ("executing", ["failed"])]
)
def test_abort_takes_the_steps_that_guild_cli_would_need(guild, state, steps):
    key = guild.request(state=state, executor="cy")
    guild.do("request.abort", key, actor="boss", reason="silent")
    record = guild.value(f"requests/failed/{key}.yaml")
    assert [each["state"] for each in record["status_log"][2:]] == steps
    assert record["failure_reason"] == "silent"


def test_abort_closes_open_slices_on_their_executors_behalf(guild):
    slices = [{"name": "ben", "status": "completed"}, {"name": "cy", "status": "pending"}]
    key = guild.request(state="executing", executors=slices)
    guild.do("request.abort", key, actor="boss", reason="silent")
    record = guild.value(f"requests/failed/{key}.yaml")
    assert [each["status"] for each in record["executors"]] == ["completed", "failed"]
    assert (record["status_log"][-1]["by"], record["status_log"][-1]["invoked_by"]) == ("cy", "boss")


def test_a_claim_is_exclusive_and_witnessing_is_not(guild):
    key = guild.request()
    path = f"requests/pending/{key}.yaml"
    guild.do("request.claim", key, note="mine")
    assert guild.value(path)["claimed_by"] == "ada"
    with pytest.raises(RefusedError, match="ada"):
        guild.do("request.claim", key, actor="cy")
    for actor in ("ben", "cy"):
        guild.do("request.witness", key, actor=actor)
    guild.do("request.unwitness", key, actor="ben")
    assert guild.value(path)["witnesses"] == ["cy"]
    guild.do("request.deny", key, reason="no")
    assert not {"claimed_by", "witnesses"} & guild.value(f"requests/denied/{key}.yaml").keys()


def test_skip_covers_each_remaining_lense_once(guild):
    key = guild.review(finding(status="resolved"))
    guild.do("devil.skip", key, text="does not apply")
    entries = guild.value(f"devil/reviews/{key}.yaml")["entries"]
    assert sorted(each["lense"] for each in entries) == sorted(BUNDLED_LENSES)
    assert {(each["kind"], each["persona"]) for each in entries[1:]} == {("skip", "mirror")}
    with pytest.raises(RefusedError):
        guild.do("devil.skip", key, text="again")


def test_a_delta_is_delivered_once(guild):
    key = guild.do("delta.add", text="the tide table is off", source="chat").results[0].id
    guild.do("delta.deliver", key, to="docs/tides.md")
    assert guild.value(f"delta/{key}.yaml")["delivered"]["to"] == "docs/tides.md"
    with pytest.raises(RefusedError):
        guild.do("delta.deliver", key, to="elsewhere")


def test_the_rare_fields_are_written(guild):
    old, play = (
        guild.request(state="executing"),
        guild.play(
            state="suspended",
            suspensions=[
                {"at": "2026-12-25T00:00:00.000Z", "by": "cy", "cliff": "two ways", "invitation": "pick one"}
            ],
        ),
    )
    guild.do("request.complete", old, cliff="the rest is open")
    assert "the rest is open" in guild.text(f"requests/completed/{old}.yaml")
    key = guild.do("request.create", depth="deep", supersedes=old, from_agora=play).results[0].id
    record = guild.value(f"requests/pending/{key}.yaml")
    assert (record["depth"], record["supersedes"], record["action"]) == ("deep", old, "pick one")
    issue = guild.issue()
    guild.do("issue.defer", issue, note="next week")
    assert guild.value(f"issues/{issue}.yaml")["state_log"][-1]["note"] == "next week"
    guild.do("inbox.broadcast", text="who is free?", expects_response="true")
    assert guild.value("inbox/ben.yaml")["messages"][0]["expects_response"] is True


def test_register_never_overwrites_even_a_broken_file(guild):
    guild.write("members/dee.yaml", "a: [")
    with pytest.raises(GuildboardError):
        guild.do("member.register", name="dee")
    assert guild.text("members/dee.yaml") == "a: ["


def test_init_never_overwrites(guild, cli):
    before = guild.files()
    assert "guild.config.yaml" in cli("init", guild.path, "--host", "zoe", status=1)
    assert guild.files() == before


CREATOR = """
import sys
from pathlib import Path
from guildboard.core.base.errors import RefusedError
from tests.support.guild import Guild

guild, me = Guild(Path(sys.argv[1])), sys.argv[2]
print(flush=True)
sys.stdin.read()
guild.do("request.create", action=me, reason="x")
guild.do("request.fast-track", action=me, reason="x")
guild.do("issue.add", text=me, severity="low", area="x")
guild.do("play.start", game="design")
guild.do("devil.open", type="file", ref=me)
guild.do("ctx.record", fact=me)
guild.do("delta.add", text=me)
for action, fields in (
    ("member.register", {"name": "dee", "display_name": me}),
    ("game.create", {"slug": "one", "kind": "quest", "title": me}),
):
    try:
        guild.do(action, **fields)
        print(action)
    except RefusedError:
        pass
"""


def test_eight_processes_reuse_no_id_and_overwrite_nothing(guild):
    guild.play()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": CHECKOUT}
    processes = [
        subprocess.Popen([sys.executable, "-c", CREATOR, guild.path, f"p{n}"], **pipes) for n in range(8)
    ]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
    wins = [(action, n) for n, process in enumerate(processes) for action in process.stdout.read().split()]
    won = dict(wins)
    assert len(wins) == 2
    assert [process.wait() for process in processes] == [0] * 8
    sizes = {kind.source_id: len(guild.records(kind)) for kind in kinds.KINDS}
    assert (sizes["requests"], sizes["issues"], sizes["ctx"], sizes["delta"]) == (16, 8, 8, 8)
    assert (len(guild.records(kinds.PLAYS)), len(guild.records(kinds.REVIEWS))) == (9, 8)
    assert guild.value("members/dee.yaml")["display_name"] == f"p{won['member.register']}"
    assert guild.value("agora/games/one.yaml")["title"] == f"p{won['game.create']}"


def test_a_template_fills_in_what_was_left_out(guild):
    front = "---\ntemplate_name: survey\ntemplate_version: 3\nintended_use: look around\n---\n"
    guild.write("data/guild/templates/wave-brief/survey.md", front)
    key = guild.do("request.create", template="survey").results[0].id
    record = guild.value(f"requests/pending/{key}.yaml")
    assert (record["template"], record["template_version"], record["reason"]) == ("survey", 3, "look around")
    with pytest.raises(GuildboardError):
        guild.do("request.create", template="unheard-of")
