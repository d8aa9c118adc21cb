"""Devil reviews, and the lenses through which they look."""

from collections.abc import Iterator
from typing import Annotated

from guildboard.core.kinds import BUNDLED_LENSES, REVIEWS, Place
from guildboard.core.records import fields as f
from guildboard.core.records.agora import Resumes, Suspension, Suspensions, open_cliff
from guildboard.core.records.base import Entry, Identified, Raw, Record, Warn, entry

TARGET_TYPES = ("pr", "file", "function", "commit", "system")
HAND_PERSONAS = ("red-team", "author-defender", "mirror")
HAND_KINDS = ("finding", "assumption", "resistance", "skip", "synthesis")
STATES = f.Vocabulary(REVIEWS.states, tolerated=("suspended",))
SEVERITIES = f.Vocabulary(("critical", "high", "medium", "low", "info"), {"med": "medium"}, open_ended=True)
_DISMISSALS = ("not-applicable", "accepted-risk", "false-positive", "out-of-scope", "mitigated-elsewhere")
DISMISSAL_REASONS = f.Vocabulary(_DISMISSALS, open_ended=True)


@entry
class ReviewTarget(Entry):
    type: Annotated[str, f.Vocabulary(TARGET_TYPES, open_ended=True)] = ""
    ref: f.Required


@entry
class AttackStage(Entry):
    name: f.Text = ""
    verdict: f.Text = ""
    reasoning: f.Text = ""


@entry
class ReviewEntry(Entry):
    id: f.Required
    at: f.Time = None
    by: f.Who = "unknown"
    persona: f.Who = ""
    lense: f.Who = ""
    kind: Annotated[str, f.Vocabulary((*HAND_KINDS, "gate"), open_ended=True)]
    text: f.Text = ""
    lense_source: f.MaybeText = None
    addresses: f.MaybeText = None
    severity: Annotated[str | None, SEVERITIES] = None
    severity_rationale: f.MaybeText = None
    status: Annotated[str | None, f.Vocabulary(("open", "dismissed", "resolved"), open_ended=True)] = None
    dismissal_reason: Annotated[str | None, DISMISSAL_REASONS] = None
    dismissal_note: f.MaybeText = None
    resolved_by_commit: f.MaybeText = None
    stages: Annotated[tuple[AttackStage, ...] | None, f.entries(AttackStage)] = None

    @property
    def open_finding(self) -> bool:
        """A finding with a missing or unknown status counts as open: nothing says it was dealt with."""
        return self.kind == "finding" and self.status not in ("dismissed", "resolved")

    def doubts(self) -> Iterator[str]:
        finding = self.kind == "finding"
        needed = {
            **dict.fromkeys(("persona", "lense", "text"), True),
            **dict.fromkeys(("severity", "severity_rationale", "status"), finding),
            "dismissal_reason": self.status == "dismissed",
            "stages": self.kind == "gate",
        }
        for key, wanted in needed.items():
            if bool(getattr(self, key)) != wanted:
                problem = "lacks" if wanted else "should not have"
                yield f"entry {self.id} {problem} `{key}`; guild-cli would hide the review"


@entry
class ReRun(Entry):
    at: f.Time = None
    by: f.Who = "unknown"
    source: f.Text = ""


@entry
class Conclusion(Entry):
    at: f.Time = None
    by: f.Who = "unknown"
    synthesis: f.Text = ""
    unresolved: f.Texts = ()


class DevilReview(Identified):
    id: Annotated[str, f.identifier("rev-")]
    target: Annotated[ReviewTarget, f.one(ReviewTarget)]
    state: Annotated[str, STATES]
    opened_at: f.Time = None
    opened_by: f.Who = "unknown"
    entries: Annotated[tuple[ReviewEntry, ...], f.entries(ReviewEntry)] = ()
    suspensions: Suspensions = ()
    resumes: Resumes = ()
    re_run_history: Annotated[tuple[ReRun, ...], f.entries(ReRun)] = ()
    conclusion: Annotated[Conclusion | None, f.one(Conclusion)] = None

    @classmethod
    def lift(cls, raw: Raw, place: Place, warn: Warn) -> None:
        if not raw.get("id"):
            warn("`id` is missing; the file's name stands in")
            raw["id"] = place.stem
        if isinstance(raw.get("target"), str):
            warn("`target` is text, where guild-cli needs a `type` and a `ref`")
            raw["target"] = {"ref": raw["target"]}
        raw["state"] = raw.get("state") or "open"

    def doubts(self, place: Place) -> Iterator[str]:
        yield from super().doubts(place)
        if len({each.id for each in self.entries}) != len(self.entries):
            yield "two entries share an id; guild-cli would hide the review"
        if len(self.resumes) > len(self.suspensions):
            yield "there are more resumes than suspensions; guild-cli would hide the review"
        if self.concluded != (self.conclusion is not None):
            yield "`state` and `conclusion` disagree; guild-cli would hide the review"
        for each in self.entries:
            yield from each.doubts()

    @property
    def revision(self) -> tuple[int, ...]:
        return len(self.entries), len(self.suspensions), len(self.resumes), len(self.re_run_history)

    @property
    def concluded(self) -> bool:
        return self.state == "concluded"

    @property
    def cliff(self) -> Suspension | None:
        return None if self.concluded else open_cliff(self.suspensions, self.resumes)

    @property
    def paused(self) -> bool:
        return self.state == "suspended" or self.cliff is not None

    @property
    def open_findings(self) -> list[ReviewEntry]:
        return [each for each in self.entries if each.open_finding]

    def part(self, entry_id: str | None) -> ReviewEntry | None:
        return next((each for each in self.entries if each.id == entry_id), None)

    def uncovered(self, catalog: tuple[str, ...]) -> list[str]:
        """Any entry covers its lense, a skip too."""
        covered = {each.lense for each in self.entries}
        return [lense for lense in catalog if lense not in covered]


class Lense(Record):
    name: f.Required
    title: f.Text = ""
    description: f.Text = ""
    ingest_sources: f.Texts = ()
    delegate: f.MaybeText = None
    examples: f.Texts = ()

    def doubts(self, place: Place) -> Iterator[str]:
        if self.name in BUNDLED_LENSES:
            yield f"the name {self.name} clashes with a bundled lense; guild-cli would abort"

    @property
    def key(self) -> str:
        return self.name
