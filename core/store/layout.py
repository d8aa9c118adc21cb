"""The stores of a content root: where each kind of record lives and what its files are called."""

import re
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from guildboard.core.records import request
from guildboard.core.records.agora import Game, Play
from guildboard.core.records.base import Record
from guildboard.core.records.ctx import Ctx
from guildboard.core.records.devil import DevilReview, Lense
from guildboard.core.records.fields import DAY_AND_NUMBER
from guildboard.core.records.inbox import Inbox
from guildboard.core.records.issue import Issue
from guildboard.core.records.member import Member
from guildboard.core.text import NAME

R = TypeVar("R", bound=Record, covariant=True)

SLUG = r"[a-z][a-z0-9-]{0,63}"
LISTING_CAP = 1000
UNCOVERED_STORES = ("sessions", "observations", "delta")


@dataclass(frozen=True, eq=False)
class Store(Generic[R]):
    source_id: str
    directory: str
    """Under the content root, unless the config moves it."""
    model: type[R]
    file_name: re.Pattern[str]
    """The names that guild-cli lists."""
    nested: bool = False
    """Whether records sit one folder down."""
    lifecycle: tuple[str, ...] = ()
    """The folders that a record moves through, in order."""
    capped: bool = False
    """Whether guild-cli stops listing a directory at `LISTING_CAP`."""


def _named(stem: str, suffix: str = "yaml") -> re.Pattern[str]:
    return re.compile(rf"{stem}\.{suffix}")


MEMBERS = Store("members", "members", Member, _named(NAME.pattern), capped=True)
REQUESTS = Store(
    "requests",
    "requests",
    request.Request,
    _named(DAY_AND_NUMBER),
    nested=True,
    lifecycle=tuple(request.STATES.words),
    capped=True,
)
ISSUES = Store("issues", "issues", Issue, _named(f"i-{DAY_AND_NUMBER}"), capped=True)
INBOXES = Store("inbox", "inbox", Inbox, _named(NAME.pattern))
GAMES = Store("agora_games", "agora/games", Game, _named(SLUG))
PLAYS = Store("agora_plays", "agora/plays", Play, _named(DAY_AND_NUMBER), nested=True)
REVIEWS = Store("devil_reviews", "devil/reviews", DevilReview, _named(f"rev-{DAY_AND_NUMBER}"))
LENSES = Store("devil_lenses", "devil/lenses", Lense, _named(SLUG, "ya?ml"))
CTX = Store("ctx", "ctx", Ctx, _named(r"ctx-[0-9]{4}-[0-9]{2}-[0-9]{2}-[0-9]{3}"))

STORES: tuple[Store[Any], ...] = (MEMBERS, REQUESTS, ISSUES, INBOXES, GAMES, PLAYS, REVIEWS, LENSES, CTX)
