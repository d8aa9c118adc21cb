"""The process that stays with a command: it prepares its worktree, keeps its log, and notes its end."""

import filecmp
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from subprocess import DEVNULL, PIPE
from typing import IO, NamedTuple

from guildboard.core.base import programs
from guildboard.core.base.errors import GuildboardError
from guildboard.core.base.text import headline, without_colours
from guildboard.core.base.times import parse_span
from guildboard.core.git.merging import Joining, join
from guildboard.core.git.private import private_worktree
from guildboard.core.git.runner import Repository, real
from guildboard.core.user.runs import Run, RunState

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|c|cc|cpp|h|java|kt|rb|php|swift|cs|exs?|sh|lua|pl|zig|hs)$")
_TEST_OR_SETUP = re.compile(
    r"(^|/)(_*tests?_*|spec)/|(^|[/._-])(tests?|spec|conftest|config|setup|noxfile|build)([._-][^/]*)?\.\w+$"
)
MOST_LOG_BYTES = 2**20
_END_BYTES = 2000
_LAST_WORDS_SECONDS = 0.5
_TRIES_TO_SAVE = 600
_FROM_OUTSIDE = (1, 2, 9, 15)
"""The signals that say nothing about the code under test."""


def include_files(users: Repository, there: Repository, *, replacing: bool) -> None:
    """Copy in the user's ignored files that their `.worktreeinclude` matches."""
    if not (users.top / ".worktreeinclude").is_file():
        return
    matching = users.ask("ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude").names
    tracked = set(there.ask("ls-files", "-z").names)
    untracked = [str(users.top / path) for path in matching if path not in tracked]
    for source in map(Path, users.ignored(untracked)):
        copy = there.top / source.relative_to(users.top)
        # An agent's symlink must not lead the copy, which may hold a secret, to another place.
        is_inside = real(copy) == real(there.top) / source.relative_to(users.top)
        is_due = source.is_file() and (not copy.exists() or (replacing and not filecmp.cmp(source, copy)))
        if is_inside and is_due:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, copy)


def with_own_code_first(there: Repository, environment: Mapping[str, str]) -> dict[str, str]:
    """An editable install would make Python import the user's checkout."""
    patterns = [f":(glob){above}{name}" for above in ("*/", "*/*/") for name in _PROJECT_FILES]
    projects = [PurePosixPath(each).parent for each in there.ask("ls-files", "-z", *patterns).names]
    folders = [there.top / each / inner for each in (PurePosixPath(), *projects) for inner in ("src", "")]
    found = [*(str(each) for each in folders if each.is_dir()), environment.get("PYTHONPATH", "")]
    return {**environment, "PYTHONPATH": os.pathsep.join(dict.fromkeys(filter(None, found)))}


def spoil_sources(there: Repository, command: Sequence[str]) -> None:
    """Overwrite the code, and not its tests, with what no language accepts. Only for a private worktree."""
    tracked = [path for path, mode, _ in there.files("HEAD", "-r") if mode.startswith("100")]
    others = [path for path in tracked if not _TEST_OR_SETUP.search(path) and path != "Makefile"]
    sources = list(filter(_SOURCE.search, others)) or others
    for path in [path for path in sources if path not in " ".join(command)] or sources:
        (there.top / path).write_text(")( spoiled on purpose, to see whether the tests read this file\n")


class Invocation(NamedTuple):
    command: list[str]
    folder: str
    environment: dict[str, str]
    timeout: str = ""
    setup: Sequence[str] = ()
    spoiling: bool = False

    @contextmanager
    def prepared(self, run: Run) -> Iterator[tuple["Invocation", str]]:
        """As it is to be started, and the tree that it will find. Raises `GitError` and `OSError`."""
        if not (run.commit or run.worktree):
            yield self, ""
            return
        users = Repository.around(Path(self.folder))
        if run.worktree:
            from guildboard.core.commands import agents  # a check has no use for the Board

            with agents.working_in(agents.TaskWorktree(*run.worktree), users, run.root) as there:
                include_files(users, there, replacing=False)
                own = there.ask("rev-parse", "--absolute-git-dir").text
                places = {"GUILDBOARD_GIT_DIR": own, "GUILDBOARD_GIT_COMMON_DIR": str(users.common)}
                yield self._within(there, places), ""
            return
        with private_worktree(users) as aside:
            aside.check_out(run.made or run.onto or run.commit)
            aside.add_submodules()
            if run.onto and not run.made:
                join(aside, Joining(run.commit, "Trial merge", base=run.base), "the trunk", hooks=False)
                aside.add_submodules()
            include_files(users, aside.git, replacing=True)
            yield self._within(aside.git, {}), aside.git.object_id("HEAD^{tree}") or ""

    def _within(self, there: Repository, more: dict[str, str]) -> "Invocation":
        environment = with_own_code_first(there, {**self.environment, **more, "PWD": str(there.top)})
        return self._replace(folder=str(there.top), environment=environment)


