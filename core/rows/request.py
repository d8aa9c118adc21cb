"""A request as a row and a timeline."""

from collections.abc import Iterator

from guildboard.core.records.base import texts
from guildboard.core.records.request import LIVE_STATES, Request
from guildboard.core.references import ANY_GAME, bare, short_id
from guildboard.core.rows.row import Ask, Cell, Row, Work, actor_cell, new_row, newest_first, oldest_first
from guildboard.core.rows.timeline import Happening, events_of, references_in
from guildboard.core.spans import Role
from guildboard.core.text import headline
from guildboard.core.times import UNKNOWN_TIME, epoch

MODEL = Request
_SYMBOLS: dict[str, tuple[str, Role]] = {
    "pending": ("●", "warn"),
    "approved": ("◆", "accent"),
    "executing": ("▶", "accent"),
    "completed": ("✓", "good"),
    "failed": ("✗", "bad"),
    "denied": ("✗", "faint"),
    "ok": ("✓", "good"),
    "concern": ("!", "warn"),
    "reject": ("✗", "bad"),
}


def symbol(word: str) -> tuple[str, Role]:
    """For a state or a verdict."""
    return _SYMBOLS.get(word, ("○", "faint"))


def rows(request: Request) -> Iterator[Row]:
    log = request.status_log
    at = request.created_at or (log[0].at if log else None)
    steps = list(happenings(request))
    work = _work(request, steps)
    executors = [executor.name for executor in request.executors]
    mark, role = symbol(request.state)
    brief = [Cell(short_id(request.id), "faint", 10), actor_cell(request.from_)]
    if request.live:
        order = oldest_first(LIVE_STATES.index(request.state), at, request.id)
    else:
        order = newest_first(len(LIVE_STATES), at, request.id)
    references = _references(request)
    yield new_row(
        "request",
        request.id,
        request.state,
        title=headline(request.action),
        at=at,
        order=order,
        done=not request.live,
        cells=[Cell(f"{mark} {request.state}", role, 11), *brief],
        brief=brief,
        facets={
            "from": request.authors,
            "by": [request.from_],
            "executor": executors,
            "lense": [review.lense for review in request.reviews],
            "verdict": [review.verdict for review in request.reviews],
            "reviewer": [request.auto_review],
            "awaits": [work.reviewer] if request.state == "completed" else [],
            "works": [each.name for each in request.executors if each.open] if request.live else [],
            "target": [(request.target or "").strip()] if request.live else [],
            "answers": _answered(request) if references else [],
        },
        events=events_of(steps),
        references=references,
        asks=list(_asks(request, at, work)),
        work=work,
        texts=texts(request, []),
    )


def happenings(request: Request) -> Iterator[Happening]:
    if not request.status_log or request.status_log[0].state != "pending":
        yield Happening(0, request.created_at, request.from_, "●", "warn", "created")
    for n, step in enumerate(request.status_log, 1):
        verb = "created" if n == 1 and step.state == "pending" else step.state
        note = None if step.note == verb else step.note
        yield Happening(n, step.at, step.by, *symbol(step.state), verb, note, step)
    for n, review in enumerate(request.reviews, 1001):
        verb = f"{review.verdict} · {review.lense}"
        yield Happening(n, review.at, review.by, *symbol(review.verdict), verb, review.comment, review)
    for n, thank in enumerate(request.thanks, 2001):
        yield Happening(n, thank.at, thank.by, "♥", "good", f"thanked {thank.to}", thank.reason, thank)
    if request.claimed_by:
        yield Happening(3001, request.claimed_at, request.claimed_by, "◇", "", "claimed", request.claim_note)


def _references(request: Request) -> list[str]:
    found = references_in(
        request.promoted_from,
        request.supersedes,
        request.action,
        request.reason,
        request.target,
        *(step.note for step in request.status_log),
        *(review.comment for review in request.reviews),
        *(thank.reason for thank in request.thanks),
        *(executor.note for executor in request.executors),
    )
    play = request.source_agora_play
    return [ANY_GAME + bare(play), *(each for each in found if each != play)] if play else found


def _answered(request: Request) -> list[str]:
    """The ids in the texts where guild-cli looks for the answer to a concern."""
    return references_in(
        request.action,
        request.reason,
        *(step.note for step in request.status_log),
        *(review.comment for review in request.reviews),
    )


def _asks(request: Request, created: str | None, work: Work) -> Iterator[Ask]:
    since = request.state_since or created
    if request.state == "pending":
        yield Ask("decide", created, (request.from_,))
    elif request.state == "completed" and work.reviewer:
        yield Ask("review", since, (work.reviewer,))
    elif request.live:
        workers = tuple(name for name, _ in work.workers)
        yield Ask("finish" if request.state == "executing" else "start", since, workers)
    doubts = [review.at for review in request.reviews if review.verdict in ("concern", "reject")]
    if raised := max(filter(epoch, doubts), key=epoch, default=None):
        yield Ask("respond", raised, request.authors)


def _work(request: Request, steps: list[Happening]) -> Work:
    first: dict[str, float] = {}
    for step in request.status_log:
        first.setdefault(step.state, epoch(step.at))
    signs = []
    if request.live:
        signs += [step.at for step in steps]
        signs += [executor.completed_at for executor in request.executors]
        signs += (request.witness_updated_at or {}).values()
    return Work(
        workers=tuple((name, _last_sign(request, name, steps)) for name in request.workers),
        reviewer=None if request.reviews else request.auto_review,
        created=first.get("pending") or epoch(request.created_at),
        decided=first.get("approved") or first.get("denied", UNKNOWN_TIME),
        started=first.get("executing", UNKNOWN_TIME),
        closed=UNKNOWN_TIME if request.live else first.get(request.state, UNKNOWN_TIME),
        outcome=headline(request.failure, 300) if request.state == "failed" else "",
        last_sign=max(map(epoch, signs), default=UNKNOWN_TIME),
        warnings=tuple(_warnings(request)) if request.live else (),
    )


def _last_sign(request: Request, name: str, steps: list[Happening]) -> str | None:
    """Nobody has been silent for longer than the request has been in its state."""
    own = [step.at for step in steps if step.by == name]
    witnessed = (request.witness_updated_at or {}).get(name)
    return max([request.state_since or request.created_at, witnessed, *own], key=epoch)


def _warnings(request: Request) -> Iterator[str]:
    if failed := [executor.name for executor in request.executors if executor.status == "failed"]:
        yield f"will end as failed: the slice of {', '.join(failed)} failed"
    if request.claimed_by and request.executors and not request.slice_of(request.claimed_by):
        yield f"claimed by {request.claimed_by}, who is not an executor"
