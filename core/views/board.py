"""Every list that one actor sees of one snapshot, for the screen and the reports alike."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

from guildboard.core import kinds
from guildboard.core.base.times import MINUTE
from guildboard.core.kinds import INBOXES, KINDS, REQUESTS, REVIEWS, Kind
from guildboard.core.rows.layout import Rank, actor_cell, newest_first
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import tasks, unfolded_tasks
from guildboard.core.tasks.tables import by_order, recency
from guildboard.core.views import directory
from guildboard.core.views.activity import Activity, ActivityRow, activity
from guildboard.core.views.needs import Need, problem_row, queue
from guildboard.core.views.team import all_duties
from guildboard.core.work.tables import WorkTables

Listed = Row | Need | ActivityRow
"""An entry of a list."""


class View(NamedTuple):
    kinds: tuple[Kind, ...]
    """The stores whose rows and errors it shows."""
    build: Callable[[WorkTables], Sequence[Listed]]

    plural: str = ""
    """What it lists, where its name does not say so."""
    urgent_state: str = ""
    """The rows in this state come first, and call for attention."""
    invitation: Callable[[WorkTables], str] = lambda _: ""
    """What the key for a new record does, for when the list is empty."""
    fixed_order: bool = False
    """Whether the user cannot change it."""
    by_recency: bool = False
    """Whether it is sorted by that, and not by each row's `order`."""

    def holds(self, row: Row) -> bool:
        """Whether it is where a row of this kind is at home."""
        noun = "review" if row.kind == "finding" else row.kind
        return self.kinds != KINDS and any(kind.noun == noun for kind in self.kinds)


def _store(kind: Kind, first: str = "", urgent_state: str = "", plural: str = "") -> View:
    return View((kind,), lambda tables: tables.records(kind), plural, urgent_state, lambda _: first)


def _first_record(tables: WorkTables) -> str:
    return "" if tables.by_recency else "hands out the first task"


def _first_play(tables: WorkTables) -> str:
    return "starts a play" if tables.records(kinds.GAMES) else "makes a game, and then a play of it"


def _own_mail(tables: WorkTables) -> list[Row]:
    if tables.role != "member":
        return tables.records(INBOXES)
    return tables.where(("mail", tables.actor), INBOXES, lambda row: row.key == tables.actor)


def _sent_mail(tables: WorkTables) -> list[Row]:
    """The newest first, each with its recipient."""
    facet = f"from:{tables.actor}"

    def pick(rows: list[Row]) -> list[Row]:
        sent = (row for row in rows if facet in row.facets)
        own = (row.with_cells([row.cells[0], actor_cell(f"→ {row.key}")]) for row in sent)
        return [row._replace(order=newest_first(Rank.OPEN, row.at, row.id)) for row in own]

    return tables.derived(("sent", tables.actor), [INBOXES], pick)


def _open_findings(tables: WorkTables) -> list[Row]:
    return tables.where("findings", REVIEWS, lambda row: row.kind == "finding" and not row.done)


def _everything(tables: WorkTables) -> list[Row]:
    """For a search, the most recently active first. A finding's words are its review's too."""
    return tables.derived("everything", KINDS, lambda rows: [r for r in rows if r.kind != "finding"], recency)


def _directory(tables: WorkTables) -> list[Listed]:
    parts = [kind.listed_as for kind in KINDS if kind.in_directory]
    return [row for part in parts for row in _built(tables, part)]


def _built(tables: WorkTables, view: str) -> Sequence[Listed]:
    return tables.once(("built", view), lambda: VIEWS[view].build(tables))


_REQUESTS = _store(REQUESTS, "makes a request", "pending", "requests")
_MAIL = _store(INBOXES, "sends a message", "unread", "mail")

VIEWS: dict[str, View] = {
    "needs-me": View(KINDS, lambda tables: queue(tables).needs, invitation=_first_record),
    **{kind.listed_as: _store(kind) for kind in KINDS},
    "requests": _REQUESTS,
    "tasks": _REQUESTS._replace(build=tasks),
    "rounds": _REQUESTS._replace(build=unfolded_tasks),
    "issues": _store(kinds.ISSUES, "adds an issue", "open"),
    "plays": _store(kinds.PLAYS, urgent_state="suspended")._replace(invitation=_first_play),
    "reviews": _store(REVIEWS, "opens a review"),
    "games": _store(kinds.GAMES, "makes a game"),
    "delta": _store(kinds.DELTA, "parks a conclusion"),
    "members": _store(kinds.MEMBERS, "registers a member")._replace(build=directory.people),
    "lenses": View((kinds.LENSES,), directory.lenses),
    "ctx": _store(kinds.CTX, "records a fact", plural="ctx facts")._replace(build=directory.facts),
    "all-mail": _MAIL,
    "inbox": _MAIL._replace(build=_own_mail),
    "sent": _MAIL._replace(build=_sent_mail, plural="sent mail", urgent_state=""),
    "findings": View((REVIEWS,), _open_findings, "open findings"),
    "activity": View(KINDS, activity, invitation=_first_record, fixed_order=True),
    "unclaimed": View((REQUESTS,), lambda tables: tables.code.unclaimed or (), "unclaimed commits"),
    "everything": View(KINDS, _everything, "records", by_recency=True),
    "directory": View(tuple(kind for kind in KINDS if kind.in_directory), _directory),
}

