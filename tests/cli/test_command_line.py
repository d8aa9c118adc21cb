"""Errors, pipes, literal text and the rest of the command line's manners."""

import json
import os
import random
import subprocess
import sys
from itertools import islice

import pytest
from markdown_it import MarkdownIt

from guildboard import __version__
from guildboard.core import kinds
from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.base.text import literal
from guildboard.core.demo.agents import Agents
from guildboard.core.user.settings import settings_path
from tests.support.guild import NASTY, Guild

GUILDBOARD = [sys.executable, "-m", "guildboard"]
MARKUP = "a|b `c` <b>d</b> *e* _f_ [g](h) &amp; ~~i~~ \\ \x9b \u202e " + NASTY


def test_record_text_stays_text_in_markdown(cli, guild):
    block = "# one\n- two\n1. three\n    four\n===\n> five\n```\n\n\n    six"
    key = guild.request(action=MARKUP, reason=block)
    guild.lock(actor=MARKUP[:30], cwd=MARKUP)
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for command in (["list", "requests"], ["lock"], ["show", key]):
        printed = cli(*command, "--root", guild.path)
        tokens = parser.parse(printed)
        inline = [child for token in tokens for child in token.children or ()]
        assert {child.type for child in inline} <= {"text", "hardbreak"}
        assert literal(MARKUP) in [child.content for child in inline]
        assert literal(printed.replace("\n", "")) == printed.replace("\n", "")
    assert {token.type for token in tokens[3:]} == {"paragraph_open", "inline", "paragraph_close"}
    assert {*block.split()} <= {word for child in inline for word in child.content.split()}


def test_json_keeps_text_whole_and_leaves_nothing_for_a_terminal_to_obey(cli, guild):
    printed = cli("show", guild.request(action=MARKUP), "--root", guild.path, "--format", "json")
    assert json.loads(printed)["record"]["action"] == MARKUP
    assert not {"\x1b", "\x9b", "\u202e"} & set(printed)


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        ("show 2026-01-01-0001", 1, "not_found"),
        ("list things", 2, "usage"),
        ("list issues --filter colour:red", 2, "usage"),
        ("do request.approve", 2, "usage"),
        ("do request.cancel x", 2, "usage"),
        ("do request.approve 2026-12-25-0001", 1, "refused"),
        ("do request.approve 2026-12-25-0001 --actor ada --read-only", 1, "refused"),
        ("envelope nothing.json", 1, "not_found"),
        ("envelope guild.config.yaml", 1, "unreadable"),
    ],
)
def test_an_error_in_json(cli, guild, monkeypatch, arguments, status, code):
    guild.request()
    monkeypatch.chdir(guild.path)
    before = guild.files()
    answer = cli.json(*arguments.split(), status=status)
    assert answer["ok"] is False
    assert answer["error"]["code"] == code
    assert guild.files() == before


def test_every_action_is_a_command_with_its_fields(cli):
    for action in ACTIONS.values():
        usage = cli("do", action.id, "--help")
        assert all(f"--{field.name}" in usage for field in action.fields)


def test_the_ambient_actor_is_recorded_when_it_differs(cli, guild, monkeypatch):
    monkeypatch.setenv("GUILD_ACTOR", "cy")
    done = cli.json(
        "--root", guild.path, "do", "request.create", "--actor=Ada", "--action=a", "--reason=b", "--target=c"
    )
    stored = guild.value(done["written"][0])
    assert stored["from"] == "ada"
    assert stored["target"] == "c"
    assert stored["status_log"][0]["invoked_by"] == "cy"


def test_with_no_terminal_the_workbench_and_the_demo_print_a_status(cli, guild, tmp_path):
    assert cli("--root", guild.path) == cli("status", "--root", guild.path)
    assert cli.json("demo", "--strict")["counts"]["inbox"]["mine"] == 1
    assert cli.json("demo", "--keep", tmp_path / "kept")["problems"] == []
    assert all(Guild(tmp_path / "kept").snapshot().records(store) for store in kinds.KINDS)
    assert "is not empty" in cli("demo", "--keep", guild.path, status=1)


def test_the_agents_of_the_demo_move_requests_through_their_states(demo):
    before = set(demo.snapshot().records(kinds.REQUESTS))
    states, locked = set(), []
    agents = Agents(demo.root, lambda _: locked.append(demo.snapshot().lock.state), random.Random(1))
    for _ in islice(agents.work(), 12):
        records = demo.records(kinds.REQUESTS)
        states |= {record.state for key, record in records.items() if key not in before}
    assert states == {"pending", "approved", "executing", "completed"}
    assert locked.count("held") == len(locked) - 1  # one pause is for the file that is half saved
    assert demo.records(kinds.INBOXES)["mika"].unread > 5


def test_piping_into_head_ends_quietly(demo):
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run(
        [*GUILDBOARD, "list", "activity", "--root", demo.path],
        stdout=writing,
        stderr=subprocess.PIPE,
        check=False,
    )
    assert ended.returncode == 0
    assert ended.stderr == b""


def test_lock_watch_prints_a_line_for_each_change(guild):
    command = [*GUILDBOARD, "lock", "--watch", "--format", "json", "--root", guild.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watch:
        try:
            lines = [json.loads(watch.stdout.readline())]
            guild.lock()
            lines.append(json.loads(watch.stdout.readline()))
            (guild.path / ".guild-lock").unlink()
            lines.append(json.loads(watch.stdout.readline()))
        finally:
            watch.kill()
    assert [line["state"] for line in lines] == ["free", "held", "free"]
    assert lines[1]["holder"]["actor"] == "ben"
    assert lines[1]["projection_envelope"]["fresh"] is True


def test_version_and_completion(cli):
    assert cli("--version") == f"guildboard {__version__}\n"
    assert "_GUILDBOARD_COMPLETE" in cli("completion", "zsh")
    asked = {
        "_GUILDBOARD_COMPLETE": "bash_complete",
        "COMP_WORDS": "guildboard do issue.re",
        "COMP_CWORD": "2",
    }
    answer = subprocess.check_output(GUILDBOARD, env={**os.environ, **asked}, text=True)
    assert answer.split() == ["plain,issue.resolve", "plain,issue.reopen"]


def test_settings_reach_the_reports(cli, guild):
    guild.issue(1, severity="high")
    guild.issue(2)
    guild.write(settings_path(), "\ufeffstale_window: 30\r\nnotify:\r\nfilters: {grave: 'severity:high'}\r\n")
    listing = cli.json("list", "issues", "--filter", "@grave", "--root", guild.path)
    assert len(listing["items"]) == 1
    assert listing["projection_envelope"]["sources"][0]["window_seconds"] == 30


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("theme: dark\nthem: light", "line 2: `them`: no such key"),
        ("stale_window: soon", "`stale_window`: Input should be a valid integer"),
        ("stale_window: 0", "`stale_window`: must be"),
        ("code: {/guild: src}", "`code./guild`: needs absolute paths"),
        ("notify: loudly", "`notify`"),
        ("filters: {a: [b]}", "`filters.a`"),
        ("version: 9", "upgrade"),
    ],
)
def test_an_error_in_the_settings_names_the_key(cli, guild, text, named):
    guild.write(settings_path(), text)
    assert named in cli("status", "--root", guild.path, status=1)
