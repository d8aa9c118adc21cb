"""A merge is made aside and fast-forwarded to, so that no byte of the user's checkout can be lost."""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from guildboard.core.base.errors import GitError, GuildboardError, RefusedError
from guildboard.core.base.folders import FOLDERS
from guildboard.core.git.branches import Branches
from guildboard.core.git.merging import Joining, check_files, check_trunk, land, merge_aside
from guildboard.core.git.runner import Repository, temporary_folder
from guildboard.core.git.standing import standing, trial_merge
from guildboard.core.git.worktrees import edited_files
from guildboard.core.user.runs import start_time
from tests.support.coding import LINES, edited
from tests.support.git import checkout_of, commit_code, files_of, git, hook, needs_trial_merges
from tests.support.guild import wait_for, write_settings


def branches_of(top):
    return Branches(Repository.around(top))


def merge(top, head, agent=""):
    for _ in range(3):
        branches = branches_of(top)
        check_trunk(branches)
        if land(branches, made := merge_aside(branches, [Joining(head, "Merge it", agent)], lambda: False)):
            return made
    raise AssertionError("it never landed")


def refused(top, head, words):
    before = checkout_of(top)
    with pytest.raises(GuildboardError, match=words):
        merge(top, head)
    assert checkout_of(top) == before


def dirty(top):
    """Edits of every kind that the merge of `head` has nothing to do with."""
    (top / ".git/info/exclude").write_text("*.log\n")
    for name in ("notes.md", "staged.py", "untracked.py", "ignored.log"):
        (top / name).write_text(f"my {name}\n")
    git(top, "add", "staged.py")


@pytest.fixture
def head(coding):
    return coding.commit("ada/fix", {"fix.py": "x\n"})


def test_other_edits_are_kept_and_no_worktree_is_listed(coding, head):
    dirty(coding.path)
    before, status = files_of(coding.path), coding.git("status", "--short")
    made = merge(coding.path, head)
    assert coding.git("log", "-1", "--format=%H %P", "main") == f"{made} {coding.first} {head}"
    after = files_of(coding.path)
    assert (after.pop("fix.py")[0], after, coding.git("status", "--short")) == (b"x\n", before, status)
    assert len(coding.git("worktree", "list").splitlines()) == 1


@pytest.mark.parametrize("guard", ["ours", "git's"])
def test_a_symlink_does_not_replace_an_ignored_folder(coding, monkeypatch, guard):
    commit_code(coding.path, "Ignore", {".gitignore": "data/\n"})
    coding.git("switch", "--create", "ada/fix")
    (coding.path / "data").symlink_to("/nowhere")
    coding.git("add", "data")
    head = commit_code(coding.path, "Link", {"x": ""})
    coding.git("switch", "main")
    (coding.path / "data").mkdir()
    (coding.path / "data/precious.csv").write_text("1,2\n")
    if guard == "git's":
        monkeypatch.setattr("guildboard.core.git.merging.check_files", lambda *_: None)
    refused(coding.path, head, "data")


@pytest.mark.parametrize("line", ["git add -u", "git add -A", "echo mended >> app.py", "git -C {top} add -A"])
def test_a_hook_that_stages_or_mends_and_fails(coding, head, line):
    dirty(coding.path)
    coding.git("add", "--all") if "{top}" in line else None
    hook(
        coding.path,
        "pre-merge-commit",
        f"unset GIT_INDEX_FILE; {line.format(top=coding.path)}; echo no; exit 1",
    )
    refused(coding.path, head, "no")
    (coding.path / ".git/hooks/pre-merge-commit").unlink()
    assert coding.git("diff", "--name-only", coding.first, merge(coding.path, head)) == "fix.py"


