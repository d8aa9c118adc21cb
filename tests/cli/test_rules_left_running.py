"""Rules that run for weeks: edits, full disks, power cuts and clocks, with real processes."""

import json
import os
import select
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from guildboard.cli.common import reader_has_gone
from guildboard.core.base import programs
from guildboard.core.base.folders import FOLDERS
from guildboard.core.commands import ledger
from guildboard.core.user import runs
from guildboard.core.user.runs import Run, all_runs
from guildboard.core.user.settings import settings_path
from tests.cli.test_dispatch import DISPATCH, approved, fixes, new_dispatcher, ran
from tests.support.commands import calls, with_rule
from tests.support.git import commit_code
from tests.support.guild import Guild, ago, open_runs, wait_for, write_settings
from tests.support.landing import trees_tested, with_tests


def edit(change):
    settings = json.loads(settings_path().read_text())
    change(settings)
    write_settings(json.dumps(settings))


def test_a_command_never_starts_where_gate_would_find_another_guild(tmp_path, cli):
    top = tmp_path / "code"
    guild = Guild.create(top / "guild")
    commit_code(top, "Start", {"a": "1"})
    with_rule(guild, cli)
    for number in (1, 2):
        approved(guild, number)
        cli("dispatch", "--once")
        Guild.create(top)
    assert [call["folder"] for call in calls(guild)] == [str(top), str(guild.path)]


def test_a_row_runs_once_whichever_rule_or_edit_leads_to_it(guild, cli):
    with_rule(guild, cli, filter="reason:start executor:ben")
    old = new_dispatcher()
    edit(lambda settings: settings["rules"][0].update(filter="executor:ben reason:start"))
    cli("dispatch", "--once")
    key = approved(guild, 1)
    cli("dispatch", "--once")
    assert (old.step(guild.board()), ran(guild)) == ([], [key])


