"""The verbs of an agora play."""

import re
from functools import partial
from typing import Any

from guildboard.core.actions.action import declare, needs_state, only
from guildboard.core.actions.context import Result, WriteContext, appended, present, put
from guildboard.core.actions.fields import ChoiceField, Situation, TextField, Values, WordField, fixed
from guildboard.core.kinds import GAMES, PLAYS, SLUG
from guildboard.core.records.agora import Play
from guildboard.core.records.base import Raw
from guildboard.core.write.documents import next_id

CLIFF_AND_INVITATION = (
    TextField("cliff", trimmed=False, hint="where things stand"),
    TextField("invitation", trimmed=False, hint="what the next one should try"),
)
NOTE = TextField("note?", trimmed=False)


def with_pause(context: WriteContext[Any], key: str) -> Raw:
    """The target with one more of its `suspensions` or `resumes`."""
    return appended(context.document.raw, key, present(at=context.now, by=context.actor, **context.values))


def quote_cliff(situation: Situation[Any], answers: Values) -> dict[str, str]:
    cliff = situation.record.cliff
    return {"cliff": cliff.cliff, "invitation": cliff.invitation} if cliff else {}


def _in_state(raw: Raw, state: str) -> Raw:
    return put(raw, "state", state, after=("id", "game"))


def _pause(summary: str, key: str, state: str, context: WriteContext[Play]) -> Result:
    return context.updated(summary, _in_state(with_pause(context, key), state))


def _move(context: WriteContext[Play]) -> Result:
    raw = context.document.raw
    number = f"{len(raw.get('moves') or []) + 1:03d}"
    move = present(id=number, at=context.now, by=context.actor, text=context.values["text"])
    return context.updated(f"made move {number} in", appended(raw, "moves", move))


def _conclude(context: WriteContext[Play]) -> Result:
    note = context.values["note"]
    closing = present(concluded_at=context.now, concluded_by=context.actor, concluded_note=note)
    return context.updated("concluded", {**_in_state(context.document.raw, "concluded"), **closing})


def _create_game(context: WriteContext[Any]) -> Result:
    description = (value := dict(context.values)).pop("description")
    value |= present(created_at=context.now, created_by=context.actor, description=description)
    return context.created("created the game", GAMES, value["slug"], value)


def _start(context: WriteContext[Any]) -> Result:
    game = context.values["game"]
    number = next_id(context.config, PLAYS, context.now, game)
    value = present(id=number, game=game, state="playing", started_at=context.now, started_by=context.actor)
    return context.created("started", PLAYS, f"{game}/{number}", {**value, "moves": []})


def _games(situation: Situation[Any]) -> list[str]:
    named = (slug for slug, file in situation.guild.records(GAMES).items() if file.name == f"{slug}.yaml")
    return sorted(slug for slug in named if re.fullmatch(SLUG, slug))


_on_a_play = partial(declare, target=PLAYS)
ACTIONS = (
    declare(
        "play.start",
        "Starts a play of a game.",
        ChoiceField("game", choices=_games, initial=lambda each: "".join(_games(each)[:1])),
        label="new play",
        creates=(PLAYS,),
        reads=(GAMES,),
        refusal=lambda situation: None if _games(situation) else "there is no game yet",
        steps=only(_start),
    ),
    declare(
        "game.create",
        "Creates a game, of which plays can then be started.",
        WordField("slug", pattern=SLUG, hint="lower-case letters, digits and dashes"),
        ChoiceField("kind", choices=fixed(GAMES.states), initial=lambda _: "sandbox"),
        TextField("title"),
        TextField("description?"),
        label="new game",
        creates=(GAMES, PLAYS),
        reads=(),
        steps=only(_create_game),
    ),
    _on_a_play(
        "play.move",
        "Adds a move.",
        TextField("text", trimmed=False),
        key="note",
        refusal=needs_state("playing"),
        steps=only(_move),
    ),
    _on_a_play(
        "play.suspend",
        "Suspends the play until someone resumes it.",
        *CLIFF_AND_INVITATION,
        key="deny",
        moves_on=True,
        refusal=needs_state("playing"),
        steps=only(partial(_pause, "suspended", "suspensions", "suspended")),
    ),
    _on_a_play(
        "play.resume",
        "Answers the open cliff and sets the play to playing.",
        NOTE,
        key="start",
        quotes=quote_cliff,
        refusal=needs_state("suspended"),
        steps=only(partial(_pause, "resumed", "resumes", "playing")),
    ),
    _on_a_play(
        "play.conclude",
        "Concludes the play.",
        NOTE,
        key="close",
        final=True,
        refusal=needs_state("playing", "suspended"),
        steps=only(_conclude),
    ),
)
