"""The verbs that make a request which follows another one, or a finding, and what that carries over."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from guildboard.core.actions import new_requests
from guildboard.core.actions.action import Steps, declare, needs_state, only
from guildboard.core.actions.context import Result, WriteContext
from guildboard.core.actions.fields import ChoiceField, FlagField, Situation, units
from guildboard.core.actions.new_requests import ACTION, EXECUTORS, REASON, create, with_brief
from guildboard.core.actions.request_log import TEXT_LIMIT, hooked
from guildboard.core.actions.requests import AFTERMATH, abort, aftermath
from guildboard.core.base.errors import GuildboardError
from guildboard.core.base.text import gist, printable
from guildboard.core.kinds import REQUESTS, REVIEWS
from guildboard.core.prose.ids import HANDED_ON, SO_FAR
from guildboard.core.records.devil import DevilReview
from guildboard.core.records.request import Request
from guildboard.core.rows.request import is_handed_on
from guildboard.core.rows.request_code import round_before
from guildboard.core.store.root import Config, Root
from guildboard.core.user.runs import Run
from guildboard.core.user.settings import read_settings, standing_brief
from guildboard.core.work.checks import last_lines
from guildboard.core.work.judge import Work
from guildboard.core.write.documents import open_document

_NEW_REQUEST = "the new request"


def next_reason(root: Root, request: Request, asked: str, branches: Sequence[str]) -> str:
    """Past guild-cli's limit the brief is left out first. Whatever is cut, the text says where it is."""
    source = request if request.live else _first_round(root.config, request)
    start = f"Follows {request.id}{':' if asked else '.'} "
    branch = f"{SO_FAR}{', '.join(branches)}." if branches else ""
    heading, carried = f"\n\nThe brief of {source.id}", source.reason
    if branches:  # the standing brief would send the agent to a new branch
        carried = re.sub(f"{SO_FAR}.*", "", carried)
        with suppress(GuildboardError):
            if standing := standing_brief(read_settings(), root, has_repository=True):
                carried = carried.replace(f"\n\n{standing}", "")
    for brief in (f"{heading}:\n{carried}", f"{heading} is in `gate show {source.id}`."):
        if units(reason := start + asked + branch + brief) <= TEXT_LIMIT:
            return reason
    end = f"… The whole text is in `gate show {request.id}`.{branch}{brief}"
    room = TEXT_LIMIT - units(start + end)
    return start + asked.encode("utf-16-le")[: 2 * room].decode("utf-16-le", "ignore") + end


def what_went_wrong(request: Request) -> str:
    """Its failure, or else each objection that its reviewer has not taken back."""
    if request.state == "failed" or any(each.status == "failed" for each in request.executors):
        before, found, trace = request.failure.partition("Traceback (most recent call last)")
        return before + gist(found + trace, TEXT_LIMIT) if found else before
    return "\n\n".join(each.comment for each in request.objections)


def _first_round(config: Config, request: Request) -> Request:
    """Work that was handed on has its brief written anew, so the search ends there."""
    seen = {request.id}
    with suppress(GuildboardError):
        while (earlier := round_before(request)) and earlier not in seen:
            seen.add(earlier)
            before = open_document(config, REQUESTS, earlier).record
            if is_handed_on(before):
                break
            request = before
    return request


def _cannot_abort(situation: Situation[Request]) -> str | None:
    return needs_state("approved", "executing")(situation) or hooked(situation)


_ABORT = FlagField(
    "abort",
    hint="abort the old request",
    initial=lambda situation: "yes" if situation.stalled else "",
    notes=lambda situation: {"yes": f"abort {situation.record.id}"},
    refusal=_cannot_abort,
    relevant=lambda situation: not _cannot_abort(situation),
)


