"""The detail of a request."""

from guildboard.core.base.doc import Span
from guildboard.core.base.text import count, dotted, headline
from guildboard.core.details.page import Page
from guildboard.core.prose.ids import without_brief
from guildboard.core.records.request import CLOSURE_KEYS, Request
from guildboard.core.rows.layout import symbol
from guildboard.core.rows.request import is_handed_on
from guildboard.core.tasks.rounds import earlier_rounds
from guildboard.core.views.warnings import early_warnings
from guildboard.core.work.checks import last_lines

_SUMMARY_LENGTH = 160


def describe(request: Request, page: Page) -> None:
    page.prose(request.action, "title")
    asked, brief = "", request.reason
    if earlier := earlier_rounds(page.board, page.row):
        asked, brief = without_brief(request.reason)
        page.labelled(f"round {len(earlier) + 1}:", asked)
    _trouble(page, request)
    work = page.board.work(page.row)
    if held := work.known.hold:
        page.prose(f"‖ {held.why}", "warn")
    page.facts(
        from_=request.from_,
        with_=", ".join(request.with_),
        executors=", ".join(executor.name for executor in request.executors),
        reviewer=request.auto_review,
        depth=None if request.depth == "standard" else request.depth,
    )
    page.labelled("target", request.target)
    page.facts(
        template=request.template and f"{request.template} v{request.template_version}",
        needs="its own worktree" if request.requires_worktree_isolation else None,
        session=request.opened_by_session,
    )
    for warning in early_warnings(page.board, page.row):
        page.prose(f"▲ {warning}", "bad")
    for check in work.known.checks:
        page.line(check.words)
    if failure := work.failure:
        page.prose(f"✗ not merged: {failure.ending}" if failure.state == "refused" else None, "bad")
        page.prose(last_lines(failure), "faint", indent=2)
    if differs := work.merged_otherwise:
        page.prose(f"▲ {differs}", "warn")
    page.gap()
    page.prose(brief)
    _slices(page, request)
    _stakes(page, request)
    page.story(request)
    told = {text for step in request.status_log for text in (step.note, step.cliff)}
    for key in (*CLOSURE_KEYS.values(), "cliff"):
        if getattr(request, key) not in told:
            page.labelled(f"{key}:", getattr(request, key))


def _trouble(page: Page, request: Request) -> None:
    """Say why it failed, and what its reviewers object to."""
    if is_handed_on(request):
        page.prose(f"↳ {request.failure}", "faint")
    elif request.state == "failed":
        page.line(("✗ failed: ", "bad"), headline(request.failure, _SUMMARY_LENGTH) or "no reason was given")
    doubts = [each for each in request.reviews if each.verdict in ("concern", "reject")]
    for review in (each for each in request.objections if each in doubts):
        mark, role = symbol(review.verdict)
        said = f"{mark} {review.verdict} from {review.by}: "
        page.line((said, role), headline(review.comment, _SUMMARY_LENGTH))
    if settled := [each.by for each in doubts if each not in request.objections]:
        names = ", ".join(dict.fromkeys(settled))
        page.prose(f"✓ {count(len(settled), 'concern')} from {names}, later ok", "faint")


def _slices(page: Page, request: Request) -> None:
    if is_handed_on(request) or all(executor.status == "unknown" for executor in request.executors):
        return
    page.heading("Slices")
    for executor in request.executors:
        mark, role = symbol(executor.status)
        when = f"  {page.time(executor.completed_at)}" if executor.completed_at else ""
        status: Span = f"  {executor.status}", role
        page.line((f"{mark} ", role), (executor.name, "actor"), status, (when, "faint"))
        page.prose(executor.note, indent=2)
        page.unknown_keys(executor.unknown, indent=2)


def _stakes(page: Page, request: Request) -> None:
    if request.claimed_by or request.witnesses:
        page.heading("Claim and witnesses")
    if request.claimed_by:
        page.line("◇ ", (request.claimed_by, "actor"), "  ", dotted(["claimed", request.claimed_by_session]))
    for name in request.witnesses:
        note = (request.witness_notes or {}).get(name)
        session = (request.witness_sessions or {}).get(name)
        at = (request.witness_updated_at or {}).get(name)
        page.line("○ ", (name, "actor"), f"  {dotted(['witness', at and page.time(at), session, note])}")
