"""Keys, pastes and clicks wait here, so that each is taken in the order in which it was made."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from textual import events
from textual.message import Message
from textual.widget import Widget

from guildboard.core.base.times import Clock


@dataclass
class HintClicked(Message):
    """A click on a hint. It stands for a command's id or, while a dialog is open, for a key."""

    target: str


@dataclass
class RowClicked(Message):
    """A click or a wheel step, with what selects the thing that was drawn there at that moment."""

    widget: Widget
    select: Callable[[], None]
    opens: bool = False


Input = events.Key | events.Paste | HintClicked | RowClicked


class Changed(Message):
    """Another thread has something new to show."""

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Changed)


def moment() -> float:
    """Now, on the steady clock that stamps each input's `time`."""
    return Message().time


class InputQueue:
    def __init__(self, intercept: Callable[[events.Key], Awaitable[bool]], clock: Clock) -> None:
        """`intercept` takes the keys that mean the same everywhere."""
        self._queue: deque[tuple[Input, datetime]] = deque()
        self._arrived = asyncio.Event()
        self._intercept = intercept
        self._clock = clock
        self._waiting = False
        self._closed = False
        self._drop_before = 0.0
        self._dropped: Callable[[Input], None] = lambda _: None
        self.latest_time = 0.0
        """When the input that is being dealt with arrived."""

    @property
    def idle(self) -> bool:
        """Whether everything that was typed has been dealt with."""
        return self._waiting and not self._queue

    @property
    def unanswered_since(self) -> datetime | None:
        return self._queue[0][1] if self._queue else None

    def put(self, item: Input) -> None:
        self._queue.append((item, self._clock()))
        self._arrived.set()

    def busy(self) -> None:
        """The wait for input has been cancelled."""
        self._waiting = False

    def close(self) -> None:
        """No input is taken after this."""
        self._closed = True

    def drop_before(self, time: float, dropped: Callable[[Input], None]) -> None:
        self._drop_before = time
        self._dropped = dropped

    def take_out_since(self, time: float) -> list[Input]:
        """Remove from the queue what has arrived since then, all but ctrl+c, and return it."""
        late = [it for it in self._queue if it[0].time >= time and getattr(it[0], "key", "") != "ctrl+c"]
        for each in late:
            self._queue.remove(each)
        return [item for item, _ in late]

    async def next(self, wanted: Callable[[Input], bool] | None = None) -> Input:
        """With `wanted`, this waits until the first in the queue is such a one."""
        while True:
            await asyncio.sleep(0)  # a flood of keys must not keep the screen from being drawn
            self._waiting = wanted is None
            while self._closed or not self._queue or (wanted and not wanted(self._queue[0][0])):
                self._arrived.clear()
                await self._arrived.wait()
            self._waiting = False
            item, _ = self._queue.popleft()
            key = item if isinstance(item, events.Key) else None
            if item.time < self._drop_before and not (key and key.key == "ctrl+c"):
                self._dropped(item)
            elif not (key and await self._intercept(key)):
                self.latest_time = item.time
                return item


def typed_text(event: events.Key) -> str:
    """What the key puts into a field, if anything."""
    character = event.character or ""
    modified = "+" in event.key.removeprefix("shift+") and len(event.key) > 1
    return "" if modified or character < " " or character == "\x7f" else character


def in_words(items: Sequence[Input]) -> str:
    """Text as it was typed or pasted, and each other key by its name."""

    def words(item: Input) -> str:
        if isinstance(item, events.Key):
            return typed_text(item) or f"‹{item.key}›"
        return item.text.replace("\r", "\n") if isinstance(item, events.Paste) else "‹click›"

    return "".join(map(words, items))


@dataclass
class BackgroundReported(Message):
    """The terminal has said what colour its background is."""

    light: bool


class WideSymbolsReported(Message):
    """The terminal gives two cells to symbols such as `●`."""