def test_dispatch_takes_up_a_deleted_rule_and_keeps_the_last_good_settings(guild, cli):
    with_rule(guild, cli)
    good = json.loads(settings_path().read_text())
    with subprocess.Popen(DISPATCH, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            first = approved(guild, 1)
            wait_for(lambda: ran(guild))
            write_settings("rules: [")
            assert "line " in process.stderr.readline()
            second = approved(guild, 2)
            wait_for(lambda: len(ran(guild)) == 2)
            known = set(FOLDERS.state.glob("rules/*.json"))
            write_settings(
                json.dumps(good | {"rules": [good["rules"][0] | {"filter": "reason:start executor:cy"}]})
            )
            wait_for(lambda: set(FOLDERS.state.glob("rules/*.json")) - known)
            _, last = approved(guild, 3), approved(guild, 4, "cy")
            wait_for(lambda: len(ran(guild)) == 3)
        finally:
            process.kill()
    assert ran(guild) == [first, second, last]


def test_editing_a_saved_filter_does_not_make_the_backlog_due(guild, cli):
    with_rule(guild, cli)
    edit(lambda settings: settings.update(filters={"go": "executor:cy"}))
    edit(lambda settings: settings["rules"][0].update(filter="@go"))
    cli("dispatch", "--once")
    approved(guild, 1)
    edit(lambda settings: settings.update(filters={"go": "reason:start"}))
    assert (cli("dispatch", "--once"), ran(guild)) == ("", [])


def test_one_executors_start_is_not_anothers(guild, cli):
    with_rule(guild, cli)
    key = guild.request(1, "approved", "ada", executors=["ben", "cy"])
    guild.do("request.execute", key, "ben")
    cli("dispatch", "--once")
    assert [call["GUILD_ACTOR"] for call in calls(guild)] == ["cy"]


def test_an_old_failure_mutes_nothing(guild, cli):
    with_rule(guild, cli, actors=["boss"], filter="reason:fix")
    for command, at in (("wake", ago(days=30)), ("other", ago(minutes=1))):
        Run(str(guild.root.config_path), command, "boss", at, {}, state="failed", name=command).save()
    cli("dispatch", "--once")
    assert ran(guild) == ["run-other"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs a device that is always full")
def test_a_full_disk_at_the_log_does_not_block_the_agent(guild, cli, monkeypatch):
    with_rule(guild, cli, run=["sh", "-c", "yes | head -c 1000000"])
    monkeypatch.setattr(os, "urandom", lambda size: b"\1" * size)
    (FOLDERS.state / "logs").mkdir(exist_ok=True)
    (FOLDERS.state / "logs/wake-010101010101.log").symlink_to("/dev/full")
    monkeypatch.setattr(Path, "touch", lambda path, *_: path.is_symlink() or path.write_text(""))
    approved(guild, 1)
    assert "finished wake" in cli("dispatch", "--once")


@pytest.mark.parametrize("which", ["the rule's", "the command's"])
def test_after_a_full_disk_at_the_ledger_the_rule_resumes(guild, cli, monkeypatch, which):
    with_rule(guild, cli)
    key, write = approved(guild, 1), ledger.write_state

    def failing(path, fields):
        if ("command-" in path.name) == ("command" in which):
            raise OSError(28, "No space left on device")
        write(path, fields)

    with monkeypatch.context() as full:
        full.setattr(ledger, "write_state", failing)
        cli("dispatch", "--once", status=1)
    assert all_runs(guild.root.config_path) == ()
    cli("dispatch", "--once")
    assert ran(guild) == [key]


@pytest.mark.parametrize("pattern", ["*.json", "command-*.json"])
def test_a_damaged_ledger_is_a_row_and_runs_nothing_twice(guild, cli, monkeypatch, pattern):
    with_rule(guild, cli)
    key, synced, sync = approved(guild, 1), [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(sync(file)))
    cli("dispatch", "--once")
    assert synced
    for path in (FOLDERS.state / "rules").glob(pattern):
        path.write_text("")
    cli("dispatch", "--once")
    assert ([each["state"] for each in fixes(guild, cli)], ran(guild)) == (["damaged"], [key])


def test_a_live_run_outlasts_a_step_of_the_clock_and_is_shown_when_it_holds_others_up(
    guild, cli, monkeypatch
):
    with_rule(guild, cli, run=["sh", "-c", f"while test -e {guild.path}/hold; do sleep 0.02; done"])
    hold, dispatcher = guild.write("hold", ""), new_dispatcher()
    approved(guild, 1), approved(guild, 2)
    try:
        assert len(dispatcher.step(guild.board())) == 1
        start_time = runs.start_time
        monkeypatch.setattr(runs, "start_time", lambda pid: start_time(pid) + 1)
        assert (dispatcher.step(guild.board()), fixes(guild, cli)) == ([], [])
        dispatcher._session.clock.advance(1800)
        dispatcher.step(guild.board())
        assert [each["state"] for each in fixes(guild, cli)] == ["held"]
    finally:
        hold.unlink()
    wait_for(lambda: not fixes(guild, cli))


def test_a_timeout_stops_the_command_and_says_so(guild, cli):
    with_rule(guild, cli, run=["sleep", "600"])
    edit(lambda settings: settings["commands"]["wake"].update(timeout="1s"))
    key = approved(guild, 1)
    assert "stopped at its timeout of 1s" in cli("dispatch", "--once", status=1)
    assert "timeout of 1s" in cli("show", key, "--root", guild.path)


def test_a_check_that_is_killed_is_unknown_and_moves_no_ref(coding):
    with_tests(coding)
    coding.accepted("ada/fix", {"fix.py": "x\n"})
    hold, before = coding.guild.write("../hold", ""), coding.git("for-each-ref")

    def results():
        return [each["result"] for item in coding.ask("list", "requests")["items"] for each in item["checks"]]

    with subprocess.Popen([*DISPATCH, "--once"], stdout=subprocess.DEVNULL):
        wait_for(lambda: trees_tested(coding) and open_runs(coding.guild.root.config_path)[0].processes)
        assert results() == ["running"]
        for pid, _ in open_runs(coding.guild.root.config_path)[0].processes:
            psutil.Process(pid).kill()
        hold.unlink()
    assert (results(), coding.git("for-each-ref")) == (["unknown"], before)


def test_a_device_that_cannot_be_polled_has_not_gone(monkeypatch):
    class Poll:
        def register(self, *_):
            pass

        def poll(self, _):
            return [(1, select.POLLNVAL)]

    monkeypatch.setattr(select, "poll", Poll)
    assert not reader_has_gone()


def test_with_no_sessions_a_command_is_stopped_through_psutil(monkeypatch):
    monkeypatch.delattr(os, "killpg")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        programs.end_session(process.pid, lambda: False)
        assert process.wait(20) == -9
