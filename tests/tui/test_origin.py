"""Fetch, push and tidying up, with a local bare repository as the remote."""

import pytest

from guildboard.core.base.folders import FOLDERS
from guildboard.core.base.times import utc_now
from guildboard.core.git import origin
from guildboard.core.live import code_monitor
from guildboard.core.user.settings import read_settings
from tests.cli.test_agents import start  # noqa: F401
from tests.support.coding import edited
from tests.support.git import commit_code, git, needs_trial_merges
from tests.support.guild import write_settings
from tests.support.landing import trees_tested, with_tests
from tests.support.screen import MIDDLE, WIDE, on_terminal
from tests.support.terminal import workbench

pytestmark = needs_trial_merges
_TAKING_KEYS_AT_ONCE = """
from functools import partial
from guildboard.cli.main import main
from guildboard.tui import launch
launch.Launch = partial(launch.Launch, reading_seconds=0)
main()
"""


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(code_monitor, "_LOOK_SECONDS", 0.05)


@pytest.fixture
def bare(coding, tmp_path):
    git(tmp_path, "init", "--bare", "origin.git")
    coding.git("remote", "add", "origin", tmp_path / "origin.git")
    coding.git("push", "origin", "main")
    return tmp_path / "origin.git"


def push_from_a_clone(bare, branch, files):
    git(bare.parent, "clone", bare, "clone")
    head = commit_code(bare.parent / "clone", "From afar", files, by="ada")
    git(bare.parent / "clone", "push", "origin", f"HEAD:refs/heads/{branch}")
    return head


async def test_push_shows_the_commits_and_sends_only_the_one_that_was_shown(coding, bare):
    key = coding.accepted("ada/fix", {"fix.py": "x\n"})
    coding.git("merge", "--no-ff", "--no-edit", "ada/fix")
    shown = coding.git("rev-parse", "main")
    coding.git("tag", "--annotate", "--message", "One", "v1")
    for setting in ("push.followTags", "remote.origin.mirror"):
        coding.git("config", setting, "true")
    async with on_terminal(coding.guild, "boss", MIDDLE) as screen:
        await screen.until("main · 2 ahead of origin")
        await screen.press("U")
        assert f"{coding.git('rev-parse', '--short', 'ada/fix')} {key} Work" in screen.text
        coding.commit("main", {"later.md": "x\n"})
        await screen.press("enter")
        await screen.until("pushed main")
        await screen.until("1 ahead of origin")
    assert git(bare, "for-each-ref", "--format=%(refname) %(objectname)") == f"refs/heads/main {shown}"


@pytest.mark.parametrize("doubt", ["main is red", "that was not accepted", "commits of agents"])
async def test_a_push_that_may_do_harm_needs_another_key(coding, bare, doubt):
    if "red" in doubt:
        with_tests(coding, "false")
    coding.commit("main", {"fix.py": "x\n"}, "For 2026-12-25-0001", by="ada" if "agents" in doubt else "boss")
    if "accepted" in doubt:
        coding.done("done")
    async with on_terminal(coding.guild, "boss", MIDDLE) as screen:
        await screen.until("✗ tests" if "red" in doubt else "1 ahead")
        await screen.press("U enter")
        assert doubt in screen.text
        assert git(bare, "rev-parse", "main") == coding.first
        await screen.press("ctrl+g")
        await screen.until("level with origin")


async def test_a_push_says_that_the_trunk_has_no_result(coding, bare):
    with_tests(coding)
    hold = coding.guild.write("../hold", "")
    coding.commit("main", {"fix.py": "x\n"})
    async with on_terminal(coding.guild, "boss", MIDDLE) as screen:
        await screen.press("U")
        hold.unlink()
        assert "tests has no result for this commit yet" in screen.text


@pytest.mark.parametrize("own", [True, False])
async def test_a_remote_that_has_moved_is_brought_in_by_a_tested_landing(coding, bare, own):
    with_tests(coding)
    theirs = push_from_a_clone(bare, "main", {"theirs.py": "x\n"})
    async with on_terminal(coding.guild, "boss", MIDDLE) as screen:
        if own:
            coding.commit("main", {"mine.py": "x\n"})
            await screen.press("U enter")
        else:
            await screen.press("ctrl+f")
            await screen.until("1 behind origin · U brings that in")
            await screen.press("U")
        await screen.until("origin/main has moved, by 1 commit")
        assert git(bare, "rev-parse", "main") == theirs
        await screen.press("enter")
        await screen.until("merged origin/main")
        if own:
            await screen.press("U enter")
        await screen.until("level with origin")
    assert git(bare, "rev-parse", "main" + "^2" * own) == theirs
    assert coding.git("rev-parse", "main^{tree}") in trees_tested(coding)


async def test_work_that_may_be_on_origin_offers_the_fetch_and_then_the_setting_once(coding, bare):
    push_from_a_clone(bare, "ada/fix", {"fix.py": "x\n"})
    coding.done("pushed to branch ada/fix")
    coding.done("nothing", 2, "ben")
    coding.ask("list", "needs-me")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.until("a fetch may bring it")
        assert "ctrl+f fetch" in screen.text
        assert coding.git("branch", "--remotes") == "origin/main"
        await screen.press("ctrl+f")
        assert "every 5 minutes" in screen.text
        await screen.press("escape")
        await screen.until("fix.py")
        await screen.press("G ctrl+f")
        assert not screen.bench.dialogs.open
    assert not read_settings().fetch_minutes


