"""A root that counts as large, and whose closed requests are read only when the test says so."""

import threading

from guildboard.core.store import reader, scan
from guildboard.core.store.files import DISK, read_file

CLOSED = 9


class SlowRoot:
    def __init__(self, guild, monkeypatch):
        self.closed = [guild.request(100 + number, "completed") for number in range(CLOSED)]
        self.reads = 0
        self._allowed = threading.Semaphore(0)
        monkeypatch.setattr(reader, "_LARGE_STORE", CLOSED - 1)
        monkeypatch.setattr(scan, "_FILES_IN_A_PIECE", 1)
        monkeypatch.setattr(DISK, "read", self._read)

    def allow(self, files):
        self._allowed.release(files)

    def finish(self):
        self.allow(10_000)

    def _read(self, path, **options):
        if threading.current_thread().name == "reader" and any(key in str(path) for key in self.closed):
            assert self._allowed.acquire(timeout=30)
            self.reads += 1
        return read_file(path, **options)
