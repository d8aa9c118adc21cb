"""How a request's value changes as it moves through its states."""

from typing import Any

from guildboard.core.actions.context import Result, WriteContext, appended, present, put
from guildboard.core.actions.fields import Situation
from guildboard.core.base.text import as_name
from guildboard.core.records.base import Raw
from guildboard.core.records.request import CLAIM_KEYS, CLOSURE_KEYS, WITNESS_KEYS, Request

TEXT_LIMIT = 4096
WAVE_NOTES = {"completed": "wave completed (all slices closed)", "failed": "wave failed (any-fail-wave-fail)"}


def hooked(situation: Situation[Any]) -> str | None:
    if situation.guild.config.trusted_hooks:
        return "trusted hooks govern this verb, and only gate runs them"
    return None


def log_entry(context: WriteContext[Any], state: str, note: str, by: str | None = None) -> Raw:
    """`by` is someone on whose behalf the actor does it."""
    if by and by != context.actor:
        return present(state=state, by=by, at=context.now, note=note, invoked_by=context.actor)
    return present(state=state, by=context.actor, at=context.now, note=note, invoked_by=context.invoked_by)


def logged(context: WriteContext[Request], raw: Raw, entry: Raw) -> Raw:
    """`raw` after the transition that `entry` tells of."""
    state = entry["state"]
    raw = put(raw, "state", state, after=("id", "from", "action", "reason"))
    raw = appended(raw, "status_log", entry, cap=100, after=("state", "created_at"))
    if state not in CLOSURE_KEYS:
        return raw
    request = context.record
    raw = {key: value for key, value in raw.items() if key not in CLAIM_KEYS + WITNESS_KEYS}
    if cleared := bool(request.claimed_by) + len(request.witnesses):
        raw["mutation_seq"] = request.mutation_seq + cleared
    return {**raw, **present(**{CLOSURE_KEYS[state]: entry.get("note")}, cliff=entry.get("cliff"))}


def with_slice_closed(context: WriteContext[Request], raw: Raw, name: str, status: str, note: str) -> Raw:
    def after(item: Any) -> Raw:
        item = item if isinstance(item, dict) else {"name": item, "status": "unknown"}
        if as_name(str(item.get("name"))) != name:
            return dict(item)
        return {**item, **present(status=status, completed_at=context.now, note=note)}

    listed = raw["executors"]
    if not isinstance(listed, list):
        listed = [listed] if isinstance(listed, dict) else [each.name for each in context.record.executors]
    raw = {**raw, "executors": [after(item) for item in listed if item]}
    return logged(context, raw, log_entry(context, "executing", note or f"slice {status}", name))


def moved(context: WriteContext[Request], summary: str, raw: Raw, *notices: str) -> Result:
    change = context.document.moved(context.config, raw["state"], raw)
    return Result(f"{summary} {context.target}", context.target, change, notices)
