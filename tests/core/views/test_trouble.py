"""What went wrong, who waits for whom, and how the week went."""

import pytest

from tests.support.guild import ago


def step(state, by, **delta):
    return {"state": state, "by": by, "at": ago(**delta)}


def verdict(word, **delta):
    return {"by": "cy", "lense": "devil", "verdict": word, "comment": "look", "at": ago(**delta)}


@pytest.fixture
def ask(guild, cli):
    return lambda *words, actor="boss": cli.json(*words, "--root", guild.path, "--actor", actor)


@pytest.fixture
def needs(ask):
    def reasons(actor="boss"):
        return [(item["reason"], item["id"]) for item in ask("list", "needs-me", actor=actor)["items"]]

    return reasons


def test_trouble_comes_before_decisions_and_after_what_is_critical(guild, needs):
    pending = guild.request(1)
    rejected = guild.request(2, "completed", reviews=[verdict("reject", hours=1)])
    stalled = guild.request(3, "executing", executor="cy", by="cy")
    failed = guild.request(4, "failed", by="cy")
    critical = guild.issue(severity="critical")
    guild.write("ctx/ctx-2026-12-25-001.yaml", "a: [")
    found = needs()
    assert found[0][0] == "fix"
    assert [key for _, key in found[1:]] == [critical, failed, stalled, rejected, pending]
    assert [reason for reason, _ in found[2:5]] == ["failed", "stalled", "rejected"]


@pytest.mark.parametrize(("by", "reasons"), [("boss", ["rejected"]), ("cy", ["rejected", "respond"])])
def test_your_own_rejection_of_your_own_request_is_one_row(guild, needs, by, reasons):
    guild.request(state="completed", author="boss", reviews=[{**verdict("reject", hours=1), "by": by}])
    assert [reason for reason, _ in needs()] == reasons


def test_a_failure_is_for_its_author_and_a_host_but_not_for_who_failed_it(guild, needs):
    key = guild.request(state="failed", author="ben", by="cy")
    assert needs("ben") == needs("boss") == [("failed", key)]
    assert needs("cy") == needs("ada") == []


def test_a_failure_leaves_when_it_is_old_or_followed_up(guild, needs):
    guild.request(1, "failed", by="cy", at=ago(days=8))
    key = guild.request(2, "failed", by="cy")
    guild.request(3, "denied", at=ago(hours=1), reason=f"again, after {key}")
    assert needs() == []


def test_a_stall_appears_with_no_file_changing(guild, needs, cli):
    key = guild.request(state="executing", executor="cy", by="cy", at=ago(minutes=29))
    assert needs() == []
    cli.clock.advance(120)
    assert needs() == [("stalled", key)]
    guild.do("request.abort", key, actor="boss", reason="silent")
    assert needs() == []


def test_only_the_latest_review_rejects(guild, needs):
    guild.request(state="completed", reviews=[verdict("reject", hours=2), verdict("ok", hours=1)])
    assert needs() == []


def test_status_counts_needs_me(guild, ask, cli):
    guild.request()
    assert ask("status")["counts"]["needs_me"] == 1
    assert "1 need" in cli("status", "--oneline", "--root", guild.path, "--actor", "boss")


def test_team(guild, ask):
    silent = guild.request(1, "executing", author="ada", executor="ben", by="ben")
    slices = [{"name": "cy", "status": "completed"}, {"name": "ben", "status": "pending"}]
    shared = guild.request(2, "executing", author="ada", executors=slices, by="cy")
    ready = guild.request(3, "approved", author="ben", executor="ada", at=ago(hours=6))
    guild.issue(author="ada", created_at=ago(minutes=1))
    members = {each["name"]: each for each in ask("team")["members"]}
    assert {name: each["band"] for name, each in members.items()} == {
        "ada": "stale",  # her issue says nothing of her work
        "ben": "stale",
        "cy": "idle",
    }
    assert members["ben"]["executing"] == [silent, shared]
    assert members["ada"]["to_start"] == [ready]
    assert {"id": silent, "on": ["ben"]} in members["ada"]["waiting"]


def test_a_thread_goes_both_ways_and_survives_a_cycle(guild, ask, cli):
    first = guild.request(1, reason="see 2026-12-25-0002", action='a "quote"] --> x')
    second = guild.request(2, reason=f"see {first}")
    issue = guild.issue(text=f"caused by {second}")
    guild.request(3)
    thread = ask("thread", second)
    assert {item["id"] for item in thread["items"]} == {first, second, issue}
    assert {"from": issue, "to": second} in thread["links"]
    graph = cli("thread", second, "--root", guild.path).partition("```mermaid")[2]
    assert graph.count("-->") == len(thread["links"]) == 3


def test_digest(guild, ask):
    checked = [step("pending", "ben", hours=9), step("approved", "ada", hours=8)]
    checked += [step("executing", "ben", hours=6), step("completed", "ben", hours=3)]
    alone = [{**each, "by": "ben"} for each in checked]
    first = guild.request(1, "completed", at=ago(hours=9), status_log=checked)
    second = guild.request(2, "completed", at=ago(hours=9), status_log=alone)
    old = guild.request(3, "failed", at=ago(days=9))
    digest = ask("digest")
    assert digest["created"] == digest["completed"] == [first, second]
    assert digest["unchecked"] == [second]
    assert digest["failed"] == []
    assert [digest["waits"][name]["median_seconds"] for name in ("decide", "start", "finish")] == [
        3600,
        7200,
        10800,
    ]
    assert ask("digest", "--since", "30d", "--until", "2d")["failed"] == [old]
    assert [item["id"] for item in ask("list", "requests", "--filter", "is:unchecked")["items"]] == [second]
    assert [item["id"] for item in ask("list", "requests", "--filter", "until:2d")["items"]] == [old]


def test_items_have_the_fields_that_the_filter_knows(guild, ask):
    guild.request(executors=["cy"])
    guild.issue(severity="high")
    [request], [issue] = ask("list", "requests")["items"], ask("list", "issues")["items"]
    assert (request["from"], request["executors"], issue["severity"]) == ("ben", ["cy"], "high")


def test_activity_folds_what_was_one_act_and_tells_moves_apart(guild, ask):
    guild.do("inbox.broadcast", actor="boss", text="all hands")
    guild.do("request.fast-track", action="small", reason="quick")
    assert len(ask("list", "activity")["items"]) == 2
    play = guild.play()
    for text in ("first move", "second move"):
        guild.do("play.move", play, text=text)
    moves = [item["title"] for item in ask("list", "activity")["items"] if item["title"].startswith("move")]
    assert [title.partition(": ")[2] for title in moves] == ["second move", "first move"]