def _follow_up(context: WriteContext[Request]) -> Steps[Request]:
    """The new request comes first, so that the work is never left with nobody."""
    request, values = context.record, context.values

    def make(context: WriteContext[Request]) -> Result:
        supersedes = (values["abort"] or not request.live) and request.id
        return create(context, values["action"], _naming(context, request.id), supersedes=supersedes)

    def end(context: WriteContext[Request]) -> Result:
        return abort(context, HANDED_ON + (context.done[_NEW_REQUEST] or "a new request"))

    aborting: Steps[Request] = {f"aborting {request.id}": end} if values["abort"] else {}
    told = aftermath(context, lambda done: f"It is handed on as {done[_NEW_REQUEST] or 'a new request'}.")
    return {_NEW_REQUEST: make, **aborting, **told}


def _naming(context: WriteContext[Any], id: str) -> str:
    """0.4 drops `supersedes` when it saves, and keeps the text."""
    reason = context.values["reason"]
    return reason if id in reason else REASON.clean({"reason": f"Follows {id}. {reason}"}, context.situation)


def _why_follow_up(situation: Situation[Request]) -> str:
    request, work = situation.record, situation.work
    is_uncommitted = work and any(each.uncommitted for each in work.changes) and request.state == "completed"
    failure = work.failure if work and not work.conflict else None
    asked = [
        "commit your edits, on a branch with this request's id in its name." if is_uncommitted else None,
        work and work.conflict and f"rebase onto the trunk. It {work.conflict}.",
        what_went_wrong(request) or _revert_of(work),
        _failure_words(failure) if failure else None,
    ]
    changes = work.changes if work else ()
    branches = [printable(each.branch) for each in changes if each.branch and (each.is_open or each.reverts)]
    reason = next_reason(situation.guild.root, request, "\n\n".join(filter(None, asked)), branches)
    return reason if branches else with_brief(reason, situation)


def _revert_of(work: Work | None) -> str:
    changes = work.changes if work else ()
    return "".join(f"it was {each.note}." for each in changes if each.merge == "reverted")


def _failure_words(run: Run) -> str:
    what = run.ending if run.state == "refused" else f"{run.command} {run.ending}"
    said = f"merged with the trunk as it is now, it does not pass ({what})."
    return f"{said} The output ends:\n{last_lines(run)}"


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
    reason = whole if units(whole) <= TEXT_LIMIT else f"{said}. Its text is in that review."
    return with_brief(reason, situation)


def _for_finding(context: WriteContext[DevilReview]) -> Result:
    finding = f"{context.target}/{context.values['entry']}"
    return create(context, context.values["action"], _naming(context, finding))


def _same_executors(situation: Situation[Request]) -> str:
    return ",".join(each.name for each in situation.record.executors if situation.guild.role(each.name))


ACTIONS = (
    declare(
        "request.follow-up",
        "Creates a request that names this one, and supersedes it if it is closed or aborted.",
        replace(ACTION, initial=lambda situation: situation.record.action),
        replace(REASON, initial=_why_follow_up),
        replace(EXECUTORS, initial=_same_executors, first=_can_be_handed_on),
        *new_requests.HANDING_OUT,
        _ABORT,
        *(replace(each, only_if=("abort", "yes")) for each in AFTERMATH),
        label="follow up",
        key="follow_up",
        target=REQUESTS,
        cautions=new_requests.several_executors,
        final_with=("approve", "abort"),
        steps=_follow_up,
    ),
    declare(
        "request.from-finding",
        "Creates a request that names this finding.",
        ChoiceField("entry", choices=_findings),
        replace(ACTION, initial=_fix_action),
        replace(REASON, initial=_fix_reason),
        EXECUTORS,
        *new_requests.HANDING_OUT,
        label="follow up",
        key="follow_up",
        key_rows=("finding",),
        part_field="entry",
        target=REVIEWS,
        refusal=lambda situation: None if _findings(situation) else "it has no finding",
        cautions=new_requests.several_executors,
        final_with=("approve",),
        steps=only(_for_finding),
    ),
)
