"""The promises of the first release, against what that commit itself wrote and printed."""

import hashlib
import json

import click
import pytest

from guildboard.cli.main import guildboard
from guildboard.core.user.settings import read_settings
from guildboard.tui.keys import BINDINGS
from tests.support import DATA
from tests.support.guild import Guild
from tests.support.screen import opened

HOME_THEN = "/srv/release-1"


def recorded(name):
    return json.loads((DATA / "release_1" / f"{name}.json").read_text(encoding="utf-8"))


def file_name(*parts):
    """As the first release named a file after a root."""
    return hashlib.sha256(ascii([str(part) for part in parts]).encode()).hexdigest()[:32]


def names(home):
    root = f"{home}/tidetable"
    config = f"{root}/guild.config.yaml"
    return file_name(config), file_name(config, root, "mika", 600)


@pytest.fixture
def tidetable(private_machine, monkeypatch):
    """The guild and the user's own files, moved to this test's home."""
    guild = Guild(private_machine / "tidetable")
    for name, text in recorded("guild").items():
        guild.write(name, text)
    for name, text in recorded("own_files").items():
        for then, now in zip(names(HOME_THEN), names(private_machine), strict=True):
            name = name.replace(then, now)
        guild.write(private_machine / name, text.replace(HOME_THEN, str(private_machine)))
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


async def test_its_settings_and_theme_open_whole(tidetable):
    settings = read_settings()
    assert settings.stale_window == 600
    assert settings.filters == {"grave": "severity:high,critical -state:resolved"}
    async with opened(tidetable, "mika") as screen:
        assert "#f4ecd8" in screen.app.export_screenshot()
        keymap = screen.app.shared.keymap
        assert [keymap.keys(name) for name in settings.keys] == [["A"], ["r", "f5"], ["u"], ["T"]]


def test_its_registry_last_look_and_cache_open_whole(cli, tidetable):
    assert [root["name"] for root in cli.json("roots", "list", "--strict")["roots"]] == ["tide"]
    new = cli.json("list", "requests", "--filter", "is:new", "--actor", "mika")["items"]
    assert [item["id"] for item in new] == ["2026-12-25-0009", "2026-12-25-0008"]
    status = cli.json("status", "--use-projection-cache", "--actor", "mika")
    assert status["cache"]["hit"]
    assert status["counts"]["inbox"] == {"unread": 6, "total": 7, "mine": 5}
    assert "5 unread" in cli("status", "--use-projection-cache", "--actor", "mika", "--oneline")


def test_every_command_flag_choice_and_binding_is_still_there():
    for path, words in recorded("commands").items():
        command = guildboard
        for name in path.split():
            command = command.get_command(click.Context(command), name)
        flags = {flag for each in command.params for flag in each.opts}
        choices = {f"={choice}" for each in command.params for choice in getattr(each.type, "choices", ())}
        assert set(words) - flags - choices == set(), path
    for name, keys in recorded("bindings").items():
        assert BINDINGS[name].key == keys


def test_every_json_field_and_exit_status_is_still_there(cli, tidetable):
    """A field that was only ever null may have gained a value."""
    tidetable.write("issues/i-2026-12-25-0099.yaml", "id: [\n")
    tidetable.write(".guild-lock", '{"pid": 1, "actor": "wren", "started_at": "2001-01-01T00:00:00Z"}')
    tidetable.write("saved.json", cli("status", "--format", "json"))
    for command, then in recorded("outputs").items():
        now = fields(cli.json(*command.split(), "--actor", "mika", status=then["status"]))
        now |= {f"{field.rpartition(' ')[0]} null" for field in now}
        assert set(then["fields"]) - now == set(), command
