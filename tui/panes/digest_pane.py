"""How the work went: what failed, what was finished, and charts."""

from collections.abc import Iterator

from guildboard.core.base.doc import Span
from guildboard.core.base.text import beam
from guildboard.core.base.times import DAY, duration, long_duration
from guildboard.core.reports.digest import digest_report, sections, totals
from guildboard.core.reports.report import Report
from guildboard.core.views.digest import Digest, digest
from guildboard.tui.panes.list_state import Frame
from guildboard.tui.panes.outline_pane import OutlineLine, OutlinePane, heading, record_lines
from guildboard.tui.spans import fit

_SPANS = {"since I last looked": 0, "the last day": DAY, "the last week": 7 * DAY, "the last month": 30 * DAY}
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
        found, self.looks_back_to = digest(frame.board, since, until), since
        lines = [OutlineLine([(f" Requests: {totals(found)}", "")])]
        for name, items, size in sections(frame.board, found, _MOST_LISTED):
            lines += heading(name, f" · {size:,}")
            for (word, role), row, at, (remark, tone) in items:
                label: Span = (f" {word} " if len(word) == 1 else f" {fit(word, 9)}", role)
                said: Span = f" {remark}" if remark and len(word) == 1 else "", tone
                lines += record_lines(label, row, at, said, frame, width)
            if len(items) < size:
                lines.append(OutlineLine([(f"   and {size - len(items):,} more", "faint")]))
        lines = self.with_room_for([*lines, *_days(found, width)], _waits(found, width))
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


def _days(found: Digest, width: int) -> Iterator[OutlineLine]:
    if not found.days:
        return
    room = max(4, (width - 30) // 2)
    most = max(max(day.opened, day.closed) for day in found.periods)
    yield from heading(f"Each {found.unit:<6}", f"{'     opened':<{room + 6}}     closed")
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
    yield from heading(f"{'Waits':<11}", "requests   median  9 in 10  █ median  ░ 9 in 10")
    for name, wait in found.waits.items():
        median = beam(wait.median_seconds or 0, longest, room)
        tail = "░" * (len(beam(wait.p90_seconds or 0, longest, room)) - len(median))
        usual, slow = long_duration(wait.median_seconds), long_duration(wait.p90_seconds)
        figures = f"{wait.number:>8,} {usual:>8} {slow:>8}  "
        yield OutlineLine([(f" to {name:<8}", "faint"), (figures, ""), (median, "accent"), (tail, "faint")])
