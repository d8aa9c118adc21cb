"""A ctx record: one fact that the guild wants to remember."""

import re
from collections.abc import Iterator
from typing import Annotated

from guildboard.core.kinds import Place
from guildboard.core.records import fields as f
from guildboard.core.records.base import Dated, Raw, Warn

TAG = r"[a-z][a-z0-9-]{0,15}:[a-z0-9][a-z0-9-]{0,47}"


class Ctx(Dated):
    id: Annotated[str, f.identifier("ctx-")]
    created_at: f.Time = None
    created_by: f.Who = "unknown"
    fact: f.Text = ""
    tags: f.Texts = ()
    supersedes: f.MaybeText = None

    @classmethod
    def lift(cls, raw: Raw, place: Place, warn: Warn) -> None:
        super().lift(raw, place, warn)
        if isinstance(raw.get("tags"), list):
            raw["tags"] = [tag for tag in raw["tags"] if isinstance(tag, str)]

    def doubts(self, place: Place) -> Iterator[str]:
        yield from super().doubts(place)
        if self.supersedes == self.id:
            yield "`supersedes` names the record itself"
        for tag in self.tags:
            if not re.fullmatch(TAG, tag):
                yield f"the tag {tag} is not prefix:value; guild-cli would not read it"
