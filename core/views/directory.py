"""The rows that no single file gives: people with their load, and lenses without a file."""

from guildboard.core.base.text import count, dotted
from guildboard.core.facets import JOINED, SUPERSEDES, WORKS
from guildboard.core.kinds import BUNDLED_LENSES, CTX, INBOXES, KINDS, LENSES, MEMBERS, REQUESTS
from guildboard.core.rows.layout import Rank, by_name, directory_cells, lense_row
from guildboard.core.rows.row import Row, new_row
from guildboard.core.tasks.tables import Tables, by_order
from guildboard.core.views.activity import Activity, ActivityRow

_WITHOUT_A_FILE = {
    "bundled": (Rank.BUNDLED_LENSE, "for devil reviews, bundled with guild-cli"),
    "config": (Rank.CONFIG_LENSE, "for reviews of requests"),
}
_MOST_REFERENCES = 50

LastActs = dict[str, ActivityRow | None]


def people(tables: Tables) -> list[Row]:
    names = {*tables.snapshot.records(MEMBERS), *tables.snapshot.config.host_names}
    return sorted((person(tables, name) for name in names), key=by_order)


def last_acts(tables: Tables) -> LastActs:
    """The newest event of each member and host."""
    names = tuple(tables.snapshot.actors)

    def update(old: LastActs) -> LastActs:
        left, joined = tables.difference(KINDS)
        gone = {row.digest for row in left}
        joined.sort(key=lambda row: -row.latest)
        return {
            name: _last_act(name, tables.by_recency, None)
            if known and known.subject.digest in gone
            else _last_act(name, joined, known)
            for name, known in old.items()
        }

    def build() -> LastActs:
        return {name: _last_act(name, tables.by_recency, None) for name in names}

    return tables.table(("last acts", names), build, update)


def _last_act(name: str, recent_first: list[Row], best: ActivityRow | None) -> ActivityRow | None:
    facet = f"by:{name}"
    for row in recent_first:
        if best and row.latest < best.when:
            break
        if facet in row.facets:
            own = [each for each in Activity.of([row]) if each.event.by == name][:1]
            best = min([*own, best] if best else own, key=by_order, default=None)
    return best


def person(tables: Tables, name: str) -> Row:
    member = tables.row(MEMBERS, name)
    role = tables.snapshot.role(name)
    state = member.state if member and role == "member" else role or "rejected"
    inbox = tables.snapshot.records(INBOXES).get(name)
    unread = sum(not message.done for message in inbox.rows) if inbox else 0
    load = tables.with_facet(REQUESTS, f"{WORKS}:{name}")
    last = last_acts(tables).get(name)
    work = count(len(load), "open request") if load else "no open work"
    row = new_row(
        "member",
        name,
        state,
        title=dotted([member.title if member else None, work, f"{unread:,} unread" if unread else None]),
        at=last.at if last else None,
        order=by_name(Rank.MEMBER if member else Rank.HOST, name),
        done=state not in ("active", "host"),
        cells=directory_cells("member" if state == "active" else state, "accent" if role else "bad", name),
        fields={"open_requests": len(load), "unread": unread},
        facets={JOINED: [name]},
        references=[request.id for request in load[:_MOST_REFERENCES]],
    )
    return row._replace(source_id=member.source_id, key=name, digest=member.digest) if member else row


def facts(tables: Tables) -> list[Row]:
    """The ctx facts. Whether one is superseded is written only in its successor."""
    rows = tables.records(CTX)

    def build() -> list[Row]:
        superseded = {old for row in rows if row.references for old in row.values(SUPERSEDES)}
        return [_superseded(row) if row.id in superseded else row for row in rows]

    return tables.table("facts", build, lambda old: build() if any(tables.difference([CTX])) else old)


def _superseded(row: Row) -> Row:
    facets = (*(facet for facet in row.facets if facet != "state:fact"), "state:superseded")
    return row._replace(state="superseded", done=True, facets=facets)


def lenses(tables: Tables) -> list[Row]:
    """The custom ones, then those that guild-cli bundles, then those that the config names."""
    config = tables.snapshot.config
    named = dict.fromkeys(() if config.strict_lenses else config.lenses, "config")
    named.update(dict.fromkeys(BUNDLED_LENSES, "bundled"))
    custom = tables.snapshot.records(LENSES)
    others = (lense_row(name, named[name], *_WITHOUT_A_FILE[named[name]]) for name in named.keys() - custom)
    return [*tables.records(LENSES), *sorted(others, key=by_order)]
