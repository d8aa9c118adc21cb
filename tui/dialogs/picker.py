"""Choosing from a list that narrows as you type: the action menu, the palette, links, actors, themes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic

from guildboard.core.base.doc import Line, Span
from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import fold
from guildboard.tui.cells import fit, width_of
from guildboard.tui.dialogs.dialog import T
from guildboard.tui.dialogs.prompt import LineDialog
from guildboard.tui.span_styles import SpanStyles
from guildboard.tui.widgets.row_list import RowList
from guildboard.tui.widgets.segment_bar import BarItem, hint

_WIDEST_LABEL = 34


@dataclass(frozen=True)
class Option(Generic[T]):
    label: str
    value: T
    note: str = ""
    key: str = ""
    refusal: str | None = None
    """Why it cannot be chosen."""
    rare: bool = False
    """It is listed only once the user types."""


Options = Sequence[Option[T]] | Callable[[str], Sequence[Option[T]]]
"""A function gives those for the text that is typed."""


def matching(options: Iterable[Option[T]], text: str) -> list[Option[T]]:
    """Those with every word in their label come before those that need their note too."""
    words = fold(text).split()
    listed = (each for each in options if words or not each.rare)
    found = [each for each in listed if all(word in fold(f"{each.label} {each.note}") for word in words)]
    return sorted(found, key=lambda each: not all(word in fold(each.label) for word in words))


class Picker(LineDialog[T]):
    DEFAULT_CSS = "Picker > Editor { margin-bottom: 1; }"

    def __init__(
        self, styles: SpanStyles, title: str, options: Options[T], prompt: str = "", preselected: bool = True
    ) -> None:
        """Unless the first option is `preselected`, enter chooses nothing until the user types or moves."""
        super().__init__(styles, title, hint=prompt or "type to narrow")
        self._source = options if callable(options) else partial(matching, options)
        self._options: Sequence[Option[T]] = ()
        self._asked: str | None = None
        self._rows = RowList(styles, "surface")
        self._rows.aim = self._aim
        self.parts.append(self._rows)
        self._rows.opening_clicks = 1  # the second of a double click would submit the form that this opens
        self.text_changed()
        self._rows.active = preselected
        self._rows.styles.height = max(2, min(len(self._options), 16))

    def hints(self) -> Sequence[BarItem]:
        return [hint("enter", "choose", "enter"), hint("↑ ↓", "move"), *super().hints()]

    def move(self, movement: str) -> None:
        self._rows.action_move(movement if self._rows.active else "top")
        self._rows.active = True

    def submit(self) -> None:
        if not (self._options and self._rows.active):
            raise RefusedError("nothing is chosen")
        option = self._options[self._rows.cursor.index]
        if option.refusal:
            raise RefusedError(f"{option.label}: {option.refusal}")
        self.finish(option.value)

    def _aim(self, index: int) -> Callable[[], None]:
        option = self._options[index]

        def select() -> None:
            self._rows.active = option in self._options
            self._rows.point(self._options.index(option) if self._rows.active else 0)

        return select

    def text_changed(self) -> None:
        if self._text.value == self._asked:
            return
        self._asked = self._text.value
        self._options = self._source(self._asked)
        widest = max((width_of([(each.label, "")]) for each in self._options[:200]), default=0)
        self._column = min(_WIDEST_LABEL, widest)
        self._rows.cursor.index = 0
        self._rows.active = True
        self._rows.show_rows(len(self._options), self._draw, [Line((("Nothing matches.", "faint"),))])

    def _draw(self, index: int, width: int) -> list[Span]:
        option = self._options[index]
        key = f" {option.key}" if option.key else ""
        note = f"✗ {option.refusal}" if option.refusal else option.note
        label = fit(option.label, min(self._column, width * 2 // 3) if note else width - len(key) - 2)
        note = fit(note, width - width_of([(label + key, "")]) - 2)
        return [(f"{label}  ", "faint" if option.refusal else ""), (note, "faint"), (key, "heading")]
