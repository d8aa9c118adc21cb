"""`I`: what is merged is what was shown, and a failure leaves the checkout as it was."""

import json
import os
import re
import signal

import pytest
from textual import events

from guildboard.core.code import survey
from guildboard.core.live import code_monitor
from guildboard.core.user.runs import start_time
from tests.support.coding import edited
from tests.support.git import needs_trial_merges
from tests.support.guild import wait_for, write_settings
from tests.support.screen import WIDE, on_terminal
from tests.support.terminal import workbench


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(code_monitor, "_LOOK_SECONDS", 0.05)


@pytest.fixture
def key(coding):
    return coding.accepted("ada/fix", {"app.py": edited(5, "ada")})


def hook(coding, name, text):
    path = coding.path / ".git/hooks" / name
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def checkout(coding):
    return coding.git("rev-parse", "HEAD"), coding.git("status"), coding.git("diff", "HEAD")


async def test_it_waits_for_undo_and_merges_with_the_users_hooks(coding, key, tmp_path):
    hook(coding, "post-merge", f"touch {tmp_path}/hooked")
    coding.git("config", "branch.main.mergeOptions", "--no-commit")
    head = coding.git("rev-parse", "ada/fix")
    async with on_terminal(coding.guild, "boss", WIDE, undo=5) as screen:
        assert "I merge" in screen.text
        await screen.press("I")
        for words in (f"ada/fix {head[:7]}", "into: main", "ok from boss", "git merge --no-ff"):
            assert words in screen.text
        await screen.press("enter u")
        await screen.later(10)
        assert coding.git("rev-parse", "main") == coding.first
        await screen.press("I enter")
        await screen.later(10)
        await screen.until("✓ merged")
    assert coding.git("log", "-1", "--format=%P %s") == (
        f"{coding.first} {head} Merge branch ada/fix for {key}: request 1"
    )
    assert (tmp_path / "hooked").exists()


@pytest.mark.parametrize("moment", ["I", "I enter"])
async def test_a_branch_that_moves_is_not_merged(coding, key, moment):
    async with on_terminal(coding.guild, "boss", undo=5) as screen:
        await screen.press(moment)
        coding.commit("ada/fix", {"sneaked.py": "x\n"})
        await screen.press("enter" if moment == "I" else "j")
        await screen.later(10)
        await screen.until("has moved")
    assert coding.git("rev-parse", "main") == coding.first


@pytest.mark.parametrize("doubt", ["nobody has accepted it", "the guild's own files"])
async def test_what_speaks_against_it_needs_another_key(coding, doubt):
    if "guild" in doubt:
        coding.accepted("ada/fix", {"issues/odd.txt": "x\n"})
    else:
        coding.commit("ada/fix", {"fix.py": "x\n"})
        coding.done("on ada/fix")
    async with on_terminal(coding.guild, "boss", undo=5) as screen:
        await screen.press("I enter")
        await screen.later(10)
        assert doubt in screen.text
        assert coding.git("rev-parse", "main") == coding.first
        await screen.press("ctrl+g")
    assert coding.git("rev-parse", "main^2") == coding.git("rev-parse", "ada/fix")


OBSTACLES = {
    "staged changes: notes.md": ["rm --quiet notes.md"],
    "checked out nowhere": ["switch --detach"],
    "behind its fetched copy": ["update-ref refs/remotes/origin/main other"],
    "a merge is in progress": ["merge --no-ff --no-commit other"],
}


@pytest.mark.parametrize("cause", OBSTACLES)
async def test_it_is_refused_with_the_cause(coding, key, cause):
    coding.commit("other", {"other.py": "x\n"})
    for command in OBSTACLES[cause]:
        coding.git(*command.split())
    before = checkout(coding)
    async with on_terminal(coding.guild, "boss", WIDE, undo=5) as screen:
        await screen.press("I enter")
        assert cause in screen.text
    assert checkout(coding) == before


async def test_it_overwrites_no_ignored_file_and_brings_no_commit_that_is_not_in_the_diff(coding):
    coding.accepted("ada/fix", {"secret.env": "theirs\n"})
    (coding.path / ".git/info/exclude").write_text("*.env\n")
    coding.commit("work", {"hidden.py": "x\n"})
    last = coding.commit("work", {"shown.py": "x\n"})
    coding.done(f"commit {last}", 2, verdicts=[("ok", "fine", "boss")])
    (coding.path / "secret.env").write_text("mine\n")
    async with on_terminal(coding.guild, "boss", WIDE, undo=5) as screen:
        await screen.press("I enter")
        assert "would overwrite secret.env" in screen.text
        await screen.press("escape j I enter")
        assert "would also bring in earlier commits" in screen.text
    assert coding.git("rev-parse", "main") == coding.first


