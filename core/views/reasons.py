"""Why a row is in Needs me. A reason is one line of `REASONS`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from guildboard.core.base.doc import Role
from guildboard.core.base.times import DAY, epoch
from guildboard.core.facets import AFTER, ANSWERS, FINDING, SUPERSEDES
from guildboard.core.kinds import REVIEWS
from guildboard.core.rows.row import TROUBLE_SECONDS, Cause, Row
from guildboard.core.tasks.rounds import is_called_off
from guildboard.core.tasks.tables import Tables
from guildboard.core.work.judge import ANYONE

CONCERN_DAYS = 30
CRITICAL_RANK, ASKING_RANK = 1, 2
"""Right after `fix`, whatever the reason."""
ANSWER = {"reply": "answer"}
"""The remedy of a row that asks."""
NOTICE_REMEDIES = {
    "held": {"abort": "stop it", "deny": "dismiss"},
    "damaged": {"deny": "dismiss"},
    "refused": {"deny": "dismiss"},
    "red": {"follow_up": "make a request"},
}
REBASE = {"follow_up": "ask to rebase"}
"""That of a row that conflicts."""
SEND_FAILURE = {"follow_up": "send the failure", "merge": "merge"}


class Audience(NamedTuple):
    """The actor, as one cause sees them."""

    steers: bool
    nobody: bool
    """With no actor, the queue is much like a host's."""
    named: bool
    """Whether the cause names them."""
    did_it: bool
    """Whether it was they who failed the work, or who went silent."""


class Reason(NamedTuple):
    rank: int
    """Its place in the queue. Paging cursors store it, so it never changes."""
    role: Role
    is_for: Callable[[Audience], bool] = lambda me: True
    has_passed: Callable[[Row, Cause, Tables], bool] | None = None
    """Whether time, or another record, has dealt with it."""
    rings: bool = False
    remedies: Mapping[str, str] = {}
    """The bindings that clear it, each with its label."""


def _those_let_down(me: Audience) -> bool:
    return (me.steers or me.nobody or me.named) and not me.did_it


def _whoever_asked_and_steers(me: Audience) -> bool:
    return me.steers and me.named and not me.did_it


def _expired(row: Row, cause: Cause, tables: Tables) -> bool:
    return 0 < cause.expires < tables.now.timestamp()


def _followed_up(request: Row, cause: Cause, tables: Tables) -> bool:
    """Whether a failure or a rejection is old, or a request has taken it up since."""
    since = epoch(cause.since)
    happened = request.milestones.closed if cause.reason == "rejected" else since
    others = (mention.source for mention in tables.mentions(request) if mention.source.kind == "request")
    if cause.reason == "rejected":
        others = (each for each in others if not (is_called_off(each) or request.id in each.values(AFTER)))
    return tables.now.timestamp() - happened > TROUBLE_SECONDS or any(
        other.milestones.created >= since or f"{SUPERSEDES}:{request.id}" in other.facets for other in others
    )


def answered(request: Row, concern: Cause, tables: Tables) -> bool:
    """guild-cli's rule: a concern is answered by a later request or issue of an author that names it."""
    raised = epoch(concern.since)
    others = (mention.source for mention in tables.mentions(request))
    filings = (other.events[0] for other in others if f"{ANSWERS}:{request.id}" in other.facets)
    return (tables.now.timestamp() - raised) // DAY > CONCERN_DAYS or any(
        filing.by in concern.names and epoch(filing.at) > raised for filing in filings
    )


def _finding_taken_up(finding: Row, cause: Cause, tables: Tables) -> bool:
    """Only one that was left open at its review's conclusion can pass."""
    review = tables.row(REVIEWS, finding.key) if cause.expires else None
    mentions = tables.mentions(review) if review else ()
    is_named = any(f"{FINDING}:{finding.id}" in each.source.facets for each in mentions)
    return is_named or _expired(finding, cause, tables)


_FOLLOW_UP = {"follow_up": "follow up"}
_REASSIGN = {"follow_up": "reassign", "reply": "mail executor", "abort": "abort"}
_CALL_OFF = {"abort": "abort", "reply": "mail executor"}
REASONS = {
    "fix": Reason(0, "bad"),
    "failed": Reason(10, "bad", _those_let_down, _followed_up, True, _FOLLOW_UP),
    "stalled": Reason(20, "bad", _those_let_down, None, True, _REASSIGN),
    "early": Reason(25, "bad", lambda me: me.steers, None, True, _CALL_OFF),
    "rejected": Reason(30, "bad", lambda me: me.steers or me.nobody, _followed_up, False, _FOLLOW_UP),
    "reverted": Reason(35, "bad", lambda me: me.steers or me.nobody, None, False, _FOLLOW_UP),
    "decide": Reason(40, "warn", lambda me: me.steers or not me.named, None, True),
    "review": Reason(50, "accent", lambda me: me.named),
    "check": Reason(55, "accent", _whoever_asked_and_steers, _expired, False, {"review": "review"}),
    "merge": Reason(57, "good", lambda me: me.steers, _expired, False, {"merge": "merge"}),
    "finish": Reason(60, "accent", lambda me: me.named),
    "start": Reason(70, "accent", lambda me: me.named),
    "respond": Reason(80, "warn", lambda me: me.named, answered, False, _FOLLOW_UP),
    "read": Reason(90, "link", lambda me: me.named),
    "finding": Reason(100, "bad", lambda me: True, _finding_taken_up, False, _FOLLOW_UP),
    "resume": Reason(110, "accent"),
    "triage": Reason(120, "good"),
}


def has_passed(row: Row, cause: Cause, tables: Tables) -> bool:
    passing = REASONS[cause.reason].has_passed
    return passing is not None and passing(row, cause, tables)


def is_for(cause: Cause, actor: str | None, steers: bool) -> bool:
    is_named = actor in cause.names or ANYONE in cause.names
    return REASONS[cause.reason].is_for(Audience(steers, actor is None, is_named, cause.by == actor))