@pytest.mark.parametrize("layout", ["submodule", "separate"])
def test_a_git_directory_elsewhere(coding, tmp_path, layout):
    secret, plain = coding.commit("secret", {".env": "theirs\n"}), coding.commit("plain", {"fix.py": "x\n"})
    top = tmp_path / "outer/inner"
    if layout == "submodule":
        commit_code(top.parent, "Start", {"x": ""})
        git(top.parent, "-c", "protocol.file.allow=always", "submodule", "add", coding.path, "inner")
    else:
        git(tmp_path, "clone", "--separate-git-dir", tmp_path / "kept", coding.path, top)
    for key, value in {"user.name": "boss", "user.email": "boss@example.invalid"}.items():
        git(top, "config", key, value)
    (top / ".gitignore").write_text(".env\n")
    (top / ".env").write_text("mine\n")
    refused(top, secret, "overwrite your own .env")
    assert merge(top, plain) == git(top, "rev-parse", "main")
    assert (top / "fix.py").exists()


@pytest.mark.parametrize("lock", ["index.lock", "refs/heads/main.lock"])
def test_a_left_lock(coding, head, lock):
    (coding.path / ".git" / lock).touch()
    refused(coding.path, head, "lock")


def test_a_switch_during_a_hook_moves_the_trunk_alone(coding, head):
    coding.git("branch", "mine")
    hook(coding.path, "pre-merge-commit", f"unset GIT_INDEX_FILE; git -C {coding.path} switch mine")
    before = checkout_of(coding.path)
    assert merge(coding.path, head) == coding.git("rev-parse", "main")
    assert (checkout_of(coding.path), coding.git("rev-parse", "mine")) == (before, coding.first)


def test_it_starts_again_from_a_trunk_that_has_moved(coding, head):
    more = f"unset GIT_INDEX_FILE; git -C {coding.path} commit --allow-empty -m Meanwhile"
    hook(coding.path, "pre-merge-commit", f'rm "$0"; {more}')
    merge(coding.path, head)
    assert coding.git("log", "--first-parent", "--format=%s").split("\n") == [
        "Merge it",
        "Meanwhile",
        "Start",
    ]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("merge --no-ff --no-commit other", "a merge is in progress"),
        ("rebase --exec false other", "a rebase of main is in progress"),
        ("am --patch-format=mbox app.py", "a rebase is in progress"),
        ("update-ref refs/remotes/origin/main other", "behind its fetched copy"),
    ],
)
def test_what_is_under_way_is_left_alone(coding, head, command, words):
    coding.commit("other", {"other.py": "x\n"})
    coding.commit("main", {"main.py": "x\n"})
    coding.git(*command.split(), check=False)
    refused(coding.path, head, words)


def test_the_users_identity_and_ignored_hooks_apply(coding, head, private_machine, tmp_path, monkeypatch):
    coding.git("config", "--remove-section", "user")
    (private_machine / "work").write_text("[user]\nname = At Work\nemail = work@example.invalid\n")
    (private_machine / ".gitconfig").write_text(f'[includeIf "gitdir:{coding.path}/"]\npath = ~/work\n')
    coding.git("config", "core.hooksPath", ".husky/_")
    hook(coding.path, "commit-msg", f'echo "$GIT_SSH_COMMAND" > {tmp_path}/ran', ".husky/_")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "From The Shell")
    monkeypatch.setenv("GIT_SSH_COMMAND", "ssh -i key")
    made = merge(coding.path, head)
    assert coding.git("log", "-1", "--format=%an, %cn", made) == "From The Shell, At Work"
    assert (tmp_path / "ran").read_text() == "ssh -i key\n"


def test_the_private_worktree_is_whole_and_made_anew(coding, head, tmp_path):
    coding.commit("main", {"far/away.py": "x\n"})
    coding.git("sparse-checkout", "set", "near")
    hook(coding.path, "pre-merge-commit", "test -f far/away.py && test ! -e junk && grep -q line app.py")
    merge(coding.path, head)
    [aside] = FOLDERS.cache.glob("worktrees/*/1")
    for number, spoil in enumerate(
        [lambda: (aside / ".git/index").write_text("?"), lambda: shutil.rmtree(aside)]
    ):
        for name in ("junk", "app.py", ".git/index.lock", ".git/MERGE_HEAD"):
            (aside / name).write_text("left\n")
        spoil()
        merge(coding.path, coding.commit(f"more{number}", {f"more{number}.py": "x\n"}))
    assert not (coding.path / "far").exists()


