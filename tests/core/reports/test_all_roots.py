"""The registry and the global view."""

import shutil

import pytest

from guildboard.core.reports.across import RegistryReader
from guildboard.core.session import Session
from guildboard.core.user.registry import registry_path
from tests.support.guild import NOW, Guild, ago, dead_pid, finding


def register(cli, tmp_path, *names):
    guilds = [Guild.create(tmp_path / name) for name in names]
    for name, guild in zip(names, guilds, strict=True):
        cli("roots", "add", name, guild.path)
    return guilds


def rows(envelope):
    return {each["source_id"]: each for each in envelope["sources"]}


def test_fifty_roots_stay_within_the_bounds(cli, tmp_path):
    guilds = register(cli, tmp_path, *(f"root{n:02d}" for n in range(50)))
    for guild in guilds:
        guild.request()
    report = cli.json("global", "decisions", "--strict")
    envelope = report["projection_envelope"]
    assert len(report["items"]) == 50
    assert len(envelope["sources"]) == 16
    assert [each["projection"] for each in envelope["upstream"]] == ["status"]
    assert {each.get("via") for each in envelope["sources"]} == {None, "status"}
    assert rows(envelope)["requests"]["item_count"] == 50
    assert rows(envelope)["registry"]["required"] is True
    assert [envelope["coverage"][key] for key in ("scope", "expected_count", "included_count")] == [
        "global",
        50,
        50,
    ]
    for guild in guilds[:20]:
        shutil.rmtree(guild.path)
    [omitted] = cli.json("global")["projection_envelope"]["coverage"]["omitted"]
    assert omitted["count"] == 20
    assert len(omitted["refs"]) == 8


def test_a_root_that_is_gone_stays_listed_and_alerts_until_it_is_back(cli, tmp_path):
    (tmp_path / "guild.config.yaml").touch()  # a config further up must not stand in for it
    gone, broken, sound = register(cli, tmp_path, "gone", "broken", "sound")
    sound.request()
    broken.write("issues/i-2026-12-25-0001.yaml", "{")
    gone.path.rename(tmp_path / "away")
    report = cli.json("global", "--strict", status=3)
    envelope = report["projection_envelope"]
    assert [(each["name"], each["available"], each["alert"]) for each in report["roots"]] == [
        ("broken", True, True),
        ("gone", False, True),
        ("sound", True, False),
    ]
    assert report["roots"][1]["counts"] is None
    assert report["roots"][2]["counts"]["requests"]["pending"] == 1
    assert envelope["coverage"]["omitted"] == [
        {"reason": "unavailable_root", "count": 1, "refs": ["gone"]},
        {"reason": "incomplete_root", "count": 1, "refs": ["broken"]},
    ]
    assert [
        (rows(envelope)[name]["read_status"], rows(envelope)[name]["unreadable_count"])
        for name in ("requests", "issues")
    ] == [("read", 1), ("read", 2)]
    (tmp_path / "away").rename(gone.path)
    broken.issue()
    assert cli.json("global", "--strict")["projection_envelope"]["complete"]


def test_a_root_whose_config_is_broken_is_unavailable(cli, tmp_path):
    [guild] = register(cli, tmp_path, "crew")
    guild.write("guild.config.yaml", "{")
    report = cli.json("global", "needs-me", "--strict", status=3)
    assert "config is broken" in report["roots"][0]["cause"]
    assert rows(report["projection_envelope"])["config"]["status"] == "unreadable"


def test_each_row_is_as_old_as_its_oldest_read(cli, tmp_path):
    register(cli, tmp_path, "one", "two")

    def slow_clock():
        cli.clock.advance(1)
        return cli.clock.now

    all_roots = RegistryReader(Session(clock=slow_clock)).read()
    own = [each.board.envelope(NOW).sources[3].last_read_at for each in all_roots.statuses]
    assert rows(all_roots.envelope(NOW, 300).as_json())["requests"]["last_read_at"] == own[0] < own[1]


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (None, "missing"),
        ("roots: [", "unreadable"),
        ("roots: {a: b}", "unreadable"),
        ("version: 2", "unreadable"),
    ],
)
def test_a_missing_or_broken_registry_is_never_an_empty_complete_view(cli, guild, content, status):
    if content:
        guild.write(registry_path(), content)
        cli("roots", "add", "crew", guild.path, status=1)
        assert registry_path().read_text(encoding="utf-8") == content
    for command in (["global"], ["roots", "list"]):
        envelope = cli.json(*command, "--strict", status=3)["projection_envelope"]
        assert rows(envelope)["registry"]["status"] == status
        assert envelope["coverage"]["expected_count"] is None


def test_the_registry_keeps_comments_and_checks_names(cli, guild, demo):
    cli("roots", "add", "no", guild.path)
    guild.write(registry_path(), "# mine\n" + registry_path().read_text(encoding="utf-8"))
    assert "a root's name must be" in cli("roots", "add", "My Root", demo.path, status=2)
    assert "already names" in cli("roots", "add", "no", demo.path, status=1)
    cli("roots", "add", "Tide", demo.path)
    cli("roots", "remove", "no")
    assert cli.json("roots", "remove", "no", status=1)["error"]["code"] == "not_found"
    assert registry_path().read_text(encoding="utf-8").startswith("# mine\nversion: 1\nroots:\n  tide:")


def test_risks(cli, tmp_path):
    [guild] = register(cli, tmp_path, "crew")
    guild.write("ctx/ctx-2026-12-25-001.yaml", "{")
    guild.lock(dead_pid())
    guild.review(finding(1, "critical"), finding(2, "low"))
    guild.issue(1, severity="high")
    guild.issue(2, severity="high", state="resolved")
    guild.issue(3)
    guild.request(1, reviews=[{"by": "cy", "lense": "devil", "verdict": "reject", "at": ago(hours=1)}])
    reasons = [item["reason"] for item in cli.json("global", "risks")["items"]]
    assert reasons == ["problem", "stuck_lock", "finding", "issue", "unanswered_concern"]
