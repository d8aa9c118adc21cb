"""Each recipe of docs/your-commands.md, as printed, wherever the guild is."""

import json
import os
import plistlib
import re
import shlex
import subprocess
import sys

import pytest
from yaml12 import format_yaml, parse_yaml

from guildboard.core import kinds
from guildboard.core.base.folders import FOLDERS
from guildboard.core.user.settings import read_settings, settings_path
from guildboard.tui.workbench.commands import preferences
from tests.support import CHECKOUT
from tests.support.coding import Coding
from tests.support.commands import TITLE, calls, noting
from tests.support.git import commit_code, git
from tests.support.guild import Guild, wait_for, write_settings
from tests.support.screen import WIDE, on_terminal, opened
from tests.support.terminal import workbench

PAGE = (CHECKOUT / "docs/your-commands.md").read_text(encoding="utf-8")
TESTS, WAKE, PHONE, LAZYGIT, COMMIT, SYSTEMD, LAUNCHD = re.findall(r"(?s)```\w+\n(.*?)```", PAGE)


@pytest.fixture(params=["at the top", "in a subfolder", "outside"])
def team(request, tmp_path, cli, private_machine, monkeypatch):
    """With stand-ins for all that the recipes run."""
    top = tmp_path / "code"
    guild = Guild.create(
        {"at the top": top, "in a subfolder": top / "guild"}.get(request.param, tmp_path / "guild")
    )
    guild.write("guild.config.yaml", "host_names: [boss, mika]\n")
    top.mkdir(exist_ok=True)
    team = Coding(guild, cli, top)
    for folder in ("bin", ".local/bin"):
        (private_machine / folder).mkdir(parents=True, exist_ok=True)
    programs = dict.fromkeys(("bin/start-agent", "bin/apprise", "bin/lazygit"), noting(guild))
    for name, words in (programs | {".local/bin/guildboard": [sys.executable, "-m", "guildboard"]}).items():
        (private_machine / name).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        (private_machine / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{private_machine / 'bin'}{os.pathsep}{os.environ['PATH']}")
    cli("roots", "add", "tide", guild.path)
    code = f"code: {json.dumps({str(guild.path): str(top)})}\n" if request.param == "outside" else ""
    team.use = lambda recipe: write_settings(code + recipe)
    return team


def test_running_the_tests(team):
    team.use(TESTS)
    team.commit("main", {"Makefile": "test:\n\ttest -f app.py\n"})
    head = team.commit("ada/fix", {"fix.py": "x\n"})
    team.done("on ada/fix", verdicts=[("ok", f"(at commit {head})", "boss")])
    team.cli("dispatch", "--once", "--existing")
    [item] = team.ask("list", "requests")["items"]
    assert item["checks"] == [{"command": "tests", "commit": head, "result": "passed", "outdated": False}]


@pytest.mark.parametrize("system", ["systemd", "launchd"])
def test_starting_an_agent_from_a_service(team, system, private_machine):
    team.use(WAKE)
    team.cli("dispatch", "--once")
    unit = SYSTEMD.replace("%h", str(private_machine))
    command, path = re.search("ExecStart=(.*)", unit)[1].split(), re.search("=PATH=(.*)", unit)[1]
    assert f"{private_machine}/.local/bin" in path
    if system == "launchd":
        command, path = (
            plistlib.loads(LAUNCHD.encode(), fmt=plistlib.FMT_XML)["ProgramArguments"],
            "/usr/bin:/bin",
        )
    with subprocess.Popen(command, env=os.environ | {"PATH": path}) as service:
        key = team.guild.request(state="approved", executor="wren")
        try:
            [call] = wait_for(lambda: calls(team.guild))
        finally:
            service.terminate()
    assert (call["GUILD_ACTOR"], call["GUILD_WAVE_ID"], call["GUILDBOARD_BRANCH"]) == (
        "wren",
        key,
        f"wren/{key}",
    )
    assert call["arguments"] == ["-p", call["GUILDBOARD_PROMPT"]]


def test_pushing_to_a_phone(team):
    team.use(PHONE)
    team.guild.request(action=TITLE)
    team.cli("dispatch", "--once", "--existing")
    [call] = calls(team.guild)
    assert call["arguments"] == ["-t", "decide", f"--body={call['GUILDBOARD_TITLE']}"]
    assert not (team.path / "owned").exists()


@pytest.mark.parametrize("installed", [True, False])
def test_lazygit(team, installed, private_machine):
    team.use(LAZYGIT + "steers: [ada]\n")
    if not installed:
        (private_machine / "bin/lazygit").unlink()
    team.commit("ben/fix", {"fix.py": "x\n"})
    team.done("on ben/fix", by="ben")
    with workbench(team.guild) as terminal:
        terminal.send("1")
        terminal.shows("fix.py")
        terminal.send("X")
        terminal.shows("✓ lazygit ended" if installed else "could not be started")
    assert [os.path.exists(f"{call['folder']}/fix.py") for call in calls(team.guild)] == [True] * installed
    assert len(team.git("worktree", "list").splitlines()) == 1


@pytest.mark.parametrize("content_root", [".", "data"])
async def test_committing_the_records(team, content_root):
    team.use(COMMIT)
    guild = team.guild
    holder = team.path if guild.path.is_relative_to(team.path) else guild.path
    guild.write("guild.config.yaml", f"content_root: {content_root}\n")
    records = Guild(guild.path / content_root)
    commit_code(holder, "Start", {"code.py": "old\n"})
    for name in ("user.name", "user.email"):
        git(holder, "config", name, "test")
    (holder / "code.py").write_text("an agent's staged work\n")
    git(holder, "add", "code.py")
    key, _, review = records.request(), records.play(), records.review()
    async with opened(guild) as screen:
        await screen.press("X")
        await screen.until("it succeeded")
    committed = git(holder, "show", "--name-only", "--format=")
    assert [words in committed for words in (key, "plays/", review, "code.py")] == [True, True, True, False]


async def test_the_palette_adds_a_recipe_and_the_workbench_takes_up_each_saved_change(
    coding, monkeypatch, tmp_path
):
    write_settings("# my own words\nnotify: bell\n")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.command("add a recipe")
        await screen.press("enter ctrl+u")
        await screen.type("grep line app.py")
        await screen.press("enter")
        await screen.until("tests now runs")
        assert "# my own words" in settings_path().read_text()
        await screen.until(lambda: list(FOLDERS.state.glob("rules/command-*.json")))
        coding.commit("ada/fix", {"fix.py": "fine\n"})
        coding.done("on ada/fix")
        await screen.until("✓ tests passed on")
        await screen.press("O")
        assert "it succeeded" in screen.text
        await screen.press("escape")

        good = settings_path().read_text()
        write_settings(good + "keys: {review: nope}\n")
        await screen.until("`keys.review`")
        assert f"line {good.count(chr(10)) + 1}:" in " ".join(screen.text.split())
        assert "v review" in screen.text
        (tmp_path / "new.yaml").write_text(good + "keys: {review: V}\n")
        monkeypatch.setattr(
            preferences, "edit_file", lambda app, path, line: (tmp_path / "new.yaml").replace(path)
        )
        await screen.command("open the settings")
        await screen.until("V review")
        assert "keys.review" not in screen.text
    assert read_settings().commands["tests"].checkout


def test_from_approval_to_merge_with_the_real_gate(team, guild_cli, tmp_path):
    gate = f'cd "$GUILDBOARD_ROOT" && {shlex.join(guild_cli.program())}'
    team.commit("main", {"Makefile": "test:\n\t! grep eval app.py\n"})
    (tmp_path / "agent").write_text(f"""#!/bin/sh -e
        ({gate} execute "$GUILD_WAVE_ID")
        ({gate} show "$GUILD_WAVE_ID") | grep -q 'no eval' && call=int || call=eval
        echo "x = $call(t)" >app.py
        git commit -qam Sums
        ({gate} complete "$GUILD_WAVE_ID" --note Done)
    """)
    (tmp_path / "agent").chmod(0o755)
    settings = {part: parse_yaml(TESTS)[part] for part in ("commands", "rules")}
    settings["commands"] |= parse_yaml(WAKE.replace("~/bin/start-agent", f"{tmp_path}/agent"))["commands"]
    settings["rules"] = [settings["rules"][0] | {"actors": ["ada"]}, *parse_yaml(WAKE)["rules"]]
    team.use(format_yaml(settings | {"steers": ["ada"], "undo_seconds": 0}).removeprefix("---\n"))
    team.guild.write("members/wren.yaml", {"name": "wren", "category": "core", "active": True})
    team.cli("dispatch", "--once")
    team.guild.do("request.create", action="Sums", reason="People ask.", executors="wren")
    with workbench(team.guild) as terminal:
        terminal.send("a\r")
        terminal.shows("✗ tests")
        terminal.send("gvr\tno eval\r")
        terminal.shows("✓ tests passed on")
        terminal.send("gDvo\r")
        terminal.shows("reviewed")
        terminal.send("g")
        terminal.shows("I merge")
        terminal.send("I\r")
        terminal.shows("merged wren/")
    assert (team.path / "app.py").read_text() == "x = int(t)\n"
    assert len(team.guild.records(kinds.REQUESTS)) == 2
