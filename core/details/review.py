"""The detail of a devil review, and of one of its entries."""

from guildboard.core.base.text import count, dotted
from guildboard.core.details.page import Page, in_order
from guildboard.core.details.short import describe_cliff
from guildboard.core.records.devil import DevilReview, ReviewEntry
from guildboard.core.rows.review import entry_event, full_events, severity_rank


def describe(review: DevilReview, page: Page) -> None:
    page.prose(f"{review.target.type} {review.target.ref}".strip(), "title")
    if entry := review.part(page.row.part):
        _describe_entry(page, review, entry)
        return
    page.unknown_keys(review.target.unknown)
    if findings := sorted(review.open_findings, key=severity_rank):
        left = ", left when the review was concluded" if review.concluded else ""
        page.heading(count(len(findings), "open finding") + left)
        for finding in findings:
            _entry(page, finding)
    page.gap()
    describe_cliff(page, review.cliff)
    _coverage(page, review)
    page.gap()
    for event in in_order(full_events(review)):
        if not isinstance(event.entry, ReviewEntry):
            page.step(event)
        elif not event.entry.open_finding and event.entry.kind != "skip":
            _entry(page, event.entry)
    if review.conclusion:
        page.labelled("unresolved:", ", ".join(review.conclusion.unresolved), indent=2)
    _skips(page, [entry for entry in review.entries if entry.kind == "skip"])


def _describe_entry(page: Page, review: DevilReview, entry: ReviewEntry) -> None:
    if review.concluded and entry.open_finding:
        page.prose("! left open when the review was concluded", "warn")
    page.gap()
    _entry(page, entry)
    if answers := [each for each in review.entries if each.addresses == entry.id]:
        page.heading("Addressed by")
        for answer in answers:
            _entry(page, answer)


def _coverage(page: Page, review: DevilReview) -> None:
    catalog = page.board.snapshot.lense_catalog
    missing = review.uncovered(catalog)
    page.heading(f"Lenses: {len(catalog) - len(missing)} of {len(catalog)} covered")
    page.labelled("✓", ", ".join(lense for lense in catalog if lense not in missing), "good")
    page.labelled("○ missing", ", ".join(missing), "warn")


def _skips(page: Page, skips: list[ReviewEntry]) -> None:
    if skips and page.unfolded:
        page.heading(count(len(skips), "skip"))
        for entry in skips:
            _entry(page, entry)
    elif skips:
        page.heading(f"{count(len(skips), 'skip')} (open the detail to unfold)")
        page.prose(", ".join(entry.lense for entry in skips), "faint")


def _entry(page: Page, entry: ReviewEntry) -> None:
    told = entry_event(0, entry)
    what = dotted([told.verb, entry.status])
    page.start_entry(entry.text)
    page.line((f"{told.mark} {entry.id}  ", told.role), (what, told.role or "accent"), starts_entry=True)
    about = dotted([entry.persona, page.time(entry.at), entry.addresses and f"addresses {entry.addresses}"])
    page.line((entry.by, "actor"), (f" · {about}", "faint"), indent=2)
    page.prose(entry.text, indent=2)
    page.labelled("why this severity:", entry.severity_rationale, indent=2)
    page.labelled("dismissed:", dotted([entry.dismissal_reason, entry.dismissal_note]), indent=2)
    page.labelled("resolved by:", entry.resolved_by_commit, indent=2)
    for stage in entry.stages or ():
        page.labelled(f"stage {stage.name}:", dotted([stage.verdict, stage.reasoning]), indent=2)
        page.unknown_keys(stage.unknown, indent=4)
    page.unknown_keys(entry.unknown, indent=2)
