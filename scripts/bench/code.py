"""A repository of 40,000 commits, and the measures of reading code in it."""

import subprocess
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median

from guildboard.core.actions.catalog import ACTIONS
from guildboard.core.actions.perform import Intent, perform
from guildboard.core.store.root import Root
from scripts.bench import screen
from scripts.bench.screen import Session

_COMMITS = 40_000
_LAST_SECOND = 1_700_000_000


def _stream(size: int, huge: bool) -> Iterator[bytes]:
    times = count(_LAST_SECOND - 60 * (_COMMITS + 3), 60)

    def commit(message: str, files: dict[str, bytes]) -> bytes:
        who = f"committer b <b@example.invalid> {next(times)} +0000"
        head = f"commit refs/heads/main\n{who}\ndata {len(message)}\n"
        parts = (
            b"M 644 inline %b\ndata %d\n%b\n" % (name.encode(), len(data), data)
            for name, data in files.items()
        )
        return f"{head}{message}\n".encode() + b"".join(parts)

    def module(word: str) -> bytes:
        return "".join(f"value_{n} = {word}(text, {n})  # a height\n" for n in range(1000)).encode()

    for number in range(size):
        yield commit(
            f"Change {number} (#{number})", {f"src/{number % 20}/m{number % 500}.py": b"x = %d\n" % number}
        )
    yield commit("Before", {"tide.py": module("int")})
    yield commit("Two thousand lines", {"tide.py": module("eval")})
    if not huge:
        return
    yield commit(
        "Huge", {f"data/{n}.txt": b"a line of the dump, number %d\n" % n * 33_000 for n in range(100)}
    )


def repository(folder: Path, size: int = _COMMITS, *, huge: bool = True) -> None:
    """Its last commits are one of 2,000 lines and, if `huge`, one of 100 MB."""
    git = ["git", "-C", str(folder)]
    folder.mkdir()
    subprocess.run([*git, "init", "--quiet", "--initial-branch=main"], check=True)
    subprocess.run([*git, "fast-import", "--quiet"], input=b"".join(_stream(size, huge)), check=True)


def git_show(folder: Path, commit: str) -> float:
    started = time.perf_counter()
    subprocess.run(["git", "-C", folder, "show", commit], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def opening(session: Session, drawn: str, rounds: int) -> float:
    """From `D` to the diff, once the detail shows the link."""
    times = []
    for _ in range(rounds):
        session.rest()
        session.terminal.send("D")
        times.append(session.terminal.expect(drawn))
        session.terminal.send("q")
        session.terminal.expect("actions")
    return median(times)


def keys(root: Path, *options: object) -> float:
    with screen.workbench(root, *options) as terminal:
        session = Session(terminal)
        session.loaded()
        return screen.p95([session.key() for _ in range(100)])


def git(folder: Path, *arguments: str, given: str = "") -> str:
    who = ["-c", "user.name=b", "-c", "user.email=b@example.invalid"]
    return subprocess.check_output(["git", "-C", folder, *who, *arguments], input=given, text=True).strip()


def commit_on(folder: Path, branch: str, start: str, path: str) -> None:
    head = f"commit refs/heads/{branch}\ncommitter b <b@example.invalid> {_LAST_SECOND} +0000\ndata 1\nx\n"
    change = f"from {git(folder, 'rev-parse', start)}\nM 644 inline {path}\ndata 2\nx\n\n"
    git(folder, "fast-import", "--quiet", "--force", given=head + change)


def open_changes(folder: Path, root: Root, number: int) -> None:
    """Accepted requests of the root, each with a branch of its own."""
    worker = next(root.config.directory("members").iterdir()).stem
    for each in range(number):
        commit_on(folder, f"{worker}/work-{each}", "main~9", f"work/{each}.py")
        said = {"action": f"Open change {each}", "reason": "x", "note": f"on {worker}/work-{each}"}
        key = perform(root, Intent(ACTIONS["request.fast-track"], worker, None, said)).results[0].id
        head = git(folder, "rev-parse", f"{worker}/work-{each}")
        verdict = {"lense": "devil", "verdict": "ok", "comment": f"(at commit {head})"}
        perform(root, Intent(ACTIONS["request.review"], worker, key, verdict))


def moves(folder: Path, session: Session, rounds: int) -> list[float]:
    """From a commit on a branch to its name on the request's row."""
    times = []
    branches = git(folder, "branch", "--format=%(refname:short)", "--list", "*/work-*").split()
    for number, branch in enumerate(branches[:rounds]):
        session.rest()
        commit_on(folder, branch, branch, f"moved{number}.py")
        session.terminal.forget()
        times.append(session.terminal.expect(f"moved{number}.py"))
    return times


def many_branches(folder: Path, root: Root, branches: int, worktrees: int) -> None:
    """Accepted requests with a branch each, some of them checked out, on a trunk that has moved on."""
    open_changes(folder, root, branches)
    names = git(folder, "branch", "--format=%(refname:short)", "--list", "*/work-*").split()
    for number, name in enumerate(names[:worktrees]):
        git(folder, "worktree", "add", "--quiet", str(folder.with_name(f"worktree-{number}")), name)
