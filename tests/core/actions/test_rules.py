"""The later forms of guild-cli, and the rules that the recorded cases cannot show."""

import errno
import os
import subprocess

import pytest

from guildboard.core import kinds
from guildboard.core.actions.catalog import ACTIONS, intents
from guildboard.core.actions.perform import each_in_turn, perform
from guildboard.core.base.errors import (
    ConflictError,
    GuildboardError,
    HandOverError,
    NotFoundError,
    PartialError,
    RefusedError,
)
from guildboard.core.kinds import BUNDLED_LENSES
from guildboard.core.store.opened import open_row
from guildboard.core.write import change
from tests.support.guild import FakeClock, ago, finding, message

AT = ago()
SLICES = [{"name": "ada", "status": "pending"}, "cy"]


def request(guild, state, key="2026-12-25-0001"):
    return guild.value(f"requests/{state}/{key}.yaml")


def refused(guild, error, match, *arguments, **answers):
    before = guild.files()
    with pytest.raises(error, match=match) as caught:
        guild.do(*arguments, **answers)
    assert guild.files() == before
    return caught.value


def test_closing_one_slice_leaves_the_request_executing(guild):
    key = guild.request(1, "executing", executors=SLICES)
    assert guild.do("request.complete", key, note="mine is done").notices == ["still executing: cy"]
    stored = request(guild, "executing")
    assert stored["executors"] == [
        {"name": "ada", "status": "completed", "completed_at": AT, "note": "mine is done"},
        {"name": "cy", "status": "unknown"},
    ]
    assert stored["status_log"][-1] == {"state": "executing", "by": "ada", "at": AT, "note": "mine is done"}
    assert "completion_note" not in stored
    refused(guild, RefusedError, "already completed", "request.complete", key)
    refused(guild, RefusedError, "ben has no slice", "request.complete", key, "ben")


@pytest.mark.parametrize(
    ("first", "state", "closure", "note"),
    [
        ({}, "completed", "completion_note", "wave completed (all slices closed)"),
        ({"reason": "broke"}, "failed", "failure_reason", "wave failed (any-fail-wave-fail)"),
    ],
)
def test_the_last_slice_closes_the_wave(guild, first, state, closure, note):
    key = guild.request(1, "executing", executors=SLICES)
    guild.do("request.fail" if first else "request.complete", key, **first)
    guild.do("request.complete", key, "cy")
    stored = request(guild, state)
    assert [(each["state"], each["note"]) for each in stored["status_log"][-2:]] == [
        ("executing", "slice completed"),
        (state, note),
    ]
    assert stored[closure] == note


def test_a_terminal_state_clears_claim_and_witnesses_and_nothing_else(guild):
    stakes = {
        "claimed_by": "cy",
        "claimed_at": AT,
        "witnesses": ["ada", "ben"],
        "witness_notes": {"ada": "hm"},
    }
    guild.do("request.approve", guild.request(1, **stakes, mutation_seq=3, mood="calm"))
    assert request(guild, "approved")["claimed_by"] == "cy"
    guild.do("request.deny", guild.request(2, **stakes, mutation_seq=3, mood="calm"), reason="no")
    stored = request(guild, "denied", "2026-12-25-0002")
    assert stored.keys() & stakes.keys() == set()
    assert stored["mutation_seq"] == 6
    assert stored["mood"] == "calm"


def test_self_approve_settings(guild):
    assert guild.do("request.approve", guild.request(1, author="ada")).notices == [
        "you approved your own request"
    ]
    guild.write("guild.config.yaml", "features: {self_approve: allowed}")
    assert guild.do("request.approve", guild.request(2, author="ada")).notices == []
    guild.write("guild.config.yaml", "profile: swarm")
    refused(guild, RefusedError, "forbidden", "request.approve", guild.request(3, author="ada"))


def test_strict_lenses_take_the_devil_catalog_instead(guild):
    guild.write("guild.config.yaml", "gate: {strict_lenses: true}")
    guild.write("devil/lenses/offline.yaml", {"name": "offline"})
    key = guild.request()
    refused(
        guild,
        RefusedError,
        "devil is not one of",
        "request.review",
        key,
        lense="devil",
        verdict="ok",
        comment="x",
    )
    guild.do("request.review", key, lense="offline", verdict="ok", comment="x")
    assert request(guild, "pending")["reviews"][0]["lense"] == "offline"


