"""Putting rows of Needs me off, and waking them."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

from guildboard.core.errors import RefusedError
from guildboard.core.rows.row import Row
from guildboard.core.text import count
from guildboard.core.times import DAY, HOUR, local_time, parse_span, parse_time_typed, stamp_of
from guildboard.core.user.snoozes import Snooze, fingerprint, save_snoozes
from guildboard.core.views.board import Board
from guildboard.core.views.needs import queue
from guildboard.tui.dialogs.options import Option, matching
from guildboard.tui.dialogs.picker import Picker
from guildboard.tui.dialogs.stack import DialogStack
from guildboard.tui.span_styles import SpanStyles

_MORNING = time(9)


class _Until(NamedTuple):
    moment: float | None
    wakes: bool = False


async def snooze(
    dialogs: DialogStack, span_styles: SpanStyles, board: Board, rows: Sequence[Row], now: datetime
) -> bool:
    """True if the user chose a time, or woke them."""
    asleep = {need.id for need in queue(board).snoozed}
    waiting = asleep | {need.id for need in queue(board).needs}
    if not all(row.id in waiting for row in rows):
        raise RefusedError("only what is in Needs me can be snoozed")
    offered = _usual(now)
    if any(row.id in asleep for row in rows):
        offered.insert(0, Option("wake now", _Until(None, wakes=True)))
    about = rows[0].id if len(rows) == 1 else count(len(rows), "marked row")

    def options(text: str) -> list[Option[_Until]]:
        return _typed(text, now) or matching(offered, text)

    until = await dialogs.ask(
        Picker(span_styles, f"Snooze {about}", options, "or type 90m, 3d, 2027-01-04T09:00")
    )
    if until is None:
        return False
    changes = {row.id: None if until.wakes else Snooze(until.moment, fingerprint(row)) for row in rows}
    save_snoozes(board.snapshot.root, board.actor, changes, now)
    dialogs.flash(
        f"woke {about}" if until.wakes else f"snoozed {about}; the filter is:snoozed lists it", "good"
    )
    return True


def _usual(now: datetime) -> list[Option[_Until]]:
    tomorrow = datetime.combine(now.astimezone().date() + timedelta(days=1), _MORNING).timestamp()
    start = now.timestamp()
    moments = {
        "an hour": start + HOUR,
        "four hours": start + 4 * HOUR,
        "tomorrow": tomorrow,
        "a week": start + 7 * DAY,
    }
    return [
        *(_option(label, moment, now) for label, moment in moments.items()),
        Option("until it changes", _Until(None)),
    ]


def _typed(text: str, now: datetime) -> list[Option[_Until]]:
    span = parse_span(text.strip().lower())
    moment = parse_time_typed(text) if span is None else now.timestamp() + span
    usable = moment and moment > now.timestamp() and stamp_of(moment)
    return [_option(text.strip(), moment, now)] if moment and usable else []


def _option(label: str, moment: float, now: datetime) -> Option[_Until]:
    shown = local_time(stamp_of(moment), now, "%a %Y-%m-%d %H:%M").removesuffix(" (in the future)")
    return Option(label, _Until(moment), f"until {shown}, or until it changes")
