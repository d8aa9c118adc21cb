"""Files that have been read, in the lots in which they are looked up and parsed."""

from collections.abc import Iterable, Iterator

ReadFile = tuple[str, bytes, bytes]
"""Its name, its digest and its bytes."""
Batch = list[ReadFile]

_BATCH_FILES = 100
_BATCH_BYTES = 160_000


def batched(files: Iterable[ReadFile]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for file in files:
        batch.append(file)
        size += len(file[-1])
        if len(batch) == _BATCH_FILES or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
