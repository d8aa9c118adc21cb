"""One read of every registered root, and the `global` and `roots list` reports on it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from guildboard.core import kinds
from guildboard.core.base.errors import BadConfigError
from guildboard.core.base.groups import grouped
from guildboard.core.base.text import Json, printable
from guildboard.core.base.times import stamp
from guildboard.core.history.copies import Family, clashes, family_of
from guildboard.core.kernel import MAX_REFS, Coverage, Envelope, Omission, ReadStatus, Source, judge
from guildboard.core.kinds import GRAVE_SEVERITIES, KINDS, Kind
from guildboard.core.reports import envelope_text, markdown
from guildboard.core.reports.listing import item_table
from guildboard.core.reports.report import Report
from guildboard.core.reports.status import counts
from guildboard.core.reports.status_text import lock_state, lock_words
from guildboard.core.session import Session
from guildboard.core.store.lock import LOCK_NAME
from guildboard.core.store.reader import Reader
from guildboard.core.store.root import Root
from guildboard.core.store.snapshot import Reading, Snapshot
from guildboard.core.user.registry import read_registry
from guildboard.core.views.board import Board
from guildboard.core.views.needs import problem_row
from guildboard.core.views.reasons import answered
from guildboard.core.work.survey import Surveyor

Items = Iterator[Json]
_WITHOUT_A_CONFIG = ("incomplete_coverage", "unreadable_sources")
_HEADLINES = {
    "pending": ("requests", "pending"),
    "open issues": ("issues", "open"),
    "unread": ("inbox", "unread"),
}
_DOUBTED = {"verdict:concern", "verdict:reject"}


@dataclass(frozen=True)
class RootStatus:
    name: str
    config_path: Path
    board: Board | None
    """None when its config cannot be used."""
    cause: str | None = None
    """Why the root is unavailable."""
    family: Family | None = None
    """The same for the copies of one root in several worktrees."""

    @property
    def available_board(self) -> Board | None:
        return None if self.cause else self.board


@dataclass(frozen=True)
class AllRoots:
    observed_at: datetime
    registry: Reading
    cause: str | None
    """Why the registry could not be read."""
    statuses: list[RootStatus]

    def envelope(self, now: datetime, window: int, projection: str = "global") -> Envelope:
        each = {one.name: one.board.envelope(now, window) for one in self.statuses if one.board}
        unavailable = [one.name for one in self.statuses if one.cause]
        incomplete = [name for name in each if name not in unavailable and not each[name].complete]
        sources = (source for one in each.values() for source in one.sources)
        by_source = grouped(sources, attrgetter("source_id"))
        without_config = len(self.statuses) - len(each)
        if without_config:
            by_source.setdefault("config", [])
        read = self.registry.status == "read"
        registry = self.registry.source("registry")._replace(item_count=len(self.statuses) if read else None)
        rows = [_combined(name, sources, without_config) for name, sources in by_source.items()]
        omitted = {"unavailable_root": unavailable, "incomplete_root": incomplete}
        left_out = [Omission(why, len(names), names[:MAX_REFS]) for why, names in omitted.items() if names]
        included = len(self.statuses) - len(unavailable) - len(incomplete)
        coverage = Coverage("global", len(self.statuses) if read else None, included, left_out)
        registry, *rows = (row._replace(window_seconds=window) for row in (registry, *rows))
        times = stamp(self.observed_at), stamp(now)
        status = [judge("status", *times, rows, coverage)] if rows else []
        return judge(projection, *times, [registry], coverage, status)


class RegistryReader:
    """Keeps each root's reader, so that a second read parses only what changed."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._clock = session.clock
        self._known: dict[Path, tuple[Reader, Surveyor, Board | None]] = {}
        self._families: dict[Path, Family | None] = {}

    def read(self, stores: tuple[Kind, ...] = KINDS) -> AllRoots:
        started = self._clock()
        try:
            roots = read_registry().roots
        except FileNotFoundError:
            cause = "no root is registered yet; use `guildboard roots add NAME DIR`"
            return AllRoots(started, Reading("missing"), cause, [])
        except BadConfigError as error:
            return AllRoots(started, Reading("unreadable"), str(error), [])
        self._known = {path: known for path, known in self._known.items() if path in roots.values()}
        statuses = [self._visit(name, roots[name], stores) for name in sorted(roots)]
        return AllRoots(self._clock(), Reading("read", started), None, statuses)

    def _visit(self, name: str, path: Path, stores: tuple[Kind, ...]) -> RootStatus:
        session = self._session
        try:
            known = self._known.get(path) or (session.reader(Root.at(path)), Surveyor(session), None)
        except BadConfigError as error:
            return RootStatus(name, path, None, f"its config is broken: {error.__cause__}")
        reader, surveyor, previous = known
        snapshot = reader.read(stores)
        surveyor.inform(board := Board(snapshot, session.viewer(snapshot.root), self._clock(), previous))
        self._known[path] = reader, surveyor, board
        cause = next((each.message for each in snapshot.content_root.problems), None)
        if path not in self._families and not cause:
            self._families[path] = family_of(snapshot.root)
        return RootStatus(name, path, board, cause, self._families.get(path))


