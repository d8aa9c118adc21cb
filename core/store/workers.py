"""Where the unknown files of one read are parsed: here if they are few, else on worker processes."""

import marshal
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any

from guildboard.core.base.collector import short_run
from guildboard.core.base.programs import start_our_own
from guildboard.core.kinds import BY_SOURCE, REQUESTS, Kind
from guildboard.core.store import parsing
from guildboard.core.store.parsing import Packed, code_version

ReadFile = tuple[str, bytes, bytes]
"""Its name, its digest and its bytes."""
Done = Iterator[tuple[ReadFile, Packed]]

_BATCH_FILES = 100
_BATCH_BYTES = 160_000
_MOST_WORKERS = 4
"""Each costs memory, and a quota may allow far fewer cores than are visible."""
_WORTH_WORKERS = 12
"""In batches. For fewer, starting a worker takes as long as the parsing."""
_MANY_FILES = _WORTH_WORKERS * _BATCH_FILES
_BATCHES_AHEAD = 6
"""For each worker, so that none waits while we store what another has parsed."""
_START = "from guildboard.core.store.workers import serve; serve()"


class FileBatch:
    """Files of one store that are looked up, or parsed, together."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.files: list[ReadFile] = []
        self.answer: SimpleQueue[list[Packed] | None] | None = None
        """Set once a worker has the batch. It gets None if that worker dies."""
        self._size = 0

    def add(self, file: ReadFile) -> None:
        self.files.append(file)
        self._size += len(file[-1])

    @property
    def full(self) -> bool:
        return len(self.files) >= _BATCH_FILES or self._size > _BATCH_BYTES

    def parsed(self) -> Done:
        """What no worker has parsed is parsed here."""
        results = self.answer.get() if self.answer else None
        if results is None:
            results = [parsing.parse_packed(self.kind, name, data) for name, _, data in self.files]
        return zip(self.files, results, strict=True)


def batched(kind: Kind, files: Iterable[ReadFile]) -> Iterator[list[ReadFile]]:
    batch = FileBatch(kind)
    for file in files:
        batch.add(file)
        if batch.full:
            yield batch.files
            batch = FileBatch(kind)
    if batch.files:
        yield batch.files


class Workers:
    """Takes the files of one store at a time. Processes that one store needed serve the later ones too."""

    def __init__(self) -> None:
        self._filling: FileBatch | None = None
        self._full: deque[FileBatch] = deque()
        self._jobs: SimpleQueue[FileBatch | None] = SimpleQueue()
        self._started: list[tuple[subprocess.Popen[bytes], threading.Thread]] = []
        self._tried = False

    def expect(self, files: int) -> None:
        """If that many are unknown for sure, the processes can start while the first are read."""
        if files >= _MANY_FILES:
            self._start_all()

    def give(self, kind: Kind, files: Iterable[ReadFile]) -> Done:
        """Yields earlier files as they are done. `rest` yields the others."""
        for file in files:
            self._filling = self._filling or FileBatch(kind)
            self._filling.add(file)
            if self._filling.full:
                self._end_batch()
                if len(self._full) > max(_WORTH_WORKERS, _BATCHES_AHEAD * len(self._started)):
                    yield from self._full.popleft().parsed()

    def rest(self) -> Done:
        self._end_batch()
        while self._full:
            yield from self._full.popleft().parsed()

    def close(self) -> None:
        for process, _ in self._started:
            process.kill()
            self._jobs.put(None)
        for _, thread in self._started:
            thread.join()

    def _end_batch(self) -> None:
        if self._filling:
            self._full.append(self._filling)
        self._filling = None
        if len(self._full) >= _WORTH_WORKERS:
            self._start_all()
        for batch in self._full if self._started else ():
            if batch.answer is None:
                batch.answer = SimpleQueue()
                self._jobs.put(batch)

    def _start_all(self) -> None:
        if self._tried:
            return
        self._tried = True
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        with suppress(OSError):  # we then go on with those that did start
            for _ in range(min(cores, _MOST_WORKERS) if cores > 1 else 0):
                self._start()

    def _start(self) -> None:
        environment = {**os.environ, "PYDANTIC_DISABLE_PLUGINS": "1"}  # looking for them slows the start
        process = start_our_own("-c", _START, code_version().hex(), env=environment)
        thread = threading.Thread(target=self._feed, args=[process], name="worker", daemon=True)
        thread.start()
        self._started.append((process, thread))

    def _feed(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        with suppress(OSError), process:
            for batch in iter(self._jobs.get, None):
                assert batch.answer
                results = None
                try:
                    files = [(name, data) for name, _, data in batch.files]
                    send(process.stdin, (batch.kind.source_id, files))
                    results = receive(process.stdout)
                except Exception:  # whatever it was, the reader must not wait for ever
                    process.kill()
                batch.answer.put(results)


def send(pipe: IO[bytes], message: Any) -> None:
    """As one `bytes`, which `marshal` reads in one piece."""
    pipe.write(marshal.dumps(marshal.dumps(message)))
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    return marshal.loads(marshal.load(pipe))


def serve() -> None:
    """A worker's life. It ends when its input does, so none outlives us."""
    # With PYTHONUNBUFFERED set, `sys.stdout` drops the rest of a write that a stop cut short.
    with suppress(EOFError), short_run(), open(sys.stdout.fileno(), "wb", closefd=False) as answers:
        REQUESTS.code("rows")  # the models are imported while the reader is still reading the first batch
        while sys.argv[1] == code_version().hex():  # not if we were upgraded under a running workbench
            source_id, files = receive(sys.stdin.buffer)
            send(answers, [parsing.parse_packed(BY_SOURCE[source_id], *file) for file in files])
