"""A snooze that a release has stored holds in every later one."""

import json

import pytest

from guildboard.core.base.errors import BadConfigError
from guildboard.core.base.folders import name_for
from guildboard.core.session import Session
from guildboard.core.user.files import root_folder
from guildboard.core.user.marks import Snooze, read_snoozes, save_snoozes
from guildboard.core.views.board import Board
from guildboard.core.views.needs import queue
from tests.support.guild import NOW

REQUEST = "id: 2026-12-25-0001\nfrom: ada\naction: 潮見表\nreason: why\nstate: pending\n"
ISSUE = "id: i-2026-12-25-0001\nfrom: ada\nseverity: low\narea: tides\ntext: late\nstate: open\n"
STORED = [
    ("requests/pending/2026-12-25-0001.yaml", REQUEST, "b68c8c61f0f7e1e0ab99890866b019"),
    ("issues/i-2026-12-25-0001.yaml", ISSUE, "460a05f75bdaacdc7cdb089fdf9dae"),
]


def snoozed(guild):
    session = Session("boss")
    board = Board(session.reader(guild.root).read(), session.viewer(guild.root), NOW)
    return [need.id for need in queue(board).snoozed]


@pytest.mark.parametrize(("path", "text", "fingerprint"), STORED, ids=["request", "issue"])
def test_a_stored_snooze_holds_until_any_byte_changes(guild, path, text, fingerprint):
    id = path.rpartition("/")[2].removesuffix(".yaml")
    guild.write(path, text)
    stored = {"version": 1, "snoozes": {id: {"until": None, "fingerprint": fingerprint}}}
    root_folder("snoozed", guild.root.config_path).mkdir(parents=True)
    (root_folder("snoozed", guild.root.config_path) / f"{name_for('boss')}.json").write_text(
        json.dumps(stored)
    )
    assert snoozed(guild) == [id]
    assert snoozed(guild) == [id], "also when the row comes from the index"
    guild.write(path, f"{text}# seen\n")
    assert snoozed(guild) == []


@pytest.mark.parametrize(
    "text", ["", "[]", '{"version": 1, "snoozes": 3}', pytest.param("[" * 100_000, id="deep")]
)
def test_damaged_snoozes_hide_nothing_and_start_anew(guild, text):
    guild.write(root_folder("snoozed", guild.root.config_path) / f"{name_for('boss')}.json", text)
    assert read_snoozes(guild.root, "boss") == {}
    save_snoozes(guild.root, "boss", {"x": Snooze(None, "ab")}, NOW)
    assert read_snoozes(guild.root, "boss") == {"x": Snooze(None, "ab")}


def test_the_snoozes_of_a_later_format_are_never_replaced(guild):
    path = guild.write(
        root_folder("snoozed", guild.root.config_path) / f"{name_for('boss')}.json", '{"version": 2}'
    )
    assert read_snoozes(guild.root, "boss") == {}
    with pytest.raises(BadConfigError, match="from a later guildboard"):
        save_snoozes(guild.root, "boss", {"x": Snooze(None, "ab")}, NOW)
    assert path.read_text() == '{"version": 2}'
