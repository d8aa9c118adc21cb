"""Putting rows of Needs me off, and waking them."""

from datetime import datetime
from typing import NamedTuple

from guildboard.core.base.errors import RefusedError, UsageError
from guildboard.core.base.text import count
from guildboard.core.base.times import local_time, parse_future, stamp_of
from guildboard.core.live.lookout import Lookout
from guildboard.core.user.marks import Snooze, fingerprint, save_snoozes
from guildboard.core.views.needs import queue
from guildboard.tui.dialogs.picker import Option
from guildboard.tui.workbench.parts import CommandGroup

_USUAL = {"an hour": "1h", "four hours": "4h", "tomorrow": "tomorrow", "a week": "1w"}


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

        offered = [_option(label, typed, now) for label, typed in _USUAL.items()]
        offered.append(Option("until it changes", _Until(None)))
        if any(row.id in asleep for row in rows):
            offered.insert(0, Option("wake now", _Until(None, wakes=True)))
        about = rows[0].id if len(rows) == 1 else count(len(rows), "marked row")
        move_on = pane.prepare_cursor_advance({row.id for row in rows})

        def options(text: str) -> list[Option[_Until]]:
            named = [each for each in offered if each.label == text.strip().lower()]
            return named or [_option(text.strip(), text, now)] if text.strip() else offered

        until = await self.pick(f"Snooze {about}", options, "or type 2 hours, 14:00, monday, a date")
        if until is None:
            return
        changes = {row.id: None if until.wakes else Snooze(until.moment, fingerprint(row)) for row in rows}
        save_snoozes(board.snapshot.root, board.actor, changes, now)
        said = f"snoozed {about} {_words(until.moment, now)}; is:snoozed lists it"
        self.dialogs.flash(f"woke {about}" if until.wakes else said, "good")
        await self.caught_up(self.root.monitor.tell(Lookout.reload))
        pane.state.marks.clear()
        move_on()


def _option(label: str, typed: str, now: datetime) -> Option[_Until]:
    try:
        moment = parse_future(typed, now)
    except UsageError as error:
        return Option(label, _Until(None), refusal=str(error))
    return Option(label, _Until(moment), f"{_words(moment, now)}, or until it changes")


def _words(moment: float | None, now: datetime) -> str:
    shown = moment and local_time(stamp_of(moment), now, "%a %Y-%m-%d %H:%M").removesuffix(" (in the future)")
    return f"until {shown or 'it changes'}"
