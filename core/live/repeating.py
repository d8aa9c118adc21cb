"""A thread that does one piece of work again and again, until it is stopped."""

import threading
import time

REST_PER_SECOND_OF_WORK = 10
"""So that following a large root takes a tenth of a core at most."""


class Repeating:
    def __init__(self, name: str) -> None:
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._woken = threading.Event()
        self._stopped = threading.Event()

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self._stopped.set()
        self._woken.set()

    def _work(self) -> None:
        """It must not raise, since nobody would learn that the thread has died."""
        raise NotImplementedError

    def _wait_until_next_run(self, cooldown_seconds: float) -> None:
        """Returns when the work is due again, and soon after `stop`."""
        self._woken.wait(1)

    def _run(self) -> None:
        while not self._stopped.is_set():
            started = time.monotonic()
            self._work()
            self._wait_until_next_run(REST_PER_SECOND_OF_WORK * (time.monotonic() - started))
            self._woken.clear()
