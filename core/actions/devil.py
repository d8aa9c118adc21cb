"""The verbs of a devil review."""

import itertools
from functools import partial
from typing import Any

from guildboard.core.actions.action import Refusal, declare, only
from guildboard.core.actions.context import Result, WriteContext, appended, present, put
from guildboard.core.actions.fields import ChoiceField, Situation, TextField, Values, WordField, fixed
from guildboard.core.actions.plays import CLIFF_AND_INVITATION, NOTE, quote_cliff, with_pause
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import count
from guildboard.core.kinds import BUNDLED_LENSES, LENSES, REVIEWS
from guildboard.core.records import devil
from guildboard.core.records.base import Raw
from guildboard.core.records.devil import HAND_KINDS, HAND_PERSONAS, SEVERITIES, DevilReview
from guildboard.core.write.documents import next_id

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


def _quote_finding(situation: Situation[DevilReview], answers: Values) -> dict[str, str]:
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


def _uncovered(situation: Situation[DevilReview]) -> list[str]:
    return situation.record.uncovered(situation.guild.lense_catalog)


def _covered(situation: Situation[DevilReview]) -> dict[str, str]:
    return {entry.lense: "✓" for entry in situation.record.entries}


def _quote_uncovered(situation: Situation[DevilReview], answers: Values) -> dict[str, str]:
    return {"not covered": ", ".join(_uncovered(situation))}


def _with_entry(context: WriteContext[DevilReview], raw: Raw, values: Values) -> Raw:
    entries = raw.get("entries") or []
    taken = [entry.get("id") for entry in entries if isinstance(entry, dict)]
    ids = (f"e-{number:03d}" for number in itertools.count(len(entries) + 1))
    entry = present(
        id=next(each for each in ids if each not in taken),
        at=context.now,
        by=context.actor,
        **{key: values[key] for key in ("persona", "lense", "kind", "text")},
        lense_source=values["lense"] not in BUNDLED_LENSES and "extension",
        addresses=values.get("addresses"),
        severity=values.get("severity"),
        severity_rationale=values.get("severity-rationale"),
        status=values["kind"] == "finding" and "open",
    )
    return appended(raw, "entries", entry)


def _with_skips(context: WriteContext[DevilReview], text: str, persona: str = "") -> Raw:
    raw = context.document.raw
    for lense in _uncovered(context.situation):
        skip = {"persona": persona or "mirror", "lense": lense, "kind": "skip", "text": text}
        raw = _with_entry(context, raw, skip)
    return raw


def _entry(context: WriteContext[DevilReview]) -> Result:
    raw = _with_entry(context, context.document.raw, context.values)
    return context.updated(f"added {raw['entries'][-1]['id']} to", raw)


def _skip(context: WriteContext[DevilReview]) -> Result:
    raw = _with_skips(context, context.values["text"], context.values["persona"])
    return context.updated(f"skipped {count(len(_uncovered(context.situation)), 'lense')} in", raw)


def _open(context: WriteContext[Any]) -> Result:
    key, target = next_id(context.config, REVIEWS, context.now), dict(context.values)
    value = present(id=key, target=target, state="open", opened_at=context.now, opened_by=context.actor)
    return context.created("opened", REVIEWS, key, {**value, "entries": []})


def _later_type(answers: Values) -> list[str]:
    return ["guild-cli 0.4 cannot read a review of a system"] if answers.get("type") == "system" else []


class _SkipTheRest(TextField):
    """Needed exactly when a lense has no entry."""

    def clean(self, answers: Values, situation: Situation[Any]) -> str:
        text, missing = super().clean(answers, situation), _uncovered(situation)
        if missing and not text:
            rule = f"every lense needs an entry, or a reason in {self.name} to skip it"
            raise RefusedError(f"{rule}; missing: {', '.join(missing)}")
        return text


def _settle(context: WriteContext[DevilReview], status: str, details: Raw) -> Result:
    raw, entry_id = context.document.raw, context.values["entry"]
    entries = list(raw["entries"])
    places = [n for n, entry in enumerate(entries) if isinstance(entry, dict) and entry.get("id") == entry_id]
    if len(places) != 1:
        raise RefusedError(f"{entry_id} does not name exactly one entry; fix the ids by hand")
    entries[places[0]] = {**entries[places[0]], "status": status, **details}
    return context.updated(f"{status} {entry_id} in", {**raw, "entries": entries})


def _dismiss(context: WriteContext[DevilReview]) -> Result:
    why = present(dismissal_reason=context.values["reason"], dismissal_note=context.values["note"])
    return _settle(context, "dismissed", why)


def _resume(context: WriteContext[DevilReview]) -> Result:
    review = context.record
    raw = with_pause(context, "resumes") if review.cliff else context.document.raw
    return context.updated("resumed", {**raw, "state": "open"} if review.state == "suspended" else raw)


