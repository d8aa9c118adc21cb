"""Processes that parse files. A worker ends when its input does, so none outlives us."""

import marshal
import os
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE

from guildboard.core.collector import short_run
from guildboard.core.kinds import BY_SOURCE, Kind
from guildboard.core.store.code_version import code_version
from guildboard.core.store.packing import Packed

Job = Future[list[Packed] | None]
"""None if its worker died, or could not be started."""

_START = "from guildboard.core.store.workers import serve; serve()"


class Workers:
    """Each process has a thread that feeds it from one queue."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._waiting: SimpleQueue[tuple[bytes, Job] | None] = SimpleQueue()
        self._started: list[tuple[subprocess.Popen[bytes], threading.Thread]] = []

    def give(self, kind: Kind, files: list[tuple[str, bytes]]) -> Job:
        if len(self._started) < self.most:
            self._start()
        job: Job = Future()
        if self._started:
            self._waiting.put((_message((kind.source_id, files)), job))
        else:
            job.set_result(None)
        return job

    def end(self) -> None:
        for process, _ in self._started:
            process.kill()
            self._waiting.put(None)
        for _, thread in self._started:
            thread.join()

    def _start(self) -> None:
        # With -P, nothing is imported from the working directory, which may be an agent's.
        command = [sys.executable, "-P", "-c", _START, code_version().hex()]
        environment = {**os.environ, "PYDANTIC_DISABLE_PLUGINS": "1"}  # looking for them slows the start
        try:
            process = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
        except OSError:
            self.most = len(self._started)
            return
        thread = threading.Thread(target=self._feed, args=[process], name="worker", daemon=True)
        thread.start()
        self._started.append((process, thread))

    def _feed(self, process: subprocess.Popen[bytes]) -> None:
        with suppress(OSError), process:
            for message, job in iter(self._waiting.get, None):
                answer = None
                try:
                    answer = _ask(process, message)
                except Exception:  # whatever it was, the reader must not wait for ever
                    process.kill()
                job.set_result(answer)


def _ask(process: subprocess.Popen[bytes], message: bytes) -> list[Packed]:
    assert process.stdin and process.stdout
    process.stdin.write(message)
    process.stdin.flush()
    answer: list[Packed] = marshal.loads(marshal.load(process.stdout))
    return answer


def _message(value: tuple[str, list[tuple[str, bytes]]] | list[Packed]) -> bytes:
    """One `bytes`, which `marshal` reads in one piece."""
    return marshal.dumps(marshal.dumps(value))


def serve() -> None:
    with suppress(EOFError), short_run():
        from guildboard.core.store.parsing import parse_packed

        while sys.argv[1] == code_version().hex():  # not if we were upgraded under a running workbench
            source_id, files = marshal.loads(marshal.load(sys.stdin.buffer))
            sys.stdout.buffer.write(_message(parse_packed(BY_SOURCE[source_id], files)))
            sys.stdout.buffer.flush()
