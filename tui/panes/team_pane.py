"""A lane for each member: their work, what waits for them, whom they wait for, and their last day."""

from guildboard.core.references import short_id
from guildboard.core.reports.report import Report
from guildboard.core.reports.team import team_report
from guildboard.core.spans import Role, Span
from guildboard.core.text import dotted
from guildboard.core.times import age, duration
from guildboard.core.user.runs import Run
from guildboard.core.views.charts import bars
from guildboard.core.views.team import Duty, Lane, Relation, lanes
from guildboard.tui.cells import fit, width_of
from guildboard.tui.panes.outline_pane import OutlineLine, OutlinePane, record_lines
from guildboard.tui.panes.pane import Frame

_BANDS: dict[str, tuple[str, str, Role]] = {
    "fresh": ("●", "active", "good"),
    "in-progress": ("●", "working", "accent"),
    "stale": ("▲", "silent", "bad"),
    "idle": ("○", "idle", "faint"),
}
"""For each of gate's words. On screen, fresh and stale are said only of the data."""
_RELATIONS: dict[Relation, tuple[str, Role]] = {
    "executing": ("▶ executing", "accent"),
    "to_start": ("◆ to start", "accent"),
    "to_review": ("! to review", "warn"),
    "to_decide": ("● to decide", "warn"),
    "waiting": ("‖ waiting", "faint"),
}
_MOST_OF_A_KIND = 5


class TeamPane(OutlinePane):
    def outline(self, frame: Frame, width: int) -> tuple[str, list[OutlineLine]]:
        found = lanes(frame.board)
        longest = max((len(lane.name) for lane in found), default=0)
        lines = []
        for lane in found:
            lines.append(OutlineLine(_heading(lane, frame, longest, width)))
            lines += [OutlineLine(_running(run, frame)) for run in lane.running]
            for relation, duties in lane.duties.items():
                lines += [line for duty in duties[:_MOST_OF_A_KIND] for line in _duty(duty, frame, width)]
                if len(duties) > _MOST_OF_A_KIND:
                    more = f"and {len(duties) - _MOST_OF_A_KIND:,} more {relation.replace('_', ' ')}"
                    lines.append(OutlineLine([(f"{'':15}{more}", "faint")]))
        if not frame.board.snapshot.members:
            lines.append(OutlineLine([(f" No members yet. {frame.key('new')} registers one.", "faint")]))
        return "", lines

    def report(self, frame: Frame) -> Report:
        return team_report(frame.board, frame.envelope)


def _heading(lane: Lane, frame: Frame, longest: int, width: int) -> list[Span]:
    mark, word, role = _BANDS[lane.band]
    seen = age(lane.last_seen, frame.now) if lane.last_seen else ""
    seen = {"": "never seen", "now": "seen just now"}.get(seen, f"seen {seen} ago")
    left: list[Span] = [
        (f"{mark} ", role),
        (fit(lane.name, longest), "title"),
        (f"  {word}", role),
        (" · resting" if lane.resting else "", "link"),
        (f" · {dotted(['host' if lane.role == 'host' else None, seen])} ", "faint"),
    ]
    right: list[Span] = [(" 24h ", "faint"), (bars(lane.hours), "link")]
    if width_of([*left, *right]) > width:
        right = []
    return [*left, ("─" * (width - width_of([*left, *right])), "faint"), *right]


def _duty(duty: Duty, frame: Frame, width: int) -> list[OutlineLine]:
    label, role = _RELATIONS[duty.relation]
    silence = frame.now.timestamp() - duty.sign
    remark: Span = ("", "")
    if duty.relation == "waiting":
        answer = "an answer from " if duty.question else ""
        remark = (f" for {answer}{', '.join(duty.on) or 'anyone'}", "actor")
    elif duty.sign and not duty.question and silence >= frame.board.viewer.stall_seconds:
        remark = (f" silent {duration(silence)}", "bad")
    return record_lines(
        (f"  {fit(label, 13)}", role),
        duty.request,
        duty.request.fields.get("state_since", duty.request.at),
        remark,
        frame,
        width,
    )


def _running(run: Run, frame: Frame) -> list[Span]:
    what = f"{run.command} for {short_id(run.record)}" if run.record else run.command
    return [(f"  {'» running':<13}", "link"), (f"{what} ", ""), (age(run.at, frame.now), "faint")]
