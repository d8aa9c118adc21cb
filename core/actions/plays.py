"""The verbs of an agora play."""

from typing import Any

from guildboard.core.actions.action import Action, needs_state, only
from guildboard.core.actions.fields import Prose
from guildboard.core.actions.job import Job, Result, appended, present, put
from guildboard.core.records.agora import Play
from guildboard.core.records.base import Raw
from guildboard.core.store.layout import PLAYS

CLIFF_AND_INVITATION = (
    Prose(name="cliff", trimmed=False, hint="where things stand"),
    Prose(name="invitation", trimmed=False, hint="what the next one should try"),
)
NOTE = Prose(name="note", required=False, trimmed=False)


def with_pause(job: Job[Any], key: str) -> Raw:
    """The target with one more of its `suspensions` or `resumes`."""
    return appended(job.document.raw, key, present(at=job.now, by=job.actor, **job.values))


def _in_state(raw: Raw, state: str) -> Raw:
    return put(raw, "state", state, after=("id", "game"))


def _move(job: Job[Play]) -> Result:
    raw = job.document.raw
    number = f"{len(raw.get('moves') or []) + 1:03d}"
    move = present(id=number, at=job.now, by=job.actor, text=job.values["text"])
    return job.updated(f"made move {number} in", appended(raw, "moves", move))


def _conclude(job: Job[Play]) -> Result:
    closing = present(concluded_at=job.now, concluded_by=job.actor, concluded_note=job.values["note"])
    return job.updated("concluded", {**_in_state(job.document.raw, "concluded"), **closing})


ACTIONS: tuple[Action[Any], ...] = (
    Action(
        id="play.move",
        label="move",
        key="note",
        effect="Adds a move.",
        store=PLAYS,
        fields=(Prose(name="text", trimmed=False),),
        refusal=needs_state("playing"),
        steps=only(_move),
    ),
    Action(
        id="play.suspend",
        label="suspend",
        key="deny",
        effect="Suspends the play until someone resumes it.",
        store=PLAYS,
        fields=CLIFF_AND_INVITATION,
        refusal=needs_state("playing"),
        steps=only(
            lambda job: job.updated("suspended", _in_state(with_pause(job, "suspensions"), "suspended"))
        ),
    ),
    Action(
        id="play.resume",
        label="resume",
        key="start",
        effect="Answers the open cliff and sets the play to playing.",
        store=PLAYS,
        fields=(NOTE,),
        refusal=needs_state("suspended"),
        steps=only(lambda job: job.updated("resumed", _in_state(with_pause(job, "resumes"), "playing"))),
    ),
    Action(
        id="play.conclude",
        label="conclude",
        key="close",
        effect="Concludes the play, for good.",
        store=PLAYS,
        fields=(NOTE,),
        refusal=needs_state("playing", "suspended"),
        steps=only(_conclude),
    ),
)
