"""Starting workers, feeding them and ending them."""

import os
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from subprocess import DEVNULL, PIPE

from guildboard.core.kinds import Kind
from guildboard.core.store.code_version import code_version
from guildboard.core.store.packing import Packed
from guildboard.core.store.worker import receive, send

Job = Future[list[Packed] | None]
"""None if its worker died, or could not be started."""

_START = "from guildboard.core.store.worker import serve; serve()"


class Pool:
    """Each process has a thread that feeds it from one queue."""

    def __init__(self, most: int, at_once: int) -> None:
        self.most = most
        self._waiting: SimpleQueue[tuple[object, Job] | None] = SimpleQueue()
        self._started: list[tuple[subprocess.Popen[bytes], threading.Thread]] = []
        for _ in range(min(most, at_once)):
            self._start()

    def give(self, kind: Kind, files: list[tuple[str, bytes]]) -> Job:
        if len(self._started) < self.most:
            self._start()
        job: Job = Future()
        if self._started:
            self._waiting.put(((kind.source_id, files), job))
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
        assert process.stdin and process.stdout
        with suppress(OSError), process:
            for message, job in iter(self._waiting.get, None):
                answer = None
                try:
                    send(process.stdin, message)
                    answer = receive(process.stdout)
                except Exception:  # whatever it was, the reader must not wait for ever
                    process.kill()
                job.set_result(answer)
