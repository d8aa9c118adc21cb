"""How a content root maps onto the envelope, and what whoever shows a view must say."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from guildboard.core.store import files
from guildboard.core.store.reader import Reader
from tests.support.guild import NOW, FakeClock, ago, message


@pytest.fixture(autouse=True)
def inside(guild, monkeypatch):
    monkeypatch.chdir(guild.path)


def source(report, source_id):
    return next(each for each in report["projection_envelope"]["sources"] if each["source_id"] == source_id)


def coverage(report):
    return report["projection_envelope"]["coverage"]


def deny(monkeypatch, folder):
    scandir = os.scandir

    def denying(path):
        if Path(path).name == folder:
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", denying)


def test_the_sources_of_a_root_and_an_absent_store(cli, guild):
    (guild.path / "guild.config.yaml").unlink()
    guild.write(".guild-lock", "garbage")
    status = cli.json("status", "--strict")
    assert [(each["source_id"], each["required"]) for each in status["projection_envelope"]["sources"]] == [
        (name, name not in ("config", "lock"))
        for name in (
            *(
                "content_root",
                "config",
                "members",
                "requests",
                "issues",
                "inbox",
                "agora_games",
                "agora_plays",
            ),
            *("devil_reviews", "devil_lenses", "ctx", "sessions", "observations", "delta", "lock"),
        )
    ]
    assert source(status, "issues")["status"] == "fresh"
    assert source(status, "issues")["item_count"] == 0
    assert source(status, "lock")["read_status"] == "read"
    assert coverage(status)["scope"] == "content_root"
    assert coverage(status)["expected_count"] == 3


def test_a_store_that_cannot_be_listed_has_no_count(cli, guild, monkeypatch):
    guild.issue()
    deny(monkeypatch, "issues")
    status = cli.json("status", "--strict", status=3)
    assert status["counts"]["issues"] is None
    assert source(status, "issues")["status"] == "unreadable"
    assert coverage(status)["expected_count"] is None
    assert "| issues | unknown |" in cli("status")
    assert "? open" in cli("status", "--oneline")


def test_a_subdirectory_that_cannot_be_listed_leaves_the_rest_showing(cli, guild, monkeypatch):
    guild.request(1)
    guild.request(2, "completed")
    deny(monkeypatch, "completed")
    listing = cli.json("list", "requests")
    assert [item["state"] for item in listing["items"]] == ["unreadable", "pending"]
    assert source(listing, "requests")["alert_reasons"] == ["partially_unreadable"]
    assert coverage(listing)["expected_count"] is None


def test_unreadable_records_give_their_first_eight_valid_ids_and_never_a_path(cli, guild):
    odd = [
        "a b.yaml",
        "..yaml.yaml",
        "C:\\secret.yaml",
        os.fsdecode(b"\xff.yaml"),
        "home%2Fada.yaml",
        "x" * 200 + ".yaml",
    ]
    for name in [*odd, *(f"i-2026-12-25-{n:04d}.yaml" for n in range(1, 11))]:
        guild.write(f"issues/{name}", "{")
    guild.write("agora/plays/secret-game/2026-12-25-001.yaml", "{")
    cli("roots", "add", "crew", ".")
    status = cli.json("status")
    assert source(status, "issues")["unreadable_count"] == 15
    refs = [f"i-2026-12-25-{n:04d}" for n in range(1, 9)]
    assert coverage(status)["omitted"] == [{"reason": "unreadable_record", "count": 16, "refs": refs}]
    for command in (
        ["status"],
        ["list", "needs-me"],
        ["show", "ada"],
        ["lock"],
        ["global", "risks"],
        ["roots", "list"],
    ):
        text = json.dumps(cli.json(*command)["projection_envelope"])
        assert not any(mark in text for mark in ("yaml", "\\", "secret", "%", guild.path.parent.name))
        assert text.count("/") == text.count('"status/')


@pytest.mark.parametrize("moved", [True, False])
def test_a_listed_file_that_vanishes_is_looked_for_again(guild, monkeypatch, moved):
    key, read_file = guild.request(), files.read_file

    def racing(path, **options):
        if str(path).endswith(f"pending/{key}.yaml"):
            os.unlink(path)
            if moved:
                guild.request(1, "approved")
        return read_file(path, **options)

    monkeypatch.setattr(files.DISK, "read", racing)
    envelope = guild.snapshot().envelope(NOW)
    assert [each.reason for each in envelope.coverage.omitted] == ([] if moved else ["vanished_record"])
    assert envelope.sources[3].missing_count == int(not moved)
    assert envelope.complete == moved
    assert envelope.fresh is True


def test_a_root_that_is_gone_is_never_an_empty_complete_view(guild):
    reader = Reader(guild.root, FakeClock())
    shutil.rmtree(guild.path)
    envelope = reader.read().envelope(NOW)
    assert envelope.sources[0].status == "missing"
    assert envelope.complete is False
    assert envelope.fresh is False


def test_a_broken_config_at_start_up_is_an_error_with_its_line(cli, guild):
    guild.write("guild.config.yaml", "a: 1\nb: [\n")
    assert "line 3" in cli.json("status", status=1)["error"]["message"]


def test_derived_views_inherit_their_sources_and_their_alerts(cli, guild):
    key = guild.request()
    guild.write("ctx/ctx-2026-12-25-001.yaml", "{")
    for command in (["list", "requests"], ["list", "requests", "--limit", "1"], ["show", key]):
        envelope = cli.json(*command, "--strict", status=3)["projection_envelope"]
        assert {each["via"] for each in envelope["sources"]} == {"status"}
        assert envelope["alert_source_ids"] == ["status/ctx"]
        assert envelope["complete"] is False


def test_a_filter_says_n_of_m_and_does_not_alert(cli, guild):
    guild.issue(1)
    guild.issue(2, area="api")
    listing = cli.json("list", "issues", "--filter", "area:api", "--strict")
    assert [coverage(listing)[key] for key in ("shown_count", "available_count", "truncated")] == [1, 2, True]
    assert "Showing 1 of 2 rows" in cli("list", "issues", "--filter", "area:api")


@pytest.mark.parametrize("kind", ["requests", "needs-me", "activity", "inbox"])
def test_pages_neither_repeat_nor_skip_while_records_are_added(cli, guild, kind):
    mail = [message(f"m{n}", at=ago(hours=n % 3 + 1)) for n in range(7)]
    guild.inbox("ada", *mail)
    for n in range(1, 8):
        guild.request(n, at=ago(hours=n % 3 + 1))
    there = [item["id"] for item in cli.json("list", kind, "--actor", "ada")["items"]]
    seen, cursor, added = [], [], 100
    while cursor is not None:
        page = cli.json("list", kind, "--actor", "ada", "--limit", 3, *cursor)
        size = len(page["items"])
        assert [coverage(page)[key] for key in ("scope", "expected_count", "shown_count")] == [
            "page",
            size,
            size,
        ]
        assert coverage(page)["available_count"] >= len(there)
        seen += [item["id"] for item in page["items"]]
        cursor = ["--cursor", page["next_cursor"]] if page["has_more"] else None
        added += 1
        guild.request(added, at=ago(hours=9 * (added % 2)))
        mail.append(message(f"m{added}", at=ago(hours=9 * (added % 2))))
        guild.inbox("ada", *mail)
    assert [key for key in seen if key in there] == there
    assert len(set(seen)) == len(seen)


@pytest.mark.parametrize("cursor", ["", "junk", "W10", "WyJpc3N1ZXMiLCAiYSIsICJiIiwgImMiXQ"])
def test_a_foreign_cursor_is_a_usage_error(cli, guild, cursor):
    guild.issue()
    assert cli.json("list", "issues", "--cursor", cursor, status=2)["error"]["code"] == "usage"


def test_markdown_states_the_alert_before_any_conclusion(cli, guild):
    assert "🔴" not in cli("list", "needs-me")
    assert cli("list", "needs-me").endswith("Nothing needs you.\n")
    guild.write("issues/i-2026-12-25-0001.yaml", "{")
    text = cli("list", "plays")
    alert = text.split("\n")[2]
    assert alert.startswith("🔴 projection alerts")
    assert all(
        word in alert for word in ("unreadable_sources", "issues", "unreadable_record", "i-2026-12-25-0001")
    )
    assert text.endswith("No rows in what could be read.\n")


def test_a_saved_copy_is_as_old_as_its_read_whatever_it_claims(cli, guild):
    status = cli.json("status")
    for saved in (status, status["projection_envelope"]):
        guild.write("saved.json", json.dumps(saved).encode("utf-16"))
        cli.clock.advance(200)
        envelope = cli.json("envelope", "saved.json")["projection_envelope"]
    assert envelope["age_seconds"] == 400
    assert envelope["observed_at"] == ago()
    assert envelope["fresh"] is False


@pytest.mark.parametrize(
    "saved", ['{"ok": true, "generated_at": "now"}', "[]", '{"projection_envelope": {"fresh": true}}']
)
def test_with_no_envelope_nothing_is_inferred(cli, guild, saved):
    guild.write("saved.json", saved)
    assert cli.json("envelope", "saved.json") == {"projection_envelope": None}
    assert "freshness and coverage are unknown" in cli("envelope", "saved.json", "--strict", status=3)
