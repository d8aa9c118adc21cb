"""An issue as a row and a timeline."""

from collections.abc import Iterator

from guildboard.core.base.text import headline
from guildboard.core.facets import ANSWERS
from guildboard.core.records.base import texts
from guildboard.core.records.issue import STATES, Issue
from guildboard.core.rows import layout
from guildboard.core.rows.layout import SEVERITY_RANKS, id_cell, severity_cell, state_cell, symbol
from guildboard.core.rows.row import Cause, Cell, Row, new_row
from guildboard.core.rows.timeline import FirstNumber, FullEvent, events_of, references_in

_CLOSED_RANK = 100


def rows(issue: Issue) -> Iterator[Row]:
    steps = list(full_events(issue))
    at = issue.created_at
    severity = SEVERITY_RANKS[issue.severity]
    rank = _CLOSED_RANK if issue.closed else STATES.words.index(issue.state) * 10 + severity
    order = (layout.newest_first if issue.closed else layout.oldest_first)(rank, at, issue.id)
    answered, area = references_in(issue.text), issue.area.lower()
    yield new_row(
        "issue",
        issue.id,
        issue.state,
        title=headline(issue.text),
        at=at,
        order=order,
        done=issue.closed,
        cells=[state_cell(issue.state, 13), severity_cell(issue.severity), id_cell(issue.id)],
        brief=[id_cell(issue.id), Cell(issue.area, "actor", 13)],
        fields={"from": issue.from_, "severity": issue.severity, "area": issue.area},
        facets={"from": [issue.from_], "severity": [issue.severity], "area": [area], ANSWERS: answered},
        events=events_of(steps),
        references=[*answered, *references_in(*[step.text for step in steps])],
        causes=[Cause("triage", at, rank=severity)] if issue.state == "open" else [],
        texts=texts(issue),
    )


def full_events(issue: Issue) -> Iterator[FullEvent]:
    yield FullEvent(0, issue.created_at, issue.from_, "●", "warn", "opened")
    for n, step in enumerate(issue.state_log, 1):
        verb = "reopened" if step.state == "open" else step.state
        yield FullEvent(n, step.at, step.by, *symbol(step.state), verb, step.note, step)
    for n, note in enumerate(issue.notes, FirstNumber.NOTE):
        yield FullEvent(n, note.at, note.by, "✎", "", "note", note.text, note)
