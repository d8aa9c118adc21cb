"""The verbs of a request."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Any

from guildboard.core.actions.action import Action, needs_state, only
from guildboard.core.actions.context import Result, WriteContext, appended, present, put
from guildboard.core.actions.fields import ChoiceField, Situation, TextField, actors, fixed
from guildboard.core.errors import RefusedError
from guildboard.core.kinds import LENSES, MEMBERS, REQUESTS
from guildboard.core.records.base import Raw
from guildboard.core.records.request import CLAIM_KEYS, CLOSURE_KEYS, VERDICTS, WITNESS_KEYS, Request
from guildboard.core.text import as_name
from guildboard.core.write.documents import created, next_id

TEXT_LIMIT = 4096
EXECUTORS = ChoiceField(name="executors", required=False, choices=actors, many=True)
AUTO_REVIEW = ChoiceField(name="auto-review", required=False, choices=actors)

_NOTE = TextField(name="note", required=False, limit=TEXT_LIMIT)
_REASON = TextField(name="reason", limit=TEXT_LIMIT)
_SESSION_ID = re.compile(r"[a-z0-9][a-z0-9_:.-]{0,63}")
_WAVE_NOTES = {
    "completed": "wave completed (all slices closed)",
    "failed": "wave failed (any-fail-wave-fail)",
}


def create(context: WriteContext[Any], action: str, reason: str, promoted_from: str | None = None) -> Result:
    request_id = next_id(context.config, REQUESTS, context.now)
    executors = context.listed("executors")
    session = os.environ.get("GUILD_SESSION_ID", "")
    value = {
        "id": request_id,
        "from": context.actor,
        "action": action,
        "reason": reason,
        "state": "pending",
        "created_at": context.now,
        "status_log": [_log_entry(context, "pending", "created")],
        "reviews": [],
        **present(
            executors=executors,
            auto_review=context.values.get("auto-review"),
            target=context.values.get("target"),
            with_=[name for name in context.listed("with") if name != context.actor],
            promoted_from=promoted_from,
            opened_by_session=_SESSION_ID.fullmatch(session) and session,
            requires_worktree_isolation=len(executors) > 1 and context.config.worktree_required_for_parallel,
        ),
    }
    return Result(f"created {request_id}", request_id, created(context.config, REQUESTS, request_id, value))


def _log_entry(context: WriteContext[Any], state: str, note: str) -> Raw:
    return present(state=state, by=context.actor, at=context.now, note=note, invoked_by=context.invoked_by)


def _logged(context: WriteContext[Request], raw: Raw, state: str, note: str) -> Raw:
    """`raw` after a transition into `state`."""
    raw = put(raw, "state", state, after=("id", "from", "action", "reason"))
    raw = appended(
        raw, "status_log", _log_entry(context, state, note), cap=100, after=("state", "created_at")
    )
    if state not in CLOSURE_KEYS:
        return raw
    request = context.record
    raw = {key: value for key, value in raw.items() if key not in CLAIM_KEYS + WITNESS_KEYS}
    if cleared := bool(request.claimed_by) + len(request.witnesses):
        raw["mutation_seq"] = request.mutation_seq + cleared
    return {**raw, **present(**{CLOSURE_KEYS[state]: note})}


def _moved(context: WriteContext[Request], summary: str, raw: Raw, *notices: str) -> Result:
    change = context.document.moved(context.config, raw["state"], raw)
    return Result(f"{summary} {context.target}", context.target, change, notices)


def _transition(state: str, summary: str) -> Callable[[WriteContext[Request]], Result]:
    def step(context: WriteContext[Request]) -> Result:
        document, note = context.document, context.values.get("note") or context.values.get("reason", "")
        executors = document.raw.get("executors")
        sliced = isinstance(executors, list) and any(isinstance(item, dict) for item in executors)
        if sliced and state in _WAVE_NOTES:
            return _close_slice(context, state, note)
        own = (
            state == "approved"
            and document.record.from_ == context.actor
            and context.config.self_approve == "warn"
        )
        notices = ["you approved your own request"] if own else []
        return _moved(context, summary, _logged(context, document.raw, state, note), *notices)

    return step


def _close_slice(context: WriteContext[Request], status: str, note: str) -> Result:
    document = context.document
    if reason := _no_open_slice(document.record, context.actor):
        raise RefusedError(reason)

    def after(item: Any) -> Raw:
        item = item if isinstance(item, dict) else {"name": item, "status": "unknown"}
        if as_name(str(item.get("name"))) != context.actor:
            return dict(item)
        return {**item, **present(status=status, completed_at=context.now, note=note)}

    raw = {**document.raw, "executors": [after(item) for item in document.raw["executors"] if item]}
    raw = _logged(context, raw, "executing", note or f"slice {status}")
    others = [executor for executor in document.record.executors if executor.name != context.actor]
    if waiting := [executor.name for executor in others if executor.open]:
        return _moved(context, f"{status} your slice of", raw, f"still executing: {', '.join(waiting)}")
    state = "failed" if any(executor.status == "failed" for executor in others) else status
    return _moved(context, state, _logged(context, raw, state, _WAVE_NOTES[state]))


def _no_open_slice(request: Request, actor: str | None) -> str | None:
    mine = request.slice_of(actor)
    if mine is None:
        return f"{actor} has no slice; the executors are {', '.join(each.name for each in request.executors)}"
    return None if mine.open else f"{actor}'s slice is already {mine.status}"


def _cannot_close(situation: Situation[Request]) -> str | None:
    request = situation.record
    sliced = situation.actor and any(executor.status != "unknown" for executor in request.executors)
    return needs_state("executing")(situation) or (
        _no_open_slice(request, situation.actor) if sliced else None
    )


def _cannot_approve(situation: Situation[Request]) -> str | None:
    forbidden = (
        situation.guild.config.self_approve == "forbidden" and situation.record.from_ == situation.actor
    )
    return needs_state("pending")(situation) or (
        "self_approve is forbidden in this guild" if forbidden else None
    )


def _hooked(situation: Situation[Request]) -> str | None:
    return (
        "trusted hooks govern this verb, and only gate runs them"
        if situation.guild.config.trusted_hooks
        else None
    )


def _isolated(situation: Situation[Request]) -> str | None:
    if situation.record.requires_worktree_isolation:
        return "this request needs its own worktree, which only gate can check"
    return _hooked(situation)


def _lenses(situation: Situation[Request]) -> Sequence[str]:
    guild = situation.guild
    return guild.lense_catalog if guild.config.strict_lenses else guild.config.lenses


def _review(context: WriteContext[Request]) -> Result:
    review = present(by=context.actor, **context.values, at=context.now, invoked_by=context.invoked_by)
    raw = appended(context.document.raw, "reviews", review, cap=50, after=("status_log",))
    own = ["you reviewed your own request"] if context.record.from_ == context.actor else []
    return context.updated("reviewed", raw, *own)


def _thank(context: WriteContext[Request]) -> Result:
    values = context.values
    thank = present(
        by=context.actor,
        to=values["to"],
        at=context.now,
        reason=values["reason"],
        invoked_by=context.invoked_by,
    )
    raw = appended(context.document.raw, "thanks", thank, cap=50, after=("status_log", "reviews"))
    return context.updated(f"thanked {values['to']} for", raw)


def _whom_to_thank(situation: Situation[Request]) -> str:
    request = situation.record
    return request.executors[0].name if request.executors else request.from_


ACTIONS: tuple[Action[Any], ...] = (
    Action(
        id="request.create",
        label="new request",
        creates=REQUESTS,
        effect="Creates a pending request.",
        fields=(
            TextField(name="action", limit=TEXT_LIMIT, hint="what should be done"),
            TextField(name="reason", limit=TEXT_LIMIT, hint="why"),
            EXECUTORS,
            TextField(
                name="target", required=False, limit=TEXT_LIMIT, hint="a file, a branch, a pull request"
            ),
            AUTO_REVIEW,
            ChoiceField(name="with", required=False, choices=actors, many=True),
        ),
        steps=only(lambda context: create(context, context.values["action"], context.values["reason"])),
    ),
    Action(
        id="request.approve",
        label="approve",
        key="approve",
        final=True,
        effect="Moves the request from pending to approved.",
        target=REQUESTS,
        fields=(_NOTE,),
        refusal=_cannot_approve,
        hand_over=_hooked,
        steps=only(_transition("approved", "approved")),
    ),
    Action(
        id="request.deny",
        label="deny",
        key="deny",
        final=True,
        effect="Moves the request from pending to denied, for good.",
        target=REQUESTS,
        fields=(_REASON,),
        refusal=needs_state("pending"),
        hand_over=_hooked,
        steps=only(_transition("denied", "denied")),
    ),
    Action(
        id="request.execute",
        label="execute",
        key="start",
        final=True,
        effect="Moves the request from approved to executing.",
        target=REQUESTS,
        fields=(_NOTE,),
        refusal=needs_state("approved"),
        hand_over=_isolated,
        steps=only(_transition("executing", "started")),
    ),
    Action(
        id="request.complete",
        label="complete",
        key="close",
        final=True,
        effect="Completes the request, or your slice of it, for good.",
        target=REQUESTS,
        fields=(_NOTE,),
        refusal=_cannot_close,
        hand_over=_hooked,
        steps=only(_transition("completed", "completed")),
    ),
    Action(
        id="request.fail",
        label="fail",
        key="deny",
        final=True,
        effect="Fails the request, or your slice of it, for good.",
        target=REQUESTS,
        fields=(_REASON,),
        refusal=_cannot_close,
        hand_over=_hooked,
        steps=only(_transition("failed", "failed")),
    ),
    Action(
        id="request.review",
        label="review",
        key="review",
        reads=(MEMBERS, LENSES),
        effect="Adds a review. The state stays as it is.",
        target=REQUESTS,
        fields=(
            ChoiceField(name="lense", choices=_lenses, initial=lambda situation: _lenses(situation)[0]),
            ChoiceField(name="verdict", choices=fixed(VERDICTS.words), canonical=VERDICTS.canonical),
            TextField(name="comment", limit=TEXT_LIMIT, trimmed=False),
        ),
        hand_over=_hooked,
        steps=only(_review),
    ),
    Action(
        id="request.thank",
        label="thank",
        effect="Adds a thank. The state stays as it is.",
        target=REQUESTS,
        fields=(
            ChoiceField(name="to", choices=actors, initial=_whom_to_thank),
            TextField(name="reason", required=False, limit=1024, trimmed=False),
        ),
        steps=only(_thank),
    ),
)
