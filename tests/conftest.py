import inspect
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from guildboard.core.demo.seed import seed
from guildboard.core.live import outbox
from guildboard.core.write import locking
from tests.support.coding import Coding
from tests.support.command_line import CommandLine
from tests.support.guild import NOW, Guild, write_settings
from tests.support.guild_cli import GuildCli

GUILD_CLI = os.environ.get("GUILD_CLI")  # before the tests clear every GUILD_ variable

# A background job inherits an ignored SIGINT, and would hand that on to the programs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_machine(tmp_path_factory, monkeypatch):
    """No test sees the settings, actor, colours or time zone of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith("GUILD_") or name in (
            "NO_COLOR",
            "TEXTUAL_THEME",
            "EDITOR",
            "VISUAL",
            "TMUX",
            "STY",
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SSH_CONNECTION", "a test")  # which keeps copied text off the real clipboard
    monkeypatch.setenv("HOME", str(home))
    for kind in ("CONFIG", "STATE", "CACHE", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("COLORTERM", "truecolor")  # which decides the default theme
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def guild(tmp_path):
    """A root with a config, the members ada, ben and cy, the host boss, and nothing else."""
    return Guild.create(tmp_path / "crew")


@pytest.fixture
def real_root(tmp_path):
    """Copies one of the content roots that guild-cli publishes."""
    folder = os.environ.get("GUILDBOARD_REAL_ROOTS")
    if not folder:
        pytest.skip("GUILDBOARD_REAL_ROOTS does not name a folder of guild-cli's example roots")
    return lambda name: Guild(Path(shutil.copytree(Path(folder) / name, tmp_path / name)))


@pytest.fixture
def real_day(tmp_path):
    """Gives the recorded day's guild and repository as they were at a time, and what is expected of them."""
    folder = os.environ.get("GUILDBOARD_REAL_DAY")
    if not folder:
        pytest.skip("GUILDBOARD_REAL_DAY does not name the folder of the recorded day")

    def at(moment):
        subprocess.run([sys.executable, Path(folder, "at.py"), moment, tmp_path / "day"], check=True)
        write_settings("steers: [mika]")
        return Guild(tmp_path / "day"), json.loads(Path(folder, "expected.json").read_text()).get(moment)

    return at


@pytest.fixture
def real_habits(tmp_path, cli):
    """As `real_day`, for the second recorded day. It also sets the clock."""
    folder = os.environ.get("GUILDBOARD_REAL_HABITS")
    if not folder:
        pytest.skip("GUILDBOARD_REAL_HABITS does not name the folder of the second recorded day")

    def at(moment):
        subprocess.run([sys.executable, Path(folder, "at.py"), moment, tmp_path / "habits"], check=True)
        write_settings("steers: [mika]")
        cli.clock.now = datetime.fromisoformat(f"2026-12-30T{moment}+00:00")
        expected = json.loads(Path(folder, "expected.json").read_text()).get(moment)
        return Guild(tmp_path / "habits/boltons"), expected

    return at


@pytest.fixture
def cli(capsys):
    return CommandLine(capsys)


@pytest.fixture
def demo(tmp_path):
    """The demo's guild, without its agents."""
    return Guild(seed(tmp_path / "tidetable", NOW).config.content_root)


@pytest.fixture
def guild_cli():
    if not GUILD_CLI:
        pytest.skip("GUILD_CLI does not name a built checkout of guild-cli 0.4")
    return GuildCli(Path(GUILD_CLI))


@pytest.fixture
def impatient(monkeypatch):
    """A busy lock is given up at once."""
    monkeypatch.setattr(locking, "PATIENCE_SECONDS", 0.05)


@pytest.fixture
def slow_write(monkeypatch):
    """Each write of the workbench waits until the test sets this."""
    go, perform = threading.Event(), outbox.perform
    monkeypatch.setattr(outbox, "perform", lambda *given, **more: go.wait(30) and perform(*given, **more))
    yield go
    go.set()


@pytest.fixture
def coding(guild, cli):
    return Coding(guild, cli)


SLOW = (
    "tests/cli/test_dispatch.py",
    "tests/cli/test_golden.py::test_output",
    "tests/cli/test_limits.py",
    "tests/cli/test_rules_left_running.py",
    "tests/core/history/test_changes.py::test_every_recorded_write",
    "tests/core/store/test_yaml_limits.py",
    "tests/core/write/test_locking.py::test_a_writer_stopped",
    "tests/test_odd_values.py",
    "tests/test_real_",
    "tests/test_releases.py::test_every_json_field",
    "tests/tui/test_day_one.py",
    "tests/tui/test_forms.py::test_every_action",
    "tests/tui/test_guide.py::test_the_guide",
    "tests/tui/test_landing.py::test_while_it_is_tested",
    "tests/tui/test_morning_triage.py",
    "tests/tui/test_origin.py::test_tidying_up",
    "tests/tui/test_reading_a_change.py::test_a_file_that_was_too_far_down",
    "tests/tui/test_recipes.py",
    "tests/tui/test_screens.py::test_forms_that_are_opened",
    "tests/tui/test_snapshots.py",
    "tests/tui/test_terminal.py",
    "tests/tui/test_working_day.py",
)


def pytest_collection_modifyitems(items):
    """Marks sweeps, whole days, huge inputs, and the tests of real terminals, daemons, gate and gpg."""
    for item in items:
        is_a_sweep = re.search("random|thousand|eight_|test_each_kind|is_freed|the_demo_opens", item.nodeid)
        is_a_sweep = is_a_sweep or {"seed", "guild_cli", "signing"} & {*item.fixturenames}
        source = inspect.getsource(item.function)
        if is_a_sweep or item.nodeid.startswith(SLOW) or "workbench(" in source:
            item.add_marker("slow")
