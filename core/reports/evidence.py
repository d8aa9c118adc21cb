"""The `evidence` report."""

import re

from guildboard.core.code.diff import links_to_show, patch_text, read_diff
from guildboard.core.code.evidence import CodeLink, code_repository
from guildboard.core.code.finder import CodeFinder
from guildboard.core.details.code import describe_code
from guildboard.core.doc import Doc
from guildboard.core.errors import GitError, NotFoundError
from guildboard.core.kernel import Coverage, Envelope, Omission, Source, judge
from guildboard.core.reports import envelope_text, markdown, shapes
from guildboard.core.reports.report import Report
from guildboard.core.rows.row import Row
from guildboard.core.session import Session
from guildboard.core.store.files import printable
from guildboard.core.store.opened import open_row
from guildboard.core.times import stamp
from guildboard.core.views.board import Board


def evidence_report(board: Board, status: Envelope, row: Row, session: Session, *, patch: bool) -> Report:
    root, opened, started = board.snapshot.root, open_row(board.snapshot, row), stamp(session.clock())
    if opened.trouble:
        raise NotFoundError(f"{row.id}: {opened.trouble}")
    try:
        repository = code_repository(root, session)
        found = CodeFinder(repository, root).evidence(opened, board.actor)
        patches = [patch_text(read_diff(repository, link)) if patch else None for link in found.links]
    except GitError as error:
        return _unread(row, status, str(error))
    data: shapes.EvidenceJson = {
        "items": list(map(_item, found.links, patches)),
        "unresolved": found.unresolved,
    }

    def body() -> list[str]:
        doc = Doc()
        describe_code(doc, found, brief=False)
        lines = markdown.paragraphs(doc.lines) if doc.lines else ["", "Nothing in this record links to code."]
        for link, text in zip(found.links, patches, strict=True):
            if text and link in links_to_show(found):
                fence = "``" + max(re.findall("`+", text), key=len, default="`")
                lines += ["", f"## {markdown.escape(link.label)}", "", f"{fence}diff", text + fence]
        return lines

    size = len(found.links)
    git = Source("git", last_read_at=started, window_seconds=session.window, item_count=size)
    omitted = [Omission("too_many_links", found.left_out, [])] if found.left_out else []
    coverage = Coverage("record", size + found.left_out, size, omitted)
    envelope = judge("evidence", status.observed_at, stamp(session.clock()), [git], coverage, [status])
    return Report(f"Evidence for {row.id}", data, envelope, body, envelope_text.omissions(status))


def _unread(row: Row, status: Envelope, cause: str) -> Report:
    git, coverage = Source("git", read_status="unreadable"), Coverage("record", None, 0)
    envelope = judge("evidence", status.observed_at, status.served_at, [git], coverage, [status])
    data: shapes.EvidenceJson = {"items": [], "unresolved": [], "error": cause}
    return Report(f"Evidence for {row.id}", data, envelope, lambda: ["", markdown.escape(cause)])


def _item(link: CodeLink, patch: str | None) -> shapes.CodeLinkJson:
    item: shapes.CodeLinkJson = {
        "kind": link.kind,
        "ref": printable(link.ref),
        "why": link.why,
        "subject": link.subject,
        "commit": link.head,
        "line": link.line or None,
        "note": link.note or None,
        "files": [
            {"path": printable(path), "added": added, "removed": removed}
            for path, added, removed in link.files
        ],
    }
    return item if patch is None else {**item, "patch": patch}
