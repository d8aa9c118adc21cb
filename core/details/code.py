"""The Code section of a detail: the record's own changes, then its links."""

from collections.abc import Sequence

from guildboard.core.base.doc import Doc, Span
from guildboard.core.base.text import count, dotted, headline, listed, printable
from guildboard.core.git.changes import CodeChange, CodeLink, FileCount, Since
from guildboard.core.work.evidence import Evidence

_MOST_LINKS = 4
_MOST_FILES = 8


def describe_code(doc: Doc, evidence: Evidence, actor: str | None, *, brief: bool = True) -> None:
    """Nothing, for a record that names no code."""
    if not (evidence.changes or evidence.links or evidence.unresolved):
        return
    doc.heading("Code")
    for change, since in zip(evidence.changes, evidence.since, strict=True):
        doc.line((f"{change.label} ", "link"), headline(change.subject, 100), *size_spans(change.files))
        doc.prose(dotted([change.note, change.why]), "faint", indent=2)
        if change.certainty == "guessed":
            doc.prose("▲ this is only a guess; an ok confirms it", "warn", indent=2)
        if since and since.commit != change.head:
            doc.line(since_words(since, actor), indent=2)
        if change.conflicts:
            doc.prose(f"▲ it conflicts with the trunk in {listed(change.conflicts)}", "bad", indent=2)
        if change.uncommitted:
            doc.prose(f"{count(len(change.uncommitted), 'file')} not committed yet", "warn", indent=2)
        for caution in change.cautions:
            doc.prose(f"▲ {caution}", "warn", indent=2)
        shown = change.files[: _MOST_FILES if brief else None]
        for file in shown:
            binary: Span = (" binary" if file.added is None else "", "faint")
            doc.line(printable(file.path), *size_spans([file]), binary, indent=2)
        if len(shown) < len(change.files):
            doc.prose(f"and {count(len(change.files) - len(shown), 'more file')}", "faint", indent=2)
    others = sorted(evidence.other_links, key=lambda link: not link.excerpt)
    links = others[: _MOST_LINKS if brief else None]
    doc.prose("also mentions:" if evidence.changes and links else None, "faint")
    for link in links:
        _describe_link(doc, link)
    if more := len(others) - len(links) + evidence.left_out:
        doc.prose(f"and {count(more, 'more link')}", "faint")
    doc.labelled("not found here:", ", ".join(evidence.unresolved), "warn")


def since_words(since: Since, actor: str | None) -> Span:
    review = "your review" if since.by == actor else f"{since.by}'s review"
    if not since.commit:
        return f"▲ it has commits from after {review}", "warn"
    if since.files is None:
        return f"▲ {since.commit[:7]}, the commit of {review}, is not in this repository", "warn"
    if not since.files:
        return f"unchanged since {review} of {since.commit[:7]}", "good"
    return f"▲ {count(len(since.files), 'file')} changed since {review} of {since.commit[:7]}", "warn"


def moved_words(before: Sequence[CodeChange], now: Sequence[CodeChange]) -> str:
    old, new = (", ".join(each.label for each in changes) or "nothing" for changes in (before, now))
    return f"the change has moved from {old} to {new}"


def size_spans(files: Sequence[FileCount]) -> list[Span]:
    added, removed = sum(each.added or 0 for each in files), sum(each.removed or 0 for each in files)
    return [(f" +{added:,}" if added else "", "good"), (f" -{removed:,}" if removed else "", "bad")]


def _describe_link(doc: Doc, link: CodeLink) -> None:
    about: Span = (f"  {dotted([link.why, link.note])}", "faint")
    doc.line((f"{link.label} ", "link"), headline(link.subject, 60), *size_spans(link.files), about)
    for number, text in link.excerpt:
        mark: Span = (f"▶{number:>5} ", "warn") if number == link.line else (f" {number:>5} ", "faint")
        doc.line(mark, text, indent=1, hang=7)
