"""A record's steps with all their words, from which both its row and its detail are made."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from guildboard.core.base.doc import Role
from guildboard.core.base.text import headline
from guildboard.core.prose.ids import ids_in
from guildboard.core.records.base import Entry, texts
from guildboard.core.rows.row import Event, EventWithTexts

if TYPE_CHECKING:
    from guildboard.core.records.agora import Resume, Suspension

_GIST_LENGTH = 160


class FirstNumber:
    """Where each of a record's lists starts in its timeline. An event's id has its number, so these stay."""

    REVIEW = NOTE = 1001
    THANK = 2001
    CLAIM = 3001
    WITNESS = 4001
    RUN = 600_001
    SUSPENSION = 700_001
    RESUME = 800_001
    CONCLUSION = 900_000


class FullEvent(NamedTuple):
    """An `Event` with its whole text and the entry that it comes from."""

    number: int
    at: str | None
    by: str
    mark: str
    role: Role
    verb: str
    text: str | None = None
    entry: Entry | None = None


def events_of(full_events: Iterable[FullEvent], *, own_words: bool = False) -> list[EventWithTexts]:
    """With `own_words`, the record's title would not tell its events apart, and their entries say more."""
    found: list[EventWithTexts] = []
    for number, at, by, mark, role, verb, text, entry in sorted(full_events, key=attrgetter("number")):
        gist = headline(text, _GIST_LENGTH) if own_words and text else ""
        own = texts(entry) if own_words and entry else [text] if text else ()
        found.append((Event(number, at, by, mark, role, verb, gist), own))
    return found


def references_in(*texts: str | None) -> list[str]:
    return ids_in(" ".join(filter(None, texts)))


def pauses(suspensions: Iterable["Suspension"], resumes: Iterable["Resume"]) -> Iterator[FullEvent]:
    for n, pause in enumerate(suspensions, FirstNumber.SUSPENSION):
        yield FullEvent(n, pause.at, pause.by, "‖", "warn", "suspended", pause.cliff, pause)
    for n, resume in enumerate(resumes, FirstNumber.RESUME):
        yield FullEvent(n, resume.at, resume.by, "▶", "accent", "resumed", resume.note, resume)