async def test_it_fetches_by_itself_if_told_to_and_a_failure_looks_no_fresher(coding, bare):
    write_settings("fetch_minutes: 5")
    push_from_a_clone(bare, "main", {"theirs.py": "x\n"})
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.until("1 behind origin")
        bare.rename(bare.with_name("gone"))
        await screen.later(301)
        await screen.until("fetch failed")
        await screen.press("e")
        assert "last fetched 5m ago" in screen.text
        assert "unreadable: origin" in screen.text


async def test_a_fetch_that_hangs_is_stopped_holds_up_no_key_and_cannot_prompt(
    coding, bare, tmp_path, monkeypatch
):
    monkeypatch.setattr(origin, "FETCH_SECONDS", 2)
    line = f'echo "$GIT_TERMINAL_PROMPT $SSH_ASKPASS_REQUIRE" >{tmp_path}/asked; sleep 600; :'
    coding.git("config", "remote.origin.uploadpack", line)
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("ctrl+f e")
        assert "no fetch is known" in screen.text
        await screen.until("the last fetch failed: it did not finish in 2 s")
    assert (tmp_path / "asked").read_text() == "0 never\n"


def test_a_remote_that_asks_for_a_password_gets_the_terminal_to_itself(coding, bare, tmp_path):
    asking = tmp_path / "asking"
    asking.write_text(
        "{ printf 'Password: ' >/dev/tty && read -r typed </dev/tty; } 2>/dev/null\n"
        'test "$typed" = "open sesame" && exec git "$@"\n'
        "echo 'Permission denied' >&2; exit 1\n"
    )
    coding.git("config", "remote.origin.uploadpack", f"sh {asking} upload-pack")
    coding.git("config", "remote.origin.receivepack", f"sh {asking} receive-pack")
    head = coding.commit("main", {"mine.py": "x\n"})

    early = []

    def dropped(terminal):
        return terminal.display.partition("typed ahead: ")[2].partition("\n")[0].strip()

    def confirm(terminal, then):
        """An enter that arrives as the dialog is drawn counts as typed ahead. The next one cannot."""
        terminal.send("\r")
        terminal.until(lambda: then in terminal.display or dropped(terminal) == "".join([*early, "‹enter›"]))
        if then not in terminal.display:
            early.append("‹enter›")
            terminal.send("\r")
            terminal.shows(then)

    def answer(terminal, then):
        terminal.shows("Password: ")
        terminal.send("open sesame\r")
        terminal.until(lambda: "Press enter" in terminal.display or then in terminal.display)
        terminal.send("\r" if "Press enter" in terminal.display else "")
        terminal.shows(then)
        assert dropped(terminal) == "".join(early)

    with workbench(coding.guild, start=("-c", _TAKING_KEYS_AT_ONCE)) as terminal:
        terminal.shows("1 ahead of origin")
        terminal.send("\x06")
        terminal.shows("tries it in the terminal")
        terminal.send("\x06")
        answer(terminal, "✓ fetched")
        terminal.send("U")
        terminal.shows("It never forces")
        confirm(terminal, "Try again in the terminal?")
        confirm(terminal, "Password: ")
        answer(terminal, "✓ pushed")
    assert git(bare, "rev-parse", "main") == head


async def test_asking_for_a_rebase_onto_what_was_never_pushed_warns(coding, bare):
    head = push_from_a_clone(bare, "ada/fix", {"app.py": edited(5, "ada")})
    coding.git("fetch")
    coding.done("on ada/fix", verdicts=[("ok", f"(at commit {head[:10]})", "boss")])
    coding.commit("main", {"app.py": edited(5, "boss")})
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("N")
        assert "cannot see your main; push first" in screen.text


async def test_the_brief_is_there_in_a_repository_until_it_is_emptied(coding):
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("1 +")
        assert "Commit before you complete" in screen.text
        await screen.press("escape")
        await screen.command("standing brief")
        await screen.press("ctrl+e ctrl+u enter +")
        assert "Commit before" not in screen.text


async def test_tidying_up_removes_only_what_is_ours_merged_and_clean(coding, start, tmp_path):  # noqa: F811
    keys = [start(f"write {name}.py x") for name in ("clean", "edited", "ahead", "unmerged")]
    folders = sorted(FOLDERS.data.glob("worktrees/*/*"))
    for key in keys[:3]:
        coding.ask("do", "request.review", key, "--lense", "devil", "--verdict", "ok")
        coding.git("merge", "--no-edit", f"ben/{key}")
    coding.git("worktree", "add", tmp_path / "theirs", "-b", f"cy/{keys[0]}", f"ben/{keys[0]}")
    coding.git("config", "status.showUntrackedFiles", "no")
    (folders[1] / "notes.txt").write_text("x")
    commit_code(folders[2], "More", {"more.py": "x\n"})
    async with on_terminal(coding.guild, "boss", WIDE, clock=utc_now) as screen:
        await screen.command("tidy up")
        await screen.press("enter")
        await screen.until("removed 1 of 1")
    assert [each.exists() for each in (*folders, tmp_path / "theirs")] == [False, True, True, True, True]
    assert [bool(coding.git("branch", "--list", f"ben/{key}")) for key in keys] == [False, True, True, True]
