"""What agents are told, and where and when they are started."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from guildboard.core.base.folders import FOLDERS
from guildboard.core.base.times import utc_now
from guildboard.core.kinds import REQUESTS
from tests.cli.test_dispatch import fixes, new_dispatcher
from tests.support import CHECKOUT
from tests.support.commands import calls, noting
from tests.support.guild import ago, wait_for, write_settings

AGENT = [sys.executable, str(CHECKOUT / "tests/support/agent.py")]


def agents(coding, *flags, **how):
    return coding.cli("agents", "--root", coding.path, *flags, **how)


@pytest.mark.parametrize("text", [None, b"# Ours\n", b"no end", b"\xef\xbb\xbfa\r\nb\r\n", b"caf\xe9\n\n"])
def test_the_block_changes_no_other_byte_and_comes_out_again(coding, text):
    path = coding.path / "AGENTS.md"
    if text:
        path.write_bytes(text)
    block = agents(coding, "--print")
    assert path.exists() == bool(text)
    agents(coding)
    written = path.read_bytes()
    assert written.startswith(text or b"")
    assert written.endswith(block.replace("\n", "\r\n" if b"\r" in written else "\n").encode())
    assert ("already" in agents(coding), path.read_bytes()) == (True, written)
    agents(coding, "--remove")
    assert (path.read_bytes() if path.exists() else None) == text


@pytest.mark.parametrize(("text", "blocks"), [("Be brief.\n", 1), ("@AGENTS.md\n", 0), ("a link", 1)])
def test_claude_md_gets_it_unless_it_refers_to_agents_md(coding, text, blocks):
    path = coding.path / "CLAUDE.md"
    path.symlink_to(coding.guild.write("AGENTS.md", "x\n")) if text == "a link" else path.write_text(text)
    agents(coding)
    assert (path.read_text().count("guildboard:begin"), path.is_symlink()) == (blocks, text == "a link")


@pytest.mark.parametrize("data", [b"<!-- guildboard:begin -->\nmine\n", "mine".encode("utf-16"), None])
def test_a_file_that_cannot_be_edited_safely_is_refused(coding, tmp_path, data):
    path = coding.path / "AGENTS.md"
    if data is None:
        path.symlink_to(tmp_path / "elsewhere")
    path.write_bytes(data or b"mine")
    assert "AGENTS.md" in agents(coding, status=1)
    assert path.read_bytes() == (data or b"mine")


@pytest.mark.parametrize("program", ["guildboard", "gate"])
def test_its_commands_work_from_a_worktree_that_has_a_copy_of_the_guild(
    coding, tmp_path, request, monkeypatch, program
):
    words = (
        request.getfixturevalue("guild_cli").program()
        if program == "gate"
        else [sys.executable, "-m", "guildboard"]
    )
    coding.guild.write(f"../bin/{program}", f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:/usr/bin:/bin")
    write_settings("steers: [ada]")
    key = coding.guild.request(1, "approved", executor="wren")
    coding.git("add", "--all")
    coding.git("commit", "--message", "The guild")
    coding.git("worktree", "add", tmp_path / "wren")
    lines = re.findall(r"(?m)^\(cd .*", agents(coding, "--print"))
    assert all(f" {program} " in line for line in lines)
    for line in lines[:-1]:
        subprocess.run(
            line.replace("NAME", "wren").replace(" ID", f" {key}"),
            shell=True,
            cwd=tmp_path / "wren",
            check=True,
        )
    assert coding.guild.records(REQUESTS)[key].state == "completed"
    assert [each["from"] for each in coding.ask("list", "inbox", actor="ada")["items"]] == ["wren"]


@pytest.mark.parametrize(("by", "is_a_row"), [("ben", True), ("boss", False)])
def test_work_that_starts_early_is_a_row_unless_whoever_steers_approved_it(coding, by, is_a_row):
    first = coding.accepted("ada/fix", {"fix.py": "x\n"})
    key = coding.guild.request(
        2, "approved", at=ago(minutes=1), by=by, reason=f"After {first}.", executor="ben"
    )
    assert (("early", key) in coding.needs()) == is_a_row
    coding.git("merge", "ada/fix")
    assert ("early", key) not in coding.needs()


@pytest.fixture
def start(coding, cli):
    """Hands a task to ben, lets the rule run, and returns the request's id."""

    def start(action, reason="x", status=0):
        key = coding.ask(
            "do", "request.create", "--action", action, "--reason", reason, "--executors", "ben", "--approve"
        )["id"]
        cli("dispatch", "--once", status=status)
        return key

    cli.clock = utc_now
    with_agent(coding, AGENT)
    return start


def with_agent(coding, run, **more):
    rule = {"root": "crew", "actors": ["ben", "cy"], "filter": "reason:start", "command": "wake"}
    command = {"run": run, "worktree": True, "setup": ["sh", "-c", "echo >>built"]}
    write_settings(json.dumps({"commands": {"wake": command}, "rules": [rule], "steers": ["ada"], **more}))
    coding.commit("main", {".gitignore": ".env\nbuilt\n", ".worktreeinclude": ".env\n"})
    coding.guild.write(".env", "secret")
    coding.cli("roots", "add", "crew", coding.path)
    coding.cli("dispatch", "--once")


def test_a_task_has_one_worktree_and_branch_for_all_its_rounds(coding, start):
    first = start("write one.py 1")
    change = coding.change(first)
    assert (change["branch"], change["certainty"]) == (f"ben/{first}", "declared")
    second = start("write two.py 2", f"Follows {first}.")
    assert (coding.change(second)["branch"], len(coding.change(second)["commits"])) == (f"ben/{first}", 2)
    [folder] = FOLDERS.data.glob("worktrees/*/*")
    assert ((folder / ".env").read_text(), (folder / "built").read_text()) == ("secret", "\n\n")
    assert fixes(coding.guild, coding.cli) == []


def test_an_agent_that_just_exits_is_a_row_until_its_request_is_closed(coding, start):
    key = start("quit now", status=1)
    [row] = fixes(coding.guild, coding.cli)
    assert "exited without completing, failing or asking" in row["title"]
    assert row["output"].endswith("out of tokens\n")
    coding.ask("do", "request.fail", key, "--reason", "no", actor="ben")
    assert fixes(coding.guild, coding.cli) == []


def test_an_answer_starts_it_again_and_reading_the_question_does_not(coding, start, cli):
    key = start("ask colour.txt")
    [question] = coding.ask("list", "inbox", actor="ada")["items"]
    coding.ask("do", "inbox.mark-read", question["id"], actor="ada")
    assert (cli("dispatch", "--once"), fixes(coding.guild, cli)) == ("", [])
    coding.ask("do", "inbox.send", "--to", "ben", "--text", "blue", actor="ada")
    cli("dispatch", "--once")
    assert coding.git("show", f"ben/{key}:colour.txt") == "blue"
    assert cli("dispatch", "--once") == ""


def test_only_so_many_agents_run_together(coding):
    with_agent(coding, noting(coding.guild), at_once=1)
    hold, dispatcher = coding.guild.write("../hold", ""), new_dispatcher()
    for number, name in enumerate(("ben", "cy"), 1):
        coding.guild.request(number, "approved", executor=name)
    try:
        assert [len(dispatcher.step(coding.guild.board())) for _ in range(2)] == [1, 0]
    finally:
        hold.unlink()
    wait_for(lambda: dispatcher.step(coding.guild.board()))
    wait_for(lambda: len(calls(coding.guild)) == 2)
