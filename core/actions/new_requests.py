"""The verbs that make a request from nothing, and the fields of every new one."""

import re
from contextlib import suppress
from dataclasses import replace
from heapq import nlargest
from typing import Any, NamedTuple

from guildboard.core.actions import fields
from guildboard.core.actions.action import declare, only
from guildboard.core.actions.context import Result, WriteContext, present, session_id
from guildboard.core.actions.fields import ChoiceField, Situation, TextField, Values, WordField, actors
from guildboard.core.actions.gate import WITH_SLICES, GateCall, Version
from guildboard.core.actions.request_log import TEXT_LIMIT, hooked, log_entry, logged
from guildboard.core.base.errors import RefusedError, UnreadableError
from guildboard.core.base.text import listed
from guildboard.core.kinds import PLAYS, REQUESTS, SLUG
from guildboard.core.prose.ids import prerequisites_in, short_id, with_prerequisites
from guildboard.core.records.agora import Play
from guildboard.core.records.base import Raw
from guildboard.core.store.root import Root
from guildboard.core.store.yaml_load import load
from guildboard.core.write.documents import created, full_id, next_id, open_document

_FOLDER = "data/guild/templates/wave-brief"
_PACKAGED = ("single-impl", "parallel-impl", "research-wave", "verification", "compare-and-ratify")
_FILE_NAME = re.compile(r"([a-z][a-z0-9_-]*)\.md")
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
EXECUTORS = ChoiceField("executors?", choices=actors, many=True)
AUTO_REVIEW = ChoiceField("auto-review?", choices=actors)

ACTION = TextField("action", limit=TEXT_LIMIT, hint="what should be done")
REASON = TextField("reason", limit=TEXT_LIMIT, hint="why")
BRIEFED_REASON = replace(REASON, initial=lambda situation: with_brief("", situation))
AFTER = WordField(
    "after?",
    pattern=r"[\d\s,-]+",
    hint="the id of a request to wait for",
    picks=lambda situation: _worth_waiting_for(situation),
)
_WITH = ChoiceField("with?", choices=actors, many=True)
_MOST_PICKS = 200
_SOURCES = ("template", "from-agora")


class Template(NamedTuple):
    version: int = 1
    intended_use: str = ""


def templates(root: Root) -> dict[str, Template]:
    """A file shadows the packaged template of its name. One that guild-cli would skip is skipped."""
    found = dict.fromkeys(_PACKAGED, Template())
    folder = root.config.content_root / _FOLDER
    with suppress(FileNotFoundError, UnreadableError):
        for name in filter(None, map(_FILE_NAME.fullmatch, sorted(root.files.list(str(folder))))):
            with suppress(FileNotFoundError, UnreadableError):
                found[name[1]] = _template(root.files.read(str(folder / name[0])))
    return found


def _template(data: bytes) -> Template:
    front = _FRONT_MATTER.match(data)
    value = load(front[1]) if front else None
    if not isinstance(value, dict) or not isinstance(value.get("template_name"), str):
        raise UnreadableError("has no `template_name`")
    version, use = value.get("template_version"), value.get("intended_use")
    usable = type(version) in (int, float) and 1 <= (version or 0) < 2**31
    return Template(int(version or 1) if usable else 1, use.strip() if isinstance(use, str) else "")


def _cannot_approve(situation: Situation[Any]) -> str | None:
    forbidden = situation.guild.config.self_approve == "forbidden"
    return "self_approve is forbidden in this guild" if forbidden else hooked(situation)


APPROVE = fields.FlagField(
    "approve",
    hint="approve it now",
    initial=lambda situation: "yes" if situation.steers else "",
    suggested=lambda answers: (
        "" if answers.get("after") or prerequisites_in(answers.get("reason", "")) else None
    ),
    notes=lambda _: {"yes": "approve it now"},
    refusal=_cannot_approve,
    relevant=lambda situation: not _cannot_approve(situation),
)

HANDING_OUT = (AFTER, AUTO_REVIEW, APPROVE)


def _worth_waiting_for(situation: Situation[Any]) -> list[tuple[str, str, str]]:
    """The live requests, then the completed ones, each the newest first."""
    rows = [file.rows[0] for file in situation.guild.records(REQUESTS).values()]
    going = (row for row in rows if row.state not in ("failed", "denied"))
    first = nlargest(_MOST_PICKS, going, key=lambda row: (not row.done, row.id))
    return [(short_id(row.id), row.id, f"{row.state} · {row.title}") for row in first]


def with_brief(reason: str, situation: Situation[Any]) -> str:
    """The standing brief goes last, where there is room for it."""
    whole = f"{reason}\n\n{situation.brief}"
    return reason if situation.brief in reason or fields.units(whole) > TEXT_LIMIT else whole


def several_executors(answers: Values) -> list[str]:
    several = len(fields.split(answers.get("executors"))) > 1
    return ["with several executors, guild-cli versions before 0.6 will see none"] if several else []


def create(context: WriteContext[Any], action: str, reason: str, **origin: Any) -> Result:
    """`origin` has the keys that say where it came from."""
    parallel = len(context.listed("executors")) > 1 and context.config.worktree_required_for_parallel
    named = re.findall(r"[\d-]+", context.values.get("after", ""))
    if after := [context.existing(REQUESTS, each) for each in named]:
        reason = REASON.clean({"reason": with_prerequisites(reason, after)}, context.situation)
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
    action, reason = (field.clean(given, context.situation) for field in (ACTION, REASON))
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


def _fast_track_calls(situation: Situation[Any], values: Values, version: Version) -> list[GateCall]:
    flags = {"from": situation.actor or "", **values}
    if len(fields.split(flags.get("executors"))) > 1:
        raise RefusedError("gate's fast-track does not finish a request that has several executors")
    if version < WITH_SLICES:
        flags["executor"] = flags.pop("executors", "")
    return [GateCall(("fast-track",), flags, situation.invoker)]


ACTIONS = (
    declare(
        "request.create",
        "Creates a request.",
        replace(ACTION, unless=_SOURCES),
        replace(BRIEFED_REASON, unless=_SOURCES),
        EXECUTORS,
        AFTER,
        TextField("target?", limit=TEXT_LIMIT, hint="a file, a branch, a pull request"),
        AUTO_REVIEW,
        _WITH,
        APPROVE,
        ChoiceField("depth?", place="folded", choices=fields.fixed(("shallow", "standard", "deep"))),
        WordField("supersedes?", place="folded", pattern=r"\S+", hint="a request's id"),
        ChoiceField("template?", place="folded", choices=lambda it: list(templates(it.guild.root))),
        WordField("from-agora?", place="folded", pattern=r"\S+", hint="a play's id"),
        WordField("game?", place="command", pattern=SLUG, hint="that play's game"),
        label="new request",
        creates=(REQUESTS,),
        cautions=several_executors,
        final_with=("approve",),
        steps=only(_create),
    ),
    declare(
        "request.fast-track",
        "Records work that is done: a request that is approved, executed and completed at once.",
        ACTION,
        REASON,
        EXECUTORS,
        AUTO_REVIEW,
        _WITH,
        TextField("note?", limit=TEXT_LIMIT),
        rare=True,
        final=True,
        cautions=several_executors,
        hand_over=hooked,
        gate_calls=_fast_track_calls,
        steps=only(_fast_track),
    ),
)
