"""A check runs on what would land, once for each tree, and its result can be believed."""

import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from guildboard.core.live import dispatching
from guildboard.core.live.dispatching import dispatch_all
from guildboard.core.session import Session
from guildboard.core.user.runs import all_runs, running_checks, start_time
from guildboard.core.user.settings import read_settings
from tests.support import CHECKOUT
from tests.support.git import commit_code, git, needs_trial_merges
from tests.support.guild import wait_for
from tests.support.landing import NEEDS_ARE_MET, RULE, land_all, trees_tested, with_tests

pytestmark = needs_trial_merges


def results(coding):
    items = sorted(coding.ask("list", "requests")["items"], key=lambda item: item["id"])
    return [each["result"] + " older" * each["outdated"] for item in items for each in item["checks"]]


def dispatch(coding):
    session = Session(None, read_settings(), coding.cli.clock)
    list(dispatch_all(session, pytest.fail, once=True, existing=False, dry_run=False))
    return results(coding)


def test_the_next_check_starts_as_one_ends_however_long_the_rest_would_be(coding, monkeypatch):
    for name in ("REST_PER_SECOND_OF_WORK", "_LONGEST_REST_SECONDS"):
        monkeypatch.setattr(dispatching, name, 10**9)
    with_tests(coding)
    coding.accepted("ada/drop", {"notes.md": None})
    assert (dispatch(coding), len(trees_tested(coding))) == (["passed"], 2)


def test_it_tests_the_merged_tree_accepted_work_first_and_no_tree_twice(coding):
    with_tests(coding)
    coding.commit("ben/needs", {"needs-1": "notes.md"})
    coding.done("on ben/needs", 1, "ben")
    coding.accepted("ada/drop", {"notes.md": None}, 2)
    assert dispatch(coding) == ["passed", "passed"]
    trees = [coding.git("rev-parse", f"{each}^{{tree}}") for each in ("ada/drop", "ben/needs", "main")]
    assert trees_tested(coding) == trees
    assert land_all(coding.guild)[0].startswith("merged")
    assert (results(coding), trees_tested(coding)) == (["unknown older", "passed"], trees)
    assert (dispatch(coding), len(trees_tested(coding))) == (["failed", "passed"], 4)


def test_a_result_does_not_outlast_an_edit_of_its_command(coding):
    with_tests(coding)
    coding.accepted("ada/fix", {"fix.py": "x\n"})
    assert dispatch(coding) == ["passed"]
    with_tests(coding, "false")
    assert results(coding) == ["unknown older"]


def test_checks_do_not_stop_at_the_limit_of_their_rule(coding, monkeypatch):
    monkeypatch.setitem(RULE, "per_hour", 1)
    with_tests(coding)
    for number in (1, 2, 3):
        coding.accepted(f"ada/{number}", {f"{number}.py": "x\n"}, number)
    assert dispatch(coding) == ["passed"] * 3


def test_a_red_trunk_is_one_row_blames_no_change_and_can_be_mended(coding):
    with_tests(coding)
    dispatch(coding)
    first = coding.accepted("ada/bad", {"needs-1": "gone"})
    coding.git("merge", "--no-ff", "--no-edit", "ada/bad")
    broke = coding.git("rev-parse", "main")
    dispatch(coding)
    coding.commit("main", {"later.md": "x\n"})
    coding.accepted("ben/other", {"other.py": "x\n"}, 2, "ben")
    coding.accepted("cy/mend", {"gone": "x\n"}, 3, "cy")
    assert dispatch(coding) == ["failed", "unknown", "passed"]
    [row] = [each for each in coding.ask("list", "needs-me")["items"] if each["reason"] == "fix"]
    assert row["title"] == f"main fails tests, as far as known since {broke[:7]} · {first}"
    other, mend = land_all(coding.guild)
    assert "failed on the trunk already" in other
    assert mend.startswith("merged")
    assert "fix" not in dict(coding.needs())


def test_python_imports_the_checkout_and_not_an_editable_install(coding, monkeypatch):
    coding.commit("main", {"src/tide/__init__.py": "x = 1\n", ".gitignore": "__pycache__"})
    monkeypatch.setenv("PYTHONPATH", str(coding.path / "src"))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    with_tests(coding, f"touch -t 202601010000 src/tide/*.py; {sys.executable} -c 'import tide'")
    coding.accepted("ada/fine", {"src/tide/__init__.py": "x = 2\n"})
    coding.accepted("ben/broken", {"src/tide/__init__.py": "x = (\n"}, 2, "ben")
    assert dispatch(coding) == ["passed", "failed"]


def test_it_has_the_tags_the_branches_the_submodules_and_every_file(coding, tmp_path):
    commit_code(tmp_path / "inner", "Inner", {"inner.py": "x\n"})
    coding.git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "inner", "inner")
    coding.commit("main", {"docs/page.md": "x\n"})
    coding.git("tag", "--annotate", "--message", "One", "v1")
    head = coding.commit("ada/fix", {"fix.py": "x\n"})
    coding.done("on ada/fix")
    coding.git("sparse-checkout", "set", "--skip-checks", "inner", "requests", "members")
    line = "git describe && test -e docs/page.md -a -e inner/inner.py && git diff main | grep fix.py"
    with_tests(coding, f'{line} && test "$GUILDBOARD_COMMIT" = {head}')
    assert dispatch(coding) == ["passed"]


