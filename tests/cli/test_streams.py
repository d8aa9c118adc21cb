"""The real process, between the pipes and redirections of a shell."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from guildboard.core import kinds
from tests.support.pipes import output_despite_a_stop


def shell(guild, line):
    program = shlex.join([sys.executable, "-m", "guildboard", "--root", str(guild.path), "--actor", "ada"])
    script = f"set -o pipefail; {line.replace('guildboard', program)}"
    return subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=False)


def test_a_dash_reads_standard_input(guild):
    key = guild.request()
    assert shell(guild, f"echo why | guildboard do request.deny {key} --reason -").returncode == 0
    assert guild.records(kinds.REQUESTS)[key].deny_reason == "why"


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_output_that_cannot_be_written(guild, redirection):
    read = shell(guild, f"guildboard status {redirection}")
    assert read.returncode
    assert "Traceback" not in read.stderr
    written = shell(guild, f"guildboard do request.approve {guild.request()} {redirection}")
    assert "That was written" in written.stderr
    assert "Traceback" not in written.stderr


def test_a_stop_in_the_middle_of_the_output_loses_none_of_it(guild):
    text = "tide " * 60_000
    key = guild.issue(text=f"{text}end")
    command = ["-m", "guildboard", "--root", guild.path, "show", key, "--format", "json"]
    assert f"{text}end" in output_despite_a_stop(command).decode()


def test_strict_keeps_its_status_when_nobody_reads(guild):
    guild.write("issues/i-2026-12-25-0001.yaml", "a: [")
    assert shell(guild, "guildboard status --strict | true").returncode == 3


def test_a_read_needs_no_home(guild):
    unset = "unset XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME"
    assert shell(guild, f"{unset}; HOME=/dev/null/none guildboard status --strict").returncode == 0


def test_ids_are_taken_as_the_screen_prints_them(guild, cli):
    request, issue = guild.request(2), guild.issue(5)
    assert issue in cli("show", "i-12-25-0005", "--root", guild.path)
    cli("do", "request.approve", "12-25-0002", "--root", guild.path, "--actor", "ada")
    assert guild.records(kinds.REQUESTS)[request].state == "approved"


def test_watch_ends_at_the_first_row_that_enters(guild):
    guild.request(1)
    command = [sys.executable, "-m", "guildboard", "watch", "requests", "--root", guild.path, "--once"]
    options = ["--filter", "from:cy", "--timeout", "60", "--format", "json"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"watching" in process.stderr.readline()
        guild.request(2, author="ben")
        wanted = guild.request(3, author="cy")
        [line] = process.stdout.read().splitlines()
    assert process.returncode == 0
    assert wanted in json.dumps(json.loads(line))


def test_watch_exits_1_when_its_time_is_up(guild):
    assert shell(guild, "guildboard watch requests --once --timeout 0").returncode == 1


def test_watch_tells_of_an_alert_and_of_a_row_that_changes(guild):
    key = guild.request()
    command = [sys.executable, "-m", "guildboard", "watch", "requests", "--root", guild.path, "--once"]
    with subprocess.Popen(
        [*command, "--timeout", "60"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stderr.readline()
        guild.write("issues/i-2026-12-25-0001.yaml", "a: [")
        assert b"unreadable" in process.stdout.readline()
        guild.do("request.approve", key)
        assert b"approved" in process.stdout.readline()
    assert process.returncode == 0


@pytest.mark.parametrize("command", ["watch requests --existing", "lock --watch"])
def test_a_stream_ends_when_its_reader_has_gone(guild, command):
    guild.request()
    done = shell(guild, f"timeout 30 guildboard {command} | head -1")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 1)


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_zsh_completes_without_compinit(cli):
    script = cli("completion", "zsh") + "\necho $_comps[guildboard]"
    done = subprocess.run(["zsh", "-fc", script], capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("_guildboard_completion\n", "")


def test_a_bash_that_knows_no_nosort_completes(cli):
    old_bash = 'complete() { [[ $2 != nosort ]] && builtin complete "$@"; }\n'
    script = old_bash + cli("completion", "bash") + "\nbuiltin complete -p guildboard"
    assert "_guildboard_completion" in subprocess.check_output(["bash", "-c", script], text=True)
