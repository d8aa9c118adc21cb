"""The Code section of a detail."""

from collections.abc import Sequence

from guildboard.core.code.evidence import CodeLink, Evidence, FileCount
from guildboard.core.doc import Doc
from guildboard.core.spans import Span
from guildboard.core.store.files import printable
from guildboard.core.text import count, dotted, headline

_MOST_LINKS = 6
_MOST_FILES = 3


def describe_code(doc: Doc, evidence: Evidence, *, brief: bool = True) -> None:
    """Nothing, for a record that names no code."""
    if not (evidence.links or evidence.unresolved):
        return
    doc.heading("Code")
    if evidence.since_review:
        doc.prose(f"▲ {evidence.since_review.note}", "warn")
    links = [*sorted(evidence.links, key=lambda link: not link.excerpt)][: _MOST_LINKS if brief else None]
    for link in links:
        _describe_link(doc, link, _MOST_FILES if brief else len(link.files))
    if more := len(evidence.links) - len(links) + evidence.left_out:
        doc.prose(f"and {count(more, 'more link')}", "faint")
    doc.labelled("not found here:", ", ".join(evidence.unresolved), "warn")


def size_spans(files: Sequence[FileCount]) -> list[Span]:
    added, removed = sum(each.added or 0 for each in files), sum(each.removed or 0 for each in files)
    return [(f" +{added:,}" if added else "", "good"), (f" -{removed:,}" if removed else "", "bad")]


def _describe_link(doc: Doc, link: CodeLink, most_files: int) -> None:
    doc.line((f"{link.label} ", "link"), headline(link.subject, 100), *size_spans(link.files))
    doc.prose(dotted([link.why, link.note]), "faint", indent=2)
    for file in link.files[:most_files] if link.kind != "file" else ():
        doc.line(
            printable(file.path),
            *size_spans([file]),
            (" binary" if file.added is None else "", "faint"),
            indent=2,
        )
    if len(link.files) > most_files:
        doc.prose(f"and {count(len(link.files) - most_files, 'more file')}", "faint", indent=2)
    for number, text in link.excerpt:
        named = number == link.line
        doc.line(
            (f"{'▶' if named else ' '}{number:>5} ", "warn" if named else "faint"), text, indent=1, hang=7
        )
