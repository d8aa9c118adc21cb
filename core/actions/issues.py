"""The verbs of an issue."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from guildboard.core.actions import new_requests
from guildboard.core.actions.action import Action, Steps, declare, only
from guildboard.core.actions.context import Result, WriteContext, appended, present, put
from guildboard.core.actions.fields import ChoiceField, FlagField, Situation, TextField, WordField, fixed
from guildboard.core.actions.mail import deliver
from guildboard.core.actions.request_log import TEXT_LIMIT
from guildboard.core.base.errors import UnreadableError
from guildboard.core.base.text import NAME, trim
from guildboard.core.base.times import epoch
from guildboard.core.kinds import ISSUES, REQUESTS
from guildboard.core.records.base import Raw
from guildboard.core.records.issue import SEVERITIES, Issue
from guildboard.core.records.request import Request
from guildboard.core.store.files import read_file
from guildboard.core.store.parsing import parse_file
from guildboard.core.write.documents import file_names, next_id

_TEXT = TextField("text", limit=2048)


def _add(context: WriteContext[Issue]) -> Result:
    issue_id = next_id(context.config, ISSUES, context.now)
    value = present(id=issue_id, from_=context.actor, **context.values, state="open", created_at=context.now)
    return context.created("added", ISSUES, issue_id, value | present(invoked_by=context.invoked_by))


def _set_state(state: str, summary: str) -> Callable[..., Result]:
    def step(context: WriteContext[Issue], raw: Raw | None = None) -> Result:
        raw = put(raw or context.document.raw, "state", state, after=("text",))
        logged = present(state=state, **context.signature, note=context.values.get("note"))
        return context.updated(summary, appended(raw, "state_log", logged, cap=100))

    return step


_resolve = _set_state("resolved", "resolved")


def _state_action(verb: str, state: str, summary: str, key: str) -> Action[Issue]:
    def refusal(situation: Situation[Issue]) -> str | None:
        issue = situation.record
        if issue.state == state:
            return f"it is already {state}"
        needs_reopening = issue.closed and verb in ("start", "defer")
        return f"it is {issue.state}; reopen it first" if needs_reopening else None

    return _on_an_issue(
        f"issue.{verb}",
        f"Sets the issue to {state}.",
        TextField("note?", limit=2048),
        key=key,
        moves_on=True,
        refusal=refusal,
        steps=only(_set_state(state, summary)),
    )


def _with_note(context: WriteContext[Issue]) -> Raw:
    note = {"by": context.actor, "text": context.values["text"], **context.signature}
    return appended(context.document.raw, "notes", note, 50, ("created_at", "invoked_by"))


def _answer(context: WriteContext[Issue]) -> Steps[Issue]:
    """An agent reads its inbox, and whoever comes later reads the issue."""
    resolves = context.values["resolve"] and not context.record.closed

    def record(context: WriteContext[Issue]) -> Result:
        noted = _with_note(context)
        return _resolve(context, noted) if resolves else context.updated("answered", noted)

    author = context.record.from_
    return {f"the mail to {author}": partial(deliver, to=author), "the note on the issue": record}


def _cannot_answer(situation: Situation[Issue]) -> str | None:
    author = situation.record.from_
    if author == situation.actor:
        return "you opened it yourself"
    return None if author in situation.guild.recipients else f"{author} has no inbox"


def _promotions(context: WriteContext[Issue]) -> Iterator[Request]:
    """The requests promoted from the target. Files that never name it are not read a second time."""
    for folder, names in file_names(context.config, REQUESTS):
        for path in (folder / name for name in names if REQUESTS.file_name.fullmatch(name)):
            if path in context.unrelated:
                continue
            with suppress(FileNotFoundError, UnreadableError):
                data = read_file(path)
                if context.target.encode() not in data:
                    context.unrelated.add(path)
                    continue
                request = parse_file(REQUESTS, f"{folder.name}/{path.name}", data).record
                if request.promoted_from == context.target:
                    yield request


def _interrupted_promotion(context: WriteContext[Issue]) -> str | None:
    """A request promoted from this issue since it was last reopened."""
    log = context.record.state_log
    reopened = max((epoch(change.at) for change in log if change.state == "open"), default=-1.0)
    since = sorted({(epoch(each.created_at), each.id) for each in _promotions(context)})
    since = [(at, request_id) for at, request_id in since if at >= reopened]
    # A promotion that finished in the very millisecond of the reopening came before it.
    finished = sum(change.state == "resolved" and epoch(change.at) == reopened for change in log)
    ties = sum(at == reopened for at, _ in since)
    return since[-1][1] if len(since) > min(finished, ties) else None


def _why_promoted(issue: Issue) -> str:
    return f"Promoted from {issue.id} ({issue.severity}/{issue.area}): {issue.text}"


def _briefed_reason(situation: Situation[Issue]) -> str:
    return situation.brief and new_requests.with_brief(_why_promoted(situation.record), situation)


def _request_for(context: WriteContext[Issue]) -> Result:
    if earlier := _interrupted_promotion(context):
        return Result(f"reused {earlier}, which an interrupted promote had created", earlier)
    issue = context.record
    short = issue.text if len(issue.text) <= 60 else f"{issue.text[:57]}..."
    action = context.values["action"] or f"Fix issue {issue.id}: {short}"
    reason = context.values["reason"] or _why_promoted(issue)
    return new_requests.create(context, trim(action), trim(reason), promoted_from=issue.id)


_on_an_issue = partial(declare, target=ISSUES)
ACTIONS = (
    declare(
        "issue.add",
        "Creates an open issue.",
        ChoiceField("severity", choices=fixed(SEVERITIES.words), canonical=SEVERITIES.canonical),
        WordField("area", pattern=NAME.pattern, hint="one lower-case word, such as docs or ci-cache"),
        _TEXT,
        label="new issue",
        creates=(ISSUES,),
        steps=only(_add),
    ),
    _state_action("start", "in_progress", "started", key="start"),
    _state_action("defer", "deferred", "deferred", key="deny"),
    _state_action("resolve", "resolved", "resolved", key="close"),
    _state_action("reopen", "open", "reopened", key="start"),
    _on_an_issue(
        "issue.note",
        "Adds a note. The state stays as it is.",
        _TEXT,
        key="note",
        steps=only(lambda context: context.updated("added a note to", _with_note(context))),
    ),
    _on_an_issue(
        "issue.answer",
        "Mails its author, and keeps the answer as a note.",
        replace(_TEXT, initial=lambda situation: f"Re {situation.record.id}: "),
        FlagField("resolve", initial=lambda _: "yes", notes=lambda _: {"yes": "resolve the issue"}),
        key="reply",
        refusal=_cannot_answer,
        steps=_answer,
    ),
    _on_an_issue(
        "issue.promote",
        "Creates a request from the issue, then resolves the issue.",
        new_requests.EXECUTORS,
        new_requests.AUTO_REVIEW,
        new_requests.APPROVE,
        TextField("action?", limit=TEXT_LIMIT, hint="Fix issue …"),
        TextField("reason?", limit=TEXT_LIMIT, hint="Promoted from …", initial=_briefed_reason),
        new_requests.AFTER,
        key="promote",
        final=True,
        cautions=new_requests.several_executors,
        refusal=lambda situation: f"it is {situation.record.state}" if situation.record.closed else None,
        steps=lambda _: {"the new request": _request_for, "resolving the issue": _resolve},
    ),
)
