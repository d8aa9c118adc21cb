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
from guildboard.core.views.digest import Digest, digest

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
        "period": found.unit,
        "periods": [{**each._asdict(), "date": str(each.date)} for each in found.periods],
    }
    size = len({row.id for rows in found.requests.values() for row in rows})
    title = f"Digest of {board.snapshot.root.name}"
    return view_report(
        "digest", title, cast(shapes.DigestJson, data), lambda: _body(board, found), board, status, size
    )


def totals(found: Digest) -> str:
    sizes = {name: len(rows) for name, rows in found.requests.items()}
    return ", ".join(f"{sizes[name]:,} {name}" for name in ("created", "completed", "failed", "denied"))


def _body(board: Board, found: Digest) -> list[str]:
    since, until = (
        local_time(stamp_of(each), board.now, "%Y-%m-%d %H:%M %Z") for each in (found.since, found.until)
    )
    lines = ["", markdown.escape(f"Requests from {since} to {until}: {totals(found)}.")]
    for name, heading in SECTIONS.items():
        rows = found.requests[name]
        lines += ["", f"## {heading}", "", *map(_entry, rows[-_MOST_LISTED:])]
        if len(rows) > _MOST_LISTED:
            lines += ["", f"These are the last {_MOST_LISTED} of {len(rows):,}."]
        elif not rows:
            lines.append("None in what was read.")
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
    return [*lines, "", "## Waits", *markdown.table(["Wait", "Requests", "Median", "9 in 10 within"], waits)]


def _entry(request: Row) -> str:
    why = f" — {request.work.outcome}" if request.work.outcome else ""
    return f"- {markdown.inline(f'{request.id} {headline(request.title, 160)}{why}')}"
