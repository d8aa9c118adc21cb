"""Claiming a request, and witnessing it. Neither adds to its log."""

from functools import partial
from typing import Any

from guildboard.core.actions.action import declare, needs_state, only
from guildboard.core.actions.context import Result, WriteContext, present, session_id
from guildboard.core.actions.fields import Situation, TextField
from guildboard.core.base.text import as_name
from guildboard.core.kinds import REQUESTS
from guildboard.core.records.base import Raw
from guildboard.core.records.request import LIVE_STATES, WITNESS_KEYS, Request

_NOTE = TextField("note?", limit=80)


def _mutated(context: WriteContext[Request], summary: str, raw: Raw) -> Result:
    if raw == context.document.raw:
        said = f"nothing changed: {context.actor} has already {summary} {context.target}"
        return Result(said, context.target)
    return context.updated(summary, {**raw, "mutation_seq": context.record.mutation_seq + 1})


def _claim(context: WriteContext[Request]) -> Result:
    """Repeated by the holder, it may replace the note or the session, never the time."""
    taken = {} if context.record.claimed_by else {"claimed_by": context.actor, "claimed_at": context.now}
    said = present(claim_note=context.values["note"], claimed_by_session=session_id())
    return _mutated(context, "claimed", {**context.document.raw, **taken, **said})


def _cannot_claim(situation: Situation[Request]) -> str | None:
    holder = situation.record.claimed_by
    taken = holder and situation.actor and holder != situation.actor
    return needs_state("pending", "approved")(situation) or (f"{holder} has claimed it" if taken else None)


def _witness(context: WriteContext[Request]) -> Result:
    raw, actor = dict(context.document.raw), context.actor

    def note_down(key: str, value: str) -> None:
        entries = raw.get(key)
        raw[key] = {**(entries if isinstance(entries, dict) else {}), actor: value}

    if actor not in context.record.witnesses:
        listed = raw.get("witnesses")
        raw["witnesses"] = [*(listed if isinstance(listed, list) else context.record.witnesses), actor]
    for key, value in present(witness_notes=context.values["note"], witness_sessions=session_id()).items():
        note_down(key, value)
    if raw != context.document.raw:
        note_down("witness_updated_at", context.now)
    return _mutated(context, "witnessed", raw)


def _unwitness(context: WriteContext[Request]) -> Result:
    def without_me(entries: Any) -> Any:
        if isinstance(entries, dict):
            return {name: value for name, value in entries.items() if as_name(str(name)) != context.actor}
        listed = entries if isinstance(entries, list) else context.record.witnesses
        return [name for name in listed if as_name(str(name)) != context.actor]

    raw = dict(context.document.raw)
    for key in (key for key in WITNESS_KEYS if raw.get(key)):
        raw[key] = without_me(raw[key])
        if not raw[key]:
            del raw[key]
    return _mutated(context, "stopped witnessing", raw)


def _no_witness(situation: Situation[Request]) -> str | None:
    listed = situation.actor is None or situation.actor in situation.record.witnesses
    return None if listed else f"{situation.actor} is no witness of it"


_stake = partial(declare, target=REQUESTS, rare=True)
STAKES = (
    _stake(
        "request.claim",
        "Says that you are taking it on. There is no way to release a claim.",
        _NOTE,
        refusal=_cannot_claim,
        steps=only(_claim),
    ),
    _stake(
        "request.witness",
        "Says that you are watching it.",
        _NOTE,
        refusal=needs_state(*LIVE_STATES),
        steps=only(_witness),
    ),
    _stake("request.unwitness", "Takes you off its witnesses.", refusal=_no_witness, steps=only(_unwitness)),
)
