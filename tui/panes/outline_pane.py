"""A pane of composed lines across the whole width, some of which lead to a record."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from guildboard.core.base.doc import Span, separated
from guildboard.core.base.times import age
from guildboard.core.prose.ids import short_id
from guildboard.core.reports.envelope_text import alarms
from guildboard.core.rows.row import Row
from guildboard.core.tasks.rounds import shown_title
from guildboard.tui.panes.list_state import Frame
from guildboard.tui.panes.pane import Pane
from guildboard.tui.spans import SpanStyles, leaves_room, titled, width_of
from guildboard.tui.widgets.row_list import RowList, distance

_WIDTH_FOR_IDS = 100

_CHROME_LINES = 6
_LEAST_SPARE_HEIGHT = 28


class OutlineLine(NamedTuple):
    spans: Sequence[Span] | Callable[[], Sequence[Span]] = ()
    """A function, for a line that is worked out only if it is scrolled to."""
    row: Row | None = None


def heading(name: str, beside: str = "") -> list[OutlineLine]:
    return [OutlineLine(), OutlineLine([(f" {name}", "heading"), (beside, "faint")])]


def record_lines(
    label: Span, row: Row, at: str | None, remark: Span, frame: Frame, width: int
) -> list[OutlineLine]:
    """The remark goes to a second line before the title gives way. The id is for a wide screen."""
    id: Span = (f"{short_id(row.id)} " if width >= _WIDTH_FOR_IDS and row.kind == "request" else "", "faint")
    when: Span = (f" {age(at, frame.now):>4}", "faint")
    first = partial(titled, [label, id], (shown_title(frame.board, row), ""), width=width, spare=[id])
    if not remark[0] or leaves_room([label, remark, when], row.title, width):
        return [OutlineLine(partial(first, [remark, when]), row)]
    indent: Span = (" " * (width_of([label]) - 1), "")
    return [OutlineLine(partial(first, [when]), row), OutlineLine([indent, remark])]


class OutlinePane(RowList, Pane):
    whole_width = True
    _lines: Sequence[OutlineLine] = ()
    _shown: object = None
    _turns = 0
    """How often the user has switched the pane."""

    def __init__(self, span_styles: SpanStyles) -> None:
        super().__init__(span_styles)
        self.aim = self._aim

    def outline(self, frame: Frame, width: int) -> tuple[str, list[OutlineLine]]:
        """What follows the name in the title, and the lines."""
        raise NotImplementedError

    def with_room_for(self, lines: list[OutlineLine], extra: Iterable[OutlineLine]) -> list[OutlineLine]:
        """`extra` is added only on a tall screen, and only if the pane then needs no scrolling."""
        whole, room = [*lines, *extra], self.app.size.height - _CHROME_LINES
        return whole if room >= max(len(whole), _LEAST_SPARE_HEIGHT) else lines

    @property
    def selected(self) -> Row | None:
        return self._lines[self.cursor.index].row if self._lines else None

    def show(self, frame: Frame) -> None:
        """It is worked out only while it is in use."""
        before, self._shown = self._shown, (frame, self.app.size, self.active, self._turns)
        if self._shown == before or not self.active:
            return
        kept = self.selected
        width = self.app.size.width - 4
        said, lines = ("", []) if frame.board.snapshot.loading else self.outline(frame, width)
        if frame.envelope.alert:  # before any conclusion
            alerts = separated(alarms(frame.envelope))
            lines.insert(0, OutlineLine([("▲ ", "bad"), *alerts, (": this is what could be read", "faint")]))
        self._lines = lines
        places = [n for n, line in enumerate(lines) if line.row and (kept is None or line.row.id == kept.id)]
        if kept or not self.count:
            self.cursor.index = min(places, key=lambda n: abs(n - self.cursor.index), default=0)
        self.cursor.index = max(0, min(self.cursor.index, len(lines) - 1))
        self.border_title = self.span_styles.content(separated([(self.heading, "heading"), (said, "accent")]))
        self.show_rows(len(lines), self._draw_line)

    def _aim(self, index: int) -> Callable[[], None]:
        row = self._lines[index].row

        def select() -> None:
            """A record that has gone meanwhile leaves the cursor on a line that leads nowhere."""
            ids = [line.row and line.row.id for line in self._lines]
            places = [n for n, id in enumerate(ids) if id == (row and row.id)] or [ids.index(None)]
            self.point(min(places, key=lambda n: abs(n - index)))

        return select

    def action_move(self, command: str) -> None:
        """A step goes to the next record, if one is within a page."""
        step, at = distance(command, self.size.height), self.cursor.index
        ahead = range(at + step, at + step * max(2, self.size.height - 1), step) if abs(step) == 1 else ()
        records = (n for n in ahead if 0 <= n < len(self._lines) and self._lines[n].row)
        self.point(next(records, at + step))

    def _draw_line(self, index: int, width: int) -> Sequence[Span]:
        spans = self._lines[index].spans
        return spans() if callable(spans) else spans