async def test_a_hook_that_refuses_leaves_the_checkout_as_it_was(coding, key):
    hook(coding, "pre-merge-commit", "echo the linter objects; exit 1")
    (coding.path / "notes.md").write_text("my unsaved thought\n")
    before = checkout(coding)
    async with on_terminal(coding.guild, "boss", undo=5) as screen:
        await screen.press("I enter")
        await screen.later(10)
        await screen.until("was not written")
        await screen.press("!")
        assert "the linter objects" in screen.text
    assert checkout(coding) == before


@needs_trial_merges
async def test_marked_rows_merge_in_order_and_one_that_would_conflict_is_sent_to_rebase(coding, key):
    second = coding.accepted("ben/fix", {"app.py": edited(5, "ben")}, 2, "ben")
    coding.accepted("cy/fix", {"cy.py": "x\n"}, 3, "cy")
    async with on_terminal(coding.guild, "boss", WIDE, undo=5) as screen:
        await screen.until("merge▲")
        await screen.press("space space space I enter")
        assert "once the rows before it are merged" in screen.text
        await screen.press("escape")
        await screen.later(10)
        await screen.until("conflicts with main in app.py")
        assert list(screen.state.marks) == [second]
        await screen.press("N")
        reason = screen.bench.dialogs.open[-1]._typed()["reason"]
        assert "rebase onto the trunk. It conflicts with main in app.py" in reason
    assert coding.git("branch", "--no-merged") == "ben/fix"


async def test_the_users_own_command_takes_its_place(coding, key, tmp_path):
    run = ["sh", "-c", f'echo "$GUILDBOARD_ID $GUILDBOARD_COMMIT" > {tmp_path}/asked']
    write_settings(json.dumps({"commands": {"merge": {"run": run}}}))
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("I enter")
    assert (tmp_path / "asked").read_text().split() == [key, coding.git("rev-parse", "ada/fix")]
    assert coding.git("rev-parse", "main") == coding.first


@pytest.mark.parametrize("output", ["background", "terminal"])
@pytest.mark.parametrize("pressed", ["I", "X"])
async def test_that_command_meets_the_same_doubts_on_any_key(coding, tmp_path, output, pressed):
    coding.commit("ada/fix", {"fix.py": "x\n"})
    coding.done("on ada/fix")
    command = {"run": ["touch", f"{tmp_path}/ran"], "key": "X", "output": output}
    write_settings(json.dumps({"commands": {"merge": command}}))
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press(f"{pressed} enter")
        assert "nobody has accepted it" in screen.text
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("status", [0, 3])
def test_a_command_may_take_the_terminal_after_the_form(coding, key, tmp_path, status):
    line = f'read -r it; echo "$it $GUILDBOARD_COMMIT" > {tmp_path}/ran; exit {status}'
    command = {"run": ["sh", "-c", line], "output": "terminal"}
    write_settings(json.dumps({"steers": ["ada"], "commands": {"merge": command}}))
    with workbench(coding.guild) as terminal:
        terminal.shows("I merge")
        terminal.send("I")
        terminal.shows("deleted. Final.")
        terminal.send("\r")
        terminal.until(lambda: b"\x1b[?1049l" in terminal.output)
        terminal.send("yes\n\n")
        terminal.shows("your command merge ended with 3" if status else "ran your command merge on ada/fix")
    assert (tmp_path / "ran").read_text().split() == ["yes", coding.git("rev-parse", "ada/fix")]


@pytest.mark.parametrize(
    ("step", "status", "merged"),
    [
        ("post-index-change", 0, True),
        ("pre-merge-commit", 0, True),
        ("pre-merge-commit", 1, False),
        ("prepare-commit-msg", 1, False),
        ("commit-msg", 1, False),
        ("reference-transaction", 0, True),
        ("post-merge", 1, True),
    ],
)
def test_a_kill_at_any_step_leaves_the_old_commit_or_the_new(coding, key, tmp_path, step, status, merged):
    write_settings("undo_seconds: 0\nsteers: [ada]\n")
    begun, go = tmp_path / "begun", tmp_path / "go"
    os.mkfifo(go)
    hook(
        coding,
        step,
        f"test -e {begun} && exit; echo $PPID > {go}.id; mv {go}.id {begun}; cat {go}; exit {status}",
    )
    with workbench(coding.guild) as terminal:
        terminal.shows("merge")
        terminal.send("I")
        terminal.shows("git merge")
        terminal.send("\r")
        terminal.until(begun.exists)
        os.killpg(terminal.process.pid, signal.SIGKILL)
    merging = os.getsid(int(begun.read_text()))
    go.write_text("")
    wait_for(lambda: start_time(merging) is None)
    assert not coding.git("status", "--short", "--untracked-files=no")
    assert not (coding.path / ".git/MERGE_HEAD").exists()
    assert coding.git("rev-parse", "main^" if merged else "main") == coding.first