def end_of(log: Path, size: int) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - size))
            return file.read(size).decode(errors="replace")
    except OSError:
        return ""


def _copy(output: IO[bytes], log: Path) -> None:
    """What a full disk cannot take is dropped, since the command must not block on its pipe."""
    while data := os.read(output.fileno(), 2**16):
        with suppress(OSError), open(log, "a+b", 0, opener=partial(os.open, mode=0o600)) as file:
            if file.tell() + len(data) > MOST_LOG_BYTES:
                file.seek(-MOST_LOG_BYTES // 2, os.SEEK_END)
                data = b"[earlier output was dropped]\n" + file.read() + data
                file.truncate(0)
            file.write(data)


def _watch(job: Invocation, command: Sequence[str], run: Run) -> Run:
    """Returns the run as it ended."""
    process = programs.start_unattended(command, job.folder, job.environment, DEVNULL, PIPE)
    with suppress(OSError):
        run.watched_by(os.getpid(), process.pid).save()

    # What the command has left running may hold the pipe, so this outlasts the note of its exit.
    copying = threading.Thread(target=_copy, args=[process.stdout, run.log])
    copying.start()
    try:
        status = process.wait(parse_span(job.timeout))
        ending = f"failed with exit {status}" if status > 0 else f"was ended by signal {-status}"
    except subprocess.TimeoutExpired:
        programs.end(process)
        status, ending = 1, f"was stopped at its timeout of {job.timeout}"
    if run.commit and command is job.command:
        programs.end(process)
    copying.join(_LAST_WORDS_SECONDS)
    if not status:
        return replace(run, state="passed")
    output = end_of(run.log, _END_BYTES)
    if run.commit:  # an agent who is sent this must look in its own worktree
        output = output.replace(job.folder + os.sep, "")
    run = replace(run, state="failed", ending=ending, output=output)
    if run.commit and status in (126, 127):
        return replace(run, state="unable", ending=f"could not run: {_last_line(run) or ending}")
    return replace(run, state="unknown") if run.commit and -status in _FROM_OUTSIDE else run


def _last_line(run: Run) -> str:
    return headline(without_colours(run.output).strip().rpartition("\n")[2], 200)


def _carry_out(job: Invocation, run: Run) -> Run:
    started = time.time()
    with job.prepared(run) as (job, tree):
        run = replace(run, tree=tree)
        try:
            if job.setup and (ended := _watch(job, job.setup, run)).state != "passed":
                state: RunState = "unable" if run.commit else "failed"
                cause = _last_line(ended) or ended.ending
                return replace(ended, state=state, ending=f"could not be set up: {cause}")
            if job.spoiling:
                spoil_sources(Repository.around(Path(job.folder)), job.command)
            run = _watch(job, job.command, run)
        finally:
            if run.commit:
                programs.end_all_with("GUILDBOARD_RUN", run.name)
    if run.worktree and run.state == "passed":
        from guildboard.core.commands.agents import has_walked_away

        if has_walked_away(run, started):
            ending = "exited without completing, failing or asking"
            return replace(run, state="failed", ending=ending, output=end_of(run.log, _END_BYTES))
    return run


def main() -> None:
    """The job comes on standard input. A line of output tells the starter that it may let go."""
    given = json.loads(sys.stdin.read() or "null")
    if given is None:
        return
    run, job = Run(**given.pop("run")), Invocation(**given)
    with run.held_by("supervisor"):
        with suppress(OSError):
            os.write(1, b"\n")
        try:
            run = _carry_out(job, run)
        except (OSError, GuildboardError) as error:
            cause = f"{error.strerror}: {error.filename}" if isinstance(error, OSError) else error
            run = run.not_started(cause)
        for _ in range(_TRIES_TO_SAVE):
            with suppress(OSError):
                if run.state == "passed" and not (run.record or run.commit):
                    run.remove()
                else:
                    run.save()
                break
            time.sleep(1)


if __name__ == "__main__":
    main()
