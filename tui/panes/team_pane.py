"""What each member is doing, on which branch, and how long they have been silent."""

from collections.abc import Iterator

from guildboard.core.base.doc import Role, Span
from guildboard.core.base.text import bars, dotted, headline, listed, printable
from guildboard.core.base.times import age, duration
from guildboard.core.reports.report import Report
from guildboard.core.reports.team import team_report
from guildboard.core.views.team import FRESH_SECONDS, Duty, Lane, lanes
from guildboard.tui.panes.list_state import Frame
from guildboard.tui.panes.outline_pane import OutlineLine, OutlinePane, heading, record_lines
from guildboard.tui.spans import fit

_BANDS: dict[str, tuple[str, Role]] = {
    "fresh": ("●", "good"),
    "in-progress": ("●", "accent"),
    "stale": ("▲", "bad"),
    "idle": ("○", "faint"),
}
_MOST_TASKS = 5
_MOST_UNCLAIMED = 8
_LONGEST_NAME = 12
_LONGEST_BRANCH = 24


class TeamPane(OutlinePane):
    shows_unclaimed = True

    def outline(self, frame: Frame, width: int) -> tuple[str, list[OutlineLine]]:
        found = sorted(lanes(frame.board), key=lambda lane: lane.name in frame.board.steerers)
        longest = min(_LONGEST_NAME, max((len(lane.name) for lane in found), default=0))
        lines = [line for lane in found for line in _lane(lane, frame, longest, width)]
        if not frame.board.snapshot.members:
            lines.append(OutlineLine([(f" No members yet. {frame.key('new')} registers one.", "faint")]))
        if unclaimed := frame.board.code.unclaimed:
            lines += heading("No task has these", f" · {len(unclaimed):,}")
        for row in (unclaimed or ())[:_MOST_UNCLAIMED]:
            where = dotted([row.fields["by"], row.fields["place"], age(row.at, frame.now)])
            id: Span = f"  {row.id[:7] if row.kind == 'commit' else 'edits  '} ", "link"
            lines.append(OutlineLine([id, (headline(row.title, 50), ""), (f"  {where}", "faint")]))
        days = heading("The last 24h")
        for lane in found:
            days.append(OutlineLine([(f"  {fit(lane.name, longest)} ", "faint"), (bars(lane.hours), "link")]))
        return "", self.with_room_for(lines, days)

    def report(self, frame: Frame) -> Report:
        return team_report(frame.board, frame.envelope)


def _lane(lane: Lane, frame: Frame, longest: int, width: int) -> Iterator[OutlineLine]:
    """A line for each task, the first with the member's name. All else that they have is one more line."""
    mark, role = _BANDS[lane.band]
    label: Span = (f"{mark} {lane.name:<{longest}} ", role)
    blank: Span = (" " * (longest + 3), "")
    tasks = [*lane.duties["executing"], *lane.duties["to_start"], *lane.duties["to_review"]]
    at_work = {duty.id for duty in tasks}
    tasks += [each for each in lane.duties["waiting"] if each.question and each.id not in at_work]
    for duty in tasks[:_MOST_TASKS]:
        since = duty.request.fields.get("state_since", duty.request.at)
        yield from record_lines(label, duty.request, since, _doing(duty, lane, frame), frame, width)
        label = blank
    shown = {duty.id for duty in tasks}
    waits = [each for each in lane.duties["waiting"] if each.request.state != "pending" and not each.question]
    awaited = list(dict.fromkeys(name for each in waits for name in each.on))
    rest = [
        None if tasks else "idle" if lane.name not in frame.board.steerers else "steers",
        f"and {len(tasks) - _MOST_TASKS:,} more" if len(tasks) > _MOST_TASKS else None,
        "resting" if lane.resting else None,
        f"{len(lane.duties['to_decide']):,} to decide" if lane.duties["to_decide"] else None,
        f"waits for {listed(awaited, 5)}" if awaited else None,
        *(f"» running {run.command}" for run in lane.running if run.record not in shown),
        None if tasks else _last_seen(lane, frame),
    ]
    if any(rest):
        yield OutlineLine([label, (dotted(rest), "faint")])


def _doing(duty: Duty, lane: Lane, frame: Frame) -> Span:
    changes = frame.board.work(duty.request).changes if duty.request.kind == "request" else ()
    branches = (printable(each.branch) for each in changes if each.branch and each.executor == lane.name)
    branch = next(branches, "")
    running = [f"» {run.command}" for run in lane.running if run.record == duty.id]
    silence = frame.now.timestamp() - duty.sign
    is_stalled = duty.sign and silence >= frame.board.viewer.stall_seconds
    role: Role = "warn" if duty.question else "bad" if is_stalled else "faint"
    if duty.question:
        state = f"waits for an answer from {listed(duty.question.to)}"
    elif duty.relation == "to_review":
        state = "to review"
    elif duty.relation == "to_start" and not any(each.files or each.uncommitted for each in changes):
        state = "has not started"
    elif not duty.sign:
        state = "working"
    else:
        state = "active" if silence < FRESH_SECONDS else f"silent {duration(silence)}"
    return f" {dotted([headline(branch, _LONGEST_BRANCH), *running, state])}", role


def _last_seen(lane: Lane, frame: Frame) -> str:
    seen = age(lane.last_seen, frame.now) if lane.last_seen else ""
    return {"": "never seen", "now": "seen just now"}.get(seen, f"seen {seen} ago")
