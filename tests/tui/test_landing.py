"""What the user sees while work is tested and lands, fails, or is taken back."""

import json
import sys

import pytest

from guildboard.core.commands.recipes import propose
from guildboard.core.git.branches import Branches
from guildboard.core.git.runner import Repository
from guildboard.core.kinds import REQUESTS
from guildboard.core.live import code_monitor, lander
from guildboard.core.user.runs import running_checks
from guildboard.core.user.settings import read_settings
from tests.support.coding import edited
from tests.support.git import git, needs_trial_merges
from tests.support.guild import write_settings
from tests.support.landing import RULE, trees_tested, with_tests
from tests.support.screen import MIDDLE, WIDE, on_terminal

pytestmark = needs_trial_merges


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(code_monitor, "_LOOK_SECONDS", 0.05)
    monkeypatch.setattr(lander, "_RECHECK_SECONDS", 0.05)


@pytest.fixture
def hold(coding):
    yield (path := coding.guild.write("../hold", ""))
    path.unlink(missing_ok=True)


def newest(coding):
    return max(coding.guild.records(REQUESTS).values(), key=lambda each: each.id)


async def test_of_two_that_break_each_other_one_comes_back_and_n_sends_the_output(coding, hold):
    with_tests(coding)
    coding.accepted("ada/drop", {"notes.md": None})
    second = coding.accepted("ben/needs", {"needs-1": "notes.md"}, 2, "ben")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("space space I")
        assert "only once that very tree has passed tests" in screen.text
        await screen.press("enter")
        await screen.until(lambda: screen.list.count("» landing ·") == 2)
        hold.unlink()
        await screen.until(f"{second} was not merged: tests failed")
        await screen.press("g")
        await screen.until("needs-1 is not met")
        await screen.until("main ✓ tests")
        assert "N send the failure" in screen.text
        await screen.press("N enter")
    assert "\nneeds-1 is not met" in newest(coding).reason
    assert not (coding.path / "needs-1").exists()


@pytest.mark.parametrize("what", ["u", "q q", "the branch", "the verdict", "ctrl+g"])
async def test_while_it_is_tested(coding, hold, monkeypatch, what):
    monkeypatch.setitem(RULE, "filter", "reason:failed")
    with_tests(coding)
    hold.unlink()
    coding.cli("dispatch", "--once")
    hold.touch()
    key = coding.accepted("ada/fix", {"fix.py": "x\n"})
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("I ctrl+g" if what == "ctrl+g" else "I enter")
        await screen.until(lambda: len(trees_tested(coding)) == 2)
        if what == "the branch":
            coding.commit("ada/fix", {"more.py": "x\n"})
        elif what == "the verdict":
            coding.guild.do("request.review", key, "cy", lense="devil", verdict="reject", comment="no")
        elif what != "ctrl+g":
            await screen.press(what)
        if what.startswith("the"):
            await screen.until("was not merged")
        if what != "ctrl+g":
            await screen.until(lambda: not running_checks(coding.guild.root.config_path))
    assert (coding.path / "fix.py").exists() == (what == "ctrl+g")


async def test_confirming_a_doubt_does_not_skip_the_tests(coding, hold):
    with_tests(coding)
    coding.commit("ada/bad", {"needs-1": "gone"})
    coding.done("on ada/bad")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("I ctrl+g")
        hold.unlink()
        await screen.until("was not merged: tests failed")
        await screen.press("g I")
        assert "merges it all the same" in screen.text
        await screen.press("ctrl+g")
        await screen.until("main ✗ tests")
        await screen.until("main fails tests")
        await screen.press("g N enter")
    assert newest(coding).action == "Make tests pass on main again"
    assert "needs-1 is not met" in newest(coding).reason


async def test_a_revert_is_tested_lands_and_becomes_a_rejection_with_a_next_round(coding):
    with_tests(coding)
    key = coding.accepted("ada/fix", {"fix.py": "x\n"})
    coding.git("merge", "--no-ff", "--no-edit", "ada/fix")
    coding.commit("main", {"later.md": "x\n"})
    async with on_terminal(coding.guild, "boss", MIDDLE) as screen:
        await screen.press("1 x")
        await screen.type("revert")
        await screen.press("enter")
        await screen.type("It is too slow")
        await screen.press("enter")
        await screen.until("round 2")
    assert not (coding.path / "fix.py").exists()
    assert coding.git("rev-parse", "main^{tree}") in trees_tested(coding)
    review = coding.guild.records(REQUESTS)[key].reviews[-1]
    assert (review.verdict, review.comment.split("\n")[0]) == ("reject", "Reverted: It is too slow")
    assert "ada/fix" in newest(coding).reason
    assert coding.stage(key) == "reverted"