def test_a_file_that_git_cannot_write_is_an_error(coding, head):
    blob = coding.git("rev-parse", "main:notes.md")
    (coding.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    refused(coding.path, head, "notes.md")


def test_a_squash_has_the_agent_as_author_and_stays_merged(coding):
    coding.commit("ada/fix", {"one.py": "x\n"})
    head = coding.commit("ada/fix", {"app.py": edited(5, "ada")})
    coding.commit("main", {"app.py": edited(7, "main")})
    coding.git("config", "user.email", "test@example.invalid")
    made = merge(coding.path, head, "ada")
    assert coding.git("log", "-1", "--format=%an, %cn", made) == "ada, boss"
    assert not coding.git("log", "--merges")
    coding.commit("main", {"app.py": edited(5, "later")})
    assert standing(branches_of(coding.path), head).merge == "merged"


@pytest.fixture
def signing(coding, monkeypatch):
    """A real key with a passphrase, and the prompt that takes the terminal."""
    pinentry = shutil.which("gpg") and shutil.which("pinentry-curses")
    if not pinentry:
        pytest.skip("it needs gpg and pinentry-curses")
    with tempfile.TemporaryDirectory() as home:  # the path of gpg's socket must be short
        monkeypatch.setenv("GNUPGHOME", home)
        with open(f"{home}/gpg-agent.conf", "w") as config:
            config.write(f"pinentry-program {pinentry}\n")
        unlocking = ["gpg", "--batch", "--pinentry-mode", "loopback", "--passphrase", "secret"]
        subprocess.run([*unlocking, "--quick-gen-key", "boss <boss@example.invalid>", "ed25519"], check=True)
        subprocess.run(["gpgconf", "--kill", "gpg-agent"], check=True)
        yield lambda: subprocess.run([*unlocking, "--sign"], input=b"", capture_output=True, check=True)
        subprocess.run(["gpgconf", "--kill", "gpg-agent"], check=True)


@pytest.mark.timeout(45)  # a prompt that nobody can see gives up after a minute
def test_a_prompt_for_a_passphrase_never_shares_the_terminal(coding, head, signing, monkeypatch):
    coding.git("config", "commit.gpgsign", "true")
    ours, theirs = os.openpty()
    os.set_blocking(ours, False)
    monkeypatch.setenv("GPG_TTY", os.ttyname(theirs))
    refused(coding.path, head, "Unlock your key in a shell")
    with pytest.raises(BlockingIOError):
        os.read(ours, 1)
    signing()
    assert coding.git("log", "-1", "--format=%G?", merge(coding.path, head)) == "G"


@needs_trial_merges
@pytest.mark.parametrize(
    ("attribute", "line", "conflicts"),
    [("merge=union", 5, []), ("-merge", 30, ["app.py"]), ("merge=spy", 30, [])],
)
def test_a_foreseen_conflict_follows_the_trunks_attributes(coding, tmp_path, attribute, line, conflicts):
    head = coding.commit("ada/fix", {"app.py": edited(5, "ada")})
    tip = coding.commit("main", {"app.py": edited(line, "main"), ".gitattributes": f"app.py {attribute}\n"})
    coding.git("config", "merge.spy.driver", f"touch {tmp_path}/ran")
    assert trial_merge(branches_of(coding.path), tip, head).conflicts == conflicts
    assert not (tmp_path / "ran").exists()
    refused(coding.path, head, "conflicts with main in app.py") if conflicts else merge(coding.path, head)


@needs_trial_merges
@pytest.mark.parametrize("new", ["vendor/lib", "vendor/lib/mine.c", "vendor", "other.py"])
@pytest.mark.parametrize("is_checked_out", [True, False])
def test_nothing_takes_the_place_of_a_submodule_that_holds_files(coding, tmp_path, new, is_checked_out):
    lib = coding.path / "vendor/lib"
    pointer = commit_code(lib if is_checked_out else tmp_path / "lib", "One", {"lib.c": "1\n"})
    coding.git("update-index", "--add", "--cacheinfo", f"160000,{pointer},vendor/lib")
    coding.git("commit", "--message", "Add lib")
    git(tmp_path, "clone", coding.path, "clone")
    git(tmp_path / "clone", "rm", "vendor/lib")
    shutil.rmtree(tmp_path / "clone/vendor", ignore_errors=True)
    head = commit_code(tmp_path / "clone", "Drop lib", {new: "x\n"})
    coding.git("fetch", tmp_path / "clone", "HEAD:ada/fix")
    lib.mkdir(parents=True, exist_ok=True)
    (lib / "mine.c").write_text("my work\n")
    if new == "other.py":
        merge(coding.path, head)
    else:
        refused(coding.path, head, "your own .*vendor/lib/")
    assert (lib / "mine.c").read_text() == "my work\n"


def test_a_submodule_that_fast_forwards_is_no_conflict(coding):
    steps = [commit_code(coding.path / "lib", name, {name: ""}) for name in "abc"]

    def point(branch, commit):
        coding.git("switch", "-C", branch) if branch != "main" else coding.git("switch", "main")
        coding.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")
        return commit_code(
            coding.path, "Point", {".gitmodules": '[submodule "lib"]\npath = lib\nurl = ./lib\n'}
        )

    point("main", steps[0])
    head, tip = point("ada/fix", steps[2]), point("main", steps[1])
    assert trial_merge(branches_of(coding.path), tip, head).conflicts == []
    assert coding.git("rev-parse", f"{merge(coding.path, head)}:lib") == steps[2]


@pytest.mark.parametrize("kind", ["autocrlf", "lfs"])
def test_a_converted_file_is_no_edit(coding, kind):
    if kind == "lfs":
        shutil.which("git-lfs") or pytest.skip("it needs git-lfs")
        coding.git("lfs", "install", "--local")
        commit_code(
            coding.path, "Large", {".gitattributes": "*.md filter=lfs -text\n", "notes.md": "large\n"}
        )
    else:
        coding.git("config", "core.autocrlf", "true")
        (coding.path / "notes.md").unlink()
        coding.git("checkout", "notes.md")
    os.utime(coding.path / "notes.md", (1, 1))
    assert edited_files(Repository.around(coding.path)) == []
    (coding.path / "notes.md").write_text("other\n")
    assert edited_files(Repository.around(coding.path)) == ["notes.md"]


def test_a_removed_scratch_folder_is_made_again(coding, head):
    branches = branches_of(coding.path)
    assert branches.git.compare("--name-only", coding.first, head).names == ["fix.py"]
    shutil.rmtree(temporary_folder(branches.git.common))
    assert branches.git.compare("--name-only", coding.first, head).names == ["fix.py"]


def test_threads_that_ask_at_once_share_one_scratch_folder(tmp_path):
    together = threading.Barrier(8)

    def ask(_):
        found = []
        for key in range(30):
            together.wait()
            found.append(temporary_folder(tmp_path, key))
        return found

    with ThreadPoolExecutor(8) as threads:
        first, *others = threads.map(ask, range(8))
    assert others == [first] * 7
    assert all(each.is_dir() for each in first)


def test_a_worktree_that_cannot_be_read_hides_no_commit(coding, head, tmp_path):
    coding.git("worktree", "add", tmp_path / "ada", "ada/fix")
    os.chown(tmp_path / "ada", 1, 1) if os.geteuid() == 0 else (tmp_path / "ada/.git").write_text("?")
    change = coding.change(coding.done("on ada/fix"))
    assert (change["head"], "edits in its worktree are unknown" in change["notes"][0]) == (head, True)


def test_the_trunk_is_the_named_one_and_never_a_stale_default(coding):
    coding.git("update-ref", "refs/remotes/origin/master", coding.first)
    coding.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/master")
    coding.commit("main", {"later.py": "x\n"})
    assert branches_of(coding.path).trunk_name == "main"
    coding.git("update-ref", "-d", "refs/remotes/origin/master")
    assert branches_of(coding.path).trunk_name == "main"
    base = coding.commit("develop", {"develop.py": "x\n"})
    coding.commit("ada/fix", {"fix.py": "x\n"}, start="develop")
    key = coding.done("on ada/fix")
    write_settings(f"trunk: {{{coding.path}: develop}}")
    assert coding.change(key)["base"] == base
    write_settings(f"trunk: {{{coding.path}: devlop}}")
    assert "devlop as the trunk" in coding.ask("evidence", key)["error"]


PATHS = ["a", "b/c", "b/d/e", "f", "f/g", "h.log", "i/j.log", "b/k.log", "b"]
HOOKS = [
    "pre-merge-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-merge",
    "reference-transaction",
    "post-index-change",
]
MERGING = """
import sys
from pathlib import Path
from tests.core.work.test_merging import merge
merge(Path(sys.argv[1]), sys.argv[2])
"""


def scribble(top, chance, word, times):
    """Writes, removes and links paths, which turns files into folders and back."""
    for path in (top / name for name in chance.choices(PATHS, k=times)):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else None
        with suppress(OSError):
            path.unlink(missing_ok=True)
            if (roll := chance.random()) < 0.9:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.symlink_to("nowhere") if roll < 0.2 else path.write_text(f"{word} {roll}\n")


@pytest.mark.parametrize("seed", range(int(os.environ.get("MERGE_SEEDS", 40))))
def test_no_byte_is_lost_in_a_random_checkout(tmp_path, seed, request):
    chance, top = random.Random(seed), tmp_path / "top"
    commit_code(top, "Start", {"app.py": LINES})
    git(top, "config", "user.name", "boss")
    git(top, "config", "user.email", "boss@example.invalid")
    for branch, times in (("main", 4), ("ada/fix", 2)):
        git(top, "switch", "-C", branch)
        scribble(top, chance, branch, times)
        git(top, "add", "--all")
        git(top, "commit", "--allow-empty", "--message", branch)
    git(top, "switch", "main")
    clean, old, head = files_of(top), git(top, "rev-parse", "main"), git(top, "rev-parse", "ada/fix")
    (top / ".git/info/exclude").write_text("*.log\nf/\n")
    scribble(top, chance, "staged", chance.randrange(2))
    git(top, "add", "--all")
    scribble(top, chance, "mine", chance.randrange(3))
    before, staged = checkout_of(top), git(top, "diff", "--cached")

    name, trouble = chance.choice(HOOKS), chance.choice(["none", "fails", "kill"])
    if trouble == "kill":
        # The workbench is killed at the nth call of the hook, and git goes on without it.
        nth = chance.choice([1, 1, 2, 3])
        kill = f'test "$(wc -l < {tmp_path}/calls)" = {nth} && kill -9 $(cat {tmp_path}/pid)'
        hook(top, name, f"echo $PPID >> {tmp_path}/calls; {kill}; exit 0")
        with subprocess.Popen(
            [sys.executable, "-c", MERGING, top, head], cwd=request.config.rootpath
        ) as process:
            (tmp_path / "pid").write_text(str(process.pid))
        assert process.returncode in (0, 1, -signal.SIGKILL)
        callers = (tmp_path / "calls").read_text().split() if (tmp_path / "calls").exists() else []
        wait_for(lambda: not any(start_time(int(pid)) for pid in callers))
    else:
        hook(top, name, "exit 1" if trouble == "fails" else "")
        foreseen = False
        try:
            check_files(branches_of(top), head)
        except RefusedError:
            foreseen = True
        with suppress(GitError, RefusedError):
            merge(top, head)
        assert trouble == "fails" or foreseen == (git(top, "rev-parse", "main") == old)

    shutil.rmtree(top / ".git/hooks")
    if git(top, "rev-parse", "main") == old:
        assert checkout_of(top) == before
    else:
        own = {path: content for path, content in before[0].items() if clean.get(path) != content}
        assert own.items() <= files_of(top).items()
        assert (git(top, "rev-parse", "main^", "main^2").split(), git(top, "diff", "--cached")) == (
            [old, head],
            staged,
        )
