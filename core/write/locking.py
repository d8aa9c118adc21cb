"""Taking, reclaiming and releasing `.guild-lock`."""

import hashlib
import json
import os
import random
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from guildboard import __version__
from guildboard.core.errors import LockBusyError, UnreadableError
from guildboard.core.store.files import read_file
from guildboard.core.store.lock import LOCK_NAME, MALFORMED_GRACE_SECONDS, read_lock
from guildboard.core.times import stamp, utc_now
from guildboard.core.write.change import temporary_file

PATIENCE_SECONDS = 2.0


@contextmanager
def holding_lock(content_root: Path, *, actor: str, passage: str, verb: str) -> Iterator[None]:
    """Hold the lock, or raise `LockBusyError` naming who does.

    Other processes compare `started_at` with the boot time, so the lock always goes by the real clock.
    """
    path = content_root / LOCK_NAME
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        lock = read_lock(content_root, utc_now())
        payload = _payload(actor, passage, verb)
        if (lock.state == "free" or (lock.state == "stale" and reclaim(content_root))) and _publish(
            path, payload
        ):
            break
        # A malformed lock turns stale within its grace period, which is worth waiting out.
        if time.monotonic() > deadline + (MALFORMED_GRACE_SECONDS if lock.malformed else 0):
            holder = "another writer" if lock.state == "free" else lock.describe(utc_now())
            raise LockBusyError(f"the lock is held by {holder}. Nothing was written; try again")
        time.sleep(random.uniform(0.002, 0.02))
    try:
        yield
    finally:
        with suppress(OSError, UnreadableError):
            if read_file(path) == payload:
                path.unlink()


def reclaim(content_root: Path) -> bool:
    """Remove the lock if it is stale. True if it is gone now."""
    from filelock import FileLock, Timeout  # slow to import, and rarely needed

    name = hashlib.sha256(os.fsencode(os.path.realpath(content_root))).hexdigest()[:32]
    guard = user_cache_path("guildboard", appauthor=False) / "reclaim" / name
    guard.parent.mkdir(parents=True, exist_ok=True)
    with suppress(Timeout), FileLock(guard, timeout=PATIENCE_SECONDS):
        lock = read_lock(content_root, utc_now())
        # The holder may have let go and exited between our read and our look at its pid.
        if lock.state == "stale" and read_lock(content_root, utc_now()).identity == lock.identity:
            _remove(content_root / LOCK_NAME)
            return True
        return lock.state == "free"
    return False


def _remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
    elif any(path.iterdir()):  # whatever is in there is not ours to delete
        path.rename(path.with_name(f"{LOCK_NAME}.stale-{os.urandom(4).hex()}"))
    else:
        path.rmdir()


def _publish(path: Path, payload: bytes) -> bool:
    """Link a filled file into place: guild-cli would steal a lock that it finds empty."""
    with temporary_file(path, payload, durable=False) as temporary:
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
        "actor": actor,
        "host": socket.gethostname(),
        "cwd": cwd,
        "passage": passage,
        "guild_cli_version": f"guildboard/{__version__}",
    }
    return (json.dumps(fields, indent=2) + "\n").encode()