def _combined(source_id: str, sources: list[Source], without_config: int) -> Source:
    """One row for a kind of source: the oldest read, summed counts, and one unreadable for each failure."""
    read = [source for source in sources if source.read_status == "read"]
    failed: list[ReadStatus] = [each.read_status for each in sources if each not in read and each.alert]
    failed.extend("unreadable" for _ in range(without_config) if source_id == "config")
    counted = [source.item_count for source in read if source.item_count is not None]
    return Source(
        source_id,
        required=any(source.required for source in sources),
        read_status="read" if read else max(failed, default="missing"),
        last_read_at=min((source.last_read_at or "" for source in read), default=None),
        source_updated_at=max(filter(None, (source.source_updated_at for source in read)), default=None),
        item_count=sum(counted) if counted else None,
        missing_count=sum(source.missing_count for source in sources),
        unreadable_count=sum(source.unreadable_count for source in sources) + len(failed),
    )


def _risks(board: Board) -> Items:
    for problem in board.snapshot.problems:
        yield {**problem_row(problem).summary(), "reason": "problem", "severity": problem.severity}
    lock = board.snapshot.lock
    if lock.stuck(board.now):
        said = {"id": LOCK_NAME, "kind": "lock", "title": lock_words(lock_state(lock)), "state": lock.state}
        yield {**said, "at": lock.since and stamp(lock.since), "reason": "stuck_lock"}
    for finding in board.rows("findings"):
        if finding.subject.fields.get("severity") in GRAVE_SEVERITIES:
            yield {**finding.summary(), "reason": "finding"}
    for issue in board.records(kinds.ISSUES):
        if issue.state in ("open", "in_progress") and issue.fields["severity"] in GRAVE_SEVERITIES:
            yield {**issue.summary(), "reason": "issue"}
    for request in board.records(kinds.REQUESTS):
        for cause in request.causes if not _DOUBTED.isdisjoint(request.facets) else ():
            if cause.reason == "respond" and not answered(request, cause, board):
                yield {**board.summary(request), "at": cause.since, "reason": "unanswered_concern"}


_LISTS: dict[str, Callable[[Board], Items]] = {
    "needs-me": lambda board: map(board.summary, board.rows("needs-me")),
    "decisions": lambda board: (board.summary(row) for row in board.live_requests if row.state == "pending"),
    "risks": _risks,
}


def global_report(all_roots: AllRoots, kind: str, now: datetime, window: int) -> Report:
    envelope = all_roots.envelope(now, window, f"global.{kind.replace('-', '_')}")
    if kind == "summary":
        summaries = [summarise(each, now, window) for each in all_roots.statuses]
        table = partial(_summary_table, all_roots, now, window)
        return Report("All roots", {"roots": summaries}, envelope, lambda: _trouble(all_roots) + table())
    items = items_across(all_roots.statuses, _LISTS[kind])
    if kind == "risks":
        items = [*_clashes(all_roots.statuses), *items]
    across: Json = {"items": items, "roots": [_state(each) for each in all_roots.statuses]}

    def body() -> list[str]:
        nothing = ["", "None in what could be read." if envelope.alert else "None."]
        return _trouble(all_roots) + (item_table(folded(items), now) if items else nothing)

    return Report(f"{kind.capitalize()} across all roots", across, envelope, body)


def items_across(statuses: Sequence[RootStatus], found: Callable[[Board], Items]) -> list[Json]:
    """A row for each root. `also_in` names the worktrees that have the very same record."""
    items: list[dict[str, Any]] = []
    twins: dict[object, list[dict[str, Any]]] = {}
    for status in statuses:
        for item in found(status.available_board) if status.available_board else ():
            items.append({"root": status.name, **item, "also_in": []})
            if status.family and status.board:
                record = status.family, repr(item), _digest(status.board, item)
                twins.setdefault(record, []).append(items[-1])
    for same in twins.values():
        roots = dict.fromkeys(item["root"] for item in same)
        for item in same:
            item["also_in"] = [name for name in roots if name != item["root"]]
    return items


