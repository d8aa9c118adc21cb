"""Keys, pastes and clicks wait here, so that each is taken in the order in which it was made."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from textual import events
from textual.message import Message


@dataclass
class HintClicked(Message):
    """A click on a hint. It stands for a command's id or, while a dialog is open, for a key."""

    target: str


@dataclass
class RowClicked:
    """A click on a row or a pane, with what it does when its turn comes."""

    select: Callable[[], None]
    opens: bool = False


Input = events.Key | events.Paste | HintClicked | RowClicked


class InputQueue:
    def __init__(self, intercept: Callable[[events.Key], Awaitable[bool]]) -> None:
        """`intercept` takes the keys that mean the same everywhere."""
        self._queue: asyncio.Queue[Input] = asyncio.Queue()
        self._intercept = intercept
        self._waiting = False

    @property
    def idle(self) -> bool:
        """Whether everything that was typed has been dealt with."""
        return self._waiting and self._queue.empty()

    def put(self, item: Input) -> None:
        self._queue.put_nowait(item)

    async def next(self) -> Input:
        while True:
            await asyncio.sleep(0)  # a flood of keys must not keep the screen from being drawn
            self._waiting = True
            item = await self._queue.get()
            self._waiting = False
            if not (isinstance(item, events.Key) and await self._intercept(item)):
                return item


def typed_text(event: events.Key) -> str:
    """What the key puts into a field, if anything."""
    character = event.character or ""
    modified = "+" in event.key.removeprefix("shift+") and len(event.key) > 1
    return "" if modified or character < " " or character == "\x7f" else character
