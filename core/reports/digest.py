"""The `digest` report."""

from typing import NamedTuple

from guildboard.core.base.doc import Span
from guildboard.core.base.text import beam, headline
from guildboard.core.base.times import local_time, long_duration, stamp_of
from guildboard.core.kernel import Envelope
from guildboard.core.reports import markdown
from guildboard.core.reports.report import Report, view_report
from guildboard.core.rows.row import Row
from guildboard.core.views.board import Board
from guildboard.core.views.digest import Digest, digest, verdict_of

_OUTCOMES: dict[str, tuple[str, Span]] = {
    "merged": ("What was merged", ("✓", "good")),
    "reverted": ("What was reverted", ("↺", "bad")),
    "unmerged": ("What still waits to be merged", ("→", "warn")),
    "failed": ("What failed, and why", ("✗", "bad")),
    "completed": ("What was finished", ("✓", "good")),
    "unchecked": ("What went through with no second person", ("!", "warn")),
    "denied": ("What was denied", ("✗", "faint")),
}
_MOST_NEEDS = 8
_MOST_LISTED = 50
_BEAM_WIDTH = 20


class Item(NamedTuple):
    label: Span
    row: Row
    at: str | None
    remark: Span = ("", "")


class Section(NamedTuple):
    heading: str
    items: list[Item]
    total: int


def sections(board: Board, found: Digest, most: int) -> list[Section]:
    """For the screen and for Markdown. Requests are the newest first, and no failure is left out."""

    waits_since = {need.id: need.at for need in reversed(found.needs)}

    def of_request(name: str, row: Row) -> Item:
        _, mark = _OUTCOMES[name]
        remark: Span = ("", "")
        if name == "completed":
            remark = verdict_of(board, row)
            mark = {"bad": "✗", "warn": "!"}.get(remark[1], "✓"), remark[1]
        elif name in ("merged", "unmerged"):
            work = board.work(row)
            remark = work.stage.word if name == "unmerged" else work.merged_otherwise, "warn"
        elif name == "failed":
            remark = row.milestones.outcome or "no reason was given", "warn"
        return Item(mark, row, waits_since.get(row.id, row.fields["state_since"]), remark)

    needs = [
        Item(each.cells[0][:2], each.subject, each.at, (each.cause.note, "faint"))
        for each in found.needs[:_MOST_NEEDS]
    ]
    grave = [
        Item((row.fields["severity"], "faint" if row.done else "bad"), row, row.at, (row.state, ""))
        for row in found.grave[:most]
    ]
    listed = [
        Section("What needs you", needs, len(found.needs)),
        Section("New high and critical issues and findings", grave, len(found.grave)),
    ]
    told = {row.id for name in ("merged", "reverted", "unmerged") for row in found.requests[name]}
    for name, (heading, _) in _OUTCOMES.items():
        rows = [row for row in found.requests[name][::-1] if name != "completed" or row.id not in told]
        items = [of_request(name, row) for row in rows[: None if name == "failed" else most]]
        listed.append(Section(heading, items, len(rows)))
    return [each for each in (*listed[2:5], *listed[:2], *listed[5:]) if each.total]


def digest_report(board: Board, status: Envelope, since: float, until: float) -> Report:
    found = digest(board, since, until)
    data = {
        "since": stamp_of(since),
        "until": stamp_of(until),
        **{name: [row.id for row in rows] for name, rows in found.requests.items()},
        "waits": {
            name: {"count": number, "median_seconds": median, "p90_seconds": p90}
            for name, (number, median, p90) in found.waits.items()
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
    return view_report("digest", title, data, lambda: _body(board, found), status, size)


def totals(found: Digest) -> str:
    sizes = {name: len(rows) for name, rows in found.requests.items()}
    return ", ".join(f"{sizes[name]:,} {name}" for name in ("created", "completed", "failed", "denied"))


def _body(board: Board, found: Digest) -> list[str]:
    since, until = (local_time(stamp_of(each), board.now, "%Y-%m-%d %H:%M %Z") for each in found[:2])
    lines = ["", markdown.escape(f"Requests from {since} to {until}: {totals(found)}.")]
    for heading, items, size in sections(board, found, _MOST_LISTED):
        lines += ["", f"## {heading}", ""]
        for (label, _), row, _, (remark, _) in items:
            words = label[1:] and f"{label}:", row.source_id and row.label, headline(row.title, 160)
            lines.append(f"- {markdown.inline(' '.join(filter(None, [*words, remark and f'— {remark}'])))}")
        lines += ["", f"These are the first {len(items)} of {size:,}."] if len(items) < size else []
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
