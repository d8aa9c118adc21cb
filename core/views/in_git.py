"""What git says of a request, beside its verdicts."""

from collections.abc import Iterable, Iterator, Sequence

from guildboard.core.base.text import listed
from guildboard.core.git.changes import CodeChange, Merge, WorkInGit
from guildboard.core.prose.code import Verdict
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import next_rounds
from guildboard.core.tasks.tables import Tables


def delivery(tables: Tables, request: Row) -> WorkInGit | None:
    """None until git has been asked about it in its present state."""
    found = tables.snapshot.code.deliveries.get(request.id) if request.kind == "request" else None
    return found if found and found.state == request.state else None


def known_changes(tables: Tables, request: Row) -> Sequence[CodeChange]:
    found = delivery(tables, request)
    return found.changes if found else ()


def ask_about(tables: Tables, rows: Iterable[Row]) -> None:
    """Have git asked about those of them that are old, and not followed."""
    code = tables.snapshot.code
    if not code.has_repository:
        return
    ended = (row for row in rows if row.kind == "request" and row.done and row.state != "denied")
    if ids := [row.id for row in ended if not delivery(tables, row)]:
        code.ask_for(ids)


def merge_of(tables: Tables, request: Row) -> Merge | None:
    found = delivery(tables, request)
    return found and found.merge


def latest_verdict(request: Row) -> Verdict | None:
    return next(reversed(verdicts_on_work(request)), None)


def verdicts_on_work(request: Row) -> list[Verdict]:
    """The oldest first. One that came before the work was done, and names no commit, judged only the plan."""
    closed = request.work.closed
    return [each for each in request.code.verdicts if each.is_stamped or (closed and each.at >= closed)]


def why_not_accepted(request: Row, found: WorkInGit) -> str | None:
    """Empty if its changes are what the latest verdict accepted. None while git has yet to compare them."""
    verdict = latest_verdict(request)
    if verdict is None:
        return "nobody has accepted it"
    if verdict.verdict != "ok":
        return f"the latest verdict is {verdict.by}'s {verdict.verdict}"
    heads = [each.head for each in found.changes if each.merge != "empty"]
    if all(head.startswith(verdict.commits) for head in heads):
        return ""
    if found.verdicts != len(request.code.verdicts):
        return None
    moved = [each for each in found.since if each and each.files != ()]
    if files := [file.path for each in moved for file in each.files or ()]:
        return f"{listed(files)} changed since {verdict.by} accepted it"
    return f"it cannot be compared with what {verdict.by} accepted" if moved else ""


def code_warnings(tables: Tables, request: Row) -> Iterator[str]:
    code, found = tables.snapshot.code, delivery(tables, request)
    for other, paths in code.clashes.get(request.id, {}).items() if found and found.is_open else ():
        yield f"its change would conflict with that of {other}, in {listed(paths)}"
    left = [path for each in known_changes(tables, request) for path in each.uncommitted]
    if left and request.state == "completed" and not next_rounds(tables, request):
        yield f"completed with edits that are not committed: {listed(left)}"


def merged_otherwise(tables: Tables, request: Row) -> str:
    """How merged work departs from what was accepted. Its last round speaks for the task."""
    found = delivery(tables, request)
    if not found or found.merge != "merged" or next_rounds(tables, request):
        return ""
    why, verdict = why_not_accepted(request, found), latest_verdict(request)
    if not why:
        return ""
    if verdict and verdict.verdict == "ok":
        return f"what was merged differs from what was accepted: {why}"
    return "merged, and never accepted" + (f": {why}" if verdict else "")
