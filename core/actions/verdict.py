"""The verdict on a request, and sending its work back in the same step."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from guildboard.core.actions.action import declare, needs_state
from guildboard.core.actions.context import Result, WriteContext, appended, present
from guildboard.core.actions.fields import ChoiceField, FlagField, Situation, TextField, Values, fixed
from guildboard.core.actions.follow_ups import next_reason
from guildboard.core.actions.gate import GateCall, Version
from guildboard.core.actions.new_requests import APPROVE, create
from guildboard.core.actions.request_log import TEXT_LIMIT, hooked
from guildboard.core.base.errors import RefusedError
from guildboard.core.git.remarks import stamped
from guildboard.core.kinds import LENSES, MEMBERS, REQUESTS
from guildboard.core.prose.code import NOTHING_TO_MERGE, split_commits, with_commits
from guildboard.core.records.request import VERDICTS, Request
from guildboard.core.rows.request_code import code_said
from guildboard.core.work.judge import InGit

_OWN_FIELDS = ("lense", "verdict", "comment")


class _Comment(TextField):
    def clean(self, answers: Values, situation: Situation[Any]) -> str:
        """An ok needs no words, though guild-cli needs a comment. Any other verdict does."""
        comment = re.sub(r"\A\s*\n", "", answers.get("comment", ""))
        verdict = VERDICTS.canonical(answers.get("verdict", ""))
        if not split_commits(comment)[0].strip():
            if verdict != "ok":
                raise RefusedError("comment is required: say what is wrong")
            comment = comment.strip() or "ok"
        return super().clean({"comment": comment}, situation)


def _lenses(situation: Situation[Request]) -> Sequence[str]:
    guild = situation.guild
    return guild.lense_catalog if guild.config.strict_lenses else guild.config.lenses


def on_commits(answers: Values, shown: InGit) -> Mapping[str, str]:
    """A verdict ends with the commits that it was given on, or with the fact that there were none."""
    changes = [each for each in shown.changes if each.merge != "empty"]
    heads = [each.head for each in changes]
    comment = stamped(answers.get("comment", ""), heads)
    if not changes:
        ending = f"\n{NOTHING_TO_MERGE}" if shown.has_nothing_to_merge else ""
        return {**answers, "comment": comment + ending}
    if any(each.below for each in changes):
        comment = with_commits(comment, heads, sum(len(each.commits) for each in changes))
    return {**answers, "comment": comment, "branch": " ".join(each.branch or "" for each in changes)}


def _review(context: WriteContext[Request]) -> Result:
    own = {name: context.values[name] for name in _OWN_FIELDS}
    review = present(by=context.actor, **own, at=context.now, invoked_by=context.invoked_by)
    raw = appended(context.document.raw, "reviews", review, cap=50, after=("status_log",))
    notices = ["you reviewed your own work"] if context.actor in code_said(context.record).executors else []
    return context.updated("reviewed", raw, *notices)


def _send_back(context: WriteContext[Request]) -> Result:
    request, values = context.record, context.values
    reason = next_reason(context.guild.root, request, values["comment"], values["branch"].split())
    context.values = {"executors": ",".join(_executors(context.situation)), "approve": "yes"}
    context.values |= {"auto-review": request.auto_review or "", "target": request.target or ""}
    return create(context, request.action, reason, supersedes=request.id)


def _executors(situation: Situation[Request]) -> list[str]:
    return [name for name in code_said(situation.record).executors if situation.guild.role(name)]


def _cannot_send_back(situation: Situation[Request]) -> str | None:
    nobody = None if _executors(situation) else "its executor is no member"
    return needs_state("completed")(situation) or nobody or APPROVE.refusal(situation)


def _gate_calls(situation: Situation[Request], values: Values, version: Version) -> list[GateCall]:
    flags = {"by": situation.actor or "", **{name: values.get(name, "") for name in _OWN_FIELDS}}
    return [GateCall(("review", situation.record.id), flags, situation.invoker)]


SEND_BACK = FlagField(
    "send-back",
    hint="make and approve the next round",
    notes=lambda situation: {"yes": f"a next round for {', '.join(_executors(situation))}"},
    suggested=lambda answers: "yes" if answers.get("verdict") == "reject" else "",
    refusal=_cannot_send_back,
    relevant=lambda situation: not _cannot_send_back(situation),
)
LENSE = ChoiceField("lense", choices=_lenses, initial=lambda each: _lenses(each)[0], place="folded")
REVIEW = declare(
    "request.review",
    "Adds a review. The state stays as it is.",
    ChoiceField("verdict", choices=fixed(VERDICTS.words), canonical=VERDICTS.canonical, first=lambda _: True),
    _Comment("comment", limit=TEXT_LIMIT, trimmed=False),
    SEND_BACK,
    LENSE,
    TextField("branch?", place="command", hint="for the next round; git knows it"),
    key="review",
    target=REQUESTS,
    reads=(MEMBERS, LENSES),
    final_with=("send-back",),
    hand_over=hooked,
    gate_calls=_gate_calls,
    with_code=on_commits,
    steps=lambda context: (
        {"the verdict": _review} | ({"the next round": _send_back} if context.values["send-back"] else {})
    ),
)
