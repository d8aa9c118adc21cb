"""Links that lead nowhere, and files as other programs write them."""

import sys

import pytest

from guildboard.core import kinds
from guildboard.core.live.watcher import EventSource
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import find_root
from guildboard.core.store.yaml_load import load
from tests.support.guild import NOW, Guild, ago


def test_a_store_behind_a_dangling_link_is_not_an_empty_store(guild, cli):
    (guild.path / "agora").symlink_to("gone")
    assert "leads nowhere" in cli("status", "--root", guild.path, "--strict", status=3)


def test_a_repointed_root_is_followed(guild, tmp_path):
    other = Guild.create(tmp_path / "other")
    key = other.request()
    (link := tmp_path / "current").symlink_to(guild.path)
    reader = Reader(find_root(link))
    assert not reader.read().records(kinds.REQUESTS)
    link.unlink()
    link.symlink_to(other.path)
    assert list(reader.read().records(kinds.REQUESTS)) == [key]


@pytest.mark.parametrize("length", [7, 12])
def test_my_unreadable_inbox_is_not_an_empty_one(guild, cli, length):
    guild.write(
        "inbox/ada.yaml", f"{'<' * length} HEAD\nmessages: []\n{'=' * length}\n{'>' * length} other\n"
    )
    arguments = ("status", "--root", guild.path, "--actor", "ada")
    assert "conflict markers" in cli(*arguments)
    assert "? unread" in cli(*arguments, "--oneline")
    assert '"mine": null' in cli(*arguments, "--format", "json")


def test_a_store_gives_its_newest_time(guild, cli):
    guild.request(at=ago(hours=2))
    sources = cli.json("status", "--root", guild.path)["projection_envelope"]["sources"]
    assert {each["source_id"]: each["source_updated_at"] for each in sources}["requests"] == ago(hours=2)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (r'a: "\ud83d\udd25"', "🔥"),
        ("a:\tlow", "low"),
        ("b:\tlow\na: '\\ud83d\\udd25'", r"\ud83d\udd25"),
        ('b:\tlow\na: "x:\ty"', "x:\ty"),
    ],
)
def test_forms_that_guild_cli_reads(text, value):
    assert load(text.encode())["a"] == value


def test_the_warning_about_many_files_follows_the_raised_cap(guild, monkeypatch):
    for number in (1, 2, 3):
        guild.issue(number)
    assert not guild.snapshot().problems
    monkeypatch.setenv("GUILD_MAX_DIR_ENTRIES", "2")
    assert "lists only 2" in guild.snapshot().problems[0].message


def test_a_superseded_fact_says_so(guild, cli):
    old = guild.do("ctx.record", fact="tides are hourly").results[0].id
    guild.do("ctx.record", fact="tides are not hourly", supersedes=old)
    states = {item["id"]: item["state"] for item in cli.json("list", "ctx", "--root", guild.path)["items"]}
    assert [key for key, state in states.items() if state == "superseded"] == [old]


def test_the_later_stores_are_listed_and_counted(demo, cli, monkeypatch):
    sources = cli.json("status", "--root", demo.path)["projection_envelope"]["sources"]
    counted = {each["source_id"]: each["item_count"] for each in sources}
    for name in ("sessions", "observations", "delta"):
        assert len(cli.json("list", name, "--root", demo.path)["items"]) == counted[name] > 0
    monkeypatch.setenv("GUILD_DELTA_LEDGER", "ledger.md")
    assert "not covered" in cli("status", "--root", demo.path)


def test_on_macos_a_decomposed_name_is_polled_and_says_why(tmp_path, monkeypatch):
    root = Guild.create(tmp_path / "cafe\u0301").root
    source = EventSource(False, lambda _: None, lambda _: None)
    monkeypatch.setattr(sys, "platform", "darwin")
    source.arm(root, NOW)
    assert not source.watching
    assert "cannot watch" in source.trouble
