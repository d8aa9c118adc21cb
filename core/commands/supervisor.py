"""The process that stays with a background command, keeps its log short, and notes how it ended."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from guildboard.core.base import programs
from guildboard.core.base.errors import GuildboardError
from guildboard.core.base.times import parse_span
from guildboard.core.commands.checkouts import checked_out
from guildboard.core.user.runs import NOT_STARTED, Run

MOST_LOG_BYTES = 2**20
_END_BYTES = 2000
_LAST_WORDS_SECONDS = 0.5
_TRIES_TO_SAVE = 600


class Invocation(NamedTuple):
    command: list[str]
    folder: str
    environment: dict[str, str]
    timeout: str = ""
    repository: str = ""
    """The repository to check out into `folder`."""

    def prepared(self, run: Run) -> AbstractContextManager[None]:
        if not self.repository:
            return nullcontext()
        return checked_out(Path(self.repository), run.commit, Path(self.folder))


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


def _watch(job: Invocation, run: Run) -> Run:
    """Returns the run as it ended."""
    process = subprocess.Popen(
        job.command,
        cwd=job.folder,
        env=job.environment | programs.UNATTENDED,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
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
    copying.join(_LAST_WORDS_SECONDS)
    if not status:
        return replace(run, state="passed")
    return replace(run, state="failed", ending=ending, output=end_of(run.log, _END_BYTES))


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
            with job.prepared(run):
                run = _watch(job, run)
        except (OSError, GuildboardError) as error:
            cause = f"{error.strerror}: {error.filename}" if isinstance(error, OSError) else error
            run = replace(run, state="failed", ending=f"{NOT_STARTED}: {cause}")
        for _ in range(_TRIES_TO_SAVE):
            with suppress(OSError):
                if run.state == "passed" and not run.record:
                    run.remove()
                else:
                    run.save()
                break
            time.sleep(1)


if __name__ == "__main__":
    main()