def _conclude(context: WriteContext[DevilReview]) -> Result:
    conclusion = present(at=context.now, by=context.actor, synthesis=context.values["synthesis"])
    raw = put(_with_skips(context, context.values["skip-rest"]), "state", "concluded", after=("id", "target"))
    conclusion["unresolved"] = context.listed("unresolved")
    return context.updated("concluded", {**raw, "conclusion": conclusion})


_OPEN_FINDING = ChoiceField("entry", choices=_open_findings, initial=_likely_finding, notes=_finding_texts)

_on_a_review = partial(declare, target=REVIEWS)
ACTIONS = (
    declare(
        "devil.open",
        "Opens a devil review.",
        ChoiceField("type", choices=fixed(devil.TARGET_TYPES)),
        TextField("ref", hint="which one"),
        label="new review",
        creates=(REVIEWS,),
        reads=(),
        cautions=_later_type,
        steps=only(_open),
    ),
    _on_a_review(
        "devil.entry",
        "Adds an entry, which covers its lense.",
        ChoiceField("persona", choices=fixed(HAND_PERSONAS), initial=lambda _: HAND_PERSONAS[0]),
        ChoiceField("lense", choices=lambda situation: situation.guild.lense_catalog, notes=_covered),
        ChoiceField("kind", choices=fixed(HAND_KINDS)),
        TextField("text"),
        ChoiceField(
            "severity", choices=fixed(SEVERITIES.words), canonical=SEVERITIES.canonical, only_if=_FINDING
        ),
        TextField("severity-rationale", only_if=_FINDING),
        ChoiceField(
            "addresses?",
            choices=_entry_ids,
            or_pattern="e-[0-9]{3,4}",
            initial=lambda situation: situation.part or "",
        ),
        label="add entry",
        key="note",
        key_rows=("review", "finding"),
        reads=(LENSES,),
        refusal=_while_open(),
        steps=only(_entry),
    ),
    _on_a_review(
        "devil.skip",
        "Adds a skip for each lense that has no entry.",
        TextField("text", hint="why they do not apply"),
        ChoiceField("persona?", choices=fixed(HAND_PERSONAS), initial=lambda _: "mirror"),
        label="skip the rest",
        reads=(LENSES,),
        quotes=_quote_uncovered,
        refusal=_while_open(lambda situation: None if _uncovered(situation) else "every lense is covered"),
        steps=only(_skip),
    ),
    _on_a_review(
        "devil.dismiss",
        "Dismisses a finding.",
        _OPEN_FINDING,
        ChoiceField("reason", choices=fixed(devil.DISMISSAL_REASONS.words)),
        TextField("note?"),
        key="deny",
        key_rows=("finding",),
        part_field="entry",
        final=True,
        quotes=_quote_finding,
        refusal=_while_open(_no_finding),
        steps=only(_dismiss),
    ),
    _on_a_review(
        "devil.resolve",
        "Resolves a finding.",
        _OPEN_FINDING,
        WordField("commit?", pattern=r"\S+", hint="a commit, without spaces"),
        key="close",
        key_rows=("finding",),
        part_field="entry",
        final=True,
        quotes=_quote_finding,
        refusal=_while_open(_no_finding),
        steps=only(
            lambda context: _settle(context, "resolved", present(resolved_by_commit=context.values["commit"]))
        ),
    ),
    _on_a_review(
        "devil.suspend",
        "Pauses the review until someone resumes it.",
        *CLIFF_AND_INVITATION,
        key="deny",
        moves_on=True,
        refusal=_while_open(lambda situation: "it is already paused" if situation.record.paused else None),
        steps=only(lambda context: context.updated("suspended", with_pause(context, "suspensions"))),
    ),
    _on_a_review(
        "devil.resume",
        "Answers the open cliff.",
        NOTE,
        key="start",
        quotes=quote_cliff,
        refusal=_while_open(_cannot_resume),
        steps=only(_resume),
    ),
    _on_a_review(
        "devil.conclude",
        "Concludes the review. Open findings stay open.",
        TextField("synthesis", trimmed=False),
        _SkipTheRest(
            "skip-rest?",
            hint="why the other lenses do not apply",
            relevant=lambda situation: bool(_uncovered(situation)),
        ),
        ChoiceField(
            "unresolved?",
            many=True,
            choices=_entry_ids,
            shown=_open_findings,
            notes=_finding_texts,
            initial=lambda situation: ",".join(_open_findings(situation)),
            relevant=lambda situation: bool(situation.record.open_findings),
        ),
        key="close",
        final=True,
        reads=(LENSES,),
        quotes=_quote_uncovered,
        refusal=_while_open(),
        steps=only(_conclude),
    ),
)