def test_parallel_work_gets_the_isolation_flag_and_only_gate_may_execute_it(guild):
    guild.write("guild.config.yaml", "profile: swarm")
    key = guild.do("request.create", action="a", reason="b", executors="Ben, cy").results[0].id
    assert request(guild, "pending", key)["requires_worktree_isolation"] is True
    guild.do("request.approve", key, "ben")
    command = refused(guild, HandOverError, "worktree", "request.execute", key).command
    assert f"gate execute {key} --by=ada --cwd=" in command


@pytest.mark.parametrize("reason", ['it\'s `rm -rf` $(x)\n"y"', "\x9b31m \u202e'\\"])
def test_the_command_offered_for_trusted_hooks_keeps_text_as_text(guild, reason):
    guild.write("guild.config.yaml", "plugins: {trusted: true, hooks: [a.js]}")
    key = guild.request()
    command = refused(guild, HandOverError, "hooks", "request.deny", key, reason=reason).command
    words = subprocess.check_output(["bash", "-c", "gate() { printf '%s\\0' \"$@\"; }; " + command])
    assert words.decode().split("\0")[:-1] == ["deny", key, "--by=ada", f"--reason={reason}"]


def test_a_transition_removes_an_older_copy_unless_that_would_lose_an_entry(guild):
    key = guild.request(1, "pending", reviews=[{"by": "cy", "lense": "devil", "verdict": "ok"}])
    guild.request(1, "approved")
    refused(guild, RefusedError, "Merge the two copies", "request.execute", key)
    guild.request(1, "pending")
    guild.do("request.execute", key)
    assert [name for name in guild.files() if key in name] == [f"requests/executing/{key}.yaml"]


def test_a_file_with_an_error_is_never_overwritten(guild):
    guild.write("inbox/ben.yaml", "messages: [\n")
    refused(guild, RefusedError, "never overwritten", "inbox.send", to="ben", text="hi")


@pytest.mark.parametrize(
    ("action", "target"),
    [
        ("issue.resolve", "../members/ada"),
        ("play.conclude", "../../2026-12-24-001"),
        ("inbox.mark-read", ".."),
    ],
)
def test_an_id_cannot_lead_outside_its_store(guild, action, target):
    refused(guild, NotFoundError, "is not an id", action, target)


def test_a_state_folder_that_is_a_symlink_is_not_written_through(guild, tmp_path):
    key = guild.request()
    (tmp_path / "outside").mkdir()
    (guild.path / "requests/approved").symlink_to(tmp_path / "outside")
    refused(guild, RefusedError, "symlink", "request.approve", key)
    assert list((tmp_path / "outside").iterdir()) == []


def test_mail_arriving_in_a_full_inbox_does_not_shift_the_message_that_is_marked(guild):
    guild.inbox("ada", *(message(f"number {n}", at=ago(minutes=600 - n)) for n in range(500)), version=7)
    chosen = guild.board("ada").rows("inbox")[3]
    assert guild.do("inbox.send", actor="cy", to="ada", text="new").notices == [
        "ada's inbox is full, so it dropped 1 unread message"
    ]
    outcome = guild.do("inbox.mark-read", chosen.id)
    assert [each["text"] for each in guild.value("inbox/ada.yaml")["messages"] if each["read"]] == [
        "number 3"
    ]
    assert [line for line in outcome.diff.split("\n")[2:] if line[:1] in ("+", "-")] == [
        "-    read: false",
        "+    read: true",
        f"+    read_at: {AT}",
        "+    read_by: ada",
        "-version: 8",
        "+version: 9",
    ]


def test_equal_messages_are_told_apart_and_one_that_left_is_not_found(guild):
    guild.inbox("ada", message("same"), message("same"))
    second = guild.records(kinds.INBOXES)["ada"].identities[1]
    guild.do("inbox.mark-read", "ada", "boss", messages=(second,))
    assert [each.get("read_by") for each in guild.value("inbox/ada.yaml")["messages"]] == [None, "boss"]
    guild.inbox("ada", message("other"))
    refused(guild, NotFoundError, "left", "inbox.mark-read", "ada", messages=(second,))


