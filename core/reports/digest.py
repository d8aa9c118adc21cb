"""The `digest` report."""

from typing import cast

from guildboard.core.kernel import Envelope
from guildboard.core.reports import markdown, shapes
from guildboard.core.reports.report import Report, view_report
from guildboard.core.rows.row import Row
from guildboard.core.text import headline
from guildboard.core.times import local_time, long_duration, stamp_of
from guildboard.core.views.board import Board
from guildboard.core.views.charts import beam
from guildboard.core.views.digest import Digest, digest, verdict_of

NEEDS = "What needs you"
MOST_NEEDS = 8
GRAVE = "New high and critical issues and findings"
SECTIONS = {
    "failed": "What failed, and why",
    "completed": "What was finished",
    "unchecked": "What went through with no second person",
    "denied": "What was denied",
}
_MOST_LISTED = 50
_BEAM_WIDTH = 20


def digest_report(board: Board, status: Envelope, since: float, until: float) -> Report:
    found = digest(board, since, until)
    data = {
        "since": stamp_of(since),
        "until": stamp_of(until),
        **{name: [row.id for row in rows] for name, rows in found.requests.items()},
        "waits": {
            name: {
                "count": wait.number,
                "median_seconds": wait.median_seconds,
                "p90_seconds": wait.p90_seconds,
            }
            for name, wait in found.waits.items()
        },
        "days": [{**day._asdict(), "date": str(day.date)} for day in found.days],
        "needs_me": list(dict.fromkeys(need.id for need in found.needs)),
        "grave": [row.id for row in found.grave],
        "verdicts": {row.id: verdict_of(board, row)[0] for row in found.requests["completed"]},
        "period": found.unit,
        "periods": [{**each._asdict(), "date": str(each.date)} for each in found.periods],
    }
    size = len({row.id for rows in found.requests.values() for row in rows})
    title = f"Digest of {board.snapshot.root.name}"
    return view_report(
        "digest", title, cast(shapes.DigestJson, data), lambda: _body(board, found), status, size
    )


def totals(found: Digest) -> str:
    sizes = {name: len(rows) for name, rows in found.requests.items()}
    return ", ".join(f"{sizes[name]:,} {name}" for name in ("created", "completed", "failed", "denied"))


def _body(board: Board, found: Digest) -> list[str]:
    since, until = (
        local_time(stamp_of(each), board.now, "%Y-%m-%d %H:%M %Z") for each in (found.since, found.until)
    )
    lines = ["", markdown.escape(f"Requests from {since} to {until}: {totals(found)}.")]
    needs = [_entry(need.subject, need.label, need.cause.note) for need in found.needs[:MOST_NEEDS]]
    grave = [_entry(row, row.fields["severity"], row.state) for row in found.grave[:_MOST_LISTED]]
    lines += _section(NEEDS, needs, "first", len(found.needs))
    lines += _section(GRAVE, grave, "first", len(found.grave))
    for name, heading in SECTIONS.items():
        rows = found.requests[name]
        entries = [
            _entry(row, "", verdict_of(board, row)[0] if name == "completed" else row.work.outcome)
            for row in rows[-_MOST_LISTED:]
        ]
        lines += _section(heading, entries, "last", len(rows))
    if found.periods:
        most = max(max(each.opened, each.closed) for each in found.periods)
        table = (
            [found.label(each), *(f"{beam(size, most, _BEAM_WIDTH)} {size}".strip() for size in each[1:])]
            for each in found.periods
        )
        header = [found.unit.capitalize(), "Opened", "Closed"]
        lines += ["", "## Opened and closed", *markdown.table(header, table)]
    waits = (
        (f"to {name}", wait.number, long_duration(wait.median_seconds), long_duration(wait.p90_seconds))
        for name, wait in found.waits.items()
    )
    if not any(wait.number for wait in found.waits.values()):
        return lines
    return [*lines, "", "## Waits", *markdown.table(["Wait", "Requests", "Median", "9 in 10 within"], waits)]


def _section(heading: str, entries: list[str], which: str, size: int) -> list[str]:
    cut = ["", f"These are the {which} {len(entries)} of {size:,}."] if len(entries) < size else []
    return ["", f"## {heading}", "", *entries, *cut] if entries else []


def _entry(row: Row, label: str, remark: str) -> str:
    words = [
        label and f"{label}:",
        row.source_id and row.label,
        headline(row.title, 160),
        remark and f"— {remark}",
    ]
    return f"- {markdown.inline(' '.join(filter(None, words)))}"
