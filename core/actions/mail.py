"""The verbs of an inbox."""

from dataclasses import replace
from functools import partial
from typing import Any

from guildboard.core.actions.action import Steps, declare, only
from guildboard.core.actions.context import Result, WriteContext, present
from guildboard.core.actions.fields import ChoiceField, FlagField, Situation, TextField, Values, WordField
from guildboard.core.base.errors import NotFoundError, RefusedError
from guildboard.core.base.text import count
from guildboard.core.kinds import INBOXES, REQUESTS
from guildboard.core.prose.ids import ids_in
from guildboard.core.records.member import CAPACITY, Inbox
from guildboard.core.records.request import Request
from guildboard.core.write.documents import created, open_document

_TEXT = TextField("text", limit=2048)
_TYPE = WordField("type?", place="folded", pattern=r"[^\x00-\x1f]+", hint="one line, such as handoff")


def deliver(context: WriteContext[Any], to: str, kind: str = "message", text: str = "") -> Result:
    values = context.values
    said = present(from_=context.actor, to=to, type=values.get("type") or kind, text=text or values["text"])
    more = present(invoked_by=context.invoked_by, expects_response=bool(values.get("expects-response")))
    message = {**said, "at": context.now, "read": False, **more}
    notices = [] if context.guild.is_active(to) else [f"{to} is inactive"]
    try:
        document = open_document(context.config, INBOXES, to)
    except NotFoundError:
        change = created(context.config, INBOXES, to, {"messages": [message], "version": 1})
    else:
        messages = [*(document.raw.get("messages") or []), message]
        oldest = (each for each in messages[:-CAPACITY] if isinstance(each, dict))
        if dropped := [each for each in oldest if each.get("read") is not True]:
            notices.append(f"{to}'s inbox is full, so it dropped {count(len(dropped), 'unread message')}")
        version = document.record.version + 1
        change = document.changed({**document.raw, "messages": messages[-CAPACITY:], "version": version})
    return Result(f"sent to {to}", to, change, tuple(notices))


def _broadcast(context: WriteContext[Any]) -> Steps[Any]:
    guild = context.guild
    recipients = [name for name in guild.recipients if guild.is_active(name) and name != context.actor]
    if not recipients:
        raise RefusedError("there is no other active member to send to")
    return {f"the mail to {name}": partial(deliver, to=name, kind="broadcast") for name in recipients}


def _mark_read(context: WriteContext[Inbox]) -> Result:
    document, inbox = context.document, context.record
    messages = list(document.raw.get("messages") or [])
    # The model leaves out whatever in the list is not a mapping.
    mappings = (n for n, each in enumerate(messages) if isinstance(each, dict))
    places = dict(zip(inbox.identities, mappings, strict=True))
    wanted = context.parts or inbox.identities
    if index := context.values.get("index"):
        if int(index) > len(places):
            size = count(len(places), "message")
            raise NotFoundError(f"{context.target}'s inbox holds {size}, so there is no {index}")
        wanted = (inbox.identities[int(index) - 1],)
    gone = [identity for identity in wanted if identity not in places]
    if gone and len(gone) == len(wanted):
        raise NotFoundError(f"{count(len(gone), 'message')} left {context.target}'s inbox since it was read")
    notices = tuple(f"{context.target}/{identity} has left the inbox" for identity in gone)
    unread = [n for n in map(places.get, wanted) if n is not None and messages[n].get("read") is not True]
    if not unread:
        return Result(f"nothing was unread for {context.target}", context.target, None, notices)
    for n in unread:
        messages[n] = {**messages[n], "read": True, "read_at": context.now, "read_by": context.actor}
    change = document.changed({**document.raw, "messages": messages, "version": inbox.version + 1})
    summary = f"marked {count(len(unread), 'message')} read for {context.target}"
    return Result(summary, context.target, change, notices)


def _already_read(situation: Situation[Inbox]) -> str | None:
    message = situation.record.part(situation.part)
    return "it is already read" if message and message.read else None