def test_a_broadcast_says_exactly_who_got_it(guild):
    guild.write("inbox/ben.yaml", "{")
    with pytest.raises(PartialError, match=r"done: sent to cy\s+failed: inbox/ben.yaml"):
        guild.do("inbox.broadcast", text="hello")
    assert guild.value("inbox/cy.yaml")["messages"][0]["type"] == "broadcast"


def test_an_interrupted_promote_reuses_its_request_until_the_issue_is_reopened(guild, monkeypatch):
    key = guild.issue()
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lambda *_: (_ for _ in ()).throw(OSError(errno.ENOSPC, "No space left")))
        with pytest.raises(PartialError, match=r"done: created 2026-12-26-0001\s+failed: .*No space left"):
            guild.do("issue.promote", key)
    assert "reused 2026-12-26-0001" in guild.do("issue.promote", key).summary
    assert guild.value(f"issues/{key}.yaml")["state"] == "resolved"
    guild.do("issue.reopen", key)
    assert "created 2026-12-26-0002" in guild.do("issue.promote", key).summary


def test_concluding_needs_custom_lenses_too(guild):
    guild.write("devil/lenses/offline.yml", {"name": "offline"})
    key = guild.review(*(finding(n, lense=lense) for n, lense in enumerate(BUNDLED_LENSES, 1)))
    refused(guild, RefusedError, "missing: offline", "devil.conclude", key, synthesis="fine")
    guild.do("devil.entry", key, persona="mirror", lense="offline", kind="skip", text="n/a")
    guild.do("devil.conclude", key, synthesis="fine")
    stored = guild.value(f"devil/reviews/{key}.yaml")
    assert stored["state"] == "concluded"
    assert stored["entries"][-1]["lense_source"] == "extension"


def test_a_change_in_place_is_a_conflict_though_no_list_grew(guild):
    key = guild.review(finding(1), finding(2))
    seen = guild.parsed(kinds.REVIEWS, key)
    guild.review(finding(1, status="dismissed", dismissal_reason="false-positive"), finding(2))
    refused(
        guild, ConflictError, "e-001 status: open → dismissed", "devil.resolve", key, seen=seen, entry="e-002"
    )


def test_a_writer_that_ignores_the_lock_just_before_our_rename_is_not_overwritten(guild, monkeypatch):
    key, fsync = guild.issue(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda descriptor: (fsync(descriptor), guild.issue(text="theirs")))
    with pytest.raises(ConflictError, match="theirs"):
        guild.do("issue.resolve", key)
    assert guild.value(f"issues/{key}.yaml")["state"] == "open"


def test_two_plays_with_one_id_are_two_rows_and_only_one_changes(guild):
    first, second = guild.play("design"), guild.play("naming")
    assert {row.id for row in guild.board(None).rows("plays")} == {first, second}
    guild.do("play.conclude", second)
    assert [guild.value(f"agora/plays/{key}.yaml")["state"] for key in (first, second)] == [
        "playing",
        "concluded",
    ]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
@pytest.mark.parametrize("call", ["fsync", "link"])
def test_a_disk_that_refuses_changes_nothing(guild, monkeypatch, code, call):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    key = guild.request()
    monkeypatch.setattr(change.os, call, fail)
    refused(guild, GuildboardError, f"{os.strerror(code)}. Nothing was changed", "request.approve", key)
    assert not (guild.path / "requests/approved").exists()


def test_the_file_mode_moves_with_the_request(guild):
    key = guild.request()
    (guild.path / f"requests/pending/{key}.yaml").chmod(0o640)
    assert guild.do("request.approve", key).written[0].stat().st_mode & 0o777 == 0o640


def test_a_dry_run_gives_the_diff_and_takes_no_lock(guild):
    key = guild.issue()
    guild.lock()
    before = guild.files()
    assert "+state: resolved" in guild.do("issue.resolve", key, dry_run=True).diff
    assert guild.files() == before


def test_two_findings_of_one_review_are_resolved_together(guild):
    key = guild.review(finding(1), finding(2))
    board = guild.board()
    findings = [open_row(board.snapshot, row) for row in board.rows("findings")]
    wanted = intents(ACTIONS["devil.resolve"], "ada", findings, {})
    results = each_in_turn(wanted, lambda intent: perform(guild.root, intent, FakeClock()), writing=True)
    assert [result.summary for _, result in results] == [
        f"resolved e-001 in {key}",
        f"resolved e-002 in {key}",
    ]
