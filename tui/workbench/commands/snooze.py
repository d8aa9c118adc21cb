"""Putting rows of Needs me off, and waking them."""

from datetime import datetime, time, timedelta
from typing import NamedTuple

from guildboard.core.errors import RefusedError
from guildboard.core.text import count
from guildboard.core.times import DAY, HOUR, local_time, parse_span, parse_time_typed, stamp_of
from guildboard.core.user.snoozes import Snooze, fingerprint, save_snoozes
from guildboard.core.views.needs import queue
from guildboard.tui.dialogs.picker import Option, Picker, matching
from guildboard.tui.workbench.parts import CommandGroup

_MORNING = time(9)


class _Until(NamedTuple):
    moment: float | None
    wakes: bool = False


class Snoozing(CommandGroup):
    async def action_snooze(self) -> None:
        if self.root.as_of:
            raise RefusedError("the past cannot be snoozed")
        board, pane, now = self.root.board, self.deck.pane, self.session.clock()
        rows = [each.row for each in self.selection.some_targets()]
        asleep = {need.id for need in queue(board).snoozed}
        waiting = asleep | {need.id for need in queue(board).needs}
        if not all(row.id in waiting for row in rows):
            raise RefusedError("only what is in Needs me can be snoozed")

        offered = _usual(now)
        if any(row.id in asleep for row in rows):
            offered.insert(0, Option("wake now", _Until(None, wakes=True)))
        about = rows[0].id if len(rows) == 1 else count(len(rows), "marked row")
        move_on = pane.way_on({row.id for row in rows})

        def options(text: str) -> list[Option[_Until]]:
            return _typed(text, now) or matching(offered, text)

        picker = Picker(self.span_styles, f"Snooze {about}", options, "or type 90m, 3d, 2027-01-04T09:00")
        until = await self.dialogs.ask(picker)
        if until is None:
            return
        changes = {row.id: None if until.wakes else Snooze(until.moment, fingerprint(row)) for row in rows}
        save_snoozes(board.snapshot.root, board.actor, changes, now)
        said = f"woke {about}" if until.wakes else f"snoozed {about}; the filter is:snoozed lists it"
        self.dialogs.flash(said, "good")
        await self.caught_up(self.root.monitor.reload_snoozes())
        pane.marks.clear()
        move_on()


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
