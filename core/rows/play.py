"""A play as a row and a timeline."""

from collections.abc import Iterator

from guildboard.core.base.text import headline
from guildboard.core.facets import JOINED
from guildboard.core.prose.ids import short_id
from guildboard.core.records.agora import Play
from guildboard.core.records.base import texts
from guildboard.core.rows.layout import actor_cell, id_cell, newest_first, oldest_first, state_cell
from guildboard.core.rows.row import Cause, Cell, Row, new_row
from guildboard.core.rows.timeline import FirstNumber, FullEvent, events_of, pauses, references_in


def rows(play: Play) -> Iterator[Row]:
    steps = list(full_events(play))
    gist, at = _standing(play)
    suspended = play.state == "suspended"
    ordering = oldest_first if suspended else newest_first
    brief = [Cell(short_id(play.id), "faint", 10), actor_cell(play.started_by)]
    yield new_row(
        "play",
        play.key,
        play.state,
        title=headline(f"{play.game}: {gist}"),
        at=at,
        order=ordering(("suspended", "playing", "concluded").index(play.state), at, play.key),
        done=play.state == "concluded",
        cells=[state_cell(play.state), *brief],
        brief=[id_cell(play.id), actor_cell(play.started_by, 13)],
        fields={"from": play.started_by, "game": play.game},
        facets={"from": [play.started_by], "game": [play.game.lower()], JOINED: [s.by for s in steps]},
        events=events_of(steps, own_words=True),
        references=references_in(*(s.text for s in steps), *(each.invitation for each in play.suspensions)),
        causes=[Cause("resume", at)] if suspended else [],
        texts=texts(play),
    )


def full_events(play: Play) -> Iterator[FullEvent]:
    yield FullEvent(0, play.started_at, play.started_by, "●", "accent", "started")
    for n, move in enumerate(play.moves, 1):
        yield FullEvent(n, move.at, move.by, "▶", "accent", f"move {move.id}", move.text, move)
    yield from pauses(play.suspensions, play.resumes)
    if play.state == "concluded":
        by, note = play.concluded_by or "unknown", play.concluded_note
        yield FullEvent(FirstNumber.CONCLUSION, play.concluded_at, by, "✓", "good", "concluded", note)


def _standing(play: Play) -> tuple[str, str | None]:
    """Where the play stands, and since when."""
    if play.cliff:
        return play.cliff.cliff, play.cliff.at
    if play.moves:
        return play.moves[-1].text, play.moves[-1].at or play.started_at
    return "no moves yet", play.started_at
