"""`I`: what is merged is what was shown, and a failure leaves the checkout as it was."""

import json
import re

import pytest
from textual import events

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.kinds import REQUESTS
from guildboard.core.live import code_monitor
from guildboard.core.work import survey
from tests.support.coding import edited
from tests.support.git import checkout_of, hook, needs_trial_merges
from tests.support.guild import write_settings
from tests.support.screen import WIDE, on_terminal
from tests.support.terminal import workbench


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(code_monitor, "_LOOK_SECONDS", 0.05)


@pytest.fixture
def key(coding):
    return coding.accepted("ada/fix", {"app.py": edited(5, "ada")})


async def test_it_waits_for_undo_and_merges_with_the_users_hooks(coding, key, tmp_path):
    hook(coding.path, "post-merge", f"touch {tmp_path}/hooked")
    coding.git("config", "branch.main.mergeOptions", "--no-commit")
    head = coding.git("rev-parse", "ada/fix")
    async with on_terminal(coding.guild, "boss", WIDE, undo=5) as screen:
        assert "I merge" in screen.text
        await screen.press("I")
        for words in (f"ada/fix {head[:7]}", "into: main", "ok from boss", "Makes the merge aside"):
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
        await screen.later(10)
        await screen.until("merged ada/fix")
    assert coding.git("rev-parse", "main^2") == coding.git("rev-parse", "ada/fix")


async def test_the_form_names_the_file_that_is_in_the_way(coding):
    coding.accepted("ada/fix", {"secret.env": "theirs\n"})
    (coding.path / ".git/info/exclude").write_text("*.env\n")
    (coding.path / "secret.env").write_text("mine\n")
    async with on_terminal(coding.guild, "boss", WIDE, undo=5) as screen:
        await screen.press("I")
        assert "would overwrite your own secret.env" in screen.text


async def test_a_hook_that_refuses_leaves_the_checkout_as_it_was(coding, key):
    hook(coding.path, "pre-merge-commit", "echo the linter objects; exit 1")
    (coding.path / "notes.md").write_text("my unsaved thought\n")
    before = checkout_of(coding.path)
    async with on_terminal(coding.guild, "boss", undo=5) as screen:
        await screen.press("I enter")
        await screen.later(10)
        await screen.until("not merged: ")
        await screen.press("k O")
        assert "the linter objects" in screen.text
    assert checkout_of(coding.path) == before


@needs_trial_merges
async def test_marked_rows_merge_in_order_and_one_that_would_conflict_is_sent_to_rebase(coding, key):
    second = coding.accepted("ben/fix", {"app.py": edited(5, "ben")}, 2, "ben")
    coding.accepted("cy/fix", {"cy.py": "x\n"}, 3, "cy")
    async with on_terminal(coding.guild, "boss", WIDE, undo=5) as screen:
        await screen.until("merge▲")
        await screen.press("space space space I")
        assert "passed over: it conflicts with main in app.py" in screen.text
        await screen.press("enter")
        await screen.later(10)
        await screen.until("merged cy/fix")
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
        await screen.until("ran your command merge")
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
        terminal.shows("Final.")
        terminal.send("\r")
        terminal.until(lambda: b"\x1b[?1049l" in terminal.output)
        terminal.send("yes\n\n")
        terminal.shows("your command merge ended with 3" if status else "ran your command merge on ada/fix")
    assert (tmp_path / "ran").read_text().split() == ["yes", coding.git("rev-parse", "ada/fix")]


async def test_the_stages_and_what_is_not_committed(coding, key, tmp_path):
    coding.commit("ben/fix", {"ben.py": "x\n"})
    coding.done("on ben/fix", 2, "ben", [("reject", "no", "boss")])
    coding.commit("cy/fix", {"cy.py": "x\n"})
    coding.git("worktree", "add", tmp_path / "cy", "cy/fix")
    (tmp_path / "cy/draft.py").write_text("half done\n")
    coding.done("on cy/fix", 3, "cy", state="executing")
    coding.done("nothing was needed", 4, verdicts=[("ok", "(nothing to merge)", "boss")])
    coding.done("have a look", 5)
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("1 z")
        for words in ("to merge", "rejected", "working", "✓ done", "to check", "with boss"):
            assert words in screen.text
        await screen.press("D")
        assert (
            screen.text.index("cy.py")
            < screen.text.index("draft.py not committed")
            < screen.text.index("half done")
        )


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
        await screen.until(lambda: root.board.code.in_git[key].changes[0].head == head)
        for event in early:
            screen.app.post_message(event)
        await screen.until("dropped, as it was typed ahead")
        assert not coding.git("log", "--merges", "main")
        await screen.press("enter")
        await screen.until("merged ada/fix")
    assert coding.git("rev-parse", "main^2") == head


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


@pytest.fixture
def slow_hook(coding, tmp_path):
    """Each merge waits in its hook for as long as this file is there."""
    (hold := tmp_path / "hold").touch()
    hook(coding.path, "pre-merge-commit", f"touch {hold}.begun; while test -e {hold}; do sleep 0.02; done")
    yield hold
    hold.unlink(missing_ok=True)


async def test_a_slow_hook_holds_up_no_other_write(coding, key, slow_hook):
    pending = coding.guild.request(2)
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("j I enter")
        await screen.until(slow_hook.with_suffix(".begun").exists)
        await screen.press("g a enter")
        assert coding.guild.records(REQUESTS)[pending].state == "approved"
        assert "» landing" in screen.text
        slow_hook.unlink()
        await screen.until("merged ada/fix")


@pytest.mark.parametrize("how", ["undo", "quit", "verdict", "branch"])
async def test_a_landing_is_stopped_until_it_lands(coding, key, slow_hook, how):
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("I enter")
        await screen.until(slow_hook.with_suffix(".begun").exists)
        lander = screen.bench.parts.root.lander
        if how == "verdict":
            said = {"lense": "devil", "verdict": "reject", "comment": "no"}
            perform(coding.guild.root, Intent(ACTIONS["request.review"], "cy", key, said))
        elif how == "branch":
            coding.commit("ada/fix", {"sneaked.py": "x\n"})
        else:
            await screen.press("u" if how == "undo" else "q")
            await screen.until("took back: merge" if how == "undo" else "Not landed yet")
            await screen.press("q" if how == "quit" else "")
        slow_hook.unlink()
        await screen.until(lambda: not lander.queue)
    lander._thread.join(20)
    assert coding.git("rev-parse", "main") == coding.first


@needs_trial_merges
async def test_a_foreseen_conflict_may_be_tried(coding, key):
    coding.commit("main", {"app.py": edited(5, "main")})
    before = checkout_of(coding.path)
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("I enter ctrl+g")
        await screen.until("was not merged: it conflicts with main in app.py")
    assert checkout_of(coding.path) == before


async def test_the_palette_sets_the_trunk_and_a_squash_lands_there(coding, key):
    coding.git("branch", "develop")
    write_settings(f"merge_by: {{{coding.path}: squash}}")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.command("Choose the trunk")
        await screen.type("develop")
        await screen.press("enter")
        await screen.until("on top of develop")
        await screen.press("I enter")
        await screen.until("merged ada/fix")
    assert coding.git("log", "-1", "--format=%P %an %s", "develop") == f"{coding.first} test request 1"
    assert coding.git("rev-parse", "main") == coding.first