def test_ignored_files_stay_or_are_copied_in_but_never_through_a_link(coding, tmp_path):
    coding.commit("main", {".gitignore": "built\n.env\nprivate\n", ".worktreeinclude": ".env\n"})
    for name in (".env", "conf/.env", "private"):
        coding.guild.write(name, "secret")
    (tmp_path / "elsewhere").mkdir()
    coding.git("worktree", "add", tmp_path / "ada", "-b", "ada/link")
    (tmp_path / "ada/conf").symlink_to(tmp_path / "elsewhere")
    git(tmp_path / "ada", "add", "conf")
    git(tmp_path / "ada", "commit", "--message", "Link")
    coding.done("on ada/link")
    setup = ["sh", "-c", f"test -e built || {{ touch built; echo >>{tmp_path}/builds; }}"]
    with_tests(coding, "test -e built -a -e .env -a ! -e private", setup=setup)
    assert (dispatch(coding), len(trees_tested(coding))) == (["passed"], 2)
    assert ((tmp_path / "builds").read_text(), os.listdir(tmp_path / "elsewhere")) == ("\n", [])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"line": "no-such-program"}, "no-such-program: not found"),
        ({"line": "./notes.md"}, "ermission denied"),
        ({"setup": ["sh", "-c", "echo no network; exit 1"]}, "could not be set up: no network"),
        ({"run": ["no-such-program"]}, "could not be started"),
    ],
)
def test_a_check_that_cannot_run_is_no_pass_and_no_failure(coding, given, cause):
    with_tests(coding, **given)
    coding.accepted("ada/fix", {"fix.py": "x\n"})
    assert dispatch(coding) == ["unable"]
    [row] = [each for each in coding.ask("list", "needs-me")["items"] if each["reason"] == "fix"]
    assert cause in row["title"]
    assert cause in land_all(coding.guild)[0]
    assert coding.git("rev-parse", "main") == coding.first


@pytest.mark.parametrize("how", ["", "setsid"])
def test_what_a_passing_check_leaves_running_is_ended(coding, tmp_path, how):
    if how and not shutil.which(how):
        pytest.skip("it needs setsid")
    child = f"{how} sh -c 'echo $$ >{tmp_path}/pid; exec sleep 600' &"
    with_tests(coding, f"rm -f {tmp_path}/pid; {child} until test -s {tmp_path}/pid; do :; done")
    dispatch(coding)
    wait_for(lambda: start_time(int((tmp_path / "pid").read_text())) is None)


def test_a_queue_lands_with_one_run_each_and_goes_on_after_a_failure(coding):
    with_tests(coding)
    changes = [{"notes.md": None}, {"needs-1": "notes.md"}, {"third.py": "x\n"}]
    for number, files in enumerate(changes, 1):
        coding.accepted(f"ada/{number}", files, number)
    assert [each.startswith("merged") for each in land_all(coding.guild)] == [True, False, True]
    assert len(trees_tested(coding)) == 3
    assert trees_tested(coding)[::2] == coding.git("rev-parse", "main^^{tree}", "main^{tree}").split()


@pytest.mark.slow
def test_fifty_changes_under_kills_and_a_moving_trunk_leave_only_green_commits(coding, tmp_path):
    chance = random.Random(47)
    coding.commit("main", {f"part-{n}": f"{n}\n" for n in range(8)})
    with_tests(coding)
    for number in range(1, 51):
        part, own = f"part-{chance.randrange(8)}", {f"own-{number}": "x\n"}
        coding.accepted(
            f"ada/n{number}", own | chance.choice([{}, {part: None}, {f"needs-{number}": part}]), number
        )

    def size():
        return int(coding.git("rev-list", "--first-parent", "--count", "main"))

    command = [sys.executable, "-m", "tests.support.landing", coding.path]
    for turn in range(12):
        with subprocess.Popen(command, cwd=CHECKOUT) as process:
            runs = len(trees_tested(coding)) + chance.randint(1, 3)
            wait_for(lambda runs=runs: len(trees_tested(coding)) >= runs, 60)
            time.sleep(chance.random() / 8)  # it only chooses the step at which the kill comes
            if turn % 3 == 0:
                before = size()
                (coding.path / f"mine-{turn}").write_text("x\n")
                coding.git("add", f"mine-{turn}", check=False)
                coding.git("commit", "--message", "Mine", check=False)
                wait_for(lambda before=before: size() > before + 1, 60)
            for run in running_checks(coding.guild.root.config_path) if turn % 2 else ():
                for pid, _ in run.processes:
                    with suppress(psutil.Error):
                        psutil.Process(pid).kill()
            process.kill()
    land_all(coding.guild)
    ours = coding.git("rev-list", "--first-parent", "--merges", "main").split()
    coding.git("worktree", "add", "--detach", tmp_path / "replay")
    for commit in ours:
        git(tmp_path / "replay", "checkout", commit)
        assert subprocess.run(NEEDS_ARE_MET, shell=True, cwd=tmp_path / "replay").returncode == 0
        assert coding.git("rev-parse", f"{commit}^{{tree}}") in trees_tested(coding)
    stopped = [run.ending for run in all_runs(coding.guild.root.config_path) if run.state == "refused"]
    assert len(ours) + len(stopped) == 50
    assert stopped
    assert all("tests failed" in each for each in stopped)
