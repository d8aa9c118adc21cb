"""A record's steps with all their words, from which both its row and its detail are made."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from guildboard.core.records.base import Entry
from guildboard.core.references import ids_in
from guildboard.core.rows.row import PlainEvent
from guildboard.core.spans import Role
from guildboard.core.text import headline

if TYPE_CHECKING:
    from guildboard.core.records.agora import Resume, Suspension

_GIST_LENGTH = 160


class Happening(NamedTuple):
    number: int
    at: str | None
    by: str
    mark: str
    role: Role
    verb: str
    text: str | None = None
    entry: Entry | None = None


def events_of(happenings: Iterable[Happening], *, own_words: bool = False) -> list[PlainEvent]:
    return [
        (number, at, by, mark, role, verb, headline(text, _GIST_LENGTH) if own_words and text else "")
        for number, at, by, mark, role, verb, text, _ in sorted(happenings, key=attrgetter("number"))
    ]


def references_in(*texts: str | None) -> list[str]:
    return ids_in(" ".join(filter(None, texts)))


def pauses(suspensions: Iterable["Suspension"], resumes: Iterable["Resume"]) -> Iterator[Happening]:
    for n, pause in enumerate(suspensions, 700_001):
        yield Happening(n, pause.at, pause.by, "‖", "warn", "suspended", pause.cliff, pause)
    for n, resume in enumerate(resumes, 800_001):
        yield Happening(n, resume.at, resume.by, "▶", "accent", "resumed", resume.note, resume)
