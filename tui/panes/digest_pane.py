"""How the work went: what failed, what was finished, and charts."""

from collections.abc import Iterator
from functools import partial

from guildboard.core.reports.digest import GRAVE, MOST_NEEDS, NEEDS, SECTIONS, digest_report, totals
from guildboard.core.reports.report import Report
from guildboard.core.rows.row import Cell, Row, severity_cell
from guildboard.core.spans import Role, Span
from guildboard.core.times import DAY, age, duration, long_duration
from guildboard.core.views.charts import beam
from guildboard.core.views.digest import Digest, digest, verdict_of
from guildboard.tui.cells import fit
from guildboard.tui.panes.outline_pane import OutlineLine, OutlinePane, request_lines
from guildboard.tui.panes.pane import Frame
from guildboard.tui.titles import titled

_SPANS = {"since I last looked": 0, "the last day": DAY, "the last week": 7 * DAY, "the last month": 30 * DAY}
_MARKS: dict[str, tuple[str, Role]] = {
    "failed": ("✗", "bad"),
    "completed": ("✓", "good"),
    "unchecked": ("!", "warn"),
    "denied": ("✗", "faint"),
}
_MOST_LISTED = 12


class DigestPane(OutlinePane):
    _looked_before = True

    @property
    def next_view(self) -> str:
        return self._span(1)

    def action_switch(self) -> None:
        self._turns += 1

    def outline(self, frame: Frame, width: int) -> tuple[str, list[OutlineLine]]:
        since, until = self._window(frame)
        found = digest(frame.board, since, until)
        lines = [OutlineLine([(f" Requests: {totals(found)}", "")])]
        lines += _heading(NEEDS, len(found.needs))
        lines += [_labelled(need.cells[0], need.subject, frame, width) for need in found.needs[:MOST_NEEDS]]
        lines += _heading(GRAVE, len(found.grave))
        for row in found.grave[:_MOST_LISTED]:
            lines.append(_labelled(severity_cell(row.fields["severity"]), row, frame, width))
        for name, heading in SECTIONS.items():
            lines += _heading(heading, len(found.requests[name]))
            lines += _requests(name, found.requests[name], frame, width)
        lines += [*_days(found, width), *_waits(found, width)]
        span = self._span(0)
        return span if _SPANS[span] else f"{span}, {duration(max(0, until - since))} ago", lines

    def report(self, frame: Frame) -> Report:
        return digest_report(frame.board, frame.envelope, *self._window(frame))

    def _span(self, ahead: int) -> str:
        names = list(_SPANS) if self._looked_before else list(_SPANS)[1:]
        return names[(self._turns + ahead) % len(names)]

    def _window(self, frame: Frame) -> tuple[float, float]:
        looked_at, now = frame.board.viewer.looked_at, frame.now.timestamp()
        self._looked_before = looked_at is not None
        seconds = _SPANS[self._span(0)]
        return looked_at.timestamp() if looked_at and not seconds else now - seconds, now


def _heading(text: str, size: int) -> list[OutlineLine]:
    return [OutlineLine(), OutlineLine([(f" {text}", "heading"), (f" · {size:,}", "faint")])] if size else []


def _labelled(cell: Cell, row: Row, frame: Frame, width: int) -> OutlineLine:
    label: Span = (f" {fit(cell.text, 9)}", "faint" if row.done and row.kind != "request" else cell.role)
    when: Span = (f" {age(row.at, frame.now):>4}", "faint")
    return OutlineLine(titled([label], (row.title, ""), [when], width), row)


def _requests(name: str, rows: list[Row], frame: Frame, width: int) -> Iterator[OutlineLine]:
    """The newest first. No failure is left out."""
    shown = rows[::-1] if name == "failed" else rows[: -_MOST_LISTED - 1 : -1]
    for row in shown:
        mark, role = _MARKS[name]
        remark: Span = ("", "")
        if name == "completed":
            verdict, role = verdict_of(frame.board, row)
            mark, remark = {"bad": "✗", "warn": "!"}.get(role, mark), (f" {verdict}", role)
        yield from request_lines((f" {mark} ", role), row, remark, frame, width)
        if name == "failed":
            yield OutlineLine(partial(_why, row))
    if len(shown) < len(rows):
        yield OutlineLine([(f"   and {len(rows) - len(shown):,} earlier", "faint")])


def _why(row: Row) -> list[Span]:
    return [(f"{'':5}{row.work.outcome or 'no reason was given'}", "warn")]


def _days(found: Digest, width: int) -> Iterator[OutlineLine]:
    if not found.days:
        return
    room = max(4, (width - 30) // 2)
    most = max(max(day.opened, day.closed) for day in found.periods)
    yield OutlineLine()
    yield OutlineLine(
        [(f" Each {found.unit:<6}", "heading"), (f"{'     opened':<{room + 6}}     closed", "faint")]
    )
    for day in found.periods:
        label = f"{day.date:%a %m-%d}" if found.unit == "day" else found.label(day)
        opened = f"{day.opened:>4} {beam(day.opened, most, room):<{room}} "
        closed = f"{day.closed:>4} {beam(day.closed, most, room)}"
        yield OutlineLine([(f" {label:<11}", "faint"), (opened, "accent"), (closed, "good")])


def _waits(found: Digest, width: int) -> Iterator[OutlineLine]:
    if not any(wait.number for wait in found.waits.values()):
        return
    room = max(4, width - 44)
    longest = max(wait.p90_seconds or 0 for wait in found.waits.values())
    yield OutlineLine()
    yield OutlineLine(
        [(f" {'Waits':<11}", "heading"), ("requests   median  9 in 10  █ median  ░ 9 in 10", "faint")]
    )
    for name, wait in found.waits.items():
        median = beam(wait.median_seconds or 0, longest, room)
        tail = "░" * (len(beam(wait.p90_seconds or 0, longest, room)) - len(median))
        usual, slow = long_duration(wait.median_seconds), long_duration(wait.p90_seconds)
        figures = f"{wait.number:>8,} {usual:>8} {slow:>8}  "
        yield OutlineLine([(f" to {name:<8}", "faint"), (figures, ""), (median, "accent"), (tail, "faint")])
