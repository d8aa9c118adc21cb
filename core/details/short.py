"""The details of the kinds of record that take only a few lines."""

from functools import singledispatch

from guildboard.core.base.doc import Span
from guildboard.core.base.text import count, dotted, headline
from guildboard.core.base.times import age, epoch
from guildboard.core.details.page import Page
from guildboard.core.facets import SUPERSEDES
from guildboard.core.kinds import GAMES, INBOXES, PLAYS
from guildboard.core.records.agora import Game, Play, Suspension
from guildboard.core.records.devil import Lense
from guildboard.core.records.issue import Issue
from guildboard.core.records.member import Inbox, Member
from guildboard.core.records.notes import Ctx, Delta, Observation
from guildboard.core.views.directory import last_acts, person

_AROUND = 3


@singledispatch
def describe(record: object, page: Page) -> None:
    page.story(record)


@describe.register
def _delta(delta: Delta, page: Page) -> None:
    page.prose(delta.text)
    page.gap()
    page.facts(source=delta.source, candidate=delta.candidate)
    page.story(delta)


@describe.register
def _issue(issue: Issue, page: Page) -> None:
    page.facts(severity=issue.severity, area=issue.area, from_=issue.from_, invoked_by=issue.invoked_by)
    page.gap()
    page.prose(issue.text)
    page.story(issue)


@describe.register
def _observation(seen: Observation, page: Page) -> None:
    page.facts(kind=seen.kind, source=seen.source, for_=seen.subject)
    page.story(seen)
    page.heading("Report")
    page.unknown_keys(seen.envelope if isinstance(seen.envelope, dict) else {"envelope": seen.envelope})


@describe.register
def _lense(lense: Lense, page: Page) -> None:
    page.prose(lense.title or lense.name, "title")
    page.facts(delegate=lense.delegate, ingests=", ".join(lense.ingest_sources))
    page.gap()
    page.prose(lense.description)
    for example in lense.examples:
        page.labelled("example:", example)


@describe.register
def _ctx(ctx: Ctx, page: Page) -> None:
    successors = (each.source for each in page.board.mentions(page.row))
    if newer := [row.id for row in successors if f"{SUPERSEDES}:{ctx.id}" in row.facets]:
        page.prose(f"▲ superseded by {', '.join(newer)}", "warn")
    page.prose(ctx.fact)
    page.gap()
    page.facts(tags=", ".join(ctx.tags), supersedes=ctx.supersedes)
    page.story(ctx)


@describe.register
def _game(game: Game, page: Page) -> None:
    plays = [play for play in page.board.records(PLAYS) if play.id.startswith(f"{game.slug}/")]
    open_plays = sum(not play.done for play in plays)
    page.prose(game.title or game.slug, "title")
    page.facts(kind=game.kind, holds=f"{count(len(plays), 'play')}, {open_plays:,} open")
    page.gap()
    page.prose(game.description)
    page.story(game)


@describe.register
def _play(play: Play, page: Page) -> None:
    describe_cliff(page, play.cliff)
    game = page.board.row(GAMES, play.game)
    page.prose(game.title if game and game.title else play.game, "title")
    page.facts(game=play.game, started_by=play.started_by, holds=count(len(play.moves), "move"))
    page.story(play)


def describe_cliff(page: Page, cliff: Suspension | None) -> None:
    if cliff:
        page.line(("‖ Cliff", "warn"), (f"  {cliff.by}  ", "actor"), (page.time(cliff.at), "faint"))
        page.prose(cliff.cliff, indent=2)
        page.line(("→ Invitation", "warn"))
        page.prose(cliff.invitation, indent=2)
        page.gap()


@describe.register(Member)
def describe_member(member: Member | None, page: Page) -> None:
    row = person(page.board, page.row.id)
    fields = row.fields
    load = count(fields["open_requests"], "open request")
    if member:
        page.prose(dotted([row.id, member.display_name]), "title")
        role = page.board.snapshot.role(row.id) or "no member to guild-cli"
        page.facts(role=role, category=member.category)
        page.facts(load=load, unread=f"{fields['unread']:,}")
    else:
        page.prose(row.id, "title")
        page.facts(role="host, with no inbox")
        page.facts(load=load)
    page.heading("Last activity")
    if last := last_acts(page.board).get(row.id):
        page.prose(f"{page.time(last.at)} ({age(last.at, page.board.now)})  {last.title}")
    else:
        page.prose("None in the records that were read.", "faint")
    page.gap()


@describe.register
def _message(inbox: Inbox, page: Page) -> None:
    message = inbox.part(page.row.part)
    assert message
    kind, sent = None if message.type == "message" else message.type, page.time(message.at)
    page.facts(from_=message.from_, to=message.to, type=kind, sent=sent, invoked_by=message.invoked_by)
    page.labelled("related", message.related)
    if message.expects_response:
        page.prose("! expects a response", "warn")
    page.gap()
    page.prose(message.text)
    page.gap()
    if message.read:
        page.facts(read=page.time(message.read_at), by=message.read_by)
    page.unknown_keys(message.unknown)
    _exchange(page, message.from_, inbox.owner)


def _exchange(page: Page, sender: str, owner: str) -> None:
    """What the two wrote to each other just before and after."""
    rows = {
        row.id: row
        for writer, reader in ((sender, owner), (owner, sender))
        if (file := page.board.snapshot.records(INBOXES).get(reader))
        for facet in [f"from:{writer}"]
        for row in file.rows
        if facet in row.facets
    }
    if len(rows) < 2 or page.row.id not in rows:
        return
    ids = sorted(rows, key=lambda id: epoch(rows[id].at))
    at = ids.index(page.row.id)
    page.heading(f"Between {sender} and {owner}")
    for row in (rows[id] for id in ids[max(0, at - _AROUND) : at + _AROUND + 1]):
        this = row.id == page.row.id
        head: Span = (f"{'▶' if this else ' '} {page.time(row.at)}  ", "faint")
        text: Span = ("this message", "faint") if this else (headline(row.title, 200), "")
        page.line(head, (f"{row.fields['from']}  ", "actor"), text, starts_entry=True)
