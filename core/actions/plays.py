"""The verbs of an agora play."""

from collections.abc import Mapping
from typing import Any

from guildboard.core.actions.action import Action, needs_state, only
from guildboard.core.actions.context import Result, WriteContext, appended, present, put
from guildboard.core.actions.fields import Situation, TextField
from guildboard.core.kinds import PLAYS
from guildboard.core.records.agora import Play
from guildboard.core.records.base import Raw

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


ACTIONS: tuple[Action[Any], ...] = (
    Action(
        id="play.move",
        label="move",
        key="note",
        effect="Adds a move.",
        program="agora",
        target=PLAYS,
        fields=(TextField(name="text", trimmed=False),),
        refusal=needs_state("playing"),
        steps=only(_move),
    ),
    Action(
        id="play.suspend",
        label="suspend",
        key="deny",
        moves_on=True,
        effect="Suspends the play until someone resumes it.",
        program="agora",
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
        label="resume",
        key="start",
        quotes=quote_cliff,
        effect="Answers the open cliff and sets the play to playing.",
        program="agora",
        target=PLAYS,
        fields=(NOTE,),
        refusal=needs_state("suspended"),
        steps=only(
            lambda context: context.updated("resumed", _in_state(with_pause(context, "resumes"), "playing"))
        ),
    ),
    Action(
        id="play.conclude",
        label="conclude",
        key="close",
        final=True,
        effect="Concludes the play, for good.",
        program="agora",
        target=PLAYS,
        fields=(NOTE,),
        refusal=needs_state("playing", "suspended"),
        steps=only(_conclude),
    ),
)
