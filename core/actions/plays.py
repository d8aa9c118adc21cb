"""The verbs of an agora play."""

import re
from collections.abc import Mapping
from typing import Any

from guildboard.core.actions.action import Action, needs_state, only
from guildboard.core.actions.context import Result, WriteContext, appended, present, put
from guildboard.core.actions.fields import ChoiceField, Situation, TextField, WordField, fixed
from guildboard.core.kinds import GAMES, PLAYS, SLUG
from guildboard.core.records.agora import Play
from guildboard.core.records.base import Raw
from guildboard.core.write.documents import next_id

CLIFF_AND_INVITATION = (
    TextField(name="cliff", trimmed=False, hint="where things stand"),
    TextField(name="invitation", trimmed=False, hint="what the next one should try"),
)
NOTE = TextField(name="note", required=False, trimmed=False)


def with_pause(context: WriteContext[Any], key: str) -> Raw:
    """The target with one more of its `suspensions` or `resumes`."""
    return appended(context.document.raw, key, present(at=context.now, by=context.actor, **context.values))


def quote_cliff(situation: Situation[Any], answers: Mapping[str, str]) -> dict[str, str]:
    cliff = situation.record.cliff
    return {"cliff": cliff.cliff, "invitation": cliff.invitation} if cliff else {}


def _in_state(raw: Raw, state: str) -> Raw:
    return put(raw, "state", state, after=("id", "game"))


def _move(context: WriteContext[Play]) -> Result:
    raw = context.document.raw
    number = f"{len(raw.get('moves') or []) + 1:03d}"
    move = present(id=number, at=context.now, by=context.actor, text=context.values["text"])
    return context.updated(f"made move {number} in", appended(raw, "moves", move))


def _conclude(context: WriteContext[Play]) -> Result:
    closing = present(
        concluded_at=context.now, concluded_by=context.actor, concluded_note=context.values["note"]
    )
    return context.updated("concluded", {**_in_state(context.document.raw, "concluded"), **closing})


def _create_game(context: WriteContext[Any]) -> Result:
    values = context.values
    named = {key: values[key] for key in ("slug", "kind", "title")}
    value = present(
        **named, created_at=context.now, created_by=context.actor, description=values["description"]
    )
    return context.created("created the game", GAMES, values["slug"], value)


def _start(context: WriteContext[Any]) -> Result:
    game = context.values["game"]
    number = next_id(context.config, PLAYS, context.now, game)
    value = present(id=number, game=game, state="playing", started_at=context.now, started_by=context.actor)
    return context.created("started", PLAYS, f"{game}/{number}", {**value, "moves": []})


def _games(situation: Situation[Any]) -> list[str]:
    files = situation.guild.records(GAMES)
    return sorted(
        slug for slug, file in files.items() if file.name == f"{slug}.yaml" and re.fullmatch(SLUG, slug)
    )


ACTIONS: tuple[Action[Any], ...] = (
    Action(
        id="play.start",
        label="new play",
        effect="Starts a play of a game.",
        creates=(PLAYS,),
        reads=(GAMES,),
        fields=(ChoiceField(name="game", choices=_games, initial=lambda each: "".join(_games(each)[:1])),),
        refusal=lambda situation: None if _games(situation) else "there is no game yet",
        steps=only(_start),
    ),
    Action(
        id="game.create",
        label="new game",
        effect="Creates a game, of which plays can then be started.",
        creates=(GAMES, PLAYS),
        reads=(),
        fields=(
            WordField(name="slug", pattern=SLUG, hint="lower-case letters, digits and dashes"),
            ChoiceField(name="kind", choices=fixed(GAMES.states), initial=lambda _: "sandbox"),
            TextField(name="title"),
            TextField(name="description", required=False),
        ),
        steps=only(_create_game),
    ),
    Action(
        id="play.move",
        key="note",
        effect="Adds a move.",
        target=PLAYS,
        fields=(TextField(name="text", trimmed=False),),
        refusal=needs_state("playing"),
        steps=only(_move),
    ),
    Action(
        id="play.suspend",
        key="deny",
        moves_on=True,
        effect="Suspends the play until someone resumes it.",
        target=PLAYS,
        fields=CLIFF_AND_INVITATION,
        refusal=needs_state("playing"),
        steps=only(
            lambda context: context.updated(
                "suspended", _in_state(with_pause(context, "suspensions"), "suspended")
            )
        ),
    ),
    Action(
        id="play.resume",
        key="start",
        quotes=quote_cliff,
        effect="Answers the open cliff and sets the play to playing.",
        target=PLAYS,
        fields=(NOTE,),
        refusal=needs_state("suspended"),
        steps=only(
            lambda context: context.updated("resumed", _in_state(with_pause(context, "resumes"), "playing"))
        ),
    ),
    Action(
        id="play.conclude",
        key="close",
        final=True,
        effect="Concludes the play.",
        target=PLAYS,
        fields=(NOTE,),
        refusal=needs_state("playing", "suspended"),
        steps=only(_conclude),
    ),
)
