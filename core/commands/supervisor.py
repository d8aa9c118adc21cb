"""The process that stays with a background command, keeps its log short, and notes how it ended."""

import json
import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from typing import IO

from guildboard.core.user.runs import Run

MOST_LOG_BYTES = 2**20
_END_BYTES = 2000
_LAST_WORDS_SECONDS = 0.5


def end_of(log: Path, size: int) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - size))
            return file.read(size).decode(errors="replace")
    except OSError:
        return ""


def _copy(output: IO[bytes], log: Path) -> None:
    with log.open("a+b", buffering=0) as file:
        while data := os.read(output.fileno(), 2**16):
            if file.tell() + len(data) > MOST_LOG_BYTES:
                file.seek(-MOST_LOG_BYTES // 2, os.SEEK_END)
                data = b"[earlier output was dropped]\n" + file.read() + data
                file.truncate(0)
            file.write(data)


def main() -> None:
    """The job comes on standard input, and only once this process is on record."""
    job = json.loads(sys.stdin.read() or "null")
    if job is None:
        return
    run = Run(**job["run"])
    try:
        process = subprocess.Popen(
            job["command"],
            cwd=job["folder"],
            env=job["environment"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except OSError as error:
        ending = f"could not be started: {error.strerror}: {error.filename}"
        replace(run, state="failed", ending=ending).save()
        return
    run.watched_by(os.getpid(), process.pid).save()

    # What the command has left running may hold the pipe, so this outlasts the note of its exit.
    copying = threading.Thread(target=_copy, args=[process.stdout, run.log])
    copying.start()
    status = process.wait()
    copying.join(_LAST_WORDS_SECONDS)
    if status:
        ending = f"failed with exit {status}" if status > 0 else f"was ended by signal {-status}"
        replace(run, state="failed", ending=ending, output=end_of(run.log, _END_BYTES)).save()
    else:
        run.remove()


if __name__ == "__main__":
    main()
