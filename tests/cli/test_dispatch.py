"""Rules, with real processes."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from guildboard.core.base.folders import FOLDERS
from guildboard.core.commands.dispatcher import Dispatcher
from guildboard.core.commands.supervisor import MOST_LOG_BYTES
from guildboard.core.session import Session
from guildboard.core.tasks.tables import Viewer
from guildboard.core.user.runs import Run, read_run
from guildboard.core.user.settings import read_settings, settings_path
from guildboard.core.views.board import Board
from tests.support.commands import TITLE, calls, with_rule
from tests.support.guild import NOW, FakeClock, Guild, ago, open_runs, wait_for, write_settings
from tests.support.terminal import workbench

DISPATCH = [sys.executable, "-m", "guildboard", "dispatch"]


def approved(guild, number, executor="ben", **more):
    return guild.request(number, "approved", executor=executor, **more)


def ran(guild):
    return [call["GUILDBOARD_ID"] for call in calls(guild)]


def fixes(guild, cli, actor="boss"):
    return cli.json("list", "needs-me", "--filter", "reason:fix", "--root", guild.path, "--actor", actor)[
        "items"
    ]


def test_a_row_runs_once_with_its_values_in_the_environment_alone(guild, cli, monkeypatch):
    monkeypatch.setenv("GUILDBOARD_BRANCH", "inherited")
    old = approved(guild, 1)
    with_rule(guild, cli)
    key = approved(guild, 2, action=TITLE)
    approved(guild, 3, executor="ada")
    assert cli("dispatch", "--dry-run") == f"due wake for ben on {key} in crew\n"
    assert [
        json.loads(line)["event"] for line in cli("dispatch", "--once", "--format", "json").splitlines()
    ] == [
        "started",
        "finished",
    ]
    assert calls(guild) == [
        {
            "arguments": ["$GUILDBOARD_ID", os.path.expanduser("~/x")],
            "folder": str(guild.path),
            "GUILD_ACTOR": "ben",
            "GUILD_CONFIG": str(guild.path / "guild.config.yaml"),
            "GUILDBOARD_ROOT": str(guild.path),
            "GUILDBOARD_STORES": f"{guild.path}/members\n{guild.path}/requests",
            "GUILD_WAVE_ID": key,
            "GUILDBOARD_ID": key,
            "GUILDBOARD_KIND": "request",
            "GUILDBOARD_TITLE": TITLE.replace("\n", " ").replace("\0", ""),
            "GUILDBOARD_STATE": "approved",
            "GUILDBOARD_REASON": "start",
            "GUILDBOARD_FILE": str(guild.path / f"requests/approved/{key}.yaml"),
        }
    ]
    assert cli("dispatch", "--once") == ""
    cli("dispatch", "--once", "--existing")
    assert ran(guild) == [key, old]
    assert not (guild.path / "owned").exists()


def test_rows_that_were_unreadable_for_a_moment_are_not_new(guild, cli):
    first = approved(guild, 1)
    guild.write(f"requests/approved/{first}.yaml", "a: [")
    with_rule(guild, cli)
    approved(guild, 1)
    second = approved(guild, 2)
    cli("dispatch", "--once")
    (guild.path / "requests").rename(guild.path / "away")
    cli("dispatch", "--once")
    (guild.path / "away").rename(guild.path / "requests")
    cli("dispatch", "--once")
    assert ran(guild) == [second]


def test_two_dispatchers_and_a_workbench_run_each_row_once_and_one_at_a_time(guild, cli):
    with_rule(guild, cli)
    others = [subprocess.Popen(DISPATCH, stdout=subprocess.DEVNULL) for _ in range(2)]
    try:
        with workbench(guild) as terminal:
            keys = [approved(guild, number, ["ben", "cy"][number % 2]) for number in range(1, 7)]
            terminal.until(lambda: len(ran(guild)) >= len(keys) and not open_runs(guild.root.config_path))
    finally:
        for process in others:
            process.kill()
            process.wait()
    assert cli("dispatch", "--once") == ""
    assert sorted(ran(guild)) == keys
    assert not (guild.path.parent / "overlap").exists()


def test_a_command_outlives_us_and_a_row_that_left_while_it_waited_is_skipped(guild, cli):
    with_rule(guild, cli)
    hold = guild.write("../hold", "")
    first, second, third = (approved(guild, number) for number in (1, 2, 3))
    with subprocess.Popen(DISPATCH, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        wait_for(lambda: ran(guild))
        os.killpg(process.pid, signal.SIGKILL)
    [_, ben, _] = cli.json("team", "--root", guild.path)["members"]
    assert [(each["command"], each["id"]) for each in ben["running"]] == [("wake", first)]
    assert cli("dispatch", "--once") == ""
    guild.do("request.execute", second, "ben")
    hold.unlink()
    wait_for(lambda: not open_runs(guild.root.config_path))
    cli("dispatch", "--once")
    assert ran(guild) == [first, third]


def test_a_kill_between_noting_a_row_and_starting_it_is_unknown_and_never_run_twice(guild, cli):
    with_rule(guild, cli)
    key = approved(guild, 1)
    script = "import os; from guildboard.core.commands import runner\n"
    script += "runner.start = lambda *_: os.kill(os.getpid(), 9)"
    done = subprocess.run(
        [sys.executable, "-c", f"{script}\nfrom guildboard.cli.main import main; main()", "dispatch"]
    )
    assert done.returncode == -9
    cli("dispatch", "--once")
    assert ran(guild) == []
    assert [(item["state"], item["record"]) for item in fixes(guild, cli)] == [("unknown", key)]


def test_an_exit_that_nobody_saw_is_unknown(guild, cli):
    with_rule(guild, cli)
    guild.write("../hold", "")
    approved(guild, 1)
    with subprocess.Popen([*DISPATCH, "--once"], stdout=subprocess.PIPE, text=True) as process:
        wait_for(lambda: ran(guild) and len(open_runs(guild.root.config_path)[0].processes) == 2)
        for pid, _ in open_runs(guild.root.config_path)[0].processes:
            psutil.Process(pid).kill()
        assert "exit is unknown" in process.stdout.read()
    assert process.returncode == 1


@pytest.mark.parametrize(
    ("run", "words"),
    [
        (["sh", "-c", "yes | head -c 5000000; echo it broke; exit 3"], "failed with exit 3"),
        (["no-such"], "could not be started"),
    ],
)
def test_a_failure_is_a_row_for_whoever_steers_and_starts_no_rule_that_failed(guild, cli, run, words):
    with_rule(guild, cli, run=run, actors=["ben", "boss"], filter="reason:start,fix")
    approved(guild, 1)
    assert cli("dispatch", "--once", status=1).count("started wake") == 1
    [item] = fixes(guild, cli)
    assert words in item["title"]
    assert fixes(guild, cli, "ben") == []
    if run[0] == "sh":
        assert "it broke" in cli("show", item["id"], "--root", guild.path, "--actor", "boss")
        assert MOST_LOG_BYTES / 2 < max(map(os.path.getsize, FOLDERS.state.glob("logs/*"))) <= MOST_LOG_BYTES


def test_a_rule_stops_at_its_limit_and_says_so_while_anything_waits(guild, cli):
    with_rule(guild, cli, per_hour=2)
    keys = [approved(guild, number) for number in range(1, 6)]
    assert "2 runs in an hour" in cli("dispatch", "--once", status=1)
    assert ([item["state"] for item in fixes(guild, cli)], ran(guild)) == (["limit"], keys[:2])
    cli.clock.advance(3601)
    cli("dispatch", "--once", status=1)
    assert ([item["state"] for item in fixes(guild, cli)], ran(guild)) == (["limit"], keys[:4])
    cli.clock.advance(3601)
    cli("dispatch", "--once")
    assert (fixes(guild, cli), ran(guild)) == ([], keys)


def step(dispatcher, snapshot):
    """The ids that it started a command for, once those commands have ended."""
    started = [each.run.record for each in dispatcher.step(Board(snapshot, Viewer(), NOW))]
    wait_for(lambda: not open_runs(snapshot.root.config_path))
    return started


def new_dispatcher():
    return Dispatcher(Session(None, read_settings(), FakeClock()), existing=True)


@pytest.mark.parametrize("root", ["*", "crew"])
def test_a_root_that_is_not_registered_and_its_own_config_start_nothing(guild, cli, tmp_path, root):
    with_rule(guild, cli, root=root)
    stranger = Guild.create(tmp_path / "stranger")
    stranger.write("guild.config.yaml", "commands: {wake: {run: [touch, owned]}}\n")
    key, _ = approved(guild, 1), approved(stranger, 2)
    assert step(new_dispatcher(), stranger.snapshot()) == []
    assert step(new_dispatcher(), guild.snapshot()) == [key]
    cli("--read-only", "dispatch", "--once", status=1)


def test_a_rule_runs_its_command_only_on_the_kinds_that_the_command_is_for(guild, cli):
    with_rule(guild, cli, filter="", actors=["ben"])
    settings = json.loads(settings_path().read_text())
    settings["commands"]["wake"]["kinds"] = ["issue"]
    write_settings(json.dumps(settings))
    approved(guild, 1)
    issue = guild.issue()
    cli("dispatch", "--once")
    assert ran(guild) == [issue]


@pytest.mark.parametrize("change", ["denied", "edited", "broken"])
def test_a_row_is_read_again_before_its_command_starts(guild, cli, change):
    with_rule(guild, cli, filter="reason:decide", actors=["cy"])
    first, second = guild.request(1), guild.request(2)
    snapshot = guild.snapshot()
    if change == "denied":
        guild.do("request.deny", first, reason="no")
    else:
        guild.request(1, action="other") if change == "edited" else guild.write(
            f"requests/pending/{first}.yaml", "["
        )
    assert step(new_dispatcher(), snapshot) == [second]


def test_a_second_row_waits_while_the_first_runs(guild, cli):
    with_rule(guild, cli)
    hold, dispatcher = guild.write("../hold", ""), new_dispatcher()
    first, second = approved(guild, 1), approved(guild, 2)
    try:
        assert [each.run.record for each in dispatcher.step(guild.board())] == [first]
        assert dispatcher.step(guild.board()) == []
    finally:
        hold.unlink()
    wait_for(lambda: not open_runs(guild.root.config_path))
    assert step(dispatcher, guild.snapshot()) == [second]


def test_another_process_with_the_same_id_is_not_the_run(guild):
    run = Run(str(guild.root.config_path), "wake", "ben", ago(hours=1), {}).watched_by(os.getpid())
    run.save()
    assert read_run(run.path).state == "running"
    replace(run, processes=[[os.getpid(), run.processes[0][1] - 60]]).save()
    assert read_run(run.path).state == "unknown"


@pytest.mark.parametrize(
    ("command", "rule", "said"),
    [
        ("{run: make test}", "root: a", "line 3: `commands.c.run`"),
        ("{run: [a], output: popup}", "root: a", "line 3: `commands.c.output`"),
        ("{run: [a], kinds: [requests]}", "root: a", "line 3: `commands.c.kinds[0]`"),
        ("{run: [a], keys: X}", "root: a", "line 3: `commands.c.keys`: no such key"),
        ("{run: [a]}", "per_hour: 1", "line 5: `rules[0].root`"),
        ("{run: [a]}", "root: a\n    filter: reason:nope", "line 8: `rules[0].filter`"),
        ("{run: [a], output: terminal}", "root: a", "line 5: `rules[0].command`"),
    ],
)
def test_a_mistake_names_the_key_and_the_line(cli, command, rule, said):
    write_settings(
        f"# mine\ncommands:\n  c: {command}\nrules:\n  - command: c\n    actors: [a]\n    {rule}\n"
    )
    assert said in cli("dispatch", "--dry-run", status=1)
