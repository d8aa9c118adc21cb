"""The rows and timelines of the kinds of record that take only a few lines. All are in Directory."""

from collections.abc import Iterator
from functools import singledispatch
from typing import Any

from guildboard.core.base.text import dotted, headline
from guildboard.core.base.times import epoch
from guildboard.core.facets import NOT_LOADED, SUPERSEDES
from guildboard.core.prose.ids import short_id
from guildboard.core.records.agora import Game
from guildboard.core.records.base import Record, texts
from guildboard.core.records.devil import Lense
from guildboard.core.records.member import Member
from guildboard.core.records.notes import Ctx, Delta, Observation, SessionEvent
from guildboard.core.rows.layout import Rank, by_name, directory_cells, lense_row, newest_first, oldest_first
from guildboard.core.rows.row import Row, new_row
from guildboard.core.rows.timeline import FullEvent, events_of, references_in

_SESSION_WORDS = {"rest": "went to rest", "wake": "woke", "farewell": "ended the session"}


def rows(record: Record) -> list[Row]:
    return [_row(record)]


def full_events(record: Record) -> Iterator[FullEvent]:
    match record:
        case Ctx():
            yield FullEvent(0, record.created_at, record.created_by, "✎", "", "recorded")
        case Game():
            yield FullEvent(0, record.created_at, record.created_by, "●", "good", "created")
        case Delta():
            yield FullEvent(0, record.created_at, record.created_by, "●", "warn", "parked")
            if sent := record.delivered:
                yield FullEvent(1, sent.at, sent.by, "✓", "good", f"delivered to {sent.to}", sent.note, sent)
        case Observation() if record.troubles:
            yield FullEvent(0, record.at, record.by, "▲", "bad", "observed", dotted(record.troubles))
        case Observation():
            yield FullEvent(0, record.at, record.by, "○", "", "observed")
        case SessionEvent():
            mark = "●" if record.kind == "wake" else "‖"
            yield FullEvent(0, record.at, record.by, mark, "faint", record.kind, record.note)


@singledispatch
def _row(record: Record) -> Row:
    raise NotImplementedError


def _dated_row(noun: str, record: Record, state: str, title: str, **more: Any) -> Row:
    """A row whose time and author are those of its record's first event."""
    first, *_ = steps = list(full_events(record))
    more["fields"] = {"from": first.by, **more.get("fields", {})}
    more["facets"] = {"from": [first.by], **more.get("facets", {})}
    more |= {"at": first.at, "events": events_of(steps), "texts": texts(record)}
    return new_row(noun, record.key, state, title=headline(title), **more)


@_row.register
def _ctx(ctx: Ctx) -> Row:
    tags = [part.lower() for tag in ctx.tags for part in (tag, *tag.split(":"))]
    return _dated_row(
        "ctx",
        ctx,
        "fact",
        ctx.fact,
        order=(Rank.FACT, 0.0, ctx.tags[0] if ctx.tags else "~", -epoch(ctx.created_at), ctx.id),
        cells=directory_cells("ctx", "link", " ".join(ctx.tags)),
        fields={"tags": list(ctx.tags)},
        facets={"tag": tags, SUPERSEDES: [ctx.supersedes] if ctx.supersedes != ctx.id else []},
        references=references_in(ctx.supersedes, ctx.fact),
    )


@_row.register
def _delta(delta: Delta) -> Row:
    id, at, sent = delta.id, delta.created_at, delta.delivered
    to, note = (sent.to, sent.note) if sent else (None, None)
    order = newest_first(Rank.DELIVERED_DELTA, at, id) if sent else oldest_first(Rank.PENDING_DELTA, at, id)
    return _dated_row(
        "delta",
        delta,
        delta.state,
        delta.text,
        order=order,
        done=sent is not None,
        cells=directory_cells("✓ delta" if sent else "● delta", "good" if sent else "warn", short_id(id)),
        fields={"to": to},
        facets={"to": [to and to.lower()]},
        references=references_in(delta.text, delta.source, delta.candidate, to, note),
    )


@_row.register
def _game(game: Game) -> Row:
    return _dated_row(
        "game",
        game,
        game.kind,
        game.title,
        order=by_name(Rank.GAME, game.slug),
        cells=directory_cells("game", "good", game.slug),
        fields={"game": game.slug},
        facets={"game": [game.slug.lower()]},
        references=references_in(game.title, game.description),
    )


@_row.register
def _observation(seen: Observation) -> Row:
    troubles, id = seen.troubles, seen.id
    return _dated_row(
        "observation",
        seen,
        seen.kind,
        dotted([*troubles, f"{seen.kind} report", seen.source, seen.subject and f"for {seen.subject}"]),
        order=newest_first(Rank.OBSERVATION, seen.at, id),
        cells=directory_cells(*(("▲ run", "bad") if troubles else ("observed", "link")), short_id(id)),
        fields={"troubles": troubles},
        references=references_in(seen.subject),
    )


@_row.register
def _session(event: SessionEvent) -> Row:
    title = event.note or f"{event.by} {_SESSION_WORDS[event.kind]}"
    order = newest_first(Rank.SESSION, event.at, event.id)
    cells, said = directory_cells(event.kind, "faint", event.by), references_in(event.note)
    return _dated_row("session", event, event.kind, title, order=order, cells=cells, references=said)


@_row.register
def _lense(lense: Lense) -> Row:
    return lense_row(lense.name, "custom", Rank.CUSTOM_LENSE, headline(lense.title), texts(lense))


@_row.register
def _member(member: Member) -> Row:
    """`views.directory` adds what the other stores know of them."""
    state, order = "active" if member.active else "inactive", by_name(Rank.MEMBER, member.name)
    title, flags = member.display_name or "", [] if member.loads_in_guild_cli else [NOT_LOADED]
    return new_row("member", member.name, state, title=title, order=order, cells=[], flags=flags)
