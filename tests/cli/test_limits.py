"""Commands that are given more, or other, than they were made for."""

import json
import os

import pytest

from guildboard.core.base.folders import FOLDERS
from guildboard.core.store import workers
from guildboard.core.user.marks import Snooze, last_look, read_snoozes, record_look, save_snoozes
from guildboard.core.user.settings import read_settings
from tests.support.guild import NOW, ago, write_settings


@pytest.mark.parametrize("folder", ["requests/pending", "requests", "agora/plays/new"])
def test_init_inside_a_store_names_the_guild_above(guild, cli, folder):
    before = guild.files()
    assert f"the guild in {guild.path}," in cli("init", guild.path / folder, "--host", "nao", status=1)
    assert guild.files() == before
    cli("init", guild.path / "subproject", "--host", "nao")


def test_all_with_another_command_says_that_it_read_one_root(guild, cli):
    plain = cli("status", "--root", guild.path)
    said = cli("--all", "status", "--root", guild.path)
    assert said.startswith(plain)
    assert "`guildboard global`" in said.removeprefix(plain)
    assert "does nothing" not in cli("--all", "global")


def test_workers_do_not_follow_the_number_of_cores(guild, monkeypatch):
    started, start = [], workers.Workers._start
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(48), raising=False)
    monkeypatch.setattr(workers, "_MANY_FILES", 1)
    monkeypatch.setattr(workers.Workers, "_start", lambda self: (started.append(1), start(self)))
    guild.request()
    assert not guild.snapshot().problems
    assert len(started) == 4


@pytest.mark.parametrize(
    ("size", "title", "left_out"), [(180, "work", "35 of 535 links,"), (200, "~" * 50, "and the titles")]
)
def test_a_large_thread_is_a_graph_that_mermaid_draws(guild, cli, size, title, left_out):
    for number in range(1, size + 1):
        names = (f"2026-12-25-{other:04d}" for other in range(max(1, number - 3), number))
        guild.request(number, action=title, reason=" ".join(["after", *names]))
    text = cli("thread", guild.issue(text="see 2026-12-25-0001"), "--root", guild.path)
    graph = text.split("```")[1]
    assert graph.count("-->") == 500
    assert len(graph) < 50_000
    assert all(f"  n{number} -->" in graph for number in range(2, 180))
    assert left_out in text


@pytest.mark.parametrize(
    ("other", "unit", "rows"),
    [
        (ago(days=3), "day", 3),
        (ago(days=70), "week", 11),
        (ago(days=400), "month", 14),
        ("9999-01-01T00:00:00.000Z", "year", 2),
    ],
)
def test_a_long_digest_has_a_short_table(guild, cli, other, unit, rows):
    guild.request(1)
    guild.request(2, at=other)
    command = ("digest", "--since", "2020-01-01", "--until", "9999-06-01", "--root", guild.path)
    found = cli.json(*command)
    assert (found["period"], len(found["periods"])) == (unit, rows)
    assert (
        sum(each["opened"] for each in found["periods"]) == sum(each["opened"] for each in found["days"]) == 2
    )
    assert f"| {unit.capitalize()} |" in cli(*command)


def test_a_quoted_number_is_that_number_in_all_our_files(guild, cli):
    write_settings('version: "1"\nstall_minutes: "45"\n')
    assert read_settings().stall_minutes == 45

    status = ("status", "--use-projection-cache", "--root", guild.path)
    cli(*status)
    record_look(guild.root, "ada", NOW)
    save_snoozes(guild.root, "ada", {"row": Snooze(None, "x")}, NOW)
    for path in (*FOLDERS.state.rglob("*.json"), *FOLDERS.cache.rglob("*.json")):
        path.write_text(json.dumps({**json.loads(path.read_text()), "version": "1"}))
    assert last_look(guild.root, "ada") == NOW
    assert list(read_snoozes(guild.root, "ada")) == ["row"]
    assert cli.json(*status)["cache"]["hit"]
