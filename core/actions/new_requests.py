"""The verbs that make a request."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from guildboard.core.actions.action import Action, Steps, needs_state, only
from guildboard.core.actions.carried import next_reason, what_went_wrong
from guildboard.core.actions.context import Result, WriteContext, present, session_id
from guildboard.core.actions.fields import (
    ChoiceField,
    FlagField,
    Situation,
    TextField,
    WordField,
    actors,
    fixed,
    split,
    units,
)
from guildboard.core.actions.gate import WITH_SLICES, GateCall, Version
from guildboard.core.actions.mail import deliver
from guildboard.core.actions.request_log import TEXT_LIMIT, hooked, log_entry, logged
from guildboard.core.actions.requests import abort
from guildboard.core.code_state import WorkInGit
from guildboard.core.errors import RefusedError
from guildboard.core.kinds import PLAYS, REQUESTS, REVIEWS, SLUG
from guildboard.core.records.agora import Play
from guildboard.core.records.base import Raw
from guildboard.core.records.devil import DevilReview
from guildboard.core.records.request import Request
from guildboard.core.store.files import printable
from guildboard.core.store.templates import templates
from guildboard.core.task_words import HANDED_ON, prerequisites_in, with_prerequisites
from guildboard.core.text import gist, listed
from guildboard.core.write.documents import created, full_id, next_id, open_document

EXECUTORS = ChoiceField(name="executors", required=False, choices=actors, many=True)
AUTO_REVIEW = ChoiceField(name="auto-review", required=False, choices=actors)

_ACTION = TextField(name="action", limit=TEXT_LIMIT, hint="what should be done")
_REASON = TextField(name="reason", limit=TEXT_LIMIT, hint="why")
BRIEFED_REASON = replace(_REASON, initial=lambda situation: with_brief("", situation))
AFTER = WordField(name="after", required=False, pattern=r"[\d\s,-]+", hint="the id of a request to wait for")
_WITH = ChoiceField(name="with", required=False, choices=actors, many=True)
_NEW_REQUEST = "the new request"
_SOURCES = ("template", "from-agora")


def _cannot_approve(situation: Situation[Any]) -> str | None:
    forbidden = situation.guild.config.self_approve == "forbidden"
    return "self_approve is forbidden in this guild" if forbidden else hooked(situation)


def _cannot_abort(situation: Situation[Request]) -> str | None:
    return needs_state("approved", "executing")(situation) or hooked(situation)


APPROVE = FlagField(
    name="approve",
    hint="approve it now",
    initial=lambda situation: "yes" if situation.steers else "",
    suggested=lambda answers: (
        "" if answers.get("after") or prerequisites_in(answers.get("reason", "")) else None
    ),
    notes=lambda _: {"yes": "approve it now"},
    refusal=_cannot_approve,
    relevant=lambda situation: not _cannot_approve(situation),
)
_ABORT = FlagField(
    name="abort",
    hint="abort the old request",
    initial=lambda situation: "yes" if situation.stalled else "",
    notes=lambda situation: {"yes": f"abort {situation.record.id}"},
    refusal=_cannot_abort,
    relevant=lambda situation: not _cannot_abort(situation),
)


_TELL = FlagField(
    name="tell",
    hint="mail its executor to stop",
    initial=lambda _: "yes",
    notes=lambda situation: {"yes": f"mail {', '.join(situation.record.workers)} to stop"},
    only_if=("abort", "yes"),
    relevant=_ABORT.relevant,
)


def with_brief(reason: str, situation: Situation[Any]) -> str:
    """The standing brief goes last, where there is room for it."""
    whole = f"{reason}\n\n{situation.brief}"
    return reason if situation.brief in reason or units(whole) > TEXT_LIMIT else whole


def several_executors(answers: Mapping[str, str]) -> list[str]:
    several = len(split(answers.get("executors"))) > 1
    return ["with several executors, guild-cli versions before 0.6 will see none"] if several else []


def create(context: WriteContext[Any], action: str, reason: str, **origin: Any) -> Result:
    """`origin` has the keys that say where it came from."""
    parallel = len(context.listed("executors")) > 1 and context.config.worktree_required_for_parallel
    after = [
        context.existing(REQUESTS, each) for each in re.findall(r"[\d-]+", context.values.get("after", ""))
    ]
    reason = (
        _REASON.clean({"reason": with_prerequisites(reason, after)}, context.situation) if after else reason
    )
    value = _new_request(context, action, reason, context.listed("executors"))
    value |= present(**origin, requires_worktree_isolation=parallel)
    done = "created"
    notices = (f"it stays pending, and waits for {listed(after)}",) if after else ()
    if context.values.get("approve") and not after:
        value, done = logged(context, value, log_entry(context, "approved", "")), "created and approved"
    change = created(context.config, REQUESTS, value["id"], value, value["state"])
    return Result(f"{done} {value['id']}", value["id"], change, notices)


def _new_request(context: WriteContext[Any], action: str, reason: str, executors: list[str]) -> Raw:
    values = context.values
    return {
        "id": next_id(context.config, REQUESTS, context.now),
        "from": context.actor,
        "action": action,
        "reason": reason,
        "state": "pending",
        "created_at": context.now,
        "status_log": [log_entry(context, "pending", "created")],
        "reviews": [],
        **present(
            executor=executors[0] if len(executors) == 1 else None,  # the only key that 0.4 and 0.5 know
            executors=executors,
            auto_review=values.get("auto-review"),
            target=values.get("target"),
            depth=values.get("depth"),
            with_=[name for name in context.listed("with") if name != context.actor],
            opened_by_session=session_id(),
        ),
    }


def _create(context: WriteContext[Any]) -> Result:
    values = context.values
    if values["template"] and values["from-agora"]:
        raise RefusedError("a request comes from a template or from a play, not both")
    if values["game"] and not values["from-agora"]:
        raise RefusedError("game goes only with from-agora")
    origin: Raw = {"supersedes": values["supersedes"] and context.existing(REQUESTS, values["supersedes"])}
    action = reason = ""
    if name := values["template"]:
        template = templates(context.guild.root)[name]
        action = f"wave-brief: {name}"
        reason = template.intended_use or f"wave-brief template {name} (v{template.version})"
        origin |= {"template": name, "template_version": template.version, "gate_required_acknowledged": True}
    if values["from-agora"]:
        play = _suspended_once(context)
        action, reason = play.suspensions[-1].invitation, play.suspensions[-1].cliff
        origin["source_agora_play"] = play.id
    given = {"action": values["action"] or action, "reason": values["reason"] or reason}
    action, reason = (field.clean(given, context.situation) for field in (_ACTION, _REASON))
    return create(context, action, reason, **origin)


def _suspended_once(context: WriteContext[Any]) -> Play:
    named = "/".join(filter(None, [context.values["game"], context.values["from-agora"]]))
    play: Play = open_document(context.config, PLAYS, full_id(context.config, PLAYS, named)).record
    if play.state == "concluded":
        raise RefusedError(f"{play.key} is concluded")
    if not play.suspensions:
        raise RefusedError(f"{play.key} was never suspended, so it has no cliff and no invitation")
    return play


def _fast_track(context: WriteContext[Any]) -> Result:
    """guild-cli saves four times, and can strand the request between them."""
    values = context.values
    executors = context.listed("executors") or [context.actor]
    value = _new_request(context, values["action"], values["reason"], executors)
    value["status_log"] += [
        log_entry(context, "approved", "fast-track: self-approved"),
        log_entry(context, "executing", "fast-track: self-executed", executors[0]),
        log_entry(context, "completed", values["note"], executors[0]),
    ]
    value |= present(state="completed", completion_note=values["note"])
    change = created(context.config, REQUESTS, value["id"], value, "completed")
    return Result(f"fast-tracked {value['id']}", value["id"], change)


def _fast_track_calls(
    situation: Situation[Any], values: Mapping[str, str], version: Version
) -> list[GateCall]:
    flags = {"from": situation.actor or "", **values}
    if len(split(flags.get("executors"))) > 1:
        raise RefusedError("gate's fast-track does not finish a request that has several executors")
    if version < WITH_SLICES:
        flags["executor"] = flags.pop("executors", "")
    return [GateCall(("fast-track",), flags, situation.invoker)]


def _follow_up(context: WriteContext[Request]) -> Steps[Request]:
    """The new request comes first, so that the work is never left with nobody."""
    request, values = context.record, context.values

    def make(context: WriteContext[Request]) -> Result:
        supersedes = (values["abort"] or not request.live) and request.id
        return create(context, values["action"], _naming(context, request.id), supersedes=supersedes)

    def end(context: WriteContext[Request]) -> Result:
        return abort(context, HANDED_ON + (context.done[_NEW_REQUEST] or "a new request"))

    def tell(name: str, context: WriteContext[Request]) -> Result:
        goes_on = context.done[_NEW_REQUEST] or "a new request"
        return deliver(context, name, text=f"Please stop work on {request.id}. It is handed on as {goes_on}.")

    told = [name for name in request.workers if name in context.guild.recipients and name != context.actor]
    mail = {f"the mail to {name}": partial(tell, name) for name in told if values["tell"]}
    aborting: Steps[Request] = {f"aborting {request.id}": end} if values["abort"] else {}
    return {_NEW_REQUEST: make, **aborting, **mail}


def _naming(context: WriteContext[Any], id: str) -> str:
    """0.4 drops `supersedes` when it saves, and keeps the text."""
    reason = context.values["reason"]
    return reason if id in reason else _REASON.clean({"reason": f"Follows {id}. {reason}"}, context.situation)


def _why_follow_up(situation: Situation[Request]) -> str:
    request, code = situation.record, situation.guild.code
    found, asked = code.deliveries.get(request.id, WorkInGit()), [what_went_wrong(request)]
    if found.conflicts:
        asked.insert(
            0, f"rebase onto the trunk. It conflicts with {code.trunk} in {listed(found.conflicts, 20)}."
        )
    branches = [printable(each.branch) for each in found.changes if each.branch and each.is_open]
    reason = next_reason(situation.guild.config, request, "\n\n".join(filter(None, asked)), branches)
    return with_brief(reason, situation)


def _can_be_handed_on(situation: Situation[Request]) -> bool:
    return situation.record.state in ("approved", "executing") and len(situation.record.executors) <= 1


def _findings(situation: Situation[DevilReview]) -> list[str]:
    return [entry.id for entry in situation.record.entries if entry.kind == "finding"]


def _fix_action(situation: Situation[DevilReview]) -> str:
    entry = situation.record.part(situation.part)
    return f"Fix: {gist(entry.text)}" if entry else ""


def _fix_reason(situation: Situation[DevilReview]) -> str:
    entry = situation.record.part(situation.part)
    if entry is None:
        return ""
    said = f"Follows {situation.record.id}/{entry.id}, a {entry.severity} finding"
    whole = f"{said}: {entry.text}"
    return with_brief(
        whole if units(whole) <= TEXT_LIMIT else f"{said}. Its text is in that review.", situation
    )


def _for_finding(context: WriteContext[DevilReview]) -> Result:
    return create(
        context, context.values["action"], _naming(context, f"{context.target}/{context.values['entry']}")
    )


def _same_executors(situation: Situation[Request]) -> str:
    return ",".join(each.name for each in situation.record.executors if situation.guild.role(each.name))


ACTIONS: tuple[Action[Any], ...] = (
    Action(
        id="request.create",
        label="new request",
        effect="Creates a request.",
        creates=(REQUESTS,),
        fields=(
            replace(_ACTION, unless=_SOURCES),
            replace(BRIEFED_REASON, unless=_SOURCES),
            EXECUTORS,
            AFTER,
            TextField(
                name="target", required=False, limit=TEXT_LIMIT, hint="a file, a branch, a pull request"
            ),
            AUTO_REVIEW,
            _WITH,
            APPROVE,
            ChoiceField(
                name="depth", required=False, place="folded", choices=fixed(("shallow", "standard", "deep"))
            ),
            WordField(
                name="supersedes", required=False, place="folded", pattern=r"\S+", hint="a request's id"
            ),
            ChoiceField(
                name="template",
                required=False,
                place="folded",
                choices=lambda situation: list(templates(situation.guild.root)),
            ),
            WordField(name="from-agora", required=False, place="folded", pattern=r"\S+", hint="a play's id"),
            WordField(name="game", required=False, place="command", pattern=SLUG, hint="that play's game"),
        ),
        cautions=several_executors,
        final_with=("approve",),
        steps=only(_create),
    ),
    Action(
        id="request.fast-track",
        rare=True,
        label="fast-track",
        effect="Records work that is done: a request that is approved, executed and completed at once.",
        fields=(
            _ACTION,
            _REASON,
            EXECUTORS,
            AUTO_REVIEW,
            _WITH,
            TextField(name="note", required=False, limit=TEXT_LIMIT),
        ),
        final=True,
        cautions=several_executors,
        hand_over=hooked,
        gate_calls=_fast_track_calls,
        steps=only(_fast_track),
    ),
    Action(
        id="request.follow-up",
        label="follow up",
        key="follow_up",
        effect="Creates a request that names this one, and supersedes it if it is closed or aborted.",
        target=REQUESTS,
        fields=(
            replace(_ACTION, initial=lambda situation: situation.record.action),
            replace(_REASON, initial=_why_follow_up),
            replace(EXECUTORS, initial=_same_executors, first=_can_be_handed_on),
            AFTER,
            AUTO_REVIEW,
            APPROVE,
            _ABORT,
            _TELL,
        ),
        cautions=several_executors,
        final_with=("approve", "abort"),
        steps=_follow_up,
    ),
    Action(
        id="request.from-finding",
        label="follow up",
        key="follow_up",
        key_rows=("finding",),
        part_field="entry",
        effect="Creates a request that names this finding.",
        target=REVIEWS,
        fields=(
            ChoiceField(name="entry", choices=_findings),
            replace(_ACTION, initial=_fix_action),
            replace(_REASON, initial=_fix_reason),
            EXECUTORS,
            AFTER,
            AUTO_REVIEW,
            APPROVE,
        ),
        refusal=lambda situation: None if _findings(situation) else "it has no finding",
        cautions=several_executors,
        final_with=("approve",),
        steps=only(_for_finding),
    ),
)
