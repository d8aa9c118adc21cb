"""Where the unknown files of one read are parsed: here if they are few, else on workers."""

import os
from collections import deque
from collections.abc import Iterable
from itertools import chain, islice
from typing import TYPE_CHECKING

from guildboard.core.kinds import Kind
from guildboard.core.store.batches import Batch, ReadFile, batched
from guildboard.core.store.packing import Packed

if TYPE_CHECKING:
    from guildboard.core.store.pool import Job, Pool

_MOST_WORKERS = 4
"""Each costs memory, and a quota may allow far fewer cores than are visible."""
_WORTH_WORKERS = 12
"""In batches. For fewer, starting a worker takes as long as the parsing."""
_MANY_FILES = 1200
"""As many as those batches hold."""
_BATCHES_AHEAD = 6
"""For each worker, so that none waits while we store what another has parsed."""


Done = Iterable[tuple[ReadFile, Packed]]


class Parsers:
    """Workers that one store needed serve the later stores too, until `close`."""

    def __init__(self) -> None:
        self._pool: Pool | None = None

    def expect(self, files: int) -> None:
        """If that many are unknown for sure, the workers can start while the first are read."""
        if files >= _MANY_FILES:
            self._start_workers()

    def parse(self, kind: Kind, files: Iterable[ReadFile]) -> Done:
        batches = batched(files)
        first = list(islice(batches, _WORTH_WORKERS))
        if len(first) == _WORTH_WORKERS:
            self._start_workers()
        if self._pool:
            return _on_workers(self._pool, kind, chain(first, batches))
        return chain.from_iterable(_finished(kind, batch) for batch in chain(first, batches))

    def close(self) -> None:
        if self._pool:
            self._pool.end()
        self._pool = None

    def _start_workers(self) -> None:
        if not self._pool and (cores := _cores()) > 1:
            from guildboard.core.store.pool import Pool

            self._pool = Pool(min(cores, _MOST_WORKERS), at_once=_WORTH_WORKERS)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_workers(pool: "Pool", kind: Kind, batches: Iterable[Batch]) -> Done:
    given: deque[tuple[Batch, Job]] = deque()
    for batch in batches:
        given.append((batch, pool.give(kind, _contents(batch))))
        if len(given) > _BATCHES_AHEAD * pool.most:
            yield from _finished(kind, *given.popleft())
    while given:
        yield from _finished(kind, *given.popleft())


def _finished(kind: Kind, batch: Batch, job: "Job | None" = None) -> Done:
    """What no worker has parsed is parsed here."""
    results = job.result() if job else None
    if results is None:
        from guildboard.core.store.parsing import parse_packed

        results = parse_packed(kind, _contents(batch))
    return zip(batch, results, strict=True)


def _contents(batch: Batch) -> list[tuple[str, bytes]]:
    return [(name, data) for name, _, data in batch]
