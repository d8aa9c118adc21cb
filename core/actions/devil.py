"""The verbs of a devil review."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from guildboard.core.actions.action import Action, Refusal, only
from guildboard.core.actions.context import Result, WriteContext, appended, present, put
from guildboard.core.actions.fields import ChoiceField, Situation, TextField, WordField, fixed
from guildboard.core.actions.plays import CLIFF_AND_INVITATION, NOTE, quote_cliff, with_pause
from guildboard.core.errors import RefusedError
from guildboard.core.kinds import BUNDLED_LENSES, LENSES, REVIEWS
from guildboard.core.records import devil
from guildboard.core.records.base import Raw
from guildboard.core.records.devil import DevilReview

_FINDING = ("kind", "finding")


def _while_open(refusal: Refusal[DevilReview] = lambda _: None) -> Refusal[DevilReview]:
    return lambda situation: "the review is concluded" if situation.record.concluded else refusal(situation)


def _entry_ids(situation: Situation[DevilReview]) -> list[str]:
    return [entry.id for entry in situation.record.entries]


def _open_findings(situation: Situation[DevilReview]) -> list[str]:
    return [entry.id for entry in situation.record.open_findings]


def _likely_finding(situation: Situation[DevilReview]) -> str:
    findings = _open_findings(situation)
    return situation.part or (findings[0] if len(findings) == 1 else "")


def _finding_texts(situation: Situation[DevilReview]) -> dict[str, str]:
    return {entry.id: f"{entry.severity}: {entry.text}" for entry in situation.record.open_findings}


def _quote_finding(situation: Situation[DevilReview], answers: Mapping[str, str]) -> dict[str, str]:
    entry = situation.record.part(answers.get("entry") or situation.part)
    return {f"{entry.severity} finding": entry.text} if entry else {}


def _no_finding(situation: Situation[DevilReview]) -> str | None:
    entry = situation.record.part(situation.part)
    if entry and not entry.open_finding:
        return f"{entry.id} is {entry.status or entry.kind}, not an open finding"
    return None if situation.record.open_findings else "it has no open finding"


def _cannot_resume(situation: Situation[DevilReview]) -> str | None:
    review = situation.record
    if not review.paused:
        return "it is not paused"
    twice = len(review.suspensions) > len(review.resumes) + 1
    return "it has several unanswered suspensions, which guild-cli cannot resume" if twice else None


def _uncovered(situation: Situation[DevilReview]) -> str | None:
    missing = situation.record.uncovered(situation.guild.lense_catalog)
    return f"every lense needs an entry, if only a skip; missing: {', '.join(missing)}" if missing else None


def _entry(context: WriteContext[DevilReview]) -> Result:
    raw, values = context.document.raw, context.values
    taken = {entry.id for entry in context.record.entries}
    ids = (f"e-{number:03d}" for number in count(len(raw.get("entries") or []) + 1))
    entry = present(
        id=next(each for each in ids if each not in taken),
        at=context.now,
        by=context.actor,
        **{key: values[key] for key in ("persona", "lense", "kind", "text")},
        lense_source=values["lense"] not in BUNDLED_LENSES and "extension",
        addresses=values["addresses"],
        severity=values["severity"],
        severity_rationale=values["severity-rationale"],
        status=values["kind"] == "finding" and "open",
    )
    return context.updated(f"added {entry['id']} to", appended(raw, "entries", entry))


def _settle(context: WriteContext[DevilReview], status: str, details: Raw) -> Result:
    raw, entry_id = context.document.raw, context.values["entry"]
    entries = list(raw["entries"])
    places = [n for n, entry in enumerate(entries) if isinstance(entry, dict) and entry.get("id") == entry_id]
    if len(places) != 1:
        raise RefusedError(f"{entry_id} does not name exactly one entry; fix the ids by hand")
    entries[places[0]] = {**entries[places[0]], "status": status, **details}
    return context.updated(f"{status} {entry_id} in", {**raw, "entries": entries})


def _dismiss(context: WriteContext[DevilReview]) -> Result:
    return _settle(
        context,
        "dismissed",
        present(dismissal_reason=context.values["reason"], dismissal_note=context.values["note"]),
    )


def _resume(context: WriteContext[DevilReview]) -> Result:
    review = context.record
    raw = with_pause(context, "resumes") if review.cliff else context.document.raw
    return context.updated("resumed", {**raw, "state": "open"} if review.state == "suspended" else raw)


def _conclude(context: WriteContext[DevilReview]) -> Result:
    conclusion = present(at=context.now, by=context.actor, synthesis=context.values["synthesis"])
    raw = put(context.document.raw, "state", "concluded", after=("id", "target"))
    return context.updated(
        "concluded", {**raw, "conclusion": {**conclusion, "unresolved": context.listed("unresolved")}}
    )


_OPEN_FINDING = ChoiceField(
    name="entry", choices=_open_findings, initial=_likely_finding, notes=_finding_texts
)

ACTIONS: tuple[Action[Any], ...] = (
    Action(
        id="devil.entry",
        label="add entry",
        key="note",
        key_rows=("review", "finding"),
        reads=(LENSES,),
        effect="Adds an entry, which covers its lense.",
        program="devil",
        target=REVIEWS,
        fields=(
            ChoiceField(
                name="persona", choices=fixed(devil.HAND_PERSONAS), initial=lambda _: devil.HAND_PERSONAS[0]
            ),
            ChoiceField(name="lense", choices=lambda situation: situation.guild.lense_catalog),
            ChoiceField(name="kind", choices=fixed(devil.HAND_KINDS)),
            TextField(name="text"),
            ChoiceField(
                name="severity",
                choices=fixed(devil.SEVERITIES.words),
                canonical=devil.SEVERITIES.canonical,
                only_if=_FINDING,
            ),
            TextField(name="severity-rationale", only_if=_FINDING),
            ChoiceField(
                name="addresses",
                required=False,
                choices=_entry_ids,
                or_pattern="e-[0-9]{3,4}",
                initial=lambda situation: situation.part or "",
            ),
        ),
        refusal=_while_open(),
        steps=only(_entry),
    ),
    Action(
        id="devil.dismiss",
        label="dismiss",
        key="deny",
        key_rows=("finding",),
        part_field="entry",
        final=True,
        quotes=_quote_finding,
        effect="Dismisses a finding, for good.",
        program="devil",
        target=REVIEWS,
        fields=(
            _OPEN_FINDING,
            ChoiceField(name="reason", choices=fixed(devil.DISMISSAL_REASONS.words)),
            TextField(name="note", required=False),
        ),
        refusal=_while_open(_no_finding),
        steps=only(_dismiss),
    ),
    Action(
        id="devil.resolve",
        label="resolve",
        key="close",
        key_rows=("finding",),
        part_field="entry",
        final=True,
        quotes=_quote_finding,
        effect="Resolves a finding, for good.",
        program="devil",
        target=REVIEWS,
        fields=(
            _OPEN_FINDING,
            WordField(name="commit", required=False, pattern=r"\S+", hint="a commit, without spaces"),
        ),
        refusal=_while_open(_no_finding),
        steps=only(
            lambda context: _settle(context, "resolved", present(resolved_by_commit=context.values["commit"]))
        ),
    ),
    Action(
        id="devil.suspend",
        label="suspend",
        key="deny",
        moves_on=True,
        effect="Pauses the review until someone resumes it.",
        program="devil",
        target=REVIEWS,
        fields=CLIFF_AND_INVITATION,
        refusal=_while_open(lambda situation: "it is already paused" if situation.record.paused else None),
        steps=only(lambda context: context.updated("suspended", with_pause(context, "suspensions"))),
    ),
    Action(
        id="devil.resume",
        label="resume",
        key="start",
        quotes=quote_cliff,
        effect="Answers the open cliff.",
        program="devil",
        target=REVIEWS,
        fields=(NOTE,),
        refusal=_while_open(_cannot_resume),
        steps=only(_resume),
    ),
    Action(
        id="devil.conclude",
        label="conclude",
        key="close",
        final=True,
        reads=(LENSES,),
        effect="Concludes the review, for good. Open findings stay open.",
        program="devil",
        target=REVIEWS,
        fields=(
            TextField(name="synthesis", trimmed=False),
            ChoiceField(name="unresolved", required=False, choices=_entry_ids, many=True),
        ),
        refusal=_while_open(_uncovered),
        steps=only(_conclude),
    ),
)