@pytest.mark.parametrize("mine", ["mine.py", "app.py"])
async def test_a_revert_that_would_take_other_edits_along_says_so(coding, mine):
    coding.accepted("ada/fix", {"app.py": edited(5, "ada")})
    files = {"app.py": edited(5, "ada")}
    coding.commit("main", {**files, mine: files.get(mine, "") + "mine\n"}, "Squashed, with more")
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("1")
        await screen.command("revert a")
        assert f"other edits of {mine}, which go too" in screen.text
        await screen.type("It is too slow")
        await screen.press("enter")
        assert "ctrl+g confirms it" in screen.text


async def test_a_revert_that_fails_changes_nothing_and_keeps_its_reason(coding):
    with_tests(coding)
    key = coding.accepted("ada/fix", {"fix.py": "x\n"})
    coding.git("merge", "ada/fix")
    coding.commit("main", {"needs-1": "fix.py"})
    async with on_terminal(coding.guild, "boss", WIDE) as screen:
        await screen.press("1")
        await screen.command("revert a")
        await screen.type("It is too slow")
        await screen.press("enter")
        await screen.until("revert did not land: tests failed")
        await screen.command("revert a")
        assert "It is too slow" in screen.text
    assert (coding.stage(key), len(coding.guild.records(REQUESTS)[key].reviews)) == ("merged", 1)


@pytest.mark.parametrize(
    ("line", "flaw"),
    [
        ("echo broken; false", "does not pass on the trunk"),
        ("echo broken", "passes with the source files spoiled"),
    ],
)
async def test_the_recipe_proves_itself(coding, line, flaw):
    async with on_terminal(coding.guild, "boss", MIDDLE) as screen:
        await screen.command("add a recipe")
        await screen.press("enter ctrl+u")
        await screen.type(line)
        await screen.press("enter")
        await screen.until(flaw)
        assert "│ broken" in screen.text
        assert not read_settings().commands
        await screen.press("ctrl+u")
        await screen.type("grep -q line app.py")
        await screen.press("enter")
        await screen.until("fails on spoiled code")
        await screen.until("main ✓ tests")
    assert (coding.path / "app.py").read_text().startswith("line 1")


@pytest.mark.parametrize(
    ("files", "command", "setup"),
    [
        ({"uv.lock": "", "pyproject.toml": "pytest"}, "uv run pytest", "uv sync"),
        (
            {"pyproject.toml": "[project.optional-dependencies]\ntest = []\n[build-system]"},
            "-m pytest",
            "-e '.[test]'",
        ),
        ({"requirements.txt": ""}, "-m pytest", "-r requirements.txt pytest"),
        ({"package.json": "{}", "pnpm-lock.yaml": ""}, "pnpm test", "pnpm install"),
        ({"package.json": "{}"}, "npm test", "npm install"),
        ({"Cargo.toml": ""}, "cargo test", "cargo fetch"),
        ({"go.mod": ""}, "go test", "go mod"),
        ({"Makefile": ""}, "make test", ""),
    ],
)
def test_what_the_recipe_proposes(coding, files, command, setup):
    coding.commit("main", files)
    found = propose(Branches(Repository.around(coding.path)))
    assert command in found.command
    assert setup in found.setup


@pytest.mark.slow
async def test_the_pair_of_the_recorded_day_is_stopped(real_habits, cli):
    guild, _ = real_habits("01:59:00")
    command = {"run": [sys.executable, "-m", "pytest", "-qx", "tests"], "checkout": True}
    rule = RULE | {"actors": ["mika"], "filter": "reason:failed"}
    write_settings(json.dumps({"commands": {"tests": command}, "rules": [rule], "steers": ["mika"]}))
    cli("roots", "add", "crew", guild.path)
    before = git(guild.path, "rev-parse", "master")
    async with on_terminal(guild, "mika", WIDE, clock=cli.clock) as screen:
        await screen.command("2026-12-30-0004")
        await screen.press("I enter")
        await screen.until("0004 was not merged: tests failed", 120)
        await screen.until("master ✓ tests")
    assert git(guild.path, "rev-parse", "master") == before


async def test_a_failed_check_that_no_rule_requires_still_needs_another_key(coding):
    write_settings("commands: {lint: {run: [test, '!', -e, fix.py], checkout: true, key: X}}")
    coding.accepted("ada/fix", {"fix.py": "x\n"})
    async with on_terminal(coding.guild, "boss") as screen:
        await screen.press("X")
        await screen.until("✗ lint")
        await screen.press("I enter")
        assert "ctrl+g merges it all the same" in screen.text
    assert coding.git("rev-parse", "main") == coding.first
