"""Every switch of the garbage collector. Rows hold no cycles, so collecting among them only costs time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 20_000


@contextmanager
def short_run() -> Iterator[None]:
    """Around a command. One that keeps running calls `long_run` once it has started."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # or the exit would walk every row


def long_run() -> None:
    gc.freeze()
    gc.enable()


@contextmanager
def building_rows() -> Iterator[None]:
    """A large batch is then left out of later collections, each of which would delay a key."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY_OBJECTS:
            gc.freeze()
        if was_on:
            gc.enable()


def release_rows() -> None:
    """When a root has been left. Its screen is full of cycles, and would keep its rows alive."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
