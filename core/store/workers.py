"""Parsing many files on every core. A worker ends when its input does, so none outlives us."""

import marshal
import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice

from guildboard.core.collector import short_run
from guildboard.core.kinds import BY_SOURCE, Kind
from guildboard.core.store.code_version import code_version
from guildboard.core.store.packing import Packed, pack

Batch = list[tuple[str, bytes]]
"""Files by name, with their bytes."""
Done = tuple[Batch, list[Packed]]

_BATCH_FILES = 200
_BATCH_BYTES = 1 << 20
_WORTH_WORKERS = 8
"""In batches. For fewer, starting a worker takes as long as the parsing."""
_START = "from guildboard.core.store.workers import serve; serve()"


def parse_all(kind: Kind, files: Iterable[tuple[str, bytes]]) -> Iterator[Done]:
    batches = _batches(files)
    first = list(islice(batches, _WORTH_WORKERS))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    rest = chain(first, batches)
    if len(first) == _WORTH_WORKERS and cores > 1:
        yield from _on_workers(kind, rest, cores)
    yield from ((batch, _parse(kind, batch)) for batch in rest)


def _batches(files: Iterable[tuple[str, bytes]]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for file in files:
        batch.append(file)
        size += len(file[1])
        if len(batch) == _BATCH_FILES or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _parse(kind: Kind, batch: Batch) -> list[Packed]:
    from guildboard.core.store.parsing import parse_rows

    return [pack(parse_rows(kind, name, data)) for name, data in batch]


class _Worker:
    """Has one batch at a time. If it dies, that batch and its later ones are parsed here."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._batch: Batch = []
        # With -P, nothing is imported from the working directory, which may be an agent's.
        command = [sys.executable, "-P", "-c", _START, kind.source_id, code_version().hex()]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )

    def give(self, batch: Batch) -> None:
        assert self._process.stdin
        self._batch = batch
        with suppress(OSError):
            self._process.stdin.write(marshal.dumps(marshal.dumps(batch)))
            self._process.stdin.flush()

    def take(self) -> Done:
        assert self._process.stdout
        try:
            return self._batch, [Packed(*each) for each in marshal.loads(marshal.load(self._process.stdout))]
        except (EOFError, ValueError, TypeError):
            self._process.kill()
            return self._batch, _parse(self._kind, self._batch)

    def end(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass


def _on_workers(kind: Kind, batches: Iterator[Batch], cores: int) -> Iterator[Done]:
    """Leaves the batches alone if no worker can be started."""
    with ExitStack() as stack:
        idle: list[_Worker] = []
        with suppress(OSError):
            for _ in range(cores):
                idle.append(_Worker(kind))
                stack.callback(idle[-1].end)
        busy: deque[_Worker] = deque()
        for batch in batches if idle else ():
            done = [] if idle else [busy[0].take()]
            busy.append(idle.pop() if idle else busy.popleft())
            busy[-1].give(batch)
            yield from done
        yield from (worker.take() for worker in busy)


def serve() -> None:
    """Each message is one `bytes`, which `marshal` reads in one piece."""
    source_id, version = sys.argv[1:]
    with suppress(EOFError), short_run():
        while version == code_version().hex():  # not if we were upgraded under a running workbench
            batch = marshal.loads(marshal.load(sys.stdin.buffer))
            answer = [tuple(each) for each in _parse(BY_SOURCE[source_id], batch)]
            sys.stdout.buffer.write(marshal.dumps(marshal.dumps(answer)))
            sys.stdout.buffer.flush()