def _cannot_reply(situation: Situation[Inbox]) -> str | None:
    message = situation.record.part(situation.part)
    if message is None:
        return "there is no such message; the target is MEMBER/HASH"
    return None if message.from_ in situation.guild.recipients else f"{message.from_} has no inbox"


def _sender(situation: Situation[Inbox]) -> str:
    message = situation.record.part(situation.part)
    return message.from_ if message else ""


def _regarding(situation: Situation[Inbox]) -> str:
    message = situation.record.part(situation.part)
    ids = ids_in(f"{message.related or ''} {message.text}") if message else []
    return f"Re {ids[0]}: " if ids else ""


def _quote_message(situation: Situation[Inbox], answers: Values) -> dict[str, str]:
    message = situation.record.part(situation.part)
    return {f"{message.from_} wrote": message.text} if message else {}


def _reply(context: WriteContext[Inbox]) -> Result:
    return deliver(context, context.values["to"] or _sender(context.situation))


def _mark_answered(context: WriteContext[Inbox]) -> Result:
    context.forget()  # the reply may have gone into this very inbox
    result = _mark_read(context)
    return result if result.change else Result("")


def _reply_steps(context: WriteContext[Inbox]) -> Steps[Inbox]:
    is_own = context.target == context.actor
    return {"the reply": _reply} | ({"marking the message read": _mark_answered} if is_own else {})


def _worker(situation: Situation[Request]) -> str:
    request = situation.record
    names = [*request.workers, *(each.name for each in request.executors), request.from_]
    reachable = (name for name in names if name in situation.guild.recipients)
    return next((name for name in reachable if name != situation.actor), "")


def _to_the_worker(situation: Situation[Request]) -> str:
    nudge = "I have seen no sign of work on this for a while. Please go on, or tell me what holds it up. "
    return f"Re {situation.record.id}: {nudge if situation.stalled else ''}"


def _write_to_worker(context: WriteContext[Request]) -> Result:
    to = context.values["to"] or _worker(context.situation)
    if not to:
        raise RefusedError("to is required: nobody on this request has an inbox")
    return deliver(context, to)


def _members(situation: Situation[Any]) -> list[str]:
    return situation.guild.recipients


MARK_READ = declare(
    "inbox.mark-read",
    "Marks mail read. There is no way to mark it unread.",
    WordField("index?", pattern="[1-9][0-9]{0,8}", hint="a position, from 1", place="command"),
    label="mark read",
    key="mark_read",
    target=INBOXES,
    on_messages=True,
    one_write=True,
    moves_on=True,
    pointless=_already_read,
    needs_form=lambda situation: situation.record.owner != situation.actor,
    steps=only(_mark_read),
)

ACTIONS = (
    MARK_READ,
    declare(
        "inbox.reply",
        "Sends a message, by default to this one's sender, and marks this one read if it is yours.",
        ChoiceField("to?", choices=_members, initial=_sender),
        replace(_TEXT, initial=_regarding),
        key="reply",
        on_messages=True,
        quotes=_quote_message,
        target=INBOXES,
        refusal=_cannot_reply,
        steps=_reply_steps,
    ),
    declare(
        "request.mail",
        "Sends a message, by default to whoever has the work.",
        ChoiceField("to?", choices=_members, initial=_worker),
        replace(_TEXT, initial=_to_the_worker),
        label="mail executor",
        key="reply",
        target=REQUESTS,
        steps=only(_write_to_worker),
    ),
    declare(
        "inbox.send",
        "Adds a message to one member's inbox.",
        ChoiceField("to", choices=_members),
        _TEXT,
        _TYPE,
        label="send a message",
        creates=(INBOXES,),
        refusal=lambda situation: None if _members(situation) else "there is no member to send to yet",
        steps=only(lambda context: deliver(context, context.values["to"])),
    ),
    declare(
        "inbox.broadcast",
        "Adds a message to the inbox of every other active member.",
        _TEXT,
        _TYPE,
        FlagField("expects-response", place="folded"),
        steps=_broadcast,
        independent_steps=True,
    ),
)
