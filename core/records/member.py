"""A member of the guild, and their inbox. Messages have no id, so we name each by what it says."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated

from pydantic import Field

from guildboard.core.kinds import Place
from guildboard.core.records import fields as f
from guildboard.core.records.base import Entry, Raw, Record, Warn, entry

CAPACITY = 500
LONGEST_DISPLAY_NAME = 64
_WORDS = ("core", "professional", "assignee", "trial", "special", "host")
_ALIASES = {"try": "trial", "tryout": "trial", "assigned": "assignee"}
_ALIASES |= dict.fromkeys(("pro", "prof", "member"), "professional")
CATEGORIES = f.Vocabulary(_WORDS, _ALIASES, open_ended=True)


class Member(Record):
    name: f.Name
    category: Annotated[str, CATEGORIES]
    active: f.Flag = True
    display_name: f.MaybeText = None

    @classmethod
    def lift(cls, raw: Raw, place: Place, warn: Warn) -> None:
        raw["name"] = raw.get("name") or place.stem
        raw["category"] = raw.get("category") or "core"
        if "displayName" in raw:
            raw["display_name"] = raw.pop("displayName")
        if isinstance(raw.get("display_name"), str):
            raw["display_name"] = raw["display_name"].strip()

    def doubts(self, place: Place) -> Iterator[str]:
        if self.name != place.stem.lower():
            yield f"`name` is {self.name}, unlike the file's name, so guild-cli takes neither for a member"
        if len(self.display_name or "") > LONGEST_DISPLAY_NAME:
            yield "`display_name` is longer than the 64 characters that guild-cli reads"

    @property
    def loads_in_guild_cli(self) -> bool:
        return self.category in CATEGORIES.words and len(self.display_name or "") <= LONGEST_DISPLAY_NAME

    @property
    def key(self) -> str:
        return self.name


@entry
class Mail(Entry):
    from_: Annotated[f.Who, Field(alias="from")] = ""
    to: f.Who = ""
    type: f.Text = "message"
    text: f.Text = ""
    at: f.Time = None
    read: f.Flag = False
    related: f.MaybeText = None
    invoked_by: f.MaybeWho = None
    expects_response: f.MaybeFlag = None
    read_at: f.Time = None
    read_by: f.MaybeWho = None


class Inbox(Record):
    owner: str
    """From the file's name; not a stored key."""
    messages: Annotated[tuple[Mail, ...], f.entries(Mail)] = ()
    version: f.Whole = 0

    @classmethod
    def lift(cls, raw: Raw, place: Place, warn: Warn) -> None:
        raw["owner"] = owner = place.stem.lower()
        if isinstance(raw.get("messages"), list):
            raw["messages"] = [
                {**message, "to": owner} if isinstance(message, dict) and not message.get("to") else message
                for message in raw["messages"]
            ]

    @property
    def key(self) -> str:
        return self.owner

    @property
    def revision(self) -> int:
        return self.version

    @property
    def unread(self) -> int:
        return sum(not message.read for message in self.messages)

    @cached_property
    def identities(self) -> tuple[str, ...]:
        """A hash for each message that survives the shift in position when a full inbox is trimmed."""
        seen: Counter[str] = Counter()
        hashes = []
        for message in self.messages:
            said = f"{message.from_}\0{message.at}\0{message.type}\0{message.text}"
            seen[said] += 1
            hashes.append(hashlib.sha256(f"{said}\0{seen[said]}".encode(errors="replace")).hexdigest()[:12])
        return tuple(hashes)

    def part(self, identity: str | None) -> Mail | None:
        return self._by_identity.get(identity)

    @cached_property
    def _by_identity(self) -> dict[str | None, Mail]:
        return dict(zip(self.identities, self.messages, strict=True))
