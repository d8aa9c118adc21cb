"""The envelope bar and the lock, worded to fit. When it is narrow, alerts keep their place."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import VerticalGroup

from guildboard.core.base.doc import Role, Span, separated
from guildboard.core.base.text import count
from guildboard.core.base.times import ticking
from guildboard.core.kernel import Envelope
from guildboard.core.reports.envelope_text import judgement, read_age
from guildboard.core.store.lock import LONG_HOLD_SECONDS, Lock
from guildboard.tui.spans import SpanStyles, clipped, width_of
from guildboard.tui.widgets.segment_bar import BarItem, SegmentBar, spread

_LEAST_ENVELOPE_CELLS = 46
_DIVIDER: Span = ("│ ", "faint")


class BarState(NamedTuple):
    envelope: Envelope
    mode: str
    warnings: int = 0
    notices: Sequence[str] = ()
    lock: Callable[[int], list[Span]] = lambda width: []
    """Its words, for a width."""
    still: bool = False


class EnvelopeBar(VerticalGroup):
    def __init__(self, span_styles: SpanStyles) -> None:
        super().__init__()
        self.line = SegmentBar(span_styles, "surface", id="bar")
        self._lock_line = SegmentBar(span_styles, "surface", id="lock")
        self._lock_line.display = False
        self.line.show(lambda width: [BarItem([(" ▲ loading: nothing is read yet", "warn")])])

    def compose(self) -> ComposeResult:
        yield self.line
        yield self._lock_line

    def show(self, state: BarState, *, lock_below: bool = False) -> None:
        words = partial(envelope_spans, state.envelope, state.mode, state.warnings, still=state.still)

        def items(width: int) -> Sequence[BarItem]:
            right: list[Span] = [] if lock_below else [_DIVIDER, *state.lock(width // 2 - 2), (" ", "")]
            least = width_of(words((), _LEAST_ENVELOPE_CELLS))
            if not lock_below and least + width_of(right) >= width:  # the alert keeps its place
                right = [_DIVIDER, *state.lock(max(0, width - least - 4)), (" ", "")]
            left = words(state.notices, min(width, max(least, width - width_of(right) - 1)))
            return spread([BarItem(left, "sources")], [BarItem(right, "lock")], width)

        def lock_items(width: int) -> Sequence[BarItem]:
            spans = state.lock(width - 3)
            return [BarItem([(" " if spans[0][0].startswith("▲") else "   ", ""), *spans], "lock")]

        self.line.show(items)
        self._lock_line.display = lock_below
        if lock_below:
            self._lock_line.show(lock_items)


def envelope_spans(
    envelope: Envelope, mode: str, warnings: int, notices: Sequence[str], width: int, *, still: bool = False
) -> list[Span]:
    mark: Span = (" ▲ ", "bad") if envelope.alert else (" ● ", "good")
    age: Span = (read_age(envelope, still=still), "")
    brief: Span = (ticking(envelope.oldest_read_seconds, still=still), "")
    how: Span = (mode, "faint" if mode == "watching" else "warn")
    warned: Span = (count(warnings, "warning") if warnings else "", "warn")
    said: list[Span] = [(notice, "warn") for notice in notices]
    wordings = [
        *([age, *judgement(envelope, named=named), warned, how, *said] for named in (3, 1)),
        [brief, *judgement(envelope, named=1), warned, how, *said],
        [brief, *judgement(envelope, named=0), warned, how, *said],
    ]
    for wording in wordings:
        if width_of(spans := [mark, *separated(wording)]) <= width:
            return spans
    words = sorted(judgement(envelope, named=0), key=lambda span: span[1] == "good")
    ordered = [*words, brief] if envelope.alert else [brief, *words]
    return clipped([mark, *separated([*ordered, how, *said, warned], " ")], width)


def lock_spans(lock: Lock, now: datetime, width: int, *, still: bool = False) -> list[Span]:
    if lock.state == "free":
        return [("lock: free", "faint")]
    role: Role = "bad" if lock.state == "stale" else "warn" if lock.stuck(now) else "accent"
    state = f"stale: {lock.rule}" if lock.state == "stale" else lock.rule
    extras = [f"held over {LONG_HOLD_SECONDS}s"] if role == "warn" else []
    extras += ["other host: unreliable"] if lock.on_another_host else []
    start: Span = ("▲ lock: " if lock.stuck(now) else "lock: ", role)
    end: Span = (f" {lock.time_held(now, still=still)}, {', '.join([state, *extras])}", role)
    # The holder's name is anyone's text, and must not push the verdict out of sight.
    return clipped([start, *clipped([(lock.who, role)], max(8, width - width_of([start, end]))), end], width)
