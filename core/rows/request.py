"""A request as a row and a timeline."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from guildboard.core import facets
from guildboard.core.base.text import gist, headline
from guildboard.core.base.times import UNKNOWN_TIME, epoch, stamp_of
from guildboard.core.prose import ids
from guildboard.core.prose.code import CodeSaid
from guildboard.core.prose.ids import HANDED_ON, STARTED_TO_ABORT, bare, short_id
from guildboard.core.records.base import texts
from guildboard.core.records.request import LIVE_STATES, Request, Transition
from guildboard.core.rows.layout import id_cell, newest_first, oldest_first, state_cell, symbol
from guildboard.core.rows.request_code import code_said, round_before
from guildboard.core.rows.row import TROUBLE_SECONDS, Cause, Cell, Milestones, Row, new_row
from guildboard.core.rows.timeline import FirstNumber, FullEvent, events_of, references_in

_NOTE_LENGTH = 300
_BY, _NOTE, _COMMENT, _REASON = map(attrgetter, ("by", "note", "comment", "reason"))


def is_handed_on(request: Request) -> bool:
    """guild-cli can only log that as a failure."""
    return request.state == "failed" and request.failure.startswith(HANDED_ON)


def rows(request: Request) -> Iterator[Row]:
    id, state, live = request.id, request.state, request.live
    log, reviews = request.status_log, request.reviews
    at = request.created_at or (log[0].at if log else None)
    since = request.state_since or at
    steps = list(full_events(request))
    work = _work(request, steps)
    executors = [executor.name for executor in request.executors]
    lenses = [review.lense for review in reviews]
    verdicts = [review.verdict for review in reviews]
    answered, references = _references(request)
    word = "handed on" if is_handed_on(request) else state
    brief = [Cell(short_id(id), "faint", 10), Cell(_who(request, executors), "actor", 13)]
    named: dict[str, Sequence[str | None]] = {
        "from": request.authors,
        "by": [request.from_, *map(_BY, log)],
        "executor": executors,
        "lense": lenses,
        "verdict": verdicts,
        "reviewer": [request.auto_review],
        facets.SUPERSEDES: [request.supersedes],
        facets.FOLLOWS: [round_before(request)],
        facets.ANSWERS: answered,
    }
    said = texts(request)
    if any(each.startswith("rev-") for each in references):
        named[facets.FINDING] = ids.findings_in("\n".join(said))
    code = code_said(request)
    flags: list[str | None] = [
        facets.A_ROUND if round_before(request) else None,
        None if word == state else facets.HANDED,
    ]
    flags.append(facets.ABORTED if word == "failed" and _was_aborted(request, code.executors) else None)
    named[facets.AFTER] = ids.prerequisites_in(request.reason) if references else []
    if live:
        order = oldest_first(LIVE_STATES.index(state), at, id)
        named[facets.WORKS] = _bearers(request)
        named[facets.SESSION] = [request.opened_by_session]
        named[facets.TARGET] = [(request.target or "").strip()]
    else:
        order = newest_first(len(LIVE_STATES), at, id)
    if state == "completed":
        steps = _folded(log, steps)
        named[facets.AWAITS] = [work.reviewer]
        flags += [facets.UNCHECKED if _unchecked(request) else None, work.reviewer and facets.UNREVIEWED]
    yield new_row(
        "request",
        id,
        state,
        title=headline(request.action),
        at=at,
        order=order,
        done=not live,
        cells=[state_cell(word), *brief],
        brief=[id_cell(id), brief[1]],
        fields={
            "from": request.from_,
            "with": list(request.with_),
            "executors": executors,
            "auto_review": request.auto_review,
            "lenses": lenses,
            "verdicts": verdicts,
            "verdict": _standing_verdict(request),
            "state_since": since,
        },
        facets=named,
        flags=flags,
        events=events_of(steps),
        references=references,
        causes=[*_causes(request, at, since, work), *_on_the_result(request, since, work, code)],
        milestones=work,
        code=code,
        texts=said,
    )


def full_events(request: Request) -> Iterator[FullEvent]:
    log = request.status_log
    if not log or log[0].state != "pending":
        yield FullEvent(0, request.created_at, request.from_, "●", "warn", "created")
    handing = (step for step in log if (step.note or "").startswith(HANDED_ON))
    handed = next(handing, None) if is_handed_on(request) else None
    for n, step in enumerate(log, 1):
        state = verb = step.state
        if step is handed:
            by = step.invoked_by or step.by
            yield FullEvent(n, step.at, by, *symbol("handed on"), "handed on", step.note, step)
        if handed and (step.note == STARTED_TO_ABORT or n > log.index(handed)):
            continue  # the steps that guild-cli needs for it are no acts of their own
        if n == 1 and state == "pending":
            verb = "created"
        elif n > 1 and state == log[n - 2].state and (ending := _slice_ending(request, step)):
            state, verb = ending, f"slice {ending}"
        note = None if step.note == verb else step.note
        yield FullEvent(n, step.at, step.by, *symbol(state), verb, note, step)
    for n, review in enumerate(request.reviews, FirstNumber.REVIEW):
        verb = f"{review.verdict} · {review.lense}"
        yield FullEvent(n, review.at, review.by, *symbol(review.verdict), verb, review.comment, review)
    for n, thank in enumerate(request.thanks, FirstNumber.THANK):
        yield FullEvent(n, thank.at, thank.by, "♥", "good", f"thanked {thank.to}", thank.reason, thank)
    if who := request.claimed_by:
        yield FullEvent(FirstNumber.CLAIM, request.claimed_at, who, "◇", "", "claimed", request.claim_note)
    for n, (name, at) in enumerate((request.witness_updated_at or {}).items(), FirstNumber.WITNESS):
        yield FullEvent(n, at, name, "○", "", "witnessed")


def _standing_verdict(request: Request) -> str | None:
    """The gravest that a reviewer has not taken back since."""
    latest = {review.by: review.verdict for review in request.reviews}
    return next((word for word in ("reject", "concern", "ok") if word in latest.values()), None)


def _who(request: Request, executors: list[str]) -> str:
    """Who has the job or did it, or else who asks for it."""
    names = executors and (request.workers or executors)
    if not names:
        return f"from {request.from_}"
    more = f"+{len(names) - 1}" if len(names) > 1 else ""
    return f"{'by' if request.state in ('completed', 'failed') else 'for'} {names[0]}{more}"


def _folded(log: Sequence[Transition], steps: list[FullEvent]) -> list[FullEvent]:
    """A fast-track is one act, however many entries it logs."""
    if len(log) < 2 or log[1].note != "fast-track: self-approved":
        return steps
    act = steps[0]._replace(mark="✓", role="good", verb="fast-tracked")
    return [act, *(step for step in steps if step.number > len(log))]


def _unchecked(request: Request) -> bool:
    """Whether nobody but its author took a step, or reviewed it."""
    author = request.from_
    is_alone = all(author in (step.by, step.invoked_by) for step in request.status_log)
    return is_alone and all(review.by == author for review in request.reviews)


def _bearers(request: Request) -> list[str]:
    """To whose load a live request counts."""
    if request.executors:
        return [each.name for each in request.executors if each.open]
    return request.workers if request.state == "executing" else []


def _slice_ending(request: Request, step: Transition) -> str | None:
    """Closing a slice adds an entry in the state that the request is already in."""
    executor = request.slice_of(step.by)
    if executor and not executor.open:
        return executor.status
    return step.note.removeprefix("slice ") if step.note in ("slice completed", "slice failed") else None


def _references(request: Request) -> tuple[list[str], list[str]]:
    """The ids in the texts where guild-cli looks for the answer to a concern, and those in all texts."""
    head = (request.action, request.reason)
    body = (*map(_NOTE, request.status_log), *map(_COMMENT, request.reviews))
    answered = found = references_in(*head, *body)
    links = (request.promoted_from, request.supersedes)
    tail = (*map(_REASON, request.thanks), *map(_NOTE, request.executors))
    if any(links) or request.target or any(tail):
        found = references_in(*links, *head, request.target, *body, *tail)
    if play := request.source_agora_play:
        found = [ids.ANY_GAME + bare(play), *(each for each in found if each != play)]
    return answered, found


def _causes(request: Request, created: str | None, since: str | None, work: Milestones) -> Iterator[Cause]:
    state = request.state
    if state == "pending":
        yield Cause("decide", created, (request.from_,))
    elif state == "executing":
        yield from _parts_at_work(request, since)
    elif state == "approved" and request.executors:
        yield Cause("start", since, tuple(request.workers))
    if (state == "failed" and not is_handed_on(request)) or state in LIVE_STATES:
        yield from _failures(request, since)
        yield from _silences(request, work)


def _parts_at_work(request: Request, since: str | None) -> Iterator[Cause]:
    """One executor's start is not another's, whose row stays as it was."""
    acted = {step.by for step in full_events(request) if step.verb not in ("created", "approved")}
    idle = tuple(name for name in request.workers if name not in acted and len(request.executors) > 1)
    yield Cause("finish", since, tuple(name for name in request.workers if name not in idle))
    if idle:
        approvals = (each.at for each in request.status_log if each.state == "approved")
        yield Cause("start", next(approvals, since), idle)


def _on_the_result(request: Request, since: str | None, work: Milestones, code: CodeSaid) -> Iterator[Cause]:
    """What its verdicts, or the lack of one, ask for. `work.judge` weighs these against what git says."""
    log, verdict, is_done = request.status_log, code.verdict, request.state == "completed"
    if is_done and work.reviewer:
        yield Cause("review", since, (work.reviewer,))
    elif is_done and work.closed and not (verdict or request.auto_review):
        names = (*request.authors, *(step.by for step in log if step.state == "approved"))
        closer = log[-1].invoked_by or log[-1].by
        yield Cause("check", since, names, closer, expires=work.closed + TROUBLE_SECONDS)
    elif is_done and verdict and verdict.verdict == "reject":
        yield Cause("rejected", stamp_of(verdict.at) or since, by=verdict.by, note=verdict.gist)
    taken_back = {each.by: epoch(each.at) for each in request.reviews if each.verdict == "ok"}
    doubts = [
        each.at
        for each in request.reviews
        if each.verdict in ("concern", "reject") and epoch(each.at) > taken_back.get(each.by, 0)
        if not (is_done and each.verdict == "reject" and epoch(each.at) < work.closed)  # of the plan alone
    ]
    if doubts:
        yield Cause("respond", max(doubts, key=epoch), request.authors)


def _was_aborted(request: Request, executors: Sequence[str]) -> bool:
    """Whether someone other than its executors made it fail."""
    endings = (step for step in request.status_log if step.state == "failed")
    return any((step.invoked_by or step.by) not in executors for step in endings)


def _failures(request: Request, since: str | None) -> Iterator[Cause]:
    """The latest first. A slice that was closed on its executor's behalf was failed by whoever did that."""
    closers = {step.by: step.invoked_by or step.by for step in request.status_log}
    slices = [each for each in request.executors if each.status == "failed"]
    for each in sorted(slices, key=lambda each: -epoch(each.completed_at)):
        at = (each.completed_at or since) if request.live else since
        note = gist(each.note or "", _NOTE_LENGTH)
        yield Cause("failed", at, request.authors, closers.get(each.name, each.name), note=note)
    if request.state == "failed" and not slices:
        by = closers[request.status_log[-1].by] if request.status_log else "unknown"
        yield Cause("failed", since, request.authors, by, note=gist(request.failure, _NOTE_LENGTH))