def folded(items: Sequence[Json]) -> list[Json]:
    """Each record once, under all its roots. Those come in the order of their names."""
    return [
        {**item, "root": ", ".join([item["root"], *item["also_in"]])}
        for item in items
        if all(item["root"] < other for other in item["also_in"])
    ]


def _digest(board: Board, item: dict[str, Any]) -> bytes | None:
    """None for a part of a record, which is the same whatever else its file has."""
    of_its_kind = (kind for kind in kinds.KINDS if kind.noun == item["kind"])
    files = (board.snapshot.records(kind).get(item["id"]) for kind in of_its_kind)
    return next((file.digest for file in files if file), None)


def _clashes(statuses: Sequence[RootStatus]) -> Iterator[Json]:
    families: dict[Family, dict[str, Snapshot]] = {}
    for status in statuses:
        if status.family and status.available_board:
            families.setdefault(status.family, {})[status.name] = status.available_board.snapshot
    for snapshots in (each for each in families.values() if len(each) > 1):
        for name, row, others in clashes(snapshots):
            kind = kinds.BY_SOURCE[row.source_id]
            files = {each: snapshot.records(kind).get(row.key) for each, snapshot in snapshots.items()}
            same = [each for each, file in files.items() if file and file.digest == row.digest]
            same.remove(name)
            note = f"stands for another record in {', '.join(others)}"
            yield {"root": name, **row.summary(), "reason": "id_clash", "note": note, "also_in": same}


def roots_report(all_roots: AllRoots, now: datetime, window: int) -> Report:
    """Certifies the registry and that each root is there, not what the roots hold."""
    whole = all_roots.envelope(now, window)
    gone = [each for each in whole.coverage.omitted if each.reason == "unavailable_root"]
    there = sum(not each.cause for each in all_roots.statuses)
    coverage = whole.coverage._replace(included_count=there, omitted=gone)
    registry = [source for source in whole.sources if source.source_id == "registry"]
    envelope = judge("roots", whole.observed_at, whole.served_at, registry, coverage)
    roots = [_state(each) for each in all_roots.statuses]
    rows = [(each["name"], each["path"], each["cause"] or "available") for each in roots]
    lines = markdown.table(["Name", "Path", "State"], rows) if rows else _trouble(all_roots)
    return Report("Registered roots", {"roots": roots}, envelope, lambda: lines)


def summarise(status: RootStatus, now: datetime, window: int) -> Json:
    board = status.available_board
    envelope = status.board.envelope(now, window) if status.board else None
    return {
        **_state(status),
        "alert": envelope.alert if envelope else True,
        "alert_reasons": envelope.alert_reasons if envelope else [*_WITHOUT_A_CONFIG],
        "needs_me": len(board.rows("needs-me")) if board else None,
        "counts": counts(board) if board else None,
        "lock": lock_state(board.snapshot.lock) if board else None,
    }


def headline_counts(summary: Json) -> dict[str, str]:
    """The few numbers that stand for a root; `?` where a store could not be listed."""
    found = {"need me": summary["needs_me"]}
    for label, (store, state) in _HEADLINES.items():
        found[label] = ((summary["counts"] or {}).get(store) or {}).get(state)
    return {label: "?" if n is None else f"{n:,}" for label, n in found.items()}


def _state(status: RootStatus) -> Json:
    folder = status.board.snapshot.config.content_root if status.board else status.config_path.parent
    state = {"available": not status.cause, "cause": status.cause}
    return {"name": status.name, "path": printable(folder), **state}


def _trouble(all_roots: AllRoots) -> list[str]:
    causes = (f"{each.name} is unavailable: {each.cause}" for each in all_roots.statuses if each.cause)
    return [line for cause in (all_roots.cause, *causes) if cause for line in ("", markdown.escape(cause))]


def _summary_table(all_roots: AllRoots, now: datetime, window: int) -> list[str]:
    rows = []
    for each in all_roots.statuses:
        summary, board = summarise(each, now, window), each.available_board
        view = envelope_text.in_words(board.envelope(now, window)) if board else "unavailable"
        lock = lock_words(summary["lock"]) if summary["lock"] else "?"
        rows.append([each.name, view, *headline_counts(summary).values(), lock])
    header = ["Root", "View", "Need me", "Pending", "Open issues", "Unread", "Lock"]
    return markdown.table(header, rows) if rows else []
