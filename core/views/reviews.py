"""A devil review, and each of its findings, as a row and a detail."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from guildboard.core.records.devil import DevilReview, ReviewEntry
from guildboard.core.store.contents import Filed
from guildboard.core.text import count, dotted, headline
from guildboard.core.times import epoch, local_time
from guildboard.core.views.doc import Doc
from guildboard.core.views.item import (
    SEVERITY_RANKS,
    Cell,
    Happening,
    Item,
    Order,
    severity_cell,
    short_id,
    tell,
)
from guildboard.core.views.plays import describe_cliff, invited, pauses

if TYPE_CHECKING:
    from guildboard.core.views.board import Board


def severity_rank(entry: ReviewEntry) -> int:
    """An unknown severity comes first: nothing says that it is mild."""
    return SEVERITY_RANKS.get(entry.severity, 0)


class ReviewItem(Item[DevilReview]):
    __slots__ = ()
    kind = "review"

    def _order(self) -> Order:
        return self._ranked(self.record.concluded + self.done)

    @property
    def title(self) -> str:
        return headline(f"{self.record.target.type} {self.record.target.ref}")

    @property
    def state(self) -> str:
        return self.record.state

    @property
    def at(self) -> str | None:
        return self.record.cliff.at if self.record.cliff else self.record.opened_at

    @property
    def done(self) -> bool:
        return self.record.concluded and not self.record.open_findings

    def cells(self, board: Board) -> list[Cell]:
        review = self.record
        if review.concluded:
            state = Cell("✓ concluded", "good", 11)
        else:
            state = Cell("‖ paused", "warn", 11) if review.paused else Cell("● open", "accent", 11)
        left = len(review.open_findings)
        findings = Cell(f"! {left} {'left' if review.concluded else 'open'}" if left else "", "bad", 8)
        return [state, findings, Cell(short_id(self.id), "faint", 13)]

    def brief(self) -> list[Cell]:
        return [Cell("review", "faint", 10), Cell(self.record.opened_by, "actor", 6)]

    def facet(self, key: str) -> Collection[str | None]:
        review = self.record
        match key:
            case "state":
                return (review.state, "paused") if review.paused else (review.state,)
            case "from":
                return (review.opened_by,)
            case "lense":
                return [entry.lense for entry in review.entries]
            case "severity":
                return [entry.severity for entry in review.entries]
        return super().facet(key)

    def involves(self, actor: str) -> bool:
        return actor in self.facet("by")

    def prose(self) -> Iterable[str | None]:
        asides = (
            text for each in self.record.entries for text in (each.severity_rationale, each.dismissal_note)
        )
        return (self.record.target.ref, *super().prose(), *asides)

    def references(self) -> list[str]:
        return [*super().references(), *invited(self.record.suspensions)]

    def happenings(self) -> Iterator[Happening]:
        review = self.record
        yield Happening(0, review.opened_at, review.opened_by, "●", "accent", "opened")
        for n, entry in enumerate(review.entries, 1):
            yield _happening(n, entry)
        for n, run in enumerate(review.re_run_history, 600_001):
            yield Happening(n, run.at, run.by, "↻", "faint", "ran again", run.source, run)
        yield from pauses(review.suspensions, review.resumes)
        if end := review.conclusion:
            yield Happening(900_000, end.at, end.by, "✓", "good", "concluded", end.synthesis, end)

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        review = self.record
        doc.prose(f"{review.target.type} {review.target.ref}".strip(), "title")
        doc.unknown(review.target.unknown)
        if findings := sorted(review.open_findings, key=severity_rank):
            left = ", left when the review was concluded" if review.concluded else ""
            doc.heading(count(len(findings), "open finding") + left)
            for finding in findings:
                _tell_entry(doc, board, finding)
        doc.gap()
        describe_cliff(doc, board, review.cliff)
        catalog = board.snapshot.lense_catalog
        missing = review.uncovered(catalog)
        doc.heading(f"Lenses: {len(catalog) - len(missing)} of {len(catalog)} covered")
        doc.labelled("✓", ", ".join(lense for lense in catalog if lense not in missing), "good")
        doc.labelled("○ missing", ", ".join(missing), "warn")
        doc.gap()
        for happening in sorted(self.happenings(), key=lambda each: epoch(each.at)):
            entry = happening.entry
            if not isinstance(entry, ReviewEntry):
                tell(doc, board, happening)
            elif not entry.open_finding and entry.kind != "skip":
                _tell_entry(doc, board, entry)
        if review.conclusion:
            doc.labelled("unresolved:", ", ".join(review.conclusion.unresolved), indent=2)
        if skips := [entry for entry in review.entries if entry.kind == "skip"]:
            doc.heading(count(len(skips), "skip") + ("" if unfolded else " (open the detail to unfold)"))
            if not unfolded:
                doc.prose(", ".join(entry.lense for entry in skips), "faint")
            for entry in skips if unfolded else ():
                _tell_entry(doc, board, entry)


class FindingItem(Item[DevilReview]):
    __slots__ = ("_number", "entry")
    kind = "finding"

    def __init__(self, file: Filed[DevilReview], number: int) -> None:
        self._number, self.entry = number, file.record.entries[number]
        super().__init__(file)

    @classmethod
    def of(cls, file: Filed[DevilReview]) -> Iterable[FindingItem]:
        return [cls(file, n) for n, entry in enumerate(file.record.entries) if entry.open_finding]

    def _order(self) -> Order:
        # Entries may share an id in a file that was edited by hand.
        return (*self._ranked(severity_rank(self.entry), oldest_first=True), self._number)

    @property
    def id(self) -> str:
        return f"{self.record.id}/{self.entry.id}"

    @property
    def part(self) -> str:
        return self.entry.id

    @property
    def content(self) -> ReviewEntry:
        return self.entry

    @property
    def title(self) -> str:
        return headline(self.entry.text)

    @property
    def state(self) -> str:
        return self.entry.status or ("open" if self.entry.open_finding else self.entry.kind)

    @property
    def at(self) -> str | None:
        return self.entry.at

    def cells(self, board: Board) -> list[Cell]:
        where = Cell("concluded", "warn", 9) if self.record.concluded else Cell("in review", "faint", 9)
        return [severity_cell(self.entry.severity), where, Cell(self.entry.lense, "actor", 11)]

    def brief(self) -> list[Cell]:
        return [severity_cell(self.entry.severity)._replace(width=10), Cell(self.entry.by, "actor", 6)]

    def facet(self, key: str) -> Collection[str | None]:
        match key:
            case "from" | "by":
                return (self.entry.by,)
            case "lense":
                return (self.entry.lense,)
            case "severity":
                return (self.entry.severity,)
        return super().facet(key)

    def prose(self) -> Iterable[str | None]:
        return (self.record.id, self.entry.text, self.entry.severity_rationale)

    def describe(self, doc: Doc, board: Board, unfolded: bool) -> None:
        review = self.record
        doc.prose(f"{review.target.type} {review.target.ref}".strip(), "title")
        if review.concluded and self.entry.open_finding:
            doc.prose("! left open when the review was concluded", "warn")
        doc.gap()
        _tell_entry(doc, board, self.entry)
        if answers := [entry for entry in review.entries if entry.addresses == self.entry.id]:
            doc.heading("Addressed by")
            for entry in answers:
                _tell_entry(doc, board, entry)

    def summary(self) -> dict[str, Any]:
        return {**super().summary(), "severity": self.entry.severity, "review_state": self.record.state}


def _happening(number: int, entry: ReviewEntry) -> Happening:
    verb = dotted([(entry.severity and f"{entry.severity} {entry.kind}") or entry.kind, entry.lense])
    if entry.open_finding:
        return Happening(number, entry.at, entry.by, "!", "bad", verb, entry.text, entry)
    return Happening(number, entry.at, entry.by, "○", "", verb, entry.text, entry)


def _tell_entry(doc: Doc, board: Board, entry: ReviewEntry) -> None:
    told = _happening(0, entry)
    doc.line(
        (f"{told.mark} {entry.id}  ", told.role), (dotted([told.verb, entry.status]), told.role or "accent")
    )
    about = dotted(
        [entry.persona, local_time(entry.at, board.now), entry.addresses and f"addresses {entry.addresses}"]
    )
    doc.line((entry.by, "actor"), (f" · {about}", "faint"), indent=2)
    doc.prose(entry.text, indent=2)
    doc.labelled("why this severity:", entry.severity_rationale, indent=2)
    doc.labelled("dismissed:", dotted([entry.dismissal_reason, entry.dismissal_note]), indent=2)
    doc.labelled("resolved by:", entry.resolved_by_commit, indent=2)
    for stage in entry.stages or ():
        doc.labelled(f"stage {stage.name}:", dotted([stage.verdict, stage.reasoning]), indent=2)
        doc.unknown(stage.unknown, indent=4)
    doc.unknown(entry.unknown, indent=2)
