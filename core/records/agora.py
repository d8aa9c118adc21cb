"""Agora: games, and the plays in which they are thought through."""

from collections.abc import Iterator
from typing import Annotated

from guildboard.core.kinds import GAMES, PLAYS, Place
from guildboard.core.records import fields as f
from guildboard.core.records.base import Entry, Identified, Raw, Record, Warn, entry

_IN_A_MOVE = ("id", "at", "by", "text")
STATES = f.Vocabulary(PLAYS.states)


class Game(Record):
    slug: f.Required
    kind: Annotated[str, f.Vocabulary(GAMES.states, open_ended=True)]
    title: f.Text = ""
    created_at: f.Time = None
    created_by: f.Who = "unknown"
    description: f.MaybeText = None

    @classmethod
    def lift(cls, raw: Raw, place: Place, warn: Warn) -> None:
        raw["slug"] = raw.get("slug") or place.stem
        raw["kind"] = raw.get("kind") or "quest"

    def doubts(self, place: Place) -> Iterator[str]:
        if self.slug != place.stem:
            yield f"`slug` is {self.slug}, unlike the file's name"

    @property
    def key(self) -> str:
        return self.slug


@entry
class Move(Entry):
    id: f.Text
    at: f.Time = None
    by: f.Who
    text: f.Text


@entry
class Suspension(Entry):
    at: f.Time = None
    by: f.Who
    cliff: f.Text
    invitation: f.Text


@entry
class Resume(Entry):
    at: f.Time = None
    by: f.Who
    note: f.MaybeText = None


Suspensions = Annotated[tuple[Suspension, ...], f.entries(Suspension)]
Resumes = Annotated[tuple[Resume, ...], f.entries(Resume)]


def open_cliff(suspensions: tuple[Suspension, ...], resumes: tuple[Resume, ...]) -> Suspension | None:
    """Each resume answers the suspension at the same position."""
    return suspensions[len(resumes)] if len(suspensions) > len(resumes) else None


class Play(Identified):
    id: Annotated[str, f.identifier()]
    game: f.Text
    state: Annotated[str, STATES]
    started_at: f.Time = None
    started_by: f.Who = "unknown"
    moves: Annotated[tuple[Move, ...], f.entries(Move)] = ()
    suspensions: Suspensions = ()
    resumes: Resumes = ()
    concluded_at: f.Time = None
    concluded_by: f.MaybeWho = None
    concluded_note: f.MaybeText = None

    @classmethod
    def lift(cls, raw: Raw, place: Place, warn: Warn) -> None:
        if not raw.get("id"):
            warn("`id` is missing; the file's name stands in")
            raw["id"] = place.stem
        if not place.folder:
            warn("guild-cli does not list a play outside its game's folder")
        elif raw.get("game", place.folder) != place.folder:
            warn(f"`game` is {raw['game']}, but the file is in {place.folder}/, which wins")
        for number, move in enumerate(raw["moves"] if isinstance(raw.get("moves"), list) else (), 1):
            if isinstance(move, dict) and (lacking := [key for key in _IN_A_MOVE if move.get(key) is None]):
                warn(f"guild-cli drops move {number}, which lacks `{'`, `'.join(lacking)}`")
        raw["game"] = place.folder or raw.get("game", "unknown")
        raw["state"] = raw.get("state") or "playing"

    @property
    def key(self) -> str:
        return f"{self.game}/{self.id}"

    @property
    def revision(self) -> tuple[int, ...]:
        return len(self.moves), len(self.suspensions), len(self.resumes)

    @property
    def cliff(self) -> Suspension | None:
        return open_cliff(self.suspensions, self.resumes) if self.state == "suspended" else None