def _silences(request: Request, work: Milestones) -> Iterator[Cause]:
    """The longest first. With no executors, the work is that of whoever started it."""
    starter = next((step.by for step in request.status_log if step.state == "executing"), None)
    for name, sign in sorted(work.workers, key=lambda worker: epoch(worker[1])):
        if epoch(sign):
            silent = name if request.executors else starter or name
            note = f"no sign of {silent}" if request.executors or starter else "nobody has started it"
            yield Cause("stalled", sign, request.authors, silent, note=note)


def _work(request: Request, steps: list[FullEvent]) -> Milestones:
    first = {step.state: epoch(step.at) for step in reversed(request.status_log)}
    state, live = request.state, request.live
    return Milestones(
        workers=tuple([(name, _last_sign(request, name, steps)) for name in request.workers]) if live else (),
        reviewer=None if request.reviews else request.auto_review,
        created=first.get("pending") or epoch(request.created_at),
        decided=first.get("approved") or first.get("denied", UNKNOWN_TIME),
        started=first.get("executing", UNKNOWN_TIME),
        closed=UNKNOWN_TIME if live else first.get(state, UNKNOWN_TIME),
        outcome=gist(request.failure, _NOTE_LENGTH) if state == "failed" else "",
        warnings=tuple(_warnings(request)) if live else (),
    )


def _last_sign(request: Request, name: str, steps: list[FullEvent]) -> str | None:
    """With no later act of theirs, silence counts from when the request entered its state."""
    own = [step.at for step in steps if step.by == name or not request.executors]
    return max([request.state_since or request.created_at, *own], key=epoch)


def _warnings(request: Request) -> Iterator[str]:
    if failed := [executor.name for executor in request.executors if executor.status == "failed"]:
        yield f"will end as failed: the slice of {', '.join(failed)} failed"
    if request.claimed_by and request.executors and not request.slice_of(request.claimed_by):
        yield f"claimed by {request.claimed_by}, who is not an executor"
