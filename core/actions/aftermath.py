"""What follows an abort: its executors are told, and the questions about it are closed."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from guildboard.core.actions import issues
from guildboard.core.actions.action import Steps
from guildboard.core.actions.context import Result, WriteContext
from guildboard.core.actions.fields import ChoiceField, FlagField, Situation
from guildboard.core.actions.mail import MARK_READ, deliver
from guildboard.core.actions.request_log import hooked
from guildboard.core.records.request import Request

_RESOLVE = next(action for action in issues.ACTIONS if action.id == "issue.resolve")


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