_ON_SCREEN = ("needs-me", *(kind.listed_as for kind in KINDS if kind.counted), "tasks", "inbox", "findings")

HOME_VIEWS = (*(kind.listed_as for kind in KINDS if kind.counted), "findings", "directory", "all-mail")
"""Together they hold every record once, with the work first."""


class Board(WorkTables):
    arrived: frozenset[str] = frozenset()
    """The ids of the rows that came while the workbench was open."""

    def prepare(self, *, all_of_it: bool = True) -> Self:
        """Build the tables now, so that whoever draws the board does not have to.

        The first screen needs only some.
        """
        for view in VIEWS.keys() - {"rounds"} if all_of_it else _ON_SCREEN:
            self.rows(view)
        _ = self.all_mentions, self.targets, self.new_ids, self.new_count
        if all_of_it:
            _ = self.by_recency, all_duties(self)
        self.forget_previous()
        return self

    @property
    def change_key(self) -> object:
        """Equal for two boards that show the same, whenever they were made."""
        needs = queue(self)
        sizes = len(self.new_events), len(self.arrived), len(needs.needs), len(needs.snoozed)
        return self.snapshot.records_key, self.code, self.viewer, sizes

    def rows(self, view: str) -> Sequence[Listed]:
        """Unreadable files first, then open work."""
        return self.once(view, lambda: self._with_problems(view))

    def row(self, kind: Kind, key: str) -> Row | None:
        """With what other records say of it."""
        if kind is not kinds.CTX:
            return super().row(kind, key)
        return self.once("facts", lambda: {row.id: row.subject for row in _built(self, "ctx")}).get(key)

    def summary(self, row: Listed) -> dict[str, Any]:
        """An item of a report. That of a request has what git says of it."""
        if row.subject.kind != "request" or isinstance(row, ActivityRow):
            return row.summary()
        work = self.work(row.subject)
        checks = [each.summary() for each in work.known.checks]
        return {**row.summary(), "stage": work.stage.word, "merge": work.merge, "checks": checks}

    @property
    def new_events(self) -> list[ActivityRow]:
        """What others did since the actor last looked."""
        return self.once("new events", self._find_new_events)

    @property
    def new_ids(self) -> set[str]:
        return self.once("new ids", lambda: {each.subject.id for each in self.new_events})

    @property
    def new_count(self) -> int:
        """Of rows in Activity, where a broadcast is one."""

        def act(event: ActivityRow) -> object:
            sent = event.subject.kind == "message" and event.slot == 0
            return (event.when, event.event.by, event.subject.title) if sent else _event_identity(event)

        return self.once("new count", lambda: len(set(map(act, self.new_events))))

    def is_new(self, row: Listed) -> bool:
        if not isinstance(row, ActivityRow):
            return row.id in self.new_ids or row.id in self.arrived
        looked_at = self.viewer.looked_at
        recent = looked_at and looked_at.timestamp() < row.when <= self.now.timestamp() + MINUTE
        return bool(recent) and row.event.by != self.actor

    def _find_new_events(self) -> list[ActivityRow]:
        if self.viewer.looked_at is None:
            return []
        since = self.viewer.looked_at.timestamp()

        def pick(rows: list[Row]) -> list[ActivityRow]:
            events = Activity.of([row for row in rows if row.latest > since])
            return [each for each in events if each.when > since and each.event.by != self.actor]

        found = self.derived(("new", since, self.actor), KINDS, pick, _event_identity)
        latest = self.now.timestamp() + MINUTE
        return [each for each in found if each.when <= latest]

    def _with_problems(self, view: str) -> Sequence[Listed]:
        rows = _built(self, view)
        errors = [problem for problem in self.snapshot.problems if problem.severity == "error"]
        if VIEWS[view].kinds == KINDS or not errors:
            return rows
        sources = {kind.source_id for kind in VIEWS[view].kinds}
        broken = [problem_row(each) for each in errors if each.source_id in sources]
        return [*sorted(broken, key=by_order), *rows] if broken else rows


def _event_identity(event: ActivityRow) -> tuple[str, str, int]:
    return event.subject.id, event.subject.kind, event.slot
