"""Text to read, kept current while it is open."""

import sys
from collections.abc import Callable, Mapping, Sequence

from guildboard.core.base.doc import Line
from guildboard.tui.dialogs.dialog import ReadingDialog
from guildboard.tui.launch import Shared
from guildboard.tui.widgets.row_list import MOVEMENTS
from guildboard.tui.widgets.segment_bar import BarItem
from guildboard.tui.widgets.text_view import TextView


class TextDialog(ReadingDialog[str]):
    def __init__(
        self,
        shared: Shared,
        title: str,
        lines: Callable[[], Sequence[Line]],
        offers: Mapping[str, str] = {},
        opener: str | None = None,
        *,
        follows: bool = False,
    ) -> None:
        """Its answer is one of `offers`: commands, each with its label. The `opener` closes it too.

        One that `follows` stays at its end as the text grows, until the user scrolls up.
        """
        super().__init__(shared, title)
        self.closers += ("open", opener or "open")
        self._lines, self._offers, self._follows = lines, offers, follows
        self._text = TextView(shared.span_styles, "surface", id="text")
        self._text.bordered = self
        self.parts = [self._text]
        self.tick()

    def hints(self) -> Sequence[BarItem]:
        return [*super().hints(), *self.hints_for({"down up": "scroll", **self._offers})]

    def tick(self) -> None:
        self._text.show(self._lines())
        if self._follows:
            self._text.go_to(sys.maxsize // 2)

    def take_command(self, command: str) -> bool:
        if command in self._offers:
            self.finish(command)
        elif command in MOVEMENTS:
            self._follows &= command in ("down", "page_down", "bottom")
            self._text.action_move(command)
        return command in (*self._offers, *MOVEMENTS)
