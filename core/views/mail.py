"""A message as a row and a detail."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from guildboard.core.records.inbox import Inbox, Message
from guildboard.core.store.contents import Filed
from guildboard.core.text import headline
from guildboard.core.times import local_time
from guildboard.core.views.doc import Doc
from guildboard.core.views.item import Cell, Happening, Item, Order, actor_cell

if TYPE_CHECKING:
    from guildboard.core.views.board import Board


class MessageItem(Item[Inbox]):
    __slots__ = ("identity", "message")
    kind = "message"

    def __init__(self, file: Filed[Inbox], message: Message, identity: str) -> None:
        self.message, self.identity = message, identity
        super().__init__(file)

    @classmethod
    def of(cls, file: Filed[Inbox]) -> Iterable[MessageItem]:
        inbox = file.record
        return [cls(file, *each) for each in zip(inbox.messages, inbox.identities, strict=True)]

    def _order(self) -> Order:
        return self._ranked(int(self.message.read), oldest_first=not self.message.read)

    @property
    def id(self) -> str:
        return f"{self.record.owner}/{self.identity}"

    @property
    def part(self) -> str:
        return self.identity

    @property
    def content(self) -> Message:
        return self.message

    @property
    def title(self) -> str:
        return headline(self.message.text)

    @property
    def state(self) -> str:
        return "read" if self.message.read else "unread"

    @property
    def at(self) -> str | None:
        return self.message.at

    @property
    def done(self) -> bool:
        return self.message.read

    def cells(self, board: Board) -> list[Cell]:
        state = Cell("○ read", "faint", 8) if self.message.read else Cell("● unread", "warn", 8)
        return [state, actor_cell(self.message.from_), Cell(f"→ {self.record.owner}", "faint", 8)]

    def brief(self) -> list[Cell]:
        kind = "reply due" if self.message.expects_response else self.message.type
        return [Cell(kind, "faint", 10), actor_cell(self.message.from_)]

    def facet(self, key: str) -> Collection[str | None]:
        match key:
            case "from" | "by":
                return (self.message.from_,)
            case "to":
                return (self.record.owner,)
        return super().facet(key)

    def prose(self) -> Iterable[str | None]:
        return (self.message.related, self.message.text)

    def happenings(self) -> Iterator[Happening]:
        message, owner = self.message, self.record.owner
        yield Happening(0, message.at, message.from_, "→", "accent", f"wrote to {owner}")
        if message.read and message.read_at:
            yield Happening(1, message.read_at, message.read_by or owner, "○", "faint", "marked read")

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        message = self.message
        doc.facts(
            from_=message.from_,
            to=message.to,
            type=None if message.type == "message" else message.type,
            sent=local_time(message.at, board.now),
            invoked_by=message.invoked_by,
        )
        doc.labelled("related", message.related)
        if message.expects_response:
            doc.prose("! expects a response", "warn")
        doc.gap()
        doc.prose(message.text)
        doc.gap()
        if message.read:
            doc.facts(read=local_time(message.read_at, board.now), by=message.read_by)
        doc.unknown(message.unknown)