async def test_the_stages_and_what_is_not_committed(coding, key, tmp_path):
    coding.commit("ben/fix", {"ben.py": "x\n"})
    coding.done("on ben/fix", 2, "ben", [("reject", "no", "boss")])
    coding.commit("cy/fix", {"cy.py": "x\n"})
    coding.git("worktree", "add", tmp_path / "cy", "cy/fix")
    (tmp_path / "cy/draft.py").write_text("half done\n")
    coding.done("on cy/fix", 3, "cy", state="executing")
    coding.done("nothing was needed", 4, verdicts=[("ok", "fine", "boss")])
    coding.done("have a look", 5)
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("1")
        for words in ("to merge", "rejected", "working", "✓ done", "to check", "ada→boss"):
            assert words in screen.text
        await screen.press("D")
        assert (
            screen.text.index("cy.py")
            < screen.text.index("draft.py not committed")
            < screen.text.index("half done")
        )


@pytest.mark.parametrize("state", ["missing", "failed", "passed"])
async def test_a_rules_check_that_has_not_passed_needs_another_key(coding, key, cli, state):
    rule = {"root": "crew", "actors": ["boss"], "filter": "reason:check", "command": "tests"}
    command = {"run": ["true" if state == "passed" else "false"], "checkout": True, "key": "X"}
    write_settings(json.dumps({"commands": {"tests": command}, "rules": [rule]}))
    cli("roots", "add", "crew", coding.path)
    async with on_terminal(coding.guild, "boss") as screen:
        if state != "missing":
            await screen.press("X")
            await screen.until("✓ tests" if state == "passed" else "✗ tests")
        await screen.press("I enter")
    assert (coding.git("rev-parse", "main") != coding.first) == (state == "passed")


async def test_the_cursor_starts_on_the_first_row_even_if_git_has_brought_it(coding, key):
    coding.guild.issue()
    async with on_terminal(coding.guild, "boss") as screen:
        assert screen.selected == key


@pytest.mark.parametrize("keys", ["I enter", "I ctrl+g"])
async def test_keys_typed_ahead_merge_no_commit_that_was_not_on_screen(coding, key, monkeypatch, keys):
    monkeypatch.setattr(code_monitor, "_LOOK_SECONDS", 600)
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.until("1 commit on top of main")
        screen.bench.parts.root.code.stop()
        coding.commit("main", {"main.py": "x\n"})
        coding.on("ada/fix", "rebase", "main") if "enter" in keys else coding.commit("ada/fix", {"x": "x"})
        await screen.burst(keys)
    assert not coding.git("log", "--merges", "main")


async def test_a_commit_that_is_drawn_after_the_keys_arrived_is_not_merged_by_them(coding, key):
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.until("1 commit on top of main")
        early = [events.Key("I", "I"), events.Key("enter", None)]
        coding.commit("main", {"main.py": "x\n"})
        coding.on("ada/fix", "rebase", "main")
        head, root = coding.git("rev-parse", "ada/fix"), screen.bench.parts.root
        await screen.until(lambda: root.board.snapshot.code.deliveries[key].changes[0].head == head)
        for event in early:
            screen.app.post_message(event)
        await screen.until("dropped, as it was typed ahead")
        assert not coding.git("log", "--merges", "main")
        await screen.press("enter")
    assert coding.git("rev-parse", "main^2") == head


async def test_a_commit_that_the_form_could_not_show_is_not_merged(coding, key):
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        screen.bench.parts.root.code.stop()
        screen.bench.parts.root.code.surveyor.forget()
        (coding.path / ".git").rename(coding.path / "away")
        await screen.press("I")
        (coding.path / "away").rename(coding.path / ".git")
        await screen.press("enter")
        assert "moved from nothing to ada/fix" in screen.text
    assert coding.git("rev-parse", "main") == coding.first


@needs_trial_merges
async def test_the_bar_says_how_many_pairs_were_not_tried(coding, key, monkeypatch):
    monkeypatch.setattr(survey, "MOST_PAIRS", 1)
    for number, name in enumerate(("ben", "cy"), 2):
        coding.accepted(f"{name}/fix", {"app.py": edited(5, name)}, number, name)
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.until("2 pairs of changes not tried for conflicts")
        assert screen.text.count("merge▲") == 2


async def test_the_digest_gives_a_row_the_age_that_needs_me_does(coding, key):
    async with on_terminal(coding.guild, "boss") as screen:
        assert re.search(r"request 1 +10m", screen.text)  # since its verdict, and not since it was completed
        await screen.press("9")
        assert set(re.findall(r"request 1 .* (\d+m)", screen.text)) == {"10m"}
