"""A devil review as a row and a timeline, and each of its entries as a row."""

from collections.abc import Iterator

from guildboard.core.base.doc import Role
from guildboard.core.base.groups import grouped
from guildboard.core.base.text import count, dotted, headline
from guildboard.core.base.times import epoch
from guildboard.core.facets import JOINED
from guildboard.core.kinds import GRAVE_SEVERITIES
from guildboard.core.prose.ids import short_id
from guildboard.core.records.base import texts
from guildboard.core.records.devil import DevilReview, ReviewEntry
from guildboard.core.rows import layout
from guildboard.core.rows.layout import Rank, actor_cell, id_cell, newest_first, oldest_first
from guildboard.core.rows.row import TROUBLE_SECONDS, Cause, Cell, EventWithTexts, Row, new_row
from guildboard.core.rows.timeline import FirstNumber, FullEvent, events_of, pauses, references_in


def severity_rank(entry: ReviewEntry) -> int:
    """An unknown severity comes first: nothing says that it is mild."""
    return layout.SEVERITY_RANKS.get(entry.severity, 0)


def rows(review: DevilReview) -> Iterator[Row]:
    steps = list(full_events(review))
    at = review.cliff.at if review.cliff else review.opened_at
    left = len(review.open_findings)
    done = review.concluded and not left
    rank = Rank.DONE if done else Rank.READ_OR_CONCLUDED if review.concluded else Rank.OPEN
    word = "concluded" if review.concluded else "paused" if review.paused else ""
    state = layout.state_cell(word) if word else Cell("● open", "accent", 11)
    findings = count(left, "finding") if left else ""
    yield new_row(
        "review",
        review.id,
        review.state,
        title=headline(f"{review.target.type} {review.target.ref}"),
        at=at,
        order=newest_first(rank, at, review.id),
        done=done,
        cells=[state, Cell(findings, "bad", 10), Cell(short_id(review.id), "faint", 13)],
        brief=[id_cell(review.id), actor_cell(review.opened_by, 13)],
        fields={
            "from": review.opened_by,
            "lenses": list(dict.fromkeys(each.lense for each in review.entries)),
        },
        facets={
            "state": ["paused"] if review.paused else [],
            "from": [review.opened_by],
            "lense": [entry.lense for entry in review.entries],
            "severity": [entry.severity for entry in review.entries],
            JOINED: [step.by for step in steps],
        },
        events=_with_skips_folded(events_of(steps, own_words=True)),
        references=references_in(
            review.target.ref,
            *(step.text for step in steps),
            *(text for each in review.entries for text in (each.severity_rationale, each.dismissal_note)),
            *(each.invitation for each in review.suspensions),
        ),
        causes=[Cause("resume", at)] if review.paused and not review.concluded else [],
        texts=texts(review),
    )
    for number, entry in enumerate(review.entries):
        yield _entry_row(review, entry, number)


def _with_skips_folded(events: list[EventWithTexts]) -> list[EventWithTexts]:
    """All the lenses that one member skipped are one act, at the time of the last."""
    skips = grouped((each for each in events if each[0].verb.startswith("skip · ")), lambda each: each[0].by)
    for group in (each for each in skips.values() if len(each) > 1):
        lenses = ", ".join(event.verb.removeprefix("skip · ") for event, _ in group)
        act = group[-1][0]._replace(verb=f"skipped {len(group)} lenses", gist=lenses)
        events[events.index(group[-1])] = act, [text for _, said in group for text in said]
        events = [each for each in events if each not in group]
    return events


def full_events(review: DevilReview) -> Iterator[FullEvent]:
    yield FullEvent(0, review.opened_at, review.opened_by, "●", "accent", "opened")
    for n, entry in enumerate(review.entries, 1):
        yield entry_event(n, entry)
    for n, run in enumerate(review.re_run_history, FirstNumber.RUN):
        yield FullEvent(n, run.at, run.by, "↻", "faint", "ran again", run.source, run)
    yield from pauses(review.suspensions, review.resumes)
    if end := review.conclusion:
        yield FullEvent(FirstNumber.CONCLUSION, end.at, end.by, "✓", "good", "concluded", end.synthesis, end)


def entry_event(number: int, entry: ReviewEntry) -> FullEvent:
    what = f"{entry.severity} {entry.kind}" if entry.severity else entry.kind
    verb = dotted([what, entry.lense])
    sign: tuple[str, Role] = ("!", "bad") if entry.open_finding else ("○", "")
    return FullEvent(number, entry.at, entry.by, *sign, verb, entry.text, entry)


def _entry_row(review: DevilReview, entry: ReviewEntry, number: int) -> Row:
    """Only an open finding is listed. The others can still be shown by their id."""
    id = f"{review.id}/{entry.id}"
    rank, state = severity_rank(entry), review.state
    where = Cell("concluded", "warn", 9) if review.concluded else Cell("in review", "faint", 9)
    return new_row(
        "finding",
        id,
        entry.status or ("open" if entry.open_finding else entry.kind),
        title=headline(entry.text),
        at=entry.at,
        order=(*oldest_first(rank, entry.at, id), number),  # a hand edit can give two entries one id
        done=not entry.open_finding,
        cells=[layout.severity_cell(entry.severity), where, Cell(entry.lense, "actor", 11)],
        brief=[id_cell(entry.id), actor_cell(entry.by, 13)],
        fields={"from": entry.by, "lense": entry.lense, "severity": entry.severity, "review_state": state},
        facets={"from": [entry.by], "by": [entry.by], "lense": [entry.lense], "severity": [entry.severity]},
        references=references_in(review.id, entry.text, entry.severity_rationale),
        causes=list(_causes(review, entry)) if entry.open_finding else [],
        texts=texts(entry) if entry.open_finding else [],
    )


def _causes(review: DevilReview, entry: ReviewEntry) -> Iterator[Cause]:
    rank = severity_rank(entry)
    if not review.concluded:
        yield Cause("finding", entry.at, rank=rank)
    elif review.conclusion and entry.severity in GRAVE_SEVERITIES:
        expires = epoch(review.conclusion.at) + TROUBLE_SECONDS
        yield Cause("finding", entry.at, rank=rank, note="left open at the conclusion", expires=expires)
