"""A member of the guild."""

from collections.abc import Iterator
from typing import Annotated

from guildboard.core.kinds import Place
from guildboard.core.records import fields as f
from guildboard.core.records.base import Raw, Record, Warn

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
