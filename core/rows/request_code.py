"""The code that a request's own file names."""

import math

from guildboard.core.base.text import headline
from guildboard.core.base.times import epoch
from guildboard.core.prose.code import CodeSaid, Verdict, commits_covered, commits_in, naming, split_commits
from guildboard.core.prose.ids import followed_id
from guildboard.core.records.request import Request, Review


def round_before(request: Request) -> str | None:
    """guild-cli 0.4 drops `supersedes` when it saves, and keeps the reason."""
    earlier = request.supersedes or followed_id(request.reason)
    return None if earlier == request.id else earlier


def code_said(request: Request) -> CodeSaid:
    log = request.status_log
    starters = [step.by for step in log if step.state == "executing"]
    last = log[-1] if log and request.state == "completed" else None
    named = [each.name for each in request.executors]
    executors = named or starters[:1] or [last.by if last else request.from_]
    closing = [(each.name, each.completed_at, each.note) for each in request.executors if each.note]
    if last and (last.by in executors or len(executors) == 1):
        note = last.note or request.completion_note or ""
        closing.append((last.by if last.by in executors else executors[0], last.at, note))
    own_steps = (step for step in reversed(log[1:]) if step.by in executors and step is not last)
    others = [(step.by, step.at, step.note) for step in own_steps]
    if request.from_ in executors:
        brief = "\n".join([request.target or "", request.action, request.reason])
        others.append((request.from_, request.created_at, brief))
    namings = (naming(text, by, epoch(at)) for by, at, text in (*closing, *others) if text)
    given = map(_verdict, sorted(request.reviews, key=lambda each: epoch(each.at)))
    closings = (epoch(step.at) for step in log if step.state == request.state)
    closed = math.inf if request.live else next(closings, 0)
    verdicts: list[Verdict] = []
    for each in (each for each in given if each.is_stamped or each.at >= closed):
        is_rejected = verdicts and verdicts[-1].verdict == "reject" and verdicts[-1].by not in executors
        # Whoever did the work for another cannot overrule its rejection.
        if not (is_rejected and each.by in executors and each.by != request.from_):
            verdicts.append(each)
    return CodeSaid(
        namings=tuple(filter(None, namings)),
        executors=tuple(executors),
        closing=tuple((by, commits_in(text or "")) for by, _, text in closing),
        folders=tuple((step.by, step.executing_at_cwd) for step in log if step.executing_at_cwd),
        verdicts=tuple(verdicts),
    )


def _verdict(review: Review) -> Verdict:
    stamped = split_commits(review.comment)[1]
    commits = stamped or tuple(each.rpartition(".")[2] for each in commits_in(review.comment))
    gist, covers = headline(review.comment, 300), commits_covered(review.comment)
    return Verdict(review.by, epoch(review.at), review.verdict, commits, bool(stamped), gist, covers)
