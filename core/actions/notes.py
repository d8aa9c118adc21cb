"""The verbs of ctx, which keeps facts, and of delta, which keeps conclusions until they are delivered."""

from typing import Any

from guildboard.core.actions.action import declare, only
from guildboard.core.actions.context import Result, WriteContext, present
from guildboard.core.actions.fields import Situation, TextField, WordField
from guildboard.core.kinds import CTX, DELTA
from guildboard.core.records.notes import TAG, Delta
from guildboard.core.write.documents import next_id


def _record(context: WriteContext[Any]) -> Result:
    key, old = next_id(context.config, CTX, context.now), context.values["supersedes"]
    value = present(id=key, created_at=context.now, created_by=context.actor, fact=context.values["fact"])
    value |= {"tags": context.listed("tags"), **present(supersedes=old and context.existing(CTX, old))}
    return context.created("recorded", CTX, key, value)


def _add(context: WriteContext[Any]) -> Result:
    key = next_id(context.config, DELTA, context.now)
    value = present(id=key, created_at=context.now, created_by=context.actor, **context.values)
    return context.created("added", DELTA, key, value)


def _deliver(context: WriteContext[Delta]) -> Result:
    values = context.values
    delivery = present(to=values["to"], at=context.now, by=context.actor, note=values["note"])
    return context.updated("delivered", {**context.document.raw, "delivered": delivery})


def _replaced(situation: Situation[Any]) -> str | None:
    return situation.guild.uncovered.get(DELTA)


def _cannot_deliver(situation: Situation[Delta]) -> str | None:
    delivered = situation.record.delivered
    return _replaced(situation) or (f"it is already delivered, to {delivered.to}" if delivered else None)


ACTIONS = (
    declare(
        "ctx.record",
        "Records a fact. It is corrected only by a later one that supersedes it.",
        TextField("fact"),
        WordField("tags?", pattern=rf"{TAG}(?:\s*,\s*{TAG})*", hint="prefix:value, separated by commas"),
        WordField("supersedes?", place="folded", pattern=r"\S+", hint="a fact's id"),
        rare=True,
        label="new fact",
        creates=(CTX,),
        reads=(),
        steps=only(_record),
    ),
    declare(
        "delta.add",
        "Parks a conclusion until someone delivers it.",
        TextField("text"),
        TextField("source?", hint="where it came from"),
        TextField("candidate?", hint="where it might go"),
        rare=True,
        label="new delta",
        creates=(DELTA,),
        reads=(),
        refusal=_replaced,
        steps=only(_add),
    ),
    declare(
        "delta.deliver",
        "Says where the conclusion went.",
        WordField("to", pattern=r"[^\x00-\x1f]{1,64}", hint="one line of at most 64 characters"),
        TextField("note?"),
        key="close",
        target=DELTA,
        reads=(),
        final=True,
        refusal=_cannot_deliver,
        steps=only(_deliver),
    ),
)
