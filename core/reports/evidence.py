"""The `evidence` report."""

import re
from collections.abc import Sequence
from typing import Any

from guildboard.core.base.doc import Doc
from guildboard.core.base.errors import GitError, NotFoundError
from guildboard.core.base.text import Json, literal, printable
from guildboard.core.base.times import stamp
from guildboard.core.details.code import describe_code
from guildboard.core.git.changes import CodeChange, CodeLink, FileCount, Since
from guildboard.core.git.diff import DiffFile, read_patch
from guildboard.core.kernel import Coverage, Envelope, Omission, Source, judge
from guildboard.core.reports import envelope_text, markdown
from guildboard.core.reports.report import Report
from guildboard.core.rows.row import Row
from guildboard.core.store.opened import open_row
from guildboard.core.views.board import Board
from guildboard.core.work.reading import parts_of
from guildboard.core.work.survey import Surveyor


def evidence_report(board: Board, status: Envelope, row: Row, surveyor: Surveyor, *, patch: bool) -> Report:
    session = surveyor.session
    opened, started = open_row(board.snapshot, row), stamp(session.clock())
    if opened.trouble:
        raise NotFoundError(f"{row.id}: {opened.trouble}")
    try:
        found = surveyor.look(board, opened, linking=True)
        parts = {each: parts_of(found.repository, each) for each in found.changes if patch}
        compared = [*(link for each in parts.values() for link in each), *found.links] if patch else []
        diffs = {_ends(link): link for link in compared}
        patches = {ends: read_patch(found.repository, link) for ends, link in diffs.items()}
    except GitError as error:
        return _unread(row, status, str(error))

    def patch_of(*links: CodeLink) -> dict[str, str]:
        return {"patch": "".join(_text(patches[_ends(link)]) for link in links)} if patch else {}

    data = {
        "code": [
            _change(change, since) | patch_of(*parts.get(change, ()))
            for change, since in zip(found.changes, found.since, strict=True)
        ],
        "items": [_item(link) | patch_of(link) for link in found.links],
        "unresolved": found.unresolved,
        **({"error": found.trouble} if found.trouble else {}),
    }

    def body() -> list[str]:
        doc = Doc()
        describe_code(doc, found, board.actor, brief=False)
        lines = markdown.paragraphs(doc.lines) if doc.lines else ["", "Nothing in this record links to code."]
        for link in ([link for each in parts.values() for link in each] or found.links) if patch else ():
            lines += _fenced(link.label, patches[_ends(link)])
        return lines

    size, unread = len(found.links), sum(not file.patch for files in patches.values() for file in files)
    git = Source("git", last_read_at=started, window_seconds=session.window, item_count=size)
    git = git._replace(unreadable_count=1 if found.trouble else 0)
    left_out = {"too_many_links": found.left_out, "unread_file": unread}
    omitted = [Omission(reason, number, []) for reason, number in left_out.items() if number]
    coverage = Coverage("record", size + sum(left_out.values()), size, omitted)
    envelope = judge("evidence", status.observed_at, stamp(session.clock()), [git], coverage, [status])
    return Report(f"Evidence for {row.id}", data, envelope, body, envelope_text.omissions(status))


def _unread(row: Row, status: Envelope, cause: str) -> Report:
    git, coverage = Source("git", read_status="unreadable"), Coverage("record", None, 0)
    envelope = judge("evidence", status.observed_at, status.served_at, [git], coverage, [status])
    data: Json = {"code": [], "items": [], "unresolved": [], "error": cause}
    return Report(f"Evidence for {row.id}", data, envelope, lambda: ["", markdown.escape(cause)])


def _ends(link: CodeLink) -> tuple[str, ...]:
    return link.base, link.head, link.ref if link.kind == "file" else ""


def _text(files: list[DiffFile]) -> str:
    """For `git apply`. A byte that is not UTF-8 becomes a lone surrogate, as in a file's name."""
    return b"".join(file.patch for file in files).decode(errors="surrogateescape")


def _fenced(label: str, files: list[DiffFile]) -> list[str]:
    """Tabs and line ends stay as they are, and all else that a terminal would obey is escaped."""
    exact = _text(files)
    text = re.sub(r"(?:[^\t\r\n]|\r(?!\n))+", lambda found: literal(found[0]), exact)
    fence = "``" + max(re.findall("`+", text), key=len, default="`")
    remarks = [f"{printable(file.path)} is very large, and was not read." for file in files if not file.patch]
    if text != exact:
        remarks.append("Control characters are shown as escapes, so apply the patch in the JSON.")
    said = [line for remark in remarks for line in ("", markdown.escape(remark))]
    return ["", f"## {markdown.escape(label)}", *said, "", f"{fence}diff", text + fence] if files else []


def _files(files: Sequence[FileCount]) -> list[Json]:
    return [{"path": printable(path), "added": added, "removed": removed} for path, added, removed in files]


def _change(change: CodeChange, since: Since | None) -> dict[str, Any]:
    reviewed = None
    if since and since.commit != change.head:
        files = None if since.files is None else _files(since.files)
        reviewed = {"commit": since.commit, "files": files, "by": since.by}
    return {
        "branch": change.branch and printable(change.branch),
        "base": change.base or None,
        "head": change.head,
        "why": change.why,
        "executor": change.executor or None,
        "notes": [change.note, *change.cautions],
        "files": _files(change.files),
        "since_review": reviewed,
        "commits": list(change.commits),
        "certainty": change.certainty,
        "merge": change.merge,
        "conflicts": list(map(printable, change.conflicts)),
        "uncommitted": len(change.uncommitted),
    }


def _item(link: CodeLink) -> dict[str, Any]:
    return {
        "kind": link.kind,
        "ref": printable(link.ref),
        "why": link.why,
        "subject": link.subject,
        "commit": link.head,
        "line": link.line or None,
        "note": link.note or None,
        "files": _files(link.files),
    }
