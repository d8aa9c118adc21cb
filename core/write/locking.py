"""Taking, reclaiming and releasing `.guild-lock`."""

import json
import os
import random
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from guildboard import __version__
from guildboard.core.base.errors import DeniedError, LockBusyError, UnreadableError
from guildboard.core.base.times import stamp, utc_now
from guildboard.core.store.files import read_file
from guildboard.core.store.lock import LOCK_NAME, MALFORMED_GRACE_SECONDS, Lock, read_lock
from guildboard.core.write.change import readable_like_folder, temporary_file

PATIENCE_SECONDS = 2.0
_RELEASE_TRIES = 10
_RETRY_SECONDS = 0.01
_releasing = threading.Lock()
_leftovers: dict[Path, bytes] = {}
"""Locks of ours that could not be removed, as on Windows while anyone has the file open."""


@contextmanager
def holding_lock(
    content_root: Path, actor: str, passage: str, verb: str, impatient: Callable[[], bool] = lambda: False
) -> Iterator[Lock | None]:
    """Hold the lock, or raise `LockBusyError` naming who does. Gives the stale lock that it took over.

    Other processes compare `started_at` with the boot time, so the lock always goes by the real clock.
    """
    path = content_root / LOCK_NAME
    deadline = time.monotonic() + PATIENCE_SECONDS
    reclaimed = None
    while True:
        _remove_leftover(path)
        lock = read_lock(content_root, utc_now())
        if lock.state == "stale":
            reclaimed = reclaim(content_root) or reclaimed
        payload = _payload(actor, passage, verb)
        if lock.state != "held" and _publish(path, payload):
            break
        # A malformed lock turns stale within its grace period, which is worth waiting out.
        if impatient() or time.monotonic() > deadline + (MALFORMED_GRACE_SECONDS if lock.malformed else 0):
            holder = "another writer" if lock.state == "free" else lock.describe(utc_now())
            raise LockBusyError(f"the lock is held by {holder}. Nothing was written; try again")
        time.sleep(random.uniform(0.002, 0.02))
    try:
        yield reclaimed
    finally:
        _release(path, payload)


def reclaim(content_root: Path) -> Lock | None:
    """Remove the lock if it is stale, and return it."""
    with _alone_in(content_root) as alone:
        lock = read_lock(content_root, utc_now())
        # The holder may have let go and exited between our read and our look at its pid.
        if alone and lock.state == "stale" and read_lock(content_root, utc_now()).identity == lock.identity:
            _remove(content_root / LOCK_NAME)
            return lock
    return None


@contextmanager
def _alone_in(folder: Path) -> Iterator[bool]:
    """Of two who reclaim at once, the slower would remove the lock that the faster has just taken.

    The folder itself is locked, which needs no file and works between users.
    """
    if sys.platform == "win32":
        yield True
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        failure = None
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:  # or else this file system has no such locks
            failure = error
        yield not isinstance(failure, BlockingIOError)
    finally:
        os.close(descriptor)


def _release(path: Path, payload: bytes) -> None:
    with _releasing:
        _leftovers[path] = payload
    for _ in range(_RELEASE_TRIES):
        if _remove_leftover(path):
            return
        time.sleep(_RETRY_SECONDS)

    def keep_trying() -> None:
        while not _remove_leftover(path):
            time.sleep(_RELEASE_TRIES * _RETRY_SECONDS)

    threading.Thread(target=keep_trying, name="lock release", daemon=True).start()


def _remove_leftover(path: Path) -> bool:
    """True once no lock of ours is left over there."""
    with _releasing:
        try:
            if path in _leftovers and read_file(path) == _leftovers[path]:
                path.unlink()
        except FileNotFoundError:
            pass
        except (OSError, DeniedError):
            return False
        except UnreadableError:  # whatever that is, it is not ours
            pass
        _leftovers.pop(path, None)
        return True


def _remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
    elif any(path.iterdir()):  # whatever is in there is not ours to delete
        path.rename(path.with_name(f"{LOCK_NAME}.stale-{os.urandom(4).hex()}"))
    else:
        path.rmdir()


def _publish(path: Path, payload: bytes) -> bool:
    """Link a filled file into place: guild-cli would steal a lock that it finds empty."""
    with temporary_file(path, payload, readable_like_folder, durable=False) as temporary:
        try:
            os.link(temporary, path)
        except FileExistsError:
            return False
    return True


def _payload(actor: str, passage: str, verb: str) -> bytes:
    try:
        cwd = os.getcwd()
    except FileNotFoundError:
        cwd = ""
    fields = {
        "pid": os.getpid(),
        "ppid": os.getppid(),
        "started_at": stamp(utc_now()),
        "verb": verb,
        "actor": actor or "(unset)",
        "host": socket.gethostname(),
        "cwd": cwd,
        "passage": passage,
        "guild_cli_version": f"guildboard/{__version__}",
    }
    return (json.dumps(fields, indent=2) + "\n").encode()
