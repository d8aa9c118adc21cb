"""The verbs of a devil review."""

from collections.abc import Callable
from itertools import count
from typing import Any

from guildboard.core.actions.action import Action, only
from guildboard.core.actions.fields import Choice, Prose, Situation, Word, fixed
from guildboard.core.actions.job import Job, Result, appended, present, put
from guildboard.core.actions.plays import CLIFF_AND_INVITATION, NOTE, with_pause
from guildboard.core.errors import RefusedError
from guildboard.core.records import devil
from guildboard.core.records.base import Raw
from guildboard.core.records.devil import DevilReview
from guildboard.core.store.layout import REVIEWS

Refusal = Callable[[Situation[DevilReview]], str | None]
_FINDING = ("kind", "finding")


def _while_open(refusal: Refusal = lambda _: None) -> Refusal:
    return lambda situation: "the review is concluded" if situation.record.concluded else refusal(situation)


def _entry_ids(situation: Situation[DevilReview]) -> list[str]:
    return [entry.id for entry in situation.record.entries]


def _open_findings(situation: Situation[DevilReview]) -> list[str]:
    return [entry.id for entry in situation.record.open_findings]


def _likely_finding(situation: Situation[DevilReview]) -> str:
    findings = _open_findings(situation)
    return situation.part or (findings[0] if len(findings) == 1 else "")


def _no_finding(situation: Situation[DevilReview]) -> str | None:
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


def _entry(job: Job[DevilReview]) -> Result:
    raw, values = job.document.raw, job.values
    taken = {entry.id for entry in job.document.record.entries}
    ids = (f"e-{number:03d}" for number in count(len(raw.get("entries") or []) + 1))
    entry = present(
        id=next(each for each in ids if each not in taken),
        at=job.now,
        by=job.actor,
        **{key: values[key] for key in ("persona", "lense", "kind", "text")},
        lense_source=values["lense"] not in devil.BUNDLED_LENSES and "extension",
        addresses=values["addresses"],
        severity=values["severity"],
        severity_rationale=values["severity-rationale"],
        status=values["kind"] == "finding" and "open",
    )
    return job.updated(f"added {entry['id']} to", appended(raw, "entries", entry))


def _settle(job: Job[DevilReview], status: str, details: Raw) -> Result:
    raw, entry_id = job.document.raw, job.values["entry"]
    entries = list(raw["entries"])
    places = [n for n, entry in enumerate(entries) if isinstance(entry, dict) and entry.get("id") == entry_id]
    if len(places) != 1:
        raise RefusedError(f"{entry_id} does not name exactly one entry; fix the ids by hand")
    entries[places[0]] = {**entries[places[0]], "status": status, **details}
    return job.updated(f"{status} {entry_id} in", {**raw, "entries": entries})


def _dismiss(job: Job[DevilReview]) -> Result:
    return _settle(
        job, "dismissed", present(dismissal_reason=job.values["reason"], dismissal_note=job.values["note"])
    )


def _resume(job: Job[DevilReview]) -> Result:
    review = job.document.record
    raw = with_pause(job, "resumes") if review.cliff else job.document.raw
    return job.updated("resumed", {**raw, "state": "open"} if review.state == "suspended" else raw)


def _conclude(job: Job[DevilReview]) -> Result:
    conclusion = present(at=job.now, by=job.actor, synthesis=job.values["synthesis"])
    raw = put(job.document.raw, "state", "concluded", after=("id", "target"))
    return job.updated(
        "concluded", {**raw, "conclusion": {**conclusion, "unresolved": job.listed("unresolved")}}
    )


_OPEN_FINDING = Choice(name="entry", choices=_open_findings, initial=_likely_finding)

ACTIONS: tuple[Action[Any], ...] = (
    Action(
        id="devil.entry",
        label="add entry",
        key="note",
        effect="Adds an entry, which covers its lense.",
        store=REVIEWS,
        fields=(
            Choice(
                name="persona", choices=fixed(devil.HAND_PERSONAS), initial=lambda _: devil.HAND_PERSONAS[0]
            ),
            Choice(name="lense", choices=lambda situation: situation.guild.lense_catalog),
            Choice(name="kind", choices=fixed(devil.HAND_KINDS)),
            Prose(name="text"),
            Choice(
                name="severity",
                choices=fixed(devil.SEVERITIES.words),
                canonical=devil.SEVERITIES.canonical,
                only_if=_FINDING,
            ),
            Prose(name="severity-rationale", only_if=_FINDING),
            Choice(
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
        effect="Dismisses a finding, for good.",
        store=REVIEWS,
        fields=(
            _OPEN_FINDING,
            Choice(name="reason", choices=fixed(devil.DISMISSAL_REASONS.words)),
            Prose(name="note", required=False),
        ),
        refusal=_while_open(_no_finding),
        steps=only(_dismiss),
    ),
    Action(
        id="devil.resolve",
        label="resolve",
        key="close",
        effect="Resolves a finding, for good.",
        store=REVIEWS,
        fields=(
            _OPEN_FINDING,
            Word(name="commit", required=False, pattern=r"\S+", hint="a commit, without spaces"),
        ),
        refusal=_while_open(_no_finding),
        steps=only(lambda job: _settle(job, "resolved", present(resolved_by_commit=job.values["commit"]))),
    ),
    Action(
        id="devil.suspend",
        label="suspend",
        effect="Pauses the review until someone resumes it.",
        store=REVIEWS,
        fields=CLIFF_AND_INVITATION,
        refusal=_while_open(lambda situation: "it is already paused" if situation.record.paused else None),
        steps=only(lambda job: job.updated("suspended", with_pause(job, "suspensions"))),
    ),
    Action(
        id="devil.resume",
        label="resume",
        key="start",
        effect="Answers the open cliff.",
        store=REVIEWS,
        fields=(NOTE,),
        refusal=_while_open(_cannot_resume),
        steps=only(_resume),
    ),
    Action(
        id="devil.conclude",
        label="conclude",
        key="close",
        effect="Concludes the review, for good. Open findings stay open.",
        store=REVIEWS,
        fields=(
            Prose(name="synthesis", trimmed=False),
            Choice(name="unresolved", required=False, choices=_entry_ids, many=True),
        ),
        refusal=_while_open(_uncovered),
        steps=only(_conclude),
    ),
)
