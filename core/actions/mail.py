"""The verbs of an inbox."""

from functools import partial
from typing import Any

from guildboard.core.actions.action import Action, Step, only
from guildboard.core.actions.fields import Choice, Prose, Situation, Word
from guildboard.core.actions.job import Job, Result, present
from guildboard.core.errors import NotFoundError, RefusedError
from guildboard.core.records.inbox import CAPACITY, Inbox, Message
from guildboard.core.store.layout import INBOXES, MEMBERS
from guildboard.core.text import count
from guildboard.core.views.references import ids_in
from guildboard.core.write.documents import created, open_document

_TEXT = Prose(name="text", limit=2048)


def _deliver(job: Job[Any], to: str, kind: str = "message") -> Result:
    message = {
        **present(from_=job.actor, to=to, type=kind, text=job.values["text"], at=job.now),
        "read": False,
        **present(invoked_by=job.invoked_by),
    }
    notices = [] if job.guild.records(MEMBERS)[to].record.active else [f"{to} is inactive"]
    try:
        document = open_document(job.config, INBOXES, to)
    except NotFoundError:
        change = created(job.config, INBOXES, to, {"messages": [message], "version": 1})
    else:
        messages = [*(document.raw.get("messages") or []), message]
        dropped = [
            each for each in messages[:-CAPACITY] if isinstance(each, dict) and each.get("read") is not True
        ]
        if dropped:
            notices.append(f"{to}'s inbox is full, so it dropped {count(len(dropped), 'unread message')}")
        version = document.record.version + 1
        change = document.changed({**document.raw, "messages": messages[-CAPACITY:], "version": version})
    return Result(f"sent to {to}", to, change, tuple(notices))


def _broadcast(job: Job[Any]) -> list[Step[Any]]:
    members = job.guild.records(MEMBERS)
    recipients = [name for name in sorted(members) if members[name].record.active and name != job.actor]
    if not recipients:
        raise RefusedError("there is no other active member to send to")
    return [partial(_deliver, to=name, kind="broadcast") for name in recipients]


def _mark_read(job: Job[Inbox]) -> Result:
    document, inbox = job.document, job.document.record
    messages = list(document.raw.get("messages") or [])
    # The model leaves out whatever in the list is not a mapping.
    places = dict(
        zip(inbox.identities, (n for n, each in enumerate(messages) if isinstance(each, dict)), strict=True)
    )
    wanted = job.messages or inbox.identities
    if index := job.values["index"]:
        if int(index) > len(places):
            raise NotFoundError(
                f"{job.target}'s inbox holds {count(len(places), 'message')}, so there is no {index}"
            )
        wanted = (inbox.identities[int(index) - 1],)
    gone = [identity for identity in wanted if identity not in places]
    if gone and len(gone) == len(wanted):
        raise NotFoundError(f"{count(len(gone), 'message')} left {job.target}'s inbox since it was read")
    notices = tuple(f"{job.target}/{identity} has left the inbox" for identity in gone)
    unread = [
        places[each] for each in wanted if each in places and messages[places[each]].get("read") is not True
    ]
    if not unread:
        return Result(f"nothing was unread for {job.target}", job.target, None, notices)
    for n in unread:
        messages[n] = {**messages[n], "read": True, "read_at": job.now, "read_by": job.actor}
    change = document.changed({**document.raw, "messages": messages, "version": inbox.version + 1})
    return Result(
        f"marked {count(len(unread), 'message')} read for {job.target}", job.target, change, notices
    )


def _message(inbox: Inbox, identity: str | None) -> Message | None:
    return inbox.messages[inbox.identities.index(identity)] if identity in inbox.identities else None


def _cannot_reply(situation: Situation[Inbox]) -> str | None:
    message = _message(situation.record, situation.part)
    if message is None:
        return "there is no such message; the target is MEMBER/HASH"
    return None if situation.guild.role(message.from_) == "member" else f"{message.from_} has no inbox"


def _sender(situation: Situation[Inbox]) -> str:
    message = _message(situation.record, situation.part)
    return message.from_ if message else ""


def _regarding(situation: Situation[Inbox]) -> str:
    message = _message(situation.record, situation.part)
    ids = ids_in(f"{message.related or ''} {message.text}") if message else []
    return f"Re {ids[0]}: " if ids else ""


def _reply(job: Job[Inbox]) -> Result:
    sender = _sender(Situation(job.guild, job.actor, job.document.record, job.messages[0]))
    return _deliver(job, job.values["to"] or sender)


def _members(situation: Situation[Any]) -> list[str]:
    return situation.guild.members


MARK_READ: Action[Inbox] = Action(
    id="inbox.mark-read",
    label="mark read",
    key="mark_read",
    effect="Marks mail read. There is no way to mark it unread.",
    store=INBOXES,
    fields=(Word(name="index", required=False, pattern="[1-9][0-9]{0,8}", hint="a position, from 1"),),
    steps=only(_mark_read),
)

ACTIONS: tuple[Action[Any], ...] = (
    MARK_READ,
    Action(
        id="inbox.reply",
        label="reply",
        key="reply",
        effect="Sends a message, by default to this one's sender.",
        store=INBOXES,
        fields=(
            Choice(name="to", required=False, choices=_members, initial=_sender),
            Prose(name="text", limit=2048, initial=_regarding),
        ),
        refusal=_cannot_reply,
        steps=only(_reply),
    ),
    Action(
        id="inbox.send",
        label="send a message",
        effect="Adds a message to one member's inbox.",
        fields=(Choice(name="to", choices=_members), _TEXT),
        steps=only(lambda job: _deliver(job, job.values["to"])),
    ),
    Action(
        id="inbox.broadcast",
        label="broadcast",
        effect="Adds a message to the inbox of every other active member.",
        fields=(_TEXT,),
        steps=_broadcast,
        independent_steps=True,
    ),
)
