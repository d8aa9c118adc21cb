"""The `changes` report."""

import json
from typing import Any

from guildboard.core.base.doc import Doc, Line, Span
from guildboard.core.base.text import Json, count, headline
from guildboard.core.base.times import stamp
from guildboard.core.history.changes import ALARMING, CHANGE_KINDS, Changes, Comparison, RecordChange
from guildboard.core.history.copies import repository_of
from guildboard.core.history.edits import Edit
from guildboard.core.kernel import Coverage, Envelope, Omission, judge
from guildboard.core.records.base import plain
from guildboard.core.reports import envelope_text, markdown
from guildboard.core.reports.report import Report
from guildboard.core.session import Session
from guildboard.core.store.root import Root

DROPPED_ON_SAVE = "guild-cli 0.4 drops this when it saves"
_LONGEST_VALUE = 300


def read_changes(root: Root, revision: str, session: Session) -> Report:
    repository = repository_of(root)
    comparison = Comparison(repository, repository.commit(revision), root, session.clock)
    now = session.reader(root._replace(files=comparison.files)).read()
    found = comparison.changes(now)
    return changes_report(found, now.envelope(session.clock(), session.window), session)


def _envelope(found: Changes, status: Envelope, session: Session) -> Envelope:
    now, size = session.clock(), len(found.items)
    then = found.before.envelope(now, session.window)._replace(projection="commit")
    omitted = [Omission("not_compared", len(found.not_compared), [])] if found.not_compared else []
    expected = None if status.coverage.expected_count is None else size + len(found.not_compared)
    coverage = Coverage(status.coverage.scope, expected, size, omitted)
    return judge("changes", status.observed_at, stamp(now), [], coverage, [status, then])


def changes_report(found: Changes, status: Envelope, session: Session) -> Report:
    root = found.before.root
    assert root.as_of
    data: Json = {
        "since": root.as_of.as_json(),
        "items": [_item(change) for change in found.items],
        "not_compared": found.not_compared,
        "ignored": found.ignored,
    }
    title = f"Changes in {root.name} since {root.as_of.label}"
    envelope = _envelope(found, status, session)
    omitted = envelope_text.omissions(status)
    return Report(title, data, envelope, lambda: markdown.paragraphs(outline(found)), omitted)


def _remarks(found: Changes) -> list[str]:
    said = [f"Not compared, since it cannot be read then or now: {path}" for path in found.not_compared]
    if found.ignored:
        said.append(f"Outside git, which ignores them, and so not compared: {count(found.ignored, 'file')}.")
    elif found.before.content_root.status == "missing":
        said.insert(0, "The root is missing from that commit, so every record counts as added.")
    return said or ([] if found.items else ["No record that was read has changed."])


def _title(change: RecordChange) -> str:
    if change.kind is None:
        return "the config, which says who is a host"
    return change.row.title if change.row else f"the {change.kind.source_id} of {change.key}"


def _value_words(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(plain(value), ensure_ascii=False)
    return headline(text.replace("\n", " "), _LONGEST_VALUE)


def _item(change: RecordChange) -> Json:
    return {
        "id": change.key,
        "change": change.how,
        "kind": change.row.kind if change.row else change.source_id,
        "state": change.row.state if change.row else None,
        "title": _title(change),
        "edits": [
            {
                "field": field,
                "old": plain(old),
                "new": plain(new),
                "cause": DROPPED_ON_SAVE if dropped else None,
            }
            for field, old, new, dropped in change.edits
        ],
    }


def outline(found: Changes, most: int | None = None) -> list[Line]:
    """For the screen and for Markdown, with at most so many records under each heading."""
    doc = Doc()
    for remark in _remarks(found):
        doc.prose(remark, "warn" if found.not_compared else "faint")
    for how in CHANGE_KINDS:
        changes, mark = [each for each in found.items if each.how == how], "▲ " if how in ALARMING else ""
        if changes:
            cut = f"{most} of " if len(changes) > len(changes[:most]) else ""
            doc.heading(f"{how.capitalize()} · {cut}{len(changes):,}")
        for change in changes[:most]:
            name: Span = (f"{mark}{change.key} ", "bad" if mark else "title")
            doc.line(name, headline(_title(change), 120), indent=1, hang=3)
            for edit in change.edits:
                doc.prose(_edit_words(edit), "faint" if edit.dropped_on_save else "warn", indent=4)
    return doc.lines


def _edit_words(edit: Edit) -> str:
    if edit.new is None:
        cause = f" ({DROPPED_ON_SAVE})" if edit.dropped_on_save else ""
        return f"{edit.field} was dropped{cause}: {_value_words(edit.old)}"
    if edit.old is None:
        return f"{edit.field} was put in: {_value_words(edit.new)}"
    return f"{edit.field}: {_value_words(edit.old)} → {_value_words(edit.new)}"
