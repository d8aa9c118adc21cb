"""The verbs that move a request on or thank for it, and what follows an abort."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from guildboard.core.actions import issues, request_log
from guildboard.core.actions.action import Step, Steps, declare, needs_state, only
from guildboard.core.actions.context import Result, WriteContext, appended, present
from guildboard.core.actions.fields import ChoiceField, FlagField, Situation, TextField, Values, actors
from guildboard.core.actions.gate import WITH_SLICES, GateCall, Version
from guildboard.core.actions.mail import MARK_READ, deliver
from guildboard.core.actions.request_log import TEXT_LIMIT, WAVE_NOTES, hooked, log_entry, logged, moved
from guildboard.core.base.text import headline
from guildboard.core.kinds import REQUESTS
from guildboard.core.prose.ids import STARTED_TO_ABORT
from guildboard.core.records.request import Request

_RESOLVE = next(action for action in issues.ACTIONS if action.id == "issue.resolve")
_NOTE = TextField("note?", limit=TEXT_LIMIT)
_REASON = TextField("reason", limit=TEXT_LIMIT)


def _is_ours_to_write(situation: Situation[Request]) -> bool:
    return situation.record.state in ("approved", "executing") and not hooked(situation)


AFTERMATH = (
    FlagField(
        "tell",
        hint="mail its executor to stop",
        initial=lambda _: "yes",
        notes=lambda situation: {"yes": f"mail {', '.join(situation.record.workers)} to stop"},
        relevant=_is_ours_to_write,
    ),
    ChoiceField(
        "close?",
        many=True,
        hint="the ids of questions, to mark as read or resolve",
        choices=lambda situation: list(situation.questions),
        canonical=str.strip,
        or_pattern=r"\S+",
        initial=lambda situation: ",".join(situation.questions),
        notes=lambda situation: situation.questions,
        relevant=lambda situation: _is_ours_to_write(situation) and bool(situation.questions),
    ),
)


def aftermath(context: WriteContext[Request], why: Callable[[Mapping[str, str]], str]) -> Steps[Request]:
    """The steps after the abort itself. `why` words the mail, from the steps that are done."""
    request, closed = context.record, context.listed("close")

    def tell(name: str, context: WriteContext[Request]) -> Result:
        return deliver(context, name, text=f"Please stop work on {request.id}. {why(context.done)}")

    told = [name for name in request.workers if name in context.guild.recipients and name != context.actor]
    mail = {f"the mail to {name}": partial(tell, name) for name in told if context.values["tell"]}
    return mail | {f"closing {id}": partial(_close, id) for id in closed}


def _close(id: str, context: WriteContext[Any]) -> Result:
    key, _, message = id.partition("/")
    action = MARK_READ if message else _RESOLVE
    parts = (message,) if message else ()
    other = replace(context, kind=action.target, target=key, parts=parts, seen=None, _opened=None)
    if action.refusal(other.situation):
        return Result("")
    other.values = action.clean({}, other.situation)
    [step] = action.steps(other).values()
    return step(other)


def _transition(state: str, summary: str) -> Step[Request]:
    def step(context: WriteContext[Request]) -> Result:
        request, values = context.record, context.values
        note = values.get("note") or values.get("reason", "")
        if request.sliced and state in WAVE_NOTES:
            return _close_slice(context, state, note)
        entry = {**log_entry(context, state, note), **present(cliff=values.get("cliff"))}
        own = state == "approved" and request.from_ == context.actor and context.config.self_approve == "warn"
        notices = ["you approved your own request"] if own else []
        return moved(context, summary, logged(context, context.document.raw, entry), *notices)

    return step


def _close_slice(context: WriteContext[Request], status: str, note: str) -> Result:
    raw = request_log.with_slice_closed(context, context.document.raw, context.actor, status, note)
    others = [executor for executor in context.record.executors if executor.name != context.actor]
    waiting = [executor.name for executor in others if executor.open]
    state = "failed" if any(executor.status == "failed" for executor in others) else status
    cliff = context.values.get("cliff")
    notices = []
    if cliff and (waiting or state != "completed"):
        notices.append(f"a cliff is kept only when the whole request completes, so this is not: {cliff}")
    if waiting:
        still = f"still executing: {', '.join(waiting)}"
        return moved(context, f"{status} your slice of", raw, still, *notices)
    entry = {**log_entry(context, state, WAVE_NOTES[state]), **present(cliff=state == "completed" and cliff)}
    return moved(context, state, logged(context, raw, entry), *notices)


def abort(context: WriteContext[Request], reason: str = "") -> Result:
    """guild-cli has no such verb, and would need these steps one by one."""
    request, raw, reason = context.record, context.document.raw, reason or context.values["reason"]
    if request.state == "approved":
        raw = logged(context, raw, log_entry(context, "executing", STARTED_TO_ABORT))
    ending = log_entry(context, "failed", reason)
    for name in request.workers if request.sliced else ():
        raw = request_log.with_slice_closed(context, raw, name, "failed", reason)
        ending = log_entry(context, "failed", WAVE_NOTES["failed"], name)
    return moved(context, "aborted", logged(context, raw, ending))


def _abort_calls(situation: Situation[Request], values: Values, version: Version) -> list[GateCall]:
    request, actor = situation.record, situation.actor or ""
    start = GateCall(("execute", request.id), {"by": actor, "note": STARTED_TO_ABORT}, situation.invoker)
    calls = [start] if request.state == "approved" else []
    for name in (version >= WITH_SLICES and request.executors and request.workers) or [actor]:
        flags = {"by": name, "reason": values.get("reason", "")}
        calls.append(GateCall(("fail", request.id), flags, situation.invoker if name == actor else actor))
    return calls


def _execute_calls(situation: Situation[Request], values: Values, version: Version) -> list[GateCall]:
    """gate runs in the root, so it is told which worktree we were started in."""
    flags = {"by": situation.actor or "", **values}
    if situation.record.requires_worktree_isolation and version >= WITH_SLICES:
        flags["cwd"] = os.getcwd()
    return [GateCall(("execute", situation.record.id), flags, situation.invoker)]


def _cannot_close(situation: Situation[Request]) -> str | None:
    request, actor = situation.record, situation.actor
    if (reason := needs_state("executing")(situation)) or not (actor and request.sliced):
        return reason
    mine = request.slice_of(actor)
    if mine is None:
        names = ", ".join(each.name for each in request.executors)
        return f"{actor} has no slice; the executors are {names}. Anyone can abort it"
    return None if mine.open else f"{actor}'s slice is already {mine.status}"


def _cannot_approve(situation: Situation[Request]) -> str | None:
    if reason := needs_state("pending")(situation):
        return reason
    own = situation.record.from_ == situation.actor
    forbidden = own and situation.guild.config.self_approve == "forbidden"
    return "self_approve is forbidden in this guild" if forbidden else None


def _isolated(situation: Situation[Request]) -> str | None:
    if situation.record.requires_worktree_isolation:
        return "this request needs its own worktree, which only gate can check"
    return hooked(situation)


def _thank(context: WriteContext[Request]) -> Result:
    to, reason = context.values["to"], context.values["reason"]
    thank = present(by=context.actor, to=to, at=context.now, reason=reason, invoked_by=context.invoked_by)
    raw = appended(context.document.raw, "thanks", thank, cap=50, after=("status_log", "reviews"))
    return context.updated(f"thanked {to} for", raw)


def _whom_to_thank(situation: Situation[Request]) -> str:
    request = situation.record
    return request.executors[0].name if request.executors else request.from_


_decision = partial(declare, target=REQUESTS, final=True, hand_over=hooked)

ACTIONS = (
    _decision(
        "request.approve",
        "Moves the request from pending to approved.",
        _NOTE,
        key="approve",
        refusal=_cannot_approve,
        steps=only(_transition("approved", "approved")),
    ),
    _decision(
        "request.deny",
        "Moves the request from pending to denied.",
        _REASON,
        key="deny",
        refusal=needs_state("pending"),
        steps=only(_transition("denied", "denied")),
    ),
    _decision(
        "request.execute",
        "Moves the request from approved to executing.",
        _NOTE,
        key="start",
        refusal=needs_state("approved"),
        hand_over=_isolated,
        gate_calls=_execute_calls,
        steps=only(_transition("executing", "started")),
    ),
    _decision(
        "request.complete",
        "Completes the request, or your slice of it.",
        _NOTE,
        TextField("cliff?", limit=TEXT_LIMIT, hint="where to go on", place="folded"),
        key="close",
        refusal=_cannot_close,
        steps=only(_transition("completed", "completed")),
    ),
    _decision(
        "request.fail",
        "Fails the request, or your slice of it.",
        _REASON,
        key="deny",
        refusal=_cannot_close,
        steps=only(_transition("failed", "failed")),
    ),
    _decision(
        "request.abort",
        "Takes the request to failed, closing every open slice on its executor's behalf.",
        _REASON,
        *AFTERMATH,
        key="abort",
        refusal=needs_state("approved", "executing"),
        gate_calls=_abort_calls,
        steps=lambda context: {
            "the record": abort,
            **aftermath(context, lambda _: f"It is aborted: {headline(context.values['reason'], 900)}"),
        },
    ),
    declare(
        "request.thank",
        "Adds a thank. The state stays as it is.",
        ChoiceField("to", choices=actors, initial=_whom_to_thank),
        TextField("reason?", limit=1024, trimmed=False),
        rare=True,
        target=REQUESTS,
        steps=only(_thank),
    ),
)
