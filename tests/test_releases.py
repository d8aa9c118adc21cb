"""The promises of each release, against what that commit itself wrote and printed."""

import hashlib
import json
import sqlite3
from contextlib import closing

import click
import pytest

from guildboard.cli.main import guildboard
from guildboard.core.base.folders import FOLDERS
from guildboard.core.kinds import REQUESTS
from guildboard.core.user.settings import read_settings
from guildboard.tui.keys import BINDINGS
from tests.support import DATA
from tests.support.coding import Coding
from tests.support.git import commit
from tests.support.guild import Guild
from tests.support.screen import MIDDLE, on_terminal, opened

first = pytest.mark.parametrize("release", [1])
second = pytest.mark.parametrize("release", [2])
third = pytest.mark.parametrize("release", [3])
fourth = pytest.mark.parametrize("release", [4])
every = pytest.mark.parametrize("release", [1, 2, 3, 4])


def recorded(release, name):
    return json.loads((DATA / f"release_{release}" / f"{name}.json").read_text(encoding="utf-8"))


def file_name(*parts):
    """As the releases named a file after a root."""
    return hashlib.sha256(ascii([str(part) for part in parts]).encode()).hexdigest()[:32]


def names(home):
    root = f"{home}/tidetable"
    config = f"{root}/guild.config.yaml"
    return (
        file_name(config),
        file_name(config, root, "mika", 600),
        file_name(config, "wren"),
        file_name(config, "juno"),
        file_name(config, "boss"),
        file_name(config, None),
    )


@pytest.fixture
def tidetable(release, private_machine, monkeypatch):
    """The guild and the user's own files, moved to this test's home."""
    guild, home_then = Guild(private_machine / "tidetable"), f"/srv/release-{release}"
    for name, text in recorded(release, "guild").items():
        guild.write(name, text)
    for name, text in recorded(release, "own_files").items():
        for then, now in zip(names(home_then), names(private_machine), strict=True):
            name, text = name.replace(then, now), text.replace(then, now)
        guild.write(private_machine / name, text.replace(home_then, str(private_machine)))
    monkeypatch.chdir(guild.path)
    return guild


def fields(value, path=""):
    if isinstance(value, dict):
        return {each for key, item in value.items() for each in fields(item, f"{path}.{key}")} | {
            f"{path} object"
        }
    if isinstance(value, list):
        return {each for item in value for each in fields(item, f"{path}[]")} | {f"{path} array"}
    types = {str: "string", bool: "boolean", int: "number", float: "number", type(None): "null"}
    return {f"{path} {types[type(value)]}"}


@first
async def test_its_settings_and_theme_open_whole(tidetable):
    settings = read_settings()
    assert settings.stale_window == 600
    assert settings.filters == {"grave": "severity:high,critical -state:resolved"}
    async with opened(tidetable, "mika") as screen:
        assert "#f4ecd8" in screen.app.export_screenshot()
        keymap = screen.app.shared.keymap
        assert [keymap.keys(name) for name in settings.keys] == [["A"], ["r", "f5"], ["u"], ["T"]]


@second
async def test_its_settings_and_snoozes_open_whole(tidetable):
    settings = read_settings()
    assert (settings.notify, settings.stall_minutes, settings.undo_seconds) == ("terminal", 45, 3)
    assert (settings.gate, settings.gate_seconds) == (["node", "~/guild-cli/bin/gate.mjs"], 10)
    [stored] = (json.loads(text) for name, text in recorded(2, "own_files").items() if "snoozed" in name)
    async with opened(tidetable, "mika") as screen:
        assert [screen.app.shared.keymap.keys(name) for name in settings.keys] == [["S"], ["D", "f6"], ["X"]]
        await screen.press("/")
        await screen.type("is:snoozed")
        assert {row.id for row in screen.state.rows} == set(stored["snoozes"])


@second
def test_its_index_is_recognised_as_old(cli, tidetable, private_machine):
    path = FOLDERS.cache / "index" / names(private_machine)[0] / "format-1.sqlite3"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript((DATA / "release_2" / "index.sql").read_text())
    tidetable.write("members/wren.yaml", "name: wren\ncategory: core\nactive: false\n")
    assert cli.json("list", "members") == cli.json("list", "members", "--no-index")


@first
def test_its_registry_last_look_and_cache_open_whole(cli, tidetable):
    assert [root["name"] for root in cli.json("roots", "list", "--strict")["roots"]] == ["tide"]
    new = cli.json("list", "requests", "--filter", "is:new", "--actor", "mika")["items"]
    assert [item["id"] for item in new] == ["2026-12-25-0009", "2026-12-25-0008"]
    status = cli.json("status", "--use-projection-cache", "--actor", "mika")
    assert status["cache"]["hit"]
    assert status["counts"]["inbox"] == {"unread": 6, "total": 7, "mine": 5}
    assert "5 unread" in cli("status", "--use-projection-cache", "--actor", "mika", "--oneline")


@third
def test_its_rules_run_no_row_again_and_its_failed_run_is_a_row(cli, tidetable, private_machine):
    settings = read_settings()
    assert (settings.commands["wake"].key, settings.rules[0].per_hour) == ("W", 5)
    assert settings.code == {"~/tidetable": "~/tidetable"}
    assert cli("dispatch", "--dry-run") == ""
    cli("do", "request.approve", "2026-12-29-0001", "--actor", "mika")
    cli("dispatch", "--once", status=1)
    assert (private_machine / "woken").read_text() == "2026-12-29-0001\n"
    rows = cli.json("list", "needs-me", "--filter", "reason:fix", "--actor", "mika")["items"]
    assert "wake failed with exit 3 · for wren · 2026-12-25-0011" in [row["title"] for row in rows]


@third
async def test_its_outbox_is_shown_and_only_the_missing_step_is_written(tidetable):
    before = set(tidetable.records(REQUESTS))
    async with on_terminal(tidetable, "mika", MIDDLE) as screen:
        await screen.until("follow up 2026-12-25-0009 was only partly written")
        await screen.press("!")
        assert "missing: aborting 2026-12-25-0009" in screen.text
        await screen.press("enter enter ! enter enter")
    after = tidetable.records(REQUESTS)
    assert set(after) == before
    assert after["2026-12-25-0009"].failure == "handed on as 2026-12-29-0001"
    assert after["2026-12-25-0012"].deny_reason == "too risky"


@fourth
async def test_its_marks_drafts_and_outbox_open_whole_and_its_results_do_not_count(
    cli, tidetable, private_machine
):
    coding = Coding(tidetable, cli)
    coding.commit("ada/fix", {"fix.py": "x\n"})
    coding.commit("ben/more", {"one.py": "1\n", "two.py": "2\n"})

    def checks():
        items = cli.json("list", "requests")["items"]
        return [(each["result"], each["outdated"]) for item in items for each in item["checks"]]

    assert checks() == [("unknown", True)] * 2
    cli("dispatch", "--once")
    assert (checks(), (private_machine / "tested").read_text()) == ([("passed", False)] * 2, "\n" * 3)
    async with on_terminal(tidetable, "boss", MIDDLE) as screen:
        await screen.until("was not written")
        await screen.until("1 more)")
        shown = screen.app.shared.outbox().unwritten(tidetable.root)
        assert sorted(each.answers.get("reason", each.action) for each in shown) == [
            "request.merge",
            "too risky",
        ]
        await screen.command("2026-12-25-0002")
        await screen.press("D")
        assert "1 read" in screen.text
        await screen.press("v")
        assert "Half a thought" in screen.text
        await screen.press("escape escape ! d ! d")
        assert "was not written" not in screen.text
    assert coding.git("rev-parse", "main") == coding.first


@every
def test_every_command_flag_choice_and_binding_is_still_there(release):
    for path, words in recorded(release, "commands").items():
        command = guildboard
        for name in path.split():
            command = command.get_command(click.Context(command), name)
        flags = {flag for each in command.params for flag in each.opts}
        choices = {f"={choice}" for each in command.params for choice in getattr(each.type, "choices", ())}
        assert set(words) - flags - choices == set(), path
    for name, keys in recorded(release, "bindings").items():
        assert BINDINGS[name].key == keys


@every
def test_every_json_field_and_exit_status_is_still_there(cli, tidetable, release):
    """A field that was only ever null may have gained a value."""
    if release == 4:
        Coding(tidetable, cli).commit("ada/fix", {"fix.py": "x\n"})
    commit(tidetable.path)
    if release in (2, 3):
        edited = "issues/i-2026-12-25-0007.yaml"
        tidetable.write(edited, tidetable.text(edited).replace("twice", "thrice"))
    tidetable.write("issues/i-2026-12-25-0099.yaml", "id: [\n")
    tidetable.write(".guild-lock", '{"pid": 1, "actor": "wren", "started_at": "2001-01-01T00:00:00Z"}')
    tidetable.write("saved.json", cli("status", "--format", "json"))
    for command, then in recorded(release, "outputs").items():
        printed = cli(*command.split(), "--actor", "mika", "--format", "json", status=then["status"])
        now = fields(json.loads(printed.splitlines()[-2] if command.startswith("watch") else printed))
        now |= {f"{field.rpartition(' ')[0]} null" for field in now}
        assert set(then["fields"]) - now == set(), command
